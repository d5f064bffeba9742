"""The smallest MCP server: one tool, over standard input and output."""

from mcpline import Server

server = Server("echo", "1.0.0", line_limit=1 << 20)


@server.tool
def echo(text: str) -> str:
    """Returns the text it is given"""
    return text


if __name__ == "__main__":
    server.run()
