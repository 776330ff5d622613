#include "support/plugin/services.h"

#include "support/log.h"
#include "support/settings.h"

namespace gantry {
namespace {

void log_line(gantry_log_level level, const char* line) {
  log(level, "{}", line);
}

uint64_t setting_number(const char* name) {
  std::optional<Setting> setting = find_setting(name);
  return setting ? settings().number(*setting) : 0;
}

const char* setting_text(const char* name) {
  std::optional<Setting> setting = find_setting(name);
  return setting && settings().is_set(*setting) ? settings().text(*setting).c_str() : nullptr;
}

void vendor_loads(bool is_loading) {
  if (void (*listener)(bool) = when_a_vendor_loads) {
    listener(is_loading);
  }
}

void process_ends() {
  if (void (*listener)() = when_a_vendor_ends) {
    listener();
  }
}

void under_loader_lock(void (*work)(void*), void* data) {
  if (const auto locker = loader_locker.load()) {
    locker([&] { work(data); });
  } else {
    work(data);
  }
}

}  // namespace

const gantry_services* plugin_services() {
  static const gantry_services services = {
      .size = sizeof(gantry_services),
      .log_level = static_cast<gantry_log_level>(settings().number(Setting::kLog)),
      .log = log_line,
      .setting_number = setting_number,
      .setting_text = setting_text,
      .process_ends = process_ends,
      .vendor_loads = vendor_loads,
      .under_loader_lock = under_loader_lock,
  };
  return &services;
}

}  // namespace gantry
