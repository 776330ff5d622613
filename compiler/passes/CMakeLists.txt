# An object library, since nothing but its own registration refers to a pass.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/compiler/passes/host/[^/]+$")
add_library(gantry_passes OBJECT ${sources})
target_link_libraries(gantry_passes PUBLIC gantry_compiler PRIVATE gantry_llvm)
# Its time is spent inside LLVM's library, so optimising it would only slow the build.
target_compile_options(gantry_passes PRIVATE -O0 -g0)
# Even where Gantry is fetched: LLVM's headers take far longer to compile than any pass does.
target_precompile_headers(gantry_passes PRIVATE ${GANTRY_COMMON_HEADERS}
  <llvm/ADT/SetVector.h> <llvm/Analysis/LoopInfo.h> <llvm/Analysis/ValueTracking.h>
  <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h> <llvm/Transforms/Utils/BasicBlockUtils.h> <llvm/Transforms/Utils/Cloning.h>
  <llvm/Transforms/Utils/Local.h> <llvm/Transforms/Utils/ModuleUtils.h>)
