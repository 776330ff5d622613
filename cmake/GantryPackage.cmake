# CPack reads this once for each kind of package. A tarball unpacks to one folder, anywhere.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/gantry)
endif()
