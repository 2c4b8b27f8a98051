# find_package(blockcost) gives the libraries blockcost::blockcost and blockcost::static, and the
# function blockcost_enable(TARGET).
include("${CMAKE_CURRENT_LIST_DIR}/blockcostTargets.cmake")
get_filename_component(BLOCKCOST_PLUGIN_DIR "${CMAKE_CURRENT_LIST_DIR}/../../blockcost" ABSOLUTE)
get_filename_component(BLOCKCOST_PROFILE_RUNTIME
                       "${CMAKE_CURRENT_LIST_DIR}/../../libblockcost_profile.a" ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/BlockCostPlugin.cmake")
