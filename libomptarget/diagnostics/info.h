// LIBOMPTARGET_INFO. Any thread may call anything here.
#pragma once

#include <atomic>

#include "support/log.h"

namespace gantry {

// The bits of LIBOMPTARGET_INFO.
enum InfoTopic : uint32_t {
  kInfoItems = 0x1,
  kInfoFoundPresent = 0x2,
  kInfoTableOnError = 0x4,
  kInfoMappingChanges = 0x8,
  kInfoLaunches = 0x10,
  kInfoCopies = 0x20,
  kInfoEmptyTable = 0x40,
};

inline constinit std::atomic<uint32_t> info_topics = 0;

inline bool info_wanted(InfoTopic topic) {
  return __builtin_expect((info_topics.load(std::memory_order_relaxed) & topic) != 0, 0) != 0;
}

template <class... Args>
void inform(int device, fmt::format_string<Args...> format, Args&&... arguments) {
  log_always(GANTRY_LOG_INFO, "device {}: {}", device,
             fmt::vformat(format, fmt::make_format_args(arguments...)));
}

}  // namespace gantry
