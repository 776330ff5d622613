#include "support/images/spirv/outline.h"

#include <bit>

#include "support/images/spirv/instructions.h"

namespace gantry::spirv {
namespace {

struct Type {
  uint64_t bytes = 1;
  uint64_t alignment = 1;
  Id pointee = 0;  // this and the next are for a pointer
  uint32_t storage = 0;
};

bool names_any(const Instruction& instruction, const std::set<Id>& ids) {
  for (size_t index = 1; index < instruction.word_count(); ++index) {
    if (ids.contains(instruction.word(index))) {
      return true;
    }
  }
  return false;
}

// A module's sections come in a fixed order, so one pass meets each name, decoration and type
// before its use.
class Reader {
 public:
  void visit(const Instruction& instruction) {
    if (current_ != 0) {
      note_in_body(instruction, outline.functions[current_]);
    }
    switch (instruction.opcode()) {
      case spv::OpEntryPoint:
        outline.kernels[std::string(instruction.text(3))] = instruction.word(2);
        outline.functions.try_emplace(instruction.word(2));
        return;
      case spv::OpName:
        names_[instruction.word(1)] = instruction.text(2);
        return;
      case spv::OpDecorate:
        return decorate(instruction);
      case spv::OpConstant:
        constants_[instruction.word(2)] = uint64_t{instruction.word(4)} << 32 | instruction.word(3);
        return;
      case spv::OpSpecConstantOp:
        if (names_any(instruction, shared_)) {
          shared_.insert(instruction.word(2));
        }
        return;
      case spv::OpVariable:
        return add_variable(instruction);
      case spv::OpFunction:
        current_ = instruction.word(2);
        locals_.clear();
        outline.functions[current_].name = names_[current_];
        return;
      case spv::OpFunctionParameter:
        return outline.functions[current_].parameters.push_back(
            parameter_of(types_[instruction.word(1)]));
      case spv::OpFunctionCall:
        outline.functions[current_].callees.insert(instruction.word(3));
        outline.functions.try_emplace(instruction.word(3));
        return;
      default:
        if (const std::optional<Type> type = type_of(instruction)) {
          types_[instruction.word(1)] = *type;
        }
    }
  }

  Outline outline;

 private:
  void note_addressed_locals(const Instruction& instruction, Outline::Function& function) {
    const uint32_t opcode = instruction.opcode();
    if (opcode == spv::OpBitcast && locals_.contains(instruction.word(3))) {
      locals_[instruction.word(2)] = locals_[instruction.word(3)];
      return;
    }
    const bool loads = opcode == spv::OpLoad;
    const bool is_plain = (loads || opcode == spv::OpStore) &&
                          (instruction.word(loads ? 4 : 3) & spv::MemoryAccessVolatileMask) == 0;
    for (size_t index = 1; index < instruction.word_count(); ++index) {
      const auto local = locals_.find(instruction.word(index));
      if (local != locals_.end() && !(is_plain && index == (loads ? 3 : 1))) {
        function.addressed_locals.insert(local->second);
      }
    }
  }

  void note_in_body(const Instruction& instruction, Outline::Function& function) {
    ++function.instructions;
    note_addressed_locals(instruction, function);
    function.reads_clock |= instruction.opcode() == spv::OpReadClockKHR;
    function.has_barrier |= instruction.opcode() == spv::OpControlBarrier;
    function.names_shared_variable |= names_any(instruction, shared_);
  }

  void add_variable(const Instruction& instruction) {
    const Id id = instruction.word(2);
    const uint64_t bytes = types_[types_[instruction.word(1)].pointee].bytes;
    if (current_ == 0 && !read_only_.contains(id)) {
      outline.largest_alignment = std::max(outline.largest_alignment, alignments_[id]);
    }
    if (instruction.word(3) == spv::StorageClassFunction) {
      outline.functions[current_].private_bytes += bytes;
      locals_[id] = id;
    } else if (instruction.word(3) == spv::StorageClassWorkgroup) {
      shared_.insert(id);
    } else if (exports_.contains(id)) {
      outline.variables.push_back({std::string(exports_[id]), id, bytes});
    }
  }

  void decorate(const Instruction& instruction) {
    if (instruction.word(2) == spv::DecorationCPacked) {
      packed_.insert(instruction.word(1));
    } else if (instruction.word(2) == spv::DecorationAlignment) {
      alignments_[instruction.word(1)] = instruction.word(3);
    } else if (instruction.word(2) == spv::DecorationConstant) {
      read_only_.insert(instruction.word(1));
    } else if (instruction.word(2) == spv::DecorationLinkageAttributes &&
               instruction.word(instruction.after_text(3)) != spv::LinkageTypeImport) {
      exports_[instruction.word(1)] = instruction.text(3);
    }
  }

  static Type scalar(uint64_t bytes) { return {bytes, std::max<uint64_t>(bytes, 1)}; }

  // A structure that is passed by value is a pointer to the function's own memory.
  Outline::Parameter parameter_of(const Type& type) {
    using enum Outline::Parameter::Kind;
    if (type.pointee == 0) {
      return {kValue, type.bytes};
    }
    if (type.storage == spv::StorageClassFunction) {
      return {kValue, types_[type.pointee].bytes};
    }
    return {type.storage == spv::StorageClassWorkgroup ? kSharedMemory : kPointer, type.bytes};
  }

  Type structure(const Instruction& instruction) {
    Type whole = {.bytes = 0};
    for (size_t index = 2; index < instruction.word_count(); ++index) {
      const Type& member = types_[instruction.word(index)];
      const uint64_t alignment = packed_.contains(instruction.word(1)) ? 1 : member.alignment;
      whole.bytes = align_up(whole.bytes, alignment) + member.bytes;
      whole.alignment = std::max(whole.alignment, alignment);
    }
    whole.bytes = align_up(whole.bytes, whole.alignment);
    return whole;
  }

  // With OpenCL C's layout, in which a vector of three is as large as one of four.
  std::optional<Type> type_of(const Instruction& instruction) {
    switch (instruction.opcode()) {
      case spv::OpTypeInt:
      case spv::OpTypeFloat:
        return scalar(instruction.word(2) / 8);
      case spv::OpTypeVector:
        return scalar(types_[instruction.word(2)].bytes *
                      std::bit_ceil(uint64_t{instruction.word(3)}));
      case spv::OpTypeArray: {
        const Type& element = types_[instruction.word(2)];
        return Type{element.bytes * constants_[instruction.word(3)], element.alignment};
      }
      case spv::OpTypeStruct:
        return structure(instruction);
      case spv::OpTypePointer:
        return Type{8, 8, instruction.word(3), instruction.word(2)};
      default:
        return std::nullopt;
    }
  }

  std::map<Id, std::string_view> names_;
  std::map<Id, std::string_view> exports_;
  std::map<Id, uint32_t> alignments_;
  std::set<Id> read_only_;
  std::set<Id> packed_;
  std::set<Id> shared_;  // work-group variables, and the constants that are made from them
  std::map<Id, uint64_t> constants_;
  std::map<Id, Type> types_;
  Id current_ = 0;
  std::map<Id, Id>
      locals_;  // of the current function, by each id that is the local or a cast of it
};

}  // namespace

Result<Outline> Outline::read(Bytes module) {
  Reader reader;
  GANTRY_TRY(for_each_instruction(module, [&](const Instruction& each) { reader.visit(each); }));
  return std::move(reader.outline);
}

std::set<Id> Outline::reached_from(Id function) const {
  std::set<Id> reached = {function};
  for (std::vector<Id> waiting = {function}; !waiting.empty();) {
    const Function& caller = functions.at(waiting.back());
    waiting.pop_back();
    for (const Id callee : caller.callees) {
      if (reached.insert(callee).second) {
        waiting.push_back(callee);
      }
    }
  }
  return reached;
}

// A depth-first search, with a stack of its own since a module may nest its calls to any depth.
std::set<Id> Outline::recursive_functions() const {
  std::set<Id> recursive;
  std::map<Id, bool> is_on_path;  // of every function that has been met
  std::vector<std::pair<Id, std::set<Id>::const_iterator>> path;
  auto enter = [&](Id function) {
    if (const auto [met, is_new] = is_on_path.try_emplace(function, true); is_new) {
      path.emplace_back(function, functions.at(function).callees.begin());
    } else if (met->second) {
      recursive.insert(function);
    }
  };
  for (const auto& [root, unused] : functions) {
    for (enter(root); !path.empty();) {
      auto& [caller, next] = path.back();
      if (next != functions.at(caller).callees.end()) {
        enter(*next++);
      } else {
        is_on_path[caller] = false;
        path.pop_back();
      }
    }
  }
  return recursive;
}

}  // namespace gantry::spirv
