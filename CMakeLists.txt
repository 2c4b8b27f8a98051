cmake_minimum_required(VERSION 3.22)
project(blockcost VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Predicts what x86-64 code costs in cycles")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BLOCKCOST_WERROR "Treat warnings as errors" OFF)
set(BLOCKCOST_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The settings that every target of ours shares. Without contraction, floating-point results are
# the same on every host.
function(blockcost_defaults target)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE BC_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE -Wall -Wextra -ffp-contract=off
                         $<$<BOOL:${BLOCKCOST_WERROR}>:-Werror>)
  if(BLOCKCOST_SANITIZE)
    set(flags -fsanitize=${BLOCKCOST_SANITIZE} -fno-sanitize-recover=all -g)
    target_compile_options(${target} PRIVATE ${flags})
    target_link_options(${target} PRIVATE ${flags})
  endif()
endfunction()

add_subdirectory(model)
