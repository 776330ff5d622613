# Only this program links LLVM, so that nothing in a user's process does.
add_executable(gantry-link main.cpp)
target_link_libraries(gantry-link PRIVATE gantry_driver gantry_passes)
# Once installed, it must still find an LLVM that lies outside the system's folders.
set_target_properties(gantry-link PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(gantry-cc gantry-link)
add_dependencies(gantry-rtc gantry-link)
