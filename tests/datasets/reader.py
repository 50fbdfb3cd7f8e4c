"""A light reader that finds its way through a dataset as LeRobot does, by its metadata alone."""

import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from robot_sim.render.video import import_av

ROOT = Path(__file__).parents[2]
STATISTICS = {"min", "max", "mean", "std", "count", "q01", "q10", "q50", "q90", "q99"}


def robot_sim(*args, expect=0, **options):
    """Run the command, and return all that it printed."""
    command = [sys.executable, "-m", "robot_sim", *map(str, args)]
    result = subprocess.run(command, capture_output=True, text=True, **{"cwd": ROOT, **options})
    assert result.returncode == expect, result.stdout + result.stderr
    return result.stdout + result.stderr


def contents_of(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


class Dataset:
    """Opening one checks every fact that LeRobot relies on."""

    def __init__(self, root):
        self.root = root
        self.info = info = json.loads((root / "meta/info.json").read_text())
        self.stats = json.loads((root / "meta/stats.json").read_text())
        self.episodes = self._tables("meta/episodes").to_pylist()
        self.rows = rows = self._tables("data")
        tasks = pq.read_table(root / "meta/tasks.parquet")
        self.tasks = tasks["task"].to_pylist()
        self.videos = [key for key, each in info["features"].items() if each["dtype"] == "video"]

        assert info["codebase_version"] == "v3.0"
        assert json.loads(tasks.schema.metadata[b"pandas"])["index_columns"] == ["task"]
        assert tasks["task_index"].to_pylist() == list(range(info["total_tasks"]))
        assert info["splits"] == {"train": f"0:{len(self.episodes)}"}
        assert (info["total_episodes"], info["total_frames"]) == (len(self.episodes), len(rows))
        assert rows["index"].to_pylist() == list(range(len(rows)))
        assert set(rows.column_names) == set(info["features"]) - set(self.videos)
        for key, feature in info["features"].items():
            assert set(self.stats[key]) == STATISTICS
            if feature["dtype"] in ("video", "image"):
                assert np.shape(self.stats[key]["mean"]) == (feature["shape"][2], 1, 1)
            else:
                scalar, (size,) = pa.from_numpy_dtype(feature["dtype"]), feature["shape"]
                assert rows[key].type == (scalar if size == 1 else pa.list_(scalar, size))
        for index, episode in enumerate(self.episodes):
            self._check_episode(index, episode)

    def column(self, name, episode=None):
        rows = self.rows if episode is None else self._rows_of(self.episodes[episode])
        return np.array(rows[name].to_pylist())

    def frames(self, key, episode):
        place = self._place(self.episodes[episode], f"videos/{key}")
        path = self.root / self.info["video_path"].format(video_key=key, **place)
        with import_av().open(str(path)) as video:
            frames = list(video.decode(video=0))
            times = [frame.time for frame in frames]
            np.testing.assert_allclose(times, self.column("timestamp", episode), atol=1e-4)
            assert all(frame.key_frame for frame in frames[::2])
            return np.array([frame.to_ndarray(format="rgb24") for frame in frames])

    def depths(self, episode):
        pictures = self.column("observation.images.gripper_depth", episode)
        return np.array([Image.open(io.BytesIO(each["bytes"])) for each in pictures])

    def _check_episode(self, index, episode):
        path = self.root / self.info["data_path"].format(**self._place(episode, "data"))
        assert pq.read_table(path).equals(self._rows_of(episode))
        assert episode["episode_index"] == index
        assert (self.column("episode_index", index) == index).all()
        assert self.column("frame_index", index).tolist() == list(range(episode["length"]))
        assert {self.tasks[each] for each in self.column("task_index", index)} == {
            *episode["tasks"]
        }
        assert episode["stats/action/count"] == [episode["length"]]
        for key in self.videos:
            shape = (episode["length"], *self.info["features"][key]["shape"])
            assert self.frames(key, index).shape == shape

    def _rows_of(self, episode):
        return self.rows[episode["dataset_from_index"] : episode["dataset_to_index"]]

    def _place(self, episode, folder):
        return {name: episode[f"{folder}/{name}"] for name in ("chunk_index", "file_index")}

    def _tables(self, folder):
        return pa.concat_tables(map(pq.read_table, sorted(self.root.glob(f"{folder}/*/*.parquet"))))
