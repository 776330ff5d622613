// The commands that a list can be given.
#include <bit>

#include "simulators/common/virtual_memory.h"
#include "simulators/level_zero/api/lists.h"
#include "simulators/level_zero/api/modules.h"
#include "simulators/level_zero/executor/imports.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

Counter copied_bytes("copied-bytes");

using Order = Command::Order;

// One command in the making.
class Appender {
 public:
  Appender(Call& call, ze_command_list_handle_t handle, std::string name)
      : list(call.claim<CommandList>(handle)), call_(call) {
    command.name = std::move(name);
  }

  std::shared_ptr<Signal> use_event(ze_event_handle_t handle) {
    auto& event = call_.get<Event>(handle);
    check_context(event, Event::kKind);
    if (!is_among(*list.device, event.pool().devices)) {
      broken(kWrongDevice, "{} was given an event whose pool is for other devices", call_.name());
    }
    command.uses.push_back(event.shared_from_this());
    return share(event);
  }

  void check_context(const Object& object, std::string_view kind) const {
    if (&context_of(object) != list.parent.get()) {
      broken(kWrongContext, "{}: the {} and the list are of different contexts", call_.name(),
             kind);
    }
  }

  // Where the bytes really are. Memory that is not the driver's is taken to be the host's own.
  // Null if they are nowhere, and the rule is waived.
  std::byte* locate(const void* pointer, uint64_t bytes, abi::Access access) {
    uint64_t address = as_address(pointer);
    Allocation* allocation = call_->space.find(address);
    bool exists = allocation != nullptr
                      ? allocation->holds(address, bytes)
                      : !device_window().contains(address) && host_has_mapped(address, bytes);
    if (!exists) {
      broken(kOutOfBounds, "{} {} {} from {}", call_.name(),
             access == abi::Access::kRead ? "reads" : "writes", format_size(bytes),
             call_->space.describe(address));
      return nullptr;
    }
    if (access == abi::Access::kWrite && !device_window().contains(address)) {
      command.footprint.written_for_host = address;
    }
    if (allocation == nullptr) {
      return static_cast<std::byte*>(as_pointer(address));
    }
    call_->space.check_owner(*allocation, context_of(list), *list.device, call_.name());
    command.uses.push_back(allocation->shared_from_this());
    return allocation->storage_of(address);
  }

  ze_result_t finish(ze_event_handle_t signal, uint32_t count, ze_event_handle_t* waits) {
    if (command.footprint.reads.first_shared(command.footprint.writes)) {
      broken(kOverlappingCopy, "{} was given ranges that overlap", call_.name());
    }
    for (ze_event_handle_t event : std::span(waits, count)) {
      command.waits.push_back(use_event(event));
      if (const auto& awaited = call_.get<Event>(event);
          awaited.basis == Event::Basis::kCounter && !awaited.will_be_signalled) {
        broken(kCounterBasedEvent, "{} is to wait for an event that has only been reset",
               call_.name());
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
      }
    }
    if (signal != nullptr) {
      command.signal = use_event(signal);
      auto& signalled = call_.get<Event>(signal);
      bool converts = list.device->gpu->chip->converts_events && list.is_in_order &&
                      list.immediate && signalled.basis != Event::Basis::kNeverCounter;
      signalled.basis = converts ? Event::Basis::kCounter : Event::Basis::kNeverCounter;
    }
    return append(call_, list, std::move(command));
  }

  CommandList& list;
  Command command;

 private:
  Call& call_;
};

// ---- Kernels ------------------------------------------------------------------------------------

ze_result_t zeCommandListAppendLaunchKernel(Call& call, ze_command_list_handle_t list,
                                            ze_kernel_handle_t handle,
                                            const ze_group_count_t* groups,
                                            ze_event_handle_t signal, uint32_t count,
                                            ze_event_handle_t* waits) {
  Appender appender(call, list, "");
  auto& kernel = call.get<Kernel>(handle);
  appender.check_context(kernel, Kernel::kKind);
  if (!appender.list.group->computes) {
    broken(kQueueGroup, "kernel {} was appended to a copy-only list",
           in_quotes(kernel.description->name));
  }
  ze_result_t result = prepare_launch(
      call, kernel, *appender.list.device,
      {groups->groupCountX, groups->groupCountY, groups->groupCountZ}, appender.command);
  return result == ZE_RESULT_SUCCESS ? appender.finish(signal, count, waits) : result;
}

// ---- Copies and fills ---------------------------------------------------------------------------

// One side of a copy: slices of rows.
struct Side {
  uint64_t offset_of(uint64_t row, uint64_t slice) const {
    return row * pitch + slice * slice_pitch;
  }

  const void* start;
  uint64_t pitch = 0;
  uint64_t slice_pitch = 0;
};

struct Shape {
  template <class Visit>
  void for_each_row(Visit visit) const {
    for (uint64_t slice = 0; slice < slices; ++slice) {
      for (uint64_t row = 0; row < rows; ++row) {
        visit(row, slice);
      }
    }
  }
  uint64_t span_of(const Side& side) const { return side.offset_of(rows - 1, slices - 1) + width; }

  uint64_t width;
  uint64_t rows = 1;
  uint64_t slices = 1;
};

ze_result_t describe_copy(Appender& appender, Side to, Side from, Shape shape) {
  if (shape.width == 0 || shape.rows == 0) {
    return ZE_RESULT_ERROR_INVALID_SIZE;
  }
  std::byte* target = appender.locate(to.start, shape.span_of(to), abi::Access::kWrite);
  const std::byte* source = appender.locate(from.start, shape.span_of(from), abi::Access::kRead);
  if (target == nullptr || source == nullptr) {
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  }
  Command& command = appender.command;
  shape.for_each_row([&](uint64_t row, uint64_t slice) {
    command.footprint.writes.add(as_address(to.start) + to.offset_of(row, slice), shape.width);
    command.footprint.reads.add(as_address(from.start) + from.offset_of(row, slice), shape.width);
  });
  if (source == from.start) {
    command.source = {source, shape.width};
  }
  command.action = [=] {
    shape.for_each_row([&](uint64_t row, uint64_t slice) {
      std::memmove(target + to.offset_of(row, slice), source + from.offset_of(row, slice),
                   shape.width);
    });
    copied_bytes.add(shape.width * shape.rows * shape.slices);
  };
  return ZE_RESULT_SUCCESS;
}

// Whether Intel's driver would do the copy itself. An event that the host has not yet found
// signalled makes it leave the copy to the GPU.
bool is_copied_by_host(Call& call, const CommandList& list, const void* to, const void* from,
                       size_t bytes, std::span<ze_event_handle_t> waits) {
  auto lies_in = [&](const void* address, MemoryKind kind) {
    const Allocation* allocation = call->space.find(as_address(address));
    return allocation != nullptr && allocation->kind == kind;
  };
  const Chip& chip = *list.device->gpu->chip;
  bool is_upload = lies_in(from, MemoryKind::kHost) && lies_in(to, MemoryKind::kDevice);
  bool is_download = lies_in(from, MemoryKind::kDevice) && lies_in(to, MemoryKind::kHost);
  return ((is_upload && bytes <= chip.host_upload_bytes) ||
          (is_download && bytes <= chip.host_download_bytes)) &&
         std::ranges::all_of(
             waits, [&](ze_event_handle_t event) { return call.get<Event>(event).is_observed; });
}

ze_result_t zeCommandListAppendMemoryCopy(Call& call, ze_command_list_handle_t list, void* to,
                                          const void* from, size_t bytes, ze_event_handle_t signal,
                                          uint32_t count, ze_event_handle_t* waits) {
  Appender appender(call, list, fmt::format("a copy of {}", format_size(bytes)));
  ze_result_t result = describe_copy(appender, {to}, {from}, {bytes});
  if (result == ZE_RESULT_SUCCESS && appender.list.immediate && appender.list.is_in_order &&
      is_copied_by_host(call, appender.list, to, from, bytes, {waits, count})) {
    result = wait_before_host_copy(call, *appender.list.immediate);
  }
  return result == ZE_RESULT_SUCCESS ? appender.finish(signal, count, waits) : result;
}

Side side_of(const void* base, const ze_copy_region_t& region, uint32_t pitch,
             uint32_t slice_pitch) {
  Side side{base, pitch, region.depth != 0 ? slice_pitch : 0};
  side.start = as_pointer(as_address(base) + side.offset_of(region.originY, region.originZ) +
                          region.originX);
  return side;
}

ze_result_t zeCommandListAppendMemoryCopyRegion(
    Call& call, ze_command_list_handle_t list, void* to, const ze_copy_region_t* to_region,
    uint32_t to_pitch, uint32_t to_slice_pitch, const void* from,
    const ze_copy_region_t* from_region, uint32_t from_pitch, uint32_t from_slice_pitch,
    ze_event_handle_t signal, uint32_t count, ze_event_handle_t* waits) {
  Appender appender(call, list, "a copy of a region");
  if (to_region->width != from_region->width || to_region->height != from_region->height ||
      to_region->depth != from_region->depth) {
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  }
  ze_result_t result =
      describe_copy(appender, side_of(to, *to_region, to_pitch, to_slice_pitch),
                    side_of(from, *from_region, from_pitch, from_slice_pitch),
                    {to_region->width, to_region->height, std::max(to_region->depth, 1U)});
  return result == ZE_RESULT_SUCCESS ? appender.finish(signal, count, waits) : result;
}

// `bytes` is a multiple of the pattern's size.
void fill(std::byte* target, size_t bytes, std::string_view pattern) {
  std::memcpy(target, pattern.data(), pattern.size());
  for (size_t done = pattern.size(); done < bytes; done *= 2) {
    std::memcpy(target + done, target, std::min(done, bytes - done));
  }
}

ze_result_t zeCommandListAppendMemoryFill(Call& call, ze_command_list_handle_t list, void* address,
                                          const void* pattern, size_t pattern_bytes, size_t bytes,
                                          ze_event_handle_t signal, uint32_t count,
                                          ze_event_handle_t* waits) {
  Appender appender(call, list, fmt::format("a fill of {}", format_size(bytes)));
  size_t limit = appender.list.group->longest_fill_pattern;
  if (!std::has_single_bit(pattern_bytes) || pattern_bytes > limit ||
      (as_address(address) | bytes) % pattern_bytes != 0) {
    broken(kFillPattern, "a pattern of {} bytes, where the limit is {}, is to fill {} bytes at {}",
           pattern_bytes, limit, bytes, address);
    return ZE_RESULT_ERROR_INVALID_SIZE;
  }
  if (bytes == 0) {
    return ZE_RESULT_ERROR_INVALID_SIZE;
  }
  std::byte* target = appender.locate(address, bytes, abi::Access::kWrite);
  if (target == nullptr) {
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  }
  appender.command.footprint.writes.add(as_address(address), bytes);
  appender.command.action = [=, copy = std::string(static_cast<const char*>(pattern),
                                                   pattern_bytes)] { fill(target, bytes, copy); };
  return appender.finish(signal, count, waits);
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(Call& call, ze_command_list_handle_t list,
                                                    uint64_t* address, ze_event_handle_t signal,
                                                    uint32_t count, ze_event_handle_t* waits) {
  Appender appender(call, list, "a timestamp");
  std::byte* target = appender.locate(address, sizeof *address, abi::Access::kWrite);
  if (target == nullptr) {
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  }
  appender.command.footprint.writes.add(as_address(address), sizeof *address);
  appender.command.action = [=] {
    uint64_t now = device_nanoseconds();
    std::memcpy(target, &now, sizeof now);
  };
  return appender.finish(signal, count, waits);
}

// These two are hints.
ze_result_t zeCommandListAppendMemoryPrefetch(Call& call, ze_command_list_handle_t list,
                                              const void*, size_t) {
  call.claim<CommandList>(list);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendMemAdvise(Call& call, ze_command_list_handle_t list,
                                         ze_device_handle_t, const void*, size_t,
                                         ze_memory_advice_t) {
  call.claim<CommandList>(list);
  return ZE_RESULT_SUCCESS;
}

// ---- Order --------------------------------------------------------------------------------------

ze_result_t zeCommandListAppendBarrier(Call& call, ze_command_list_handle_t list,
                                       ze_event_handle_t signal, uint32_t count,
                                       ze_event_handle_t* waits) {
  Appender appender(call, list, "a barrier");
  appender.command.order = count == 0 ? Order::kBarrier : Order::kHoldsBackLater;
  appender.command.flushes = Scope::kDevice;
  return appender.finish(signal, count, waits);
}

ze_result_t zeCommandListAppendMemoryRangesBarrier(Call& call, ze_command_list_handle_t list,
                                                   uint32_t, const size_t*, const void**,
                                                   ze_event_handle_t signal, uint32_t count,
                                                   ze_event_handle_t* waits) {
  return zeCommandListAppendBarrier(call, list, signal, count, waits);
}

ze_result_t zeCommandListAppendWaitOnEvents(Call& call, ze_command_list_handle_t list,
                                            uint32_t count, ze_event_handle_t* waits) {
  Appender appender(call, list, "a wait for events");
  appender.command.order = Order::kHoldsBackLater;
  return appender.finish(nullptr, count, waits);
}

ze_result_t zeCommandListAppendSignalEvent(Call& call, ze_command_list_handle_t list,
                                           ze_event_handle_t event) {
  return Appender(call, list, "a signal").finish(event, 0, nullptr);
}

ze_result_t zeCommandListAppendEventReset(Call& call, ze_command_list_handle_t list,
                                          ze_event_handle_t event) {
  Appender appender(call, list, "the reset of an event");
  appender.command.order = Order::kHoldsBackLater;
  appender.command.reset = appender.use_event(event);
  return appender.finish(nullptr, 0, nullptr);
}

}  // namespace

void add_append_entries(ze_dditable_t& tables) {
  tables.CommandList.pfnAppendLaunchKernel = GANTRY_ZE_ENTRY(zeCommandListAppendLaunchKernel);
  tables.CommandList.pfnAppendMemoryCopy = GANTRY_ZE_ENTRY(zeCommandListAppendMemoryCopy);
  tables.CommandList.pfnAppendMemoryCopyRegion =
      GANTRY_ZE_ENTRY(zeCommandListAppendMemoryCopyRegion);
  tables.CommandList.pfnAppendMemoryFill = GANTRY_ZE_ENTRY(zeCommandListAppendMemoryFill);
  tables.CommandList.pfnAppendWriteGlobalTimestamp =
      GANTRY_ZE_ENTRY(zeCommandListAppendWriteGlobalTimestamp);
  tables.CommandList.pfnAppendMemoryPrefetch = GANTRY_ZE_ENTRY(zeCommandListAppendMemoryPrefetch);
  tables.CommandList.pfnAppendMemAdvise = GANTRY_ZE_ENTRY(zeCommandListAppendMemAdvise);
  tables.CommandList.pfnAppendBarrier = GANTRY_ZE_ENTRY(zeCommandListAppendBarrier);
  tables.CommandList.pfnAppendMemoryRangesBarrier =
      GANTRY_ZE_ENTRY(zeCommandListAppendMemoryRangesBarrier);
  tables.CommandList.pfnAppendWaitOnEvents = GANTRY_ZE_ENTRY(zeCommandListAppendWaitOnEvents);
  tables.CommandList.pfnAppendSignalEvent = GANTRY_ZE_ENTRY(zeCommandListAppendSignalEvent);
  tables.CommandList.pfnAppendEventReset = GANTRY_ZE_ENTRY(zeCommandListAppendEventReset);
}

}  // namespace gantry::sim::ze
