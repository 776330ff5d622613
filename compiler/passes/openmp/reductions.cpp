// Replaces the front end's functions that move a reduction's items between threads. They overrun an
// item of odd size, assume an alignment that it need not have, and cannot move some items at all.
#include <llvm/IR/Dominators.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/kernel.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/totals.h"
#include "device/interface/openmp.h"

namespace gantry::passes {
namespace {

using namespace llvm;
using device::Total;

constexpr uint64_t kWordBytes = sizeof(uint32_t);

// Such an item may point into itself, or to memory that its thread is about to free. A union's type
// shows only one of its members.
bool holds_pointer(Type* type) {
  const auto* record = dyn_cast<StructType>(type);
  const bool is_union =
      record != nullptr && record->hasName() && record->getName().starts_with("union.");
  return type->isPointerTy() || is_union || any_of(type->subtypes(), holds_pointer);
}

// The call gives 1 to the thread that has the total, which then combines it into the variables.
class Reduction {
 public:
  Reduction(CallInst& call, bool is_of_teams)
      : call_(call),
        is_of_teams_(is_of_teams),
        list_operand_(is_of_teams ? 4 : 2),
        layout_(call.getDataLayout()),
        builder_(&call) {
    // Gantry's clang plugin leaves none for items of variable length.
    Value* shuffle = call.getArgOperand(list_operand_ + 1)->stripPointerCasts();
    if (isa<Function>(shuffle)) {
      read_items(*cast<Function>(shuffle));
    }
  }

  // Gives the size of the record that each team needs.
  uint64_t lower() {
    if (items_.empty() ||
        any_of(items_, [](Type* item) { return !item->isPointerTy() && holds_pointer(item); })) {
      is_of_teams_ ? take_turns_by_team() : take_turns_by_thread();
      return kWordBytes;
    }
    record_ = StructType::get(call_.getContext(), items_);
    words_ = divideCeil(layout_.getTypeAllocSize(record_).getFixedValue(), kWordBytes);
    SmallVector<Value*> items;
    for (unsigned i = 0; i < items_.size(); ++i) {
      Type* pointer = builder_.getPtrTy();
      items.push_back(builder_.CreateLoad(
          pointer, builder_.CreateConstGEP1_32(pointer, call_.getArgOperand(list_operand_), i)));
    }
    mark_combining();
    replace(&call_, builder_.CreateCall(make_reduce(), items));
    return words_ * kWordBytes;
  }

 private:
  // The shuffle function makes a local of each item's type, lists those, and combines two lists.
  void read_items(Function& shuffle) {
    const std::vector<CallInst*> calls = all<CallInst>(shuffle);
    CallInst* combines = *find_if(calls, [](CallInst* call) {
      return call->getCalledFunction() != nullptr && !call->getCalledFunction()->isDeclaration();
    });
    combine_lists_ = combines->getCalledFunction();
    const Value* list = combines->getArgOperand(1)->stripPointerCasts();
    for (StoreInst* store : all<StoreInst>(shuffle)) {
      if (store->getPointerOperand()->stripInBoundsConstantOffsets() == list) {
        auto* item = cast<AllocaInst>(store->getValueOperand()->stripPointerCasts());
        items_.push_back(item->getAllocatedType());
      }
    }
  }

  Value* generic_local(IRBuilder<>& builder, Type* type, Align alignment) const {
    AllocaInst* local = make_local(builder, type);
    local->setAlignment(alignment);
    return builder.CreateAddrSpaceCast(local, builder.getPtrTy());
  }

  Function* make_combine() const {
    IRBuilder<> builder(call_.getContext());
    Type* pointer = builder.getPtrTy();
    Function* combine = make_function(*combine_lists_, combine_lists_->getName() + ".records",
                                      builder.getVoidTy(), {pointer, pointer});
    builder.SetInsertPoint(&combine->getEntryBlock());
    SmallVector<Value*> lists;
    for (Argument& record : combine->args()) {
      Value* list = generic_local(builder, ArrayType::get(pointer, items_.size()), Align(8));
      for (unsigned i = 0; i < items_.size(); ++i) {
        builder.CreateStore(builder.CreateStructGEP(record_, &record, i),
                            builder.CreateConstGEP1_32(pointer, list, i));
      }
      lists.push_back(list);
    }
    builder.CreateCall(combine_lists_, lists);
    builder.CreateRetVoid();
    inline_always(*combine_lists_);
    inline_always(*combine);
    return combine;
  }

  // It takes the address of each item, and leaves the total there in the thread that gets it.
  Function* make_reduce() const {
    IRBuilder<> builder(call_.getContext());
    Function* reduce =
        make_function(*combine_lists_, combine_lists_->getName() + ".reduce", builder.getInt32Ty(),
                      SmallVector<Type*>(items_.size(), builder.getPtrTy()));
    if (is_of_teams_) {
      reduce->addFnAttr(kTeamsReductionAttribute);
      reduce->addFnAttr(Attribute::NoInline);
    } else {
      inline_always(*reduce);
    }
    builder.SetInsertPoint(&reduce->getEntryBlock());
    Type* storage = ArrayType::get(builder.getInt32Ty(), words_);
    const Align alignment = std::max(layout_.getABITypeAlign(record_), Align(kWordBytes));
    Value* own = generic_local(builder, storage, alignment);
    auto copy_items = [&](bool is_inwards) {
      for (auto [index, type] : enumerate(items_)) {
        Value* field = builder.CreateStructGEP(record_, own, index);
        Value* item = reduce->getArg(index);
        const Align aligned = layout_.getABITypeAlign(type);
        builder.CreateMemCpy(is_inwards ? field : item, aligned, is_inwards ? item : field, aligned,
                             layout_.getTypeAllocSize(type));
      }
    };
    copy_items(true);
    Value* total =
        call_runtime(builder, is_of_teams_ ? "__gantry_reduce_teams" : "__gantry_reduce_threads",
                     builder.getInt32Ty(),
                     {own, generic_local(builder, storage, alignment), builder.getInt32(words_),
                      make_combine()});
    auto is = [&](Total place) {
      return builder.CreateICmpEQ(total, builder.getInt32(static_cast<uint32_t>(place)));
    };
    Value* is_here = is(Total::kHere);
    Instruction* end = builder.CreateRet(
        builder.CreateZExt(builder.CreateNot(is(Total::kElsewhere)), builder.getInt32Ty()));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_here, end->getIterator(), false));
    copy_items(false);
    return reduce;
  }

  BranchInst& branch_on_result() const {
    return *cast<BranchInst>(call_.getParent()->getTerminator());
  }

  void mark_combining() const {
    IRBuilder<> builder(&*branch_on_result().getSuccessor(0)->getFirstInsertionPt());
    Function* marker = call_runtime(builder, kHasTotal, builder.getVoidTy())->getCalledFunction();
    marker->setOnlyAccessesInaccessibleMemory();
  }

  // Gives a new block, through which the code that combines into the variables now ends.
  BasicBlock* add_end_of_combining() const {
    const DominatorTree tree(*call_.getFunction());
    BasicBlock* combining = branch_on_result().getSuccessor(0);
    BasicBlock* done = branch_on_result().getSuccessor(1);
    const SmallVector<BasicBlock*> ends(make_filter_range(
        predecessors(done), [&](BasicBlock* block) { return tree.dominates(combining, block); }));
    return SplitBlockPredecessors(done, ends, "");
  }

  void take_turns_by_team() {
    Instruction* end = add_end_of_combining()->getTerminator();
    replace(&call_, call_runtime(builder_, "__gantry_begin_teams_turn", builder_.getInt32Ty()));
    builder_.SetInsertPoint(end);
    call_runtime(builder_, "__gantry_end_teams_turn", builder_.getVoidTy());
  }

  void take_turns_by_thread() {
    BasicBlock* end = add_end_of_combining();
    BasicBlock* done = end->getSingleSuccessor();
    branch_on_result().setSuccessor(1, end);
    BasicBlock* before = call_.getParent();
    BasicBlock* top = before->splitBasicBlock(&call_);

    builder_.SetInsertPoint(&call_);
    PHINode* turn = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    replace(&call_,
            call_runtime(builder_, "__gantry_is_threads_turn", builder_.getInt32Ty(), {turn}));
    builder_.SetInsertPoint(end->getTerminator());
    turn->addIncoming(builder_.getInt32(0), before);
    turn->addIncoming(builder_.CreateAdd(turn, builder_.getInt32(1)), end);
    builder_.CreateCondBr(ask_runtime(builder_, "__gantry_end_threads_turn", {turn}), top, done);
    end->back().eraseFromParent();
  }

  CallInst& call_;
  const bool is_of_teams_;
  const unsigned list_operand_;  // the shuffle function follows it
  const DataLayout& layout_;
  IRBuilder<> builder_;
  SmallVector<Type*> items_;
  Function* combine_lists_ = nullptr;
  StructType* record_ = nullptr;
  uint64_t words_ = 0;
};

void lower_reductions(Module& module) {
  for (CallInst* call : calls_named(module, "__kmpc_nvptx_parallel_reduce")) {
    Reduction(*call, false).lower();
  }
  DenseMap<Function*, uint64_t> record_bytes;
  for (CallInst* call : calls_named(module, "__kmpc_nvptx_teams_reduce")) {
    uint64_t& most = record_bytes[call->getFunction()];
    most = std::max(most, Reduction(*call, true).lower());
  }
  for (CallInst* call : calls_of(module.getFunction("__kmpc_reduction_get_fixed_buffer"))) {
    replace(call, PoisonValue::get(call->getType()));
  }
  for (auto [kernel, record] : openmp_kernels(module)) {
    uint64_t bytes = 0;
    for (Function* part : reachable_from(*kernel)) {
      bytes = std::max(bytes, record_bytes.lookup(part));
    }
    record.set(KernelRecord::kReductionRecordBytes, static_cast<int64_t>(bytes));
    record.set(KernelRecord::kReductionRecords, bytes != 0 ? 1 : 0);
  }
}
GANTRY_PASS("lower-reductions", lower_reductions);

}  // namespace
}  // namespace gantry::passes
