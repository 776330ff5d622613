#include "simulators/common/options.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace gantry::sim {
namespace {

Result<Failure> parse_failure(const std::string& text) {
  size_t colon = text.rfind(':');
  std::optional<uint64_t> nth;
  if (colon != std::string::npos && colon != 0) {
    nth = parse_number(std::string_view(text).substr(colon + 1));
  }
  if (!nth || *nth == 0) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "'{}' is not a failure: write CALL:N, with N from 1", text);
  }
  return Failure{text.substr(0, colon), *nth};
}

}  // namespace

Result<Options> Options::read(const Environment& environment) {
  Options found;
  GANTRY_ASSIGN(found.devices, environment.number(kDevicesVariable, 1, 0, kMaxDevices));
  GANTRY_ASSIGN(found.seed, environment.number(kSeedVariable, 0, 0, UINT64_MAX));
  GANTRY_ASSIGN(found.stats, environment.number(kStatsVariable, 0, 0, 1));
  found.archs = split_list(environment.text(kArchVariable));
  found.waived = split_list(environment.text(kWaiveVariable));
  for (const std::string& text : split_list(environment.text(kFailVariable))) {
    GANTRY_ASSIGN(Failure failure, parse_failure(text));
    found.failures.push_back(std::move(failure));
  }
  return found;
}

Status check_waivers(const Options& options, std::span<const Rule> rules) {
  for (const std::string& name : options.waived) {
    if (std::ranges::count(rules, name, &Rule::name) == 0) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT,
                   "cannot waive '{}': no rule has that name (see --rules)", name);
    }
  }
  return {};
}

std::string Environment::full_name(std::string_view variable) const {
  return fmt::format("GANTRY_SIM_{}_{}", simulator_, variable);
}

void Environment::set(std::string_view variable, const std::string& value) const {
  setenv(full_name(variable).c_str(), value.c_str(), 1);
}

std::string_view Environment::text(std::string_view variable) const {
  const char* value = std::getenv(full_name(variable).c_str());
  return value != nullptr ? value : "";
}

Result<uint64_t> Environment::number(std::string_view variable, uint64_t fallback, uint64_t least,
                                     uint64_t most) const {
  std::string_view value = text(variable);
  if (value.empty()) {
    return fallback;
  }
  std::optional<uint64_t> parsed = parse_number(value);
  if (!parsed || *parsed < least || *parsed > most) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} is '{}', which is not a number from {} to {}",
                 full_name(variable), value, least, most);
  }
  return *parsed;
}

std::optional<uint64_t> parse_number(std::string_view text, int base) {
  uint64_t number = 0;
  auto [end, failure] = std::from_chars(text.begin(), text.end(), number, base);
  if (failure != std::errc() || end != text.end()) {
    return std::nullopt;
  }
  return number;
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items;
  for (size_t begin = 0; !text.empty() && begin <= text.size();) {
    size_t end = std::min(text.find(',', begin), text.size());
    items.emplace_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return items;
}

}  // namespace gantry::sim
