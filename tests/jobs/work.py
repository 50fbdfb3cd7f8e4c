"""Jobs for the tests. Workers import this module, so it stays light."""

import os
import signal
import sys
import threading
import time
import urllib.error
from pathlib import Path

import robot_sim
from robot_sim.errors import RobotSimError, UnknownNameError

_calls = []


def count_calls():
    _calls.append(None)
    return os.getpid(), len(_calls)


def sign_in(folder):
    (folder / str(os.getpid())).touch()


def signed_in(folder):
    return [int(path.name) for path in folder.iterdir() if path.name.isdigit()]


def meet(folder, count):
    """Return only once `count` different processes have come here."""
    sign_in(folder)
    while len(signed_in(folder)) < count:
        time.sleep(0.01)
    return os.getpid()


def hold(folder, value=None):
    """Return only once the folder has a file named go."""
    sign_in(folder)
    while not (folder / "go").exists():
        time.sleep(0.01)
    return value


def wait_for_last(folder, index, last):
    if index == 0:
        hold(folder)
    if index == last:
        (folder / "go").touch()
    return index


def hog_the_gil(folder):
    sign_in(folder)
    sum(range(10**11))


def die(folder):
    sign_in(folder)
    os.kill(os.getpid(), signal.SIGKILL)


def describe_process():
    return {
        "folder": os.getcwd(),
        "niceness": os.nice(0),
        "blas": os.environ["OPENBLAS_NUM_THREADS"],
    }


def package_folder():
    return Path(robot_sim.__file__).parent


class TwoPartError(RobotSimError):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def fail(how):
    match how:
        case "ours":
            raise UnknownNameError.among("task", "pik", ["pick"])
        case "disk":
            raise OSError(28, "No space left on device", "episode.mp4")
        case "foreign":
            raise ZeroDivisionError("by nothing")
        case "exit":
            sys.exit(3)
        case "unpicklable":
            raise RobotSimError("holds a lock", threading.Lock())
        case "unloadable":
            raise TwoPartError("this", "that")
        case "unloadable OSError":
            raise urllib.error.ContentTooShortError("cut short", None)
        case "result":
            return threading.Lock()
