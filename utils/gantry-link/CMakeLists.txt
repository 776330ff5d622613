# Only this program links LLVM, so that nothing in a user's process does.
add_executable(gantry-link main.cpp)
target_link_libraries(gantry-link PRIVATE gantry_driver gantry_passes)
add_dependencies(gantry-cc gantry-link)
add_dependencies(gantry-rtc gantry-link)
