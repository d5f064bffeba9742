cmake_minimum_required(VERSION 3.20)

# A project that lists the module in its west manifest needs no such line.
list(APPEND EXTRA_ZEPHYR_MODULES "${CMAKE_CURRENT_LIST_DIR}/../..")
find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(mcpline_uart)

target_sources(app PRIVATE src/main.c)
