"""`mcpline check` on a server with planted faults, and on the official SDKs."""

import subprocess

import pytest
from support import MCPLINE, OFFICIAL, PLANTED, run


def rules(done, level):
    return {finding["rule"] for finding in done.findings if finding["level"] == level}


def test_advice_does_not_fail_a_correct_server(tmp_path):
    done = run("check", "--", *PLANTED, cwd=tmp_path)
    assert (done.status, done.of("level")) == (0, {("advice",)})


@pytest.mark.parametrize(
    "fault, level, rule",
    [
        ("id_zero", "failure", "one-reply"),
        ("long_line", "failure", "one-reply"),
        ("numeric_text_id", "failure", "same-id"),
        ("unknown_notification", "failure", "no-reply"),
        ("banner", "failure", "only-messages"),
        ("empty_list", "failure", "shape"),
        ("flat_progress", "failure", "progress"),
        ("any_version", "failure", "version"),
        ("endless_pages", "failure", "pages"),
        ("bad_schema", "failure", "valid-schema"),
        ("bad_schema", "warning", "tool-name"),
        ("bad_schema", "advice", "hosts"),
        ("bad_utf8", "advice", "bad-line"),
    ],
)
def test_a_fault_breaks_its_rule(tmp_path, fault, level, rule):
    words = ["--timeout", 0.5, "--skip-tool", "divide", "--", *PLANTED, fault]
    done = run("check", *words, cwd=tmp_path)
    assert rule in rules(done, level)
    assert done.status == bool(rules(done, "failure"))
    assert rules(done, "failure") == {rule} or level != "failure"


def test_a_finding_shows_both_lines_and_the_rule_with_its_place():
    done = subprocess.run(
        [MCPLINE, "check", "--", *PLANTED, "numeric_text_id"], capture_output=True
    )
    assert done.stdout.decode().splitlines()[:5] == [
        "failure [same-id] 2025-11-25: a reply has the id 7, which no request had",
        '  → {"jsonrpc":"2.0","id":"7","method":"ping"}',
        '  ← {"jsonrpc": "2.0", "id": 7, "result": {}}',
        "  A response MUST have the id of its request.",
        "  https://modelcontextprotocol.io/specification/2025-11-25/basic#responses",
    ]


# The TypeScript SDK reads a connection's revision from its first requests, and not from each.
@pytest.mark.parametrize("sdk, failures", [("python", set()), ("typescript", {"version"})])
def test_an_official_server_has_no_failure_but_the_known(tmp_path, sdk, failures):
    done = run("check", "--all-tools", "--", *OFFICIAL[sdk], cwd=tmp_path)
    assert done.summary["revisions"] == ["2025-11-25", "2026-07-28"]
    assert rules(done, "failure") == failures
