"""mcpline-arduino.zip, installed by PlatformIO, which is kept off the network."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from release import DIST, HERE, IS_WHOLE, UNPACKED, copy_board, in_qemu, refusal, run

LIBRARY = UNPACKED / "arduino/mcpline"
ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr/cores/arduino")
PIO_RUN = sys.executable, "-m", "platformio", "run"

# For each example: a call, and its result.
CALLS = {
    "Lamp": (["set_led", "on=true"], "The LED is on"),
    "Pins": (["read_analog", "pin=3"], "300"),
}


def make_project(folder, example, settings=""):
    """Makes a project of an example, and gives the options with which to run PlatformIO in it."""
    platform = shutil.copytree(HERE / "platform", folder / "platform")
    copy_board(platform / "core")
    for name in "Stream.h", "Print.h", "Print.cpp", "Printable.h", "WString.h":
        shutil.copy(ARDUINO / name, platform / "core")

    # PlatformIO would download SCons, which is installed here already.
    scons = folder / "home/packages/tool-scons"
    scons.mkdir(parents=True)
    (scons / "scons.py").write_text("import SCons.Script\nSCons.Script.main()\n")
    package = {"name": "tool-scons", "version": "4.41101.0"}
    (scons / "package.json").write_text(json.dumps(package))
    origin = {"type": "tool", "spec": {"owner": "platformio", "name": "tool-scons"}}
    (scons / ".piopm").write_text(json.dumps(package | origin))

    project = folder / "a project"
    shutil.copytree(LIBRARY / "examples" / example, project / "src")
    (project / "platformio.ini").write_text(
        f"[env:board]\nplatform = symlink://{platform}\nboard = mps2\nframework = arduino\n"
        f"lib_deps = file://{DIST / 'mcpline-arduino.zip'}\n{settings}"
    )
    return {
        "folder": project,
        "PLATFORMIO_CORE_DIR": folder / "home",
        "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no",
    }


@pytest.mark.parametrize("example", [it.name for it in (LIBRARY / "examples").iterdir()])
def test_an_example_builds_and_answers(example, tmp_path, call):
    options = make_project(tmp_path, example)
    run(*PIO_RUN, **options)
    words, result = CALLS[example]
    assert call(in_qemu(options["folder"] / ".pio/build/board/firmware", "m4"), *words) == result


def test_another_processor_is_told_what_there_is(tmp_path):
    options = make_project(tmp_path, "Lamp", "board_build.cpu = cortex-a7")
    assert "mcpline has no archive for this processor" in refusal(*PIO_RUN, **options)


@pytest.mark.parametrize("macro, advice", [("__XTENSA__", "ESP-IDF"), ("__AVR__", "32-bit")])
def test_arduino_stops_with_advice_on_a_board_that_has_no_archive(macro, advice):
    assert advice in refusal("cpp", "-undef", f"-D{macro}", LIBRARY / "src/mcpline_board.c")


def test_each_folder_that_arduino_searches_has_the_float_abi_of_its_name():
    archives = list(LIBRARY.glob("src/cortex-*/**/libmcpline.a"))
    assert archives
    for archive in archives:
        is_hard = "Tag_ABI_VFP_args: VFP registers" in run("readelf", "--arch-specific", archive)
        assert is_hard == archive.parent.name.endswith("hard"), archive
    if IS_WHOLE:
        rows = (LIBRARY / "extras/archives.txt").read_text().splitlines()
        for row in (it.split() for it in rows if not it.startswith("#")):
            assert (LIBRARY / "src" / row[1] / "libmcpline.a").exists()
