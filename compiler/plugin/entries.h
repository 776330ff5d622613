// The host's offload entries, and the names that a device's compilation must give their symbols.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace gantry::plugin {

class Entry {
 public:
  static std::vector<Entry> all_of(llvm::Module& module);
  static void add(llvm::GlobalVariable& variable, llvm::StringRef name);

  llvm::GlobalValue* address() const;  // null for `requires`
  llvm::StringRef name() const;
  void set_name(llvm::StringRef name);
  void set_size(uint64_t bytes);

 private:
  explicit Entry(llvm::GlobalVariable& record) : record_(&record) {}
  llvm::Constant* field(unsigned index) const;

  llvm::GlobalVariable* record_;
};

// A row of the table that clang leaves in the host's module for the devices' compilations.
struct OffloadInfo {
  enum class Kind { kKernel, kVariable, kLinkPointer, kIndirectFunction, kOther } kind;
  std::string name;    // of the entry; a kernel's lacks the number that tells those of a line apart
  std::string parent;  // the function that holds a kernel
};

std::vector<OffloadInfo> read_offload_info(const llvm::Module& host);

// The plugin's own tables of text, which it leaves there too.
using TextRow = std::vector<std::string>;
void add_row(llvm::Module& host, llvm::StringRef table, const TextRow& row);
std::vector<TextRow> read_rows(const llvm::Module& host, llvm::StringRef table);

uint64_t size_of(const llvm::GlobalVariable& variable);

}  // namespace gantry::plugin
