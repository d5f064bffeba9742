"""mcpline-c.tar.gz, in CMake projects."""

import re
import shutil

import pytest
from release import (
    DIST,
    HERE,
    LINUX,
    PATH,
    ROOT,
    TARGETS,
    UNPACKED,
    copy_board,
    in_qemu,
    refusal,
    run,
)

PACKAGE = UNPACKED / "c/mcpline-c"
ARM = "arm-none-eabi-gcc", "--specs=nano.specs --specs=nosys.specs -mthumb"
RISCV = "riscv64-unknown-elf-gcc", "--specs=picolibc.specs"

M0 = "microbit", ["m0"]
M3 = "mps2", ["m4", "-machine", "mps2-an385"]
M4 = "mps2", ["m4"]
M33 = "an505", ["m4", "-machine", "mps2-an505"]
RV32 = "virt", ["rv32"]

# For each archive: a compiler, the flags that must choose it, and a board.
DEVICES = {
    "thumbv6m-none-eabi": (ARM, "-mcpu=cortex-m0", M0),
    "thumbv7m-none-eabi": (ARM, "-mcpu=cortex-m3", M3),
    "thumbv7em-none-eabi": (ARM, "-mcpu=cortex-m4 -mfloat-abi=softfp -mfpu=fpv4-sp-d16", M4),
    "thumbv7em-none-eabihf": (ARM, "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16", M4),
    "thumbv8m.main-none-eabi": (ARM, "-mcpu=cortex-m33", M33),
    "thumbv8m.main-none-eabihf": (ARM, "-mcpu=cortex-m33 -mfloat-abi=hard -mfpu=fpv5-sp-d16", M33),
    "riscv32imc-unknown-none-elf": (RISCV, "-march=rv32imc -mabi=ilp32", RV32),
    "riscv32imac-unknown-none-elf": (RISCV, "-march=rv32imac -mabi=ilp32", RV32),
    "riscv32imafc-unknown-none-elf": (RISCV, "-march=rv32imafc -mabi=ilp32f", RV32),
}


def configure(folder, compiler, flags, board="mps2"):
    """The command that configures a copy of the firmware project."""
    shutil.copytree(HERE / "firmware", folder, dirs_exist_ok=True)
    copy_board(folder)
    return [
        *("cmake", "-S", folder, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={PACKAGE}"),
        *("-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"),
        *(f"-DCMAKE_C_COMPILER={compiler[0]}", f"-DCMAKE_C_FLAGS=-Os {compiler[1]} {flags}"),
        f"-DBOARD={board}",
    ]


def test_the_readmes_lines_lead_to_a_tool_call_on_linux(tmp_path, installed):
    [lines] = re.findall(r"```sh\n(tar -xf mcpline-c[^`]*)```", (ROOT / "README.md").read_text())
    shutil.copy(DIST / "mcpline-c.tar.gz", tmp_path)
    output = run("sh", "-ec", lines, folder=tmp_path, PATH=f"{installed}:{PATH}")
    assert f"the archive for {LINUX}\n" in output and output.endswith("\nhello\n")


@pytest.mark.parametrize("target", [it for it in TARGETS if it != LINUX])
def test_firmware_gets_its_archive_and_answers(target, tmp_path, call):
    compiler, flags, (board, emulator) = DEVICES[target]
    assert f"the archive for {target}\n" in run(*configure(tmp_path, compiler, flags, board))
    run("cmake", "--build", tmp_path / "build")
    image = tmp_path / "build/firmware"
    assert call(in_qemu(image, *emulator), "halve", "value=-21.3") == "-10.65"
    names = run("readelf", "--syms", "--wide", image)
    assert "mcpline_feed" in names and "mcpline_client_init" not in names


def test_fetch_content_takes_the_tarball_and_sees_compile_options(tmp_path):
    options = f"-DMCPLINE_URL={DIST / 'mcpline-c.tar.gz'}", "-DOPTIONS=-mcpu=cortex-m0plus"
    assert "the archive for thumbv6m-none-eabi\n" in run(*configure(tmp_path, ARM, ""), *options)
    run("cmake", "--build", tmp_path / "build")


def test_a_project_in_cpp_alone_finds_the_package(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(it CXX)\nfind_package(mcpline REQUIRED)\n"
    )
    output = run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={PACKAGE}", folder=tmp_path)
    assert f"the archive for {LINUX}\n" in output


@pytest.mark.parametrize(
    "compiler, flags",
    [
        (ARM, "-mcpu=cortex-a7"),
        (ARM, "-mcpu=cortex-m4 -mbig-endian"),
        (RISCV, "-march=rv32i -mabi=ilp32"),
        (RISCV, "-march=rv32imafdc -mabi=ilp32d"),
    ],
)
def test_another_processor_is_told_of_the_archives(compiler, flags, tmp_path):
    message = refusal(*configure(tmp_path, compiler, flags))
    assert "has no archive" in message and flags in message and "thumbv6m-none-eabi" in message


def test_the_target_can_be_named(tmp_path):
    output = run(*configure(tmp_path, ARM, ""), "-DMCPLINE_RUST_TARGET=thumbv7em-none-eabihf")
    assert "the archive for thumbv7em-none-eabihf\n" in output
