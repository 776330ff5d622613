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

}  // namespace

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
    auto* user = dyn_cast<Instruction>(use->getUser());
    if (user == nullptr || use->get() != &symbol || needs_own_address(*use)) {
      continue;
    }
    if (auto* phi = dyn_cast<PHINode>(user)) {
      BasicBlock* from = phi->getIncomingBlock(*use);
      IRBuilder<> builder(from->getTerminator());
      phi->setIncomingValueForBlock(from, load_address(builder, symbol, word));
    } else {
      IRBuilder<> builder(user);
      use->set(load_address(builder, symbol, word));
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
