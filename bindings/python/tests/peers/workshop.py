"""A server on mcpline with one of each kind of function."""

import asyncio
import os
import subprocess
import sys
import threading
from dataclasses import dataclass

from mcpline import Assistant, Blob, Call, NotFoundError, Server

server = Server("workshop", "1.0", instructions="Mind the saw.")
stopped = []
print("printed before the server runs")


@dataclass
class Board:
    length: float
    wood: str = "oak"


@server.tool
def echo(text: str) -> str:
    return text


@server.tool
def halve(board: Board) -> Board:
    """Cuts a board in two."""
    return Board(board.length / 2, board.wood)


@server.tool
def explode() -> str:
    raise ValueError("the saw is jammed")


@server.tool
def noisy() -> str:
    print("from print", end="", flush=True)
    os.write(1, b"from a library")
    child = "import sys; sys.stdout.write('from a child' + sys.stdin.read())"
    subprocess.run([sys.executable, "-S", "-c", child], check=True)
    return "quiet"


@server.tool
async def sand(passes: int, call: Call) -> str:
    for done in range(passes):
        call.progress(done + 1, passes, "sanding")
        await asyncio.sleep(0)
    call.log("warning", {"dust": passes})
    return "smooth"


@server.tool
async def wait(call: Call) -> None:
    call.progress(0)
    try:
        await asyncio.Event().wait()
    finally:
        stopped.append("task")


@server.tool
def block(call: Call) -> None:
    call.progress(0)
    call.cancelled.wait()
    stopped.append("thread")


@server.tool
async def await_stop() -> str:
    while not stopped:
        await asyncio.sleep(0.005)
    return stopped.pop()


@server.tool
def on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@server.tool
def picture(size: int) -> list[str | Blob]:
    return ["café", Blob(bytes(range(256)) * size, "image/png")]


@server.resource("shop://rules", mime_type="text/plain")
def rules() -> str:
    return "Wear goggles."


@server.resource("shop://bins/{number}")
async def bins(number: int) -> bytes:
    if number > 9:
        raise NotFoundError
    return bytes([number]) * 3


@server.prompt
def advice(tool: str) -> list[str | Assistant]:
    return [f"How do I use a {tool}?", Assistant("Carefully.")]


server.run()
