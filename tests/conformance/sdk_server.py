"""A server on the official Python SDK, over TLS: sdk_server.py SOCKET-FD KEY-AND-CERTIFICATE"""

import socket
import sys
from typing import Any

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("official")


@server.tool()
async def add(a: int, b: int, context: Context[Any, Any]) -> str:
    await context.report_progress(1, 2)
    return str(a + b)


config = uvicorn.Config(server.streamable_http_app(), ssl_certfile=sys.argv[2], log_level="error")
print("ready", flush=True)
uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
