# A user's firmware. It takes mcpline from the tarball MCPLINE_URL, or else as unpacked.
cmake_minimum_required(VERSION 3.24)
project(firmware C)

add_compile_options(${OPTIONS})
if(MCPLINE_URL)
  include(FetchContent)
  FetchContent_Declare(mcpline URL "${MCPLINE_URL}")
  FetchContent_MakeAvailable(mcpline)
else()
  find_package(mcpline 0.1 REQUIRED)
endif()

add_executable(firmware main.c board.c)
target_link_libraries(firmware PRIVATE mcpline::mcpline)
target_link_options(firmware PRIVATE ${OPTIONS} -nostartfiles "-L${PROJECT_SOURCE_DIR}" -T${BOARD}.ld
  LINKER:--fatal-warnings)
