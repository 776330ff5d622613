// Puts every barrier of a kernel in uniform control flow, as SPIR-V demands.
//
// OpenMP's threads wait in different places at once: workers for their main thread, a narrow team
// for its members, a thread for a lock. So the kernel becomes a loop. In each round a thread runs
// until it has to wait, and notes where. Then the whole block meets at the loop's one barrier, and
// device/arch/spirv.cpp decides who goes on. A trap ends the block in the same way.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/spirv/live_values.h"
#include "compiler/passes/spirv/spirv.h"
#include "device/interface/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;
using device::Verdict;
using device::Wait;

constexpr const char* kWait = "__gantry_wait";

bool calls(const CallInst& call, StringRef name) {
  return call.getCalledOperand()->getName() == name;
}

bool is_trap(const CallInst& call) {
  return is_contained({Intrinsic::trap, Intrinsic::ubsantrap}, call.getIntrinsicID());
}

template <class Enumeration>
ConstantInt* constant(IRBuilder<>& builder, Enumeration value) {
  return builder.getInt32(static_cast<uint32_t>(value));
}

bool waits_for(const CallInst& call, Wait reason) {
  auto* given = calls(call, kWait) ? dyn_cast<ConstantInt>(call.getArgOperand(0)) : nullptr;
  return given != nullptr && given->equalsInt(static_cast<uint32_t>(reason));
}

void return_at(Instruction* place) {
  BasicBlock* block = place->getParent();
  changeToUnreachable(place);
  block->getTerminator()->eraseFromParent();
  Function& function = *block->getParent();
  Type* type = function.getReturnType();
  // What was promised of its result, such as that it is not null, no longer holds.
  auto without_promises = [&](AttributeList list) {
    return list.removeAttributesAtIndex(type->getContext(), AttributeList::ReturnIndex);
  };
  function.setAttributes(without_promises(function.getAttributes()));
  for (CallInst* call : calls_of(&function)) {
    call->setAttributes(without_promises(call->getAttributes()));
  }
  ReturnInst::Create(type->getContext(), type->isVoidTy() ? nullptr : Constant::getNullValue(type),
                     block);
}

// SPIR-V has no trap. The host is told instead, and gives the device up.
void report_trap_before(Instruction* place) {
  IRBuilder<>(place)
      .CreateCall(place->getModule()->getFunction("__gantry_report_trap"))
      ->setCallingConv(CallingConv::SPIR_FUNC);
}

std::vector<CallInst*> traps_of(Function& function) {
  std::vector<CallInst*> traps = all<CallInst>(function);
  std::erase_if(traps, [](CallInst* call) { return !is_trap(*call); });
  return traps;
}

// Copies of a long function multiply, level by level, and the driver's compiler takes minutes.
constexpr unsigned kMostInstructionsToCopy = 2000;

// Makes one call of several that a function makes of one callee. Each jumps to it, and back.
void join_calls(ArrayRef<CallInst*> sites) {
  Function& caller = *sites[0]->getFunction();
  Function* callee = sites[0]->getCalledFunction();
  split_off_locals(caller);
  IRBuilder<> builder(BasicBlock::Create(caller.getContext(), "", &caller));
  BasicBlock* joint = builder.GetInsertBlock();
  PHINode* site_number = builder.CreatePHI(builder.getInt32Ty(), sites.size());
  SmallVector<Value*> arguments;
  for (const Argument& parameter : callee->args()) {
    arguments.push_back(builder.CreatePHI(parameter.getType(), sites.size()));
  }
  CallInst* joined = builder.CreateCall(callee, arguments);
  joined->setCallingConv(callee->getCallingConv());
  Instruction* end = builder.CreateUnreachable();

  SmallVector<BasicBlock*> befores;
  SmallVector<BasicBlock*> rests;
  for (auto [index, site] : enumerate(sites)) {
    befores.push_back(site->getParent());
    rests.push_back(befores.back()->splitBasicBlock(site));
    for (auto [phi, argument] : zip(arguments, site->args())) {
      cast<PHINode>(phi)->addIncoming(argument, befores.back());
    }
    site_number->addIncoming(builder.getInt32(index), befores.back());
    // The next call overwrites the joined one's result, so each site keeps its own.
    replace(site, site->use_empty() ? nullptr : IRBuilder<>(site).CreateFreeze(joined));
  }
  // Once the calls are joined, what outlives one seems to outlive them all. With a register for
  // each such value, the driver's compiler does not finish.
  std::vector<LiveValue> kept = values_live_into(caller, rests);
  std::erase_if(kept, [&](const LiveValue& live) { return live.value == joined; });
  demote_to_shared_locals(kept);

  auto* way_back = SwitchInst::Create(site_number, rests[0], rests.size());
  ReplaceInstWithInst(end, way_back);
  for (auto [index, before, rest] : enumerate(befores, rests)) {
    before->getTerminator()->setSuccessor(0, joint);
    if (index > 0) {
      way_back->addCase(builder.getInt32(index), rest);
    }
  }
}

class Inliner {
 public:
  explicit Inliner(Module& module) : module_(module) {}

  Status run() {
    for (Function* kernel : kernels(module_)) {
      GANTRY_TRY(visit(*kernel));
    }
    return {};
  }

 private:
  static bool needs_kernel(const CallInst* call) {
    return calls(*call, kWait) || calls(*call, kDynamicShared);
  }

  // Callees come first, so that each function is inlined with its own waits already in it.
  Status visit(Function& function) {
    if (function.isDeclaration() || !visited_.insert(&function).second) {
      return {};
    }
    // Visiting a callee may replace it, and its calls.
    for (WeakVH callee : callees_of(function)) {
      if (callee != nullptr) {
        GANTRY_TRY(visit(*cast<Function>(callee)));
      }
    }
    GANTRY_TRY(inline_callees(function));
    if (is_kernel(function)) {
      return {};
    }
    const bool traps = !traps_of(function).empty();
    const bool waits = any_of(all<CallInst>(function), needs_kernel);
    if (traps && function.doesNotReturn()) {
      leave_trap_to_callers(function);
    } else if (traps && !waits && function.hasFnAttribute(Attribute::NoInline)) {
      tell_callers_of_traps(function);
    } else if (traps || waits) {
      inlined_.insert(&function);
    }
    return {};
  }

  static std::vector<WeakVH> callees_of(Function& function) {
    std::vector<WeakVH> callees;
    for (CallInst* call : all<CallInst>(function)) {
      callees.emplace_back(call->getCalledFunction());
    }
    return callees;
  }

  // A function that reports a failure is long and has many callers, so only its trap moves to them.
  // Its thread cannot reach the kernel's barrier from there, and has to spin.
  static void leave_trap_to_callers(Function& function) {
    for (CallInst* call : all<CallInst>(function)) {
      if (calls(*call, kWait)) {
        call->eraseFromParent();
      }
    }
    for_each(traps_of(function), return_at);
    function.removeFnAttr(Attribute::NoReturn);
    for (CallInst* call : calls_of(&function)) {
      call->removeFnAttr(Attribute::NoReturn);
      IRBuilder<>(call->getNextNode()).CreateIntrinsic(Intrinsic::trap, {});
    }
  }

  // The same for one that may also return. It sets a flag of its caller's, which then traps.
  void tell_callers_of_traps(Function& function) {
    const std::vector<CallInst*> callers = calls_of(&function);
    visited_.erase(&function);
    Function* telling = append_parameter(function, PointerType::getUnqual(module_.getContext()));
    visited_.insert(telling);
    forget_inferred_effects(*telling);
    for (CallInst* trap : traps_of(*telling)) {
      IRBuilder<> builder(trap);
      builder.CreateStore(builder.getInt32(1), std::prev(telling->arg_end()));
      return_at(trap);
    }
    for (CallInst* call : callers) {
      IRBuilder<> builder(call);
      Value* flag = make_local(builder, builder.getInt32Ty());
      builder.CreateStore(builder.getInt32(0), flag);
      Instruction* rest = append_argument(call, flag)->getNextNode();
      builder.SetInsertPoint(rest);
      Value* has_trapped = builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), flag));
      IRBuilder<>(SplitBlockAndInsertIfThen(has_trapped, rest->getIterator(), true))
          .CreateIntrinsic(Intrinsic::trap, {});
    }
  }

  Status inline_callees(Function& function) const {
    MapVector<Function*, SmallVector<CallInst*>> sites;
    for (CallInst* call : all<CallInst>(function)) {
      sites[call->getCalledFunction()].push_back(call);
    }
    for (auto& [callee, its_calls] : sites) {
      if (inlined_.contains(callee) && its_calls.size() > 1 &&
          callee->getInstructionCount() > kMostInstructionsToCopy) {
        join_calls(its_calls);
      }
    }
    for (CallInst* call : all<CallInst>(function)) {
      if (inlined_.contains(call->getCalledFunction())) {
        if (InlineFunctionInfo info; !InlineFunction(*call, info).isSuccess()) {
          return refuse(function, "waits in a call that cannot be inlined");
        }
      }
    }
    return {};
  }

  Module& module_;
  FunctionSet visited_;
  FunctionSet inlined_;
};

// Moves to the kernel's entry a value that is the same in all of a block's threads and throughout
// the kernel. Intel's compiler then keeps one copy for a whole sub-group. False if it is none.
bool hoist_if_uniform(Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) {
    return true;
  }
  BasicBlock& entry = instruction->getFunction()->getEntryBlock();
  if (instruction->getParent() == &entry) {
    return !isa<AllocaInst>(instruction);
  }
  const StringRef callee = callee_name(*instruction);
  const bool is_of_grid = callee.contains("__spirv_BuiltIn") && callee.contains("Workgroup");
  const bool is_pure =
      !instruction->mayReadFromMemory() && isSafeToSpeculativelyExecute(instruction);
  if (!(is_of_grid || is_pure) || !all_of(instruction->operand_values(), hoist_if_uniform)) {
    return false;
  }
  instruction->moveBefore(entry.getTerminator()->getIterator());
  return true;
}

class MeetingLoop {
 public:
  explicit MeetingLoop(Function& kernel) : kernel_(kernel), builder_(kernel.getContext()) {}

  void build(ArrayRef<CallInst*> waits) {
    const std::vector<ReturnInst*> returns = all<ReturnInst>(kernel_);
    BasicBlock* start = split_off_locals(kernel_);
    SmallVector<BasicBlock*> resumptions;
    for (CallInst* wait : waits) {
      resumptions.push_back(wait->getParent()->splitBasicBlock(wait->getNextNode()));
    }
    // Whatever outlives any wait takes a register all through the loop, so values share them.
    std::vector<LiveValue> kept = values_live_into(kernel_, resumptions);
    std::erase_if(kept, [](const LiveValue& live) { return hoist_if_uniform(live.value); });
    demote_to_shared_locals(kept);

    open(start);
    for (auto [wait, rest] : zip(waits, resumptions)) {
      go_to_meeting(wait->getParent()->getTerminator(), wait->getArgOperand(0), add_place(rest));
      wait->eraseFromParent();
    }
    for (CallInst* trap : traps_of(kernel_)) {
      BasicBlock* block = trap->getParent();
      report_trap_before(trap);
      changeToUnreachable(trap);
      go_to_meeting(block->getTerminator(), constant(builder_, Wait::kTrap), nowhere());
    }
    for (ReturnInst* end : returns) {
      go_to_meeting(end, constant(builder_, Wait::kFinished), nowhere());
    }
    removeUnreachableBlocks(kernel_);
  }

 private:
  ConstantInt* nowhere() { return builder_.getInt32(0); }
  BasicBlock* new_block() { return BasicBlock::Create(kernel_.getContext(), "", &kernel_); }
  Function* runtime(const char* name) const { return kernel_.getParent()->getFunction(name); }

  CallInst* call(const char* name, ArrayRef<Value*> arguments) {
    CallInst* made = builder_.CreateCall(runtime(name), arguments);
    made->setCallingConv(CallingConv::SPIR_FUNC);
    return made;
  }

  // The meeting is the loop's only way back and only way out, so a compiler for lanes in lockstep
  // has to bring them together there.
  void open(BasicBlock* start) {
    BasicBlock* entry = &kernel_.getEntryBlock();
    BasicBlock* top = new_block();
    meeting_ = new_block();
    BasicBlock* exit = new_block();
    Type* word = builder_.getInt32Ty();

    builder_.SetInsertPoint(entry->getTerminator());
    call("__gantry_prepare_meetings", {});
    entry->getTerminator()->setSuccessor(0, top);

    builder_.SetInsertPoint(top);
    PHINode* round = builder_.CreatePHI(word, 2);
    PHINode* next = builder_.CreatePHI(word, 2);
    PHINode* old_reason = builder_.CreatePHI(word, 2);
    PHINode* old_place = builder_.CreatePHI(word, 2);
    places_ = builder_.CreateSwitch(next, meeting_);

    builder_.SetInsertPoint(meeting_);
    reason_ = builder_.CreatePHI(word, 0);
    place_ = builder_.CreatePHI(word, 0);
    reason_->addIncoming(old_reason, top);
    place_->addIncoming(old_place, top);
    Value* verdict = call("__gantry_meet", {round, reason_});
    Value* resumes = builder_.CreateICmpEQ(verdict, constant(builder_, Verdict::kResume));

    auto carry = [&](PHINode* phi, Value* first, Value* later) {
      phi->addIncoming(first, entry);
      phi->addIncoming(later, meeting_);
    };
    carry(round, builder_.getInt32(1), builder_.CreateAdd(round, builder_.getInt32(1)));
    carry(next, add_place(start), builder_.CreateSelect(resumes, place_, nowhere()));
    carry(old_reason, constant(builder_, Wait::kFinished), reason_);
    carry(old_place, nowhere(), place_);
    builder_.CreateCondBr(builder_.CreateICmpEQ(verdict, constant(builder_, Verdict::kLeave)), exit,
                          top);
    ReturnInst::Create(kernel_.getContext(), exit);
  }

  ConstantInt* add_place(BasicBlock* block) {
    ConstantInt* number = builder_.getInt32(places_->getNumCases() + 1);
    places_->addCase(number, block);
    return number;
  }

  void go_to_meeting(Instruction* terminator, Value* reason, Value* place) {
    reason_->addIncoming(reason, terminator->getParent());
    place_->addIncoming(place, terminator->getParent());
    ReplaceInstWithInst(terminator, BranchInst::Create(meeting_));
  }

  Function& kernel_;
  IRBuilder<> builder_;
  SwitchInst* places_ = nullptr;
  BasicBlock* meeting_ = nullptr;
  PHINode* reason_ = nullptr;
  PHINode* place_ = nullptr;
};

void lower_waits_of(Function& function) {
  std::vector<CallInst*> waits = all<CallInst>(function);
  std::erase_if(waits, [](CallInst* call) { return !calls(*call, kWait); });
  const std::vector<CallInst*> traps = traps_of(function);
  auto is_aligned = [](CallInst* wait) { return waits_for(*wait, Wait::kAlignedBarrier); };

  if (!waits.empty() && (!traps.empty() || !all_of(waits, is_aligned))) {
    MeetingLoop(function).build(waits);
    return;
  }
  for (CallInst* wait : waits) {
    IRBuilder<>(wait)
        .CreateCall(function.getParent()->getFunction("__gantry_hardware_barrier"))
        ->setCallingConv(CallingConv::SPIR_FUNC);
    wait->eraseFromParent();
  }
  for (CallInst* trap : traps) {
    report_trap_before(trap);
    return_at(trap);
  }
}

// Inlines into the kernels whatever waits, traps or asks for dynamic shared memory. It takes the
// flat form, with no indirect call or recursion left.
Status inline_waits(Module& module) {
  return Inliner(module).run();
}
GANTRY_PASS("inline-waits", inline_waits);

// Gives the kernels that use dynamic shared memory a last parameter, which the plugin sizes.
void lower_dynamic_shared_memory(Module& module) {
  SetVector<Function*> users;
  const std::vector<CallInst*> requests = calls_of(module.getFunction(kDynamicShared));
  for (CallInst* request : requests) {
    users.insert(request->getFunction());
  }
  for (Function* kernel : users) {
    append_parameter(*kernel, PointerType::get(module.getContext(), kSharedSpace));
  }
  for (CallInst* request : requests) {
    Value* memory = std::prev(request->getFunction()->arg_end());
    replace(request, IRBuilder<>(request).CreateAddrSpaceCast(memory, request->getType()));
  }
}
GANTRY_PASS("lower-dynamic-shared", lower_dynamic_shared_memory);

// Builds the loop, unless all that a kernel has is aligned barriers. Nothing may optimise the
// control flow afterwards.
void lower_waits(Module& module) {
  for (Function& function : module) {
    lower_waits_of(function);
  }
}
GANTRY_PASS("lower-waits", lower_waits);

}  // namespace
}  // namespace gantry::passes
