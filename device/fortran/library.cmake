# What Fortran's kernels have of flang's run-time library, as bitcode for each device, and the host's
# end of their output. The CPU device has flang's own library for all but output and STOP.

set(host_triple ${CMAKE_SYSTEM_PROCESSOR}-pc-linux-gnu)
set(host_flags -fPIC)
set(host_parts statements)
set(gpu_parts allocation assignment characters complex_maths derived_types failure inquiries numbers
    pointers products rearrangements reductions searches special_functions statements temporaries)

# It stays unoptimised, as the code does that it is linked into.
function(gantry_add_fortran_library architecture)
  set(unit "${CMAKE_CURRENT_BINARY_DIR}/fortran-${architecture}.cpp")
  set(output "${files}/${${architecture}_triple}/fortran.bc")
  list(TRANSFORM ARGN REPLACE ".+" "#include \"device/fortran/library/\\0.cpp\"\n" OUTPUT_VARIABLE text)
  string(JOIN "" text ${text})
  file(CONFIGURE OUTPUT "${unit}" CONTENT "${text}")
  file(MAKE_DIRECTORY "${files}/${${architecture}_triple}")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${GANTRY_CLANG_${version}}" --target=${${architecture}_triple} ${common_flags}
            ${${architecture}_flags} -Xclang -disable-llvm-passes -fno-unroll-loops -fwrapv
            -fno-strict-aliasing -fno-math-errno -MD -MF "${unit}.d" -c "${unit}"
            -o "${output}"
    DEPENDS "${unit}"
    DEPFILE "${unit}.d"
    VERBATIM)
  set(fortran_files ${fortran_files} "${output}" PARENT_SCOPE)
endfunction()

add_library(gantry_fortran_host OBJECT fortran/host/statements.cpp)
target_include_directories(gantry_fortran_host PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(gantry_fortran_host PRIVATE -fPIC -g0 -fno-lto -fno-sanitize=all
                       -fno-exceptions -fvisibility=hidden)
set(fortran_files "${files}/fortran_host.o")
add_custom_command(OUTPUT "${fortran_files}"
  COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_OBJECTS:gantry_fortran_host> "${fortran_files}"
  DEPENDS gantry_fortran_host $<TARGET_OBJECTS:gantry_fortran_host>
  VERBATIM)

if(GANTRY_CLANG_${version})
  gantry_add_fortran_library(host ${host_parts})
  foreach(architecture nvptx amdgpu spirv)
    gantry_add_fortran_library(${architecture} ${gpu_parts})
  endforeach()
endif()
add_custom_target(gantry_fortran_library ALL DEPENDS ${fortran_files})
add_dependencies(gantry_device_runtime gantry_fortran_library)
