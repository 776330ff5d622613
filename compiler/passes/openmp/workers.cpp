#include "compiler/passes/openmp/workers.h"

#include "compiler/passes/openmp/locals.h"
#include "compiler/passes/openmp/regions.h"
#include "device/interface/openmp.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// Whether only a main thread calls it, and never while another call of it is going on.
bool is_run_once_at_a_time(Function& function) {
  if (is_kernel(function)) {
    return true;
  }
  const std::vector<CallInst*> calls = calls_of(&function);
  return function.hasLocalLinkage() && function.hasOneUse() && calls.size() == 1 &&
         !is_region(function) && !is_recursive(function) &&
         is_run_once_at_a_time(*calls.front()->getFunction());
}

}  // namespace

void Workers::share_what_regions_see(Function& function) const {
  copy_stack_parameters(function);
  auto stays_in_thread = [&](Instruction& user, const Use&) {
    auto* call = dyn_cast<CallInst>(&user);
    return call == nullptr ||
           (!call->isIndirectCall() && none_of(call->operands(), [&](Value* operand) {
             return forking_.contains(dyn_cast<Function>(operand));
           }));
  };
  std::vector<AllocaInst*> locals = all<AllocaInst>(function);
  std::erase_if(locals, [&](AllocaInst* local) { return is_confined(*local, stays_in_thread); });
  share_locals(function, locals, is_run_once_at_a_time(function));
}

Workers::Handover Workers::hand_over(CallInst& call) {
  Function& caller = *call.getFunction();
  IRBuilder<> builder(&call);
  Handover handover = {builder.getInt32(++last_number_), call.getCalledFunction()};
  SmallVector<Value*> fields;
  for (Value* argument : call.args()) {
    const bool is_at_hand =
        isa<Constant>(argument) || (isa<Argument>(argument) && is_kernel(caller));
    handover.arguments.push_back(is_at_hand ? argument : nullptr);
    if (!is_at_hand) {
      fields.push_back(argument);
    }
  }
  handover.type = StructType::get(
      call.getContext(), SmallVector<Type*>(map_range(fields, std::mem_fn(&Value::getType))));
  handover.record =
      make_shared(*caller.getParent(), call.getDataLayout().getTypeAllocSize(handover.type),
                  call.getDataLayout().getABITypeAlign(handover.type), "arguments");
  // Any other function may also be called inside a region, or by another kind of kernel.
  if (!is_kernel(caller)) {
    Instruction* with_workers = nullptr;
    Instruction* without = nullptr;
    SplitBlockAndInsertIfThenElse(ask_runtime(builder, "__gantry_has_workers"), call.getIterator(),
                                  &with_workers, &without);
    call.moveBefore(without->getIterator());
    builder.SetInsertPoint(with_workers);
  }
  for (auto [index, field] : enumerate(fields)) {
    builder.CreateStore(field, builder.CreateStructGEP(handover.type, handover.record, index));
  }
  call_runtime(builder, "__gantry_run_on_workers", builder.getVoidTy(), {handover.number});
  if (is_kernel(caller)) {
    call.eraseFromParent();
  }
  return handover;
}

const std::vector<Workers::Handover>& Workers::prepare(Function& function) {
  const auto [found, is_new] = handovers_.try_emplace(&function);
  if (!is_new) {
    return found->second;
  }
  share_what_regions_see(function);
  // The optimiser has taken it that no other thread comes to know these.
  for (Argument& parameter : function.args()) {
    for (auto kind : {Attribute::Captures, Attribute::NoAlias, Attribute::ReadNone,
                      Attribute::ReadOnly, Attribute::WriteOnly, Attribute::Initializes}) {
      parameter.removeAttr(kind);
    }
  }
  for (CallInst* call : all<CallInst>(function)) {
    if (call->getCalledFunction() != nullptr && is_region(*call->getCalledFunction())) {
      found->second.push_back(hand_over(*call));
    }
  }
  return found->second;
}

BasicBlock* Workers::add_loop(Function& kernel, const FunctionSet& serial_code) {
  std::vector<Handover> handovers;
  for (Function& function : *kernel.getParent()) {
    if (serial_code.contains(&function) && forking_.contains(&function) &&
        !is_collective(function)) {
      append_range(handovers, prepare(function));
    }
  }
  auto new_block = [&] { return BasicBlock::Create(kernel.getContext(), "", &kernel); };
  BasicBlock* top = new_block();
  IRBuilder<> builder(top);
  BasicBlock* dismissed = new_block();
  ReturnInst::Create(kernel.getContext(), dismissed);
  BasicBlock* choose = new_block();
  Value* number = call_runtime(builder, "__gantry_await_work", builder.getInt32Ty());
  builder.CreateCondBr(builder.CreateICmpEQ(number, builder.getInt32(device::kNoMoreRegions)),
                       dismissed, choose);

  BasicBlock* bottom = new_block();
  builder.SetInsertPoint(bottom);
  call_runtime(builder, "__gantry_end_work", builder.getVoidTy());
  builder.CreateBr(top);

  builder.SetInsertPoint(choose);
  SwitchInst* choice = builder.CreateSwitch(number, bottom);
  for (Handover& handover : handovers) {
    builder.SetInsertPoint(new_block());
    choice->addCase(handover.number, builder.GetInsertBlock());
    unsigned field = 0;
    for (Value*& argument : handover.arguments) {
      if (argument == nullptr) {
        argument =
            builder.CreateLoad(handover.type->getElementType(field),
                               builder.CreateStructGEP(handover.type, handover.record, field));
        ++field;
      }
    }
    builder.CreateCall(handover.region, handover.arguments)
        ->setCallingConv(handover.region->getCallingConv());
    builder.CreateBr(bottom);
  }
  return top;
}

}  // namespace gantry::passes
