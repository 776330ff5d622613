// How the host launches each target region of a file. Its compilation leaves that in its module,
// for those of the devices.
#pragma once

#include <clang/AST/StmtOpenMP.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

namespace gantry::plugin {

struct Signature {
  // Empty without a teams construct; otherwise "teams" and its limits, as they are written.
  std::string teams;
  std::vector<std::string> arguments;

  bool operator==(const Signature&) const = default;
};

class Signatures {
 public:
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
  llvm::StringMap<std::vector<Signature>> by_place_;
};

}  // namespace gantry::plugin
