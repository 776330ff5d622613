// How a simulator speaks: a line on stderr that begins "gantry-sim: ". Any thread may call these.
#pragma once

#include <fmt/core.h>

#include <string_view>

#include "support/status.h"

namespace gantry::sim {

// The exit status of a program that the simulator stopped.
constexpr int kStoppedStatus = 70;

// Something that real hardware, or the vendor's specification, demands of a program.
struct Rule {
  std::string_view name;
  std::string_view demand;
};

// Safe in a signal handler.
void say(std::string_view text);

// Ends the process without running its exit handlers, which would call the simulator again.
[[noreturn]] void stop(std::string_view reason);

template <class T>
T value_or_stop(Result<T> result) {
  if (!result.ok()) {
    stop(result.status().message());
  }
  return std::move(*result);
}

bool is_waived(const Rule& rule);

void report_broken(const Rule& rule, fmt::string_view format, fmt::format_args arguments);

// Stops the program with the rule's name. Returns only if the rule is waived.
template <class... Args>
void broken(const Rule& rule, fmt::format_string<Args...> format, Args&&... arguments) {
  report_broken(rule, format, fmt::make_format_args(arguments...));
}

}  // namespace gantry::sim
