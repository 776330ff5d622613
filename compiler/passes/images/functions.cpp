// A pointer to a `declare target indirect` function holds the host's address of it, even if a
// kernel has made the pointer. So it means the same on the host and in every image, may be kept
// anywhere, and compares as it should. Only a call turns it into the device's address.
#include "compiler/client/image_symbols.h"
#include "compiler/passes/images/addresses.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr const char* kUnknownCallee =
    "a kernel called through a pointer to a function that its image lacks. Declare the function "
    "`declare target indirect`. If the function and the kernel are not in the same executable or "
    "library, link with gantry-cc and name each library in the link of the executable, again "
    "whenever a library has changed; a GPU cannot call into a library that only dlopen names";

struct IndirectFunction {
  Function* function;
  Constant* word;  // that holds the host's address
};

// The program's own come first, since the loader prefers them too.
std::vector<IndirectFunction> use_host_addresses(Unit& unit) {
  std::vector<IndirectFunction> found;
  AddressRecords records(unit);
  for (GlobalVariable* entry : indirect_entries(*unit.module)) {
    Function* function = indirect_function_of(*entry);
    found.push_back({function, records.add(*function, entry->getName())});
  }
  for (Function& function : *unit.module) {
    if (const MDNode* word = function.getMetadata(kImportedWord)) {
      found.push_back({&function, mdconst::extract<Constant>(word->getOperand(0))});
      load_address_at_each_use(function, found.back().word);
      function.setMetadata(kImportedWord, nullptr);
    }
  }
  return found;
}

// Builds the function that gives the device's address for a pointer.
class Translator {
 public:
  explicit Translator(Module& module)
      : module_(module),
        pointer_(generic_pointer(module)),
        function_(Function::Create(FunctionType::get(pointer_, {pointer_}, false),
                                   GlobalValue::InternalLinkage, "find_callee", module)),
        given_(function_->getArg(0)),
        builder_(new_block()) {
    function_->setDoesNotThrow();
  }

  void accept(Function* own) { return_if_given(generic(own), given_); }

  void translate(const IndirectFunction& indirect) {
    return_if_given(load_word(builder_, pointer_, indirect.word), generic(indirect.function));
  }

  Function* otherwise_fail() {
    create_failure(builder_, kUnknownCallee);
    return function_;
  }

  // There is no resolver while the image's constructors run, or under LLVM's own runtime.
  Function* otherwise_ask_host() {
    auto* type = StructType::get(pointer_, pointer_);
    Value* resolver = add_for_host(module_, compiler::kResolver, Constant::getNullValue(type));
    Value* resolve = load_word(builder_, pointer_, resolver);
    return_if(builder_.CreateIsNull(resolve), given_);
    Value* context = load_word(builder_, pointer_, builder_.CreateStructGEP(type, resolver, 1));
    builder_.CreateRet(builder_.CreateCall(FunctionType::get(pointer_, {pointer_, pointer_}, false),
                                           resolve, {context, given_}));
    return function_;
  }

 private:
  BasicBlock* new_block() { return BasicBlock::Create(module_.getContext(), "", function_); }
  Value* generic(Function* function) { return builder_.CreateAddrSpaceCast(function, pointer_); }

  void return_if_given(Value* address, Value* result) {
    return_if(builder_.CreateICmpEQ(given_, address), result);
  }

  void return_if(Value* condition, Value* result) {
    BasicBlock* found = new_block();
    BasicBlock* next = new_block();
    builder_.CreateCondBr(condition, found, next);
    IRBuilder<>(found).CreateRet(result);
    builder_.SetInsertPoint(next);
  }

  Module& module_;
  PointerType* pointer_;
  Function* function_;
  Value* given_;
  IRBuilder<> builder_;
};

void translate_function_pointers(Unit& unit) {
  SymbolSet roots = live_symbols(unit);
  for (Function& function : *unit.module) {
    if (function.hasMetadata(kImportedWord)) {
      roots.insert(&function);
    }
  }
  const SymbolSet callers = reach(roots.getArrayRef());
  const SetVector<Function*> own = pointed_to_by(callers);
  const std::vector<IndirectFunction> indirect = use_host_addresses(unit);
  const std::vector<CallBase*> calls = pointer_calls(callers);
  if (calls.empty()) {
    return;
  }
  // The device's own addresses come first, so that the search folds away where the callee is known.
  Translator translator(*unit.module);
  for (Function* function : own) {
    translator.accept(function);
  }
  for (const IndirectFunction& each : indirect) {
    translator.translate(each);
  }
  Function* find =
      unit.job.vendor == kHost ? translator.otherwise_ask_host() : translator.otherwise_fail();
  for (CallBase* call : calls) {
    IRBuilder<> builder(call);
    Value* given = call->getCalledOperand();
    Value* callee =
        builder.CreateCall(find, builder.CreateAddrSpaceCast(given, find->getReturnType()));
    call->setCalledOperand(builder.CreateAddrSpaceCast(callee, given->getType()));
  }
}
GANTRY_PASS("translate-function-pointers", translate_function_pointers);

}  // namespace
}  // namespace gantry::passes
