# A server and a client for Linux, and the pattern for a project of your own.
cmake_minimum_required(VERSION 3.21)
project(examples C)

find_package(mcpline REQUIRED HINTS "${CMAKE_CURRENT_LIST_DIR}/..")

foreach(example echo_server call_tool)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE mcpline::mcpline)
endforeach()
