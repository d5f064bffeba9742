"""Reads and writes that work alike on buffered and unbuffered streams."""

from typing import IO

CHUNK = 1 << 16


def read_some(stream: IO[bytes]) -> bytes:
    """What has arrived, once anything has. Empty at the end of the stream."""
    data: bytes = getattr(stream, "read1", stream.read)(CHUNK)
    return data


def write_all(stream: IO[bytes], data: bytes) -> None:
    count = stream.write(data)
    while count < len(data):
        count += stream.write(memoryview(data)[count:])
    stream.flush()
