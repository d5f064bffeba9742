"""Each image, on its board."""

import subprocess
import sys

import pytest
from emulator import IMAGES, LOG, ROOT, Device, elf, line
from tour import STATELESS, call, text_of, tour

CHECK_SERVER = ROOT / "../shared/wire/check_server.py"


@pytest.mark.parametrize("image", IMAGES)
def test_the_log_arrives_whole(image):
    with Device(image) as device:
        log = text_of(device.ask(call("read_log", meta=STATELESS)))
    assert len(log.encode()) == 1 << 20
    assert log.splitlines() == LOG.splitlines()


@pytest.mark.parametrize("image", IMAGES)
def test_the_tools_work_in_both_eras_and_bad_lines_are_refused(image):
    with Device(image) as device:
        tour(device)


# With MCPLINE_REQUIRE_SHARED set, the suite has failed already if this is missing.
@pytest.mark.skipif(not CHECK_SERVER.exists(), reason="../shared/wire is missing")
@pytest.mark.parametrize("image", IMAGES)
def test_the_field_cases_pass(image):
    check = [sys.executable, "-B", CHECK_SERVER, "--serial", "--limit", "1024"]
    subprocess.run([*check, "--", ROOT / "examples/firmware/run", elf(image)], check=True)


def test_the_program_that_measures_the_codec_works():
    with Device("codec-m0") as device:
        reply = device.ask(b"noise\n" + line(method="ping", id="a"))
        assert reply == {"jsonrpc": "2.0", "id": "a", "result": {}}
        assert device.ask(b'{"id":7,"method":"ping"}\n')["error"]["code"] == -32600
