"""What the images take of flash and RAM, and what they leave out."""

import re
import subprocess

import pytest
from emulator import Device, elf
from tour import tour

# In bytes, a little above what the images take. Lower one when its image shrinks.
CEILINGS = {"flash, c-m4": 34_700, "flash, codec-m4": 7_350, "RAM, c-m0": 3_380}

UNWANTED = {
    "panic": r"panic|unwind|_fail$|abort_internal",
    "formatting": r"core(::|\.\.)fmt|printf",
    "allocator": r"alloc|\bfree\b|sbrk",
    "float": r"__aeabi_([df]|u?[il]2[df])|[sd]f[23]$|dec2flt|flt2dec|ryu|\bf(32|64)\b",
}

PAINT = b"\xa5"


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def symbols(image):
    rows = [
        row.split(" ", 2) for row in output_of("arm-none-eabi-nm", "-C", elf(image)).split("\n")
    ]
    return {row[2]: int(row[0], 16) for row in rows if row[0]}


def sections(image):
    """The sizes of text, data and bss."""
    return map(int, output_of("arm-none-eabi-size", elf(image)).splitlines()[1].split()[:3])


def holds_its_ceiling(name, size, detail=""):
    ceiling = CEILINGS[name]
    print(f"\n{name}: {size:,} bytes{detail}; ceiling {ceiling:,}")
    return size <= ceiling


def peak_stack(image, folder):
    """The free RAM is painted before the tour, and read after it."""
    names = symbols(image)
    start, size = names["bss_end"], names["stack_top"] - names["bss_end"]
    (folder / "paint").write_bytes(PAINT * size)
    loader = f"loader,file={folder / 'paint'},addr={start},force-raw=on"
    with Device(image, "-device", loader) as device:
        tour(device)
        stack = len(device.memory(start, size).lstrip(PAINT))
    assert 0 < stack < size
    return stack


@pytest.mark.parametrize("image", ["c-m4", "codec-m4"])
def test_flash_has_not_grown(image):
    text, data, _ = sections(image)
    assert holds_its_ceiling(f"flash, {image}", text + data)


def test_ram_has_not_grown(tmp_path):
    _, data, bss = sections("c-m0")
    stack = peak_stack("c-m0", tmp_path)
    parts = f" ({data + bss:,} static, {stack:,} of stack)"
    assert holds_its_ceiling("RAM, c-m0", data + bss + stack, parts)


@pytest.mark.parametrize("image", ["c-m0", "c-m4", "codec-m4", "rust-m0"])
@pytest.mark.parametrize("kind", UNWANTED)
def test_the_image_links_none_of(kind, image):
    names = symbols(image)
    assert any("Scanner" in name for name in names)
    assert [name for name in names if re.search(UNWANTED[kind], name)] == []


@pytest.mark.parametrize("kind", UNWANTED)
def test_each_kind_of_unwanted_code_is_recognised(kind):
    """The command has every kind, so there the patterns must match."""
    command = elf("c-m0").parents[1] / "debug/mcpline"
    names = output_of("nm", "-C", "--format=just-symbols", command)
    assert re.search(UNWANTED[kind], names, re.MULTILINE)
