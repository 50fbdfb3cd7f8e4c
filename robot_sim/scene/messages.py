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
    """Prints messages with their level, the time and `Name`, or passes them to `logging`."""

    Name = "pyMuJoCo"

    def __init__(self, verbose: float) -> None:
        self._verbose = checks.finite(int(verbose) if type(verbose) is bool else verbose, "verbose")
        self._uses_logging = False

    def Message(self, msg: str, verb: int = 0, output: TextIO | None = None) -> None:
        """Print `msg` if the verbosity is at least `verb`, to the file `output` if one is given."""
        if self._verbose >= checks.whole(verb, "verb"):
            self._emit(_BY_VERBOSITY[min(verb, 2)], msg, output)

    def DebugMessage(self, msg: str) -> None:
        """Print `msg` if the verbosity is at least 2."""
        self.Message(msg, 2)

    def WarningMessage(self, msg: str) -> None:
        """Print a warning to standard error, regardless of the verbosity."""
        self._emit(logging.WARNING, msg)

    def ErrorMessage(self, msg: str) -> None:
        """Print an error to standard error, regardless of the verbosity."""
        self._emit(logging.ERROR, msg)

    def SetLogLevel(self, level: int | str = 1, logger: str = "RBS") -> None:
        """Set the verbosity, and where messages go.

        Args:
            level: A number, or the name of one of `logging`'s levels, such as "DEBUG".
            logger: "RBS" prints messages. With any other value they go to the Python logger
                "robot_sim.scene".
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
