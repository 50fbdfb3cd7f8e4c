"""The name and the messages that every object of RobotBlockSet has."""

import logging
import sys
import time
from typing import TextIO

from robot_sim.core import checks

_LOGGER = logging.getLogger("robot_sim.scene")
_VERBOSITY = {"CRITICAL": 0, "ERROR": 0, "WARN": 1, "WARNING": 1, "INFO": 1, "DEBUG": 2}
_BY_VERBOSITY = logging.ERROR, logging.INFO, logging.DEBUG, logging.WARNING
_LABELS = {
    logging.ERROR: "ERROR",
    logging.WARNING: "WARN",
    logging.INFO: "INFO",
    logging.DEBUG: "DEBUG",
}


class Messages:
    """Prints lines that give their level, the time and `Name`, or hands them to `logging`."""

    Name = "pyMuJoCo"

    def __init__(self, verbose: float) -> None:
        self._verbose = checks.finite(int(verbose) if type(verbose) is bool else verbose, "verbose")
        self._uses_logging = False

    def Message(self, msg: str, verb: int = 0, output: TextIO | None = None) -> None:
        """Give a message if the verbosity is at least `verb`, to `output` if there is one."""
        if self._verbose >= checks.whole(verb, "verb"):
            self._emit(_BY_VERBOSITY[min(verb, 2)], msg, output)

    def DebugMessage(self, msg: str) -> None:
        """Give a message if the verbosity is at least 2."""
        self.Message(msg, 2)

    def WarningMessage(self, msg: str) -> None:
        self._emit(logging.WARNING, msg)

    def ErrorMessage(self, msg: str) -> None:
        self._emit(logging.ERROR, msg)

    def SetLogLevel(self, level: int | str = 1, logger: str = "RBS") -> None:
        """Set the verbosity, as a number or as the name of one of `logging`'s levels.

        With any `logger` but "RBS", messages go to the Python logger "robot_sim.scene".
        """
        uses_logging = checks.text(logger, "logger").upper() != "RBS"
        if isinstance(level, str):
            name = checks.one_of(level.upper(), "level", tuple(_VERBOSITY))
            self._verbose, threshold = _VERBOSITY[name], logging.getLevelNamesMapping()[name]
        else:
            self._verbose = verbosity = checks.whole(level, "level")
            threshold = _BY_VERBOSITY[verbosity] if verbosity < len(_BY_VERBOSITY) else logging.INFO
        self._uses_logging = uses_logging
        if uses_logging:
            _LOGGER.setLevel(threshold)

    def GetLogLevel(self) -> int | str:
        """Return the verbosity, or the name of the Python logger's level if that is in use."""
        return logging.getLevelName(_LOGGER.level) if self._uses_logging else int(self._verbose)

    def _emit(self, level: int, text: str, output: TextIO | None = None) -> None:
        line = f"[RBS_{_LABELS[level]}] [{time.strftime('%H:%M:%S')}] [{self.Name}]: {text}"
        if self._uses_logging and output is None:
            _LOGGER.log(level, "%s", line)
        else:
            print(line, file=output or (sys.stderr if level >= logging.WARNING else sys.stdout))
