"""Measures mcpline beside what a Python user would pick instead.

    pip install msgspec orjson mcp
    python bindings/python/benches/peers.py FOLDER

FOLDER holds captures of MCP traffic, as .ndjson files. The rivals take turns within one run, each
figure is the best of its rounds, and all that they give is checked against each other.
"""

from __future__ import annotations

import argparse
import gc
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mcpline
import msgspec
import orjson

HERE = Path(__file__).resolve().parent
IN_FLIGHT = 64
# Each server, with a number of calls that keeps it busy for some tenths of a second.
SERVERS = {
    "mcpline": (HERE.parent / "examples" / "echo_server.py", 20_000),
    "official SDK": (HERE / "sdk_echo_server.py", 500),
}

Rivals = dict[str, Callable[[bytes], list[Any]]]


class Envelope(msgspec.Struct, gc=False):
    id: int | str | None = None
    method: str | None = None
    params: msgspec.Raw = msgspec.Raw()
    result: msgspec.Raw = msgspec.Raw()
    error: msgspec.Raw = msgspec.Raw()


# The captures hold no faults, so each item is a message.
feed: Callable[[bytes], list[Any]] = mcpline.Decoder().feed
decode_lines = msgspec.json.Decoder(Envelope).decode_lines

ENVELOPE: Rivals = {
    "mcpline": lambda data: [(it.id, it.method) for it in feed(data)],
    "msgspec": lambda data: [(it.id, it.method) for it in decode_lines(data)],
}
OBJECTS: Rivals = {
    "mcpline": lambda data: [it.to_python() for it in feed(data)],
    "json.loads": lambda data: [json.loads(it) for it in data.split(b"\n") if it],
    "orjson": lambda data: [orjson.loads(it) for it in data.split(b"\n") if it],
}


def compare(title: str, rivals: Rivals, files: list[Path], rounds: int) -> None:
    print(f"\n{title}: MB/s, and mcpline's speed over each rival's")
    for file in files:
        data = file.read_bytes()
        ours, *theirs = (decode(data) for decode in rivals.values())
        if any(other != ours for other in theirs):
            sys.exit(f"the rivals disagree on {file}")
        best = dict.fromkeys(rivals, float("inf"))
        for _ in range(rounds):
            for name, decode in rivals.items():
                start = time.perf_counter()
                decode(data)
                best[name] = min(best[name], time.perf_counter() - start)
        cells = [
            f"{name} {len(data) / seconds / 1e6:5.0f}"
            + ("" if name == "mcpline" else f" ({seconds / best['mcpline']:.2f}x)")
            for name, seconds in best.items()
        ]
        print(f"  {file.stem:16}", "   ".join(cells))


def time_server(script: Path, calls: int) -> tuple[float, float]:
    """The seconds from starting the server to its first reply, and its calls a second."""
    info = {"name": "bench", "version": "1"}
    opening = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info}
    params = {"name": "echo", "arguments": {"text": "Hello from the benchmark"}}
    requests = [mcpline.encode_request(id, "tools/call", params) for id in range(1, calls + 1)]
    pipe, start = subprocess.PIPE, time.perf_counter()
    with subprocess.Popen([sys.executable, script], stdin=pipe, stdout=pipe, bufsize=0) as server:
        assert server.stdin and server.stdout
        server.stdin.write(mcpline.encode_request(0, "initialize", opening))
        server.stdout.readline()
        first_reply = time.perf_counter() - start
        server.stdin.write(mcpline.encode_notification("notifications/initialized"))

        chunks, sent, answered, start = [], 0, 0, time.perf_counter()
        while answered < calls:
            server.stdin.write(b"".join(requests[sent : answered + IN_FLIGHT]))
            sent = answered + IN_FLIGHT
            chunks.append(os.read(server.stdout.fileno(), 1 << 16))
            if not chunks[-1]:
                sys.exit(f"{script.name} has exited")
            answered += chunks[-1].count(b"\n")
        rate = calls / (time.perf_counter() - start)
    texts = {reply.payload["content"][0]["text"] for reply in feed(b"".join(chunks))}
    if texts != {"Hello from the benchmark"}:
        sys.exit(f"{script.name} answered {texts}")
    return first_reply, rate


def compare_servers(rounds: int) -> None:
    print(f"\nThe echo server over pipes, {IN_FLIGHT} calls in flight")
    runs = [[time_server(*server) for server in SERVERS.values()] for _ in range(rounds)]
    best = [(min(it[0] for it in own), max(it[1] for it in own)) for own in zip(*runs, strict=True)]
    for name, (first_reply, rate) in zip(SERVERS, best, strict=True):
        print(f"  {name:16} {rate:7.0f} calls a second, first reply {first_reply * 1000:.0f} ms")
    ours, theirs = best
    print(f"  {ours[1] / theirs[1]:.0f}x the calls, first reply {theirs[0] / ours[0]:.1f}x as soon")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures mcpline beside its Python peers.")
    parser.add_argument("folder", type=Path, help="a folder of .ndjson files")
    parser.add_argument("--rounds", type=int, default=300, help="passes over each file")
    parser.add_argument("--server-rounds", type=int, default=7, help="starts of each server")
    options = parser.parse_args()
    if not (files := sorted(options.folder.glob("*.ndjson"))):
        parser.error(f"{options.folder} holds no .ndjson file")
    # A collection would fall on whichever rival happened to be running.
    gc.disable()
    compare("Finding id and method", ENVELOPE, files, options.rounds)
    compare("All of each message as Python objects", OBJECTS, files, options.rounds)
    if options.server_rounds:
        compare_servers(options.server_rounds)


if __name__ == "__main__":
    main()
