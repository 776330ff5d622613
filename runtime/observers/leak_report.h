// GANTRY_CHECK's report, at exit, of what the program never released.
//
// Any thread may call anything here.
#pragma once

#include <string>
#include <vector>

namespace gantry {

struct Leak {
  std::string device;
  std::string what;  // "'a[0:n]' (80 bytes at 0x1000 to 0x1050), mapped at file.c:3:1"
  std::string site;  // leaks that agree in this and in the device share a line
  size_t bytes;
  bool has_source_line;
};

// An owner of the program's mappings or allocations, which is never destroyed.
class LeakSource {
 public:
  // Called once, after the program's destructors. Other threads may still be running.
  virtual void list_leaks(std::vector<Leak>& leaks) = 0;

 protected:
  LeakSource() = default;
  ~LeakSource() = default;

  // For the end of a constructor. It does nothing unless GANTRY_CHECK is on.
  void report_leaks_at_exit();

 private:
  friend std::vector<Leak> gather_leaks();

  LeakSource* next_ = nullptr;
};

std::vector<Leak> gather_leaks();
// Called once, as the runtime ends.
void report_leaks();

}  // namespace gantry
