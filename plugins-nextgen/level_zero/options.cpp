#include "plugins-nextgen/level_zero/options.h"

#include <charconv>
#include <map>

#include "support/bytes.h"
#include "support/log.h"
#include "support/text.h"

namespace gantry::level_zero {
namespace {

constexpr const char* kPoolSetting = "LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL";
constexpr const char* kStagingSetting = "LIBOMPTARGET_LEVEL_ZERO_STAGING_BUFFER_SIZE";
constexpr uint64_t kMostStagingKiB = 16384;

// The largest allocation in MiB, the allocations in a block, and the size of the pool in MiB.
using PoolNumbers = std::array<uint32_t, 3>;
constexpr PoolNumbers kDefaultPoolNumbers = {1, 4, 256};
using PoolsByName = std::map<std::string, PoolNumbers, std::less<>>;

// "0", or repeats of KIND[,NUMBER[,NUMBER[,NUMBER]]], where an empty number is its default.
std::optional<PoolsByName> parse_pools(const std::string& text) {
  if (text == "0") {
    return PoolsByName{{"all", {}}};
  }
  PoolsByName pools;
  PoolNumbers* numbers = nullptr;
  size_t place = 0;
  for (std::string_view part : split(text, ',')) {
    const std::string_view word = trim(part);
    if (word == "all" || word == "device" || word == "host" || word == "shared") {
      numbers = &(pools[std::string(word)] = kDefaultPoolNumbers);
      place = 0;
      continue;
    }
    if (numbers == nullptr || place == numbers->size()) {
      return std::nullopt;
    }
    if (!word.empty()) {
      uint32_t& number = (*numbers)[place];
      const auto [end, failure] = std::from_chars(word.begin(), word.end(), number);
      if (failure != std::errc() || end != word.end() || (number == 0 && place > 0)) {
        return std::nullopt;
      }
    }
    ++place;
  }
  return pools;
}

std::array<gantry_pool_tuning, GANTRY_MEMORY_KINDS> read_pools(const char* text) {
  std::array<gantry_pool_tuning, GANTRY_MEMORY_KINDS> tunings{};
  if (text == nullptr) {
    return tunings;
  }
  const std::optional<PoolsByName> pools = parse_pools(to_lower(text));
  if (!pools) {
    log(GANTRY_LOG_WARN,
        "{} is {}, which is not 0 or repeats of all|device|host|shared[,largest MiB[,per "
        "block[,pool MiB]]]; using the default",
        kPoolSetting, in_quotes(text));
    return tunings;
  }
  constexpr std::string_view kNames[GANTRY_MEMORY_KINDS] = {"device", "host", "host", "shared"};
  for (size_t kind = 0; kind < tunings.size(); ++kind) {
    auto found = pools->find(pools->contains("all") ? "all" : kNames[kind]);
    if (found != pools->end()) {
      const auto [largest, per_block, pool] = found->second;
      tunings[kind] = {true, per_block, largest * kMiB, pool * kMiB};
    }
  }
  return tunings;
}

uint64_t read_direct_copy_bytes(const gantry_services& services) {
  if (services.setting_text(kStagingSetting) == nullptr) {
    return 0;
  }
  return std::min(services.setting_number(kStagingSetting), kMostStagingKiB) * kKiB + 1;
}

}  // namespace

Options Options::read(const gantry_services& services) {
  const char* flags = services.setting_text("LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS");
  return {
      .build_flags = flags != nullptr ? flags : "",
      .command_mode =
          static_cast<CommandMode>(services.setting_number("LIBOMPTARGET_LEVEL_ZERO_COMMAND_MODE")),
      .use_subdevices = services.setting_number("GANTRY_LEVEL_ZERO_SUBDEVICES") != 0,
      .copy_engine_bytes = services.setting_number("GANTRY_LEVEL_ZERO_COPY_ENGINE_BYTES"),
      .max_async_copy_bytes =
          services.setting_number("LIBOMPTARGET_LEVEL_ZERO_MAX_ASYNC_COPY_BYTES"),
      .direct_copy_bytes = read_direct_copy_bytes(services),
      .pools = read_pools(services.setting_text(kPoolSetting)),
  };
}

std::string Options::flags_for(const spirv::Program& program, const spirv::Support& gpu) const {
  // Intel's compiler can do without the hardware's doubles on Arc A. Elsewhere it ignores the flag.
  const bool emulates = program.needs.double_precision && !gpu.double_precision;
  // Globals are visible to the host only if both the compiler (-cl-take) and the driver (-ze-take)
  // are told. Every module needs large buffers, because any kernel may later be given part of an
  // allocation above 4 GiB. A kernel that would spill may take twice the registers (GRF) instead,
  // where the GPU offers that.
  std::vector<std::string_view> flags = {"-cl-std=CL2.0",
                                         "-cl-take-global-address",
                                         "-ze-take-global-address",
                                         "-ze-opt-greater-than-4GB-buffer-required",
                                         "-ze-intel-enable-auto-large-GRF-mode",
                                         emulates ? "-ze-fp64-gen-emu" : "",
                                         program.compile_flags,
                                         program.link_flags,
                                         build_flags};
  std::erase(flags, "");
  return join(flags, " ");
}

}  // namespace gantry::level_zero
