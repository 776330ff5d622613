add_library(omptarget SHARED
  abi/decoders.cpp
  abi/map_items.cpp
  abi/source_names.cpp
  abi/strided.cpp
  api/allocation.cpp
  api/constructs.cpp
  api/copies.cpp
  api/cuda_style_launch.cpp
  api/devices.cpp
  api/fortran_constructs.cpp
  api/front_end.cpp
  api/gantry_calls.cpp
  api/interop_construct.cpp
  api/interop_properties.cpp
  api/older_entry_points.cpp
  constructs/construct.cpp
  constructs/data_construct.cpp
  constructs/data_regions.cpp
  constructs/deferred_work.cpp
  constructs/dispatch.cpp
  constructs/host_fallback.cpp
  constructs/interop.cpp
  constructs/region.cpp
  constructs/region_repeats.cpp
  constructs/user_copies.cpp
  devices/default_device.cpp
  devices/program_symbols.cpp
  devices/registry.cpp
  diagnostics/stop_program.cpp
  images/address_record.cpp
  images/callee_table.cpp
  images/declared_variables.cpp
  images/device_images.cpp
  images/image_links.cpp
  images/image_mismatch.cpp
  images/program.cpp
  mapping/data_environment.cpp
  mapping/forecast.cpp
  mapping/held_mappings.cpp
  mapping/host_mappings.cpp
  mapping/kernel_reach.cpp
  mapping/map_plan.cpp
  mapping/map_plan_enter.cpp
  mapping/map_plan_strided.cpp
  mapping/mapping_table.cpp
  mapping/pending_copies.cpp
  mapping/placement.cpp
  nowait/device_task.cpp
  nowait/interception.cpp
  nowait/record_guard.cpp
  nowait/saved_values.cpp
  nowait/site.cpp
  nowait/target_task.cpp
  ompt/ompt.cpp
  ompt/ompt_device.cpp
  tasks/barrier_delay.cpp
  tasks/batch.cpp
  tasks/dependence_table.cpp
  tasks/event_use.cpp
  tasks/generation.cpp
  tasks/host_work.cpp
  tasks/libomp_tasks.cpp
  tasks/progress.cpp
  tasks/task.cpp
  tasks/work_order.cpp
  tasks/workers.cpp)
gantry_reuse_precompiled(omptarget gantry_support)
# The header lies among clang's own, which must not hide those of the compiler in use.
set_source_files_properties(ompt/ompt.cpp ompt/ompt_device.cpp PROPERTIES
  COMPILE_OPTIONS "-idirafter${GANTRY_OMPT_INCLUDE_DIR}")
target_link_libraries(omptarget PRIVATE gantry_runtime "${GANTRY_LIBOMP}")
# Our own calls of libomp must be bound before we put other functions in their place.
target_link_options(omptarget PRIVATE "LINKER:-Bsymbolic-functions" "LINKER:-z,now")
gantry_seal_library(omptarget "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# One file answers to the name of each version of LLVM's library, and to one that gantry-run preloads.
set_target_properties(omptarget PROPERTIES SOVERSION ${GANTRY_LLVM_VERSION}.1)
list(TRANSFORM GANTRY_CLANG_VERSIONS APPEND .1 OUTPUT_VARIABLE names)
list(POP_FRONT names own_name)
list(APPEND names gantry)
list(TRANSFORM names PREPEND "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libomptarget.so.")
set(GANTRY_LIBRARY_LINKS ${names} PARENT_SCOPE)
file(MAKE_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
foreach(link IN LISTS names)
  file(CREATE_LINK libomptarget.so.${own_name} "${link}" SYMBOLIC)
endforeach()
