add_library(gantry_tools STATIC linked_libraries.cpp process.cpp)
gantry_reuse_precompiled(gantry_tools gantry_support)
target_link_libraries(gantry_tools PUBLIC gantry_support)
target_compile_definitions(gantry_tools PUBLIC GANTRY_VERSION="${PROJECT_VERSION}")
