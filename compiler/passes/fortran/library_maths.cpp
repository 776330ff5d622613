// Makes the maths that vendors lack, or that flang calls wrongly, calls of Gantry's Fortran
// library.
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr StringLiteral kComplexFunctions[] = {
#define GANTRY_COMPLEX_FUNCTION(name) #name,
#include "device/interface/fortran_complex.def"
    "cpow"};
constexpr StringLiteral kIntegerPowers[] = {"_FortranAcpowi", "_FortranAcpowk", "_FortranAzpowi",
                                            "_FortranAzpowk"};
constexpr StringLiteral kBesselFunctions[] = {"jn", "jnf", "yn", "ynf"};

// "csin" for csin, csinf and __ocml_csin_f32. Empty if it is no complex function.
StringRef complex_name(StringRef name) {
  if (is_contained(kIntegerPowers, name)) {
    return "cpowi";
  }
  name = name.consume_front("__ocml_") ? name.rsplit('_').first : name;
  name.consume_back("f");
  return is_contained(kComplexFunctions, name) ? name : "";
}

// A complex value is a structure, an array or a vector, or is already in parts.
bool is_pair(const Type* type) {
  return type->isAggregateType() || type->isVectorTy();
}

Value* part_of(IRBuilder<>& builder, Value* pair, unsigned index) {
  return pair->getType()->isVectorTy() ? builder.CreateExtractElement(pair, index)
                                       : builder.CreateExtractValue(pair, index);
}

void call_with_parts(CallInst& call, StringRef name) {
  IRBuilder<> builder(&call);
  Value* result = make_local(builder, ArrayType::get(builder.getDoubleTy(), 2));
  SmallVector<Value*> arguments = {builder.CreateAddrSpaceCast(result, builder.getPtrTy())};
  for (Value* argument : call.args()) {
    if (is_pair(argument->getType())) {
      arguments.append({part_of(builder, argument, 0), part_of(builder, argument, 1)});
    } else {
      const bool is_exponent = argument->getType()->isIntegerTy();
      arguments.push_back(is_exponent ? builder.CreateSExt(argument, builder.getInt64Ty())
                                      : argument);
    }
  }
  const char* precision = arguments[1]->getType()->isFloatTy() ? "f32" : "f64";
  call_runtime(builder, fmt::format("__gantry_{}_{}", name.str(), precision), builder.getVoidTy(),
               arguments);
  replace(&call, builder.CreateAlignedLoad(call.getType(), result, Align(sizeof(double))));
}

void use_library_maths(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    if (!function.isDeclaration()) {
      continue;
    }
    if (is_contained(kBesselFunctions, function.getName())) {
      function.setName("__gantry_" + function.getName().str());
    } else if (const StringRef name = complex_name(function.getName()); !name.empty()) {
      for (CallInst* call : calls_of(&function)) {
        call_with_parts(*call, name);
      }
      if (function.use_empty()) {
        function.eraseFromParent();
      }
    }
  }
}
GANTRY_PASS("use-library-maths", use_library_maths);

}  // namespace
}  // namespace gantry::passes
