"""The schemas of tools that want arguments repeated in `Mcp-Param-*` headers."""

from __future__ import annotations

import json
import logging
from typing import Any

from ..._errors import Error
from ..._native import Message, Raw, check_header_schema

_MARK = "x-mcp-header"

logger = logging.getLogger("mcpline")


class Schemas:
    def __init__(self) -> None:
        self._by_tool: dict[str, Raw] = {}

    def of(self, request: Message) -> Raw | None:
        """The schema of the tool that is being called, if it matters. Raises if it is invalid."""
        if not self._by_tool or request.method != "tools/call":
            return None
        if schema := self._by_tool.get(str(request.payload.get("name"))):
            check_header_schema(schema)
        return schema

    def learn(self, response: Message) -> bytes:
        """Takes a page of `tools/list`, and gives its JSON without the tools that are unusable."""
        if response.kind != "response" or not (self._by_tool or _MARK.encode() in response.raw):
            return response.raw
        whole = response.to_python(lossy=True)
        tools = whole["result"].get("tools") if isinstance(whole["result"], dict) else None
        if not isinstance(tools, list):
            return response.raw
        whole["result"]["tools"] = usable = [tool for tool in tools if self._learn(tool)]
        return response.raw if len(usable) == len(tools) else json.dumps(whole).encode()

    def _learn(self, tool: Any) -> bool:
        if not isinstance(tool, dict) or not isinstance(name := tool.get("name"), str):
            return True
        if _MARK not in (text := json.dumps(tool.get("inputSchema"))):
            self._by_tool.pop(name, None)
            return True
        try:
            self._by_tool[name] = schema = Raw(text)
            check_header_schema(schema)
        except Error as error:
            logger.warning("the tool %r is left out: %s", name, error)
            return False
        return True
