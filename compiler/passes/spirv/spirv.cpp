#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;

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

ArrayType* plain_storage(LLVMContext& context, uint64_t bytes, Align alignment) {
  bytes = std::max<uint64_t>(bytes, 1);
  const uint64_t width = commonAlignment(std::min(alignment, Align(8)), bytes).value();
  return ArrayType::get(IntegerType::get(context, width * CHAR_BIT), bytes / width);
}

Status refuse(const GlobalValue& culprit, std::string_view deed, std::string_view way_round) {
  return error(GANTRY_ERROR_UNSUPPORTED, "{} {}, which spirv64 does not support{}{}",
               describe(culprit), deed, way_round.empty() ? "" : "; ", way_round);
}

}  // namespace gantry::passes
