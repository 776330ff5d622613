#include "compiler/driver/link/register_limits.h"

#include <algorithm>

#include "support/text.h"

namespace gantry::cc {
namespace {

// The most registers for each number of warps that a multiprocessor holds.
constexpr uint32_t kSteps[] = {32, 40, 48, 56, 64, 72, 80, 96, 128, 168, UINT32_MAX};
// With more for each thread of a full device, spills would crowd its data out of the first cache.
constexpr uint32_t kMostSpillBytes = 64;

uint32_t step_for(uint32_t registers) {
  return *std::ranges::lower_bound(kSteps, registers);
}

// With these a multiprocessor has all the threads that it can take.
uint32_t fewest_worth_having(std::string_view chip) {
  constexpr std::string_view kWith2048Threads[] = {"sm_70", "sm_72", "sm_80", "sm_90", "sm_10"};
  if (std::ranges::any_of(kWith2048Threads, [&](auto each) { return chip.starts_with(each); })) {
    return 32;
  }
  return chip == "sm_75" ? 64 : 40;
}

uint32_t figure_of(const std::string& kernel, const auto& figures) {
  const auto found = figures.find(kernel);
  return found != figures.end() ? found->second : 0;
}

}  // namespace

RegisterLimits::RegisterLimits(const passes::HeldParameters& held, const SpillReport& unlimited,
                               std::string_view chip) {
  for (const auto& [kernel, words] : held) {
    const uint32_t registers = figure_of(kernel, unlimited.registers);
    const uint32_t in_cuda = registers - std::min(words, registers);
    limits_[kernel] = {step_for(std::max(in_cuda, fewest_worth_having(chip))), registers,
                       figure_of(kernel, unlimited.kernels) + std::min(words * 4, kMostSpillBytes)};
  }
  drop_useless();
}

void RegisterLimits::drop_useless() {
  std::erase_if(limits_, [](const auto& each) {
    return each.second.registers >= each.second.registers_without;
  });
}

std::string RegisterLimits::applied_to(std::string ptx) const {
  for (const auto& [kernel, limit] : limits_) {
    // A kernel whose address is taken is declared before it is defined.
    const size_t body = ptx.find("\n{", ptx.rfind(".entry " + kernel + "("));
    if (body != std::string::npos) {
      ptx.insert(body, fmt::format("\n.maxnreg {}", limit.registers));
    }
  }
  return ptx;
}

bool RegisterLimits::relax(const SpillReport& limited) {
  bool has_changed = false;
  for (auto& [kernel, limit] : limits_) {
    if (figure_of(kernel, limited.kernels) > limit.most_spill_bytes) {
      limit.registers = step_for(limit.registers + 1);
      has_changed = true;
    }
  }
  drop_useless();
  return has_changed;
}

}  // namespace gantry::cc
