# FC=gantry-flang cmake -B build -DGANTRY_OFFLOAD_ARCH=sm_90
cmake_minimum_required(VERSION 3.25)
project(Jacobi LANGUAGES Fortran)
find_package(Gantry REQUIRED)

add_executable(jacobi jacobi.f90)
target_link_libraries(jacobi PRIVATE Gantry::offload)
