"""Logging for a study's script."""

import logging
import os


def get_logger(name: str) -> logging.Logger:
    """Return Python's logger of that name."""
    return logging.getLogger(name)


def setup_logger(
    level: int = logging.INFO,
    terminal: bool = True,
    log_file: str | os.PathLike[str] | None = None,
) -> logging.Logger:
    """Send this process's log to stderr and to `log_file`, and return the root logger.

    Workers do not inherit it. To log from trials, call it in `generate`.
    """
    handlers: list[logging.Handler] = [
        logging.StreamHandler() if terminal else logging.NullHandler()
    ]
    if log_file is not None:
        handlers.append(logging.FileHandler(log_file, encoding="utf-8"))
    layout = "%(asctime)s %(levelname)s %(name)s: %(message)s"
    logging.basicConfig(level=level, format=layout, handlers=handlers, force=True)
    return logging.getLogger()
