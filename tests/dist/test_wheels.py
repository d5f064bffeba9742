"""The wheels, the packed command, and the licences of every package."""

import shutil
import zipfile

import pytest
from release import DIST, IS_WHOLE, PATH, ROOT, UNPACKED, run


def test_these_tests_have_no_rust():
    assert not shutil.which("cargo", path=PATH) and not shutil.which("rustc", path=PATH)


def test_the_command_from_its_wheel_runs_the_demo(installed):
    assert "tools/call" in run(installed / "mcpline", "demo")


def test_the_packed_command_runs_the_demo(tmp_path):
    [packed] = DIST.glob("mcpline-cli-*.tar.gz")
    run("tar", "-xf", packed, folder=tmp_path)
    assert "tools/call" in run(tmp_path / "mcpline-cli/mcpline", "demo")
    assert "\nring " in (tmp_path / "mcpline-cli/LICENSE-THIRD-PARTY").read_text()


@pytest.mark.skipif(not IS_WHOLE, reason="the suite `python` builds and tests this wheel")
def test_the_python_package_serves_the_command(installed, call):
    server = installed / "python", ROOT / "bindings/python/examples/echo_server.py"
    assert call(server, "echo", "text=café") == "café"


@pytest.mark.parametrize("wheel", sorted(it.name for it in DIST.glob("*.whl")))
def test_a_wheel_has_its_licences(wheel):
    names = {name.split("/")[-1] for name in zipfile.ZipFile(DIST / wheel).namelist()}
    assert {"LICENSE-APACHE", "LICENSE-MIT", "LICENSE-THIRD-PARTY"} <= names


@pytest.mark.parametrize("package", ["c", "arduino", "esp-idf", "zephyr"])
def test_a_c_package_has_its_licences_and_every_header(package):
    files = {it.name: it for it in (UNPACKED / package).rglob("*") if it.is_file()}
    headers = {it.name for it in (ROOT / "include").iterdir()}
    assert headers | {"LICENSE-APACHE", "LICENSE-MIT", "packages.md"} <= set(files)
    assert "\nheapless " in files["LICENSE-THIRD-PARTY"].read_text()
    assert [name for name, path in files.items() if b"@VERSION@" in path.read_bytes()] == []
