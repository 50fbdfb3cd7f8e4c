"""Giving a reader many inputs, each of which it must read or refuse with one of our errors."""

import traceback
import warnings

from robot_sim import RobotSimError


def outcomes(read, inputs):
    """Return what was read, and the refusals. A failure shows one input for each crash."""
    accepted, refusals, crashes = [], [], {}
    for each in inputs:
        try:
            with warnings.catch_warnings(action="ignore"):
                accepted.append(read(each))
        except RobotSimError as error:
            refusals.append(str(error))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if "/robot_sim/" in frame.filename] or frames
            place = f"{type(error).__name__} at {ours[-1].filename}:{ours[-1].lineno}"
            crashes.setdefault(place, f"{place}: {str(error)[:200]}\n    from {each!r:.400}")
    assert not crashes, "\n".join(crashes.values())
    return accepted, refusals


def survivors(read, path, contents):
    """Return what was read. A refusal must name the file, and both outcomes must occur."""
    accepted, refusals = file_outcomes(read, path, contents)
    assert accepted
    assert refusals
    assert [each for each in refusals if path.name not in each] == []
    return accepted


def file_outcomes(read, path, contents):
    def write_and_read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read()

    return outcomes(write_and_read, contents)
