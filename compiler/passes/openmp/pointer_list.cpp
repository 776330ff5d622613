// Tells the host which pointers lead to all the memory that a kernel can touch. If the host finds
// that each is into the device's own memory, its code may go on while the kernel runs.
//
// A kernel gets no list if it follows any other pointer, or calls what the host could notice.
#include <set>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/kernel.h"
#include "compiler/passes/openmp/pointer_origins.h"

namespace gantry::passes {
namespace {

using namespace llvm;
using device::KernelPointer;

// The device runtime's functions and the vendors' that touch only what they are given, and memory
// of their own. A failure ends the program, whenever the host learns of it.
constexpr StringLiteral kQuietPrefixes[] = {"__kmpc_", "__gantry_", "omp_",      "ompx_",
                                            "__nv_",   "__ocml_",   "__atomic_", "llvm."};
constexpr StringLiteral kQuietNames[] = {"malloc", "calloc", "free",         "memcmp",
                                         "strlen", "abort",  "__assert_fail"};
// These keep a task's pointers in the runtime's memory, or print.
constexpr StringLiteral kLoudPrefixes[] = {"__kmpc_omp_task", "__kmpc_task", "__kmpc_error",
                                           "__gantry_end_statement"};

bool is_quiet(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration()) {
    return callee != nullptr ? !callee->isVarArg()
                             : call.isInlineAsm() && call.doesNotAccessMemory();
  }
  const StringRef name = callee->getName();
  auto is_prefix = [&](StringRef prefix) { return name.starts_with(prefix); };
  auto is_number = [](const Value* value) { return value->getType()->isFloatingPointTy(); };
  const bool is_maths = is_number(&call) && any_of(call.args(), is_number);
  return none_of(kLoudPrefixes, is_prefix) &&
         (any_of(kQuietPrefixes, is_prefix) || is_contained(kQuietNames, name) ||
          name.contains("__spirv_") || is_maths || call.doesNotAccessMemory());
}

// The operands that the instruction itself may follow.
SmallVector<const Value*> followed_by(const Instruction& instruction) {
  if (const Value* address = getLoadStorePointerOperand(&instruction)) {
    return {address};
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, VAArgInst>(instruction)) {
    return {instruction.getOperand(0)};
  }
  SmallVector<const Value*> followed;
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr || call->doesNotAccessMemory()) {
    return followed;
  }
  for (const Use& argument : call->args()) {
    if (argument->getType()->isPtrOrPtrVectorTy() &&
        (call->getCalledFunction()->isDeclaration() ||
         call->isByValArgument(argument.getOperandNo()))) {
      followed.push_back(argument);
    }
  }
  return followed;
}

std::optional<std::set<KernelPointer>> find_pointers(Function& kernel) {
  const FunctionSet functions = reachable_from(kernel);
  SmallSetVector<const Value*, 32> followed;
  for (Function* function : functions) {
    for (const Instruction& instruction : instructions(function)) {
      if (const auto* call = dyn_cast<CallBase>(&instruction); call && !is_quiet(*call)) {
        return std::nullopt;
      }
      followed.insert_range(followed_by(instruction));
    }
  }
  const PointerOrigins origins(kernel, functions);
  std::set<KernelPointer> pointers;
  for (const Value* pointer : followed) {
    for (const auto& [pointee, offset] : origins.of(pointer)) {
      if (pointee.kind == Pointee::kOwn) {
        continue;
      }
      const auto* parameter = cast_if_present<Argument>(pointee.value);
      if (parameter == nullptr || parameter->getArgNo() == 0 || !isUInt<31>(pointee.offset)) {
        return std::nullopt;
      }
      pointers.insert({parameter->getArgNo() - 1, pointee.kind == Pointee::kLoaded
                                                      ? static_cast<uint32_t>(pointee.offset)
                                                      : KernelPointer::kItself});
    }
  }
  return pointers;
}

void list_pointers(Module& module) {
  for (const auto& [kernel, record] : openmp_kernels(module)) {
    const std::optional<std::set<KernelPointer>> pointers = find_pointers(*kernel);
    if (!pointers) {
      continue;
    }
    set_need(*kernel, &device::KernelNeeds::lists_its_pointers, 1);
    SmallVector<uint32_t> words;
    for (const KernelPointer pointer : *pointers) {
      words.append({pointer.argument, pointer.offset});
    }
    if (words.empty()) {
      continue;
    }
    Constant* list = ConstantDataArray::get(module.getContext(), words);
    auto* variable = new GlobalVariable(module, list->getType(), /*isConstant=*/true,
                                        GlobalValue::WeakODRLinkage, list,
                                        kernel->getName() + device::kPointersSuffix);
    variable->setVisibility(GlobalValue::ProtectedVisibility);
  }
}
GANTRY_PASS("list-pointers", list_pointers);

// Where a trap only sets a flag, the kernels that are queued behind it would run, and take the
// blame. It comes once every trap has been inlined into its kernels.
void unlist_trapping_kernels(Module& module) {
  for (IntrinsicInst* call : all<IntrinsicInst>(module)) {
    Function& function = *call->getFunction();
    if (is_contained({Intrinsic::trap, Intrinsic::ubsantrap}, call->getIntrinsicID()) &&
        is_kernel(function)) {
      set_need(function, &device::KernelNeeds::lists_its_pointers, 0);
    }
  }
}
GANTRY_PASS("unlist-trapping-kernels", unlist_trapping_kernels);

}  // namespace
}  // namespace gantry::passes
