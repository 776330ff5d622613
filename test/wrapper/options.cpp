#include "test/wrapper/options.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <vector>

#include "simulators/common/call_sites.h"
#include "support/system/shared_library.h"
#include "support/text.h"

namespace gantry::wrapper {
namespace {

constexpr std::string_view kFallibleSlots[] = {"init",
                                               "module_binary",
                                               "module_load_binary",
                                               "device_info",
                                               "device_open",
                                               "device_limit",
                                               "mem_alloc",
                                               "mem_free",
                                               "mem_available",
                                               "host_pin",
                                               "host_unpin",
                                               "pointer_info",
                                               "peer_enable",
                                               "module_load",
                                               "module_unload",
                                               "module_global",
                                               "kernel_get",
                                               "module_phase_kernel",
                                               "kernel_occupancy",
                                               "queue_create",
                                               "queue_mark",
                                               "queue_poll",
                                               "queue_wait",
                                               "launch",
                                               "copy",
                                               "copy_rect",
                                               "fill",
                                               "native_handle",
                                               "device_adopt",
                                               "queue_adopt",
                                               "event_record",
                                               "event_import",
                                               "event_poll",
                                               "queue_await",
                                               "event_create",
                                               "event_signal"};

std::vector<std::string_view> list_in(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') {
    return {};
  }
  return split(value, ',');
}

Result<const gantry_plugin_table*> open_table(const char* path) {
  GANTRY_ASSIGN(SharedLibrary library, SharedLibrary::open(path));
  decltype(&gantry_plugin) entry = nullptr;
  GANTRY_TRY(library.bind("gantry_plugin", entry));
  return entry();
}

gantry_error_code failure_code(std::string_view slot) {
  if (slot == "mem_alloc") {
    return GANTRY_ERROR_OUT_OF_MEMORY;
  }
  if (slot == "queue_poll" || slot == "queue_wait") {
    return GANTRY_ERROR_DEVICE_LOST;
  }
  return GANTRY_ERROR_FAILED;
}

}  // namespace

void stop(std::string_view message) {
  fmt::print(stderr, "plugin wrapper: {}\n", message);
  std::abort();
}

Options& Options::get() {
  static Options* const options = new Options;
  return *options;
}

Options::Options() {
  const char* path = std::getenv("WRAPPER_PLUGIN");
  require(path != nullptr, "WRAPPER_PLUGIN must name the plugin to wrap");
  Result<const gantry_plugin_table*> table = open_table(path);
  require(table.ok(), "{}", table.status().message());
  inner = *table;
  require(inner->version == GANTRY_PLUGIN_VERSION && inner->size == sizeof(gantry_plugin_table),
          "{} was built for another version of the table", path);
  for (std::string_view mode : list_in("WRAPPER_MODE")) {
    add_mode(mode);
  }
  for (std::string_view failure : list_in("WRAPPER_FAIL")) {
    add_failure(failure);
  }
  for (std::string_view slot : kFallibleSlots) {
    calls_.try_emplace(slot);
  }
}

void Options::add_mode(std::string_view mode) {
  const std::pair<std::string_view, bool*> modes[] = {{"delay", &delay},
                                                      {"staging", &staging},
                                                      {"no-peer", &no_peer},
                                                      {"no-signal", &no_signal},
                                                      {"minimal", &minimal},
                                                      {"twice", &twice},
                                                      {"no-device-memory", &no_device_memory}};
  for (auto [name, chosen] : modes) {
    if (name == mode) {
      *chosen = true;
      return;
    }
  }
  stop(fmt::format("WRAPPER_MODE has no mode '{}'", mode));
}

void Options::add_failure(std::string_view text) {
  size_t colon = text.find(':');
  require(colon != std::string_view::npos, "WRAPPER_FAIL takes SLOT:N, not '{}'", text);
  Failure& failure = failures_.emplace_back();
  failure.slot = text.substr(0, colon);
  require(std::ranges::count(kFallibleSlots, failure.slot) == 1,
          "WRAPPER_FAIL names '{}', which is no slot that can fail", failure.slot);
  failure.repeats = text.ends_with('+');
  const char* end = text.data() + text.size() - (failure.repeats ? 1 : 0);
  const char* parsed = std::from_chars(text.data() + colon + 1, end, failure.first_call).ptr;
  require(parsed == end && failure.first_call > 0, "WRAPPER_FAIL counts calls from 1, unlike '{}'",
          text);
}

Status Options::inject(std::string_view slot) {
  if (failures_.empty() && !sim::lists_call_sites()) {
    return {};
  }
  const uint64_t call = ++calls_.at(slot);
  if (sim::lists_call_sites() && sim::is_new_call_site(slot)) {
    fmt::print(stderr, "plugin wrapper: call site: {}:{}\n", slot, call);
  }
  auto is_due = [&](const Failure& failure) {
    return failure.slot == slot &&
           (call == failure.first_call || (failure.repeats && call > failure.first_call));
  };
  if (std::ranges::none_of(failures_, is_due)) {
    return {};
  }
  fmt::print(stderr, "plugin wrapper: injecting the failure {}:{}\n", slot, call);
  return error(failure_code(slot), "injected failure of {}, call {}", slot, call);
}

}  // namespace gantry::wrapper
