# Writes the file that tells find_package the version: cmake -DVERSION=... -DFOLDER=... -P version.cmake
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${FOLDER}/mcpline-config-version.cmake"
  VERSION ${VERSION} COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
