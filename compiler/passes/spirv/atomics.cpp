// Atomics and fences. Left to itself, the back end makes atomic loads and stores plain ones, and
// its orderings name no kind of memory, so they order nothing.
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <spirv/unified1/spirv.hpp>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr unsigned kWordBits = 32;
constexpr unsigned kWordBytes = 4;

uint32_t scope_of(const Instruction& instruction) {
  const SyncScope::ID id = getAtomicSyncScopeID(&instruction).value_or(SyncScope::System);
  if (id == SyncScope::System) {
    return spv::ScopeCrossDevice;
  }
  return instruction.getContext().getSyncScopeName(id) == "workgroup" ? spv::ScopeWorkgroup
                                                                      : spv::ScopeDevice;
}

uint32_t semantics_of(AtomicOrdering ordering) {
  constexpr uint32_t kWorkgroupAndGlobalMemory = uint32_t{spv::MemorySemanticsWorkgroupMemoryMask} |
                                                 spv::MemorySemanticsCrossWorkgroupMemoryMask;
  switch (ordering) {
    case AtomicOrdering::Acquire:
      return kWorkgroupAndGlobalMemory | spv::MemorySemanticsAcquireMask;
    case AtomicOrdering::Release:
      return kWorkgroupAndGlobalMemory | spv::MemorySemanticsReleaseMask;
    case AtomicOrdering::AcquireRelease:
      return kWorkgroupAndGlobalMemory | spv::MemorySemanticsAcquireReleaseMask;
    case AtomicOrdering::SequentiallyConsistent:
      return kWorkgroupAndGlobalMemory | spv::MemorySemanticsSequentiallyConsistentMask;
    default:
      return 0;
  }
}

// Null if SPIR-V has none without an extension.
const char* native_name(AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case AtomicRMWInst::Xchg:
      return "AtomicExchange";
    case AtomicRMWInst::Add:
      return "AtomicIAdd";
    case AtomicRMWInst::Sub:
      return "AtomicISub";
    case AtomicRMWInst::And:
      return "AtomicAnd";
    case AtomicRMWInst::Or:
      return "AtomicOr";
    case AtomicRMWInst::Xor:
      return "AtomicXor";
    case AtomicRMWInst::Max:
      return "AtomicSMax";
    case AtomicRMWInst::Min:
      return "AtomicSMin";
    case AtomicRMWInst::UMax:
      return "AtomicUMax";
    case AtomicRMWInst::UMin:
      return "AtomicUMin";
    default:
      return nullptr;
  }
}

// One atomic access. A value of 8 or 16 bits is a field of the word round it.
class Access {
 public:
  Access(Instruction& instruction, Value* address, Type* type, AtomicOrdering ordering)
      : builder_(&instruction),
        address_(address),
        type_(type),
        bits_(builder_.getIntNTy(instruction.getDataLayout().getTypeSizeInBits(type))),
        word_(is_field() ? builder_.getInt32Ty() : bits_),
        scope_(builder_.getInt32(scope_of(instruction))),
        semantics_(builder_.getInt32(semantics_of(ordering))) {
    if (is_field()) {
      Value* offset = builder_.CreateAnd(builder_.CreatePtrToInt(address, builder_.getInt64Ty()),
                                         kWordBytes - 1);
      address_ = builder_.CreatePtrAdd(address, builder_.CreateNeg(offset));
      shift_ = builder_.CreateTrunc(builder_.CreateMul(offset, builder_.getInt64(CHAR_BIT)), word_);
    }
  }

  Value* load() { return extract(load_word(semantics_)); }

  void store(Value* value) {
    if (is_field()) {
      update(AtomicRMWInst::Xchg, value);
    } else {
      call_builtin(builder_, "AtomicStore", builder_.getVoidTy(),
                   {address_, scope_, semantics_, to_bits(value)});
    }
  }

  Value* update(AtomicRMWInst::BinOp operation, Value* operand) {
    if (const char* name = native_name(operation); name != nullptr && !is_field()) {
      return extract(
          call_builtin(builder_, name, word_, {address_, scope_, semantics_, to_bits(operand)}));
    }
    return retry(
        [&](Value* old) { return buildAtomicRMWValue(operation, builder_, old, operand); });
  }

  Value* compare_exchange(Type* pair, Value* expected, Value* desired) {
    auto choose = [&](Value* old) {
      return builder_.CreateSelect(builder_.CreateICmpEQ(old, expected), desired, old);
    };
    Value* found =
        is_field() ? retry(choose) : extract(swap_word(to_bits(expected), to_bits(desired)));
    Value* result = builder_.CreateInsertValue(PoisonValue::get(pair), found, 0);
    return builder_.CreateInsertValue(result, builder_.CreateICmpEQ(found, expected), 1);
  }

 private:
  bool is_field() const { return bits_->getBitWidth() < kWordBits; }
  Value* relaxed() { return builder_.getInt32(0); }
  Value* to_bits(Value* value) { return builder_.CreateBitOrPointerCast(value, bits_); }

  Value* load_word(Value* semantics) {
    return call_builtin(builder_, "AtomicLoad", word_, {address_, scope_, semantics});
  }

  Value* swap_word(Value* expected, Value* desired) {
    return call_builtin(builder_, "AtomicCompareExchange", word_,
                        {address_, scope_, semantics_, relaxed(), desired, expected});
  }

  Value* extract(Value* word) {
    if (is_field()) {
      word = builder_.CreateTrunc(builder_.CreateLShr(word, shift_), bits_);
    }
    return builder_.CreateBitOrPointerCast(word, type_);
  }

  Value* insert(Value* word, Value* value) {
    if (!is_field()) {
      return to_bits(value);
    }
    Value* mask = builder_.CreateShl(builder_.getInt32(bits_->getBitMask()), shift_);
    Value* field = builder_.CreateShl(builder_.CreateZExt(to_bits(value), word_), shift_);
    return builder_.CreateOr(builder_.CreateAnd(word, builder_.CreateNot(mask)), field);
  }

  // Gives the value before the change. One thread always succeeds, so lockstep does no harm.
  Value* retry(function_ref<Value*(Value*)> change) {
    Value* first = load_word(relaxed());
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* after = before->splitBasicBlock(builder_.GetInsertPoint());
    BasicBlock* loop = BasicBlock::Create(before->getContext(), "", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, loop);

    builder_.SetInsertPoint(loop);
    PHINode* expected = builder_.CreatePHI(word_, 2);
    Value* old = extract(expected);
    Value* found = swap_word(expected, insert(expected, change(old)));
    expected->addIncoming(first, before);
    expected->addIncoming(found, loop);
    builder_.CreateCondBr(builder_.CreateICmpEQ(found, expected), after, loop);
    builder_.SetInsertPoint(after, after->begin());
    return old;
  }

  IRBuilder<> builder_;
  Value* address_;
  Type* type_;
  IntegerType* bits_;
  IntegerType* word_;
  Value* scope_;
  Value* semantics_;
  Value* shift_ = nullptr;
};

Value* lower(Instruction& instruction) {
  if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    return Access(*load, load->getPointerOperand(), load->getType(), load->getOrdering()).load();
  }
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    return Access(*update, update->getPointerOperand(), update->getType(), update->getOrdering())
        .update(update->getOperation(), update->getValOperand());
  }
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    Value* expected = swap->getCompareOperand();
    return Access(*swap, swap->getPointerOperand(), expected->getType(), swap->getMergedOrdering())
        .compare_exchange(swap->getType(), expected, swap->getNewValOperand());
  }
  if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    Value* value = store->getValueOperand();
    Access(*store, store->getPointerOperand(), value->getType(), store->getOrdering()).store(value);
    return nullptr;
  }
  IRBuilder<> builder(&instruction);
  return call_builtin(builder, "MemoryBarrier", builder.getVoidTy(),
                      {builder.getInt32(scope_of(instruction)),
                       builder.getInt32(semantics_of(cast<FenceInst>(instruction).getOrdering()))});
}

// SPIR-V has no atomics on private memory, where only one thread can be.
bool make_plain_if_private(Instruction& instruction) {
  auto is_private = [](Value* address) {
    return address != nullptr && address->getType()->getPointerAddressSpace() == kPrivateSpace;
  };
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    return is_private(update->getPointerOperand()) && lowerAtomicRMWInst(update);
  }
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    return is_private(swap->getPointerOperand()) && lowerAtomicCmpXchgInst(swap);
  }
  // The back end ignores the ordering of a load or a store, so those need no change.
  return is_private(getLoadStorePointerOperand(&instruction));
}

// Leaves only SPIR-V's own operations, on integers of 32 and 64 bits. Address spaces must have been
// assigned.
Status lower_atomics(Module& module) {
  for (Instruction* instruction : all(module)) {
    if (!instruction->isAtomic() || make_plain_if_private(*instruction)) {
      continue;
    }
    Type* type = instruction->getAccessType();
    if (type != nullptr && module.getDataLayout().getTypeSizeInBits(type) > 2 * kWordBits) {
      return refuse(*instruction->getFunction(), "has an atomic operation on more than 8 bytes");
    }
    replace(instruction, lower(*instruction));
  }
  return {};
}
GANTRY_PASS("lower-atomics", lower_atomics);

}  // namespace
}  // namespace gantry::passes
