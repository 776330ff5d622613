add_subdirectory(unit)
add_subdirectory(gantry-cc)
add_subdirectory(lit)
add_subdirectory(wrapper)
