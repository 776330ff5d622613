add_executable(gantry-rtc cache.cpp compile.cpp main.cpp options.cpp steps.cpp workspace.cpp)
target_link_libraries(gantry-rtc PRIVATE gantry_cc_core gantry_common gantry_compiler)
# It only waits for other programs, and optimising it would double the time that it takes to build.
target_compile_options(gantry-rtc PRIVATE -O0)
add_dependencies(gantry-rtc gantry_kernel_language)
