if(CONFIG_MCPLINE)
  set(archive "${ZEPHYR_CURRENT_MODULE_DIR}/lib/${CONFIG_MCPLINE_TARGET}/libmcpline.a")
  if(NOT EXISTS "${archive}")
    message(FATAL_ERROR "mcpline has no archive for ${BOARD} (CONFIG_MCPLINE_TARGET is "
      "\"${CONFIG_MCPLINE_TARGET}\"). It comes built for Cortex-M, RV32IMC and native_sim/native/64.")
  endif()
  zephyr_include_directories("${ZEPHYR_CURRENT_MODULE_DIR}/include")
  zephyr_library_import(mcpline "${archive}")
endif()
