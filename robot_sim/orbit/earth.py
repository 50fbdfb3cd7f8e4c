"""Time scales and Earth's orientation, from the tables that are installed with Astropy."""

import contextlib
import datetime
import functools
import importlib
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.orbit.errors import MissingAstropyError

Floats = NDArray[np.float64]

_J2000 = 2451545.0
_DRIFT_STEP = 600.0  # seconds, far below the shortest period of nutation
_SPIN = (0.0, 0.0, 7.292115146706979e-5)


def seconds_since_j2000(epoch: object) -> float:
    """Return the seconds of TT from J2000.0 to an epoch."""
    with _offline():
        tt = _time(epoch).tt
    return float((tt.jd1 - _J2000) * 86400.0 + tt.jd2 * 86400.0)


def to_gcrf(
    position: Floats, velocity: Floats, epoch: object, *, fixed: bool
) -> tuple[Floats, Floats]:
    """Convert a (3,) position and velocity from ITRF if `fixed`, else from TEME (IAU 2006)."""
    with _offline():
        erfa, time = _module("erfa"), _time(epoch)
        tt, utc = (time.tt.jd1, time.tt.jd2), time.utc
        ut1_less_utc, pole_x, pole_y = _orientation(utc)
    ut1 = erfa.utcut1(utc.jd1, utc.jd2, ut1_less_utc)
    # Both go by way of the frame that turns with Earth about its true pole.
    if fixed:
        turning = erfa.pom00(pole_x, pole_y, erfa.sp00(*tt)).T
        position = turning @ position
        velocity = turning @ velocity + np.cross(_SPIN, position)

    def rotation(seconds_later: float) -> Floats:
        """What is left of it once Earth's spin is taken out changes only as the pole precesses."""
        days = seconds_later / 86400.0
        then = ut1[0], ut1[1] + days
        angle = erfa.era00(*ut1) if fixed else erfa.era00(*then) - erfa.gmst82(*then)
        return np.asarray(erfa.rz(angle, erfa.c2i06a(tt[0], tt[1] + days)).T)

    now, rate = rotation(0.0), (rotation(_DRIFT_STEP) - rotation(-_DRIFT_STEP)) / (2 * _DRIFT_STEP)
    return now @ position, now @ velocity + rate @ position


def _module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise MissingAstropyError(
            "An orbit with an epoch needs Astropy, from the 'frames' extra: "
            "pip install 'robot_sim[frames]'."
        ) from None


@contextlib.contextmanager
def _offline() -> Iterator[None]:
    """Keep Astropy from fetching a newer table of leap seconds."""
    _module("astropy")
    with _module("astropy.utils.iers").conf.set_temp("auto_download", False):
        yield


def _time(epoch: object) -> Any:
    kind = _module("astropy.time").Time
    if isinstance(epoch, kind) and epoch.isscalar:
        return epoch
    if isinstance(epoch, datetime.datetime):
        return kind(epoch, scale="utc")
    if not isinstance(epoch, str):
        raise InvalidTypeError(
            f"epoch must be ISO text, a datetime or one Astropy Time, got {epoch!r}."
        )
    # Astropy reads leap seconds, and Python reads time zones.
    with contextlib.suppress(ValueError):
        return kind(epoch.strip(), scale="utc")
    try:
        return kind(datetime.datetime.fromisoformat(epoch.strip()), scale="utc")
    except (ValueError, OverflowError):
        raise InvalidValueError(
            f"epoch must be an ISO date and time, such as '2026-03-20T12:00:00', got {epoch!r}."
        ) from None


def _orientation(utc: Any) -> tuple[float, float, float]:
    """Return UT1 - UTC in seconds, and the pole's two angles in radians."""
    for series in ("IERS_B", "IERS_A"):  # what was measured, then a year of predictions
        table = _table(series)
        ut1_less_utc, status = table.ut1_utc(utc, return_status=True)
        if status >= 0:
            x, y, _ = table.pm_xy(utc, return_status=True)
            return ut1_less_utc.to_value("s"), x.to_value("rad"), y.to_value("rad")
    warnings.warn(
        f"Earth's orientation on {utc.iso[:10]} is not in the installed tables, so an Earth-fixed "
        "position may be 0.5 km off. For later dates: pip install -U astropy-iers-data.",
        stacklevel=4,
    )
    return 0.0, 0.0, 0.0


@functools.cache
def _table(series: str) -> Any:
    return getattr(_module("astropy.utils.iers"), series).read()
