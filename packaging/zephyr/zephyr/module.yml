name: mcpline
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
samples:
  - samples
