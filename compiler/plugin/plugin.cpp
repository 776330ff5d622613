// Gives each correction its turn in a compilation.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/SemaConsumer.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/plugin/captures.h"
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/refusal.h"
#include "compiler/plugin/selectors.h"
#include "compiler/plugin/signatures.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// With the stock device runtime, GPU code never reaches gantry-link, which most corrections need.
enum class Side { kHost, kCpuDevice, kGpu, kStockGpu };

Side side_of(const CompilerInstance& compiler, bool is_stock) {
  if (!compiler.getLangOpts().OpenMPIsTargetDevice) {
    return Side::kHost;
  }
  const llvm::Triple& triple = compiler.getTarget().getTriple();
  if (!triple.isNVPTX() && !triple.isAMDGCN() && !triple.isSPIRV()) {
    return Side::kCpuDevice;
  }
  return is_stock ? Side::kStockGpu : Side::kGpu;
}

// What the stages of one compilation share.
struct Compilation {
  Side side;
  SelectorChecker selectors;
  Signatures signatures;
  llvm::LLVMContext host_context;
  std::unique_ptr<llvm::Module> host;  // for a device: the host's module, without its code
};

// What the enclosing directives mean for a piece of code.
struct Place {
  bool in_target = false;
  bool is_bare = false;
  bool on_gpu = false;
  bool drops_allocators = false;
  const OMPExecutableDirective* allocator_maker = nullptr;
  FunctionDecl* orphan_of = nullptr;  // outside target regions, the enclosing function
};

void place_local(VarDecl& variable, Place place) {
  if (place.drops_allocators) {
    drop_allocator(variable, place.allocator_maker, place.on_gpu, place.is_bare);
  }
}

// Clang's RecursiveASTVisitor would double the time that the plugin takes to build.
class TreeCorrector : public SemaConsumer {
 public:
  TreeCorrector(CompilerInstance& compiler, std::shared_ptr<Compilation> compilation)
      : compiler_(compiler),
        side_(compilation->side),
        compilation_(std::move(compilation)),
        asks_for_cuda_mode_(compiler.getLangOpts().OpenMPCUDAMode) {}

  // In this mode clang leaves every local on the stack, for gantry-link to place. Otherwise it
  // moves many to the heap, loses their alignment, and crashes on some of variable length. The
  // generator of code reads the option between these two calls. Sema must not see it, or variables
  // would be shared by other rules.
  void Initialize(ASTContext&) override {
    compiler_.getLangOpts().OpenMPCUDAMode = asks_for_cuda_mode_ || side_ == Side::kGpu;
  }
  void InitializeSema(Sema&) override {
    compiler_.getLangOpts().OpenMPCUDAMode = asks_for_cuda_mode_;
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) {
      visit(declaration, outermost());
    }
    return true;
  }
  void HandleInlineFunctionDefinition(FunctionDecl* function) override {
    visit(function, outermost());
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl* variable) override {
    visit(variable, outermost());
  }
  void HandleTranslationUnit(ASTContext& context) override {
    compilation_->selectors.check_conditions(context);
    // Only now is it known which are `declare target`.
    anchor_declared_variables(compiler_, std::exchange(initialised_globals_, {}));
    emit_indirect_functions(compiler_, std::exchange(device_functions_, {}));
  }

 private:
  Place outermost() const {
    return {.on_gpu = side_ == Side::kGpu, .drops_allocators = side_ == Side::kGpu};
  }
  void visit(Decl* declaration, Place place);
  void visit_function(FunctionDecl& function, Place place);
  void visit_variable(VarDecl& variable, Place place);
  void visit_code(Stmt* root, Place place);
  void visit_directive(OMPExecutableDirective& directive, Place place);

  CompilerInstance& compiler_;
  const Side side_;
  const std::shared_ptr<Compilation> compilation_;
  const bool asks_for_cuda_mode_;
  llvm::DenseSet<const Decl*> visited_;
  std::vector<OMPExecutableDirective*> enclosing_;
  std::vector<VarDecl*> initialised_globals_;
  std::vector<FunctionDecl*> device_functions_;
};

void TreeCorrector::visit(Decl* declaration, Place place) {
  // After an error the tree may have holes, and no code is generated.
  if (declaration == nullptr || declaration->isTemplated() ||
      compiler_.getDiagnostics().hasErrorOccurred()) {
    return;
  }
  if (auto* function = dyn_cast<FunctionDecl>(declaration)) {
    visit_function(*function, place);
  } else if (auto* variable = dyn_cast<VarDecl>(declaration)) {
    visit_variable(*variable, place);
  } else if (auto* befriended = dyn_cast<FriendDecl>(declaration)) {
    visit(befriended->getFriendDecl(), place);
  } else if (auto* allocate = dyn_cast<OMPAllocateDecl>(declaration)) {
    for (Expr* item : llvm::make_range(allocate->varlist_begin(), allocate->varlist_end())) {
      place_local(*cast<VarDecl>(cast<DeclRefExpr>(item)->getDecl()), place);
    }
  } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, RecordDecl>(declaration)) {
    for (Decl* member : cast<DeclContext>(declaration)->decls()) {
      visit(member, place);
    }
  }
}

void TreeCorrector::visit_function(FunctionDecl& function, Place place) {
  if (!function.doesThisDeclarationHaveABody() || !visited_.insert(&function).second) {
    return;
  }
  if (side_ != Side::kHost) {
    device_functions_.push_back(&function);
  }
  place.orphan_of = place.in_target ? nullptr : &function;
  if (auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* initialiser : constructor->inits()) {
      visit_code(initialiser->getInit(), place);
    }
  }
  visit_code(function.getBody(), place);
}

void TreeCorrector::visit_variable(VarDecl& variable, Place place) {
  if (side_ == Side::kHost && variable.isFileVarDecl() && variable.hasInit()) {
    initialised_globals_.push_back(&variable);
  }
  if (place.in_target || (side_ != Side::kHost && !enclosing_.empty())) {
    bind_at_run_time(variable, enclosing_, place.orphan_of);
  }
  visit_code(variable.getInit(), place);
}

// A long chain of operators is too deep for recursion.
void TreeCorrector::visit_code(Stmt* root, Place place) {
  llvm::SmallVector<Stmt*, 32> pending = {root};
  while (!pending.empty()) {
    Stmt* statement = pending.pop_back_val();
    if (statement == nullptr) {
      continue;
    }
    if (auto* directive = dyn_cast<OMPExecutableDirective>(statement)) {
      visit_directive(*directive, place);
    } else if (auto* name = dyn_cast<DeclRefExpr>(statement)) {
      if (place.drops_allocators && place.allocator_maker != nullptr) {
        refuse_made_allocator(*place.allocator_maker, *name);
      }
    } else if (auto* declarations = dyn_cast<DeclStmt>(statement)) {
      for (Decl* declaration : declarations->decls()) {
        visit(declaration, place);
      }
    } else if (auto* lambda = dyn_cast<LambdaExpr>(statement)) {
      llvm::append_range(pending, lambda->capture_inits());
      visit(lambda->getCallOperator(), place);
    } else if (auto* argument = dyn_cast<CXXDefaultArgExpr>(statement)) {
      pending.push_back(argument->getExpr());
    } else if (auto* initialiser = dyn_cast<CXXDefaultInitExpr>(statement)) {
      pending.push_back(initialiser->getExpr());
    } else if (auto* captured = dyn_cast<CapturedStmt>(statement)) {
      pending.push_back(captured->getCapturedStmt());
    } else {
      llvm::append_range(pending, statement->children());
    }
  }
}

void TreeCorrector::visit_directive(OMPExecutableDirective& directive, Place place) {
  ASTContext& context = compiler_.getASTContext();
  const OpenMPDirectiveKind kind = directive.getDirectiveKind();
  const FunctionDecl* function = place.orphan_of;
  pass_on_preferences(context, directive);
  // Nothing in a HIP source is offloaded by OpenMP, so it needs no other correction.
  if (context.getLangOpts().CUDA) {
    visit_code(directive.hasAssociatedStmt() ? directive.getAssociatedStmt() : nullptr, place);
    return;
  }
  if (isOpenMPTargetExecutionDirective(kind)) {
    place.in_target = true;
    place.orphan_of = nullptr;
  }
  place.is_bare |= directive.hasClausesOfKind<OMPXBareClause>();
  if (makes_allocator(directive)) {
    place.allocator_maker = &directive;
  }
  place.drops_allocators |= place.allocator_maker != nullptr &&
                            (isOpenMPTeamsDirective(kind) || isOpenMPParallelDirective(kind) ||
                             isOpenMPTaskingDirective(kind));
  for (OMPClause* clause : directive.clauses()) {
    for (VarDecl* copy : private_copies(*clause)) {
      place_local(*copy, place);
    }
  }
  share_unmapped_scalars(context, directive);
  copy_back_last_values(context, directive, function);
  share_despite_inner_default(context, directive, enclosing_);
  order_threads_too(directive);
  keep_bool_in_range(context, directive);
  if (side_ == Side::kHost) {
    describe_strided_sections(context, directive);
    resolve_initial_device(context, directive);
    refuse_array_in_task(context, directive);
  } else if (side_ == Side::kGpu) {
    mark_runtime_length_reductions(directive);
  } else {
    tie_task(context, directive);
  }
  if (side_ == Side::kHost ? place.in_target : side_ != Side::kStockGpu) {
    start_from_infinity(context, directive);
    run_loop_in_order(context, directive, place.orphan_of);
    end_nonrectangular_loops(context, directive, place.orphan_of);
    refuse_reduced_rows(context, directive, place.orphan_of);
  }
  if (directive.hasAssociatedStmt()) {
    enclosing_.push_back(&directive);
    visit_code(directive.getAssociatedStmt(), place);
    enclosing_.pop_back();
  }
  // Last, since the constructs inside can change how the region captures.
  if (isOpenMPTargetExecutionDirective(kind) && side_ == Side::kHost) {
    compilation_->signatures.add(context, directive, function);
  } else if (isOpenMPTargetExecutionDirective(kind)) {
    compilation_->signatures.conform(context, directive, function);
  }
}

void correct_module(llvm::Module& module, const Compilation& compilation) {
  const Side side = compilation.side;
  correct_atomics(module);
  let_packed_scalars_alias(module);
  if (side == Side::kHost) {
    remove_anchor(module);
    remove_empty_descriptions(module);
    restore_section_names(module);
    register_variables(module);
    name_entries_uniquely(module);
    compilation.signatures.write(module);
    return;
  }
  report_refused_functions(module);
  if (compilation.host != nullptr) {
    follow_host_names(module, *compilation.host);
  }
  if (side == Side::kCpuDevice) {
    use_default_memory(module);
  } else if (side == Side::kGpu) {
    correct_complex_arguments(module);
    drop_lengths_of_task_reductions(module);
    serialise_runtime_length_reductions(module);
    give_combiners_their_temporaries(module);
  }
}

// A pass of our own would not run under -disable-llvm-passes, and would follow the verifier. But
// instrumentation sees the module before whichever pass is first, if only the one that writes it.
void correct_module_before_passes(CompilerInstance& compiler,
                                  const std::shared_ptr<Compilation>& compilation) {
  auto before_pass = [compilation, done = false](llvm::StringRef, const llvm::Any& unit) mutable {
    const auto* module = llvm::any_cast<const llvm::Module*>(&unit);
    if (module != nullptr && !std::exchange(done, true)) {
      correct_module(const_cast<llvm::Module&>(**module), *compilation);
    }
  };
  compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back([=](llvm::PassBuilder& builder) {
    builder.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(before_pass);
  });
}

// Clang reads the file too, and reports any fault in it.
void read_host_module(const std::string& file, Compilation& compilation) {
  llvm::SMDiagnostic unused;
  compilation.host = getLazyIRFileModule(file, unused, compilation.host_context);
  if (compilation.host != nullptr) {
    llvm::cantFail(compilation.host->materializeMetadata());
    compilation.signatures.read(*compilation.host);
  }
}

void watch_tokens(CompilerInstance& compiler, const std::shared_ptr<Compilation>& compilation) {
  Preprocessor& preprocessor = compiler.getPreprocessor();
  preprocessor.setTokenWatcher(
      [&context = compiler.getASTContext(), compilation,
       cast_devices = accept_initial_device(preprocessor)](const Token& token) {
        compilation->selectors.watch(context, token);
        cast_devices(token);
      });
}

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    const LangOptions& language = compiler.getLangOpts();
    if (language.CUDA && language.CUDAIsDevice) {
      accept_long_doubles(compiler.getTarget());
      return std::make_unique<ASTConsumer>();
    }
    if (language.OpenMP == 0 || language.OpenMPSimd) {
      return std::make_unique<ASTConsumer>();
    }
    const auto compilation = std::make_shared<Compilation>();
    compilation->side = side_of(compiler, is_stock_);
    if (language.CUDA) {
      return std::make_unique<TreeCorrector>(compiler, compilation);
    }
    if (!language.OMPHostIRFile.empty()) {
      read_host_module(language.OMPHostIRFile, *compilation);
    }
    if (compilation->side == Side::kGpu) {
      accept_variable_length_arrays(compiler.getTarget());
    }
    watch_tokens(compiler, compilation);
    correct_module_before_passes(compiler, compilation);
    return std::make_unique<TreeCorrector>(compiler, compilation);
  }
  bool ParseArgs(const CompilerInstance&, const std::vector<std::string>& arguments) override {
    is_stock_ = llvm::is_contained(arguments, "stock");
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool is_stock_ = false;
};

const FrontendPluginRegistry::Add<Action> kRegistration("gantry", "corrects OpenMP offloading");

}  // namespace
}  // namespace gantry::plugin
