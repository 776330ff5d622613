add_subdirectory(gantry-cc)
