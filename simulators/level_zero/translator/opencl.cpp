// The OpenCL.std instructions: maths, integer functions and printf.
#include <llvm/ADT/StringSwitch.h>

#include <vector>

#include "simulators/level_zero/translator/lowering.h"

namespace gantry::sim::ze {
namespace {

using llvm::Type;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

unsigned element_count(const Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 1;
}

Value* lower_printf(const Builtin& builtin) {
  Builder& builder = builtin.builder;
  std::vector<Value*> words;
  for (Value* argument : llvm::drop_begin(builtin.call.args())) {
    for (unsigned index = 0; index < element_count(argument->getType()); ++index) {
      words.push_back(to_word(builder, element(builder, argument, index)));
    }
  }
  return call_driver(
      builder, abi::kPrintf, builder.getInt32Ty(),
      {to_word(builder, builtin[0]), spill_words(builder, words), builder.getInt64(words.size())});
}

intrinsic::ID same_intrinsic(llvm::StringRef name) {
  return llvm::StringSwitch<intrinsic::ID>(name)
      .Case("s_min", intrinsic::smin)
      .Case("s_max", intrinsic::smax)
      .Case("u_min", intrinsic::umin)
      .Case("u_max", intrinsic::umax)
      .Case("s_add_sat", intrinsic::sadd_sat)
      .Case("u_add_sat", intrinsic::uadd_sat)
      .Case("s_sub_sat", intrinsic::ssub_sat)
      .Case("u_sub_sat", intrinsic::usub_sat)
      .Case("popcount", intrinsic::ctpop)
      .Cases({"fma", "mad"}, intrinsic::fma)
      .Case("fabs", intrinsic::fabs)
      .Case("copysign", intrinsic::copysign)
      .Case("sqrt", intrinsic::sqrt)
      .Default(intrinsic::not_intrinsic);
}

// Those that come as a pair, s_NAME and u_NAME.
Value* lower_signed_or_not(const Builtin& builtin, llvm::StringRef name, bool is_signed) {
  Builder& builder = builtin.builder;
  Type* type = builtin.call.getType();
  unsigned bits = type->getScalarSizeInBits();
  auto least = [&](Value* a, Value* b) {
    return builder.CreateBinaryIntrinsic(is_signed ? intrinsic::smin : intrinsic::umin, a, b);
  };
  auto most = [&](Value* a, Value* b) {
    return builder.CreateBinaryIntrinsic(is_signed ? intrinsic::smax : intrinsic::umax, a, b);
  };
  auto wide = [&](unsigned index) {
    return builder.CreateIntCast(builtin[index], type->getWithNewBitWidth(2 * bits), is_signed);
  };

  if (name == "abs") {
    return most(builtin[0], is_signed ? builder.CreateNeg(builtin[0]) : builtin[0]);
  }
  if (name == "abs_diff") {
    return builder.CreateSub(most(builtin[0], builtin[1]), least(builtin[0], builtin[1]));
  }
  if (name == "clamp") {
    return least(most(builtin[0], builtin[1]), builtin[2]);
  }
  if (name == "hadd" || name == "rhadd") {
    Value* rounding = llvm::ConstantInt::get(type->getWithNewBitWidth(2 * bits), name == "rhadd");
    Value* sum = builder.CreateAdd(builder.CreateAdd(wide(0), wide(1)), rounding);
    return builder.CreateTrunc(builder.CreateLShr(sum, 1), type);
  }
  Value* product = nullptr;
  if (name == "mul_hi" || name == "mad_hi") {
    product = builder.CreateLShr(builder.CreateMul(wide(0), wide(1)), bits);
    product = builder.CreateTrunc(product, type);
  } else if (name == "mul24" || name == "mad24") {
    product = builder.CreateMul(builtin[0], builtin[1]);
  }
  return product != nullptr && name.starts_with("mad") ? builder.CreateAdd(product, builtin[2])
                                                       : product;
}

Value* lower_integer(const Builtin& builtin, llvm::StringRef name) {
  Builder& builder = builtin.builder;
  if (name == "clz" || name == "ctz") {
    return builder.CreateBinaryIntrinsic(name == "clz" ? intrinsic::ctlz : intrinsic::cttz,
                                         builtin[0], builder.getFalse());
  }
  if (name == "rotate") {
    return builder.CreateIntrinsic(builtin.call.getType(), intrinsic::fshl,
                                   {builtin[0], builtin[0], builtin[1]});
  }
  if (name.starts_with("s_") || name.starts_with("u_")) {
    return lower_signed_or_not(builtin, name.drop_front(2), name.starts_with("s_"));
  }
  return nullptr;
}

// The driver computes in double, which is well within OpenCL's bounds for the narrower types.
Value* lower_maths_element(const Builtin& builtin, llvm::StringRef name, unsigned index) {
  Builder& builder = builtin.builder;
  auto widened = [&](Type* type) {
    return type->isFloatingPointTy() ? builder.getDoubleTy() : type;
  };
  auto convert = [&](Value* value, Type* type) {
    return type->isFloatingPointTy() ? builder.CreateFPCast(value, type) : value;
  };
  Type* result_type = builtin.call.getType()->getScalarType();
  bool second_is_integer = name == "frexp" || name == "lgamma_r" || name == "remquo";
  Type* second_type = second_is_integer ? builder.getInt32Ty() : result_type;

  Value* second_result = nullptr;
  std::vector<Value*> arguments;
  for (Value* argument : builtin.call.args()) {
    if (argument->getType()->isPointerTy()) {
      second_result = builder.CreateConstGEP1_32(second_type, argument, index);
      arguments.push_back(scratch(builder, widened(second_type)));
    } else {
      Value* scalar = element(builder, argument, index);
      arguments.push_back(convert(scalar, widened(scalar->getType())));
    }
  }
  Value* result = call_driver(builder, abi::kMathsPrefix + name, widened(result_type), arguments);
  if (second_result != nullptr) {
    Value* value = convert(builder.CreateLoad(widened(second_type), arguments.back()), second_type);
    builder.CreateStore(value, reach(builder, second_result, second_type, abi::Access::kWrite));
  }
  return convert(result, result_type);
}

}  // namespace

Value* lower_opencl(const Builtin& builtin) {
  llvm::StringRef name = builtin.name;
  if (!name.consume_front(abi::kMathsPrefix)) {
    return nullptr;
  }
  if (name == "printf") {
    return lower_printf(builtin);
  }
  if (!name.consume_front("native_")) {
    name.consume_front("half_");
  }
  Builder& builder = builtin.builder;
  Type* type = builtin.call.getType();
  if (intrinsic::ID id = same_intrinsic(name); id != intrinsic::not_intrinsic) {
    return builder.CreateIntrinsic(type, id, llvm::SmallVector<Value*>(builtin.call.args()));
  }
  if (name == "nan") {
    return llvm::ConstantFP::getNaN(type);
  }
  if (name == "prefetch") {
    return builtin[0];
  }
  if (!builtin[0]->getType()->isFPOrFPVectorTy() || type->isVoidTy()) {
    return lower_integer(builtin, name);
  }
  // These two depend on the precision.
  std::string full_name = name.str();
  if ((name == "nextafter" || name == "fract") && !type->getScalarType()->isDoubleTy()) {
    full_name += type->getScalarType()->isFloatTy() ? ".float" : ".half";
  }
  return per_element(builder, type, [&](unsigned index) {
    return lower_maths_element(builtin, full_name, index);
  });
}

}  // namespace gantry::sim::ze
