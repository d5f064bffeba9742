"""PlatformIO runs this, in this folder, to link the archive for what the compiler builds for."""

import re
import subprocess
import sys
from pathlib import Path
from typing import Any


def target_of(env: Any) -> str:
    """Rust's name for the target, which target.c gives in an error message, or nothing."""
    messages = subprocess.run(
        env.subst("$CC $CFLAGS $CCFLAGS -E -x c -"),
        input=Path("target.c").read_text("utf-8"),
        env={name: str(value) for name, value in env["ENV"].items()},
        cwd=env.subst("$PROJECT_DIR"),
        shell=True,
        capture_output=True,
        text=True,
    ).stderr
    if found := re.search(r"mcpline_target=([\w.-]*)", messages):
        return found[1]
    sys.exit(f"mcpline could not ask the compiler for its target:\n{messages}")


def link_archive(env: Any) -> None:
    target = target_of(env)
    for row in map(str.split, Path("archives.txt").read_text("utf-8").splitlines()):
        if row[0] == target and (folder := Path("../src", row[1])).is_dir():
            env.Append(LIBPATH=[str(folder.resolve())], LIBS=["mcpline"])
            env.AppendUnique(LINKFLAGS=["-Wl,--gc-sections"])
            return
    sys.exit(
        f"mcpline has no archive for {target or 'this processor'}. It comes built for Arm Cortex-M,"
        " RV32 and x86-64 Linux. For an ESP32, ESP32-S2 or ESP32-S3, use its ESP-IDF component."
    )


# SCons gives a script this function, which defines a global.
globals()["Import"]("env")
link_archive(globals()["env"])
