// What gantry-sim tells a simulator. It travels in environment variables, so that it also reaches
// the programs that the first one starts. Any thread may read it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "simulators/common/report.h"
#include "support/status.h"

namespace gantry::sim {

// One simulator's variables, such as GANTRY_SIM_AMDGPU_SEED. Each has its own, so that a program
// can run on two at once.
class Environment {
 public:
  constexpr explicit Environment(std::string_view simulator) : simulator_(simulator) {}

  void set(std::string_view variable, const std::string& value) const;
  std::string_view text(std::string_view variable) const;
  // `fallback` if the variable is unset or empty.
  Result<uint64_t> number(std::string_view variable, uint64_t fallback, uint64_t least,
                          uint64_t most) const;

 private:
  std::string full_name(std::string_view variable) const;

  std::string_view simulator_;
};

constexpr const char* kDevicesVariable = "DEVICES";
constexpr const char* kArchVariable = "ARCH";
constexpr const char* kSeedVariable = "SEED";
constexpr const char* kStatsVariable = "STATS";
constexpr const char* kFailVariable = "FAIL";
constexpr const char* kWaiveVariable = "WAIVE";

constexpr unsigned kMaxDevices = 16;

// The `nth` use of `call` fails, counting from 1.
struct Failure {
  std::string call;
  uint64_t nth;
};

struct Options {
  unsigned devices = 1;
  std::vector<std::string> archs;  // given to the devices in turn; empty for the default
  uint64_t seed = 0;
  bool stats = false;
  std::vector<Failure> failures;
  std::vector<std::string> waived;

  static Result<Options> read(const Environment& environment);
};

// Fails unless every rule that is waived is one of `rules`.
Status check_waivers(const Options& options, std::span<const Rule> rules);

// Each simulator's library defines this, to read its options once.
const Options& options();

// Empty unless all of `text` is a number.
std::optional<uint64_t> parse_number(std::string_view text, int base = 10);

// The items between commas, empty ones included. None for empty text.
std::vector<std::string> split_list(std::string_view text);

}  // namespace gantry::sim
