#include "compiler/passes/openmp/pointer_origins.h"

#include <llvm/IR/Operator.h>

namespace gantry::passes {
namespace {

using namespace llvm;
using Places = PointerOrigins::Places;

constexpr int64_t kPointerBytes = 8;
constexpr int kMostCopiesInARow = 4;
// Of the device runtime's functions, these give fresh memory.
constexpr StringLiteral kAllocators[] = {"malloc",    "calloc",       "__kmpc_alloc_shared",
                                         "omp_alloc", "__kmpc_alloc", "__kmpc_aligned_alloc"};

Places unknown() {
  return {{Pointee{}, std::nullopt}};
}

Places start_of(Pointee pointee) {
  return {{pointee, 0}};
}

bool may_hold_pointer(const Type* type) {
  return type->isPointerTy() || type->isIntegerTy(kPointerBytes * CHAR_BIT);
}

// False if `all` had them already.
bool merge(Places& all, const Places& more) {
  bool grows = false;
  for (const auto& [pointee, offset] : more) {
    auto [known, is_new] = all.emplace(pointee, offset);
    if (is_new || (known->second && known->second != offset)) {
      known->second = is_new ? offset : std::nullopt;
      grows = true;
    }
  }
  return grows;
}

Places moved(Places places, std::optional<int64_t> distance) {
  for (auto& [pointee, offset] : places) {
    offset = offset && distance ? std::optional(*offset + *distance) : std::nullopt;
  }
  return places;
}

std::optional<int64_t> constant_offset(const GEPOperator& address, const DataLayout& layout) {
  APInt offset(layout.getIndexTypeSizeInBits(address.getType()), 0);
  return address.accumulateConstantOffset(layout, offset) ? std::optional(offset.getSExtValue())
                                                          : std::nullopt;
}

}  // namespace

PointerOrigins::PointerOrigins(const Function& kernel, const FunctionSet& functions)
    : layout_(kernel.getDataLayout()) {
  for (const Function* function : functions) {
    for (const Argument& parameter : function->args()) {
      if (function == &kernel) {
        add(&parameter, start_of({Pointee::kParameter, &parameter}));
      } else if (may_be_called_indirectly(*function)) {
        // The runtime passes its own memory, or that which it was given.
        add(&parameter,
            parameter.getType()->isPointerTy() ? start_of({Pointee::kOwn, &parameter}) : unknown());
      }
    }
  }
  do {
    has_changed_ = false;
    for (const Function* function : functions) {
      for (const Instruction& instruction : instructions(*function)) {
        visit(instruction);
      }
    }
  } while (has_changed_);
}

Places PointerOrigins::of(const Value* value) const {
  if (!may_hold_pointer(value->getType())) {
    return unknown();
  }
  const auto* constant = dyn_cast<Constant>(value);
  if (constant == nullptr) {
    return places_.lookup(value);
  }
  if (constant->isNullValue() || isa<UndefValue>(constant)) {
    return {};
  }
  APInt offset(kPointerBytes * CHAR_BIT, 0);
  const Value* base = value->stripInBoundsOffsets();
  if (!isa<GlobalValue>(base) && value->getType()->isPointerTy()) {
    offset = offset.trunc(layout_.getIndexTypeSizeInBits(value->getType()));
    base = value->stripAndAccumulateConstantOffsets(layout_, offset, true);
  }
  return isa<GlobalValue>(base) ? Places{{{Pointee::kOwn, base}, std::nullopt}} : unknown();
}

void PointerOrigins::add(const Value* value, const Places& places) {
  has_changed_ |= merge(places_[value], places);
}

void PointerOrigins::note_write(const Instruction& writer, const Value* to, Write write) {
  for (const auto& [pointee, offset] : of(to)) {
    write.offset = offset;
    auto [known, is_new] = writes_[pointee].try_emplace({&writer, to}, write);
    has_changed_ |= is_new || std::exchange(known->second.offset, offset) != offset;
  }
}

void PointerOrigins::visit(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
    // No program builds a pointer from numbers, though it may copy one byte by byte.
    const Type* type = store->getValueOperand()->getType();
    if (!type->isFPOrFPVectorTy() && !type->isIntegerTy(32) && !type->isIntegerTy(16)) {
      note_write(*store, store->getPointerOperand(),
                 {.bytes = layout_.getTypeStoreSize(store->getValueOperand()->getType()),
                  .stored = store->getValueOperand()});
    }
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    if (Type* type = instruction.getOperand(1)->getType(); may_hold_pointer(type)) {
      note_write(instruction, instruction.getOperand(0), {.bytes = kPointerBytes});
    }
  } else if (const auto* exit = dyn_cast<ReturnInst>(&instruction);
             exit != nullptr && exit->getReturnValue() != nullptr) {
    add(exit->getFunction(), of(exit->getReturnValue()));
  } else if (const auto* call = dyn_cast<CallBase>(&instruction)) {
    visit_call(*call);
  }
  if (may_hold_pointer(instruction.getType())) {
    add(&instruction, compute(instruction));
  }
}

void PointerOrigins::visit_call(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
  if (callee != nullptr && !callee->isDeclaration()) {
    for (const Argument& parameter : callee->args()) {
      add(&parameter, of(call.getArgOperand(parameter.getArgNo())));
    }
  } else if (const auto* copy = dyn_cast<MemTransferInst>(&call)) {
    const auto* length = dyn_cast<ConstantInt>(copy->getLength());
    note_write(call, copy->getRawDest(),
               {.bytes = length != nullptr ? std::optional(length->getZExtValue()) : std::nullopt,
                .copied_from = copy->getRawSource()});
  } else if (intrinsic == nullptr ||
             !(intrinsic->isAssumeLikeIntrinsic() || isa<MemSetInst>(call))) {
    for (const Value* argument : call.args()) {
      if (argument->getType()->isPointerTy() && !call.onlyReadsMemory()) {
        note_write(call, argument, {});
      }
    }
  }
}

Places PointerOrigins::compute(const Instruction& instruction) const {
  if (isa<AllocaInst>(instruction) || is_contained(kAllocators, callee_name(instruction))) {
    return start_of({Pointee::kOwn, &instruction});
  }
  if (isa<CastInst, FreezeInst>(instruction)) {
    return of(instruction.getOperand(0));
  }
  if (const auto* address = dyn_cast<GEPOperator>(&instruction)) {
    // An offset from null is an address that was computed as a number.
    return isa<ConstantPointerNull>(address->getPointerOperand())
               ? unknown()
               : moved(of(address->getPointerOperand()), constant_offset(*address, layout_));
  }
  if (isa<PHINode, SelectInst>(instruction)) {
    Places all;
    for (const Value* choice : drop_begin(instruction.operands(), isa<SelectInst>(instruction))) {
      merge(all, of(choice));
    }
    return all;
  }
  if (isa<LoadInst>(instruction)) {
    return load(of(instruction.getOperand(0)), 0);
  }
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee != nullptr && callee->getIntrinsicID() == Intrinsic::ptrmask) {
    return moved(of(call->getArgOperand(0)), std::nullopt);
  }
  return callee != nullptr && !callee->isDeclaration() ? places_.lookup(callee) : unknown();
}

Places PointerOrigins::load(const Places& from, int depth) const {
  Places all;
  for (const auto& [pointee, offset] : from) {
    const auto* variable = dyn_cast_if_present<GlobalValue>(pointee.value);
    const bool starts_empty = pointee.kind == Pointee::kOwn &&
                              (variable != nullptr ? variable->getAddressSpace() == kSharedSpace
                                                   : isa<Instruction>(pointee.value));
    if (pointee.kind == Pointee::kParameter && offset) {
      merge(all, start_of({Pointee::kLoaded, pointee.value, *offset}));
    } else if (!starts_empty) {
      return unknown();
    }
    if (const auto writes = writes_.find(pointee); writes != writes_.end()) {
      for (const Write& write : make_second_range(writes->second)) {
        merge(all, read(write, offset, depth));
      }
    }
  }
  return all;
}

// What a pointer at that offset may hold because of the write.
Places PointerOrigins::read(const Write& write, std::optional<int64_t> offset, int depth) const {
  const std::optional<int64_t> within =
      offset && write.offset ? std::optional(*offset - *write.offset) : std::nullopt;
  if (within && write.bytes &&
      (*within <= -kPointerBytes || std::cmp_greater_equal(*within, *write.bytes))) {
    return {};
  }
  if (write.stored != nullptr && within.value_or(0) == 0) {
    return of(write.stored);
  }
  return write.copied_from != nullptr && depth < kMostCopiesInARow
             ? load(moved(of(write.copied_from), within), depth + 1)
             : unknown();
}

}  // namespace gantry::passes
