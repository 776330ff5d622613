#include "compiler/flang/host/regions.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <flang/Optimizer/Support/InternalNames.h>
#include <llvm/Support/xxhash.h>
#include <mlir/IR/Matchers.h>

#include "compiler/flang/host/arguments.h"
#include "compiler/flang/host/construct.h"
#include "compiler/flang/host/launch.h"
#include "compiler/flang/host/loop_bounds.h"
#include "compiler/flang/host/steps.h"
#include "compiler/flang/host/uses.h"
#include "compiler/flang/ir/marks.h"
#include "compiler/marks/fortran.h"

namespace gantry::flang {
namespace {

// In clang's form, which libomptarget's messages take apart again.
std::string kernel_name(omp::TargetOp target) {
  const mlir::FileLineColLoc place = place_of(target.getLoc());
  auto parent = target->getParentOfType<FuncOp>();
  std::string name = llvm::formatv("__omp_offloading_0_{0:x-}_{1}_l{2}",
                                   static_cast<uint32_t>(llvm::xxh3_64bits(place.getFilename())),
                                   parent.getSymName(), place.getLine());
  std::ranges::replace(name, '.', '_');
  return name;
}

// Whether it is another name for a part of some variable, as `associate` gives. Flang has a
// special type for the address of one in an `equivalence`.
bool is_alias(Value variable) {
  if (isa<fir::PointerType>(variable.getType())) {
    return true;
  }
  auto declaration = variable.getDefiningOp<hlfir::DeclareOp>();
  Operation* source = declaration ? declaration.getMemref().getDefiningOp() : nullptr;
  while (isa_and_present<hlfir::DesignateOp, fir::BoxAddrOp, fir::EmboxOp, fir::ReboxOp,
                         fir::LoadOp, fir::ConvertOp, fir::UnboxCharOp>(source)) {
    source = source->getOperand(0).getDefiningOp();
  }
  return isa_and_present<hlfir::DeclareOp>(source);
}

bool holds_polymorphic(Type type, llvm::SmallPtrSetImpl<Type>& seen) {
  auto record = dyn_cast<fir::RecordType>(fir::getFortranElementType(type));
  return fir::isPolymorphicType(type) || (record && seen.insert(record).second &&
                                          any_of(record.getTypeList(), [&](const auto& part) {
                                            return holds_polymorphic(part.second, seen);
                                          }));
}

class RegionOutliner {
 public:
  explicit RegionOutliner(omp::TargetOp target)
      : target_(target),
        inside_(cast<omp::BlockArgOpenMPOpInterface>(*target)),
        host_(target),
        device_(target),
        launch_(host_, target),
        // The first parameter is the device runtime's.
        kernel_(device_.begin_function(kernel_name(target), device_.pointer_type())),
        arguments_(host_, device_, kernel_) {}

  void run() {
    if (target_.getBare()) {
      target_.emitError("ompx_bare is not supported in Fortran; leave it out");
    }
    if (any_of(target_.getRegion().getArguments(), [](Value inside) {
          llvm::SmallPtrSet<Type, 8> seen;
          return holds_polymorphic(inside.getType(), seen) && touches_data(inside);
        })) {
      kernel_->setAttr("passthrough", device_.getStrArrayAttr({marks::kPolymorphic}));
    }
    kernel_->setAttr(kKernel, device_.getDenseI32ArrayAttr(
                                  {launch_.shares_loop_among_threads, launch_.most_threads}));
    device_.setInsertionPoint(device_.make<mlir::func::ReturnOp>());
    given_.resize(target_.getRegion().getNumArguments());
    pass_values_and_maps();
    omp::TaskOperands environment = pass_private_variables();
    const Value thread_limit = pass_thread_limit();
    if (thread_limit || !environment.privateVars.empty()) {
      enter_initial_task(environment, thread_limit);
    }
    const FuncOp body = make_body();
    device_.call(body, given_);

    Construct construct(Construct::Kind::kRegion, target_);
    const ArrayRef<MapItem> items = arguments_.finish();
    construct.on_host = make_hosts_version();
    construct.teams = launch_.teams;
    construct.threads = launch_.threads;
    construct.trip_count = launch_.trip_count;
    construct.private_bytes_per_team = launch_.private_bytes_per_team;
    construct.private_bytes_per_thread = launch_.private_bytes_per_thread;
    construct.call(host_, items);
    target_.erase();
  }

 private:
  void pass_values_and_maps() {
    read_loop_bounds_on_device(target_);
    for (auto [value, inside] :
         zip_equal(target_.getHostEvalVars(), inside_.getHostEvalBlockArgs())) {
      if (matchPattern(value, mlir::m_Constant())) {
        define_inside(inside, value);
      } else if (!inside.use_empty()) {
        give(inside, device_.convert(arguments_.pass_word(host_.as_word(value)), value.getType()));
      }
    }
    for (auto [each, inside] :
         zip_equal(target_.getHasDeviceAddrVars(), inside_.getHasDeviceAddrBlockArgs())) {
      give(inside, arguments_.pass_device_address(each.getDefiningOp<omp::MapInfoOp>(), inside));
    }
    bool has_alias = false;
    for (auto [each, inside] : zip_equal(target_.getMapVars(), inside_.getMapBlockArgs())) {
      auto item = each.getDefiningOp<omp::MapInfoOp>();
      const Value variable = variable_of(item);
      fir::GlobalOp global = global_behind(variable);
      has_alias |= is_alias(variable);
      if (is_step(item)) {
        give(inside, device_.make<fir::ZeroOp>(inside.getType()));
      } else if (global && global->hasAttr(kDeclared)) {
        arguments_.map_without_passing(item, inside);
        define_inside(inside, variable);
      } else {
        give(inside, arguments_.pass_mapped(item, inside));
      }
    }
    if (has_alias) {
      allow_overlaps();
    }
  }

  // The variables become dummy arguments, which flang takes to be apart unless they are targets.
  void allow_overlaps() {
    using Flags = fir::FortranVariableFlagsEnum;
    for (auto declaration : target_.getRegion().getOps<hlfir::DeclareOp>()) {
      if (!cast<fir::FortranVariableOpInterface>(*declaration).isPointer()) {
        declaration.setFortranAttrs(declaration.getFortranAttrs().value_or(Flags::None) |
                                    Flags::target);
      }
    }
  }

  // Gives those for which a copy of the bytes is not enough.
  omp::TaskOperands pass_private_variables() {
    omp::TaskOperands environment;
    for (auto [index, inside] : enumerate(inside_.getPrivateBlockArgs())) {
      const Value variable = target_.getPrivateVars()[index];
      const mlir::Attribute name = target_.getPrivateSymsAttr()[index];
      auto privatizer =
          host_.module.lookupSymbol<omp::PrivateClauseOp>(cast<mlir::SymbolRefAttr>(name));
      const bool has_value = !privatizer.getCopyRegion().empty();
      if (has_value && hlfir::mayHaveAllocatableComponent(privatizer.getType())) {
        target_.emitError(
            "a variable with allocatable components cannot be firstprivate in a target region; map "
            "it with `to` instead");
      }
      const bool is_record = isa<fir::RecordType>(fir::getFortranElementType(privatizer.getType()));
      give(inside, arguments_.pass_private(variable, has_value || is_record, inside));
      if (fir::isAllocatableType(variable.getType()) ||
          (!has_value && (is_record || fir::isPointerType(variable.getType())))) {
        environment.privateVars.push_back(given_[inside.getArgNumber()]);
        environment.privateSyms.push_back(name);
      }
    }
    return environment;
  }

  // A GPU's grid already holds the threads to that limit, but libomp has to be told. Gives it,
  // unless a teams construct has taken it over.
  Value pass_thread_limit() {
    if (!target_.getThreadLimit()) {
      return nullptr;
    }
    const Value limit = device_.as_word(arguments_.pass_word(launch_.threads));
    const SmallVector<omp::TeamsOp> leagues = all<omp::TeamsOp>(target_);
    if (leagues.empty()) {
      return limit;
    }
    given_.push_back(limit);
    omp::TeamsOp(leagues.front())
        .getThreadLimitMutable()
        .assign(target_.getRegion().addArgument(limit.getType(), device_.location));
    return nullptr;
  }

  void enter_initial_task(const omp::TaskOperands& environment, Value thread_limit) {
    auto task = device_.make<omp::TaskOp>(environment);
    task->setAttr(kInitialTask, device_.getUnitAttr());
    Block* block = device_.createBlock(&task.getRegion());
    for (const Value original : environment.privateVars) {
      *find(given_, original) = block->addArgument(original.getType(), device_.location);
    }
    device_.setInsertionPoint(device_.make<omp::TerminatorOp>());
    if (thread_limit) {
      const Value thread =
          device_.call("__kmpc_global_thread_num", device_.getI32Type(), device_.null());
      device_.call("__kmpc_set_thread_limit", nullptr,
                   {device_.null(), thread, device_.resize(thread_limit, device_.getI32Type())});
    }
  }

  // The region's code is a procedure of its own, so that flang knows its variables not to overlap.
  FuncOp make_body() {
    mlir::Region& region = target_.getRegion();
    region.front().eraseArguments(
        [&](mlir::BlockArgument each) { return !given_[each.getArgNumber()]; });
    erase(given_, Value());
    FirCode code = device_;
    FuncOp body = code.begin_function(kernel_.getSymName() + ".body", region.getArgumentTypes());
    body->setAttr(kKernelBody, code.getUnitAttr());
    body.getBody().takeBody(region);
    for (auto end : to_vector(body.getOps<omp::TerminatorOp>())) {
      Code(end).make<mlir::func::ReturnOp>();
      end.erase();
    }
    return body;
  }

  FuncOp make_hosts_version() {
    FirCode code = device_;
    FuncOp function = code.begin_function(kernel_.getSymName() + ".on_host", code.pointer_type());
    function->setAttr(kRunsKernel, kernel_.getSymNameAttr());
    SmallVector<Value> arguments = {code.null()};
    for (auto [index, type] : enumerate(kernel_.getArgumentTypes().drop_front())) {
      arguments.push_back(code.load(type, function.getArgument(0), static_cast<int64_t>(index)));
    }
    code.call(kernel_, arguments);
    code.make<mlir::func::ReturnOp>();
    return function;
  }

  void give(mlir::BlockArgument inside, Value value) { given_[inside.getArgNumber()] = value; }

  void define_inside(mlir::BlockArgument inside, Value constant) {
    FirCode code(&inside.getOwner()->front());
    inside.replaceAllUsesWith(code.convert(copy_definition(code, constant), inside.getType()));
  }

  omp::TargetOp target_;
  omp::BlockArgOpenMPOpInterface inside_;
  FirCode host_;
  FirCode device_;
  const Launch launch_;
  FuncOp kernel_;
  KernelArguments arguments_;
  SmallVector<Value> given_;  // for each argument of the region; null if it needs none
};

}  // namespace

void lower_target_regions(ModuleOp module) {
  for (const omp::TargetOp target : all<omp::TargetOp>(module)) {
    RegionOutliner(target).run();
  }
}

}  // namespace gantry::flang
