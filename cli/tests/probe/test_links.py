"""Both commands over HTTP, TCP and a serial port, where the server cannot be restarted."""

import os
import pty
import socket
import subprocess
import threading
import tty
from contextlib import contextmanager

import pytest
from support import OFFICIAL, PLANTED, run

SEARCH = ["fuzz", "--seed", 1, "--lines"]


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield
        finally:
            process.kill()


@contextmanager
def on_serial(*faults):
    device, port = pty.openpty()
    tty.setraw(port)
    with running([*PLANTED, *faults], stdin=device, stdout=device):
        yield ["--serial", os.ttyname(port)]
    os.close(device)
    os.close(port)


@contextmanager
def on_tcp(*faults):
    """A process for each connection, as inetd gives."""

    def accept():
        try:
            while connection := listener.accept()[0]:
                with connection:
                    streams = dict(stdin=connection, stdout=connection, stderr=subprocess.DEVNULL)
                    children.append(subprocess.Popen([*PLANTED, *faults], **streams))
        except OSError:
            pass

    children = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield ["--tcp", f"127.0.0.1:{listener.getsockname()[1]}"]
        listener.shutdown(socket.SHUT_RDWR)
    for child in children:
        child.kill()
        child.wait()


@pytest.mark.parametrize("link", [on_serial, on_tcp])
def test_a_fault_is_found_and_shrunk(tmp_path, link):
    with link("empty_list") as target:
        assert run("check", *target, cwd=tmp_path).of("level", "rule") >= {("failure", "shape")}
        found = run(*SEARCH, 150, *target, cwd=tmp_path)
    assert (found.status, found.of("kind", "lines")) == (1, {("wrong-shape", 3)})


def test_bad_bytes_arrive_unrepaired(tmp_path):
    with on_tcp("bad_utf8") as target:
        found = run(*SEARCH, 800, *target, cwd=tmp_path)
    assert found.of("kind", "subject") == {("crash", "ping with bad UTF-8")}


def test_a_device_that_hangs_for_good_ends_the_run_with_what_it_was_sent(tmp_path):
    with on_serial("empty_word") as target:
        found = run(*SEARCH, 400, "--timeout", 0.3, *target, cwd=tmp_path)
    [finding] = found.findings
    assert (found.status, finding["kind"]) == (1, "hang") and "no longer answers" in found.stderr
    assert b'""' in (tmp_path / finding["capture"]).read_bytes().splitlines()[-1]


def test_the_official_server_over_http_raises_no_alarm(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = ["--url", f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", "--timeout", 20]
        with running([*OFFICIAL["python"], str(listener.fileno())], pass_fds=[listener.fileno()]):
            check = run("check", "--all-tools", *url, cwd=tmp_path)
            assert (check.status, len(check.summary["revisions"])) == (0, 2), check.findings
            found = run(*SEARCH, 800, "--all-tools", *url, cwd=tmp_path)
            assert (found.status, found.findings) == (0, [])
