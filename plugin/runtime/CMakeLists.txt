# The library that a profiling build links. It takes the little that it needs from the model as
# source, so that it depends on libc alone, and exports only its own entry points.
set(model ${PROJECT_SOURCE_DIR}/model)
add_library(blockcost_profile STATIC counters.c sample.c save.c write.c ${model}/branch/hashed.c
            ${model}/branch/profile_read.c ${model}/branch/profile_write.c ${model}/status.c)
blockcost_defaults(blockcost_profile)
set_target_properties(blockcost_profile PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(blockcost_profile PRIVATE BC_API=)
target_include_directories(blockcost_profile PRIVATE ${model} ${model}/include)
