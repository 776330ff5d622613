// Makes of CUDA kernels what the passes for SPIR-V take.
#include "compiler/passes/ir/pass.h"
#include "compiler/passes/kernels/retarget.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// A SPIR-V kernel takes no bool, and no integer of more than 64 bits but inside a structure.
void wrap_in_spirv_kernel(Function& body) {
  IRBuilder<> builder(body.getContext());
  auto is_wide = [](Type* type) { return type->isIntegerTy(128); };
  SmallVector<Type*> types;
  for (Type* type : body.getFunctionType()->params()) {
    Type* stored = type->isIntegerTy(1) ? builder.getInt8Ty() : type;
    types.push_back(is_wide(type) ? builder.getPtrTy() : stored);
  }
  const std::string name = body.getName().str();
  make_plain_function(body);
  Function* kernel = Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                      GlobalValue::ExternalLinkage, name, body.getParent());
  kernel->setCallingConv(CallingConv::SPIR_KERNEL);

  builder.SetInsertPoint(BasicBlock::Create(body.getContext(), "", kernel));
  SmallVector<Value*> arguments;
  for (auto [given, wanted] : zip(kernel->args(), body.args())) {
    Type* type = wanted.getType();
    if (is_wide(type) || wanted.hasByValAttr()) {
      AttrBuilder by_value(body.getContext());
      by_value.addByValAttr(is_wide(type) ? type : wanted.getParamByValType());
      given.addAttrs(by_value.addAlignmentAttr(wanted.getParamAlign()));
    }
    arguments.push_back(is_wide(type) ? builder.CreateLoad(type, &given)
                                      : builder.CreateTrunc(&given, type));
  }
  builder.CreateCall(&body, arguments);
  builder.CreateRetVoid();
}

void build_spirv_kernels(Module& module) {
  for (Function* kernel : kernels(module)) {
    wrap_in_spirv_kernel(*kernel);
  }
  // For SPIR-V, clang would have returned structures through memory, as the back end needs.
  for (Function& function : module) {
    if (function.getReturnType()->isAggregateType() && !function.isDeclaration()) {
      inline_always(function);
    }
  }
}
GANTRY_PASS("build-spirv-kernels", build_spirv_kernels);

}  // namespace
}  // namespace gantry::passes
