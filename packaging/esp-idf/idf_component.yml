version: "@VERSION@"
description: A Model Context Protocol (MCP) server and client that need no heap
license: MIT OR Apache-2.0
tags: [mcp, json_rpc, uart]
dependencies:
  idf: ">=5.3"
