// What the host and the devices know each other's kernels and variables by. Flang's translation to
// LLVM IR keeps none of our marks, so they are read before it and applied after.
#pragma once

#include <llvm/IR/Module.h>

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

class SharedSymbols {
 public:
  explicit SharedSymbols(ModuleOp module);

  // Lists them in the table that the program registers with libomptarget.
  void finish_for_host(llvm::Module& module) const;
  void finish_for_device(llvm::Module& module, bool is_gpu) const;

 private:
  struct Kernel {
    std::string name;
    bool shares_loop_among_threads;
    int32_t most_threads;
  };
  struct Variable {
    std::string name;
    bool is_link;
  };

  static void start_runtime(llvm::Function& function, const Kernel& kernel);

  std::vector<Kernel> kernels_;
  std::vector<std::pair<std::string, std::string>> hosts_versions_;  // and their kernels
  std::vector<Variable> variables_;
  uint64_t requirements_ = 0;
};

}  // namespace gantry::flang
