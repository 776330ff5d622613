add_library(nvptx_link_core STATIC "${PROJECT_SOURCE_DIR}/compiler/driver/link/whole_program.cpp")
target_link_libraries(nvptx_link_core PUBLIC gantry_driver)

# clang looks for this name in the folder that gantry-cc gives it.
add_executable(nvptx-link main.cpp)
target_link_libraries(nvptx-link PRIVATE nvptx_link_core)
set_target_properties(nvptx-link PROPERTIES OUTPUT_NAME clang-nvlink-wrapper
                      RUNTIME_OUTPUT_DIRECTORY "${GANTRY_PRIVATE_DIR}/clang-22/nvptx64-nvidia-cuda")
