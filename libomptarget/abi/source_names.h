// How the runtime speaks to its user: names, source lines and LIBOMPTARGET_INFO.
//
// Any thread may call anything here.
#pragma once

#include <atomic>
#include <string>

#include "libomptarget/abi/records.h"
#include "support/address_range.h"
#include "support/log.h"
#include "support/names.h"

namespace gantry {

// "file.c:12:3", or empty for a program built without debug information.
std::string describe_location(const abi::Ident* where);
// "a[0:n]", from a map item's name or a variable's symbol. Empty if the compiler gave none.
std::string expression_of(const char* name);
// "'a[0:n]' (80 bytes at 0x1000 to 0x1050)", or without the name if there is none.
std::string describe_variable(const char* name, AddressRange range);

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
