// A code object that has been placed in a GPU's memory. The machine's lock guards it.
#pragma once

#include <map>

#include "simulators/hsa/isa/grid.h"
#include "simulators/hsa/machine/memory.h"
#include "support/images/elf_file.h"

namespace gantry::sim::hsa {

class CodeObject;

struct Symbol {
  CodeObject* object;
  std::string name;
  uint64_t address;
  uint64_t size;
  bool is_constant;
  std::optional<KernelDescriptor> kernel;
};

// The addresses that the program gave for a code object's undefined variables.
using Definitions = std::map<std::string, uint64_t, std::less<>>;

class CodeObject : public std::enable_shared_from_this<CodeObject> {
 public:
  CodeObject(const Agent& gpu, Memory& memory) : gpu_(gpu), memory_(memory) {}

  // The newest code object version that the imitated ROCr takes, and whether XNACK is on.
  struct Limits {
    unsigned newest_version;
    bool xnack;
  };
  // Keeps nothing of `image`. Whatever it returns, unload() must follow.
  hsa_status_t load(Bytes image, Limits limits, const Definitions& definitions);
  // Lets the GPU reach the code and its variables.
  void freeze();
  void unload();

  const Agent& gpu() const { return gpu_; }
  bool is_frozen() const { return frozen_; }
  const std::vector<Symbol>& symbols() const { return symbols_; }
  Code& code() { return *code_; }
  Users& dispatches() { return dispatches_; }

 private:
  hsa_status_t check_target(const Elf64_Ehdr& header, Limits limits) const;
  hsa_status_t place_segments(const ElfFile& file);
  hsa_status_t relocate(const ElfFile& file, const std::vector<ElfSymbol>& table,
                        const Definitions& definitions);
  hsa_status_t collect_symbols(const ElfFile& file, const std::vector<ElfSymbol>& table);
  void prepare_code(const ElfFile& file);
  Bytes loaded_bytes() const { return {allocation_->backing, allocation_->size}; }

  const Agent& gpu_;
  Memory& memory_;
  AllocationRef allocation_;
  std::vector<Symbol> symbols_;
  std::unique_ptr<Code> code_;
  Users dispatches_;
  bool frozen_ = false;
};

}  // namespace gantry::sim::hsa
