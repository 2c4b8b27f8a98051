# BlockCost.so takes LLVM from the program that loads it.
file(GLOB glue_sources CONFIGURE_DEPENDS glue/*.cpp)
file(GLOB sources CONFIGURE_DEPENDS *.c profile/*.c)
add_library(blockcost_glue STATIC ${glue_sources})
add_library(BlockCost MODULE ${sources})

separate_arguments(llvm_definitions NATIVE_COMMAND ${LLVM_DEFINITIONS})
foreach(target blockcost_glue BlockCost)
  blockcost_defaults(${target})
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
                        VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target} PRIVATE . include ../model ../model/include)
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
endforeach()
target_compile_options(blockcost_glue PRIVATE ${llvm_definitions} -fno-exceptions -fno-lto
                       $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)

# With weak references to LLVM's C++ symbols, the plugin loads into any version of LLVM, and can
# then say that it is the wrong one. Lazy binding does the same for the C API.
add_custom_command(TARGET blockcost_glue POST_BUILD VERBATIM COMMAND ${CMAKE_OBJCOPY}
                   --wildcard --weaken-symbol=*llvm* $<TARGET_FILE:blockcost_glue>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(BlockCost PROPERTIES PREFIX "" LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})
target_link_options(BlockCost PRIVATE LINKER:--version-script=${exports},-z,lazy)
target_link_libraries(BlockCost PRIVATE -Wl,--whole-archive blockcost_glue -Wl,--no-whole-archive
                      blockcost_static)

add_subdirectory(runtime)
