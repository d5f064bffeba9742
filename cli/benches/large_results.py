#!/usr/bin/env python3
"""Runs `mcpline` on large results whose id comes last, at two sizes ten times apart.

It prints the command's own processor time and peak resident memory, which it reads from Linux's
/proc, and fails if a byte differs or the memory exceeds 16 MiB. Times are shown, never judged.
"""

import argparse
import base64
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import IO

MIB = 1 << 20
MEMORY_LIMIT = 16 * MIB
TEXT = 'A line of "text" from the café\\bar,\t日本語 and 😀, long enough to be prose.\n'
# Half of the characters beyond ASCII are escaped, as Python writes them, and half are not.
ESCAPED = (json.dumps(TEXT)[1:-1] + json.dumps(TEXT, ensure_ascii=False)[1:-1]).encode()
BYTES = bytes(range(256)) * 3


@dataclass(frozen=True)
class Case:
    """A result of `head`, many times `unit`, and `tail`; and the output that each unit gives."""

    head: bytes
    unit: bytes
    tail: bytes
    shown: bytes
    shown_last: bytes = b"\n"

    def result(self, size: int) -> Iterator[bytes]:
        yield self.head
        yield from self.blocks(self.unit, size)
        yield self.tail

    def output(self, size: int) -> Iterator[bytes]:
        yield from self.blocks(self.shown, size)
        yield self.shown_last

    def blocks(self, unit: bytes, size: int) -> Iterator[bytes]:
        """As many units as make the output `size` bytes long, or just more."""
        whole, rest = divmod(-(-size // len(self.shown)), 256)
        yield from repeat(unit * 256, whole)
        yield unit * rest


CASES = {
    "text": Case(b'{"content":[{"text":"', ESCAPED, b'","type":"text"}]}', TEXT.encode() * 2),
    "items": Case(
        b'{"content":[',
        b'{"type":"text","text":"' + ESCAPED + b'"},',
        b'{"type":"text","text":""}]}',
        TEXT.encode() * 2 + b"\n",
    ),
    "blob": Case(
        b'{"contents":[{"blob":"', base64.b64encode(BYTES), b'","uri":"a:"}]}', BYTES, b""
    ),
}


def usage(pid: int) -> tuple[float, int]:
    """The processor seconds and the peak memory of a running process, without its children."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    seconds = max(int(user) + int(system), 1) / os.sysconf("SC_CLK_TCK")
    status = Path(f"/proc/{pid}/status").read_text()
    return seconds, int(status.partition("VmHWM:")[2].split()[0]) * 1024


def write_response(output: IO[bytes], result: Iterator[bytes], id: object) -> None:
    output.write(b'{"result":')
    output.writelines(result)
    output.write(f',"jsonrpc":"2.0","id":{id}}}\n'.encode())
    output.flush()


def serve(case: Case, size: int) -> None:
    small = {
        "server/discover": '{"supportedVersions":["2026-07-28"],'
        '"capabilities":{"tools":{},"resources":{}}}',
        "tools/list": '{"tools":[{"name":"large","inputSchema":{"type":"object"}}]}',
    }
    for request in map(json.loads, sys.stdin):
        known = small.get(request["method"])
        result = iter([known.encode()]) if known else case.result(size)
        write_response(sys.stdout.buffer, result, request["id"])
    # The command has printed everything, and waits for this process to end. The figure that the
    # system gives its parent afterwards would count this process too.
    print(*usage(os.getppid()), file=sys.stderr)


def digest(blocks: Iterator[bytes]) -> bytes:
    hashed = hashlib.sha256()
    for block in blocks:
        hashed.update(block)
    return hashed.digest()


def check(path: Path, expected: Iterator[bytes]) -> None:
    with path.open("rb") as file:
        if digest(iter(lambda: file.read(MIB), b"")) != digest(expected):
            sys.exit("the output differs from what the server sent")


def run_client(program: str, words: list[str], name: str, size: int) -> tuple[float, int]:
    server = [sys.executable, __file__, "--serve", name, str(size)]
    with tempfile.TemporaryDirectory() as folder, Path(folder, "stdout").open("wb") as stdout:
        command = [program, *words, "--timeout", "0", "--out", folder, "--", *server]
        run = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)
        if run.returncode:
            sys.exit(run.stderr)
        case = CASES[name]
        expected = iter([*case.result(size), b"\n"]) if "--json" in words else case.output(size)
        check(Path(folder, "blob-1.bin" if name == "blob" else "stdout"), expected)
    seconds, memory = run.stderr.split()[-2:]
    return float(seconds), int(memory)


def run_decode(program: str, words: list[str], name: str, size: int) -> tuple[float, int]:
    with subprocess.Popen([program, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        assert run.stdin and run.stdout
        write_response(run.stdin, CASES[name].result(size), 7)
        if run.stdout.readline().split()[:3] != [b"1", b"response", b"#7"]:
            sys.exit("decode did not find the result")
        measured = usage(run.pid)
        run.communicate()
    return measured


def main() -> None:
    if sys.argv[1:2] == ["--serve"]:
        return serve(CASES[sys.argv[2]], int(sys.argv[3]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the mcpline to measure")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    rows = [
        (run_client, "call large", "text", 256),
        (run_client, "call large --json", "text", 64),
        (run_client, "call large", "items", 64),
        (run_client, "read a:", "blob", 64),
        (run_decode, "decode", "text", 64),
        (run_decode, "decode", "items", 64),
    ]
    print(f"{'command':18} {'result':6} {'size':>9} {'CPU':>8} {'ratio':>6} {'peak RSS':>9}")
    for run, words, name, mebibytes in rows:
        times = []
        for size in (mebibytes * MIB // 10, mebibytes * MIB):
            runs = [run(options.program, words.split(), name, size) for _ in range(options.runs)]
            times.append(min(seconds for seconds, _ in runs))
            memory = max(memory for _, memory in runs)
            figures = f"{times[-1]:6.2f} s {times[-1] / times[0]:6.1f} {memory / MIB:5.1f} MiB"
            print(f"{words:18} {name:6} {size / MIB:5.1f} MiB {figures}", flush=True)
            if memory > MEMORY_LIMIT:
                sys.exit("the memory exceeds 16 MiB")


if __name__ == "__main__":
    main()
