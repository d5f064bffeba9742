# A user's project. It takes mcpline from the folder MCPLINE_SOURCE, or else as installed.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(MCPLINE_SOURCE)
  add_subdirectory("${MCPLINE_SOURCE}" mcpline)
else()
  find_package(mcpline 0.1 REQUIRED)
endif()

add_executable(program main.c)
target_link_libraries(program PRIVATE mcpline::mcpline)
