"""Bodies' poses in the frame of a robot's base, as one vector. It is made at every step."""

import mujoco
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Description:
    """Computes `Stage.describe`. It prepares all it can, as each NumPy call takes a microsecond."""

    def __init__(self, data: mujoco.MjData, root: int, tip: Floats, bodies: list[int]) -> None:
        """`tip` is a view of the gripper's position."""
        count, self._tip = len(bodies), tip
        self._positions, self._axes = data.xpos, data.xmat.ravel()
        self._origin, self._frame = data.xpos[root], data.xmat[root].reshape(3, 3)
        self._rows = np.array([root, *bodies], np.intp)
        self._columns = (9 * self._rows[1:, None, None] + [[0, 3, 6], [1, 4, 7]]).reshape(-1, 3)
        # In the world: the gripper, each body's position, then each body's x and y axes.
        self._world = np.empty((1 + 3 * count, 3))
        self._points, self._directions = np.split(self._world, [1 + count])
        rows = [
            0,
            *(r for k in range(count) for r in (1 + k, 1 + count + 2 * k, 2 + count + 2 * k)),
        ]
        self._order = np.append([0] * 4, 3 * np.array(rows)[:, None] + range(3))

    def __call__(self) -> Floats:
        points, origin, frame = self._points, self._origin, self._frame
        self._positions.take(self._rows, 0, points, "clip")  # the mode that needs no buffer
        points[0] = self._tip
        points -= origin
        self._axes.take(self._columns, None, self._directions, "clip")
        values: Floats = self._world.dot(frame).take(self._order)
        values[:2], values[2:4] = origin[:2], frame[:2, 0]
        return values
