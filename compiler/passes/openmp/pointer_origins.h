// Where the pointers that one kernel uses come from, before the device runtime is linked.
//
// It follows them through the kernel's functions and through memory, in no particular order of
// execution. An integer of 64 bits may hold a pointer too.
#pragma once

#include <map>
#include <optional>

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// What a pointer may point into.
struct Pointee {
  enum Kind {
    kUnknown,
    kOwn,        // a local, a variable of the image, or what the device runtime has given
    kParameter,  // what a parameter points to
    kLoaded,     // what the pointer at `offset` in that points to, when the kernel starts
  };

  Kind kind = kUnknown;
  const llvm::Value* value = nullptr;  // the parameter, or what has made it
  int64_t offset = 0;

  auto operator<=>(const Pointee&) const = default;
};

class PointerOrigins {
 public:
  // For each pointee, how far into it the pointer is, if that is a constant.
  using Places = std::map<Pointee, std::optional<int64_t>>;

  // `functions` are all that the kernel may run, itself included.
  PointerOrigins(const llvm::Function& kernel, const FunctionSet& functions);

  // Empty for a null pointer.
  Places of(const llvm::Value* value) const;

 private:
  struct Write {
    std::optional<int64_t> offset;
    std::optional<uint64_t> bytes;
    const llvm::Value* stored = nullptr;       // if neither of these two is set, it is not known
    const llvm::Value* copied_from = nullptr;  // by memcpy
  };

  void visit(const llvm::Instruction& instruction);
  void visit_call(const llvm::CallBase& call);
  Places compute(const llvm::Instruction& instruction) const;
  Places load(const Places& from, int depth) const;
  Places read(const Write& write, std::optional<int64_t> offset, int depth) const;
  void add(const llvm::Value* value, const Places& places);
  void note_write(const llvm::Instruction& writer, const llvm::Value* to, Write write);

  const llvm::DataLayout& layout_;
  // A function stands for its result.
  llvm::DenseMap<const llvm::Value*, Places> places_;
  std::map<Pointee, std::map<std::pair<const llvm::Instruction*, const llvm::Value*>, Write>>
      writes_;
  bool has_changed_ = false;
};

}  // namespace gantry::passes
