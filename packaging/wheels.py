"""Builds wheels for this computer into target/dist: wheels.py [command] [python]

It needs Rust, and maturin in the Python that runs it. The command is also packed on its own, for
those who have no pip.
"""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from notices import ROOT, notices

OUT = ROOT / "target/dist"
PROJECTS = {
    # name: (crate, folder)
    "command": ("mcpline-cli", ROOT / "cli"),
    "python": ("mcpline-python", ROOT / "bindings/python"),
}


def build_wheel(crate: str, folder: Path) -> Path:
    # A wheel can take its licence files only from its project's own folder.
    third_party = folder / "LICENSE-THIRD-PARTY"
    third_party.write_text(notices(crate), "utf-8")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            build = ["build", "--quiet", "--release", "--locked", "--out", scratch]
            subprocess.run([sys.executable, "-m", "maturin", *build], cwd=folder, check=True)
            [wheel] = Path(scratch).iterdir()
            return Path(shutil.copy(wheel, OUT))
    finally:
        third_party.unlink()


def pack_command(wheel: Path) -> None:
    platform = wheel.stem.split("-")[-1].split(".")[0]
    with zipfile.ZipFile(wheel) as members, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "mcpline-cli")
        folder.mkdir()
        for member in map(Path, members.namelist()):
            if member.parent.name in ("scripts", "licenses"):
                (folder / member.name).write_bytes(members.read(member.as_posix()))
                (folder / member.name).chmod(0o755 if member.parent.name == "scripts" else 0o644)
        kind = "zip" if sys.platform == "win32" else "gztar"
        shutil.make_archive(str(OUT / f"mcpline-cli-{platform}"), kind, scratch, folder.name)


def main(names: list[str]) -> None:
    if not set(names) <= set(PROJECTS):
        sys.exit(__doc__)
    OUT.mkdir(parents=True, exist_ok=True)
    for name in names or PROJECTS:
        wheel = build_wheel(*PROJECTS[name])
        if name == "command":
            pack_command(wheel)


if __name__ == "__main__":
    main(sys.argv[1:])
