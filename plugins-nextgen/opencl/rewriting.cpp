#include "plugins-nextgen/opencl/rewriting.h"

#include "device/interface/records.h"
#include "support/images/spirv/instructions.h"

namespace gantry::opencl {
namespace {

using spirv::Id;
using spirv::Instruction;
using Words = std::vector<uint32_t>;

constexpr size_t kHeaderWords = 5;
constexpr size_t kVersionWord = 1;
constexpr size_t kNextIdWord = 3;

void emit(Words& to, spv::Op opcode, const Words& operands) {
  to.push_back((operands.size() + 1) << spv::WordCountShift | opcode);
  to.insert(to.end(), operands.begin(), operands.end());
}

void append_text(Words& to, std::string_view text) {
  const size_t start = to.size();
  to.resize(start + text.size() / sizeof(uint32_t) + 1);
  std::memcpy(&to[start], text.data(), text.size());
}

bool declares_clock(const Instruction& instruction) {
  return (instruction.opcode() == spv::OpCapability &&
          instruction.word(1) == spv::CapabilityShaderClockKHR) ||
         (instruction.opcode() == spv::OpExtension &&
          instruction.text(1) == "SPV_KHR_shader_clock");
}

bool may_start_function(uint32_t opcode) {
  return opcode == spv::OpFunctionParameter || opcode == spv::OpLabel ||
         opcode == spv::OpVariable || opcode == spv::OpLine;
}

class Rewriter {
 public:
  Rewriter(Bytes module, const Changes& changes) : changes_(changes) {
    for (size_t index = 0; index < kHeaderWords; ++index) {
      words_.push_back(Instruction(module).word(index));
    }
  }

  void copy(const Instruction& instruction) {
    note(instruction);
    const uint32_t opcode = instruction.opcode();
    auto word = [&](size_t index) { return instruction.word(index); };
    if (opcode == spv::OpFunction) {
      function_ = word(2);
      is_at_start_ = true;
    } else if (!may_start_function(opcode) && std::exchange(is_at_start_, false)) {
      start_body();
    }
    if (opcode == spv::OpReturn || opcode == spv::OpReturnValue) {
      touch_locals();
    }
    if ((opcode == spv::OpFunctionCall && changes_.uncalled.contains(word(3))) ||
        (opcode == spv::OpReadClockKHR && changes_.clock == Clock::kNone)) {
      if (word(1) != void_) {
        emit(words_, spv::OpUndef, {word(1), word(2)});
      }
    } else if (opcode == spv::OpReadClockKHR && changes_.clock == Clock::kCycles) {
      emit(words_, spv::OpBitcast,
           {word(1), word(2), compute(spv::OpFunctionCall, integer(64), {cycle_counter()})});
    } else if (opcode == spv::OpSource && changes_.claims_opencl_c) {
      emit(words_, spv::OpSource, {spv::SourceLanguageOpenCL_C, 200000});
    } else if (opcode == spv::OpFunction && changes_.inlined.contains(word(2))) {
      emit(words_, spv::OpFunction, {word(1), word(2), spv::FunctionControlInlineMask, word(4)});
    } else if (opcode == spv::OpStore && changes_.environment != 0 && nulls_.contains(word(1))) {
      report_trap();
    } else if (changes_.clock == Clock::kDrivers || !declares_clock(instruction)) {
      for (size_t index = 0; index < instruction.word_count(); ++index) {
        words_.push_back(word(index));
      }
    }
  }

  void add_list_of(const std::vector<spirv::Outline::Variable>& variables) {
    void_ = void_ != 0 ? void_ : declare(spv::OpTypeVoid, {});
    // The pointer's type is new, and so the function's, which may not be declared twice, is too.
    const Id pointer = pointer_to(integer(64));
    const Id signature = declare(spv::OpTypeFunction, {void_, pointer});
    const Id one = constant(1);
    const Id kernel = new_id();
    emit(words_, spv::OpFunction, {void_, kernel, spv::FunctionControlMaskNone, signature});
    Id place = compute(spv::OpFunctionParameter, pointer, {});
    emit(words_, spv::OpLabel, {new_id()});
    Words entry_point = {spv::ExecutionModelKernel, kernel};
    append_text(entry_point, kListVariables);
    for (const spirv::Outline::Variable& variable : variables) {
      emit(words_, spv::OpStore,
           {place, compute(spv::OpConvertPtrToU, integer(64), {variable.id})});
      place = compute(spv::OpInBoundsPtrAccessChain, pointer, {place, one});
      // From version 1.4 on, an entry point names all the variables that it uses.
      if (words_[kVersionWord] >= 0x10400) {
        entry_point.push_back(variable.id);
      }
    }
    emit(words_, spv::OpReturn, {});
    emit(words_, spv::OpFunctionEnd, {});
    emit(after_entry_points_, spv::OpEntryPoint, entry_point);
  }

  Result<Words> finish() {
    if (entry_points_end_ == 0 || types_start_ < entry_points_end_ ||
        functions_start_ < types_start_) {
      return Status(GANTRY_ERROR_INVALID_IMAGE, "the image's SPIR-V module has no kernel");
    }
    // A kernel that says that it works on vectors is left as it is.
    constexpr uint32_t kFourFloats = 4 << 16 | 5;
    for (const Id kernel : changes_.scalar) {
      emit(after_entry_points_, spv::OpExecutionMode,
           {kernel, spv::ExecutionModeVecTypeHint, kFourFloats});
    }
    // From the last place to the first, so that none moves.
    auto insert = [&](ptrdiff_t place, const Words& words) {
      words_.insert(words_.begin() + place, words.begin(), words.end());
    };
    insert(functions_start_, imports_);
    insert(functions_start_, declared_);
    insert(types_start_, decorations_);
    insert(entry_points_end_, after_entry_points_);
    return std::move(words_);
  }

 private:
  void note(const Instruction& instruction) {
    const uint32_t opcode = instruction.opcode();
    if (opcode >= spv::OpTypeVoid && opcode <= spv::OpTypeForwardPointer && types_start_ == 0) {
      types_start_ = std::ssize(words_);
    }
    if (opcode == spv::OpEntryPoint) {
      entry_points_end_ = static_cast<ptrdiff_t>(words_.size() + instruction.word_count());
    } else if (opcode == spv::OpFunction && functions_start_ == 0) {
      functions_start_ = std::ssize(words_);
    } else if (opcode == spv::OpTypeVoid) {
      void_ = instruction.word(1);
    } else if (opcode == spv::OpTypeInt) {
      integers_[instruction.word(2)] = instruction.word(1);
    } else if (opcode == spv::OpTypeFunction && instruction.word_count() == 3 &&
               instruction.word(2) == integers_[64]) {
      counter_signature_ = instruction.word(1);
    } else if (opcode == spv::OpConstantNull ||
               (opcode == spv::OpBitcast && nulls_.contains(instruction.word(3)))) {
      nulls_.insert(instruction.word(2));
    }
  }

  void start_body() {
    touch_locals();
    if (changes_.with_barrier.contains(function_)) {
      const Id group = constant(spv::ScopeWorkgroup, 32);
      emit(words_, spv::OpControlBarrier, {group, group, constant(0, 32)});
    }
  }

  void touch_locals() {
    const auto found = changes_.touched_locals.find(function_);
    if (found == changes_.touched_locals.end()) {
      return;
    }
    const Id pointer = declare(spv::OpTypePointer, {spv::StorageClassFunction, integer(8)});
    for (const Id local : found->second) {
      compute(spv::OpLoad, integer(8),
              {compute(spv::OpBitcast, pointer, {local}), spv::MemoryAccessVolatileMask});
    }
  }

  Id cycle_counter() {
    if (cycle_counter_ == 0) {
      cycle_counter_ = new_id();
      // A function's type may not be declared twice.
      const Id signature = counter_signature_ != 0 ? counter_signature_
                                                   : declare(spv::OpTypeFunction, {integer(64)});
      emit(imports_, spv::OpFunction,
           {integer(64), cycle_counter_, spv::FunctionControlMaskNone, signature});
      emit(imports_, spv::OpFunctionEnd, {});
      Words linkage = {cycle_counter_, spv::DecorationLinkageAttributes};
      append_text(linkage, "llvm.readcyclecounter");
      linkage.push_back(spv::LinkageTypeImport);
      emit(decorations_, spv::OpDecorate, linkage);
    }
    return cycle_counter_;
  }

  void report_trap() {
    const Id word = integer(64);
    auto field = [&](Id record, size_t offset, Id type) {
      const Id address = compute(spv::OpIAdd, word, {record, constant(offset)});
      return compute(spv::OpConvertUToPtr, pointer_to(type), {address});
    };
    const Id environment = compute(spv::OpConvertPtrToU, word, {changes_.environment});
    const Id output = compute(spv::OpLoad, word,
                              {field(environment, offsetof(device::Environment, output), word)});
    const Id flag = field(output, offsetof(device::OutputBuffer, has_trapped), integer(32));
    emit(words_, spv::OpStore, {flag, constant(1, 32), spv::MemoryAccessVolatileMask});
  }

  Id new_id() { return words_[kNextIdWord]++; }

  Id compute(spv::Op opcode, Id type, Words operands) {
    operands.insert(operands.begin(), {type, new_id()});
    emit(words_, opcode, operands);
    return operands[1];
  }

  Id declare(spv::Op type, Words operands) {
    operands.insert(operands.begin(), new_id());
    emit(declared_, type, operands);
    return operands[0];
  }

  Id integer(uint32_t bits) {
    Id& type = integers_[bits];
    return type = type != 0 ? type : declare(spv::OpTypeInt, {bits, 0});
  }

  Id pointer_to(Id type) {
    return declare(spv::OpTypePointer, {spv::StorageClassCrossWorkgroup, type});
  }

  Id constant(uint32_t value, uint32_t bits = 64) {
    Words operands = {integer(bits), new_id(), value};
    operands.resize(2 + bits / 32);
    emit(declared_, spv::OpConstant, operands);
    return operands[1];
  }

  const Changes& changes_;
  Words words_;
  // What is to be inserted, and where.
  Words after_entry_points_;
  ptrdiff_t entry_points_end_ = 0;
  Words decorations_;
  ptrdiff_t types_start_ = 0;
  Words declared_;
  Words imports_;
  ptrdiff_t functions_start_ = 0;

  Id void_ = 0;
  Id cycle_counter_ = 0;
  Id counter_signature_ = 0;
  std::map<uint32_t, Id> integers_;  // by their bits
  std::set<Id> nulls_;
  Id function_ = 0;  // which is being copied
  bool is_at_start_ = false;
};

}  // namespace

Result<Words> rewrite(Bytes module, const spirv::Outline& outline, const Changes& changes) {
  Rewriter rewriter(module, changes);
  GANTRY_TRY(spirv::for_each_instruction(module, [&](const auto& each) { rewriter.copy(each); }));
  if (changes.lists_variables) {
    rewriter.add_list_of(outline.variables);
  }
  return rewriter.finish();
}

}  // namespace gantry::opencl
