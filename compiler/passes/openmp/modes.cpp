// Decides how each kernel's threads get through its serial code, and has them start accordingly.
#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/conversion.h"
#include "compiler/passes/openmp/kernel.h"
#include "compiler/passes/openmp/locals.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/workers.h"
#include "device/interface/openmp.h"

namespace gantry::passes {
namespace {

using namespace llvm;
using device::KernelNeeds;
using device::Mode;
using device::Role;

constexpr int64_t kMaxBlockThreads = 1024;

bool has_any(const FunctionSet& functions, std::initializer_list<StringRef> names) {
  return any_of(functions, [&](Function* each) { return is_contained(names, each->getName()); });
}

template <class Enumeration>
ConstantInt* constant(IRBuilder<>& builder, Enumeration value) {
  return builder.getInt32(static_cast<uint32_t>(value));
}

// Iterations can share a local only by atomics, and threads that spread them out have a copy each.
bool may_share_a_local(Function& kernel, const FunctionSet& code) {
  auto is_atomic = [](const Instruction& instruction) {
    return instruction.isAtomic() || callee_name(instruction).contains("_atomic_");
  };
  auto is_plain = [&](Instruction& user, const Use&) {
    const auto* call = dyn_cast<CallInst>(&user);
    const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    return !is_atomic(user) &&
           (call == nullptr || (callee && (callee->isDeclaration() || is_collective(*callee))));
  };
  return any_of(code,
                [&](Function* function) { return any_of(instructions(function), is_atomic); }) &&
         any_of(code, [&](Function* function) {
           return function->getName().starts_with(kernel.getName()) && !is_collective(*function) &&
                  !all_of(all<AllocaInst>(*function),
                          [&](AllocaInst* local) { return is_confined(*local, is_plain); });
         });
}

// What is known of a kernel before any is changed.
struct Plan {
  Plan(Function& of, KernelRecord its_record, Vendor vendor, const FunctionSet& forking)
      : kernel(of), record(its_record), serial_code(serial_code_of(of)), mode(choose(forking)) {
    for (Function* function : serial_code) {
      if (is_collective(*function) || mode == Mode::kSpmd) {
        run_by_all.insert_range(runnable_from(*function));
      }
    }
    is_sparse = vendor == kAmd &&
                has_any(run_by_all, {"__gantry_pause", "omp_set_lock", "omp_set_nest_lock",
                                     "__kmpc_task_allow_completion_event"});
  }

  Mode choose(const FunctionSet& forking) const {
    if (none_of(serial_code, [](Function* function) { return is_region(*function); })) {
      const bool spreads = kernel.hasFnAttribute(kMaySpreadAttribute) &&
                           !has_any(serial_code, {"__gantry_begin_teams_turn"}) &&
                           !may_share_a_local(kernel, serial_code);
      return spreads ? Mode::kSpmd : Mode::kSerial;
    }
    return can_convert(kernel, serial_code, forking) ? Mode::kConverted : Mode::kGeneric;
  }

  Function& kernel;
  KernelRecord record;
  FunctionSet serial_code;
  Mode mode;
  FunctionSet run_by_all;
  bool is_sparse = false;
};

Value* start_runtime(IRBuilder<>& builder, Mode mode, bool is_sparse, bool reduces, Value* launch) {
  return call_runtime(
      builder, "__gantry_start_kernel", builder.getInt32Ty(),
      {constant(builder, mode), constant(builder, is_sparse), constant(builder, reduces), launch});
}

// An ompx_bare kernel or a constructor may call OpenMP's routines too. Each of its threads is then
// a team of one.
void start_outside_target_regions(Module& module) {
  const FunctionSet users = leading_to(module, [](Function& function) {
    return function.isDeclaration() &&
           (function.getName().starts_with("omp_") || function.getName().starts_with("__kmpc_"));
  });
  std::vector<Function*> starts = kernels(module);
  std::erase_if(starts, [](Function* kernel) { return KernelRecord::of(*kernel).has_value(); });
  for (const char* name : {"llvm.global_ctors", "llvm.global_dtors"}) {
    if (const GlobalVariable* list = module.getNamedGlobal(name)) {
      for (Value* entry : list->getInitializer()->operands()) {
        starts.push_back(dyn_cast<Function>(cast<User>(entry)->getOperand(1)));
      }
    }
  }
  for (Function* start : starts) {
    if (users.contains(start)) {
      IRBuilder<> builder(&*start->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      start_runtime(builder, Mode::kSpmd, false, false, builder.getInt64(0));
    }
  }
}

void start_threads(const Plan& plan, BasicBlock* worker_loop) {
  Function& kernel = plan.kernel;
  BasicBlock* entry = &kernel.getEntryBlock();
  BasicBlock* serial = split_off_locals(kernel);
  BasicBlock* leave = BasicBlock::Create(kernel.getContext(), "", &kernel);
  ReturnInst::Create(kernel.getContext(), leave);
  entry->getTerminator()->eraseFromParent();

  IRBuilder<> builder(entry);
  // The hidden first argument is a number, whatever the optimiser has made of an unused pointer.
  Argument* launch = kernel.getArg(0);
  launch->removeAttr(Attribute::Captures);
  const bool reduces = plan.record.get(KernelRecord::kReductionRecordBytes) != 0;
  Value* role = start_runtime(builder, plan.mode, plan.is_sparse, reduces,
                              builder.CreatePtrToInt(launch, builder.getInt64Ty()));
  SwitchInst* choice = builder.CreateSwitch(role, leave);
  choice->addCase(constant(builder, Role::kSerialCode), serial);
  if (worker_loop != nullptr) {
    choice->addCase(constant(builder, Role::kWorker), worker_loop);
  }
}

// The kernel's own limit on its block must leave room for what is no thread of the team.
void widen_block(const Plan& plan, Vendor vendor) {
  const int64_t limit = plan.record.get(KernelRecord::kMaxThreads);
  int64_t wider = limit;
  if (limit > 0 && plan.mode == Mode::kGeneric) {
    const int64_t warp = vendor == kNvidia ? 32 : 64;
    wider = std::min(limit + warp, kMaxBlockThreads);
    plan.record.set(KernelRecord::kMaxThreads, wider);
  }
  if (plan.is_sparse) {
    wider = kMaxBlockThreads;
  }
  if (wider != limit && vendor == kNvidia) {
    plan.kernel.addFnAttr("nvvm.maxntid", std::to_string(wider));
  } else if (wider != limit && vendor == kAmd) {
    plan.kernel.addFnAttr("amdgpu-flat-work-group-size", fmt::format("1,{}", wider));
  }
}

void tell_host(const Plan& plan) {
  if (plan.mode == Mode::kGeneric) {
    plan.record.set(KernelRecord::kLaunchMode, KernelRecord::kWithMainWarp);
  } else if (plan.record.get(KernelRecord::kLaunchMode) == KernelRecord::kWithMainWarp) {
    plan.record.set(KernelRecord::kLaunchMode, KernelRecord::kByTeams);
  }
  auto heap_bytes = [](const FunctionSet& functions) {
    uint64_t bytes = 0;
    for (const Function* function : functions) {
      bytes += heap_bytes_of(*function);
    }
    return bytes;
  };
  FunctionSet run_by_one = plan.serial_code;
  run_by_one.remove_if([&](Function* function) { return plan.run_by_all.contains(function); });
  set_need(plan.kernel, &KernelNeeds::is_sparse, plan.is_sparse ? 1 : 0);
  set_need(plan.kernel, &KernelNeeds::heap_bytes_per_team, heap_bytes(run_by_one));
  set_need(plan.kernel, &KernelNeeds::heap_bytes_per_thread, heap_bytes(plan.run_by_all));
}

// Inlined into a function that was compiled at -O0, the runtime would keep its code for every mode.
void keep_runtime_out_of(Function& function) {
  for (CallInst* call : all<CallInst>(function)) {
    const Function* callee = call->getCalledFunction();
    if (callee != nullptr && !callee->isIntrinsic() &&
        (callee->isDeclaration() || callee->hasFnAttribute(Attribute::AlwaysInline))) {
      call->setIsNoInline();
    }
  }
}

void choose_modes(Unit& unit) {
  Module& module = *unit.module;
  const FunctionSet forking = leading_to(module, is_collective);
  std::vector<Plan> plans;
  for (auto [kernel, record] : openmp_kernels(module)) {
    plans.emplace_back(*kernel, record, unit.job.vendor, forking);
  }
  Workers workers(forking);
  for (const Plan& plan : plans) {
    if (plan.mode == Mode::kConverted) {
      convert(plan.kernel);
    }
    start_threads(plan, plan.mode == Mode::kGeneric
                            ? workers.add_loop(plan.kernel, plan.serial_code)
                            : nullptr);
    widen_block(plan, unit.job.vendor);
  }
  for_each(plans, tell_host);
  start_outside_target_regions(module);
  for (Function& function : module) {
    if (is_collective(function)) {
      inline_always(function);
    }
  }
  for (Function& function : module) {
    if (function.hasOptNone()) {
      keep_runtime_out_of(function);
    }
  }
}
GANTRY_PASS("choose-modes", choose_modes);

}  // namespace
}  // namespace gantry::passes
