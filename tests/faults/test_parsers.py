"""Damaged input is read or refused with one of our errors, and never crashes its reader."""

import io
import itertools
import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from robot_sim import RobotSimError
from robot_sim.core.archive import unzip_bytes, zip_bytes
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.layout import Layout
from robot_sim.distributions.overrides import named_values
from robot_sim.service import registry
from robot_sim.service.sockets import parse_host_port
from robot_sim.teleop.devices.escapes import KeyDecoder
from tests.faults import mutations
from tests.faults.fuzzing import survivors

STORED = Layout(Path(__file__).parents[1] / "datasets" / "format_1")
KEYS = b"w\x1b[119u\x1b[119;1:2u\x1b[48;2u\x1b[A\x1bOP\x1b[O\x1b[99;5u\x1b[119;1:3u\x7f\r "


@pytest.mark.slow
def test_keys_do_not_depend_on_how_the_bytes_arrive_and_none_stays_held():
    rng = random.Random(0)
    for data in mutations.of_bytes(KEYS, 400):
        whole, decoder, cut = KeyDecoder().decode(data, 0), KeyDecoder(), rng.randint(0, len(data))
        first, second = decoder.decode(data[:cut], 0), decoder.decode(data[cut:], 0)
        assert (first.pressed + second.pressed, second.held) == (whole.pressed, whole.held), data
        assert not decoder.decode(b"", 2).held
        assert decoder.decode(b"w", 3).pressed == ["w"]


def test_addresses():
    ports = set()
    for data in mutations.of_bytes(b"127.0.0.1:7001", 1000):
        text = data.decode(errors="surrogateescape")
        try:
            host, port = parse_host_port(text)
        except RobotSimError:
            continue
        assert host
        assert port == int(text.rpartition(":")[2])
        ports.add(port)
    assert 7001 in ports
    assert ports <= set(range(65536))


def test_key_files(tmp_path):
    path, entry = tmp_path / "lab.json", {"address": "\0robot_sim-1", "key": "ab" * 32}
    contents = mutations.of_json_file(json.dumps(entry).encode())
    for endpoint in survivors(lambda: registry.look_up("127.0.0.1:1", path), path, contents):
        assert endpoint.address == ("127.0.0.1", 1)
        assert isinstance(endpoint.key, bytes)


def test_override_files(tmp_path):
    path = tmp_path / "overrides.json"
    good = {"mass": 2.5, "size": [1, 2], "kind": "red", "f": {"name": "f", "stored_value": [9.5]}}
    for values in survivors(
        lambda: named_values(path), path, mutations.of_json_file(json.dumps(good).encode())
    ):
        for name, value in values.items():
            assert json.loads(json.dumps(value.to_dict()))["name"] == name


@pytest.fixture
def layout(tmp_path):
    return Layout(shutil.copytree(STORED.root, tmp_path / "copy"))


def test_a_datasets_settings(layout):
    contents = mutations.of_json_file(STORED.settings.read_bytes())
    for settings in survivors(layout.read_settings, layout.settings, contents):
        assert settings.spec.features()["action"]["shape"][0] > 0


def test_a_datasets_info(layout):
    for info in survivors(
        layout.read_info, layout.info, mutations.of_json_file(STORED.info.read_bytes())
    ):
        assert info["total_episodes"] >= 0


def test_a_damaged_episode_file_is_refused_or_reads_the_same(tmp_path):
    path, good = tmp_path / "episode.zip", Episode.read(STORED.log(0))
    content = STORED.log(0).read_bytes()
    directory = content.index(b"PK\1\2")  # the only part that has no checksum
    damaged = [content[:directory] + each for each in mutations.of_bytes(content[directory:], 400)]
    contents = [*damaged, *mutations.of_bytes(content, 100)]
    for episode in survivors(lambda: Episode.read(path), path, contents):
        assert np.array_equal(episode.actions, good.actions)
        np.testing.assert_equal(episode.log.frames, good.log.frames)


def test_an_episode_file_with_wrong_members(tmp_path):
    path, members = tmp_path / "episode.zip", unzip_bytes(STORED.log(0).read_bytes())
    changes = [{"episode.json": each} for each in mutations.of_json(members["episode.json"], 80, 1)]
    for name, array in itertools.product(("actions", "qpos"), (np.zeros(()), np.zeros((1, 1)))):
        np.save(buffer := io.BytesIO(), array)
        changes.append({f"{name}.npy": buffer.getvalue()})
    contents = (zip_bytes(members | change) for change in changes)
    for episode in survivors(lambda: Episode.read(path), path, contents):
        assert isinstance(episode.scene, str)
        assert isinstance(episode.instruction, str)
        assert min(map(len, episode.log.frames.values())) > len(episode)
