add_executable(gantry-rtc main.cpp)
target_link_libraries(gantry-rtc PRIVATE gantry_rtc)
add_dependencies(gantry-rtc gantry_compiler_files gantry_kernel_language)
