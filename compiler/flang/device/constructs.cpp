#include "compiler/flang/device/constructs.h"

#include <llvm/ADT/TypeSwitch.h>

#include "compiler/flang/device/data_sharing.h"
#include "compiler/flang/device/debug_scopes.h"
#include "compiler/flang/device/loops.h"
#include "compiler/flang/device/outlining.h"
#include "compiler/flang/ir/marks.h"

namespace gantry::flang {
namespace {

void lower_single(Flow& flow, omp::SingleOp single) {
  const Value is_chosen = flow.is_zero(flow.ask("omp_get_thread_num"));
  flow.when(is_chosen, [&] {
    DataSharing environment(flow, single);
    flow.insert_moved(single.getRegion());
    environment.finish();
  });
  const SmallVector<Value> variables = single.getCopyprivateVars();
  if (!variables.empty()) {
    // Only the addresses are handed round. gantry-link moves such locals to where all can see them.
    const Type pointer = flow.pointer_type();
    const Type list = LLVM::LLVMArrayType::get(pointer, variables.size());
    const Value sources = flow.local_words(variables);
    const Value copy_list =
        flow.define_function(".copy", {pointer, pointer}, [&](Flow& inside, ValueRange lists) {
          inside.store(inside.load(list, inside.load(pointer, lists[1])),
                       inside.load(pointer, lists[0]));
        });
    flow.call_runtime("__kmpc_copyprivate", nullptr,
                      {flow.word(kWordBytes), flow.local_words(sources), copy_list,
                       flow.make<LLVM::ZExtOp>(flow.getI32Type(), is_chosen)});
    flow.when(flow.is_zero(is_chosen), [&] {
      for (auto [index, copier] : enumerate(single.getCopyprivateSymsAttr())) {
        flow.call(cast<mlir::SymbolRefAttr>(copier).getRootReference(), nullptr,
                  {variables[index], flow.load(pointer, sources, static_cast<int64_t>(index))});
      }
    });
  }
  if (!single.getNowait() || !variables.empty()) {
    flow.barrier();
  }
}

void lower_sections(Flow& flow, omp::SectionsOp sections) {
  const SmallVector<omp::SectionOp> parts(sections.getOps<omp::SectionOp>());
  for (omp::SectionOp part : parts) {
    for (auto [own, outer] :
         zip(part.getRegion().getArguments(), sections.getRegion().getArguments())) {
      own.replaceAllUsesWith(outer);
    }
  }
  DataSharing environment(flow, sections);
  const Value rank = flow.ask("omp_get_thread_num");
  const Value size = flow.ask("omp_get_num_threads");
  for (auto [index, part] : enumerate(parts)) {
    const Value owner = flow.remainder(flow.word(static_cast<int64_t>(index)), size);
    flow.when(flow.equal(owner, rank),
              [&] { flow.insert_moved(omp::SectionOp(part).getRegion()); });
  }
  environment.finish();
  if (!sections.getNowait()) {
    flow.barrier();
  }
}

// The thread that meets a task runs it at once, so there is never one to wait for. The runtime is
// told all the same, since a task has control variables and locks of its own.
void lower_task(Flow& flow, omp::TaskOp task) {
  constexpr int32_t kTied = 0x1;
  constexpr int32_t kFinal = 0x2;
  constexpr int64_t kTaskBytes = 40;
  Value record;
  if (!flow.is_for_gpu() || !task->hasAttr(kInitialTask)) {
    const Value flags = task.getFinal() ? flow.select(task.getFinal(), flow.int32(kTied | kFinal),
                                                      flow.int32(kTied))
                                        : flow.int32(kTied);
    record = flow.call_runtime("__kmpc_omp_task_alloc", flow.pointer_type(),
                               {flags, flow.word(kTaskBytes), flow.word(0), flow.null()});
    flow.call_runtime("__kmpc_omp_task_begin_if0", nullptr, record);
  }
  DataSharing environment(flow, task);
  flow.insert_moved(task.getRegion());
  environment.finish();
  if (record) {
    flow.call_runtime("__kmpc_omp_task_complete_if0", nullptr, record);
  }
}

// Flang makes a loop of compare-and-swaps of any update of a real.
bool lower_real_sum(Flow& flow, omp::AtomicUpdateOp update) {
  Block& body = update.getRegion().front();
  auto sum = body.getTerminator()->getOperand(0).getDefiningOp<LLVM::FAddOp>();
  const bool is_relaxed = update.getMemoryOrder().value_or(omp::ClauseMemoryOrderKind::Relaxed) ==
                          omp::ClauseMemoryOrderKind::Relaxed;
  if (!flow.is_for_gpu() || !is_relaxed || !sum || body.getOperations().size() != 2 ||
      isa<omp::AtomicCaptureOp>(update->getParentOp()) || !body.getArgument(0).hasOneUse() ||
      !isa<mlir::Float32Type, mlir::Float64Type>(sum.getType())) {
    return false;
  }
  flow.make<LLVM::AtomicRMWOp>(LLVM::AtomicBinOp::fadd, update.getX(),
                               sum.getLhs() == body.getArgument(0) ? sum.getRhs() : sum.getLhs(),
                               LLVM::AtomicOrdering::monotonic);
  return true;
}

void run_on_thread(Flow& flow, Operation* construct, Value number) {
  const Value wanted = number ? flow.resize(number, flow.getI64Type()) : flow.word(0);
  flow.when(flow.equal(flow.ask("omp_get_thread_num"), wanted),
            [&] { flow.insert_moved(construct->getRegion(0)); });
}

// The region stays, with no more than the clauses that say who runs it.
void lower_data_sharing(Operation* construct, Runtime runtime) {
  mlir::Region body;
  body.takeBody(construct->getRegion(0));
  Flow flow(construct, runtime);
  Block* entry = flow.createBlock(&construct->getRegion(0));
  for (mlir::BlockArgument each : body.getArguments()) {
    each.replaceAllUsesWith(entry->addArgument(each.getType(), each.getLoc()));
  }
  flow.setInsertionPoint(flow.make<omp::TerminatorOp>());
  DataSharing environment(flow, construct);
  flow.insert_moved(body);
  environment.finish();
}

// All but parallel and teams regions, whose variables are not known until the others are gone.
void lower_in_place(Operation* construct, Runtime runtime) {
  Flow flow(construct, runtime);
  bool is_replaced = true;
  llvm::TypeSwitch<Operation*>(construct)
      .Case([&](omp::SingleOp single) { lower_single(flow, single); })
      .Case([&](omp::SectionsOp sections) { lower_sections(flow, sections); })
      .Case([&](omp::TaskOp task) { lower_task(flow, task); })
      .Case([&](omp::AtomicUpdateOp update) { is_replaced = lower_real_sum(flow, update); })
      .Case([&](omp::MasterOp) { run_on_thread(flow, construct, nullptr); })
      .Case([&](omp::MaskedOp masked) {
        run_on_thread(flow, construct, masked.getFilteredThreadId());
      })
      .Case([&](omp::BarrierOp) { flow.barrier(); })
      .Case([&](omp::FlushOp) { flow.call("__kmpc_flush", nullptr, flow.source_location()); })
      .Case([&](omp::CriticalOp critical) {
        flow.exclusively(critical.getName().value_or(""),
                         [&] { flow.insert_moved(critical.getRegion()); });
      })
      .Case([&](omp::OrderedRegionOp ordered) {
        flow.call_runtime("__kmpc_ordered", nullptr);
        flow.insert_moved(ordered.getRegion());
        flow.call_runtime("__kmpc_end_ordered", nullptr);
      })
      .Case([&](omp::TaskgroupOp group) {
        const DataSharing environment(flow, group);
        flow.insert_moved(group.getRegion());
      })
      // Cancellation is never enabled on a device.
      .Case<omp::TaskwaitOp, omp::TaskyieldOp, omp::CancelOp, omp::CancellationPointOp>([](auto) {})
      .Default([&](auto) { is_replaced = false; });
  if (is_replaced) {
    construct->erase();
  }
}

Value int32_or(Flow& flow, Value clause, int32_t absent) {
  return clause ? flow.resize(clause, flow.getI32Type()) : flow.int32(absent);
}

void fork_with_libomp(Flow& flow, StringRef entry, const Outlined& region) {
  const auto type = LLVM::LLVMFunctionType::get(
      LLVM::LLVMVoidType::get(flow.getContext()),
      {flow.pointer_type(), flow.getI32Type(), flow.pointer_type()}, true);
  SmallVector<Value> arguments = {flow.source_location(), flow.int32(std::ssize(region.arguments)),
                                  region.function};
  arguments.append(region.arguments);
  flow.call_with_type(entry, type, arguments);
}

void lower_parallel(Flow& flow, omp::ParallelOp parallel) {
  constexpr int32_t kNoClause = -1;
  const Outlined region = outline(flow, parallel, ".parallel");
  Value threads = int32_or(flow, parallel.getNumThreads(), kNoClause);
  if (parallel.getIfExpr()) {
    threads = flow.select(parallel.getIfExpr(), threads, flow.int32(1));
  }
  if (flow.is_for_gpu()) {
    flow.call_runtime("__kmpc_parallel_60", nullptr,
                      {flow.int32(1), threads, flow.int32(kNoClause), region.function, flow.null(),
                       flow.local_words(region.arguments), flow.word(std::ssize(region.arguments)),
                       flow.int32(0)});
    return;
  }
  flow.when(flow.less(flow.int32(0), threads),
            [&] { flow.call_runtime("__kmpc_push_num_threads", nullptr, threads); });
  if (const auto binding = parallel.getProcBindKind()) {
    // libomp's numbers, in the order of ClauseProcBindKind: primary, master, close, spread.
    constexpr int32_t kBindings[] = {2, 2, 3, 4};
    flow.call_runtime("__kmpc_push_proc_bind", nullptr,
                      flow.int32(kBindings[static_cast<size_t>(*binding)]));
  }
  fork_with_libomp(flow, "__kmpc_fork_call", region);
}

// A GPU's kernel starts as its teams.
void lower_teams(Flow& flow, omp::TeamsOp teams) {
  if (flow.is_for_gpu()) {
    flow.insert_moved(teams.getRegion());
    return;
  }
  const Outlined region = outline(flow, teams, ".teams");
  Value count = int32_or(flow, teams.getNumTeamsUpper(), 0);
  if (teams.getIfExpr()) {
    count = flow.select(teams.getIfExpr(), count, flow.int32(1));
  }
  // Each team takes a thread. Below its lower bound, libomp makes no more teams than there are
  // cores.
  constexpr int32_t kMostTeamsBeyondCores = 64;
  flow.call_runtime("__kmpc_push_num_teams_51", nullptr,
                    {flow.min(count, flow.int32(kMostTeamsBeyondCores)), count,
                     int32_or(flow, teams.getThreadLimit(), 0)});
  fork_with_libomp(flow, "__kmpc_fork_teams", region);
}

void inline_body(LLVM::LLVMFuncOp kernel, Runtime runtime) {
  for (LLVM::CallOp call : all<LLVM::CallOp>(kernel)) {
    Flow flow(call, runtime);
    auto body = flow.module.lookupSymbol<LLVM::LLVMFuncOp>(call.getCallee().value_or(""));
    if (body && body->hasAttr(kKernelBody)) {
      flow.insert_moved(body.getBody(), call.getArgOperands());
      give_own_scope(kernel, body);
      call.erase();
      body.erase();
    }
  }
}

void lower_function(LLVM::LLVMFuncOp function, Runtime runtime) {
  if (function->hasAttr(kKernel)) {
    inline_body(function, runtime);
  }
  // A loop goes with the constructs round it, which are therefore left out here.
  SmallVector<Operation*> constructs = all(function);
  llvm::erase_if(constructs, [](Operation* each) {
    return !isa_and_present<omp::OpenMPDialect>(each->getDialect()) ||
           each->hasTrait<mlir::OpTrait::IsTerminator>() || isa<omp::LoopWrapperInterface>(each);
  });
  SmallVector<Operation*> regions;
  for (Operation* construct : constructs) {
    if (auto nest = dyn_cast<omp::LoopNestOp>(construct)) {
      lower_loop(nest, runtime);
    } else if (isa<omp::ParallelOp, omp::TeamsOp>(construct)) {
      lower_data_sharing(construct, runtime);
      regions.push_back(construct);
    } else {
      lower_in_place(construct, runtime);
    }
  }
  // Their variables are no longer given by way of the clauses, and so can be seen not to change.
  for (Operation* region : regions) {
    auto forget = [](auto construct) {
      construct.getPrivateVarsMutable().clear();
      construct.getReductionVarsMutable().clear();
      construct.getAllocateVarsMutable().clear();
    };
    llvm::TypeSwitch<Operation*>(region).Case<omp::ParallelOp, omp::TeamsOp>(forget);
  }
  hoist_locals(function);
  for (Operation* region : llvm::reverse(regions)) {
    Flow flow(region, runtime);
    if (auto parallel = dyn_cast<omp::ParallelOp>(region)) {
      lower_parallel(flow, parallel);
    } else {
      lower_teams(flow, cast<omp::TeamsOp>(region));
    }
    region->erase();
  }
}

}  // namespace

void lower_constructs(ModuleOp module, Runtime runtime, bool only_in_kernels) {
  const auto functions = [&] { return to_vector(module.getOps<LLVM::LLVMFuncOp>()); };
  SmallVector<LLVM::LLVMFuncOp> changed = functions();
  llvm::erase_if(changed, [&](LLVM::LLVMFuncOp function) {
    return function->hasAttr(kKernelBody) || (only_in_kernels && !function->hasAttr(kKernel));
  });
  for (const LLVM::LLVMFuncOp function : changed) {
    lower_function(function, runtime);
  }
  for (const LLVM::LLVMFuncOp function : functions()) {
    if (!only_in_kernels || function->hasAttr(kKernel) || function->hasAttr(kOutlined)) {
      hoist_locals(function);
    }
  }
}

}  // namespace gantry::flang
