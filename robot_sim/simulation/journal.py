"""An append-only log with checksums, in which killing the writer can damage only the last entry."""

import json
import struct
import zlib
from collections.abc import Iterator
from typing import Any

from robot_sim.core import checks

Entry = dict[str, Any] | bytes

_PREFIX = struct.Struct("<II")  # the length and the checksum of what follows
_JSON, _RAW = b"J", b"R"


def pack_entry(entry: Entry) -> bytes:
    if isinstance(entry, bytes):
        body = _RAW + entry
    else:
        body = _JSON + json.dumps(entry, default=checks.plain).encode()
    return _PREFIX.pack(len(body), zlib.crc32(body)) + body


def entries_in(journal: bytes) -> Iterator[Entry]:
    """Yield the entries, up to the first that is incomplete or damaged."""
    end = 0
    while (start := end + _PREFIX.size) < len(journal):
        length, checksum = _PREFIX.unpack_from(journal, end)
        body = journal[start : (end := start + length)]
        if not body or len(body) < length or zlib.crc32(body) != checksum:
            return
        yield json.loads(body[1:]) if body.startswith(_JSON) else body[1:]
