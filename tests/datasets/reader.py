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


def frames_of(path):
    with import_av().open(str(path)) as video:
        return np.array([frame.to_ndarray(format="rgb24") for frame in video.decode()])


class Dataset:
    """Opening one checks every fact that LeRobot relies on."""

    def __init__(self, root, *, killed=False):
        """A writer that was `killed` may have left rows behind those that LeRobot looks at."""
        self.root, self._decoded = root, {}
        self.info = info = json.loads((root / "meta/info.json").read_text())
        self.stats = json.loads((root / "meta/stats.json").read_text())
        episodes, frames = (info[f"total_{n}"] if killed else None for n in ("episodes", "frames"))
        self.episodes = self._tables("meta/episodes")[:episodes].to_pylist()
        self.rows = rows = self._tables("data")[:frames]
        tasks = pq.read_table(root / "meta/tasks.parquet")
        self.tasks = tasks["task"].to_pylist()
        self.videos = [key for key, each in info["features"].items() if each["dtype"] == "video"]

        assert info["codebase_version"] == "v3.0"
        assert json.loads(tasks.schema.metadata[b"pandas"])["index_columns"] == ["task"]
        assert tasks["task_index"].to_pylist() == list(range(len(tasks)))
        assert len(tasks) == info["total_tasks"] or killed
        assert info["splits"] == {"train": f"0:{len(self.episodes)}"}
        assert (info["total_episodes"], info["total_frames"]) == (len(self.episodes), len(rows))
        assert rows["index"].to_pylist() == list(range(len(rows)))
        assert set(rows.column_names) == set(info["features"]) - set(self.videos)
        for key, feature in info["features"].items():
            if feature["dtype"] == "string":
                assert rows[key].type == pa.string()
                continue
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
        if path not in self._decoded:
            with import_av().open(str(path)) as video:
                found = [
                    (f.time, f.key_frame, f.to_ndarray(format="rgb24")) for f in video.decode()
                ]
            self._decoded[path] = [np.array(each) for each in zip(*found, strict=True)]
        times, are_keys, frames = self._decoded[path]
        start, end = (self.episodes[episode][f"videos/{key}/{n}_timestamp"] for n in ("from", "to"))
        own = (times > start - 1e-4) & (times < end - 1e-4)
        np.testing.assert_allclose(times[own], start + self.column("timestamp", episode), atol=1e-4)
        assert are_keys[own][::2].all()
        return frames[own]

    def depths(self, episode, camera="gripper_depth"):
        pictures = self.column(f"observation.images.{camera}", episode)
        return np.array([Image.open(io.BytesIO(each["bytes"])) for each in pictures])

    def _check_episode(self, index, episode):
        path = self.root / self.info["data_path"].format(**self._place(episode, "data"))
        own = pq.read_table(path, filters=[("episode_index", "==", index)])
        assert own.equals(self._rows_of(episode))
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
