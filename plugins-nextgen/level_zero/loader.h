// The Level Zero loader, opened at run time. `ze` is written only by open_loader, which no other
// call overlaps.
#pragma once

#include <level_zero/ze_api.h>

#include <vector>

#include "support/status.h"

namespace gantry::level_zero {

// What the specification has gained since the oldest headers that we build with, which are 1.4.
constexpr ze_command_queue_flags_t kInOrderFlag = ZE_BIT(1);
constexpr uint32_t kInOrderVersion = ZE_MAKE_VERSION(1, 7);

struct DriverTypeDescriptor {
  uint32_t stype = 0x20021;
  const void* next = nullptr;
  uint32_t flags = ZE_BIT(0);  // GPUs
};

struct Loader {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `name`.
#define REQUIRED(name) decltype(::name)* name;
#include "plugins-nextgen/level_zero/loader.def"
#undef REQUIRED
  // Null in a loader older than API 1.10.
  ze_result_t (*zeInitDrivers)(uint32_t* count, ze_driver_handle_t* drivers,
                               DriverTypeDescriptor* descriptor);
  // Null in a loader older than API 1.3.
  decltype(::zeDevicePciGetPropertiesExt)* zeDevicePciGetPropertiesExt;
};

extern Loader ze;

// GANTRY_ERROR_UNAVAILABLE means that there is no such library.
Status open_loader();

Status describe_failure(ze_result_t result, const char* call);

inline Status check(ze_result_t result, const char* call) {
  return result == ZE_RESULT_SUCCESS ? Status() : describe_failure(result, call);
}

// Asks `list(&count, items)` for the count, and then for that many. Each item starts as `blank`.
template <class Item, class List>
Result<std::vector<Item>> enumerate(Item blank, List list) {
  uint32_t count = 0;
  GANTRY_TRY(list(&count, static_cast<Item*>(nullptr)));
  std::vector<Item> items(count, blank);
  if (count > 0) {
    GANTRY_TRY(list(&count, items.data()));
  }
  items.resize(count);
  return items;
}

}  // namespace gantry::level_zero

// Calls a function of the loader, and gives a Status that names it.
#define ZE_CALL(name, ...) \
  ::gantry::level_zero::check(::gantry::level_zero::ze.name(__VA_ARGS__), #name)

// The items of a function that takes (handle, count, items).
#define ZE_LIST(name, handle, blank) \
  ::gantry::level_zero::enumerate(   \
      blank, [&](uint32_t* count, auto* items) { return ZE_CALL(name, handle, count, items); })
