add_subdirectory(common)
add_subdirectory(hsa)
add_subdirectory(level_zero)
