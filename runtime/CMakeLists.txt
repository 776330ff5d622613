find_package(absl REQUIRED)

# Objects, and no archive: nothing in libomptarget.so refers to the functions that these export.
add_library(gantry_runtime OBJECT
  api/call.cpp
  api/compilation.cpp
  api/copies.cpp
  api/devices.cpp
  api/events.cpp
  api/fortran_output.cpp
  api/kernels.cpp
  api/memory.cpp
  api/modules.cpp
  api/native.cpp
  api/streams.cpp
  api/symbols.cpp
  objects/backlog.cpp
  objects/device_list.cpp
  objects/device_streams.cpp
  objects/external_stream.cpp
  objects/handles.cpp
  objects/loaded_module.cpp
  objects/locate.cpp
  objects/stream_copies.cpp
  objects/user_launch.cpp
  objects/user_memory.cpp
  objects/user_module.cpp
  objects/user_stream.cpp
  observers/activity.cpp
  observers/kernel_table.cpp
  observers/launch_facts.cpp
  observers/leak_report.cpp
  observers/nvtx_tool.cpp
  observers/operation.cpp
  observers/ranges.cpp
  observers/repeated_copies.cpp
  observers/summary.cpp
  observers/timeline.cpp
  observers/trace_file.cpp
  process/call_site.cpp
  process/call_stack.cpp
  process/exit.cpp
  process/host_objects.cpp
  process/loader_lock.cpp
  process/readable_memory.cpp
  process/runtime_entry.cpp
  process/vendor_handlers.cpp
  process/waiting.cpp)
gantry_reuse_precompiled(gantry_runtime gantry_support)
target_link_libraries(gantry_runtime PUBLIC gantry_common gantry_compiler)
# The B-tree and FixedArray are all in their headers, and Abseil's CMake targets would bring in shared libraries.
get_target_property(btree_headers absl::btree INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(gantry_runtime SYSTEM PUBLIC ${btree_headers})
if(GANTRY_SANITIZE)
  # Under AddressSanitizer the B-tree checks its iterators, and reports through this.
  target_link_libraries(gantry_runtime PUBLIC absl::raw_logging_internal)
endif()
# GCC's libbacktrace finds the source lines of leaked allocations. Not every distribution ships it.
find_library(GANTRY_LIBBACKTRACE libbacktrace.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
cmake_path(GET GANTRY_LIBBACKTRACE PARENT_PATH gcc_dir)
if(GANTRY_LIBBACKTRACE AND EXISTS "${gcc_dir}/include/backtrace.h")
  set_source_files_properties(process/call_site.cpp PROPERTIES
    COMPILE_OPTIONS "-DGANTRY_HAS_LIBBACKTRACE;-idirafter${gcc_dir}/include")
  target_link_libraries(gantry_runtime PUBLIC "${GANTRY_LIBBACKTRACE}")
endif()
