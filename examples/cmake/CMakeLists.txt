# cmake -B build -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
#       -DCMAKE_PREFIX_PATH=/opt/gantry -DGANTRY_OFFLOAD_ARCH=sm_90
cmake_minimum_required(VERSION 3.25)
project(Springs LANGUAGES C CXX)

set(GANTRY_URL "" CACHE STRING "Fetch Gantry from this git repository instead of finding it")
if(GANTRY_URL)
  include(FetchContent)
  FetchContent_Declare(Gantry GIT_REPOSITORY "${GANTRY_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Gantry)
else()
  find_package(Gantry 0.1 REQUIRED)
endif()

# Kernels of the program call functions of the library, and share its variable.
add_library(forces STATIC forces.c energy.c)
target_link_libraries(forces PUBLIC Gantry::offload)

add_executable(springs main.cpp)
target_link_libraries(springs PRIVATE forces)
