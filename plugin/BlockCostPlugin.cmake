# blockcost_enable(TARGET [CPU name] [TABLE file] [TRIPS [function=]n...] [PROFILE file]
#                  [INSTRUMENT] [LTO])
#
# Makes clang save each function's cost record in a *.opt.yaml file beside its object. With LTO the
# code is generated when linking, so lld saves the records beside the linked file; name the
# executable or shared library, and say LTO only if -flto comes from somewhere that this function
# does not look (it reads INTERPROCEDURAL_OPTIMIZATION, the target's options and CMAKE_*_FLAGS).
#
# The plugin is BLOCKCOST_PLUGIN, or else BLOCKCOST_PLUGIN_DIR/llvm-MAJOR/BlockCost.so. INSTRUMENT
# links BLOCKCOST_PROFILE_RUNTIME.

function(_blockcost_find_plugin result)
  set(major "")
  foreach(language C CXX)
    if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang")
      string(REGEX MATCH "^[0-9]+" major ${CMAKE_${language}_COMPILER_VERSION})
    endif()
  endforeach()
  if(NOT major)
    message(FATAL_ERROR "blockcost_enable needs clang. With another compiler, give the object "
                        "files to `blockcost report`.")
  endif()
  set(plugin ${BLOCKCOST_PLUGIN})
  if(NOT plugin)
    set(plugin ${BLOCKCOST_PLUGIN_DIR}/llvm-${major}/BlockCost.so)
  endif()
  if(NOT EXISTS ${plugin})
    message(FATAL_ERROR "There is no blockcost plugin for clang ${major} at ${plugin}")
  endif()
  set(${result} ${plugin} PARENT_SCOPE)
endfunction()

function(_blockcost_uses_lto result target)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  get_target_property(always ${target} INTERPROCEDURAL_OPTIMIZATION)
  get_target_property(for_type ${target} INTERPROCEDURAL_OPTIMIZATION_${type})
  get_target_property(options ${target} COMPILE_OPTIONS)
  foreach(language C CXX)
    string(APPEND options " ${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${type}}")
  endforeach()
  if(always OR for_type OR options MATCHES "-flto")
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

function(blockcost_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "INSTRUMENT;LTO" "CPU;TABLE;PROFILE" "TRIPS")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "blockcost_enable: unknown or incomplete arguments: "
                        "${arg_UNPARSED_ARGUMENTS}${arg_KEYWORDS_MISSING_VALUES}")
  endif()
  _blockcost_find_plugin(plugin)
  _blockcost_uses_lto(arg_LTO ${target})

  set(flags ${arg_TRIPS})
  list(TRANSFORM flags PREPEND -blockcost-trips=)
  if(arg_CPU)
    list(APPEND flags -blockcost-cpu=${arg_CPU})
  endif()
  set(inputs ${plugin})
  foreach(kind table profile)
    string(TOUPPER ${kind} keyword)
    if(arg_${keyword})
      get_filename_component(path ${arg_${keyword}} ABSOLUTE)
      list(APPEND flags -blockcost-${kind}=${path})
      list(APPEND inputs ${path})
    endif()
  endforeach()
  if(arg_INSTRUMENT)
    list(APPEND flags -blockcost-instrument)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${BLOCKCOST_PROFILE_RUNTIME})
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
                 ${BLOCKCOST_PROFILE_RUNTIME})
  else()
    set(save -fsave-optimization-record -foptimization-record-passes=blockcost)
  endif()

  if(arg_LTO)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "STATIC|OBJECT")
      message(FATAL_ERROR "With LTO, ${target} holds no machine code; call blockcost_enable on "
                          "the executable or shared library that links it")
    endif()
    list(TRANSFORM flags PREPEND -Wl,-mllvm=)
    target_link_options(${target} PRIVATE -fuse-ld=lld -Wl,-mllvm=-load=${plugin}
                        -Wl,--load-pass-plugin=${plugin} ${flags} ${save})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${inputs})
    # When compiling, these flags only keep the source lines.
    set(options ${save})
  else()
    list(TRANSFORM flags PREPEND -mllvm=)
    set(options -fplugin=${plugin} -fpass-plugin=${plugin} ${flags} ${save})
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources EXCLUDE REGEX "\\$<|^sources-NOTFOUND$")
    set_property(SOURCE ${sources} APPEND PROPERTY OBJECT_DEPENDS ${inputs})
  endif()
  target_compile_options(${target} PRIVATE
                         "$<$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>:${options}>")
endfunction()
