// What a module holds: its imports, its variables and its kernels.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

#include <vector>

#include "simulators/level_zero/translator/lowering.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

using llvm::Constant;
using llvm::Function;
using llvm::GlobalVariable;
using llvm::Value;

using Words = std::vector<Constant*>;
using Variables = std::vector<GlobalVariable*>;

// Lays out the records of abi.h.
class Writer {
 public:
  explicit Writer(llvm::Module& module) : module_(module) {}

  Constant* number(uint64_t value) {
    return llvm::ConstantInt::get(llvm::Type::getInt64Ty(module_.getContext()), value);
  }
  Constant* text(llvm::StringRef value) {
    return keep(llvm::ConstantDataArray::getString(module_.getContext(), value));
  }
  GlobalVariable* words(const Words& values) {
    return keep(llvm::ConstantStruct::getAnon(module_.getContext(), values));
  }
  GlobalVariable* keep(Constant* value) {
    return new GlobalVariable(module_, value->getType(), true, GlobalVariable::PrivateLinkage,
                              value);
  }

 private:
  llvm::Module& module_;
};

uint64_t frame_bytes(const Function& function) {
  uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      bytes +=
          variable->getAllocationSize(function.getDataLayout()).value_or(llvm::TypeSize::getZero());
    }
  }
  return bytes;
}

uint64_t size_of(const GlobalVariable& variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

// ---- Kernels ------------------------------------------------------------------------------------

// The functions and variables that a kernel names, directly or not. A call through a pointer may
// reach any function whose address is taken.
llvm::SetVector<const Constant*> reachable_from(const Function& kernel) {
  llvm::SetVector<const Constant*> found;
  auto add_operands = [&](const llvm::User& user) {
    for (const Value* operand : user.operands()) {
      if (llvm::isa<Constant>(operand) && !llvm::isa<llvm::ConstantData>(operand)) {
        found.insert(llvm::cast<Constant>(operand));
      }
    }
  };
  found.insert(&kernel);
  for (size_t next = 0; next < found.size(); ++next) {
    add_operands(*found[next]);
    const auto* function = llvm::dyn_cast<Function>(found[next]);
    if (function == nullptr) {
      continue;
    }
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      add_operands(instruction);
    }
    if (function->getName() == abi::kCheckCall) {
      for (const Function& other : *kernel.getParent()) {
        if (other.hasAddressTaken()) {
          found.insert(&other);
        }
      }
    }
  }
  return found;
}

Function* add_function(llvm::Module& module, const llvm::Twine& name, unsigned pointers) {
  llvm::LLVMContext& context = module.getContext();
  std::vector<llvm::Type*> parameters(pointers, llvm::PointerType::get(context, 0));
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), parameters, false);
  Function* function = Function::Create(type, Function::InternalLinkage, name, module);
  llvm::ReturnInst::Create(context, llvm::BasicBlock::Create(context, "", function));
  return function;
}

abi::ParameterKind kind_of(const llvm::Argument& parameter) {
  if (!parameter.getType()->isPointerTy() || parameter.hasByValAttr()) {
    return abi::ParameterKind::kValue;
  }
  auto space = static_cast<abi::Space>(parameter.getType()->getPointerAddressSpace());
  return space == abi::Space::kWorkGroup ? abi::ParameterKind::kWorkGroupPointer
                                         : abi::ParameterKind::kGlobalPointer;
}

// The fields of abi::Kernel from `entry` to `argument_bytes`.
Words describe_entry(Writer& writer, Function& kernel) {
  Function* entry = add_function(*kernel.getParent(), "sim.entry." + kernel.getName(), 1);
  Builder builder(entry->getEntryBlock().getTerminator());
  const llvm::DataLayout& layout = kernel.getDataLayout();
  Words parameters;
  std::vector<Value*> arguments;
  uint64_t offset = 0;
  for (llvm::Argument& parameter : kernel.args()) {
    llvm::Type* type =
        parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
    Value* place = builder.CreateConstGEP1_64(builder.getInt8Ty(), entry->getArg(0), offset);
    arguments.push_back(parameter.hasByValAttr()
                            ? builder.CreateAddrSpaceCast(place, parameter.getType())
                            : builder.CreateAlignedLoad(type, place, llvm::Align(1)));
    uint64_t bytes = layout.getTypeAllocSize(type);
    llvm::append_values(parameters, writer.number(static_cast<uint64_t>(kind_of(parameter))),
                        writer.number(offset), writer.number(bytes));
    offset += llvm::alignTo(bytes, 16);
  }
  builder.CreateCall(&kernel, arguments)->setAttributes(kernel.getAttributes());
  return {entry, writer.words(parameters), writer.number(kernel.arg_size()), writer.number(offset)};
}

uint64_t requirement(const Function& kernel, llvm::StringRef name, unsigned index) {
  const llvm::MDNode* node = kernel.getMetadata(name);
  if (node == nullptr || index >= node->getNumOperands()) {
    return 0;
  }
  return llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(index))->getZExtValue();
}

void describe_kernel(Writer& writer, Function& kernel, const Variables& work_group_variables,
                     Words& record) {
  llvm::SetVector<const Constant*> reachable = reachable_from(kernel);
  Words slots;
  for (auto [slot, variable] : llvm::enumerate(work_group_variables)) {
    if (reachable.contains(variable)) {
      slots.push_back(writer.number(slot));
    }
  }
  record.push_back(writer.text(kernel.getName()));
  llvm::append_range(record, describe_entry(writer, kernel));
  llvm::append_values(record, writer.words(slots), writer.number(slots.size()),
                      writer.number(frame_bytes(kernel)));
  for (unsigned axis = 0; axis < 3; ++axis) {
    record.push_back(writer.number(requirement(kernel, "reqd_work_group_size", axis)));
  }
  record.push_back(writer.number(requirement(kernel, "intel_reqd_sub_group_size", 0)));
}

// ---- Variables ----------------------------------------------------------------------------------

llvm::StringRef host_access_name(const GlobalVariable& variable) {
  // HostAccessINTEL, in SPV_INTEL_global_variable_decorations and in its successor.
  constexpr uint64_t kHostAccess[] = {6147, 6188};
  if (const llvm::MDNode* decorations = variable.getMetadata("spirv.Decorations")) {
    for (const llvm::MDOperand& operand : decorations->operands()) {
      const auto& decoration = llvm::cast<llvm::MDNode>(*operand);
      auto* kind = llvm::mdconst::extract<llvm::ConstantInt>(decoration.getOperand(0));
      if (llvm::is_contained(kHostAccess, kind->getZExtValue())) {
        return llvm::cast<llvm::MDString>(decoration.getOperand(2))->getString();
      }
    }
  }
  return "";
}

Constant* describe_variables(Writer& writer, const Variables& variables) {
  Words records;
  for (const GlobalVariable* variable : variables) {
    llvm::append_values(
        records, writer.text(variable->getName()), writer.text(host_access_name(*variable)),
        writer.number(variable->hasLocalLinkage() ? 0 : 1), writer.number(size_of(*variable)),
        writer.number(variable->getDataLayout().getPreferredAlign(variable).value()));
  }
  return writer.words(records);
}

// Addresses are known only once the module is loaded, so the parts that hold them are stored
// singly.
void initialise(Writer& writer, Builder& builder, Value* storage, Constant* value) {
  const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  if (value->isNullValue() || llvm::isa<llvm::UndefValue>(value)) {
    return;
  }
  if (!value->getType()->isAggregateType()) {
    builder.CreateAlignedStore(value, storage, llvm::Align(1));
  } else if (!value->needsRelocation()) {
    builder.CreateMemCpy(storage, {}, writer.keep(value), {},
                         layout.getTypeStoreSize(value->getType()));
  } else {
    for (unsigned index = 0; index < value->getNumOperands(); ++index) {
      initialise(writer, builder, builder.CreateConstGEP2_32(value->getType(), storage, 0, index),
                 value->getAggregateElement(index));
    }
  }
}

Function* add_initialiser(Writer& writer, llvm::Module& module, const Variables& globals) {
  Function* function = add_function(module, "sim.initialise", 2);
  Builder builder(function->getEntryBlock().getTerminator());
  for (auto [index, global] : llvm::enumerate(globals)) {
    Value* slot = builder.CreateConstGEP1_64(builder.getPtrTy(), function->getArg(0), index);
    initialise(writer, builder, builder.CreateLoad(builder.getPtrTy(), slot),
               global->getInitializer());
    global->setInitializer(nullptr);
  }
  return function;
}

// Makes each function that uses the global look up its address on entry.
void relocate_global(GlobalVariable& global, uint64_t index, Function& initialiser) {
  global.removeDeadConstantUsers();
  llvm::convertUsersOfConstantsToInstructions({&global});
  llvm::DenseMap<Function*, Value*> addresses;
  for (llvm::Use& use : llvm::make_early_inc_range(global.uses())) {
    Function* function = llvm::cast<llvm::Instruction>(use.getUser())->getFunction();
    Value*& address = addresses[function];
    if (address == nullptr) {
      Builder builder(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      llvm::Type* word = builder.getInt64Ty();
      address = function == &initialiser
                    ? builder.CreateLoad(
                          word, builder.CreateConstGEP1_64(word, function->getArg(1), index))
                    : call_driver(builder, abi::kGlobalAddress, word, {builder.getInt64(index)});
      address = builder.CreateIntToPtr(address, global.getType());
    }
    use.set(address);
  }
  global.eraseFromParent();
}

}  // namespace

Status check_module(const llvm::Module& module) {
  std::vector<std::string> unresolved;
  for (const llvm::GlobalObject& object : module.global_objects()) {
    const auto* function = llvm::dyn_cast<Function>(&object);
    bool is_builtin =
        function != nullptr && (function->isIntrinsic() || !builtin_name(*function).empty());
    if (object.isDeclaration() && !object.use_empty() && !is_builtin) {
      unresolved.push_back(in_quotes(object.getName()));
    }
    if (function != nullptr && frame_bytes(*function) > abi::kMaxPrivateBytes) {
      return error(GANTRY_ERROR_INVALID_IMAGE, "{} needs {} of private memory, and the limit is {}",
                   in_quotes(object.getName()), format_size(frame_bytes(*function)),
                   format_size(abi::kMaxPrivateBytes));
    }
  }
  if (!unresolved.empty()) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "unresolved external symbols: {}",
                 join(unresolved, ", "));
  }
  return {};
}

void describe_module(llvm::Module& module) {
  Variables globals;
  Variables work_group_variables;
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.isDeclaration()) {
      auto space = static_cast<abi::Space>(variable.getAddressSpace());
      (space == abi::Space::kWorkGroup ? work_group_variables : globals).push_back(&variable);
    }
  }
  std::vector<Function*> kernels;
  for (Function& function : module) {
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration()) {
      kernels.push_back(&function);
    }
  }

  Writer writer(module);
  Words kernel_records;
  for (Function* kernel : kernels) {
    describe_kernel(writer, *kernel, work_group_variables, kernel_records);
  }
  Constant* global_records = describe_variables(writer, globals);
  Constant* work_group_records = describe_variables(writer, work_group_variables);
  Function* initialiser = add_initialiser(writer, module, globals);

  for (auto [slot, variable] : llvm::enumerate(work_group_variables)) {
    Constant* address = writer.number(abi::work_group_address(slot));
    variable->replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(address, variable->getType()));
    variable->eraseFromParent();
  }
  for (auto [index, global] : llvm::enumerate(globals)) {
    relocate_global(*global, index, *initialiser);
  }

  GlobalVariable* description =
      writer.words({writer.words(kernel_records), writer.number(kernels.size()), global_records,
                    writer.number(globals.size()), work_group_records,
                    writer.number(work_group_variables.size()), initialiser});
  description->setName(abi::kModuleSymbol);
  description->setLinkage(GlobalVariable::ExternalLinkage);
}

}  // namespace gantry::sim::ze
