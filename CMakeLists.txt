cmake_minimum_required(VERSION 3.25)
project(Gantry VERSION 0.1.0 LANGUAGES C CXX)

option(GANTRY_BUILD_TESTS "Build the test suites" ON)
set(GANTRY_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")
set(GANTRY_DEPS_DIR "$ENV{HOME}/.cache/gantry" CACHE PATH
    "Where ./dev unpacks the packages that cannot be installed system-wide")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GantryBuild)

if(GANTRY_BUILD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
endif()

add_subdirectory(support)
add_subdirectory(compiler)
add_subdirectory(device)
add_subdirectory(plugins-nextgen)
add_subdirectory(libomptarget)
add_subdirectory(simulators)
add_subdirectory(utils)

if(GANTRY_BUILD_TESTS)
  add_subdirectory(test)
endif()
