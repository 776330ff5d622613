// Lines to stderr or to a file, each written whole. Any thread may call anything here.
//
// Every shared object has its own copy of this state, so a plugin hands its lines to the library.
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

// These three come before other threads log.
void hand_log_to(void (*write)(gantry_log_level level, const char* line));
void show_rank_in_log(uint32_t rank);
// The descriptor stays open for good. Errors go to stderr as well.
void append_log_to(int descriptor);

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
