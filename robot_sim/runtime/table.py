"""A table of floats that streams to Parquet and may gain columns on the way."""

import functools
import os
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidValueError
from robot_sim.runtime.catalogue import Column

_FORMAT = {"robot_sim.telemetry": "1"}
_BLOCK_VALUES = 2**20


class Table:
    """Holds one block of rows at a time. The file appears, whole, when the table is closed.

    A cell that was never written is NaN.
    """

    def __init__(self, path: Path) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidValueError(f"Cannot write {path}: {error.strerror}.") from None
        if not os.access(path.parent, os.W_OK):
            raise InvalidValueError(f"Cannot write {path}: its folder is read-only.")
        self.path = path
        self.columns: list[Column] = []
        self.places: dict[str, int] = {}
        self.cells: NDArray[np.float64] = np.empty(0)
        """The block, row after row. `next_row` may replace it."""
        self._width = self._rows = self._capacity = 0
        # Parquet fixes its columns at the start, so new ones begin a new part.
        self._parts: list[Path] = []
        self._writer: Any = None
        self._file: Any = None

    def add_columns(self, columns: Iterable[Column]) -> int:
        """Append columns, and return the place of the first."""
        first = len(self.columns)
        for column in columns:
            self.places[column.name] = len(self.columns)
            self.columns.append(column)
        return first

    def next_row(self) -> int:
        """Return where a new row starts in `cells`. The caller writes all of it, then keeps it."""
        if self._width != len(self.columns):
            self._widen()
        if self._rows == self._capacity:
            self._flush()
        return self._rows * self._width

    def keep_row(self) -> None:
        """Count the new row only now, so that Ctrl-C cannot leave half of one in the file."""
        self._rows += 1

    def close(self) -> None:
        try:
            if self._width != len(self.columns):
                self._widen()
            self._flush()
            self._end_part()
            if len(self._parts) > 1:
                self._join_parts()
            self._parts[-1].replace(self.path)
        finally:
            self.cells = np.empty(0)
            for part in self._parts:
                part.unlink(missing_ok=True)

    def _widen(self) -> None:
        width = len(self.columns)
        capacity = max(_BLOCK_VALUES // width, 16)
        if self._rows > capacity:
            self._flush()
        self._end_part()
        block = np.empty((capacity, width))
        block[: self._rows, : self._width] = self._filled()
        block[: self._rows, self._width :] = np.nan
        self.cells, self._width, self._capacity = block.reshape(-1), width, capacity

    def _filled(self) -> NDArray[np.float64]:
        return self.cells[: self._rows * self._width].reshape(self._rows, self._width)

    def _flush(self) -> None:
        self._write(np.ascontiguousarray(self._filled().T))
        self._rows = 0

    def _write(self, by_column: NDArray[np.float64]) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        width, rows = by_column.shape
        schema = _schema(tuple(self.columns[:width]))
        if self._writer is None:
            part = self.path.with_name(f".{self.path.name}.{secrets.token_hex(4)}.partial")
            self._parts.append(part)
            self._file = pa.output_stream(part, compression=None, buffer_size=2**18)
            # Dictionaries and statistics take longer than the rest, and do little for floats.
            self._writer = pq.ParquetWriter(
                self._file, schema, use_dictionary=False, write_statistics=["time"]
            )
        if rows:
            values = pa.Array.from_buffers(
                pa.float64(), width * rows, [None, pa.py_buffer(by_column)]
            )
            arrays = [values.slice(index * rows, rows) for index in range(width)]
            self._writer.write_table(pa.Table.from_arrays(arrays, schema=schema))

    def _end_part(self) -> None:
        writer, self._writer = self._writer, None
        if writer is not None:
            with self._file:
                writer.close()

    def _join_parts(self) -> None:
        import pyarrow.parquet as pq

        for part in list(self._parts):
            with pq.ParquetFile(part) as file:
                for batch in file.iter_batches(self._capacity, use_threads=False):
                    by_column = np.full((self._width, batch.num_rows), np.nan)
                    by_column[: batch.num_columns] = [each.to_numpy() for each in batch.columns]
                    self._write(by_column)
        self._end_part()


@functools.lru_cache(maxsize=8)
def _schema(columns: tuple[Column, ...]) -> Any:
    import pyarrow as pa

    fields = [pa.field(name, pa.float64(), False, {"unit": unit}) for name, unit in columns]
    return pa.schema(fields, _FORMAT)
