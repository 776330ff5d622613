// All the files as one: LLVM's headers take longer to compile and to lint than they do.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "utils/mend-fortran/generic_pointers.cpp"
#include "utils/mend-fortran/kernels.cpp"
#include "utils/mend-fortran/main.cpp"
#include "utils/mend-fortran/maths.cpp"
#include "utils/mend-fortran/shared_locals.cpp"
// NOLINTEND(bugprone-suspicious-include)
