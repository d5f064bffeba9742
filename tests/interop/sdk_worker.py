"""A server on the official SDK whose calls report progress and notice their cancellation."""

import anyio
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("worker")
cancellations = anyio.Semaphore(0)


@server.tool()
def echo(text: str) -> str:
    return text


@server.tool()
async def hang(context: Context) -> str:
    await context.report_progress(1, 2, "hanging")
    try:
        await anyio.sleep_forever()
    finally:
        cancellations.release()


@server.tool()
async def await_cancellation() -> str:
    await cancellations.acquire()
    return "cancelled"


server.run()
