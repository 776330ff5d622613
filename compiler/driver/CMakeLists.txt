add_library(gantry_driver STATIC
  amd_defaults.cpp command.cpp compilers.cpp fortran.cpp fortran_jobs.cpp hip/build.cpp
  hip/images.cpp hip/objects.cpp hip/options.cpp hip/targets.cpp kernels/back_end.cpp
  kernels/front_end.cpp link/host_link.cpp link/image.cpp link/link_request.cpp link/register_limits.cpp
  link/spill_report.cpp linker_wrapper.cpp request.cpp temporary_folder.cpp toolchain.cpp)
gantry_reuse_precompiled(gantry_driver gantry_support)
target_link_libraries(gantry_driver PUBLIC gantry_compiler)
target_compile_definitions(gantry_driver PUBLIC
                           GANTRY_HOST_TRIPLE="${CMAKE_SYSTEM_PROCESSOR}-pc-linux-gnu")

add_library(gantry_rtc STATIC
  rtc/cache.cpp rtc/compile.cpp rtc/options.cpp rtc/steps.cpp rtc/workspace.cpp)
gantry_reuse_precompiled(gantry_rtc gantry_support)
target_link_libraries(gantry_rtc PUBLIC gantry_driver)
