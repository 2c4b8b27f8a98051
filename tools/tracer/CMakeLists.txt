# The tracer of `blockcost run`: a static program made of Valgrind's core and our tool. It has no
# libc, so it takes none of the project's usual flags. PKG_CONFIG_PATH chooses the Valgrind.
pkg_check_modules(VALGRIND QUIET valgrind>=3.19)
if(NOT VALGRIND_FOUND)
  message(STATUS "No Valgrind 3.19 or later: building without the tracer of blockcost run")
  return()
endif()
message(STATUS "Building the tracer with Valgrind ${VALGRIND_VERSION}")
pkg_get_variable(load_address valgrind valt_load_address)

set(CMAKE_C_FLAGS "")
set(CMAKE_EXE_LINKER_FLAGS "")
add_executable(blockcost-tracer channel.c instrument.c overrides.c pages.c sse4a.c stack.c
               tracer.c)
set_target_properties(blockcost-tracer PROPERTIES POSITION_INDEPENDENT_CODE OFF
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/blockcost)
target_include_directories(blockcost-tracer SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIRS})
target_compile_definitions(blockcost-tracer PRIVATE BC_VERSION="${PROJECT_VERSION}" VGA_amd64=1
                           VGO_linux=1 VGP_amd64_linux=1 VGPV_amd64_linux_vanilla=1)
target_compile_options(blockcost-tracer PRIVATE -Wall -Wextra $<$<BOOL:${BLOCKCOST_WERROR}>:-Werror>
                       -ffreestanding -fno-stack-protector -fno-strict-aliasing -fno-pie)
target_link_options(blockcost-tracer PRIVATE -static -nodefaultlibs -nostartfiles -u _start
                    LINKER:-Ttext-segment=${load_address})
foreach(function vgPlain_getenv vgPlain_di_notify_mmap vgPlain_kill_self sanityCheckIRSB cprop_BB
                 do_deadcode_BB h_generic_calc_MAddF32 h_generic_calc_MAddF64)
  target_link_options(blockcost-tracer PRIVATE LINKER:--wrap=${function})
endforeach()
target_link_libraries(blockcost-tracer PRIVATE ${VALGRIND_LDFLAGS} gcc-sup-amd64-linux)

install(TARGETS blockcost-tracer RUNTIME DESTINATION lib/blockcost)
