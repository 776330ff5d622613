add_subdirectory(gantry-cc)
add_subdirectory(gantry-info)
add_subdirectory(gantry-sim)
add_subdirectory(spirv-link)
