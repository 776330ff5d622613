# What find_package(HIP) reads. It finds the rest of Gantry relative to itself.
#
#   hip::host       the runtime API, for any compiler
#   hip::device     compiles a target's C++ sources as HIP, for GPU_TARGETS
#   hip::deviceRDC  the same, with -fgpu-rdc

get_filename_component(HIP_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(HIP_VERSION 6.2.0)
set(HIP_VERSION_MAJOR 6)
set(HIP_VERSION_MINOR 2)
set(HIP_HIPCC_EXECUTABLE "${HIP_ROOT_DIR}/bin/gantry-hipcc")
set(HIP_INCLUDE_DIRS "${HIP_ROOT_DIR}/lib/gantry/hip/include")
set(HIP_LIBRARIES hip::host)

if(NOT TARGET hip::host)
  add_library(hip::host INTERFACE IMPORTED GLOBAL)
  set_target_properties(hip::host PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${HIP_INCLUDE_DIRS}"
    INTERFACE_LINK_LIBRARIES "${HIP_ROOT_DIR}/lib/libgantry-hip.so")

  # Without a list, gantry-hipcc chooses as it does on its own.
  set(gantry_hip_options "")
  foreach(gantry_hip_list GPU_TARGETS AMDGPU_TARGETS GANTRY_OFFLOAD_ARCH)
    if(NOT gantry_hip_options)
      list(TRANSFORM ${gantry_hip_list} PREPEND --offload-arch= OUTPUT_VARIABLE gantry_hip_options)
    endif()
  endforeach()
  string(REPLACE "," "$<COMMA>" gantry_hip_options "${gantry_hip_options}")

  add_library(hip::device INTERFACE IMPORTED GLOBAL)
  set_target_properties(hip::device PROPERTIES
    INTERFACE_LINK_LIBRARIES hip::host
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-xhip;${gantry_hip_options}>")

  add_library(hip::deviceRDC INTERFACE IMPORTED GLOBAL)
  set_target_properties(hip::deviceRDC PROPERTIES
    INTERFACE_LINK_LIBRARIES hip::device
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-fgpu-rdc>"
    INTERFACE_LINK_OPTIONS "$<$<LINK_LANGUAGE:CXX>:--hip-link>")
endif()

# Where the project has another compiler, gantry-hipcc takes over the commands that are HIP's.
if(NOT CMAKE_CXX_COMPILER MATCHES "hipcc$" AND
   NOT "${CMAKE_CURRENT_LIST_DIR}/launcher" IN_LIST CMAKE_CXX_LINKER_LAUNCHER)
  foreach(gantry_hip_step COMPILER LINKER)
    list(LENGTH CMAKE_CXX_${gantry_hip_step}_LAUNCHER gantry_hip_words)
    list(PREPEND CMAKE_CXX_${gantry_hip_step}_LAUNCHER "${CMAKE_CURRENT_LIST_DIR}/launcher"
         ${gantry_hip_words})
  endforeach()
endif()
