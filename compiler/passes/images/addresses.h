// Has code take the address of a symbol from a word that the host may change between kernels.
#pragma once

#include "compiler/passes/images/symbols.h"

namespace gantry::passes {

// An imported `indirect` function has this metadata, whose operand is the address of its word.
constexpr const char* kImportedWord = "gantry.word";

bool has_pointer(llvm::Type* type);

// The type of a pointer to anything.
llvm::PointerType* generic_pointer(const llvm::Module& module);

// A variable that the host can look up, read and write.
llvm::GlobalVariable* add_for_host(llvm::Module& module, const llvm::Twine& name,
                                   llvm::Constant* value);

llvm::LoadInst* load_word(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* word);

// Direct calls stay as they are.
void load_address_at_each_use(llvm::GlobalObject& symbol, llvm::Constant* word);

// Adds address records, as compiler/client/image_symbols.h describes them.
class AddressRecords {
 public:
  explicit AddressRecords(const Unit& unit);

  // Gives the record, which the symbol's uses now read.
  llvm::GlobalVariable* add(llvm::GlobalObject& symbol, llvm::StringRef entry);

 private:
  struct Place {
    llvm::GlobalVariable* holder;
    uint64_t offset;
  };

  void find_places(llvm::Constant& value, Place place);
  void guess_places(const SymbolSet& used);

  llvm::DenseMap<const llvm::GlobalObject*, std::vector<Place>> places_;
};

// Ends the kernel with the message. It ends the block too.
void create_failure(llvm::IRBuilder<>& builder, llvm::StringRef message);

}  // namespace gantry::passes
