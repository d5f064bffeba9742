"""How the ESP-IDF component and the Zephyr module choose an archive.

No package registry has either SDK, so a few lines stand in for each one's build system.
"""

import tarfile

import kconfiglib
import pytest
from release import EVERY_TARGET, IS_WHOLE, LINUX, ROOT, UNPACKED, refusal, run

COMPONENT = UNPACKED / "esp-idf"
MODULE = UNPACKED / "zephyr/mcpline"

ESP_IDF = """
cmake_minimum_required(VERSION 3.21)
project(stand_in C)
macro(idf_component_register)
  add_library(component INTERFACE)
  set(COMPONENT_LIB component)
endmacro()
function(add_prebuilt_library name path)
  add_library(${name} STATIC IMPORTED GLOBAL)
  message(STATUS "links ${path}")
endfunction()
add_subdirectory("${COMPONENT}" mcpline)
"""
XTENSA = "IDF_TARGET_ARCH_XTENSA=y", "IDF_TARGET=esp32s3"


def configure_component(folder, *settings):
    (folder / "CMakeLists.txt").write_text(ESP_IDF)
    options = [f"-DCOMPONENT={COMPONENT}", *(f"-DCONFIG_{it}" for it in settings)]
    return "cmake", "-S", folder, "-B", folder / "build", *options


@pytest.mark.parametrize(
    "settings, target",
    [
        ([], LINUX),
        (["IDF_TARGET_ARCH_RISCV=y"], "riscv32imc-unknown-none-elf"),
        (["IDF_TARGET_ARCH_RISCV=y", "SOC_CPU_HAS_FPU=y"], "riscv32imafc-unknown-none-elf"),
    ],
)
def test_the_component_links_the_archive_for_the_chip(settings, target, tmp_path):
    archive = f"lib/{target}/libmcpline.a"
    assert f"links {archive}\n" in run(*configure_component(tmp_path, *settings))
    assert not IS_WHOLE or (COMPONENT / archive).exists()


def test_xtensa_without_espressifs_rust_says_how_to_get_it(tmp_path):
    assert "espup install" in refusal(*configure_component(tmp_path, *XTENSA))


def test_xtensa_with_espressifs_rust_runs_it_on_the_packed_source(tmp_path):
    cargo = tmp_path / "cargo"
    cargo.write_text(
        '#!/bin/sh\ncase "$*" in *--version) exit;; esac\n'
        'echo "asked: $RUSTUP_TOOLCHAIN $(ls Cargo.lock) $*"; exit 1\n'
    )
    cargo.chmod(0o755)
    run(*configure_component(tmp_path, *XTENSA), f"-DMCPLINE_CARGO={cargo}")
    output = refusal("cmake", "--build", tmp_path / "build", "--target", "mcpline_cargo")
    assert "asked: esp Cargo.lock rustc --locked" in output
    assert "--target xtensa-esp32s3-none-elf -Zbuild-std=core" in output


def test_the_component_has_its_example_and_the_librarys_source():
    assert (COMPONENT / "examples/uart/main/main.c").exists()
    with tarfile.open(COMPONENT / "source.tar.gz") as packed:
        names = set(packed.getnames())
    sources = [*ROOT.glob("src/**/*.rs"), *ROOT.glob("bindings/c/src/**/*.rs")]
    assert {str(it.relative_to(ROOT)) for it in sources} <= names


RV32IMC = "RISCV_ISA_RV32I RISCV_ISA_EXT_M RISCV_ISA_EXT_C"
BOARDS = {
    # The symbols that Zephyr sets for a board, and the archive that it needs.
    "CPU_CORTEX_M ARMV6_M_ARMV8_M_BASELINE": "thumbv6m-none-eabi",
    "CPU_CORTEX_M CPU_CORTEX_M3": "thumbv7m-none-eabi",
    "CPU_CORTEX_M": "thumbv7em-none-eabi",
    "CPU_CORTEX_M FP_HARDABI": "thumbv7em-none-eabihf",
    "CPU_CORTEX_M ARMV8_M_MAINLINE": "thumbv8m.main-none-eabi",
    "CPU_CORTEX_M ARMV8_M_MAINLINE FP_HARDABI": "thumbv8m.main-none-eabihf",
    RV32IMC: "riscv32imc-unknown-none-elf",
    f"{RV32IMC} RISCV_ISA_EXT_A": "riscv32imac-unknown-none-elf",
    f"{RV32IMC} RISCV_ISA_EXT_A FLOAT_HARD": "riscv32imafc-unknown-none-elf",
    f"{RV32IMC} FLOAT_HARD CPU_HAS_FPU_DOUBLE_PRECISION": "",
    "RISCV_ISA_RV32I": "",
    "ARCH_POSIX 64BIT": LINUX,
    "ARCH_POSIX": "",
}


@pytest.mark.parametrize("symbols, target", BOARDS.items())
def test_the_modules_kconfig_chooses_the_archive_for_the_board(symbols, target, tmp_path):
    board = "".join(f"config {it}\n\tdef_bool y\n" for it in symbols.split())
    (tmp_path / "Kconfig").write_text(f'{board}source "{MODULE}/zephyr/Kconfig"\n')
    settings = kconfiglib.Kconfig(str(tmp_path / "Kconfig"))
    settings.syms["MCPLINE"].set_value("y")
    assert settings.syms["MCPLINE_TARGET"].str_value == target
    assert settings.warnings == []
    assert target in ["", *EVERY_TARGET]
