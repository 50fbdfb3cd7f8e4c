import pytest


@pytest.fixture
def path(tmp_path):
    return tmp_path / "telemetry.parquet"


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))  # where MuJoCo logs its warnings
