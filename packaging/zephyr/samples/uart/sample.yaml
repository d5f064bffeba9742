sample:
  name: An MCP server on a UART
tests:
  sample.mcpline.uart:
    build_only: true
    filter: CONFIG_SERIAL_SUPPORT_INTERRUPT and dt_chosen_enabled("zephyr,console")
    integration_platforms:
      - qemu_cortex_m3
