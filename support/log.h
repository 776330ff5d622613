// Lines to stderr, each written whole. Any thread may call anything here.
//
// Every shared object has its own copy of the level: a plugin sets it from its services.
#pragma once

#include <fmt/core.h>

#include <atomic>
#include <string_view>

#include "gantry/base.h"

namespace gantry {

namespace detail {
inline constinit std::atomic<gantry_log_level> log_level = GANTRY_LOG_WARN;
}

inline gantry_log_level log_level() {
  return detail::log_level.load(std::memory_order_relaxed);
}

inline void set_log_level(gantry_log_level level) {
  detail::log_level.store(level, std::memory_order_relaxed);
}

inline bool log_enabled(gantry_log_level level) {
  return level <= log_level();
}

// Writes whatever the level is set to.
void write_log(gantry_log_level level, fmt::string_view format, fmt::format_args arguments);

template <class... Args>
void log_always(gantry_log_level level, fmt::format_string<Args...> format, Args&&... arguments) {
  write_log(level, format, fmt::make_format_args(arguments...));
}

template <class... Args>
void log(gantry_log_level level, fmt::format_string<Args...> format, Args&&... arguments) {
  if (log_enabled(level)) [[unlikely]] {
    write_log(level, format, fmt::make_format_args(arguments...));
  }
}

}  // namespace gantry
