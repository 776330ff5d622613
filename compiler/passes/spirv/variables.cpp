// How a module's variables get their first values. Both passes work on a whole program, in flat
// form.
#include <llvm/IR/ReplaceConstant.h>

#include <map>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr const char* kConstructKernel = "__gantry_construct";
constexpr const char* kDestructKernel = "__gantry_destruct";

// One SPIR-V instruction holds at most 65535 words, so a longer table is made of pieces.
constexpr uint64_t kPieceElements = 1 << 15;

// Gives the place before the kernel's first instruction.
Instruction* start_of_kernel(Module& module, const char* name) {
  Function* kernel = module.getFunction(name);
  if (kernel == nullptr) {
    LLVMContext& context = module.getContext();
    kernel = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                              GlobalValue::ExternalLinkage, name, module);
    kernel->setCallingConv(CallingConv::SPIR_KERNEL);
    ReturnInst::Create(context, BasicBlock::Create(context, "", kernel));
  }
  return &*kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

// Takes llvm.global_ctors or llvm.global_dtors out of the module. The lowest priority comes first.
std::vector<Function*> take_list(Module& module, const char* name) {
  GlobalVariable* list = module.getNamedGlobal(name);
  if (list == nullptr) {
    return {};
  }
  std::multimap<uint64_t, Function*> sorted;
  for (Value* operand : list->getInitializer()->operands()) {
    auto* entry = cast<Constant>(operand);
    sorted.emplace(cast<ConstantInt>(entry->getOperand(0))->getZExtValue(),
                   cast<Function>(entry->getOperand(1)));
  }
  list->eraseFromParent();
  auto functions = make_second_range(sorted);
  return {functions.begin(), functions.end()};
}

void call_first(Module& module, const char* kernel, Function* function) {
  IRBuilder<>(start_of_kernel(module, kernel)).CreateCall(function);
}

// An initialiser as it lies in memory.
class Image {
 public:
  struct Address {
    uint64_t offset;
    Constant* value;
  };

  Image(const DataLayout& layout, Constant* initializer) : layout_(layout) {
    write(initializer, 0);
  }

  const std::vector<Address>& addresses() const { return addresses_; }

  Constant* as(ArrayType* type) {
    if (bytes_.empty()) {
      return Constant::getNullValue(type);
    }
    Type* element = type->getElementType();
    const uint64_t width = layout_.getTypeAllocSize(element);
    bytes_.resize(type->getNumElements() * width);
    SmallVector<Constant*> pieces;
    for (uint64_t start = 0; start < bytes_.size(); start += kPieceElements * width) {
      StringRef piece = StringRef(bytes_).substr(start, kPieceElements * width);
      pieces.push_back(ConstantDataArray::getRaw(piece, piece.size() / width, element));
    }
    return pieces.size() == 1 ? pieces[0] : ConstantStruct::getAnon(pieces);
  }

 private:
  void write(Constant* value, uint64_t offset) {
    if (value->isNullValue() || isa<UndefValue>(value)) {
      return;
    }
    auto* expression = dyn_cast<ConstantExpr>(value);
    if (auto* integer = dyn_cast<ConstantInt>(value)) {
      write(integer->getValue(), offset);
    } else if (auto* real = dyn_cast<ConstantFP>(value)) {
      write(real->getValue().bitcastToAPInt(), offset);
    } else if (auto* data = dyn_cast<ConstantDataSequential>(value)) {
      write(data->getRawDataValues(), offset);
    } else if (auto* structure = dyn_cast<ConstantStruct>(value)) {
      const StructLayout* fields = layout_.getStructLayout(structure->getType());
      for (unsigned i = 0; i < structure->getNumOperands(); ++i) {
        write(structure->getOperand(i), offset + fields->getElementOffset(i));
      }
    } else if (isa<ConstantAggregate>(value)) {
      for (Value* element : value->operands()) {
        write(cast<Constant>(element), offset);
        offset += layout_.getTypeAllocSize(element->getType());
      }
    } else if (expression != nullptr && expression->getOpcode() == Instruction::IntToPtr) {
      write(expression->getOperand(0), offset);
    } else {
      addresses_.push_back({offset, value});
    }
  }

  void write(const APInt& bits, uint64_t offset) {
    write(StringRef(reinterpret_cast<const char*>(bits.getRawData()),
                    divideCeil(bits.getBitWidth(), CHAR_BIT)),
          offset);
  }

  void write(StringRef data, uint64_t offset) {
    bytes_.resize(std::max<size_t>(bytes_.size(), offset + data.size()));
    bytes_.replace(offset, data.size(), data);
  }

  const DataLayout& layout_;
  std::string bytes_;  // without the zeros at the end
  std::vector<Address> addresses_;
};

// OpenCL promises work-group memory no more alignment than that of its largest type.
void align_shared_by_hand(GlobalVariable& variable) {
  constexpr Align kPromised = Align::Constant<128>();
  const Align wanted = variable.getAlign().valueOrOne();
  if (wanted <= kPromised) {
    return;
  }
  const uint64_t bytes = variable.getDataLayout().getTypeAllocSize(variable.getValueType());
  variable.replaceInitializer(
      UndefValue::get(plain_storage(variable.getContext(), bytes + wanted.value(), kPromised)));
  variable.setAlignment(kPromised);
  convertUsersOfConstantsToInstructions(&variable);
  for (Use* use : to_vector(make_pointer_range(variable.uses()))) {
    if (use->get() == &variable && isa<Instruction>(use->getUser())) {
      replace_use(*use, [&](IRBuilder<>& builder) {
        Value* start = builder.Insert(new PtrToIntInst(&variable, builder.getInt64Ty()));
        return builder.CreatePtrAdd(
            &variable, builder.CreateAnd(builder.CreateNeg(start), wanted.value() - 1));
      });
    }
  }
}

void lower_initializer(GlobalVariable& variable) {
  Module& module = *variable.getParent();
  const DataLayout& layout = module.getDataLayout();
  const Align alignment =
      layout.getValueOrABITypeAlignment(variable.getAlign(), variable.getValueType());
  ArrayType* type = plain_storage(module.getContext(),
                                  layout.getTypeAllocSize(variable.getValueType()), alignment);
  variable.setAlignment(alignment);
  if (variable.getAddressSpace() == kSharedSpace) {
    variable.replaceInitializer(UndefValue::get(type));
    align_shared_by_hand(variable);
    return;
  }
  Image image(layout, variable.getInitializer());
  for (const auto& [offset, value] : image.addresses()) {
    IRBuilder<> builder(start_of_kernel(module, kConstructKernel));
    builder.CreateAlignedStore(value, builder.CreatePtrAdd(&variable, builder.getInt64(offset)),
                               commonAlignment(alignment, offset));
  }
  // The host may write to what it can look up.
  if (!image.addresses().empty() || !variable.hasLocalLinkage()) {
    variable.setConstant(false);
  }
  variable.replaceInitializer(image.as(type));
}

// Gathers constructors and destructors into the kernels __gantry_construct and __gantry_destruct,
// which the plugin runs with one thread. Either may be absent.
void lower_constructors(Module& module) {
  const std::vector<Function*> constructors = take_list(module, "llvm.global_ctors");
  for (Function* constructor : reverse(constructors)) {
    call_first(module, kConstructKernel, constructor);
  }
  for (Function* destructor : take_list(module, "llvm.global_dtors")) {
    call_first(module, kDestructKernel, destructor);
  }
}
GANTRY_PASS("lower-constructors", lower_constructors);

// Turns every initialiser into plain numbers, and has __gantry_construct store the addresses that
// were in them. The back end writes invalid SPIR-V for an address in an initialiser.
void lower_initializers(Module& module) {
  // The back end drops the variables of a module that has no function.
  if (kernels(module).empty()) {
    start_of_kernel(module, kConstructKernel);
  }
  for (GlobalVariable& variable : module.globals()) {
    if (variable.hasInitializer()) {
      lower_initializer(variable);
    }
  }
}
GANTRY_PASS("lower-initializers", lower_initializers);

}  // namespace
}  // namespace gantry::passes
