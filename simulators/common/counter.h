// The counts behind --stats and --fail. Any thread may use a counter.
#pragma once

#include <atomic>
#include <cstdint>

namespace gantry::sim {

// Must have static storage: it joins a list that is printed when the process ends.
class Counter {
 public:
  enum class Kind { kEvent, kCall };  // the calls are also printed as a sum

  explicit Counter(const char* name, Kind kind = Kind::kEvent);

  const char* name() const { return name_; }
  void add(uint64_t amount = 1) { count_.fetch_add(amount, std::memory_order_relaxed); }
  // Counts one more, and says whether --fail names this one.
  [[nodiscard]] bool add_and_check_failure();

  // Prints every count above zero, sorted by name.
  static void print_all();

 private:
  const char* name_;
  Kind kind_;
  std::atomic<uint64_t> count_ = 0;
  const Counter* next_;
};

}  // namespace gantry::sim
