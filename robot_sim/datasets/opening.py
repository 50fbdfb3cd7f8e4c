"""Opening a folder to write a dataset in, unless it is taken or holds something else."""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from robot_sim.core.folders import folder_lock, is_litter
from robot_sim.datasets.layout import Layout, Settings
from robot_sim.datasets.repacking import repack
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.datasets.writer import DatasetWriter
from robot_sim.errors import DatasetError


@contextlib.contextmanager
def open_writer(root: str | os.PathLike[str], settings: Settings) -> Iterator[DatasetWriter]:
    """Create a dataset or resume it. If the block ends without an error, pack all episodes."""
    layout, owner = Layout(root), os.getpid()
    with claimed(layout) as scratch:
        if layout.has_episodes():
            _refuse_other_settings(layout, settings)
            if layout.needs_upgrade():
                if layout.format() == 1 or (
                    layout.is_half_upgraded() and not layout.upgraded.exists()
                ):
                    raise DatasetError(layout.upgrade_advice())
                repack(layout, scratch)
        yield (writer := DatasetWriter(layout, settings, scratch))
        if os.getpid() == owner:  # a forked child leaves this block too
            writer.pack()


@contextlib.contextmanager
def claimed(layout: Layout) -> Iterator[Path]:
    """Lock the dataset and yield a scratch folder. A disk error becomes a `DatasetError`."""
    busy = f"Another program is writing {layout.root}. Wait for it, or use another folder."
    owner = os.getpid()
    try:
        _refuse_foreign_files(layout)
        with folder_lock(layout.ours / "lock", DatasetError(busy)):
            # A run has a scratch folder of its own, as a killed run's workers may still be writing.
            shutil.rmtree(layout.scratch, ignore_errors=True)
            layout.scratch.mkdir(exist_ok=True)
            try:
                yield Path(tempfile.mkdtemp(dir=layout.scratch))
            finally:
                if os.getpid() == owner:  # a forked child leaves this block too
                    shutil.rmtree(layout.scratch, ignore_errors=True)
    except OSError as error:
        if error.errno is None or isinstance(error, ConnectionError | TimeoutError):
            raise
        fix = (
            "Make room" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "Fix that"
        )
        raise DatasetError(
            f"Cannot write {layout.root}: {os.strerror(error.errno)}. Finished episodes are "
            f"intact. {fix}, and run the same command again to resume."
        ) from error


def _refuse_foreign_files(layout: Layout) -> None:
    if layout.settings.exists() or not layout.root.exists():
        return
    found = _names_in(layout.root)
    if layout.ours.is_dir() and _names_in(layout.ours) <= {"lock", "scratch"}:
        found.discard(layout.ours.name)  # a run that was killed at once
    if found:
        raise DatasetError(
            f"{layout.root} holds files that robot_sim did not write, such as {min(found)!r}. "
            "Choose a new or empty folder."
        )


def _names_in(folder: Path) -> set[str]:
    return {each.name for each in folder.iterdir() if not is_litter(each)}


def _refuse_other_settings(layout: Layout, settings: Settings) -> None:
    old, new = (
        each.source | vars(each.spec) | _keys_of(each.spec)
        for each in (layout.read_settings(), settings)
    )
    for name in new:
        if old.get(name) != new[name]:
            raise DatasetError(
                f"{layout.root} was made with {name} {old.get(name)!r}, not {new[name]!r}. "
                "Give the same settings to resume it, or choose another folder."
            )


def _keys_of(spec: DatasetSpec) -> dict[str, Any]:
    """A camera may have several names, so pictures are compared by what the dataset calls them."""
    sensors = {each.key: each.width for each in spec.sensors}
    layout = spec.convention and spec.convention.name
    return {
        "videos": spec.video_keys,
        "depths": spec.depth_keys,
        "sensors": sensors,
        "convention": layout,
    }
