#include "compiler/passes/openmp/locals.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/stack_addresses.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr const char* kHeapBytesAttribute = "gantry-heap-bytes";
// A thread's whole stack has at most 128 KiB on AMD's GPUs.
constexpr uint64_t kMostFrameBytes = 96 << 10;
// Of the 48 KiB that every GPU gives a block, the rest is for the runtime.
constexpr uint64_t kMostSharedBytes = 38 << 10;
constexpr uint64_t kGuessedVariableBytes = 1 << 10;

// Empty for one of variable length.
std::optional<uint64_t> bytes_of(const AllocaInst& local) {
  const std::optional<TypeSize> size = local.getAllocationSize(local.getDataLayout());
  return size && local.isStaticAlloca() ? std::optional(size->getFixedValue()) : std::nullopt;
}

// The locals that one call of a function keeps on the heap, which end when it returns.
class HeapFrame {
 public:
  explicit HeapFrame(Function& function)
      : function_(function), builder_(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()) {
    AllocaInst* head = make_local(builder_, builder_.getPtrTy());
    newest_ = builder_.CreateAddrSpaceCast(head, builder_.getPtrTy());
    start_ = builder_.CreateStore(ConstantPointerNull::get(builder_.getPtrTy()), newest_);
    // A local of variable length can stand among the first ones, so the list begins before all.
    if (auto* cast = dyn_cast<AddrSpaceCastInst>(newest_)) {
      cast->moveAfter(head);
    }
    start_->moveAfter(cast<Instruction>(newest_));
    // A fixed local that followed the runtime's calls would leave the entry once they are inlined.
    for (AllocaInst* local : all<AllocaInst>(function)) {
      if (local != head && local->isStaticAlloca()) {
        local->moveBefore(head->getIterator());
      }
    }
    for (ReturnInst* end : all<ReturnInst>(function)) {
      builder_.SetInsertPoint(end);
      call("__gantry_pop_locals", builder_.getVoidTy(), {builder_.getInt32(0)});
    }
  }

  void take(AllocaInst& local) {
    const uint64_t expected = bytes_of(local).value_or(kGuessedVariableBytes);
    function_.addFnAttr(kHeapBytesAttribute, std::to_string(heap_bytes_of(function_) + expected));
    builder_.SetInsertPoint(local.isStaticAlloca() ? start_->getNextNode() : &local);
    CallInst* address =
        call("__gantry_push_local", builder_.getPtrTy(),
             {count_bytes(builder_, local), builder_.getInt64(local.getAlign().value())});
    move_local(local, address);
  }

  // A scope then ends by dropping the locals that it has added. Their number stands for the stack.
  void take_over_scopes() {
    for (IntrinsicInst* scope : all<IntrinsicInst>(function_)) {
      builder_.SetInsertPoint(scope);
      if (scope->getIntrinsicID() == Intrinsic::stacksave) {
        Value* count = call("__gantry_count_locals", builder_.getInt32Ty(), {});
        replace(scope, builder_.CreateIntToPtr(count, scope->getType()));
      } else if (scope->getIntrinsicID() == Intrinsic::stackrestore) {
        call("__gantry_pop_locals", builder_.getVoidTy(),
             {builder_.CreatePtrToInt(scope->getArgOperand(0), builder_.getInt32Ty())});
        scope->eraseFromParent();
      }
    }
  }

 private:
  CallInst* call(StringRef name, Type* result, SmallVector<Value*> arguments) {
    arguments.insert(arguments.begin(), newest_);
    CallInst* made = call_runtime(builder_, name, result, arguments);
    made->addParamAttr(0, Attribute::getWithCaptureInfo(made->getContext(), CaptureInfo::none()));
    return made;
  }

  Function& function_;
  IRBuilder<> builder_;
  Value* newest_;
  Instruction* start_;
};

// Whether its address may be left where another thread can find it.
bool may_be_published(AllocaInst& local) {
  return !is_confined(local, [](Instruction&, const Use&) { return true; });
}

std::vector<AllocaInst*> locals_for_heap(Function& function, bool meets_other_threads) {
  std::vector<AllocaInst*> locals = all<AllocaInst>(function);
  stable_sort(locals, [](AllocaInst* a, AllocaInst* b) { return bytes_of(*a) < bytes_of(*b); });
  uint64_t frame_bytes = 0;
  std::erase_if(locals, [&](AllocaInst* local) {
    frame_bytes += bytes_of(*local).value_or(0);
    return bytes_of(*local) && frame_bytes <= kMostFrameBytes &&
           !(meets_other_threads && may_be_published(*local));
  });
  return locals;
}

// A scope's marks outlast an array whose length has turned out constant, and SPIR-V has none.
void drop_scopes(Function& function) {
  for (IntrinsicInst* scope : all<IntrinsicInst>(function)) {
    if (is_contained({Intrinsic::stacksave, Intrinsic::stackrestore}, scope->getIntrinsicID())) {
      replace(scope, scope->use_empty() ? nullptr : Constant::getNullValue(scope->getType()));
    }
  }
}

// Those of variable length, since no GPU's stack can grow; those that would fill it; and those that
// a thread may show to the others of its region. choose-modes sees to those of serial code.
void move_locals_to_heap(Module& module) {
  FunctionSet meeting = leading_to(module, [](Function& function) {
    return function.getName() == "__kmpc_barrier" || is_flush(function.getName());
  });
  FunctionSet in_regions;
  for (Function& region : make_filter_range(module, is_region)) {
    in_regions.insert_range(runnable_from(region));
  }
  set_intersect(meeting, in_regions);
  for (Function& function : module) {
    if (meeting.contains(&function) && !function.isDeclaration()) {
      copy_stack_parameters(function);
    }
    const std::vector<AllocaInst*> locals = locals_for_heap(function, meeting.contains(&function));
    if (locals.empty()) {
      drop_scopes(function);
      continue;
    }
    HeapFrame frame(function);
    frame.take_over_scopes();
    for (AllocaInst* local : locals) {
      frame.take(*local);
    }
    forget_inferred_effects(function);
  }
}
GANTRY_PASS("move-locals-to-heap", move_locals_to_heap);

// Counts what the function's kernel has so far. Other kernels' variables lie at the same addresses.
uint64_t shared_bytes_beside(Function& function) {
  FunctionSet together;
  for (Function* root :
       leading_to(*function.getParent(), [&](Function& each) { return &each == &function; })) {
    if (is_kernel(*root)) {
      together.insert_range(runnable_from(*root));
    }
  }
  const std::function<bool(const Value*)> is_used = [&](const Value* value) {
    return any_of(value->users(), [&](const User* user) {
      const auto* instruction = dyn_cast<Instruction>(user);
      return instruction != nullptr ? together.contains(instruction->getFunction())
                                    : isa<ConstantExpr>(user) && is_used(user);
    });
  };
  uint64_t bytes = 0;
  for (const GlobalVariable& variable : function.getParent()->globals()) {
    if (variable.getAddressSpace() == kSharedSpace && is_used(&variable)) {
      bytes += function.getDataLayout().getTypeAllocSize(variable.getValueType());
    }
  }
  return bytes;
}

// The runtime keeps no address beyond a call, but for a task reduction's. It may give one back.
bool is_runtime_call(const CallInst& call) {
  const Function* callee = call.getCalledFunction();
  return callee != nullptr && callee->isDeclaration() && !callee->isIntrinsic() &&
         (!call.getType()->isPointerTy() || call.use_empty()) &&
         !callee->getName().starts_with("__kmpc_taskred");
}

}  // namespace

bool is_confined(AllocaInst& local, function_ref<bool(Instruction&, const Use&)> allows) {
  SetVector<Value*> addresses;
  addresses.insert(&local);
  for (size_t i = 0; i < addresses.size(); ++i) {
    for (const Use& use : addresses[i]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      auto* call = dyn_cast<CallInst>(user);
      if (derives_address(user) || isa<AddrSpaceCastInst>(user)) {
        addresses.insert(user);
        continue;
      }
      const bool is_access =
          isa<LoadInst, ICmpInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1) ||
          (isa<AtomicRMWInst, AtomicCmpXchgInst>(user) && use.getOperandNo() == 0);
      const bool is_lent = call != nullptr && call->isDataOperand(&use) &&
                           (!capturesAnyProvenance(call->getCaptureInfo(use.getOperandNo())) ||
                            is_runtime_call(*call));
      if (!isa<LifetimeIntrinsic>(user) && (!(is_access || is_lent) || !allows(*user, use))) {
        return false;
      }
    }
  }
  return true;
}

Value* count_bytes(IRBuilder<>& builder, AllocaInst& local) {
  return builder.CreateMul(
      builder.CreateZExt(local.getArraySize(), builder.getInt64Ty()),
      builder.getInt64(local.getDataLayout().getTypeAllocSize(local.getAllocatedType())));
}

void copy_stack_parameters(Function& function) {
  const unsigned stack = function.getDataLayout().getAllocaAddrSpace();
  for (Argument& parameter : function.args()) {
    if (parameter.getPointeeInMemoryValueType() != nullptr &&
        (parameter.hasByValAttr() || stack != 0) &&
        parameter.getType()->getPointerAddressSpace() == stack) {
      copy_to_local(parameter);
    }
  }
}

void share_locals(Function& function, ArrayRef<AllocaInst*> locals, bool is_run_once_at_a_time) {
  if (locals.empty()) {
    return;
  }
  SmallVector<AllocaInst*> by_size(locals);
  stable_sort(by_size, [](AllocaInst* a, AllocaInst* b) { return bytes_of(*a) < bytes_of(*b); });
  uint64_t shared_bytes = shared_bytes_beside(function);
  std::optional<HeapFrame> frame;
  for (AllocaInst* local : by_size) {
    const uint64_t bytes = bytes_of(*local).value_or(UINT32_MAX);
    shared_bytes += alignTo(bytes, std::max(local->getAlign(), Align(4)));
    // A word always fits, as the head of a heap frame must: it may have to be shared in its turn.
    if (is_run_once_at_a_time && (shared_bytes <= kMostSharedBytes || bytes <= sizeof(uint64_t))) {
      Constant* variable = make_shared(*function.getParent(), bytes, local->getAlign(), "local");
      move_local(*local, ConstantExpr::getAddrSpaceCast(
                             variable, PointerType::getUnqual(function.getContext())));
    } else {
      (frame ? *frame : frame.emplace(function)).take(*local);
    }
  }
}

// In whole words, since an atomic on a byte may be one on the word round it.
GlobalVariable* make_shared(Module& module, uint64_t bytes, Align alignment, const Twine& name) {
  Type* type = ArrayType::get(Type::getInt32Ty(module.getContext()), divideCeil(bytes, 4));
  auto* variable =
      new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
                         "gantry_" + name, nullptr, GlobalValue::NotThreadLocal, kSharedSpace);
  variable->setAlignment(std::max(alignment, Align(4)));
  return variable;
}

uint64_t heap_bytes_of(const Function& function) {
  return function.getFnAttributeAsParsedInteger(kHeapBytesAttribute);
}

}  // namespace gantry::passes
