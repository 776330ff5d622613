// How the host launches each target region of a file. Its compilation leaves that in its module,
// for those of the devices.
#pragma once

#include <clang/AST/StmtOpenMP.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

namespace gantry::plugin {

class Signatures {
 public:
  // One for each argument, in order.
  using Words = std::vector<std::string>;

  // On the host. `function` holds the directive, and may be null.
  void add(const clang::ASTContext& context, const clang::OMPExecutableDirective& target,
           const clang::FunctionDecl* function);
  void write(llvm::Module& host) const;

  // On a device. The region is given the host's arguments, or is refused.
  void read(const llvm::Module& host);
  void conform(clang::ASTContext& context, clang::OMPExecutableDirective& target,
               const clang::FunctionDecl* function) const;

 private:
  // A macro can put several regions in one place.
  llvm::StringMap<std::vector<Words>> by_place_;
};

}  // namespace gantry::plugin
