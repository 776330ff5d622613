# A library of its own, so that its names never shadow ROCm's in an OpenMP program.
add_library(gantry-hip SHARED
  call.cpp copies.cpp devices.cpp events.cpp kernels.cpp memory.cpp modules.cpp native.cpp
  program.cpp registration.cpp registry.cpp rtc.cpp shared_variables.cpp streams.cpp symbols.cpp)
target_include_directories(gantry-hip SYSTEM PRIVATE include
                           "${PROJECT_SOURCE_DIR}/compiler/language/compatibility"
                           $<TARGET_PROPERTY:gantry_runtime,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(gantry-hip PRIVATE omptarget)
target_link_options(gantry-hip PRIVATE "LINKER:-Bsymbolic-functions")
set_target_properties(gantry-hip PROPERTIES SOVERSION 1 INSTALL_RPATH "$ORIGIN")
gantry_seal_library(gantry-hip "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# The headers lie where only those who ask for them look, since ROCm's and CUDA's have their names.
set(folder "${GANTRY_PRIVATE_DIR}/hip")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" include/* cuda/*)
foreach(header IN LISTS headers)
  configure_file(${header} "${folder}/${header}" COPYONLY)
endforeach()
# Those of the kernel language are there too, for compilers that are given only the one folder.
set(language "${PROJECT_SOURCE_DIR}/compiler/language/compatibility")
file(GLOB shared CONFIGURE_DEPENDS RELATIVE "${language}" "${language}/hip/*.h")
foreach(header IN LISTS shared)
  if(NOT include/${header} IN_LIST headers)
    file(CONFIGURE OUTPUT "${folder}/include/${header}"
         CONTENT "#include \"../../../compiler/language/compatibility/${header}\"\n")
  endif()
endforeach()

configure_file(cmake/hip-config.cmake "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cmake/hip/hip-config.cmake"
               COPYONLY)
configure_file(cmake/launcher "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cmake/hip/launcher" COPYONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cmake/hip/hip-config-version.cmake"
                                 VERSION 6.2.0 COMPATIBILITY AnyNewerVersion)
