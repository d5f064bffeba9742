"""The echo server on the official SDK."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("echo", log_level="CRITICAL")


@server.tool(structured_output=False)
async def echo(text: str) -> str:
    """Returns the text it is given"""
    # The SDK hands a plain function to a thread, so this is its faster form.
    return text


server.run()
