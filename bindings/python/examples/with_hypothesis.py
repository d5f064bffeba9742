"""Tests a server's message handling with Hypothesis: pytest with_hypothesis.py"""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from mcpline import GeneratedLine, MessageGenerator


def handle(line: bytes) -> dict[str, object] | None:
    """Stands for your own code: gives the reply to a line, if it is owed one."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(message, dict) or "method" not in message or "id" not in message:
        return None
    return {"jsonrpc": "2.0", "id": message["id"], "result": {}}


generator = MessageGenerator(flaws=True, edges=True)
conversations = st.binary(min_size=64, max_size=1024).map(generator.conversation)


@settings(deadline=None)
@given(conversations)
def test_each_request_gets_its_reply(conversation: list[GeneratedLine]) -> None:
    for line in conversation:
        reply = handle(line.data)  # It must not raise, whatever the line.
        if not line.is_flawed:
            message = json.loads(line.data)
            is_request = "method" in message and "id" in message
            assert (reply and reply["id"]) == (message["id"] if is_request else None)
