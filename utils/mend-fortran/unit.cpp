// All the files as one: LLVM's headers take longer to compile and to lint than they do.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "compiler/passes/fortran/generic_pointers.cpp"
#include "compiler/passes/fortran/kernels.cpp"
#include "compiler/passes/fortran/maths.cpp"
#include "compiler/passes/fortran/shared_locals.cpp"
#include "utils/mend-fortran/main.cpp"
// NOLINTEND(bugprone-suspicious-include)
