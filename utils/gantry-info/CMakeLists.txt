find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(gantry-info main.cpp)
target_compile_definitions(gantry-info PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
# It runs for a moment, and optimising the two libraries' headers would take most of a minute.
target_compile_options(gantry-info PRIVATE -O0)
target_link_libraries(gantry-info PRIVATE gantry_common CLI11::CLI11 nlohmann_json::nlohmann_json)
