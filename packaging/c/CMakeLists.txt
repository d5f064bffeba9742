# For add_subdirectory and FetchContent, which get the same targets as find_package does.
cmake_minimum_required(VERSION 3.21)
include(lib/cmake/mcpline/mcpline-config.cmake)
