find_package(absl REQUIRED)

add_library(omptarget SHARED
  api/allocation.cpp
  api/constructs.cpp
  api/copies.cpp
  api/devices.cpp
  api/interop_construct.cpp
  api/interop_properties.cpp
  api/kernel_language.cpp
  api/legacy.cpp
  base/report.cpp
  constructs/construct.cpp
  constructs/data_construct.cpp
  constructs/data_regions.cpp
  constructs/region.cpp
  declared_variables.cpp
  device_images.cpp
  dispatch.cpp
  host_fallback.cpp
  image_mismatch.cpp
  interop.cpp
  leak_report.cpp
  mapping/data_environment.cpp
  mapping/forecast.cpp
  mapping/host_mappings.cpp
  mapping/map_items.cpp
  mapping/map_plan.cpp
  mapping/map_plan_enter.cpp
  mapping/map_plan_present.cpp
  mapping/mapping_table.cpp
  mapping/pending_copies.cpp
  mapping/placement.cpp
  observers/activity.cpp
  observers/ompt.cpp
  observers/ompt_device.cpp
  observers/repeated_copies.cpp
  observers/summary.cpp
  observers/timeline.cpp
  observers/trace_file.cpp
  ordering/external_stream.cpp
  process/call_site.cpp
  process/call_stack.cpp
  process/default_device.cpp
  process/exit.cpp
  process/host_objects.cpp
  process/loader_lock.cpp
  process/readable_memory.cpp
  process/runtime_entry.cpp
  process/stop_program.cpp
  process/vendor_handlers.cpp
  program.cpp
  runtime.cpp
  strided.cpp
  tasks/barrier_hold.cpp
  tasks/batch.cpp
  tasks/dependence_table.cpp
  tasks/device_task.cpp
  tasks/event_use.cpp
  tasks/generation.cpp
  tasks/host_work.cpp
  tasks/interception.cpp
  tasks/libomp_tasks.cpp
  tasks/progress.cpp
  tasks/record_guard.cpp
  tasks/saved_values.cpp
  tasks/target_task.cpp
  tasks/task.cpp
  tasks/work_order.cpp
  tasks/workers.cpp
  user_copies.cpp
  user_memory.cpp)
gantry_reuse_precompiled(omptarget gantry_support)
add_subdirectory(c_api)
# The header lies among clang's own, which must not hide those of the compiler in use.
set_source_files_properties(observers/ompt.cpp observers/ompt_device.cpp PROPERTIES
  COMPILE_OPTIONS "-idirafter${GANTRY_OMPT_INCLUDE_DIR}")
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
# Our own calls of libomp must be bound before we put other functions in their place.
target_link_options(omptarget PRIVATE "LINKER:-Bsymbolic-functions" "LINKER:-z,now")
gantry_seal_library(omptarget "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# One file answers to the names of both of LLVM's versions, and to one that gantry-run preloads.
set_target_properties(omptarget PROPERTIES SOVERSION 22.1)
file(MAKE_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
foreach(name 19.1 gantry)
  file(CREATE_LINK libomptarget.so.22.1 "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libomptarget.so.${name}"
       SYMBOLIC)
endforeach()
