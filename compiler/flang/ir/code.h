// Writes code at one place of a module. It writes LLVM's dialect, which may stand beside FIR, so
// one builder serves before and after flang's code generation. A word is an i64.
#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/OpenMP/OpenMPDialect.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>

#include <string>

namespace gantry::flang {

namespace LLVM = mlir::LLVM;
namespace omp = mlir::omp;
using llvm::all_of;
using llvm::any_of;
using llvm::ArrayRef;
using llvm::cast;
using llvm::dyn_cast;
using llvm::enumerate;
using llvm::find_if;
using llvm::function_ref;
using llvm::is_contained;
using llvm::isa;
using llvm::map_to_vector;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::to_vector;
using llvm::zip;
using llvm::zip_equal;
using mlir::Block;
using mlir::ModuleOp;
using mlir::Operation;
using mlir::Type;
using mlir::Value;
using mlir::ValueRange;

constexpr int64_t kWordBytes = 8;

// A snapshot, inner operations first, so that the caller may erase each as it goes.
template <class Kind = Operation*>
SmallVector<Kind> all(Operation* root) {
  SmallVector<Kind> found;
  root->walk([&](Kind each) { found.push_back(each); });
  return found;
}

// Its file is "unknown" if the location has none.
mlir::FileLineColLoc place_of(mlir::Location location);

// `name`, with a number after it if the module has that already.
std::string unused_name(ModuleOp module, const llvm::Twine& name);

class Code : public mlir::OpBuilder {
 public:
  // It writes before `place`, and gives that one's location to all that it writes.
  explicit Code(Operation* place);

  template <class Op, class... Arguments>
  Op make(Arguments&&... arguments) {
    return Op::create(*this, location, std::forward<Arguments>(arguments)...);
  }

  Type pointer_type() { return LLVM::LLVMPointerType::get(getContext()); }

  Value constant(Type type, int64_t value) { return make<LLVM::ConstantOp>(type, value); }
  Value word(int64_t value) { return constant(getI64Type(), value); }
  Value int32(int64_t value) { return constant(getI32Type(), value); }
  Value null() { return make<LLVM::ZeroOp>(pointer_type()); }
  // Between signed integers.
  Value resize(Value integer, Type type);

  Value add(Value a, Value b) { return make<LLVM::AddOp>(a, b); }
  Value subtract(Value a, Value b) { return make<LLVM::SubOp>(a, b); }
  Value multiply(Value a, Value b) { return make<LLVM::MulOp>(a, b); }
  // These two are for numbers that are not negative.
  Value divide(Value a, Value b) { return make<LLVM::UDivOp>(a, b); }
  Value remainder(Value a, Value b) { return make<LLVM::URemOp>(a, b); }
  Value min(Value a, Value b) { return make<LLVM::SMinOp>(a, b); }
  Value max(Value a, Value b) { return make<LLVM::SMaxOp>(a, b); }
  Value equal(Value a, Value b) { return make<LLVM::ICmpOp>(LLVM::ICmpPredicate::eq, a, b); }
  Value less(Value a, Value b) { return make<LLVM::ICmpOp>(LLVM::ICmpPredicate::slt, a, b); }
  Value is_zero(Value integer) { return equal(integer, constant(integer.getType(), 0)); }
  Value is_not_zero(Value integer);
  Value select(Value condition, Value a, Value b) { return make<LLVM::SelectOp>(condition, a, b); }
  // Of `do i = first, last, step`. All are words.
  Value trip_count(Value first, Value last, Value step);

  // `index` counts words.
  Value load(Type type, Value pointer, int64_t index = 0);
  void store(Value value, Value pointer, int64_t index = 0);

  // Declares the function by the types that are given. A null type is void.
  Value call(StringRef name, Type result, ValueRange arguments = {});
  Value call_with_type(StringRef name, LLVM::LLVMFunctionType type, ValueRange arguments);
  // The address of a variable that is all zeros, and is made at its first use.
  Value zeros(StringRef name, int64_t words, LLVM::Linkage linkage = LLVM::Linkage::Internal);

  mlir::Location location;
  ModuleOp module;

 private:
  Value word_at(Value pointer, int64_t index);
};

}  // namespace gantry::flang
