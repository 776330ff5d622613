# Reads the table of compilers. GANTRY_CLANG_VERSIONS lists the versions, and GANTRY_ROW_<version>
# is the text of a row, to be searched for a feature. gantry-link is built on the first row's LLVM,
# GANTRY_LLVM_VERSION.

set(table "${PROJECT_SOURCE_DIR}/compiler/driver/compilers.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${table}")
file(READ "${table}" text)
string(REGEX MATCHALL "[0-9]+,[ \n]+k[A-Z][A-Za-z |\n]*}" rows "${text}")
set(GANTRY_CLANG_VERSIONS "")
foreach(row IN LISTS rows)
  string(REGEX MATCH "^[0-9]+" version "${row}")
  list(APPEND GANTRY_CLANG_VERSIONS ${version})
  set(GANTRY_ROW_${version} "${row}")
endforeach()
list(GET GANTRY_CLANG_VERSIONS 0 GANTRY_LLVM_VERSION)
