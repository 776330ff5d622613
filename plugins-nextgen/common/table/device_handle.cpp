#include "plugins-nextgen/common/table/device_handle.h"

#include <algorithm>
#include <iterator>

#include "support/system/fork.h"
#include "support/text.h"

namespace gantry {

DeviceHandle::~DeviceHandle() {
  if (device_ != nullptr) {
    table_.device_close(device_);
  }
  delete loss_.load();
}

Status DeviceHandle::open() {
  if (get() != nullptr) {
    return {};
  }
  const ForkDelay while_opening;
  gantry_device* opened = nullptr;
  GANTRY_TRY(check(table_.device_open(index_, number_, &opened)));
  keep_if_first(opened);
  return {};
}

Status DeviceHandle::adopt(void* context) {
  if (table_.device_adopt == nullptr) {
    return {GANTRY_ERROR_UNSUPPORTED, "the device has no native context"};
  }
  if (get() == nullptr) {
    gantry_device* adopted = nullptr;
    GANTRY_TRY(check(table_.device_adopt(index_, number_, context, &adopted)));
    if (keep_if_first(adopted)) {
      return {};
    }
  }
  return {GANTRY_ERROR_INVALID_ARGUMENT,
          "it is open already; adopt a context before the device is first used"};
}

bool DeviceHandle::keep_if_first(gantry_device* opened) {
  gantry_device* none = nullptr;
  const bool is_first = device_.compare_exchange_strong(none, opened);
  if (!is_first) {
    table_.device_close(opened);
  }
  return is_first;
}

std::string DeviceHandle::describe() const {
  return fmt::format("device {} ({})", number_, info_.name);
}

uint32_t DeviceHandle::match(Bytes image) const {
  return table_.image_match(index_, image.data(), image.size());
}

Result<void*> DeviceHandle::native_handle(gantry_native_kind kind, gantry_queue* queue) {
  GANTRY_TRY(health());
  if (table_.native_handle == nullptr) {
    return Status(GANTRY_ERROR_UNSUPPORTED, "the device has no native handles");
  }
  void* native = nullptr;
  GANTRY_TRY(check(table_.native_handle(device_, queue, kind, &native)));
  return native;
}

std::optional<uint64_t> DeviceHandle::available_bytes() {
  uint64_t bytes = 0;
  const bool knows =
      table_.mem_available != nullptr && check(table_.mem_available(get(), &bytes)).ok();
  return knows ? std::optional(bytes) : std::nullopt;
}

Result<std::optional<gantry_pointer_info>> DeviceHandle::pointer_info(const void* address) {
  std::optional<gantry_pointer_info> info;
  if (table_.pointer_info != nullptr) {
    GANTRY_TRY(check(table_.pointer_info(device_, address, &info.emplace())));
  }
  return info;
}

void DeviceHandle::mark_lost(std::string_view reason) {
  remember({std::string(reason)});
}

void DeviceHandle::mark_faulted(std::string_view reason) {
  Loss loss = {std::string(reason), running_kernels_.names()};
  auto is_unnamed = [&](std::string_view name) {
    return reason.find(in_quotes(name)) == reason.npos;
  };
  if (!std::ranges::all_of(loss.suspects, is_unnamed)) {
    std::erase_if(loss.suspects, is_unnamed);  // the plugin knows better
  } else if (!loss.suspects.empty()) {
    std::vector<std::string> names;
    std::ranges::transform(loss.suspects, std::back_inserter(names), in_quotes);
    loss.reason += names.size() == 1
                       ? fmt::format("; kernel {} was running", names.front())
                       : fmt::format("; the kernels {} were running", join(names, ", "));
  }
  if (!is_lost()) {
    output_.flush_after_fault();
  }
  remember(std::move(loss));
}

void DeviceHandle::remember(Loss loss) {
  const Loss* none = nullptr;
  const auto* kept = new Loss(std::move(loss));
  if (!loss_.compare_exchange_strong(none, kept)) {
    delete kept;
  }
}

Status DeviceHandle::remember_if_lost(Status failure) {
  if (!failure.is(GANTRY_ERROR_DEVICE_LOST)) {
    return failure;
  }
  mark_faulted(failure.message());
  return health();
}

}  // namespace gantry
