#include "compiler/flang/device/flow.h"

#include <mlir/IR/IRMapping.h>
#include <mlir/IR/Matchers.h>

#include "compiler/flang/ir/marks.h"

namespace gantry::flang {

Value Flow::local(Type type) {
  const auto space =
      dyn_cast_or_null<mlir::IntegerAttr>(mlir::DataLayout(module).getAllocaMemorySpace());
  const Type own =
      LLVM::LLVMPointerType::get(getContext(), space ? space.getValue().getZExtValue() : 0);
  const Value address = make<LLVM::AllocaOp>(own, type, word(1));
  return own == pointer_type() ? address : make<LLVM::AddrSpaceCastOp>(pointer_type(), address);
}

Value Flow::local_words(ArrayRef<Value> words) {
  const Value pointer =
      local(LLVM::LLVMArrayType::get(pointer_type(), std::max<size_t>(words.size(), 1)));
  for (auto [index, each] : enumerate(words)) {
    store(each, pointer, static_cast<int64_t>(index));
  }
  return pointer;
}

Block* Flow::split() {
  Block* before = getInsertionBlock();
  Block* after = before->splitBlock(getInsertionPoint());
  setInsertionPointToEnd(before);
  return after;
}

Block* Flow::add_block(Block* before) {
  const InsertionGuard guard(*this);
  return createBlock(before);
}

void Flow::when(Value condition, function_ref<void()> body) {
  Block* after = split();
  Block* inside = add_block(after);
  make<LLVM::CondBrOp>(condition, inside, after);
  setInsertionPointToEnd(inside);
  setInsertionPoint(make<LLVM::BrOp>(after));
  body();
  setInsertionPointToStart(after);
}

void Flow::repeat_while(function_ref<Value()> condition, function_ref<void()> body) {
  Block* after = split();
  Block* test = add_block(after);
  Block* inside = add_block(after);
  make<LLVM::BrOp>(test);
  setInsertionPointToEnd(test);
  make<LLVM::CondBrOp>(condition(), inside, after);
  setInsertionPointToEnd(inside);
  setInsertionPoint(make<LLVM::BrOp>(test));
  body();
  setInsertionPointToStart(after);
}

void Flow::for_each(Value first, Value end, Value step, function_ref<void(Value)> body) {
  const Value counter = local(first.getType());
  store(first, counter);
  Value index;
  repeat_while(
      [&] {
        index = load(first.getType(), counter);
        return less(index, end);
      },
      [&] {
        body(index);
        store(make<LLVM::AddOp>(index, step, LLVM::IntegerOverflowFlags::nsw), counter);
      });
}

Value Flow::insert_copy(mlir::Region& region, ValueRange arguments) {
  mlir::Region copy;
  mlir::IRMapping copies;
  region.cloneInto(&copy, copies);
  return insert_moved(copy, arguments);
}

Value Flow::insert_moved(mlir::Region& region, ValueRange arguments) {
  Block* after = split();
  Block& entry = region.front();
  for (auto [parameter, argument] : zip(entry.getArguments(), arguments)) {
    parameter.replaceAllUsesWith(argument);
  }
  entry.eraseArguments(0, entry.getNumArguments());
  make<LLVM::BrOp>(&entry);
  for (Block& part : region) {
    Operation* end = &part.back();
    if (!isa<omp::TerminatorOp, omp::YieldOp, LLVM::ReturnOp>(end)) {
      continue;
    }
    if (end->getNumOperands() > after->getNumArguments()) {
      after->addArgument(end->getOperand(0).getType(), location);
    }
    setInsertionPoint(end);
    make<LLVM::BrOp>(end->getOperands(), after);
    end->erase();
  }
  after->getParent()->getBlocks().splice(after->getIterator(), region.getBlocks());
  setInsertionPointToStart(after);
  return after->getNumArguments() > 0 ? after->getArgument(0) : Value();
}

Value Flow::define_function(const llvm::Twine& name, ArrayRef<Type> parameters,
                            function_ref<void(Flow&, ValueRange)> body) {
  auto model = getBlock()->getParent()->getParentOfType<LLVM::LLVMFuncOp>();
  Flow inside = *this;
  inside.setInsertionPointAfter(model);
  auto function = inside.make<LLVM::LLVMFuncOp>(
      unused_name(module, model.getSymName() + name),
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(getContext()), parameters),
      LLVM::Linkage::Internal);
  function->setAttr(kOutlined, getUnitAttr());
  function.setTargetCpuAttr(model.getTargetCpuAttr());
  function.setTargetFeaturesAttr(model.getTargetFeaturesAttr());
  function.setFramePointerAttr(model.getFramePointerAttr());
  inside.setInsertionPointToStart(function.addEntryBlock(inside));
  inside.setInsertionPoint(inside.make<LLVM::ReturnOp>(ValueRange()));
  body(inside, function.getArguments());
  return make<LLVM::AddressOfOp>(function);
}

Value Flow::source_location() {
  constexpr int64_t kIdentWords = 3;
  return is_for_gpu() ? null() : zeros("gantry.nowhere", kIdentWords);
}

Value Flow::call_runtime(StringRef name, Type result, ValueRange further) {
  const Value where = source_location();
  SmallVector<Value> arguments = {where, call("__kmpc_global_thread_num", getI32Type(), where)};
  llvm::append_range(arguments, further);
  return call(name, result, arguments);
}

Value Flow::ask(StringRef routine) {
  return make<LLVM::ZExtOp>(getI64Type(), call(routine, getI32Type()));
}

void Flow::exclusively(StringRef lock_name, function_ref<void()> body) {
  constexpr int64_t kLockWords = 4;
  auto locked = [&] {
    // Clang's names, so that C and Fortran exclude each other. A GPU's assembler takes no dot.
    const std::string name = is_for_gpu() ? ("_gomp_critical_user_" + lock_name + "$var").str()
                                          : (".gomp_critical_user_" + lock_name + ".var").str();
    const Value lock = zeros(name, kLockWords, LLVM::Linkage::Weak);
    call_runtime("__kmpc_critical", nullptr, lock);
    body();
    call_runtime("__kmpc_end_critical", nullptr, lock);
  };
  if (!is_for_gpu()) {
    locked();
    return;
  }
  // A lane that waited for the lock could keep its holder from running, so lanes take turns.
  const Value lanes = call("__kmpc_warp_active_thread_mask", getI64Type());
  const Value own = ask("__kmpc_get_hardware_thread_id_in_block");
  for_each(word(0), ask("__kmpc_get_hardware_num_threads_in_block"), word(1), [&](Value turn) {
    when(equal(turn, own), locked);
    call("__kmpc_syncwarp", nullptr, lanes);
  });
}

void hoist_locals(Operation* root) {
  const SmallVector<LLVM::AllocaOp> locals = all<LLVM::AllocaOp>(root);
  for (LLVM::AllocaOp local : llvm::reverse(locals)) {
    llvm::APInt count;
    if (!matchPattern(local.getArraySize(), mlir::m_ConstantInt(&count))) {
      continue;
    }
    Operation* owner = local->getParentOp();
    while (!isa<LLVM::LLVMFuncOp, omp::ParallelOp, omp::TeamsOp>(owner)) {
      owner = owner->getParentOp();
    }
    Block& entry = owner->getRegion(0).front();
    local->moveBefore(&entry, entry.begin());
    local.getArraySizeMutable().assign(Code(local).word(count.getSExtValue()));
  }
}

}  // namespace gantry::flang
