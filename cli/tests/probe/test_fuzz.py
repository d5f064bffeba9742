"""`mcpline fuzz` on a server with planted faults. Runs are bounded by lines, never by time."""

import os
import signal
import subprocess
import time

import pytest
from servers.planted import FAULTS
from support import MCPLINE, PATIENCE, PLANTED, called, replay, run

QUICK = ["--seed", 1, "--timeout", 0.5]


def test_each_planted_fault_is_found_once_and_shrunk_to_a_capture_that_replays(tmp_path):
    found = run("fuzz", *QUICK, "--all-tools", "--lines", 8000, "--", *PLANTED, "all", cwd=tmp_path)
    assert found.status == 1
    causes = []
    for finding in found.findings:
        assert len((tmp_path / finding["capture"]).read_bytes().split(b"\n")) - 1 <= 5, finding
        again, faults = replay(finding, tmp_path)
        assert again.status == 1 and (finding["kind"],) in again.of("kind"), finding
        causes += [fault for fault in faults if FAULTS[fault] == finding["kind"]]
    assert sorted(causes) == sorted(FAULTS) and len(found.findings) == len(FAULTS)


@pytest.mark.parametrize(
    "fault, kind, delivery",
    [
        ("banner", "invalid-line", "lines"),
        ("debug_print", "invalid-line", "lines"),
        ("flat_progress", "bad-progress", "lines"),
        ("split_character", "crash", "bytes"),
        ("one_line_a_read", "lost-reply", "together"),
    ],
)
def test_a_fault_of_framing_or_progress_is_found(tmp_path, fault, kind, delivery):
    found = run("fuzz", *QUICK, "--lines", 1200, "--", *PLANTED, fault, cwd=tmp_path)
    assert (found.status, found.of("kind")) == (1, {(kind,)})
    assert (delivery,) in found.of("delivery")


def test_a_mended_fault_replays_cleanly(tmp_path):
    found = run("fuzz", *QUICK, "--lines", 400, "--", *PLANTED, "zero_divisor", cwd=tmp_path)
    [finding] = found.findings
    assert "ZeroDivisionError" in finding["stderr"] and '"b":0' in finding["sent"][-1]
    assert run("fuzz", "--replay", finding["capture"], "--", *PLANTED, cwd=tmp_path).status == 0


@pytest.mark.parametrize("faults", [[], ["slow_tool"]])
def test_a_correct_server_raises_no_alarm_though_it_is_slow(tmp_path, faults):
    lines = 250 if faults else 4000
    found = run("fuzz", "--seed", 2, "--lines", lines, "--", *PLANTED, *faults, cwd=tmp_path)
    assert (found.status, found.findings) == (0, [])


def test_a_tool_that_is_asked_to_take_long_is_told_from_one_that_hangs_on_a_large_number(tmp_path):
    def fuzz(fault):
        options = ["--seed", 1, "--timeout", 1, "--lines", 1000]
        return run("fuzz", *options, "--", *PLANTED, fault, cwd=tmp_path)

    slow, faulty = fuzz("sleepy_tool"), fuzz("large_dividend")
    assert (slow.status, slow.findings) == (0, [])
    assert slow.stderr.count("`divide` takes longer as `a` grows") == 1
    assert (faulty.status, faulty.of("kind")) == (1, {("hang",)})


def test_a_server_that_is_kept_from_running_has_not_hung(tmp_path):
    """Each process is stopped once for much longer than it takes to be suspected."""
    script = 'echo $$ >>pids; exec "$@"'
    words = ["fuzz", "--seed", "3", "--lines", "1500", "--", "sh", "-c", script, "sh", *PLANTED]
    (tmp_path / "pids").touch()
    with subprocess.Popen([MCPLINE, *words], cwd=tmp_path, stdout=subprocess.PIPE) as fuzzer:
        stopped = set()
        while fuzzer.poll() is None:
            time.sleep(0.15)
            for pid in set(map(int, (tmp_path / "pids").read_text().split()[-1:])) - stopped:
                stopped.add(pid)
                for number, pause in [(signal.SIGSTOP, 0.6), (signal.SIGCONT, 0)]:
                    try:
                        os.kill(pid, number)
                    except ProcessLookupError:
                        break
                    time.sleep(pause)
        assert (fuzzer.wait(PATIENCE), len(stopped) > 1) == (0, True), fuzzer.stdout.read()


def test_a_seed_repeats_a_run(tmp_path):
    def sent(name, seed):
        server = ["sh", "-c", f'tee -a {name} | "$@"', "sh", *PLANTED]
        run("fuzz", "--seed", seed, "--lines", 300, "--", *server, cwd=tmp_path)
        # A slow moment adds pings, and makes some lines be tried again.
        return {it for it in (tmp_path / name).read_bytes().split(b"\n") if b"tools/call" in it}

    first, second, other = sent("a", 7), sent("b", 7), sent("c", 8)
    assert len(first & second) > 0.9 * len(first) > 100
    assert len(first & other) < 0.1 * len(first)


READ_ONLY = {"divide", "count", "echo", "first", "gauge"}


@pytest.mark.parametrize("command", [["check"], ["fuzz", "--seed", 1, "--lines", 1200]])
@pytest.mark.parametrize(
    "choice, left_out",
    [
        ([], {"push", "clear", "pop"}),
        (["--tool", "push"], {"clear", "pop"}),
        (["--all-tools", "--skip-tool", "echo"], {"echo"}),
    ],
)
def test_only_the_chosen_tools_are_called(tmp_path, command, choice, left_out):
    done = run(*command, *choice, "--", *PLANTED, cwd=tmp_path, log=tmp_path / "log")
    assert called(tmp_path / "log") == (READ_ONLY | {"push", "clear", "pop"}) - left_out
    assert set(done.summary["tools_left_out"]) == left_out
    assert f"tools left out: {', '.join(sorted(left_out))};" in done.stderr


@pytest.mark.parametrize(
    "params", ['"name":"pop"', r'"name":"p\u006fp"', '"name":"pop","name":"echo"', '"name":"POP",']
)
def test_a_replay_calls_no_tool_that_is_left_out(tmp_path, params):
    call = f'{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{{params}}}}}\n'
    (tmp_path / "call.ndjson").write_text(call)
    done = run("fuzz", "--replay", "call.ndjson", "--", *PLANTED, cwd=tmp_path)
    assert done.status == 2 and "may call `pop`" in done.stderr


def test_a_server_that_cannot_start_is_explained(tmp_path):
    done = run("fuzz", "--", "sh", "-c", "echo no such module >&2; exit 4", cwd=tmp_path)
    assert done.status == 3 and "status 4" in done.stderr and "no such module" in done.stderr
