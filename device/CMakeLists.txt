# The device runtime, as bitcode for each architecture. The clang of gantry-link's LLVM builds it,
# and it serves the programs of every version.

set(sources
  base/base.cpp
  libc/atomics.cpp
  libc/failure.cpp
  libc/fortran_output.cpp
  libc/heap.cpp
  libc/host_call.cpp
  libc/libc.cpp
  libc/locals.cpp
  libc/output.cpp
  libc/strings.cpp
  openmp/allocators.cpp
  openmp/device_uids.cpp
  openmp/dispatched_loops.cpp
  openmp/doacross.cpp
  openmp/error_directive.cpp
  openmp/extensions.cpp
  openmp/kernel.cpp
  openmp/locks.cpp
  openmp/parallel.cpp
  openmp/queries.cpp
  openmp/reductions.cpp
  openmp/static_loops.cpp
  openmp/synchronization.cpp
  openmp/task.cpp
  openmp/task_state.cpp
  openmp/tasks.cpp
  openmp/team.cpp
  openmp/unfinished_tasks.cpp
  openmp/workers.cpp)

# Not -ffreestanding: that stops the runtime's functions from being inlined into kernels.
set(common_flags -std=c++20 -O2 -flto -nogpulib -nostdlibinc -fno-exceptions -fno-rtti
    -fconvergent-functions -fvisibility=hidden -Wall -Wextra -Wshadow
    -Wno-missing-field-initializers "-I${PROJECT_SOURCE_DIR}")
if(PROJECT_IS_TOP_LEVEL)
  list(APPEND common_flags -Werror)
endif()

set(nvptx_triple nvptx64-nvidia-cuda)
set(nvptx_flags -march=sm_70 --cuda-feature=+ptx63 -Wno-unknown-cuda-version)
set(amdgpu_triple amdgcn-amd-amdhsa)
# The records that kernels share with the host lie in fine-grained memory.
set(amdgpu_flags -Xclang -mcode-object-version=none -fatomic-fine-grained-memory)
set(spirv_triple spirv64-intel)
# The folder itself, since its parents hold the host's C library.
set(spirv_flags -isystem "${GANTRY_SPIRV_INCLUDE_DIR}/spirv/unified1")

# One translation unit, so that the small functions are inlined here and not in every program's link.
# Further arguments are further sources.
function(gantry_add_device_bitcode architecture output)
  cmake_path(GET output STEM stem)
  set(unit "${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp")
  set(includes arch/${architecture}.cpp ${sources} ${ARGN})
  list(TRANSFORM includes REPLACE ".+" "#include \"device/\\0\"\n")
  string(JOIN "" text ${includes})
  file(CONFIGURE OUTPUT "${unit}" CONTENT "${text}")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${GANTRY_CLANG_${GANTRY_LLVM_VERSION}}" --target=${${architecture}_triple}
            ${common_flags} ${${architecture}_flags} -MD -MF "${output}.d" -c "${unit}" -o "${output}"
    DEPENDS "${unit}"
    DEPFILE "${output}.d"
    VERBATIM)
endfunction()

set(version ${GANTRY_LLVM_VERSION})
set(files "${GANTRY_PRIVATE_DIR}/clang-${version}")
find_program(GANTRY_CLANG_${version} clang-${version})
set(archives "")
if(GANTRY_CLANG_${version})
  find_program(GANTRY_AR_${version} llvm-ar-${version} REQUIRED)
  foreach(architecture nvptx amdgpu)
    set(bitcode "${CMAKE_CURRENT_BINARY_DIR}/${architecture}-${version}.bc")
    set(folder "${files}/${${architecture}_triple}")
    gantry_add_device_bitcode(${architecture} "${bitcode}")
    add_custom_command(OUTPUT "${folder}/libompdevice.a"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND "${GANTRY_AR_${version}}" rcs "${folder}/libompdevice.a" "${bitcode}"
      DEPENDS "${bitcode}"
      VERBATIM)
    list(APPEND archives "${folder}/libompdevice.a")
  endforeach()

  file(MAKE_DIRECTORY "${files}/${spirv_triple}")
  gantry_add_device_bitcode(spirv "${files}/${spirv_triple}/runtime.bc" arch/spirv_maths.cpp)
  list(APPEND archives "${files}/${spirv_triple}/runtime.bc")
endif()

add_custom_target(gantry_device_runtime ALL DEPENDS ${archives})

include(fortran/library.cmake)
