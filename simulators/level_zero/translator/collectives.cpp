// Barriers, shuffles, votes and reductions, each as one or two abi::Collective.
#include <llvm/ADT/StringSwitch.h>

#include <optional>

#include "simulators/level_zero/translator/lowering.h"

namespace gantry::sim::ze {
namespace {

using abi::Combine;
using abi::Number;
using llvm::Type;
using llvm::Value;

// The work-items that meet at one call.
class Meeting {
 public:
  Meeting(Builder& builder, Value* scope, bool is_uniform)
      : builder_(builder), scope_(to_word(builder, scope)), site_(is_uniform ? 0 : next_site()) {}

  Value* combine(Combine how, Value* value, Number number = Number::kUnsigned,
                 abi::Scan scan = abi::Scan::kReduce, Value* operand = nullptr) {
    return per_element(builder_, value->getType(), [&](unsigned index) {
      bool is_signed = number == Number::kSigned;
      Value* own = to_word(builder_, element(builder_, value, index), is_signed);
      Value* extra = operand != nullptr ? to_word(builder_, operand, is_signed) : word(0);
      Value* request = spill_words(
          builder_, {scope_, word(site_), word(how), word(number), word(scan), own, extra});
      Value* result = call_driver(builder_, abi::kCollective, builder_.getInt64Ty(), {request});
      return from_word(builder_, result, value->getType()->getScalarType());
    });
  }

  Value* shuffle(Value* value, Value* lane) {
    return combine(Combine::kShuffle, value, Number::kUnsigned, abi::Scan::kReduce, lane);
  }

 private:
  static uint64_t next_site() {
    static uint64_t sites = 0;
    return ++sites;
  }

  template <class T>
  Value* word(T value) {
    return builder_.getInt64(static_cast<uint64_t>(value));
  }

  Builder& builder_;
  Value* scope_;
  uint64_t site_;
};

Value* own_lane(Builder& builder) {
  return read_variable(builder, "SubgroupLocalInvocationId");
}

// The lane that a shuffle reads, or null if `name` is not a shuffle's.
Value* source_lane(Builder& builder, llvm::StringRef name, Value* operand) {
  if (!operand->getType()->isIntegerTy()) {
    return nullptr;
  }
  if (name == "Shuffle" || name == "Broadcast") {
    return operand;
  }
  auto operation = llvm::StringSwitch<std::optional<llvm::Instruction::BinaryOps>>(name)
                       .Case("ShuffleXor", llvm::Instruction::Xor)
                       .Case("ShuffleUp", llvm::Instruction::Sub)
                       .Case("ShuffleDown", llvm::Instruction::Add)
                       .Default(std::nullopt);
  return operation ? builder.CreateBinOp(*operation, own_lane(builder), to_word(builder, operand))
                   : nullptr;
}

// Intel's ShuffleUp and ShuffleDown read from two values laid end to end.
Value* lower_intel_shuffle(const Builtin& builtin, llvm::StringRef name) {
  Builder& builder = builtin.builder;
  Value* lane = source_lane(builder, name, builtin[builtin.call.arg_size() - 1]);
  if (lane == nullptr) {
    return nullptr;
  }
  Meeting meeting(builder, builder.getInt64(static_cast<uint64_t>(abi::Scope::kSubGroup)), false);
  if (builtin.call.arg_size() == 2) {
    return meeting.shuffle(builtin[0], lane);
  }
  Value* size = read_variable(builder, "SubgroupMaxSize");
  Value* wrapped = builder.CreateURem(lane, size);
  Value* first = meeting.shuffle(builtin[0], wrapped);
  Value* second = meeting.shuffle(builtin[1], wrapped);
  Value* in_first =
      name == "ShuffleUp" ? builder.CreateIsNeg(lane) : builder.CreateICmpULT(lane, size);
  return builder.CreateSelect(in_first, first, second);
}

Value* identity(Combine how, Number number, Type* type) {
  if (number == Number::kDouble) {
    return how == Combine::kMin || how == Combine::kMax
               ? llvm::ConstantFP::getInfinity(type, how == Combine::kMax)
               : llvm::ConstantFP::get(type, how == Combine::kMul ? 1.0 : 0.0);
  }
  unsigned bits = type->getIntegerBitWidth();
  llvm::APInt value(bits, how == Combine::kMul ? 1 : 0);
  if (how == Combine::kMin || how == Combine::kAnd) {
    value.setAllBits();
  }
  if (number == Number::kSigned) {
    value.flipBit(bits - 1);
  }
  return llvm::ConstantInt::get(type, value);
}

// The operands are a scope, a group operation, the value and perhaps the size of a cluster.
Value* lower_arithmetic(const Builtin& builtin, llvm::StringRef name, Meeting& meeting) {
  name.consume_back("KHR");
  auto how = llvm::StringSwitch<std::optional<Combine>>(name)
                 .Cases({"IAdd", "FAdd"}, Combine::kAdd)
                 .Cases({"IMul", "FMul"}, Combine::kMul)
                 .Cases({"SMin", "UMin", "FMin"}, Combine::kMin)
                 .Cases({"SMax", "UMax", "FMax"}, Combine::kMax)
                 .Cases({"BitwiseAnd", "LogicalAnd"}, Combine::kAnd)
                 .Cases({"BitwiseOr", "LogicalOr"}, Combine::kOr)
                 .Cases({"BitwiseXor", "LogicalXor"}, Combine::kXor)
                 .Default(std::nullopt);
  if (!how) {
    return nullptr;
  }
  Number number = llvm::StringSwitch<Number>(name)
                      .StartsWith("F", Number::kDouble)
                      .StartsWith("S", Number::kSigned)
                      .Default(Number::kUnsigned);
  auto scan = static_cast<abi::Scan>(llvm::cast<llvm::ConstantInt>(builtin[1])->getZExtValue());
  Value* operand = scan == abi::Scan::kClustered
                       ? builtin[3]
                       : identity(*how, number, builtin[2]->getType()->getScalarType());
  return meeting.combine(*how, builtin[2], number, scan, operand);
}

Value* lower_vote(const Builtin& builtin, llvm::StringRef name, Meeting& meeting) {
  Builder& builder = builtin.builder;
  if (name == "All" || name == "Any") {
    return meeting.combine(name == "All" ? Combine::kAnd : Combine::kOr, builtin[1]);
  }
  if (name == "BroadcastFirst") {
    return meeting.combine(Combine::kFirst, builtin[1]);
  }
  if (name == "Elect") {
    Value* lane = own_lane(builder);
    return builder.CreateICmpEQ(lane, meeting.combine(Combine::kFirst, lane));
  }
  if (name == "AllEqual" && !builtin[1]->getType()->isVectorTy()) {
    Value* word = to_word(builder, builtin[1]);
    Value* same = builder.CreateICmpEQ(word, meeting.combine(Combine::kFirst, word));
    return meeting.combine(Combine::kAnd, same);
  }
  if (name == "Ballot") {
    Value* bit = builder.CreateShl(to_word(builder, builtin[1]), own_lane(builder));
    Value* mask = builder.CreateZExt(meeting.combine(Combine::kOr, bit), builder.getInt128Ty());
    return builder.CreateBitCast(mask, builtin.call.getType());
  }
  return nullptr;
}

}  // namespace

Value* lower_collective(const Builtin& builtin) {
  Builder& builder = builtin.builder;
  llvm::StringRef name = builtin.name;
  if (name == "ControlBarrier") {
    return Meeting(builder, builtin[0], true).combine(Combine::kNothing, builder.getInt64(0));
  }
  if (name.consume_front("Subgroup") && name.consume_back("INTEL")) {
    return lower_intel_shuffle(builtin, name);
  }
  if (!name.consume_front("Group")) {
    return nullptr;
  }
  Meeting meeting(builder, builtin[0], !name.consume_front("NonUniform"));
  if (builtin.call.arg_size() < 3) {
    return lower_vote(builtin, name, meeting);
  }
  if (Value* lane = source_lane(builder, name, builtin[2])) {
    return meeting.shuffle(builtin[1], lane);
  }
  return lower_arithmetic(builtin, name, meeting);
}

}  // namespace gantry::sim::ze
