add_library(gantry_tools STATIC linked_libraries.cpp process.cpp)
target_link_libraries(gantry_tools PUBLIC gantry_support)
target_compile_definitions(gantry_tools PUBLIC GANTRY_VERSION="${PROJECT_VERSION}")
