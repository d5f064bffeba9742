"""Runs an image in QEMU, and reaches its memory and its reset line through QMP."""

import json
import os
import queue
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
IMAGES = ["c-m0", "c-m4", "rust-m0", "rust-rv32"]
PATIENCE_S = 240
TOOLS = ["echo", "set_led", "read_sensor", "read_log"]
LOG = "".join(f'{at:05x} valve "A" open at 21 °C.\n' for at in range(0, 1 << 20, 32))
# For each board, the register and the bit that show the LED.
LEDS = {"m0": (0x50000504, 13), "m4": (0x40028000, 0), "rv32": (0x10000004, 2)}


def elf(image):
    return ROOT / "target/firmware" / f"{image}.elf"


def line(**members):
    return json.dumps({"jsonrpc": "2.0", **members}, separators=(",", ":")).encode() + b"\n"


class Device:
    """An emulated board. Its UART is on pipes, or with `on_pty`, on the terminal `self.pty`."""

    def __init__(self, image, *options, on_pty=False):
        self.image = image
        self.folder = tempfile.TemporaryDirectory()
        control, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [ROOT / "examples/firmware/run", elf(image), *options]
                + ["-chardev", f"socket,id=qmp,fd={theirs.fileno()}", "-mon", "qmp,mode=control"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "SERIAL": "pty" if on_pty else "stdio"},
            )
        with control:
            control.settimeout(PATIENCE_S)
            self.control = control.makefile("rw")
        self.lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()
        self.command("qmp_capabilities")
        if on_pty:
            names = [device["filename"] for device in self.command("query-chardev")]
            [self.pty] = [name[4:] for name in names if name.startswith("pty:")]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.control.close()
        self.folder.cleanup()

    def _read(self):
        for received in self.process.stdout:
            self.lines.put(received)

    def command(self, name, **arguments):
        print(json.dumps({"execute": name, "arguments": arguments}), file=self.control, flush=True)
        while True:
            reply = json.loads(self.control.readline())
            assert "error" not in reply
            if "return" in reply:
                return reply["return"]

    def memory(self, address, size):
        copy = Path(self.folder.name, "memory")
        self.command("memsave", val=address, size=size, filename=str(copy))
        return copy.read_bytes()

    def is_lit(self):
        board = self.image.split("-")[1]
        address, bit = LEDS[board]
        register = self.memory(address, 1 if board == "rv32" else 4)
        return bool(int.from_bytes(register, "little") >> bit & 1)

    def send(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def receive_line(self):
        while (received := self.lines.get(timeout=PATIENCE_S)) == b"\n":
            pass
        return received

    def receive(self):
        return json.loads(self.receive_line())

    def ask(self, data):
        self.send(data)
        return self.receive()
