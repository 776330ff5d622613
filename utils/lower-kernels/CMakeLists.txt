# The middle step of run-time compilation.
gantry_add_llvm_tool(lower-kernels compiler unit.cpp)
target_link_libraries(lower-kernels PRIVATE gantry_compiler)
add_dependencies(gantry-rtc lower-kernels)
