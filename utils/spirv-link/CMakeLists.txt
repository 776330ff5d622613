# The link step for spirv64.
gantry_add_llvm_tool(spirv-link clang-22/spirv64-intel main.cpp unit.cpp)
