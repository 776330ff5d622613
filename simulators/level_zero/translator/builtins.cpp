// SPIR-V's core instructions that reach us as calls, and the helpers that all lowering uses.
#include <llvm/ADT/StringSwitch.h>

#include <optional>
#include <vector>

#include "simulators/level_zero/translator/lowering.h"

namespace gantry::sim::ze {

using llvm::AtomicRMWInst;
using llvm::Type;
using llvm::Value;

namespace {

constexpr llvm::AtomicOrdering kOrdering = llvm::AtomicOrdering::SequentiallyConsistent;

std::optional<AtomicRMWInst::BinOp> atomic_operation(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<AtomicRMWInst::BinOp>>(name)
      .Cases({"Exchange", "Store"}, AtomicRMWInst::Xchg)
      .Cases({"IAdd", "IIncrement"}, AtomicRMWInst::Add)
      .Cases({"ISub", "IDecrement"}, AtomicRMWInst::Sub)
      .Case("SMin", AtomicRMWInst::Min)
      .Case("SMax", AtomicRMWInst::Max)
      .Case("UMin", AtomicRMWInst::UMin)
      .Case("UMax", AtomicRMWInst::UMax)
      .Case("And", AtomicRMWInst::And)
      .Case("Or", AtomicRMWInst::Or)
      .Case("Xor", AtomicRMWInst::Xor)
      .Case("FAddEXT", AtomicRMWInst::FAdd)
      .Case("FMinEXT", AtomicRMWInst::FMin)
      .Case("FMaxEXT", AtomicRMWInst::FMax)
      .Default(std::nullopt);
}

// The operands are a pointer, a scope, one or two memory semantics, and then the values.
Value* lower_atomic(const Builtin& builtin) {
  llvm::StringRef name = builtin.name;
  if (!name.consume_front("Atomic")) {
    return nullptr;
  }
  Builder& builder = builtin.builder;
  Type* type = name == "Store" ? builtin[3]->getType() : builtin.call.getType();
  auto storage = [&] { return reach(builder, builtin[0], type, abi::Access::kAtomic); };

  if (name == "Load") {
    llvm::LoadInst* load = builder.CreateLoad(type, storage());
    load->setAtomic(kOrdering);
    return load;
  }
  if (name.starts_with("CompareExchange")) {
    Value* outcome =
        builder.CreateAtomicCmpXchg(storage(), builtin[5], builtin[4], {}, kOrdering, kOrdering);
    return builder.CreateExtractValue(outcome, 0);
  }
  if (std::optional<AtomicRMWInst::BinOp> operation = atomic_operation(name)) {
    Value* operand = builtin.call.arg_size() > 3 ? builtin[3] : llvm::ConstantInt::get(type, 1);
    return builder.CreateAtomicRMW(*operation, storage(), operand, {}, kOrdering);
  }
  return nullptr;
}

Value* lower_classification(const Builtin& builtin) {
  Builder& builder = builtin.builder;
  llvm::FPClassTest classes = llvm::StringSwitch<llvm::FPClassTest>(builtin.name)
                                  .Case("IsNan", llvm::fcNan)
                                  .Case("IsInf", llvm::fcInf)
                                  .Case("IsFinite", llvm::fcFinite)
                                  .Case("IsNormal", llvm::fcNormal)
                                  .Default(llvm::fcNone);
  Value* answer = nullptr;
  if (classes != llvm::fcNone) {
    answer = builder.createIsFPClass(builtin[0], classes);
  } else if (builtin.name == "SignBitSet") {
    Type* type = builtin[0]->getType();
    Type* bits = type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()));
    answer = builder.CreateIsNeg(builder.CreateBitCast(builtin[0], bits));
  } else if (builtin.name == "Any" || builtin.name == "All") {
    Value* truths = builder.CreateIsNotNull(builtin[0]);
    answer =
        builtin.name == "Any" ? builder.CreateOrReduce(truths) : builder.CreateAndReduce(truths);
  }
  return answer != nullptr ? builder.CreateZExt(answer, builtin.call.getType()) : nullptr;
}

// The name goes on with the result's type and any decorations, as in ConvertFToS_Rint_sat_rte.
Value* lower_real_to_integer(const Builtin& builtin) {
  bool is_signed = builtin.name.starts_with("ConvertFToS");
  if (!is_signed && !builtin.name.starts_with("ConvertFToU")) {
    return nullptr;
  }
  llvm::Intrinsic::ID rounding = llvm::StringSwitch<llvm::Intrinsic::ID>(builtin.name)
                                     .EndsWith("_rte", llvm::Intrinsic::rint)
                                     .EndsWith("_rtp", llvm::Intrinsic::ceil)
                                     .EndsWith("_rtn", llvm::Intrinsic::floor)
                                     .Default(llvm::Intrinsic::trunc);
  return builtin.builder.CreateIntrinsic(
      builtin.call.getType(), is_signed ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat,
      {builtin.builder.CreateUnaryIntrinsic(rounding, builtin[0])});
}

Value* lower_checked_cast(const Builtin& builtin) {
  Builder& builder = builtin.builder;
  Type* type = builtin.call.getType();
  Value* space =
      call_driver(builder, abi::kSpaceOf, builder.getInt32Ty(), {to_word(builder, builtin[0])});
  Value* fits = builder.CreateICmpEQ(space, builder.getInt32(type->getPointerAddressSpace()));
  return builder.CreateSelect(fits, builder.CreateAddrSpaceCast(builtin[0], type),
                              llvm::Constant::getNullValue(type));
}

Value* lower_core(const Builtin& builtin) {
  Builder& builder = builtin.builder;
  llvm::StringRef name = builtin.name;
  Type* type = builtin.call.getType();

  if (name.starts_with(abi::kVariablePrefix) && type->isIntegerTy()) {
    Value* dimension = builtin.call.arg_empty() ? builder.getInt32(0) : builtin[0];
    return from_word(builder, call_driver(builder, name, builder.getInt64Ty(), {dimension}), type);
  }
  if (name == "MemoryBarrier") {
    return builder.CreateFence(kOrdering);
  }
  if (name.starts_with("ReadClockKHR")) {
    return builder.CreateBitCast(call_driver(builder, abi::kClock, builder.getInt64Ty()), type);
  }
  if (name == "BitCount") {
    Value* count = builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, builtin[0]);
    return builder.CreateZExtOrTrunc(count, type);
  }
  if (name == "BitReverse") {
    return builder.CreateUnaryIntrinsic(llvm::Intrinsic::bitreverse, builtin[0]);
  }
  if (name == "Dot") {
    return builder.CreateFAddReduce(llvm::ConstantFP::getNegativeZero(type),
                                    builder.CreateFMul(builtin[0], builtin[1]));
  }
  if (name.starts_with("GenericCastToPtrExplicit")) {
    return lower_checked_cast(builtin);
  }
  return nullptr;
}

// Each of these gives two halves of a wide result, through a pointer to the caller's own variable.
Value* lower_extended_arithmetic(const Builtin& builtin) {
  auto operation = llvm::StringSwitch<std::optional<llvm::Instruction::BinaryOps>>(builtin.name)
                       .Case("IAddCarry", llvm::Instruction::Add)
                       .Case("ISubBorrow", llvm::Instruction::Sub)
                       .Cases({"UMulExtended", "SMulExtended"}, llvm::Instruction::Mul)
                       .Default(std::nullopt);
  if (!operation) {
    return nullptr;
  }
  Builder& builder = builtin.builder;
  unsigned first = builtin.call.arg_size() - 2;
  Type* half = builtin[first]->getType();
  unsigned bits = half->getScalarSizeInBits();
  auto widen = [&](Value* value) {
    return builder.CreateIntCast(value, half->getWithNewBitWidth(2 * bits),
                                 builtin.name == "SMulExtended");
  };
  Value* wide = builder.CreateBinOp(*operation, widen(builtin[first]), widen(builtin[first + 1]));
  Value* high = builder.CreateTrunc(builder.CreateLShr(wide, bits), half);
  if (*operation == llvm::Instruction::Sub) {
    high = builder.CreateAnd(high, 1);
  }
  Type* pair = first == 0 ? builtin.call.getType() : llvm::StructType::get(half, half);
  Value* result = llvm::PoisonValue::get(pair);
  result = builder.CreateInsertValue(result, builder.CreateTrunc(wide, half), 0);
  result = builder.CreateInsertValue(result, high, 1);
  return first == 0 ? result : builder.CreateStore(result, builtin[0]);
}

void lower_call(llvm::CallInst& call, llvm::StringRef name) {
  Builder builder(&call);
  for (auto* lower : {lower_atomic, lower_core, lower_classification, lower_real_to_integer,
                      lower_extended_arithmetic, lower_opencl, lower_collective}) {
    if (Value* replacement = lower({call, name, builder})) {
      if (!call.getType()->isVoidTy()) {
        call.replaceAllUsesWith(replacement);
      }
      call.eraseFromParent();
      return;
    }
  }
}

}  // namespace

std::string builtin_name(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  size_t length = 0;
  if (name.consume_front("_Z") && !name.consumeInteger(10, length)) {
    name = name.take_front(length);
  }
  return function.isDeclaration() && name.consume_front("__spirv_") ? name.str() : "";
}

void lower_builtins(llvm::Module& module) {
  for (llvm::Function& function : module) {
    std::string name = builtin_name(function);
    if (name.empty()) {
      continue;
    }
    for (llvm::User* user : llvm::to_vector(function.users())) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) {
        lower_call(*call, name);
      }
    }
  }
}

Value* call_driver(Builder& builder, const llvm::Twine& name, Type* result,
                   llvm::ArrayRef<Value*> arguments) {
  std::vector<Type*> types;
  for (Value* argument : arguments) {
    types.push_back(argument->getType());
  }
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name.str(), llvm::FunctionType::get(result, types, false));
  return builder.CreateCall(callee, arguments);
}

Value* read_variable(Builder& builder, llvm::StringRef name) {
  return call_driver(builder, abi::kVariablePrefix + name, builder.getInt64Ty(),
                     {builder.getInt32(0)});
}

Value* reach(Builder& builder, Value* pointer, Value* bytes, abi::Access access) {
  Value* space = builder.getInt32(pointer->getType()->getPointerAddressSpace());
  return call_driver(builder, abi::kReach, builder.getPtrTy(),
                     {to_word(builder, pointer), to_word(builder, bytes), space,
                      builder.getInt32(static_cast<uint32_t>(access))});
}

Value* reach(Builder& builder, Value* pointer, Type* type, abi::Access access) {
  uint64_t bytes = builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type);
  return reach(builder, pointer, builder.getInt64(bytes), access);
}

Value* scratch(Builder& builder, Type* type) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return Builder(&entry, entry.begin()).CreateAlloca(type);
}

Value* spill_words(Builder& builder, llvm::ArrayRef<Value*> words) {
  Value* array = scratch(builder, llvm::ArrayType::get(builder.getInt64Ty(), words.size()));
  for (auto [index, word] : llvm::enumerate(words)) {
    builder.CreateStore(word, builder.CreateConstGEP1_64(builder.getInt64Ty(), array, index));
  }
  return array;
}

Value* to_word(Builder& builder, Value* value, bool is_signed) {
  if (value->getType()->isIntegerTy()) {
    return builder.CreateIntCast(value, builder.getInt64Ty(), is_signed);
  }
  if (value->getType()->isFloatingPointTy()) {
    value = builder.CreateFPCast(value, builder.getDoubleTy());
  }
  return builder.CreateBitOrPointerCast(value, builder.getInt64Ty());
}

Value* from_word(Builder& builder, Value* word, Type* type) {
  if (type->isFloatingPointTy()) {
    return builder.CreateFPCast(builder.CreateBitCast(word, builder.getDoubleTy()), type);
  }
  return type->isPointerTy() ? builder.CreateIntToPtr(word, type) : builder.CreateTrunc(word, type);
}

Value* per_element(Builder& builder, Type* type, llvm::function_ref<Value*(unsigned)> scalar) {
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (vector == nullptr) {
    return scalar(0);
  }
  Value* result = llvm::PoisonValue::get(type);
  for (unsigned index = 0; index < vector->getNumElements(); ++index) {
    result = builder.CreateInsertElement(result, scalar(index), index);
  }
  return result;
}

Value* element(Builder& builder, Value* value, unsigned index) {
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index) : value;
}

}  // namespace gantry::sim::ze
