// Turns recursion into a loop over a stack of our own.
//
// SPIR-V forbids recursion. Intel's compiler tries all the same, but crashes on some, and gives the
// rest 4 KiB of stack with no check. Nor could a function that calls itself be inlined into its
// kernel, as one that waits must be.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/spirv/live_values.h"
#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// The runtime's function that reports a recursion too deep, and traps.
constexpr const char* kReport = "__gantry_stop_recursion";

// Every thread that the GPU holds gets a stack, so the size follows the frames, within bounds.
uint64_t stack_bytes_for(uint64_t largest_frame) {
  constexpr uint64_t kWantedLevels = 256;
  constexpr uint64_t kFewestLevels = 4;
  constexpr uint64_t kLeastBytes = 16 << 10;
  constexpr uint64_t kMostBytes = 64 << 10;
  return std::max(std::clamp(kWantedLevels * largest_frame, kLeastBytes, kMostBytes),
                  kFewestLevels * largest_frame);
}

// Makes one function of those that call each other. A call among them leaves its arguments and its
// number in locals, and jumps. A return jumps back by that number, or leaves if it is 0.
//
// A caller from outside passes the number of the member, and a record of its arguments and result.
class CycleMerger {
 public:
  explicit CycleMerger(ArrayRef<Function*> cycle) : builder_(cycle[0]->getContext()) {
    merged_ = make_function(*cycle[0], "", builder_.getVoidTy(),
                            {builder_.getInt32Ty(), builder_.getPtrTy()});
    merged_->setCallingConv(cycle[0]->getCallingConv());
    merged_->addFnAttr(Attribute::NoInline);
    merged_->takeName(cycle[0]);
    builder_.SetInsertPoint(&merged_->getEntryBlock());
    frame_ = builder_.CreateAlloca(builder_.getInt32Ty());
    call_number_ = builder_.CreateAlloca(builder_.getInt32Ty());
    for (Function* function : cycle) {
      Member& member = members_[function];
      for (Type* type : record_of(*function)->elements()) {
        member.fields.push_back(builder_.CreateAlloca(type));
      }
    }
  }

  void run(Function& report) {
    for (auto& [function, member] : members_) {
      open(*function, member);
      prepare_jumps(*function, member);
      lay_out_frame(*function, member);
    }
    make_stack();
    builder_.SetInsertPoint(&merged_->getEntryBlock());
    builder_.CreateStore(builder_.getInt32(0), frame_);
    builder_.CreateStore(builder_.getInt32(0), call_number_);
    BasicBlock* overflow = BasicBlock::Create(builder_.getContext(), "", merged_);
    SwitchInst* choice = builder_.CreateSwitch(merged_->getArg(0), overflow);
    builder_.SetInsertPoint(overflow);
    builder_.CreateCall(&report)->setCallingConv(report.getCallingConv());
    builder_.CreateUnreachable();

    for (auto& [function, member] : members_) {
      merged_->splice(merged_->end(), function);
      move_locals_to_frame(member);
      jump_instead_of_calling(member, *overflow);
      ConstantInt* number = builder_.getInt32(choice->getNumCases());
      choice->addCase(number, member.entrance);
      for (CallInst* call : member.calls_from_outside) {
        call_merged(*call, number);
      }
    }
    for (Function* function : make_first_range(members_)) {
      function->eraseFromParent();
    }
  }

 private:
  struct Jump {
    Function* callee;
    ConstantInt* number;
    BasicBlock* from;
    BasicBlock* resumption;
  };

  struct Member {
    SmallVector<AllocaInst*> fields;  // as in its record
    BasicBlock* entrance;             // from outside
    BasicBlock* start;
    SwitchInst* way_back;
    std::vector<Jump> jumps;
    std::vector<CallInst*> calls_from_outside;
    MapVector<AllocaInst*, uint64_t> offsets;
    uint64_t frame_bytes = 0;
  };

  // The parameters, and then the result if there is one.
  static StructType* record_of(const Function& function) {
    SmallVector<Type*> types(function.getFunctionType()->params());
    if (!function.getReturnType()->isVoidTy()) {
      types.push_back(function.getReturnType());
    }
    return StructType::get(function.getContext(), types);
  }

  Value* load(AllocaInst* local) { return builder_.CreateLoad(local->getAllocatedType(), local); }

  // Has the function take its arguments from its fields, and leave its result there.
  void open(Function& function, Member& member) {
    removeUnreachableBlocks(function);
    for (LifetimeIntrinsic* marker : all<LifetimeIntrinsic>(function)) {
      marker->eraseFromParent();
    }
    // What these promise of one level does not hold between levels.
    for (Instruction* instruction : all(function)) {
      instruction->setAAMetadata(AAMDNodes());
      if (auto* call = dyn_cast<CallInst>(instruction)) {
        call->setTailCall(false);
      }
    }
    const std::vector<ReturnInst*> returns = all<ReturnInst>(function);
    auto outer_field = [&](unsigned index) {
      return builder_.CreateStructGEP(record_of(function), merged_->getArg(1), index);
    };

    member.entrance = &function.getEntryBlock();
    member.start = split_off_locals(function);
    for (Argument& parameter : function.args()) {
      AllocaInst* field = member.fields[parameter.getArgNo()];
      builder_.SetInsertPoint(member.entrance->getTerminator());
      builder_.CreateStore(
          builder_.CreateLoad(parameter.getType(), outer_field(parameter.getArgNo())), field);
      builder_.SetInsertPoint(member.start->begin());
      parameter.replaceAllUsesWith(load(field));
    }
    builder_.SetInsertPoint(member.start->begin());
    Value* caller = load(call_number_);

    BasicBlock* exit = BasicBlock::Create(builder_.getContext(), "", &function);
    builder_.SetInsertPoint(exit);
    if (!function.getReturnType()->isVoidTy()) {
      builder_.CreateStore(load(member.fields.back()), outer_field(function.arg_size()));
    }
    builder_.CreateRetVoid();
    builder_.SetInsertPoint(BasicBlock::Create(builder_.getContext(), "", &function));
    member.way_back = builder_.CreateSwitch(caller, exit);
    for (ReturnInst* end : returns) {
      if (Value* result = end->getReturnValue()) {
        IRBuilder<>(end).CreateStore(result, member.fields.back());
      }
      ReplaceInstWithInst(end, BranchInst::Create(member.way_back->getParent()));
    }
    copy_if(calls_of(&function), std::back_inserter(member.calls_from_outside),
            [&](CallInst* call) { return !members_.contains(call->getFunction()); });
  }

  // Leaves the function's own control flow as it is, which shows what has to outlive each call.
  void prepare_jumps(Function& function, Member& member) {
    SmallVector<BasicBlock*> resumptions;
    for (CallInst* call : all<CallInst>(function)) {
      const auto* callee = members_.find(call->getCalledFunction());
      if (callee == members_.end()) {
        continue;
      }
      ConstantInt* number = builder_.getInt32(++jump_count_);
      builder_.SetInsertPoint(call);
      for (auto [argument, field] : zip(call->args(), callee->second.fields)) {
        builder_.CreateStore(argument, field);
      }
      builder_.CreateStore(number, call_number_);
      BasicBlock* from = call->getParent();
      resumptions.push_back(from->splitBasicBlock(call));
      member.jumps.push_back({callee->first, number, from, resumptions.back()});
      builder_.SetInsertPoint(call);
      replace(call, call->use_empty() ? nullptr : load(callee->second.fields.back()));
    }
    demote_to_shared_locals(values_live_into(function, resumptions));
  }

  void lay_out_frame(Function& function, Member& member) {
    for (AllocaInst* local : all<AllocaInst>(function)) {
      member.offsets[local] = alignTo(member.frame_bytes, local->getAlign());
      member.frame_bytes =
          member.offsets[local] +
          local->getAllocationSize(local->getDataLayout()).value_or(TypeSize::getZero());
      alignment_ = std::max(alignment_, local->getAlign());
    }
  }

  void make_stack() {
    uint64_t largest = 0;
    for (Member& member : make_second_range(members_)) {
      member.frame_bytes = alignTo(member.frame_bytes, alignment_);
      largest = std::max(largest, member.frame_bytes);
    }
    stack_bytes_ = stack_bytes_for(largest);
    builder_.SetInsertPoint(&merged_->getEntryBlock());
    stack_ = make_local(builder_, ArrayType::get(builder_.getInt8Ty(), stack_bytes_));
    stack_->setAlignment(alignment_);
    stack_->setMetadata(kStackMark,
                        MDNode::getDistinct(builder_.getContext(),
                                            ConstantAsMetadata::get(builder_.getInt64(largest))));
  }

  void move_locals_to_frame(const Member& member) {
    for (auto [local, offset] : member.offsets) {
      while (!local->use_empty()) {
        replace_use(*local->use_begin(), [&, offset = offset](IRBuilder<>& builder) {
          Value* frame = builder.CreateLoad(builder.getInt32Ty(), frame_);
          return builder.CreateInBoundsPtrAdd(stack_,
                                              builder.CreateAdd(frame, builder.getInt32(offset)));
        });
      }
      local->eraseFromParent();
    }
  }

  void jump_instead_of_calling(const Member& caller, BasicBlock& overflow) {
    Value* step = builder_.getInt32(caller.frame_bytes);
    for (const Jump& jump : caller.jumps) {
      const Member& callee = members_[jump.callee];
      jump.from->getTerminator()->eraseFromParent();
      builder_.SetInsertPoint(jump.from);
      Value* next = builder_.CreateAdd(load(frame_), step);
      builder_.CreateStore(next, frame_);
      builder_.CreateCondBr(
          builder_.CreateICmpULE(next, builder_.getInt32(stack_bytes_ - callee.frame_bytes)),
          callee.start, &overflow);

      callee.way_back->addCase(jump.number, jump.resumption);
      builder_.SetInsertPoint(jump.resumption->begin());
      builder_.CreateStore(builder_.CreateSub(load(frame_), step), frame_);
    }
  }

  void call_merged(CallInst& call, ConstantInt* number) const {
    IRBuilder<> builder(&call);
    StructType* type = record_of(*call.getCalledFunction());
    Value* record = make_local(builder, type);
    for (auto [index, argument] : enumerate(call.args())) {
      builder.CreateStore(argument, builder.CreateStructGEP(type, record, index));
    }
    builder.CreateCall(merged_, {number, record})->setCallingConv(merged_->getCallingConv());
    replace(&call, call.use_empty()
                       ? nullptr
                       : builder.CreateLoad(call.getType(), builder.CreateStructGEP(
                                                                type, record, call.arg_size())));
  }

  IRBuilder<> builder_;
  MapVector<Function*, Member> members_;
  Function* merged_;
  AllocaInst* stack_ = nullptr;
  AllocaInst* frame_;  // the current one's offset in the stack
  AllocaInst* call_number_;
  uint64_t stack_bytes_ = 0;
  Align alignment_;
  uint32_t jump_count_ = 0;
};

// Which functions recurse is known only long after the runtime has been linked.
void keep_recursion_report(Module& module) {
  if (any_of(module, [](Function& f) { return f.hasAddressTaken() || is_recursive(f); })) {
    FunctionCallee report =
        module.getOrInsertFunction(kReport, Type::getVoidTy(module.getContext()));
    appendToCompilerUsed(module, cast<Function>(report.getCallee()));
  }
}
GANTRY_PASS("keep-recursion-report", keep_recursion_report);

// It takes the flat form, with no indirect call left.
Status lower_recursion(Module& module) {
  std::vector<std::vector<Function*>> cycles;
  {
    CallGraph graph(module);
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
      if (component.hasCycle()) {
        append_range(cycles.emplace_back(),
                     map_range(*component, std::mem_fn(&CallGraphNode::getFunction)));
      }
    }
  }
  Function* report = module.getFunction(kReport);
  for (const std::vector<Function*>& cycle : cycles) {
    for (Function* function : cycle) {
      GANTRY_TRY(check_locals(*function));
    }
    CycleMerger(cycle).run(*report);
  }
  if (report != nullptr) {
    report->setLinkage(GlobalValue::InternalLinkage);
  }
  return {};
}
GANTRY_PASS("lower-recursion", lower_recursion);

// A merged function that waits is inlined at every call. No two copies run at once, so one stack
// serves them all.
void share_recursion_stacks(Module& module) {
  for (Function& function : module) {
    DenseMap<MDNode*, AllocaInst*> stacks;
    for (AllocaInst* local : all<AllocaInst>(function)) {
      if (MDNode* mark = local->getMetadata(kStackMark)) {
        if (auto [first, is_first] = stacks.try_emplace(mark, local); !is_first) {
          replace(local, first->second);
        }
      }
    }
  }
}
GANTRY_PASS("share-recursion-stacks", share_recursion_stacks);

}  // namespace
}  // namespace gantry::passes
