dependencies:
  mcpline:
    path: ../../..
