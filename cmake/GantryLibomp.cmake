# Finds libomp and its headers, and sets GANTRY_LIBOMP and GANTRY_OMPT_INCLUDE_DIR.
#
# Debian installs only one version of each. Beside another, set-up unpacks 19's. Those win, because
# the system's may be too old: libomp 14 lacks calls that the runtime makes.

set(unpacked "${GANTRY_DEPS_DIR}/libomp5-19/usr/lib/llvm-19/lib/libomp.so.5")
if(EXISTS "${unpacked}")
  # Beside libomptarget it is on every program's rpath, and moves with the prefix.
  set(GANTRY_LIBOMP "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libomp.so.5")
  set(GANTRY_HAS_OWN_LIBOMP ON)
  configure_file("${unpacked}" "${GANTRY_LIBOMP}" COPYONLY)
else()
  file(REMOVE "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libomp.so.5")
  find_library(GANTRY_LIBOMP NAMES libomp.so.5 REQUIRED)
endif()

set(unpacked "${GANTRY_DEPS_DIR}/libomp-19-dev/usr/lib/llvm-19/lib")
set(stock "${GANTRY_PRIVATE_DIR}/clang-19/stock")
if(EXISTS "${unpacked}")
  set(GANTRY_OMPT_INCLUDE_DIR "${unpacked}/clang/19/include")
  # For --gantry-device-runtime=stock, clang 19 would look for these in its own folder.
  configure_file("${unpacked}/libomptarget.devicertl.a" "${stock}/libomptarget.devicertl.a" COPYONLY)
  file(CONFIGURE OUTPUT "${stock}/libomp.so" CONTENT "INPUT(libomp.so.5)\n")
else()
  file(REMOVE_RECURSE "${stock}")
  find_path(GANTRY_OMPT_INCLUDE_DIR omp-tools.h REQUIRED
    PATHS /usr/lib/llvm-19/lib/clang/19/include /usr/lib/llvm-22/lib/clang/22/include)
endif()
