// Runs kernels' Fortran statements on the program's own units, between the program's statements.
//
// A thread that is inside a statement may be waiting for the very kernel that prints, and flang's
// library ends the program if that thread begins another on the same unit. So a kernel's statement
// never waits for the program's: it is kept, and runs when the program's ends.
//
// There is one for the process, which is never destroyed. Any thread may call anything here.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <thread>

#include "plugins-nextgen/common/output/fortran_statement.h"
#include "support/system/fork.h"

namespace gantry {

class FortranUnits {
 public:
  static FortranUnits& instance();

  // A program and each of its shared libraries may have a copy of flang's library.
  void add_library(device::FortranLibrary library);
  void remove_library(device::FortranLibrary library);

  // Round each of the program's own statements. The calls of one thread may nest.
  void hold(int32_t number, device::FortranLibrary library);
  void release(int32_t number);

  // Gives the statement's status, or zero if it has to be kept. STOP ends the process.
  int32_t run(FortranStatement statement);

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Unit {
    std::thread::id holder;
    int holds = 0;
    bool runs_statement = false;  // of a kernel's
    std::deque<FortranStatement> kept;
    // The copy that the program used last, whose buffer may hold text that must come first.
    device::FortranLibrary library = nullptr;
  };

  bool runs_any_statement() const;
  int32_t run_on(Unit& unit, FortranStatement& statement, Lock& lock);

  ForkSafeMutex mutex_;  // released while a statement runs
  std::condition_variable changed_;
  std::map<int32_t, Unit> units_;
  std::vector<device::FortranLibrary> libraries_;
  bool is_stopping_ = false;
  bool has_warned_ = false;
};

}  // namespace gantry
