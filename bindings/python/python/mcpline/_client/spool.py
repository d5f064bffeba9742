"""Decodes a connection's lines, passing the content of large results through a temporary file.

Which call a line answers is known only at its end. So while any call has an `output`, the content
of every result is spooled, and then either copied to its call's output or put back.
"""

from __future__ import annotations

import binascii
import contextlib
import os
import tempfile
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from .._errors import Fault, InvalidResultError
from .._native import Message, SpoolingDecoder
from .._streams import CHUNK, write_all
from .results import Spilled

if TYPE_CHECKING:
    from .._native import Piece

Output: TypeAlias = str | os.PathLike[str] | IO[bytes]


class Spool:
    """The decoder of one link. Only the thread that reads the link uses it."""

    def __init__(self, line_limit: int, lossy: bool) -> None:
        self._line_limit = line_limit
        self._file: IO[bytes] | None = None
        self._decoder = SpoolingDecoder(line_limit, self._write, lossy)

    def lines(self, data: bytes, active: bool) -> Iterator[tuple[Message | Fault, list[Piece]]]:
        """Each line that ends in `data`. Its pieces can be settled until the next one is taken."""
        yield from self._decoder.feed(data, active)
        if self._file and self._decoder.rewind():
            self._close_file()

    def close(self) -> None:
        self._close_file()
        # The decoder refers to this spool, in a cycle that the collector cannot see.
        del self._decoder

    def settle(self, result: dict[str, Any], pieces: list[Piece], output: Output | None) -> None:
        """Completes a result whose `pieces` are missing. A tool's failure is never written."""
        for piece in pieces:
            if piece["error"]:
                raise piece["error"]
        if output is None or result.get("isError") is True:
            self._put_back(result, pieces)
            return
        with contextlib.ExitStack() as stack:
            if isinstance(output, (str, os.PathLike)):
                output = stack.enter_context(open(output, "wb"))
            offset = 0
            for piece in pieces:
                is_content = piece["path"][1] != "structuredContent"
                _place(result, piece, Spilled(offset if is_content else None, piece["length"]))
                for block in self._blocks(piece) if is_content else []:
                    write_all(output, block)
                    offset += len(block)

    def _put_back(self, result: dict[str, Any], pieces: list[Piece]) -> None:
        if (size := sum(piece["length"] for piece in pieces)) > self._line_limit:
            raise InvalidResultError(f"the result holds {size} bytes, limit {self._line_limit}")
        for piece in pieces:
            data = b"".join(self._blocks(piece))
            text = binascii.b2a_base64(data, newline=False) if piece["is_base64"] else data
            _place(result, piece, text.decode())

    def _blocks(self, piece: Piece) -> Iterator[bytes]:
        assert self._file
        start, end = piece["offset"], piece["offset"] + piece["length"]
        for offset in range(start, end, CHUNK):
            self._file.seek(offset)
            yield self._file.read(min(CHUNK, end - offset))

    def _write(self, data: bytes) -> None:
        self._file = self._file or tempfile.TemporaryFile(buffering=0)
        self._file.seek(0, os.SEEK_END)
        write_all(self._file, data)

    def _close_file(self) -> None:
        if self._file:
            self._file.close()
            self._file = None


def _place(result: Any, piece: Piece, value: object) -> None:
    _, *steps, last = piece["path"]
    try:
        for step in steps:
            result = result[step]
        if result[last] is not None:
            raise LookupError
        result[last] = value
    except (LookupError, TypeError):
        raise InvalidResultError("the result repeats a key on the way to its content") from None
