// Moves a module between SPIR-V's address spaces and the flat form.
#include "compiler/passes/ir/pass.h"
#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// The optimiser takes the flat form for this GPU's, which also has one kind of pointer.
constexpr const char* kFlatTriple = "nvptx64-nvidia-cuda";
// From version 1.4 the back end emits OpPtrEqual, which Intel's older compilers refuse.
constexpr const char* kSpirvTriple = "spirv64v1.3-intel";

constexpr unsigned kFlatSpace = 0;

// Sizes and alignments are SPIR-V's in both forms.
constexpr const char* kLayout =
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-"
    "n8:16:32:64";

struct Form {
  const char* triple;
  unsigned pointer_space;  // of every pointer but those to work-group memory
  unsigned global_space;   // of variables, and of what the parameters of kernels point to
  CallingConv::ID convention;
};

// Copies a module, with the pointers of another form.
class Converter final : ValueMapTypeRemapper, ValueMaterializer {
 public:
  Converter(Module& source, const Form& form)
      : source_(source),
        form_(form),
        context_(source.getContext()),
        result_(std::make_unique<Module>(source.getName(), context_)) {}

  std::unique_ptr<Module> convert() {
    result_->setTargetTriple(Triple(form_.triple));
    result_->setDataLayout(kLayout);
    for (GlobalVariable& variable : source_.globals()) {
      declare(variable);
    }
    for (Function& function : source_) {
      declare(function);
    }
    for (GlobalAlias& alias : source_.aliases()) {
      define(alias);
    }
    for (GlobalVariable& variable : source_.globals()) {
      if (variable.hasInitializer()) {
        variables_[&variable]->setInitializer(map(variable.getInitializer()));
      }
    }
    for (Function& function : source_) {
      if (!function.isDeclaration()) {
        define(function);
      }
    }
    result_->eraseNamedMetadata(result_->getOrInsertNamedMetadata("llvm.dbg.cu"));
    return std::move(result_);
  }

 private:
  Type* remapType(Type* type) override {
    if (type->isPointerTy()) {
      const bool stays = type->getPointerAddressSpace() == kSharedSpace;
      return stays ? type : PointerType::get(context_, form_.pointer_space);
    }
    SmallVector<Type*> parts;
    for (Type* part : type->subtypes()) {
      parts.push_back(remapType(part));
    }
    if (equal(parts, type->subtypes())) {
      return type;
    }
    if (auto* structure = dyn_cast<StructType>(type)) {
      return StructType::get(context_, parts, structure->isPacked());
    }
    if (auto* function = dyn_cast<FunctionType>(type)) {
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
    }
    if (auto* vector = dyn_cast<VectorType>(type)) {
      return VectorType::get(parts[0], vector->getElementCount());
    }
    return ArrayType::get(parts[0], type->getArrayNumElements());
  }

  // A cast between two spaces that have become one must go.
  Value* materialize(Value* value) override {
    auto* cast = dyn_cast<ConstantExpr>(value);
    if (cast == nullptr || cast->getOpcode() != Instruction::AddrSpaceCast) {
      return nullptr;
    }
    return ConstantExpr::getPointerCast(map(cast->getOperand(0)), remapType(cast->getType()));
  }

  Constant* map(Constant* constant) { return MapValue(constant, values_, RF_None, this, this); }

  void declare(GlobalVariable& variable) {
    const bool shared = variable.getAddressSpace() == kSharedSpace;
    auto* copy =
        new GlobalVariable(*result_, remapType(variable.getValueType()), variable.isConstant(),
                           variable.getLinkage(), nullptr, variable.getName(), nullptr,
                           GlobalValue::NotThreadLocal, shared ? kSharedSpace : form_.global_space);
    copy->copyAttributesFrom(&variable);
    variables_[&variable] = copy;
    values_[&variable] = ConstantExpr::getPointerCast(copy, remapType(variable.getType()));
  }

  void declare(Function& function) {
    auto* type = cast<FunctionType>(remapType(function.getFunctionType()));
    if (function.isIntrinsic()) {
      SmallVector<Type*> overloads;
      Intrinsic::getIntrinsicSignature(function.getIntrinsicID(), type, overloads);
      values_[&function] =
          Intrinsic::getOrInsertDeclaration(result_.get(), function.getIntrinsicID(), overloads);
      return;
    }
    if (is_kernel(function) && form_.global_space != form_.pointer_space) {
      SmallVector<Type*> parameters;
      for (const Argument& parameter : function.args()) {
        parameters.push_back(kernel_parameter_type(parameter));
      }
      type = FunctionType::get(type->getReturnType(), parameters, false);
    }
    Function* copy = Function::Create(type, function.getLinkage(), kFlatSpace, function.getName(),
                                      result_.get());
    copy->copyAttributesFrom(&function);
    copy->setPersonalityFn(nullptr);
    set_convention(*copy);
    values_[&function] = copy;
  }

  // Intel's older drivers refuse a pointer argument that lies in no allocation, as OpenMP's may.
  Type* kernel_parameter_type(const Argument& parameter) {
    if (parameter.hasByValAttr()) {
      return PointerType::get(context_, kPrivateSpace);
    }
    Type* type = remapType(parameter.getType());
    const bool is_generic = type == PointerType::get(context_, form_.pointer_space);
    return is_generic ? Type::getInt64Ty(context_) : type;
  }

  // The driver learns the size and the alignment from the type, which must be a structure.
  void keep_by_value(const Argument& original, Argument& parameter) {
    const DataLayout& layout = source_.getDataLayout();
    Type* type = original.getParamByValType();
    const Align alignment = layout.getValueOrABITypeAlignment(original.getParamAlign(), type);
    Type* storage = plain_storage(context_, layout.getTypeAllocSize(type), alignment);
    parameter.addAttr(Attribute::getWithByValType(context_, StructType::get(storage)));
    parameter.addAttr(Attribute::getWithAlignment(context_, alignment));
  }

  // One convention for all: where a call and its callee disagree, as clang 22's do, the optimiser
  // deletes the call without a word.
  void set_convention(Function& function) const {
    if (!is_kernel(function)) {
      function.setCallingConv(form_.convention);
    }
  }

  void define(GlobalAlias& alias) {
    Constant* target = map(alias.getAliaseeObject());
    values_[&alias] = GlobalAlias::create(
        remapType(alias.getValueType()), target->getType()->getPointerAddressSpace(),
        alias.getLinkage(), alias.getName(), target, result_.get());
  }

  void define(Function& function) {
    auto* copy = cast<Function>(values_[&function]);
    SmallVector<Instruction*> casts;
    for (auto [argument, parameter] : zip(function.args(), copy->args())) {
      values_[&argument] = &parameter;
      if (Type* type = remapType(argument.getType()); type != parameter.getType()) {
        Value* pointer = &parameter;
        if (!argument.hasByValAttr()) {
          pointer = casts.emplace_back(
              new IntToPtrInst(&parameter, PointerType::get(context_, form_.global_space)));
        }
        casts.push_back(new AddrSpaceCastInst(pointer, type));
        values_[&argument] = casts.back();
      }
    }
    SmallVector<ReturnInst*> returns;
    CloneFunctionInto(copy, &function, values_, CloneFunctionChangeType::DifferentModule, returns,
                      "", nullptr, this, this);
    set_convention(*copy);
    for (auto [argument, parameter] : zip(function.args(), copy->args())) {
      if (argument.hasByValAttr() && !parameter.hasByValAttr()) {
        keep_by_value(argument, parameter);
      }
    }
    for (Instruction* cast : reverse(casts)) {
      cast->insertBefore(copy->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    }
    for (Instruction* instruction : all(*copy)) {
      adjust(*instruction);
    }
  }

  void adjust(Instruction& instruction) const {
    if (auto* call = dyn_cast<CallBase>(&instruction); call && !isa<IntrinsicInst>(call)) {
      call->setCallingConv(form_.convention);
    } else if (isa<AddrSpaceCastInst>(instruction) &&
               instruction.getType() == instruction.getOperand(0)->getType()) {
      replace(&instruction, instruction.getOperand(0));
    } else if (auto* local = dyn_cast<AllocaInst>(&instruction);
               local != nullptr && local->getAddressSpace() != kPrivateSpace) {
      IRBuilder<> builder(local);
      if (local->isStaticAlloca()) {
        builder.SetInsertPointPastAllocas(local->getFunction());
      }
      AllocaInst* copy = builder.CreateAlloca(local->getAllocatedType(), local->getArraySize());
      copy->setAlignment(local->getAlign());
      replace(local, builder.CreateAddrSpaceCast(copy, local->getType()));
    }
  }

  Module& source_;
  const Form form_;
  LLVMContext& context_;
  std::unique_ptr<Module> result_;
  ValueToValueMapTy values_;
  DenseMap<GlobalVariable*, GlobalVariable*> variables_;
};

// Makes locals private, variables and what kernels are passed global, and every other pointer
// generic. The pointer parameters of kernels become integers, but for structures passed by value.
// The module must hold no function pointer, and no pointer in an initialiser.
void assign_address_spaces(Unit& unit) {
  const Form form = {kSpirvTriple, kGenericSpace, kGlobalSpace, CallingConv::SPIR_FUNC};
  unit.module = Converter(*unit.module, form).convert();
}
GANTRY_PASS("assign-address-spaces", assign_address_spaces);

}  // namespace

std::unique_ptr<Module> flatten_address_spaces(Module& module) {
  return Converter(module, {kFlatTriple, kFlatSpace, kFlatSpace, CallingConv::C}).convert();
}

}  // namespace gantry::passes
