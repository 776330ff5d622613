#include "compiler/passes/images/addresses.h"

#include <llvm/IR/ReplaceConstant.h>

#include "compiler/client/image_symbols.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kSpirvGenericSpace = 4;

// The optimiser is told what it knew of the variable itself.
Value* load_address(IRBuilder<>& builder, GlobalObject& symbol, Constant* word) {
  auto* variable = dyn_cast<GlobalVariable>(&symbol);
  if (variable == nullptr) {
    return load_word(builder, symbol.getType(), word);
  }
  const bool has_spaces = symbol.getParent()->getTargetTriple().isGPU();
  LoadInst* address = load_word(builder, builder.getPtrTy(has_spaces ? kGlobalSpace : 0), word);
  auto note = [&](unsigned kind, uint64_t number) {
    address->setMetadata(
        kind, MDNode::get(builder.getContext(), ConstantAsMetadata::get(builder.getInt64(number))));
  };
  const DataLayout& layout = symbol.getDataLayout();
  Type* type = variable->getValueType();
  note(LLVMContext::MD_align,
       layout.getValueOrABITypeAlignment(variable->getAlign(), type).value());
  note(LLVMContext::MD_dereferenceable, layout.getTypeAllocSize(type));
  return builder.CreateAddrSpaceCast(address, symbol.getType());
}

// Code outside the program, such as the CPU's qsort, calls a pointer without translating it.
bool needs_own_address(const Use& use) {
  const auto* call = dyn_cast<CallBase>(use.getUser());
  if (call == nullptr || !isa<Function>(use.get())) {
    return false;
  }
  const Function* callee = call->getCalledFunction();
  return call->isCallee(&use) ||
         (callee != nullptr && callee->isDeclaration() && !callee->isVarArg());
}

void add_offsets_of_pointers(const DataLayout& layout, Type* type, uint64_t at,
                             std::vector<uint64_t>& offsets) {
  if (type->isPointerTy()) {
    offsets.push_back(at);
  } else if (auto* structure = dyn_cast<StructType>(type)) {
    for (auto [index, field] : enumerate(structure->elements())) {
      add_offsets_of_pointers(
          layout, field, at + layout.getStructLayout(structure)->getElementOffset(index), offsets);
    }
  } else if (type->isArrayTy() && has_pointer(type)) {
    Type* element = type->getArrayElementType();
    for (uint64_t i = 0; i < type->getArrayNumElements(); ++i) {
      add_offsets_of_pointers(layout, element, at + layout.getTypeAllocSize(element) * i, offsets);
    }
  }
}

}  // namespace

bool has_pointer(Type* type) {
  return type->isPointerTy() || any_of(type->subtypes(), has_pointer);
}

PointerType* generic_pointer(const Module& module) {
  return PointerType::get(module.getContext(),
                          module.getTargetTriple().isSPIRV() ? kSpirvGenericSpace : 0);
}

GlobalVariable* add_for_host(Module& module, const Twine& name, Constant* value) {
  auto* variable = new GlobalVariable(module, value->getType(), /*isConstant=*/false,
                                      GlobalValue::ExternalLinkage, value, name);
  variable->setVisibility(GlobalValue::ProtectedVisibility);
  variable->setExternallyInitialized(true);
  variable->setAlignment(Align(sizeof(uint64_t)));
  return variable;
}

LoadInst* load_word(IRBuilder<>& builder, Type* type, Value* word) {
  LoadInst* load = builder.CreateAlignedLoad(type, word, Align(sizeof(uint64_t)));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  load->setMetadata(LLVMContext::MD_noundef, MDNode::get(builder.getContext(), {}));
  return load;
}

void load_address_at_each_use(GlobalObject& symbol, Constant* word) {
  for (GlobalAlias& alias : symbol.getParent()->aliases()) {
    if (alias.getAliaseeObject() == &symbol) {
      alias.replaceAllUsesWith(alias.getAliasee());
    }
  }
  convertUsersOfConstantsToInstructions({&symbol});
  for (Use* use : to_vector(make_pointer_range(symbol.uses()))) {
    if (isa<Instruction>(use->getUser()) && use->get() == &symbol && !needs_own_address(*use)) {
      replace_use(*use, [&](IRBuilder<>& builder) { return load_address(builder, symbol, word); });
    }
  }
}

AddressRecords::AddressRecords(const Unit& unit) {
  for (GlobalValue* symbol : live_symbols(unit)) {
    auto* holder = dyn_cast<GlobalVariable>(symbol);
    const StringRef name = symbol->getName();
    if (holder != nullptr && holder->hasInitializer() && !holder->hasAppendingLinkage() &&
        !holder->isThreadLocal() && !is_virtual_table(*holder) &&
        !name.starts_with(kOffloadingPrefix) && !name.starts_with(compiler::kAddressRecord)) {
      find_places(*holder->getInitializer(), {holder, 0});
    }
  }
  for (Function& function : *unit.module) {
    if (function.getName().starts_with("__cxx_global_var_init")) {
      guess_places(reach({&function}));
    }
  }
}

// A variable's constructor runs before the host changes any address, and may leave one in any
// pointer that it can reach. The host changes only those that do hold it.
void AddressRecords::guess_places(const SymbolSet& used) {
  SymbolSet targets;
  for (GlobalValue* symbol : used) {
    auto* variable = dyn_cast<GlobalVariable>(symbol);
    if (variable != nullptr && is_exported(*variable) && is_program_state(*variable)) {
      targets.insert(variable);
    }
  }
  for (GlobalVariable* entry : indirect_entries(*used.front()->getParent())) {
    if (Function* function = indirect_function_of(*entry); used.contains(function)) {
      targets.insert(function);
    }
  }
  for (GlobalValue* symbol : used) {
    auto* holder = dyn_cast<GlobalVariable>(symbol);
    std::vector<uint64_t> offsets;
    if (holder != nullptr && is_program_state(*holder) && targets.size() > targets.count(holder)) {
      add_offsets_of_pointers(holder->getDataLayout(), holder->getValueType(), 0, offsets);
    }
    for (const uint64_t offset : offsets) {
      for (GlobalValue* target : targets) {
        if (target != holder) {
          places_[target->getAliaseeObject()].push_back({holder, offset});
        }
      }
    }
  }
}

void AddressRecords::find_places(Constant& value, Place place) {
  if (!isa<ConstantAggregate>(value)) {
    for (GlobalValue* symbol : symbols_in(value)) {
      places_[symbol->getAliaseeObject()].push_back(place);
    }
    return;
  }
  const DataLayout& layout = place.holder->getDataLayout();
  auto* structure = dyn_cast<StructType>(value.getType());
  for (auto [index, part] : enumerate(value.operands())) {
    const uint64_t offset = structure != nullptr
                                ? layout.getStructLayout(structure)->getElementOffset(index)
                                : layout.getTypeAllocSize(part->getType()) * index;
    find_places(*cast<Constant>(part), {place.holder, place.offset + offset});
  }
}

GlobalVariable* AddressRecords::add(GlobalObject& symbol, StringRef entry) {
  IRBuilder<> folder(symbol.getContext());
  SmallVector<Constant*> words = {&symbol};
  for (const auto& [holder, offset] : places_.lookup(&symbol)) {
    holder->setConstant(false);
    holder->setExternallyInitialized(true);
    words.push_back(cast<Constant>(folder.CreatePtrAdd(holder, folder.getInt64(offset))));
  }
  GlobalVariable* record = add_for_host(*symbol.getParent(), compiler::kAddressRecord + entry,
                                        ConstantStruct::getAnon(words));
  load_address_at_each_use(symbol, record);
  return record;
}

void create_failure(IRBuilder<>& builder, StringRef message) {
  Module& module = *builder.GetInsertBlock()->getModule();
  PointerType* pointer = generic_pointer(module);
  Value* text = builder.CreateGlobalString(message, "failure_message",
                                           module.getDataLayout().getDefaultGlobalsAddressSpace());
  builder
      .CreateCall(module.getOrInsertFunction("__gantry_fail", builder.getVoidTy(), pointer),
                  builder.CreateAddrSpaceCast(text, pointer))
      ->setDoesNotReturn();
  builder.CreateUnreachable();
}

}  // namespace gantry::passes
