// __llvm_omp_indirect_call_lookup, which LLVM's device runtime offers to programs.
#include "compiler/client/image_symbols.h"
#include "compiler/passes/images/addresses.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// A function's address stays as it is, since every call translates it. An address in a host table
// that an offload entry pairs with a pointer of the image becomes one in the table pointed to. Only
// the host sees the entries, so every exported pointer gets room for the bounds of such a table.
void define_lookup(Module& module) {
  Function* lookup = module.getFunction("__llvm_omp_indirect_call_lookup");
  PointerType* pointer = generic_pointer(module);
  if (lookup == nullptr || !lookup->isDeclaration() ||
      lookup->getFunctionType() != FunctionType::get(pointer, {pointer}, false)) {
    return;
  }
  lookup->setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", lookup));
  Type* word = builder.getInt64Ty();
  auto* bounds_type = StructType::get(word, word);
  Value* result = lookup->getArg(0);
  Value* given = builder.CreatePtrToInt(result, word);
  for (GlobalVariable* table : to_vector(make_pointer_range(module.globals()))) {
    if (!is_exported(*table) || !table->getValueType()->isPointerTy() ||
        indirect_function_of(*table) != nullptr) {
      continue;
    }
    Value* bounds = add_for_host(module, compiler::kHostTable + table->getName(),
                                 Constant::getNullValue(bounds_type));
    Value* offset = builder.CreateSub(given, load_word(builder, word, bounds));
    Value* bytes = load_word(builder, word, builder.CreateStructGEP(bounds_type, bounds, 1));
    Value* on_device = builder.CreatePtrAdd(builder.CreateLoad(pointer, table), offset);
    result = builder.CreateSelect(builder.CreateICmpULT(offset, bytes), on_device, result);
  }
  builder.CreateRet(result);
}
GANTRY_PASS("define-indirect-lookup", define_lookup);

}  // namespace
}  // namespace gantry::passes
