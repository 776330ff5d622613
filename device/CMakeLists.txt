# The device runtime, as bitcode for each version of clang and each architecture. A version cannot
# use another's, so each builds its own, and one that is not installed is left out.

set(sources
  base/base.cpp
  libc/failure.cpp
  libc/heap.cpp
  libc/libc.cpp
  libc/output.cpp
  libc/strings.cpp
  openmp/allocators.cpp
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
  openmp/task_state.cpp
  openmp/tasks.cpp
  openmp/team.cpp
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
set(amdgpu_flags -Xclang -mcode-object-version=none)
set(spirv_triple spirv64-intel)
# The folder itself, since its parents hold the host's C library.
set(spirv_flags -isystem "${GANTRY_SPIRV_INCLUDE_DIR}/spirv/unified1")
set(fortran_sources fortran/library.cpp fortran/loops.cpp)

# One translation unit, so that the small functions are inlined here and not in every program's link.
# Further arguments are further sources.
function(gantry_add_device_bitcode clang architecture output)
  cmake_path(GET output STEM stem)
  set(unit "${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp")
  set(includes arch/${architecture}.cpp ${sources} ${ARGN})
  list(TRANSFORM includes REPLACE ".+" "#include \"device/\\0\"\n")
  string(JOIN "" text ${includes})
  file(CONFIGURE OUTPUT "${unit}" CONTENT "${text}")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${clang}" --target=${${architecture}_triple} ${common_flags} ${${architecture}_flags}
            -MD -MF "${output}.d" -c "${unit}" -o "${output}"
    DEPENDS "${unit}"
    DEPFILE "${output}.d"
    VERBATIM)
endfunction()

function(gantry_add_device_archive ar archive)
  get_filename_component(folder "${archive}" DIRECTORY)
  add_custom_command(OUTPUT "${archive}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${ar}" rcs "${archive}" ${ARGN}
    DEPENDS ${ARGN}
    VERBATIM)
  set(archives ${archives} "${archive}" PARENT_SCOPE)
endfunction()

set(archives "")
foreach(version IN LISTS GANTRY_CLANG_VERSIONS)
  find_program(GANTRY_CLANG_${version} clang-${version})
  if(NOT GANTRY_CLANG_${version})
    continue()
  endif()
  find_program(GANTRY_AR_${version} llvm-ar-${version} REQUIRED)
  set(clang "${GANTRY_CLANG_${version}}")
  set(ar "${GANTRY_AR_${version}}")
  set(files "${GANTRY_PRIVATE_DIR}/clang-${version}")

  # The records that kernels share with the host lie in fine-grained memory. A clang without this
  # option assumes so.
  list(REMOVE_ITEM amdgpu_flags -fatomic-fine-grained-memory)
  if(GANTRY_ROW_${version} MATCHES kAmdDefaults)
    list(APPEND amdgpu_flags -fatomic-fine-grained-memory)
  endif()
  set(more_sources "")
  if(GANTRY_ROW_${version} MATCHES kFortran)
    set(more_sources ${fortran_sources})
  endif()

  set(objects "")
  foreach(architecture nvptx amdgpu)
    set(stem "${CMAKE_CURRENT_BINARY_DIR}/${architecture}-${version}")
    set(triple ${${architecture}_triple})
    gantry_add_device_bitcode("${clang}" ${architecture} "${stem}.bc" ${more_sources})
    if(GANTRY_ROW_${version} MATCHES kGantryLink)
      gantry_add_device_archive("${ar}" "${files}/${triple}/libompdevice.a" "${stem}.bc")
      continue()
    endif()
    # Clang's own link takes one archive of empty host objects, each with one triple's bitcode in it.
    find_program(GANTRY_PACKAGER_${version} clang-offload-packager-${version} REQUIRED)
    add_custom_command(OUTPUT "${stem}.o"
      COMMAND "${GANTRY_PACKAGER_${version}}" -o "${stem}.package"
              "--image=file=${architecture}-${version}.bc,triple=${triple},arch=generic,kind=openmp"
      COMMAND "${clang}" -c -x c /dev/null -Xclang "-fembed-offload-object=${stem}.package"
              -o "${stem}.o"
      DEPENDS "${stem}.bc"
      BYPRODUCTS "${stem}.package"
      VERBATIM)
    list(APPEND objects "${stem}.o")
  endforeach()
  if(objects)
    gantry_add_device_archive("${ar}" "${files}/libomptarget.devicertl.a" ${objects})
  endif()

  if(GANTRY_ROW_${version} MATCHES kSpirv)
    file(MAKE_DIRECTORY "${files}/${spirv_triple}")
    gantry_add_device_bitcode("${clang}" spirv "${files}/${spirv_triple}/runtime.bc"
                              arch/spirv_maths.cpp)
    list(APPEND archives "${files}/${spirv_triple}/runtime.bc")
  endif()
endforeach()

add_library(gantry_device_runtime_cpu STATIC fortran/cpu.cpp)
set_target_properties(gantry_device_runtime_cpu PROPERTIES OUTPUT_NAME ompdevice-cpu
                      ARCHIVE_OUTPUT_DIRECTORY "${GANTRY_PRIVATE_DIR}/clang-${GANTRY_LLVM_VERSION}")
target_compile_options(gantry_device_runtime_cpu PRIVATE -fno-exceptions -fno-sanitize=all)

add_custom_target(gantry_device_runtime ALL DEPENDS ${archives})
add_dependencies(gantry_device_runtime gantry_device_runtime_cpu)
