"""Putting files in place, such that neither a kill nor a power cut leaves half of one."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path


def put(path: Path, content: bytes, scratch: Path) -> None:
    write_aside(path, lambda aside: aside.write_bytes(content), scratch)


def write_aside(path: Path, fill: Callable[[Path], object], scratch: Path) -> None:
    """Have `fill` write a file in the folder `scratch`, and then put that at `path`."""
    aside = scratch / f"{path.parent.name}-{path.name}"
    try:
        fill(aside)
        move(aside, path)
    finally:
        aside.unlink(missing_ok=True)


def move(source: Path, target: Path) -> None:
    sync(source)  # or a power cut could leave the new name on an empty file
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def sync(path: Path) -> None:
    """Wait until a file's content, or a folder's names, are on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)


def remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
