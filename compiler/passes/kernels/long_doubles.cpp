// Computes `long double` as `double`, as CUDA and HIP do.
//
// Clang has been told to give the type the host's layout, so that a structure which has one means
// the same on both sides. No GPU has that format, so a kernel cannot keep one in memory.
#include <llvm/ADT/StringSet.h>

#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

bool is_long_double(const Value* value) {
  return value->getType()->isX86_FP80Ty();
}

bool holds_long_double(const Type* type) {
  return type->isX86_FP80Ty() || any_of(type->subtypes(), holds_long_double);
}

bool involves_long_double(const Instruction* instruction) {
  return holds_long_double(instruction->getType()) ||
         any_of(instruction->operand_values(),
                [](const Value* operand) { return holds_long_double(operand->getType()); });
}

// Clang may pass a union as the long double in it, and so lose the last bytes of its other members.
bool has_structure_with_one(Function& function) {
  return any_of(all<AllocaInst>(function), [](const AllocaInst* local) {
    return local->getAllocatedType()->isStructTy() && holds_long_double(local->getAllocatedType());
  });
}

// The value is in no memory and in no function's signature, so its type is free to change.
bool is_temporary(const Instruction* instruction) {
  const bool is_arithmetic =
      isa<BinaryOperator, UnaryOperator, FCmpInst, SelectInst, PHINode>(instruction) ||
      (isa<CastInst>(instruction) && !isa<BitCastInst>(instruction)) ||
      isa<IntrinsicInst>(instruction);
  return is_arithmetic && none_of(instruction->operand_values(), [](const Value* operand) {
           return is_long_double(operand) ? isa<Argument>(operand)
                                          : holds_long_double(operand->getType());
         });
}

void narrow(const std::vector<Instruction*>& temporaries) {
  for (Instruction* instruction : temporaries) {
    IRBuilder<> builder(instruction->getContext());
    for (Use& operand : instruction->operands()) {
      if (isa<Constant>(operand) && is_long_double(operand)) {
        operand.set(builder.CreateFPTrunc(operand, builder.getDoubleTy()));
      }
    }
    if (is_long_double(instruction)) {
      instruction->mutateType(builder.getDoubleTy());
    }
  }
  for (Instruction* instruction : temporaries) {
    IRBuilder<> builder(instruction);
    if (auto* call = dyn_cast<IntrinsicInst>(instruction)) {
      replace(call, builder.CreateIntrinsic(call->getType(), call->getIntrinsicID(),
                                            to_vector_of<Value*>(call->args())));
    } else if (isa<FPExtInst, FPTruncInst>(instruction)) {
      replace(instruction,
              builder.CreateFPCast(instruction->getOperand(0), instruction->getType()));
    }
  }
}

Status refusal_of(const Function& function) {
  return error(GANTRY_ERROR_COMPILATION,
               "{} has a long double in memory or as an argument, where the device cannot read the "
               "host's format; use double",
               describe(function));
}

// False if the function has some that are not temporaries.
Result<bool> try_to_narrow(Function& function) {
  if (has_structure_with_one(function)) {
    return refusal_of(function);
  }
  GANTRY_TRY(run_llvm_passes(function, "sroa"));
  std::vector<Instruction*> involved = all(function);
  std::erase_if(involved, std::not_fn(involves_long_double));
  if (!all_of(involved, is_temporary)) {
    return false;
  }
  narrow(involved);
  return true;
}

// Arguments, results and what references name may all be temporaries once a function is inlined.
Status narrow_long_doubles(Module& module) {
  StringSet<> inlined;
  while (true) {
    const size_t inlined_before = inlined.size();
    const Function* unsolved = nullptr;
    for (Function& function : module) {
      if (none_of(all(function), involves_long_double)) {
        continue;
      }
      GANTRY_ASSIGN(const bool is_done, try_to_narrow(function));
      unsolved = is_done ? unsolved : &function;
      if (!is_done && !is_kernel(function) && !is_recursive(function)) {
        inline_always(function);
        inlined.insert(function.getName());
      }
    }
    if (unsolved == nullptr) {
      return {};
    }
    if (inlined.size() == inlined_before) {
      return refusal_of(*unsolved);
    }
    GANTRY_TRY(run_llvm_passes(module, "always-inline,globaldce"));
  }
}
GANTRY_PASS("narrow-long-doubles", narrow_long_doubles);

}  // namespace
}  // namespace gantry::passes
