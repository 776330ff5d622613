add_subdirectory(unit)
add_subdirectory(gantry-cc)
