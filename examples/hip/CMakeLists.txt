# cmake -B build -DCMAKE_PREFIX_PATH=/opt/gantry -DGPU_TARGETS="sm_90;gfx90a;host"
cmake_minimum_required(VERSION 3.21)
project(saxpy CXX)

find_package(HIP REQUIRED)

add_executable(saxpy saxpy.hip)
set_source_files_properties(saxpy.hip PROPERTIES LANGUAGE CXX)
target_link_libraries(saxpy PRIVATE hip::device)
