"""The generator, and the manual's example of it."""

import json
import random
import subprocess
import sys

import pytest
from mcpline import Decoder, Message, MessageGenerator
from support import ROOT

EXAMPLE = ROOT / "bindings/python/examples/with_hypothesis.py"
NOISE = [random.Random(seed).randbytes(600) for seed in range(200)]


def test_a_line_is_a_message_unless_it_is_labelled_as_flawed():
    lines = [MessageGenerator(flaws=True, edges=True).line(noise) for noise in NOISE]
    for line in lines:
        if not line.is_flawed:
            [message] = Decoder(1 << 22).feed(line.data)
            assert isinstance(message, Message) and message.method in (None, line.method), line
    assert {line.is_flawed for line in lines} == {line.is_from_client for line in lines} == {0, 1}
    assert len({line.revision for line in lines}) == 5


def test_calls_follow_the_lists_and_the_same_bytes_give_the_same_lines():
    schema = {"properties": {"n": {"type": "integer", "minimum": 3, "maximum": 9}}}
    tools = {"tools": [{"name": "t", "inputSchema": schema | {"required": ["n"]}}]}
    generator = MessageGenerator(lists=[tools], revision="2025-06-18")
    lines = [line for noise in NOISE for line in generator.conversation(noise)]
    calls = [json.loads(it.data) for it in lines if it.method == "tools/call" and it.is_from_client]
    assert {call["params"]["arguments"]["n"] for call in calls} == set(range(3, 10))
    again = generator.conversation(bytearray(NOISE[0]))
    assert [line.data for line in again] == [line.data for line in lines[: len(again)]]


def test_a_list_that_is_no_result_and_an_unknown_revision_are_refused():
    with pytest.raises(TypeError, match="must be a result"):
        MessageGenerator(lists=[{"name": "t"}])
    with pytest.raises(ValueError, match="2025"):
        MessageGenerator(revision="2025")


@pytest.mark.parametrize("has_fault", [False, True])
def test_the_example_passes_and_finds_a_planted_fault(tmp_path, has_fault):
    source = EXAMPLE.read_text(encoding="utf-8")
    assert source in (ROOT / "docs/fuzzing-in-process.md").read_text(encoding="utf-8")
    if has_fault:
        source = source.replace('"id" not in message:', 'not message.get("id"):')
        source = source.replace("deadline=None", "deadline=None, max_examples=2000")
    (tmp_path / "test_it.py").write_text(source, encoding="utf-8")
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True)
    assert (run.returncode, b"<GeneratedLine" in run.stdout) == (has_fault, has_fault), run.stdout
