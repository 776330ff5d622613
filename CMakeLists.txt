cmake_minimum_required(VERSION 3.25)
project(Gantry VERSION 0.1.0 LANGUAGES C CXX)

option(GANTRY_BUILD_TESTS "Build the test suites" ${PROJECT_IS_TOP_LEVEL})
option(GANTRY_BUILD_SIMULATORS "Build gantry-sim and its simulators" ${PROJECT_IS_TOP_LEVEL})
option(GANTRY_INSTALL "Add Gantry to cmake --install" ${PROJECT_IS_TOP_LEVEL})
set(GANTRY_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")
set(GANTRY_DEPS_DIR "$ENV{HOME}/.cache/gantry" CACHE PATH
    "Where ./dev unpacks the packages that cannot be installed system-wide")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
# The headers and libraries of any package that set-up had to unpack.
file(GLOB unpacked_prefixes "${GANTRY_DEPS_DIR}/*/usr")
list(APPEND CMAKE_PREFIX_PATH ${unpacked_prefixes})
include(GantryBuild)
include(GantryLibomp)

if(GANTRY_BUILD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
endif()

add_subdirectory(support)
add_subdirectory(compiler)
add_subdirectory(device)
add_subdirectory(plugins-nextgen)
add_subdirectory(runtime)
add_subdirectory(libomptarget)
add_subdirectory(hip)
if(GANTRY_BUILD_SIMULATORS)
  add_subdirectory(simulators)
endif()
add_subdirectory(utils)

# All that building and running a program needs, of which some exist only where their headers do.
get_property(GANTRY_PRODUCT GLOBAL PROPERTY GANTRY_PLUGINS)
foreach(target omptarget gantry-hip gantry_device_runtime gantry-cc gantry-hipcc gantry-info
        gantry-link gantry-rtc gantry-run)
  if(TARGET ${target})
    list(APPEND GANTRY_PRODUCT ${target})
  endif()
endforeach()

if(GANTRY_BUILD_TESTS)
  add_subdirectory(test)
endif()

if(GANTRY_INSTALL)
  include(GantryInstall)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  include(GantryTargets)
  gantry_define_targets("${PROJECT_BINARY_DIR}" BUILT_BY ${GANTRY_PRODUCT})
endif()
