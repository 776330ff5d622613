#include "compiler/flang/device/outlining.h"

#include <mlir/IR/Matchers.h>
#include <mlir/Transforms/RegionUtils.h>

#include "compiler/flang/device/debug_scopes.h"

namespace gantry::flang {
namespace {

// Enough for a descriptor of any rank.
constexpr int64_t kMostWordsOfCopy = 64;

SmallVector<Type> parts_of(Type type) {
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
    return SmallVector<Type>(record.getBody());
  }
  auto array = dyn_cast<LLVM::LLVMArrayType>(type);
  return array ? SmallVector<Type>(array.getNumElements(), array.getElementType())
               : SmallVector<Type>();
}

bool is_aggregate(Type type) {
  return isa<LLVM::LLVMStructType, LLVM::LLVMArrayType>(type);
}

// How many arguments a value of the type makes, or more than a copy may have.
int64_t words_in(Type type) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
    return std::min<int64_t>(array.getNumElements(), kMostWordsOfCopy + 1) *
           std::min(words_in(array.getElementType()), kMostWordsOfCopy + 1);
  }
  if (is_aggregate(type)) {
    return llvm::sum_of(llvm::map_range(parts_of(type), words_in), int64_t{0});
  }
  const bool fits = isa<LLVM::LLVMPointerType>(type) ||
                    (type.isIntOrFloat() && type.getIntOrFloatBitWidth() <= kWordBytes * CHAR_BIT);
  return fits ? 1 : kMostWordsOfCopy + 1;
}

// Whether the local is sure to keep its value while the construct runs.
bool is_constant_in(Operation* construct, Value address) {
  return all_of(address.getUses(), [&](mlir::OpOperand& use) {
    Operation* user = use.getOwner();
    if (isa<LLVM::GEPOp, LLVM::AddrSpaceCastOp>(user)) {
      return is_constant_in(construct, user->getResult(0));
    }
    const bool writes = isa<LLVM::StoreOp>(user)
                            ? use.getOperandNumber() == 1
                            : isa<LLVM::MemcpyOp>(user) && use.getOperandNumber() == 0;
    return writes ? !construct->isAncestor(user)
                  : isa<LLVM::LoadOp, LLVM::MemcpyOp, LLVM::DbgDeclareOp>(user);
  });
}

class Outliner {
 public:
  Outliner(Flow& flow, Operation* construct) : outer_(flow), construct_(construct) {}

  Outlined run(const llvm::Twine& suffix) {
    mlir::Region& region = construct_->getRegion(0);
    copy_constants_inside(region);
    llvm::SetVector<Value> captured;
    getUsedValuesDefinedAbove(region, captured);
    const SmallVector<Capture> captures =
        map_to_vector(captured, [&](Value value) { return send(value); });

    SmallVector<Type> parameters(2, outer_.pointer_type());
    llvm::append_range(parameters, ValueRange(arguments_).getTypes());
    const Value function =
        outer_.define_function(suffix, parameters, [&](Flow& inner, ValueRange given) {
          received_ = given.drop_front(2);
          for (const Capture& capture : captures) {
            const Value own = receive(inner, capture);
            replaceAllUsesInRegionWith(capture.value, own, region);
            show_to_debugger(inner, capture.value, own);
          }
          auto made = cast<LLVM::LLVMFuncOp>(inner.getBlock()->getParentOp());
          inner.insert_moved(region);
          give_own_scope(made, construct_->getParentOfType<LLVM::LLVMFuncOp>());
        });
    return {function, arguments_};
  }

 private:
  struct Capture {
    enum class Way : uint8_t { kValue, kCopyOfLocal, kThroughMemory };

    Value value;
    Way way;
  };

  // An address is then given as the local that it points into, which may be copied.
  void copy_constants_inside(mlir::Region& region) const {
    for (bool is_done = false; !is_done;) {
      llvm::SetVector<Value> captured;
      getUsedValuesDefinedAbove(region, captured);
      is_done = true;
      for (Value value : captured) {
        Operation* source = value.getDefiningOp();
        // A local that stays shared must not be seen in the address space of one thread's stack.
        auto cast = dyn_cast_or_null<LLVM::AddrSpaceCastOp>(source);
        if (isa_and_present<LLVM::ConstantOp, LLVM::ZeroOp, LLVM::UndefOp, LLVM::PoisonOp,
                            LLVM::AddressOfOp, LLVM::GEPOp>(source) ||
            (cast && can_copy(cast.getArg()))) {
          Operation* copy = source->clone();
          region.front().push_front(copy);
          replaceAllUsesInRegionWith(value, copy->getResult(0), region);
          is_done = false;
        }
      }
    }
  }

  // On a GPU, a local that other threads can point to has to leave the registers.
  bool can_copy(Value address) const {
    auto local = address.getDefiningOp<LLVM::AllocaOp>();
    return local && matchPattern(local.getArraySize(), mlir::m_One()) &&
           words_in(local.getElemType()) <= kMostWordsOfCopy && is_constant_in(construct_, address);
  }

  Capture send(Value value) {
    if (can_copy(value)) {
      send_value(outer_.load(value.getDefiningOp<LLVM::AllocaOp>().getElemType(), value));
      return {value, Capture::Way::kCopyOfLocal};
    }
    if (words_in(value.getType()) <= kMostWordsOfCopy) {
      send_value(value);
      return {value, Capture::Way::kValue};
    }
    arguments_.push_back(outer_.local(value.getType()));
    outer_.store(value, arguments_.back());
    return {value, Capture::Way::kThroughMemory};
  }

  void send_value(Value value) {
    const Type type = value.getType();
    if (is_aggregate(type)) {
      for (const int64_t i : llvm::seq<int64_t>(std::ssize(parts_of(type)))) {
        send_value(outer_.make<LLVM::ExtractValueOp>(value, ArrayRef(i)));
      }
    } else if (isa<LLVM::LLVMPointerType>(type)) {
      arguments_.push_back(in_space(outer_, value, outer_.pointer_type()));
    } else {
      const Type bits = outer_.getIntegerType(type.getIntOrFloatBitWidth());
      arguments_.push_back(
          outer_.resize(outer_.make<LLVM::BitcastOp>(bits, value), outer_.getI64Type()));
    }
  }

  Value receive(Flow& inner, const Capture& capture) {
    const Type type = capture.value.getType();
    if (capture.way == Capture::Way::kValue) {
      return receive_value(inner, type);
    }
    if (capture.way == Capture::Way::kThroughMemory) {
      return inner.load(type, receive_value(inner, inner.pointer_type()));
    }
    auto local = capture.value.getDefiningOp<LLVM::AllocaOp>();
    const Value copy = inner.make<LLVM::AllocaOp>(type, local.getElemType(), inner.word(1),
                                                  local.getAlignment().value_or(0));
    inner.store(receive_value(inner, local.getElemType()), copy);
    return copy;
  }

  Value receive_value(Flow& inner, Type type) {
    if (is_aggregate(type)) {
      Value whole = inner.make<LLVM::PoisonOp>(type);
      for (auto [index, part] : enumerate(parts_of(type))) {
        const auto at = static_cast<int64_t>(index);
        whole = inner.make<LLVM::InsertValueOp>(whole, receive_value(inner, part), ArrayRef(at));
      }
      return whole;
    }
    const Value word = received_.front();
    received_ = received_.drop_front();
    if (isa<LLVM::LLVMPointerType>(type)) {
      return in_space(inner, word, type);
    }
    return inner.make<LLVM::BitcastOp>(
        type, inner.resize(word, inner.getIntegerType(type.getIntOrFloatBitWidth())));
  }

  static Value in_space(Flow& flow, Value pointer, Type type) {
    return pointer.getType() == type ? pointer : flow.make<LLVM::AddrSpaceCastOp>(type, pointer);
  }

  Flow& outer_;
  Operation* construct_;
  SmallVector<Value> arguments_;
  ValueRange received_;  // the parameters that are yet to be read
};

}  // namespace

Outlined outline(Flow& flow, Operation* construct, const llvm::Twine& suffix) {
  return Outliner(flow, construct).run(suffix);
}

}  // namespace gantry::flang
