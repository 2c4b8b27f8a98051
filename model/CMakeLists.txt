find_library(ZYDIS_LIBRARY Zydis REQUIRED)
find_path(ZYDIS_INCLUDE_DIR Zydis/Zydis.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(blockcost_objects OBJECT ${sources})
blockcost_defaults(blockcost_objects)
set_target_properties(blockcost_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden)
target_include_directories(blockcost_objects PRIVATE . include ${ZYDIS_INCLUDE_DIR})

add_library(blockcost_static STATIC $<TARGET_OBJECTS:blockcost_objects>)
add_library(blockcost_shared SHARED $<TARGET_OBJECTS:blockcost_objects>)
foreach(library blockcost_static blockcost_shared)
  blockcost_defaults(${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME blockcost)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE ${ZYDIS_LIBRARY} m)
endforeach()
set_target_properties(blockcost_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
