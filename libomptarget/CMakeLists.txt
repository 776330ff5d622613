find_package(absl REQUIRED)
find_library(GANTRY_LIBOMP NAMES libomp.so.5 REQUIRED)

add_library(omptarget SHARED
  api/allocation.cpp
  api/constructs.cpp
  api/copies.cpp
  api/devices.cpp
  api/interop_construct.cpp
  api/interop_properties.cpp
  api/kernel_language.cpp
  api/legacy.cpp
  construct.cpp
  declared_variables.cpp
  device_images.cpp
  dispatch.cpp
  interop.cpp
  leak_report.cpp
  mapping/data_environment.cpp
  mapping/map_items.cpp
  mapping/map_plan.cpp
  mapping/map_plan_enter.cpp
  mapping/map_plan_present.cpp
  mapping/mapping_table.cpp
  mapping/placement.cpp
  mapping/transit.cpp
  ordering/host_tasks.cpp
  ordering/open_stream.cpp
  ordering/target_tasks.cpp
  ordering/task_waits.cpp
  ordering/work_order.cpp
  process/call_site.cpp
  process/call_stack.cpp
  process/exit_gate.cpp
  process/helper_threads.cpp
  process/host_objects.cpp
  process/imports.cpp
  process/process_end.cpp
  program.cpp
  report.cpp
  runtime.cpp
  strided.cpp
  user_memory.cpp)
add_subdirectory(c_api)
# The B-tree is all in its headers, and Abseil's CMake targets would bring in shared libraries.
target_include_directories(omptarget SYSTEM PRIVATE
  $<TARGET_PROPERTY:absl::btree,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(omptarget PRIVATE gantry_common "${GANTRY_LIBOMP}")
# GCC's libbacktrace finds the source lines of leaked allocations. Not every distribution ships it.
find_library(GANTRY_LIBBACKTRACE libbacktrace.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
cmake_path(GET GANTRY_LIBBACKTRACE PARENT_PATH gcc_dir)
if(GANTRY_LIBBACKTRACE AND EXISTS "${gcc_dir}/include/backtrace.h")
  set_source_files_properties(process/call_site.cpp PROPERTIES
    COMPILE_OPTIONS "-DGANTRY_HAS_LIBBACKTRACE;-idirafter${gcc_dir}/include")
  target_link_libraries(omptarget PRIVATE "${GANTRY_LIBBACKTRACE}")
endif()
if(GANTRY_SANITIZE)
  # Under AddressSanitizer the B-tree checks its iterators, and reports through this.
  target_link_libraries(omptarget PRIVATE absl::raw_logging_internal)
endif()
target_link_options(omptarget PRIVATE "LINKER:-Bsymbolic-functions")
gantry_seal_library(omptarget "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# One file answers to the names of both of LLVM's versions.
set_target_properties(omptarget PROPERTIES SOVERSION 22.1)
add_custom_command(TARGET omptarget POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E create_symlink $<TARGET_FILE_NAME:omptarget>
          $<TARGET_FILE_DIR:omptarget>/libomptarget.so.19.1)
