# The targets that a user's project links, whether Gantry is installed or fetched.
#
#   Gantry::offload  compiles and links OpenMP offload code, for GANTRY_OFFLOAD_ARCH
#   Gantry::api      gantry.h and the library, for code that offloads nothing itself
#   Gantry::plugin   plugin.h, for a plugin

set(gantry_default_arch native)
if(NOT "$ENV{GANTRY_OFFLOAD_ARCH}" STREQUAL "")
  set(gantry_default_arch "$ENV{GANTRY_OFFLOAD_ARCH}")
endif()
set(GANTRY_OFFLOAD_ARCH "${gantry_default_arch}" CACHE STRING
    "The devices to build for: host, native, spirv64, or chips such as sm_90 and gfx90a")

# gantry-cc alone knows which options clang needs, and writes them to a response file. Its name
# changes with them, so that objects are compiled again.
function(gantry_write_flags result prefix compiler architectures step builders)
  set(command "${CMAKE_COMMAND}" -E env "GANTRY_CLANG=${compiler}" "${prefix}/bin/gantry-cc"
              "--offload-arch=${architectures}" -O3 --gantry-flags=${step})
  string(MD5 digest "${command}")
  set(file "${CMAKE_BINARY_DIR}/CMakeFiles/gantry-${step}-${digest}.rsp")
  set(${result} "@${file}" PARENT_SCOPE)
  if(NOT builders)
    execute_process(COMMAND ${command} OUTPUT_FILE "${file}" ERROR_VARIABLE complaint
                    RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "Gantry::offload, for GANTRY_OFFLOAD_ARCH=${architectures}: ${complaint}")
    endif()
  elseif(NOT TARGET gantry-flags-${digest})
    add_custom_command(OUTPUT "${file}" COMMAND ${command} > "${file}.new"
                       COMMAND "${CMAKE_COMMAND}" -E rename "${file}.new" "${file}"
                       DEPENDS gantry-cc VERBATIM)
    add_custom_target(gantry-flags-${digest} DEPENDS "${file}")
    add_dependencies(Gantry::offload gantry-flags-${digest})
  endif()
endfunction()

function(gantry_add_offload_flags language prefix builders)
  set(compiler "${CMAKE_${language}_COMPILER}")
  string(REPLACE ";" "," architectures "${GANTRY_OFFLOAD_ARCH}")
  if(compiler MATCHES "/gantry-(cc|c\\+\\+|flang)$")
    set(compile "--offload-arch=${architectures}")
    set(link "${compile}")
  elseif(CMAKE_${language}_COMPILER_ID STREQUAL Clang)
    gantry_write_flags(compile "${prefix}" "${compiler}" "${architectures}" compile "${builders}")
    gantry_write_flags(link "${prefix}" "${compiler}" "${architectures}" link "${builders}")
  else()
    set(wanted "clang 19 or 22, or gantry-cc and gantry-c++")
    if(language STREQUAL Fortran)
      set(wanted gantry-flang)
    endif()
    # Only a target that uses this language meets it, as an option that its compiler refuses.
    message(STATUS "Gantry::offload cannot be used from ${language}: ${compiler} is not ${wanted}")
    set(compile "--Gantry-offload-needs-clang-or-gantry-flang-as-the-compiler")
    set(link "${compile}")
  endif()
  string(REPLACE "," "$<COMMA>" compile "${compile}")
  string(REPLACE "," "$<COMMA>" link "${link}")
  target_compile_options(Gantry::offload INTERFACE "$<$<COMPILE_LANGUAGE:${language}>:${compile}>")
  target_link_options(Gantry::offload INTERFACE "$<$<LINK_LANGUAGE:${language}>:${link}>")
endfunction()

# `prefix` holds bin, include and lib. The targets after BUILT_BY fill it, if it is a build folder.
function(gantry_define_targets prefix)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" BUILT_BY)
  foreach(name offload api plugin)
    add_library(Gantry::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(Gantry::${name} INTERFACE "${prefix}/include")
  endforeach()
  if(arg_BUILT_BY)
    target_link_libraries(Gantry::api INTERFACE omptarget)
    add_dependencies(Gantry::api ${arg_BUILT_BY})
    add_dependencies(Gantry::offload ${arg_BUILT_BY})
  else()
    target_link_libraries(Gantry::api INTERFACE "${prefix}/lib/libomptarget.so")
  endif()

  foreach(language C CXX Fortran)
    if(CMAKE_${language}_COMPILER_LOADED)
      gantry_add_offload_flags(${language} "${prefix}" "${arg_BUILT_BY}")
    endif()
  endforeach()
endfunction()
