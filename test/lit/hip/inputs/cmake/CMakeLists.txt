cmake_minimum_required(VERSION 3.21)
project(uses_hip C CXX)
find_package(HIP 5 REQUIRED)

set_source_files_properties(../../symbols.hip ../other_file.hip ../device_only.hip PROPERTIES LANGUAGE CXX)
add_library(others STATIC ../other_file.hip ../device_only.hip)
target_compile_definitions(others PUBLIC RELOCATABLE)
target_link_libraries(others PUBLIC hip::deviceRDC)
add_executable(relocatable ../../symbols.hip)
target_include_directories(relocatable PRIVATE ../../../include)
target_link_libraries(relocatable PRIVATE others)

add_executable(host_only ../host_only.c)
target_link_libraries(host_only PRIVATE hip::host)
