find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(gantry-info
  ${PROJECT_SOURCE_DIR}/libomptarget/abi/decoders.cpp
  check_compilers.cpp
  check_devices.cpp
  check_program.cpp
  embedded_images.cpp
  image_figures.cpp
  main.cpp
  program_report.cpp
  show_check.cpp
  show_devices.cpp
  show_program.cpp
  show_settings.cpp)
gantry_precompile(gantry-info)
# It runs for a moment, and optimising the two libraries' headers would take most of a minute.
target_compile_options(gantry-info PRIVATE -O0)
target_link_libraries(gantry-info PRIVATE gantry_driver gantry_common
                      CLI11::CLI11 nlohmann_json::nlohmann_json)
