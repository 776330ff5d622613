# One suite that checks the promises of plugin.h against any plugin, through the table alone:
#
#   build/test/bin/conformance PLUGIN IMAGE... [GoogleTest options]
#   build/test/bin/conformance build/lib/gantry/plugin-cuda.so build/test/kernels/sm_90.cubin
#   build/bin/gantry-sim amdgpu -- build/test/bin/conformance \
#       build/lib/gantry/plugin-amdgpu.so build/test/kernels/*
#   WRAPPER_PLUGIN=$PWD/build/lib/gantry/plugin-host.so WRAPPER_MODE=delay,staging \
#       build/test/bin/conformance build/test/plugin-wrapper.so build/test/kernels/x86-64.so
#
# It tests the first device that matches one of the images, with the best image, and fails if there
# is none. It needs no other file and no compiler. The target `conformance` builds the images too.

set(kernel_dir "${PROJECT_BINARY_DIR}/test/kernels")
file(MAKE_DIRECTORY "${kernel_dir}")
find_program(GANTRY_KERNEL_CLANG NAMES clang-19 clang-22 REQUIRED)
find_program(GANTRY_KERNEL_CLANG_V6 NAMES clang-22)
find_program(GANTRY_PTXAS ptxas HINTS /usr/local/cuda/bin "${GANTRY_DEPS_DIR}/cuda-12/bin")

set(images "")
function(add_kernel_image name compiler)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/kernels.c")
  add_custom_command(OUTPUT "${kernel_dir}/${name}" DEPENDS "${source}" VERBATIM
                     COMMAND "${compiler}" -O2 -Wall -Werror ${ARGN} "${source}"
                             -o "${kernel_dir}/${name}")
  set(images ${images} "${kernel_dir}/${name}" PARENT_SCOPE)
endfunction()

add_kernel_image(x86-64.so "${GANTRY_KERNEL_CLANG}" -shared -fPIC)

set(amdgpu --target=amdgcn-amd-amdhsa -nogpulib)
foreach(chip IN ITEMS gfx90a gfx942 gfx1030 gfx1100)
  add_kernel_image(${chip}-v5.hsaco "${GANTRY_KERNEL_CLANG}" ${amdgpu} -mcpu=${chip}
                   -mcode-object-version=5)
endforeach()
if(GANTRY_KERNEL_CLANG_V6)
  foreach(chip IN ITEMS gfx90a gfx942 gfx9-4-generic gfx11-generic)
    add_kernel_image(${chip}-v6.hsaco "${GANTRY_KERNEL_CLANG_V6}" ${amdgpu} -mcpu=${chip}
                     -mcode-object-version=6)
  endforeach()
  add_kernel_image(spirv64.spv "${GANTRY_KERNEL_CLANG_V6}" --target=spirv64v1.3 -c)
endif()

add_kernel_image(sm_90.ptx "${GANTRY_KERNEL_CLANG}" --target=nvptx64-nvidia-cuda -march=sm_90 -S
                 -nogpulib -Wno-unknown-cuda-version --cuda-feature=+ptx80
                 -mllvm --nvptx-lower-global-ctor-dtor)
if(GANTRY_PTXAS)
  add_custom_command(OUTPUT "${kernel_dir}/sm_90.cubin" DEPENDS "${kernel_dir}/sm_90.ptx" VERBATIM
                     COMMAND "${GANTRY_PTXAS}" -arch=sm_90 --suppress-stack-size-warning
                             "${kernel_dir}/sm_90.ptx" -o "${kernel_dir}/sm_90.cubin")
  list(APPEND images "${kernel_dir}/sm_90.cubin")
endif()
add_custom_target(conformance_kernels DEPENDS ${images})

add_library(conformance_fixture OBJECT fixture.cpp main.cpp)
target_compile_options(conformance_fixture PRIVATE -O0)
target_compile_definitions(conformance_fixture PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(conformance_fixture PUBLIC gantry_support GTest::gtest)
add_dependencies(conformance_fixture conformance_kernels)

gantry_add_gtest(conformance
  copy_test.cpp
  device_test.cpp
  interop_test.cpp
  launch_test.cpp
  memory_test.cpp
  module_test.cpp
  queue_test.cpp)
target_link_libraries(conformance PRIVATE conformance_fixture)

# add_conformance_test(NAME PLUGIN IMAGE [WRAP modes] [SETTINGS NAME=VALUE...] [LAUNCHER command...])
function(add_conformance_test name plugin image)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" WRAP "SETTINGS;LAUNCHER")
  set(path "$<TARGET_FILE:gantry_plugin_${plugin}>")
  if(arg_WRAP)
    list(APPEND arg_SETTINGS "WRAPPER_PLUGIN=${path}" "WRAPPER_MODE=${arg_WRAP}")
    set(path "$<TARGET_FILE:gantry_plugin_wrapper>")
  endif()
  add_test(NAME conformance-${name} COMMAND ${arg_LAUNCHER} $<TARGET_FILE:conformance> "${path}"
                                            "${kernel_dir}/${image}" --gtest_brief=1)
  set_tests_properties(conformance-${name} PROPERTIES ENVIRONMENT "${arg_SETTINGS}" TIMEOUT 300)
endfunction()

add_conformance_test(host host x86-64.so)
add_conformance_test(host-delayed host x86-64.so WRAP delay,staging,twice)
add_conformance_test(host-minimal host x86-64.so WRAP minimal)

# The plain configurations, with several seeds, are rows of scripts/testing/matrix.py.
if(TARGET gantry_plugin_amdgpu AND TARGET gantry-sim)
  function(add_simulated_test name image)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "MACHINE;SETTINGS")
    string(REGEX MATCH "^gfx[0-9a-f]+" chip "${image}")
    add_conformance_test(amdgpu-${name} amdgpu ${image}.hsaco SETTINGS ${arg_SETTINGS}
                         LAUNCHER $<TARGET_FILE:gantry-sim> amdgpu --devices 2 --arch ${chip}
                                  ${arg_MACHINE} --)
  endfunction()

  add_simulated_test(apu gfx942-v5 MACHINE --apu SETTINGS HSA_XNACK=1)
  add_simulated_test(old-rocr gfx90a-v5 MACHINE --old-rocr --no-peer-access)
  add_simulated_test(cramped gfx90a-v5 SETTINGS LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES=1
                     LIBOMPTARGET_AMDGPU_HSA_QUEUE_SIZE=64
                     LIBOMPTARGET_AMDGPU_NUM_INITIAL_HSA_SIGNALS=0)
  add_simulated_test(in-turn gfx942-v5 SETTINGS LIBOMPTARGET_AMDGPU_HSA_QUEUE_BUSY_TRACKING=0
                     LIBOMPTARGET_AMDGPU_USE_MULTIPLE_SDMA_ENGINES=1
                     LIBOMPTARGET_AMDGPU_HSA_QUEUE_SIZE=8192)
  if(GANTRY_KERNEL_CLANG_V6)
    add_simulated_test(gfx90a-v6 gfx90a-v6 SETTINGS LIBOMPTARGET_AMDGPU_USE_MULTIPLE_SDMA_ENGINES=1)
    add_simulated_test(gfx942-v6 gfx942-v6)
    add_conformance_test(amdgpu-generic amdgpu gfx9-4-generic-v6.hsaco LAUNCHER
                         $<TARGET_FILE:gantry-sim> amdgpu --arch gfx942 --generic-isa --)
    add_conformance_test(amdgpu-generic-radeon amdgpu gfx11-generic-v6.hsaco LAUNCHER
                         $<TARGET_FILE:gantry-sim> amdgpu --arch gfx1100 --generic-isa --)
  endif()
endif()

if(TARGET gantry_plugin_level_zero AND TARGET gantry_sim_level_zero)
  function(add_intel_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "MACHINE;SETTINGS")
    add_conformance_test(level_zero-${name} level_zero spirv64.spv SETTINGS ${arg_SETTINGS}
                         LAUNCHER $<TARGET_FILE:gantry-sim> level_zero ${arg_MACHINE} --)
  endfunction()

  # Most of the suite's copies are too small to reach a copy engine otherwise.
  set(copy_engine GANTRY_LEVEL_ZERO_COPY_ENGINE_BYTES=0)
  add_intel_test(old-driver MACHINE --devices 2 --driver old --no-peer-access --seed 11
                 SETTINGS ${copy_engine})
  add_intel_test(tiles MACHINE --seed 12 SETTINGS GANTRY_LEVEL_ZERO_SUBDEVICES=on)
  add_intel_test(integrated MACHINE --arch skl --seed 13)
  # Only this loader lets the in-order flag through its validation.
  if(EXISTS "${GANTRY_DEPS_DIR}/level-zero/lib/libze_loader.so.1")
    add_intel_test(in-order MACHINE --devices 2 --loader conda --seed 14 SETTINGS ${copy_engine})
  endif()
endif()

# As a card, which cannot use the host's ordinary memory. The plain configurations are rows too.
foreach(driver IN ITEMS intel pocl)
  set(vendors "${GANTRY_DEPS_DIR}/opencl-${driver}/vendors")
  if(TARGET gantry_plugin_opencl AND EXISTS "${vendors}")
    add_conformance_test(opencl-${driver}-discrete opencl spirv64.spv SETTINGS
                         "OCL_ICD_VENDORS=${vendors}" DISGUISE=discrete
                         "OPENCL_LAYERS=$<TARGET_FILE:opencl_disguise>"
                         "POCL_CACHE_DIR=${GANTRY_DEPS_DIR}/test-programs/pocl")
  endif()
endforeach()
