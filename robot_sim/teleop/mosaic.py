"""Fitting pictures of different shapes into one rectangle."""

import itertools
from collections.abc import Sequence

Box = tuple[int, int, int, int]
"""Left, top, width and height in pixels."""

_MAX_ROWS = 4


def arrange(aspects: Sequence[float], width: int, height: int, gap: int) -> list[Box]:
    """Return a box for each picture of the given width over height, in order, in centred rows.

    Of all ways to break the rows, it takes the one whose smallest picture is largest.
    """
    count = len(aspects)
    layouts = [
        _fill(
            [aspects[a:b] for a, b in itertools.pairwise((0, *breaks, count))], width, height, gap
        )
        for rows in range(min(count, _MAX_ROWS))
        for breaks in itertools.combinations(range(1, count), rows)
    ]
    return max(layouts, key=lambda boxes: min(w * h for _, _, w, h in boxes), default=[])


def _fill(rows: list[Sequence[float]], width: int, height: int, gap: int) -> list[Box]:
    heights = [max(width - gap * (len(row) - 1), 1) / sum(row) for row in rows]
    room = max(height - gap * (len(rows) - 1), 1)
    scale = min(room / sum(heights), 1)
    boxes, top = [], (room - scale * sum(heights)) / 2
    for row, full_height in zip(rows, heights, strict=True):
        row_height = scale * full_height
        left = max(width - row_height * sum(row) - gap * (len(row) - 1), 0) / 2
        for aspect in row:
            size = max(int(aspect * row_height), 1), max(int(row_height), 1)
            boxes.append((int(left), int(top), *size))
            left += aspect * row_height + gap
        top += row_height + gap
    return boxes
