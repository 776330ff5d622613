add_subdirectory(common)
add_subdirectory(amdgpu)
add_subdirectory(cuda)
add_subdirectory(host)
