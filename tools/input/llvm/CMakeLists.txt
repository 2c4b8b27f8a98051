# The one part of the tools that links LLVM. Like the plugin that it loads, it cannot be sanitized.
if(BLOCKCOST_SANITIZE)
  return()
endif()
add_executable(blockcost-llvm main.c)
blockcost_defaults(blockcost-llvm)
set_target_properties(blockcost-llvm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                      INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(blockcost-llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_include_directories(blockcost-llvm PRIVATE ${PROJECT_SOURCE_DIR}/plugin)
target_link_libraries(blockcost-llvm PRIVATE blockcost_static LLVM ${CMAKE_DL_LIBS})
add_dependencies(blockcost blockcost-llvm)
