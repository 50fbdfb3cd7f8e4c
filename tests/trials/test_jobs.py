"""What a job writes, and how it resumes. The trials run in this process."""

import fcntl
import json
import shutil
import warnings

import mujoco
import numpy as np
import pytest
from PIL import Image

import robot_sim.runtime as rt
import robot_sim.trials as mojo
from robot_sim import RobotSimError
from tests.trials import throw
from tests.trials.throw import files_of, run, same_trials


def column(job, table, name):
    return getattr(mojo.load_job(job), table)[name].to_pylist()


def test_draws_results_and_telemetry_agree_with_the_closed_form(job):
    assert run(job, n_trial=6) is False
    tables = mojo.load_job(job)
    speed, gravity = (tables.draws[name].to_numpy() for name in ("speed", "gravity"))
    assert (speed[0], gravity[0], len(set(speed))) == (2, 10, 6)
    assert tables.results["range"].to_numpy() == pytest.approx(speed * 0.2)
    assert tables.results["deep"].to_pylist()[1:] == list(gravity[1:] > 10)
    trial, time = (tables.telemetry[name].to_numpy() for name in ("trial_num", "time"))
    assert len(trial) == 6 * throw.STEPS
    heights = tables.telemetry["Bodies/ball/xpos:z"].to_numpy()
    assert heights == pytest.approx(-gravity[trial] * time**2 / 2)
    units = [
        getattr(tables, table).field(name).metadata[b"unit"]
        for table, name in [("draws", "speed"), ("results", "range"), ("telemetry", "time")]
    ]
    assert units == [b"m/s", b"m", b"s"]


@pytest.mark.parametrize("sampling", ["random", "sobol"])
def test_a_job_in_pieces_and_out_of_order_is_the_same_job(job, tmp_path, sampling):
    run(job, trial_nums=[4, 2], sampling=sampling)
    assert column(job, "trials", "outcome").count("incomplete") == 3
    kept = files_of(job)
    run(job, n_trial=2, sampling=sampling)
    run(job, n_trial=6, sampling=sampling, seed=None)
    assert kept.items() < files_of(job).items()
    run(tmp_path / "whole", n_trial=6, sampling=sampling)
    assert same_trials(job, tmp_path / "whole")


def test_a_job_without_a_seed_records_the_one_it_took(job, tmp_path):
    for folder in (job, tmp_path / "other"):
        run(folder, seed=None, runtime=None)
    run(tmp_path / "again", seed=mojo.load_job(job).seed, runtime=None)
    assert same_trials(job, tmp_path / "again")
    assert not same_trials(job, tmp_path / "other")
    assert not files_of(job, "trials/*/*.parquet")


@pytest.mark.parametrize("sampling", ["latin_hypercube", "sobol"])
def test_even_sampling_puts_one_trial_into_each_stratum(job, sampling):
    run(job, n_trial=17, sampling=sampling, runtime=None)
    speed, mass = (np.array(column(job, "draws", name)[1:]) for name in ("speed", "mass"))
    levels = np.array([(speed - 1) / 2, (np.log10(mass) + 1) / 2])
    assert (np.sort((levels * 16).astype(int)) == np.arange(16)).all()
    if sampling == "latin_hypercube":
        with pytest.raises(ValueError, match="17 trials, which cannot become 33"):
            run(job, n_trial=33, sampling=sampling, runtime=None)


def test_sobol_sampling_waits_for_a_generator_that_works(job):
    is_broken = True

    def generate(model):
        assert not is_broken
        return throw.generate(model)

    with pytest.raises(ValueError, match=r"(?s)Sobol.*assert not is_broken"):
        run(job, generator=generate, sampling="sobol")
    is_broken = False
    assert run(job, generator=generate, sampling="sobol", n_trial=5) is False
    assert sorted(int(each * 2) for each in column(job, "draws", "speed")[1:]) == [2, 3, 4, 5]


def test_a_trials_record_replays_it_as_overrides(job, tmp_path):
    run(job)
    record = mojo.load_job(job).trial_dir(3) / "named_values.json"
    run(tmp_path / "replay", seed=8, global_overrides=record)
    assert (
        column(tmp_path / "replay", "results", "range") == [column(job, "results", "range")[3]] * 4
    )


def test_a_misspelt_override_is_pointed_out_on_every_run(job):
    for _ in range(2):
        with pytest.warns(UserWarning, match="drawn 'sped'. Did you mean 'speed'"):
            run(job, global_overrides={"sped": 1, "mass": 1})


def test_failures_keep_their_tracebacks_and_a_new_run_tries_only_them(job, tmp_path):
    (tmp_path / "1.mishap").write_text("no luck once")
    (tmp_path / "2.mishap").write_text("exit once")
    assert run(job) is True
    assert column(job, "trials", "error") == [
        None,
        "ZeroDivisionError: no luck",
        "SystemExit: 0",
        None,
    ]
    assert json.loads((job / "job_status.json").read_text())["failed_trials"] == [1, 2]
    assert "in suffer" in (job / "trials/trial_00001/traceback.txt").read_text()
    assert None not in column(job, "draws", "speed")
    assert set(column(job, "telemetry", "trial_num")) == {0, 3}
    assert len(mojo.load_job(job, trial_nums=[1]).telemetry) == throw.STEPS

    kept = files_of(job, "trials/trial_0000[03]/*")
    assert run(job) is False
    assert kept.items() < files_of(job).items()
    assert not files_of(job, "trials/*/traceback.txt")


def test_retries_are_counted(job, tmp_path):
    (tmp_path / "1.mishap").write_text("no luck once")
    (tmp_path / "2.mishap").write_text("never")
    assert run(job, retries=2) is True
    statuses = [json.loads(each) for _, each in sorted(files_of(job, "*/*/trial_status*").items())]
    assert [(each["outcome"], each["attempt"]) for each in statuses] == [
        ("success", 1),
        ("success", 2),
        ("failed", 3),
        ("success", 1),
    ]


def test_a_load_that_is_not_a_number_fails_its_trial_by_name(job):
    def generate(model):
        throw.generate(model).user_data.ball.sites.append(mojo.SiteSphere(name="eye", size=0.1))

    def runtime(model, manager, mj_model, mj_data):
        push = np.nan if model.trial_num == 1 else 1.0
        rt.VectorForce(name="wind", action_site="eye", fx=lambda *_: push).register_to_rm(manager)
        while mj_data.time < 0.05:
            manager.step(mj_model, mj_data)

    run(job, generator=generate, runtime=runtime, n_trial=2)
    good, bad = column(job, "trials", "error")
    assert (good, bad.split(":")[0], "wind" in bad) == (None, "NonFiniteLoadError", True)


def test_files_that_a_power_cut_damaged_are_made_again(job, tmp_path):
    run(job)
    shutil.copytree(job, tmp_path / "before")
    (job / "trials/trial_00001/trial_status.json").write_bytes(b"")
    (job / "trials/trial_00002/telemetry.parquet").write_bytes(b"PAR1")
    assert column(job, "trials", "outcome") == ["success", "incomplete", "incomplete", "success"]
    run(job)
    assert same_trials(job, tmp_path / "before")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 8}, "seed is 7 there and 8 here"),
        ({"sampling": "sobol"}, "sampling is 'random' there"),
        ({"runtime": None}, r"runtime is 'tests\.trials\.throw\.runtime' there and not set here"),
        ({"run_kwargs": {"mishaps": "x"}}, "run_kwargs"),
        ({"global_overrides": {"mass": 1}, "resume": False}, "the override 'mass' is not set"),
    ],
)
def test_another_job_is_refused_until_the_folder_is_cleaned(job, change, message):
    run(job, n_trial=3)
    (job / "notes.txt").write_text("mine")
    (job / "assets").mkdir(exist_ok=True)
    (job / "assets" / "mine.stl").touch()
    before = files_of(job) | files_of(job, "*.*")
    with pytest.raises(ValueError, match=f"different job: .*{message}"):
        run(job, **change)
    assert files_of(job) | files_of(job, "*.*") == before
    run(job, n_trial=2, clean_workdir=True, **change)
    assert len(list((job / "trials").iterdir())) == 2
    assert (job / "notes.txt").read_text() == "mine"
    assert (job / "assets" / "mine.stl").exists()


def test_arguments_that_print_their_address_do_not_make_another_job(job):
    def arguments(size):
        return [[throw.Settings(size), {"b", "a"}, np.array([np.nan, 1]), object(), lambda: 1]]

    first, second = arguments(1), arguments(1)
    run(job, gen_args=first, runtime=None)
    kept = files_of(job)
    run(job, gen_args=second, runtime=None)
    assert files_of(job) == kept
    with pytest.raises(ValueError, match="different job: gen_args"):
        run(job, gen_args=arguments(2), runtime=None)


def test_trials_of_earlier_code_are_pointed_out(job, monkeypatch):
    run(job)
    monkeypatch.setattr(throw, "STEPS", 10)
    with pytest.warns(UserWarning, match="changed since 4 of the trials"):
        run(job, n_trial=5)
    assert "different versions" in mojo.write_report(job).read_text()
    with warnings.catch_warnings(action="error"):
        run(job, n_trial=5, resume=False)
    assert len(mojo.load_job(job).telemetry) == 5 * 10


EDITED_STUDY = """
import dataclasses, functools
import robot_sim.trials as mojo
from tests.trials.throw import Settings

@dataclasses.dataclass(slots=True)
class Sizes:
    radius: float

class Study:
    def __init__(self, gains): self.gains = gains
    def generate(self, model, settings): self.helper()
    def helper(self): return MASS, SIZES, BODY, KINDS, SCALED, NOW

def scaled(factor):
    return lambda: factor

MASS = mojo.NormalDistribution(name="mass", mu=1, sigma=1.0)
SIZES, KINDS, SCALED = Sizes(2.0), {"a", "3.0"}, functools.partial(scaled(4.0))
BODY = mojo.Body(geoms=[mojo.GeomSphere(size=5.0)])
NOW = object()
generate, settings = Study([6.0]).generate, Settings([7.0])
"""


def test_a_change_to_any_data_that_the_study_uses_is_pointed_out(job):
    def run_study(text):
        exec(text, study := {"__name__": __name__})
        run(job, generator=study["generate"], runtime=None, gen_args=[study["settings"]])

    run_study(EDITED_STUDY)
    with warnings.catch_warnings(action="error"):
        run_study(EDITED_STUDY + "UNUSED = 1")
    for number in range(1, 8):
        with pytest.warns(UserWarning, match="changed since 4 of the trials"):
            run_study(EDITED_STUDY.replace(f"{number}.0", "9.0"))


def test_a_strangers_files_are_never_touched_and_a_folder_has_one_writer(job, tmp_path):
    (tmp_path / "assets").mkdir()
    with pytest.raises(ValueError, match="no job of ours, but has a 'assets'"):
        run(tmp_path, clean_workdir=True)
    (tmp_path / "job.json").write_text('{"title": "baker"}')
    with pytest.raises(ValueError, match="is not ours"):
        run(tmp_path, clean_workdir=True)
    with pytest.raises(ValueError, match="Cannot write the job"):
        run(tmp_path / "job.json")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["assets", "job.json"]
    run(job, n_trial=1)
    with (job / ".lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(ValueError, match="Another run"):
            run(job, clean_workdir=True)


def test_assets_are_stored_once_by_content_and_the_job_can_move(job, tmp_path):
    colors = {"a/skin.png": (255, 0, 0), "b/skin.png": (0, 255, 0), "b/cöpy 1.png": (255, 0, 0)}
    for name, color in colors.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.new("RGB", (1, 1), color).save(name)

    def generate(model):
        Image.new("RGB", (1, 1), (0, 0, model.trial_num)).save("own.png", compress_level=0)
        files = [mojo.DepPath() / name for name in (*colors, "own.png")]
        textures = [mojo.Texture(name=f"t{k}", type="2d", file=f) for k, f in enumerate(files)]
        model.mjcf.assets = [mojo.Asset(textures=textures)]

    assert run(job, generator=generate, runtime=None, n_trial=3) is False
    assert len(list((job / "assets").iterdir())) == 2 + 3
    for folder in ("a", "b"):
        shutil.rmtree(folder)
    moved = job.rename(tmp_path / "moved")
    for trial in range(3):
        model = mujoco.MjModel.from_xml_path(str(moved / f"trials/trial_0000{trial}/model.xml"))
        assert model.tex_data.reshape(4, 3).tolist() == [*map(list, colors.values()), [0, 0, trial]]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"n_trial": 0}, "n_trial must be at least 1"),
        ({"sampling": "lhs"}, "'latin_hypercube'"),
        ({"time_limit": 1}, "needs a worker"),
        ({"time_limit": -1, "n_proc": 1}, "above zero"),
        ({"scheduler": "127.0.0.1:1", "n_proc": 2}, "not both"),
        ({"seed": "7"}, "seed must be a whole number"),
        ({"generator": "study.generate"}, "must be a function"),
        ({"runtime": throw.generate}, r"called with \(mojo_model, runtime_manager"),
        ({"gen_kwargs": {"textures": 1}}, "unexpected keyword argument 'textures'"),
        ({"gen_args": "abc"}, "must be a list"),
        ({"trial_nums": 3}, r"such as \[3\]"),
        ({"trial_nums": [9], "sampling": "latin_hypercube"}, "has no trial 9"),
        ({"global_overrides": "nowhere.json"}, "nowhere.json"),
        ({"gen_args": [(x for x in "")], "n_proc": 1}, "Cannot send.*n_proc=0"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(job, mistake, message):
    with pytest.raises(RobotSimError, match=message):
        run(job, **mistake)
    assert not job.exists()


def test_litter_blocks_no_job(tmp_path):
    (tmp_path / "trials").mkdir()
    for name in ("desktop.ini", "trials/.gitkeep"):
        (tmp_path / name).touch()
    run(tmp_path, n_trial=1)
    assert (tmp_path / "trials/trial_00000/trial_status.json").exists()


def test_ctrl_c_during_the_cleanup_delay_saves_the_job(job, monkeypatch):
    def interrupted(seconds):
        raise KeyboardInterrupt

    run(job, n_trial=1)
    before = files_of(job)
    monkeypatch.setattr("time.sleep", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run(job, clean_workdir=True, cleanup_delay=10)
    assert files_of(job) == before


def test_trials_and_jobs_may_share_parts_that_name_files(job, tmp_path):
    (tmp_path / "images").mkdir()
    compiler, shared = mojo.Compiler(texturedir="images"), mojo.Texture(type="2d", file="a.png")

    def generate(model):
        own = mojo.Texture(name="own", type="2d", file="a.png")
        model.mjcf.compilers, model.mjcf.assets = [compiler], [mojo.Asset(textures=[shared, own])]

    def runtime(model, manager, mj_model, mj_data):
        model.record_result("red", mj_model.tex_data[::3].mean())

    for red in (10, 20):
        Image.new("RGB", (1, 1), (red, 0, 0)).save("images/a.png")
        assert run(job, generator=generate, runtime=runtime, clean_workdir=True) is False
        assert column(job, "results", "red") == [red] * 4
    assert shared == mojo.Texture(type="2d", file="a.png")
