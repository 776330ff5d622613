#include "compiler/passes/ir/ir.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

namespace gantry::spirv {

using namespace llvm;

namespace {

// As C++ would spell a parameter of this type in a symbol.
std::string mangle(Type* type) {
  if (type->isIntegerTy()) {
    return {"csil"[Log2_32_Ceil(divideCeil(type->getIntegerBitWidth(), CHAR_BIT)) % 4]};
  }
  if (type->isHalfTy()) {
    return "Dh";
  }
  return type->isFloatTy() ? "f" : "d";
}

}  // namespace

bool is_kernel(const Function& function) {
  return function.getCallingConv() == CallingConv::SPIR_KERNEL;
}

std::vector<Function*> kernels(Module& module) {
  std::vector<Function*> found;
  for (Function& function : module) {
    if (is_kernel(function) && !function.isDeclaration()) {
      found.push_back(&function);
    }
  }
  return found;
}

std::vector<CallInst*> calls_of(Function* function) {
  std::vector<CallInst*> calls;
  if (function == nullptr) {
    return calls;
  }
  for (Use& use : function->uses()) {
    if (auto* call = dyn_cast<CallInst>(use.getUser()); call != nullptr && call->isCallee(&use)) {
      calls.push_back(call);
    }
  }
  return calls;
}

FunctionSet reachable_from(Function& root) {
  FunctionSet found = {&root};
  std::vector<Function*> pending = {&root};
  while (!pending.empty()) {
    Function* function = pending.back();
    pending.pop_back();
    for (Instruction& instruction : instructions(function)) {
      for (Value* operand : instruction.operands()) {
        if (auto* next = dyn_cast<Function>(operand); next && found.insert(next).second) {
          pending.push_back(next);
        }
      }
    }
  }
  return found;
}

void replace(Instruction* instruction, Value* value) {
  if (!instruction->use_empty()) {
    instruction->replaceAllUsesWith(value);
  }
  instruction->eraseFromParent();
}

AllocaInst* make_local(IRBuilder<>& builder, Type* type) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Function* append_parameter(Function& function, Type* type) {
  SmallVector<Type*> parameters(function.getFunctionType()->params());
  parameters.push_back(type);
  Function* longer =
      Function::Create(FunctionType::get(function.getReturnType(), parameters, false),
                       function.getLinkage(), function.getAddressSpace(), "", function.getParent());
  longer->copyAttributesFrom(&function);
  longer->takeName(&function);
  longer->splice(longer->begin(), &function);
  for (Argument& argument : function.args()) {
    argument.replaceAllUsesWith(longer->getArg(argument.getArgNo()));
  }
  function.replaceAllUsesWith(longer);
  function.eraseFromParent();
  return longer;
}

CallInst* call_builtin(IRBuilder<>& builder, StringRef name, Type* result,
                       ArrayRef<Value*> arguments) {
  const std::string plain = "__spirv_" + name.str();
  std::string symbol = fmt::format("_Z{}{}", plain.size(), plain);
  SmallVector<Type*> types;
  for (Value* argument : arguments) {
    Type* type = types.emplace_back(argument->getType());
    if (type->isPointerTy()) {
      // The one pointer of a builtin points to the kind of value that it gives or takes.
      Type* pointee = result->isVoidTy() ? arguments.back()->getType() : result;
      type = pointee->isPointerTy() ? builder.getInt8Ty() : pointee;
      symbol += fmt::format("PU3AS{}", types.back()->getPointerAddressSpace());
    }
    symbol += mangle(type);
  }
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol, FunctionType::get(result, types, false));
  CallInst* call = builder.CreateCall(callee, arguments);
  // The flat form's calls have the C convention, which is also what a new function has.
  call->setCallingConv(cast<Function>(callee.getCallee())->getCallingConv());
  return call;
}

std::string describe(const GlobalValue& symbol) {
  SmallVector<StringRef> parts;
  if (Regex("^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l([0-9]+)")
          .match(symbol.getName(), &parts)) {
    return fmt::format("the target region in '{}' at line {}", demangle(parts[1]), parts[2].str());
  }
  // The optimiser names its copies with a suffix.
  return fmt::format("'{}'", demangle(symbol.getName().split('.').first));
}

Status refuse(const GlobalValue& culprit, std::string_view deed) {
  return error(GANTRY_ERROR_UNSUPPORTED, "{} {}, which spirv64 does not support", describe(culprit),
               deed);
}

}  // namespace gantry::spirv
