# cmake --install, and CPack's .deb and tarball. The prefix is laid out as the build folder is, and
# each part finds the others relative to itself, so it can be moved.

# In a folder that the dynamic linker searches, the library would hide LLVM's from every program.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT AND PROJECT_IS_TOP_LEVEL)
  set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE /opt/gantry)
endif()

install(TARGETS omptarget gantry-hip LIBRARY DESTINATION lib)
install(DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cmake/hip" DESTINATION lib/cmake
        USE_SOURCE_PERMISSIONS)
install(FILES ${GANTRY_LIBRARY_LINKS} DESTINATION lib)
if(GANTRY_HAS_OWN_LIBOMP)
  install(FILES "${GANTRY_LIBOMP}" DESTINATION lib)
  set_target_properties(omptarget PROPERTIES INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
endif()
install(DIRECTORY include/gantry DESTINATION include)
install(DIRECTORY docs examples DESTINATION share/doc/gantry)
install(FILES README.md DESTINATION share/doc/gantry)

install(TARGETS gantry-cc gantry-hipcc gantry-info gantry-rtc gantry-run RUNTIME DESTINATION bin)
install(FILES "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gantry-c++"
              "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gantry-flang" DESTINATION bin)
foreach(tool gantry-link gantry-sim)
  if(TARGET ${tool})
    install(TARGETS ${tool} RUNTIME DESTINATION bin)
  endif()
endforeach()

# Plugins, device runtimes, the compilers' files and the simulators.
install(DIRECTORY "${GANTRY_PRIVATE_DIR}" DESTINATION lib USE_SOURCE_PERMISSIONS
        PATTERN amdgcn-bitcode EXCLUDE PATTERN "*.d" EXCLUDE)
file(GLOB amd_maths "${GANTRY_PRIVATE_DIR}/amdgcn-bitcode/*.bc")
install(FILES ${amd_maths} DESTINATION lib/gantry/amdgcn-bitcode)

# For the authors of plugins.
if(TARGET conformance)
  install(PROGRAMS $<TARGET_FILE:conformance> DESTINATION bin RENAME gantry-conformance)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/test/kernels/" DESTINATION share/gantry/conformance)
  install(FILES test/conformance/kernels.c DESTINATION share/gantry/conformance)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/GantryConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/GantryConfig.cmake cmake/GantryTargets.cmake
              "${PROJECT_BINARY_DIR}/GantryConfigVersion.cmake" DESTINATION lib/cmake/Gantry)

function(gantry_install_pkg_config name description cflags libs)
  configure_file(cmake/gantry.pc.in "${name}.pc" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION lib/pkgconfig)
endfunction()

foreach(version IN LISTS GANTRY_CLANG_VERSIONS)
  set(name gantry-clang-${version})
  if(version EQUAL GANTRY_LLVM_VERSION)
    set(name gantry)
  endif()
  set(config "--config=\${libdir}/gantry/clang-${version}.cfg")
  gantry_install_pkg_config(${name} "OpenMP offload with clang ${version}" ${config} ${config})
endforeach()
gantry_install_pkg_config(gantry-api "Gantry's C API and plugin table, for any compiler"
                          "-I\${includedir}" "-L\${libdir} -Wl,-rpath,\${libdir} -lomptarget")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_NAME gantry)
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenMP offload runtime for AMD, Intel and NVIDIA GPUs")
  set(CPACK_PACKAGE_DESCRIPTION "A drop-in libomptarget for clang 19 and 22, under /opt/gantry.")
  set(CPACK_PACKAGE_CONTACT "The Gantry project")
  set(CPACK_PACKAGE_FILE_NAME "gantry-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_SOURCE_DIR}/cmake/GantryPackage.cmake")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libstdc++6 (>= 12), libomp5-19 | libomp5")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, clang-tools-22, lld-22, llvm-22")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-19, flang-22, libhsa-runtime64-1, libze1, ocl-icd-libopencl1")
  include(CPack)
endif()
