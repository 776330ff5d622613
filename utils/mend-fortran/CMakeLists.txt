# The step between flang's front end and its optimiser, for GPUs.
gantry_add_llvm_tool(mend-fortran clang-22 unit.cpp)
