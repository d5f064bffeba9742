"""Where the release is, and how to run programs as someone who has no Rust.

`scripts/check dist` builds the release, and unpacks each package into a folder of UNPACKED.
"""

import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
DIST = ROOT / "target/dist"
UNPACKED = Path(os.environ["UNPACKED"])
LINUX = "x86_64-unknown-linux-gnu"

IS_WHOLE = "TARGETS" not in os.environ
EVERY_TARGET = (ROOT / "packaging/targets.txt").read_text().splitlines()[1:]
TARGETS = EVERY_TARGET if IS_WHOLE else os.environ["TARGETS"].split()

PATH = os.pathsep.join(it for it in os.get_exec_path() if not shutil.which("cargo", path=it))


def attempt(*command, folder=None, **variables):
    """Runs a command, and gives its status and all that it wrote."""
    environment = {"PATH": PATH, "HOME": UNPACKED, "LANG": "C.UTF-8", **variables}
    done = subprocess.run(
        command,
        cwd=folder or UNPACKED,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    return done.returncode, done.stdout


def run(*command, **options):
    status, output = attempt(*command, **options)
    assert status == 0, output
    return output


def refusal(*command, **options):
    """What a command that must fail wrote, on one line."""
    status, output = attempt(*command, **options)
    assert status != 0, output
    return " ".join(output.split())


def copy_board(folder):
    """Copies the start-up code, the UART's driver and the linker scripts of QEMU's boards."""
    for source in HERE / "board", ROOT / "examples/firmware/link":
        shutil.copytree(source, folder, dirs_exist_ok=True)


def in_qemu(image, family, *options):
    """The command that runs an image. The script takes the board from the end of its name."""
    named = shutil.copy(image, image.with_name(f"image-{family}.elf"))
    return ROOT / "examples/firmware/run", named, *options
