add_subdirectory(common)
add_subdirectory(cuda)
add_subdirectory(host)
