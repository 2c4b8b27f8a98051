# The one part of the tools that links LLVM. It is never sanitized, since it runs under a memory
# limit and loads the plugin.
set(BLOCKCOST_SANITIZE "")
set(BLOCKCOST_FUZZ OFF)
add_executable(blockcost-llvm main.c)
blockcost_defaults(blockcost-llvm)
set_target_properties(blockcost-llvm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                      INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(blockcost-llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(blockcost-llvm PRIVATE LLVM ${CMAKE_DL_LIBS})
add_dependencies(blockcost blockcost-llvm)
