#include "compiler/passes/spirv/recursion.h"

#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr uint64_t kBytesOfAllLevels = 64 << 10;
constexpr uint64_t kFewestLevels = 4;
constexpr uint64_t kMostLevels = 256;

uint64_t padded_bytes_of(const AllocaInst& local) {
  return alignTo(local.getAllocationSize(local.getDataLayout()).value_or(TypeSize::getZero()),
                 local.getAlign());
}

class LevelMaker {
 public:
  explicit LevelMaker(Function& function) : function_(function), builder_(function.getContext()) {}

  void run(Function& report) {
    for (LifetimeIntrinsic* marker : all<LifetimeIntrinsic>(function_)) {
      marker->eraseFromParent();
    }
    jump_instead_of_calling();
    // A deeper level computes the same values anew, so each that outlives its block needs a local.
    for (Instruction* value : all(function_)) {
      if (!isa<AllocaInst>(value) && value->isUsedOutsideOfBlock(value->getParent())) {
        DemoteRegToStack(*value);
      }
    }
    count_levels(report);
  }

 private:
  BasicBlock* new_block() { return BasicBlock::Create(function_.getContext(), "", &function_); }

  // A call jumps to `start_` with its arguments and its number. A return jumps back by that number.
  void jump_instead_of_calling() {
    const std::vector<ReturnInst*> returns = all<ReturnInst>(function_);
    BasicBlock* entry = &function_.getEntryBlock();
    start_ = split_off_locals(function_);
    builder_.SetInsertPoint(start_->begin());
    SmallVector<PHINode*> parameters;
    for (Argument& outermost : function_.args()) {
      parameters.push_back(builder_.CreatePHI(outermost.getType(), 0));
      outermost.replaceAllUsesWith(parameters.back());
      parameters.back()->addIncoming(&outermost, entry);
    }
    PHINode* caller = builder_.CreatePHI(builder_.getInt32Ty(), 0);
    caller->addIncoming(builder_.getInt32(0), entry);

    Type* type = function_.getReturnType();
    result_ = type->isVoidTy() ? nullptr : make_local(builder_, type);
    auto load_result = [&] {
      return result_ != nullptr ? builder_.CreateLoad(type, result_) : nullptr;
    };
    builder_.SetInsertPoint(new_block());
    BasicBlock* exit = builder_.CreateRet(load_result())->getParent();
    builder_.SetInsertPoint(new_block());
    SwitchInst* way_back = builder_.CreateSwitch(caller, exit);
    for (ReturnInst* end : returns) {
      if (result_ != nullptr) {
        IRBuilder<>(end).CreateStore(end->getReturnValue(), result_);
      }
      ReplaceInstWithInst(end, BranchInst::Create(way_back->getParent()));
    }

    for (CallInst* call : calls_of(&function_)) {
      if (call->getFunction() != &function_) {
        continue;
      }
      BasicBlock* before = call->getParent();
      resumptions_.push_back(before->splitBasicBlock(call));
      before->getTerminator()->setSuccessor(0, start_);
      for (auto [parameter, argument] : zip(parameters, call->args())) {
        parameter->addIncoming(argument, before);
      }
      ConstantInt* number = builder_.getInt32(resumptions_.size());
      caller->addIncoming(number, before);
      way_back->addCase(number, resumptions_.back());
      builder_.SetInsertPoint(call);
      replace(call, load_result());
    }
  }

  void count_levels(Function& report) {
    std::vector<AllocaInst*> locals = all<AllocaInst>(function_);
    std::erase(locals, result_);
    uint64_t bytes = 1;
    for (const AllocaInst* local : locals) {
      bytes += padded_bytes_of(*local);
    }
    const uint64_t levels = std::clamp(kBytesOfAllLevels / bytes, kFewestLevels, kMostLevels);

    builder_.SetInsertPoint(function_.getEntryBlock().getTerminator());
    level_ = make_local(builder_, builder_.getInt32Ty());
    builder_.CreateStore(builder_.getInt32(-1), level_);
    for (AllocaInst* local : locals) {
      repeat_for_each_level(*local, levels);
    }
    for (BasicBlock* resumption : resumptions_) {
      step_level(*resumption, -1);
    }
    Value* level = step_level(*start_, 1);
    Value* is_too_deep = builder_.CreateICmpEQ(level, builder_.getInt32(levels));
    builder_.SetInsertPoint(
        SplitBlockAndInsertIfThen(is_too_deep, builder_.GetInsertPoint(), true));
    builder_.CreateCall(&report)->setCallingConv(report.getCallingConv());
    builder_.CreateIntrinsic(Intrinsic::trap, {});
  }

  void repeat_for_each_level(AllocaInst& local, uint64_t levels) {
    Type* element = ArrayType::get(builder_.getInt8Ty(), padded_bytes_of(local));
    AllocaInst* array = make_local(builder_, ArrayType::get(element, levels));
    array->setAlignment(local.getAlign());
    while (!local.use_empty()) {
      replace_use(*local.use_begin(), [&](IRBuilder<>& builder) {
        return builder.CreateInBoundsGEP(element, array, load_level(builder));
      });
    }
    local.eraseFromParent();
  }

  Value* load_level(IRBuilder<>& builder) {
    return builder.CreateLoad(builder.getInt32Ty(), level_);
  }

  Value* step_level(BasicBlock& block, int step) {
    builder_.SetInsertPoint(block.getFirstNonPHIIt());
    Value* level = builder_.CreateAdd(load_level(builder_), builder_.getInt32(step));
    builder_.CreateStore(level, level_);
    return level;
  }

  Function& function_;
  IRBuilder<> builder_;
  BasicBlock* start_ = nullptr;
  SmallVector<BasicBlock*> resumptions_;
  AllocaInst* result_ = nullptr;
  AllocaInst* level_ = nullptr;
};

// Which functions recurse round a barrier is known only long after the runtime has been linked.
void keep_recursion_report(Module& module) {
  if (any_of(module, [](Function& f) { return f.hasAddressTaken() || is_recursive(f); })) {
    FunctionCallee report =
        module.getOrInsertFunction(kRecursionReport, Type::getVoidTy(module.getContext()));
    appendToCompilerUsed(module, cast<Function>(report.getCallee()));
  }
}
GANTRY_PASS("keep-recursion-report", keep_recursion_report);

}  // namespace

void make_iterative(Function& function, Function& report) {
  LevelMaker(function).run(report);
}

}  // namespace gantry::passes
