// Lists, queues and fences: how commands are submitted and waited for.
#include "simulators/level_zero/api/lists.h"

namespace gantry::sim::ze {
namespace {

Counter blocking_copies("blocking-copies");

// From API 1.6 and 1.7, which Debian's headers predate.
constexpr ze_command_queue_flags_t kQueueInOrder = 1 << 1;
constexpr ze_command_list_flags_t kListInOrder = 1 << 3;
constexpr uint32_t kHostSynchronizeVersion = version(1, 6);
constexpr size_t kHostSynchronizeSlot = 28;

struct CommandQueue : Object {
  static constexpr std::string_view kKind = "command queue";

  const QueueGroup* group = nullptr;
  Stream stream;
};

struct Fence : Signal {
  static constexpr std::string_view kKind = "fence";
};

const QueueGroup& find_group(Call& call, const Device& device, uint32_t ordinal, uint32_t index) {
  std::span<const QueueGroup> groups = queue_groups(*device.gpu->chip);
  if (ordinal >= groups.size() || index >= groups[ordinal].queues) {
    broken(kQueueGroup, "{}: the device has no queue {} in group {}", call.name(), index, ordinal);
    return groups.front();
  }
  return groups[ordinal];
}

Stream make_stream(const Object& owner, Device& device, const ze_command_queue_desc_t& desc) {
  return {&device, owner.handle, desc.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS, desc.ordinal,
          desc.index};
}

// The caller's copy of `awaited` lasts while the lock is let go.
ze_result_t wait_for_all(Call& call, const Device* device,
                         const std::deque<std::shared_ptr<Submission>>& awaited, uint64_t timeout) {
  auto next = awaited.begin();
  return call.wait(device, timeout, [&] {
    next = std::find_if(next, awaited.end(), [](const auto& each) { return !each->is_finished; });
    return next == awaited.end();
  });
}

ze_result_t synchronise(Call& call, Stream& stream, uint64_t timeout) {
  const std::deque<std::shared_ptr<Submission>> awaited = stream.open;
  ze_result_t result = wait_for_all(call, stream.device, awaited, timeout);
  if (result == ZE_RESULT_SUCCESS) {
    call->scheduler.observe(stream, awaited);
  }
  return result;
}

ze_result_t submit(Call& call, Stream& stream,
                   std::span<const std::shared_ptr<const Command>> commands, Object& owner) {
  if (stream.device->root->is_lost) {
    return ZE_RESULT_ERROR_DEVICE_LOST;
  }
  for (const std::shared_ptr<const Command>& command : commands) {
    call->scheduler.submit(stream, command)->use(owner.shared_from_this());
  }
  call->engine.wake();
  return ZE_RESULT_SUCCESS;
}

ze_result_t finish_submitting(Call& call, Stream& stream, ze_result_t result) {
  return result == ZE_RESULT_SUCCESS && stream.is_synchronous
             ? synchronise(call, stream, UINT64_MAX)
             : result;
}

// ---- Lists --------------------------------------------------------------------------------------

CommandList& create_list(Call& call, ze_context_handle_t handle, ze_device_handle_t device,
                         uint32_t ordinal, uint32_t index) {
  auto& context = call.get<Context>(handle);
  auto& list = call->create<CommandList>(&context);
  list.device = &call.device_in(context, device);
  list.group = &find_group(call, *list.device, ordinal, index);
  return list;
}

ze_result_t zeCommandListCreate(Call& call, ze_context_handle_t context, ze_device_handle_t device,
                                const ze_command_list_desc_t* desc, ze_command_list_handle_t* out) {
  call.expect(desc, ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
  CommandList& list = create_list(call, context, device, desc->commandQueueGroupOrdinal, 0);
  list.is_in_order =
      (desc->flags & kListInOrder) != 0 && call->platform.generation->has_in_order_lists();
  return hand_out(list, out);
}

// An old driver does not look at flags that it has never heard of.
ze_result_t zeCommandListCreateImmediate(Call& call, ze_context_handle_t context,
                                         ze_device_handle_t device,
                                         const ze_command_queue_desc_t* desc,
                                         ze_command_list_handle_t* out) {
  call.expect(desc, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  CommandList& list = create_list(call, context, device, desc->ordinal, desc->index);
  list.is_in_order =
      (desc->flags & kQueueInOrder) != 0 && call->platform.generation->has_in_order_lists();
  list.immediate = make_stream(list, *list.device, *desc);
  return hand_out(list, out);
}

ze_result_t zeCommandListDestroy(Call& call, ze_command_list_handle_t handle) {
  auto& list = call.claim<CommandList>(handle);
  if (list.immediate) {
    call->scheduler.flush_output(*list.immediate);
  }
  return call.destroy(list);
}

ze_result_t zeCommandListClose(Call& call, ze_command_list_handle_t handle) {
  auto& list = call.claim<CommandList>(handle);
  list.is_closed = !list.immediate;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListReset(Call& call, ze_command_list_handle_t handle) {
  auto& list = call.claim<CommandList>(handle);
  call.check_unused(list, CommandList::kKind, kDestroyedInUse);
  list.commands.clear();
  list.is_closed = false;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListHostSynchronize(Call& call, ze_command_list_handle_t handle,
                                         uint64_t timeout) {
  auto& list = call.get<CommandList>(handle);
  if (!call->platform.generation->has_in_order_lists()) {
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  }
  return list.immediate ? synchronise(call, *list.immediate, timeout)
                        : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

// ---- Queues -------------------------------------------------------------------------------------

ze_result_t zeCommandQueueCreate(Call& call, ze_context_handle_t handle, ze_device_handle_t on,
                                 const ze_command_queue_desc_t* desc,
                                 ze_command_queue_handle_t* out) {
  call.expect(desc, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  auto& context = call.get<Context>(handle);
  Device& device = call.device_in(context, on);
  auto& queue = call->create<CommandQueue>(&context);
  queue.group = &find_group(call, device, desc->ordinal, desc->index);
  queue.stream = make_stream(queue, device, *desc);
  return hand_out(queue, out);
}

ze_result_t zeCommandQueueDestroy(Call& call, ze_command_queue_handle_t handle) {
  auto& queue = call.claim<CommandQueue>(handle);
  call->scheduler.flush_output(queue.stream);
  return call.destroy(queue);
}

void check_submittable(const CommandList& list, const CommandQueue& queue) {
  if (!list.is_closed) {
    broken(kListState, "{} list was submitted to a queue",
           list.immediate ? "an immediate" : "an open");
  }
  if (list.parent != queue.parent) {
    broken(kWrongContext, "a list was submitted to a queue of another context");
  }
  if (!list.device->contains(*queue.stream.device)) {
    broken(kWrongDevice, "a list was submitted to a queue of another device");
  }
  if (list.group != queue.group) {
    broken(kQueueGroup, "a list was submitted to a queue of another group");
  }
}

ze_result_t zeCommandQueueExecuteCommandLists(Call& call, ze_command_queue_handle_t handle,
                                              uint32_t count, ze_command_list_handle_t* lists,
                                              ze_fence_handle_t fence) {
  auto& queue = call.get<CommandQueue>(handle);
  ze_result_t result = ZE_RESULT_SUCCESS;
  for (ze_command_list_handle_t each : std::span(lists, count)) {
    auto& list = call.get<CommandList>(each);
    check_submittable(list, queue);
    result = submit(call, queue.stream, list.commands, list);
  }
  // This keeps the queue in use for as long as its lists are.
  auto end = std::make_shared<Command>(
      Command{"the end of a submission", Command::Order::kFollowsEarlier});
  if (fence != nullptr) {
    end->signal = share(call.get<Fence>(fence));
    end->uses.push_back(end->signal);
  }
  if (result == ZE_RESULT_SUCCESS) {
    result = submit(call, queue.stream, std::array<std::shared_ptr<const Command>, 1>{end}, queue);
  }
  return finish_submitting(call, queue.stream, result);
}

ze_result_t zeCommandQueueSynchronize(Call& call, ze_command_queue_handle_t queue,
                                      uint64_t timeout) {
  return synchronise(call, call.get<CommandQueue>(queue).stream, timeout);
}

// ---- Fences -------------------------------------------------------------------------------------

ze_result_t zeFenceCreate(Call& call, ze_command_queue_handle_t queue, const ze_fence_desc_t* desc,
                          ze_fence_handle_t* out) {
  call.expect(desc, ZE_STRUCTURE_TYPE_FENCE_DESC);
  auto& fence = call->create<Fence>(&call.get<CommandQueue>(queue));
  if ((desc->flags & ZE_FENCE_FLAG_SIGNALED) != 0) {
    call->scheduler.signal_from_host(fence);
  }
  return hand_out(fence, out);
}

ze_result_t zeFenceDestroy(Call& call, ze_fence_handle_t fence) {
  return call.destroy(call.claim<Fence>(fence));
}

ze_result_t zeFenceHostSynchronize(Call& call, ze_fence_handle_t handle, uint64_t timeout) {
  auto& fence = call.get<Fence>(handle);
  ze_result_t result = wait_for_signal(call, fence, timeout, true);
  if (result == ZE_RESULT_SUCCESS) {
    call->scheduler.flush_output(static_cast<CommandQueue&>(*fence.parent).stream);
  }
  return result;
}

ze_result_t zeFenceQueryStatus(Call& call, ze_fence_handle_t fence) {
  return wait_for_signal(call, call.get<Fence>(fence), 0, false);
}

ze_result_t zeFenceReset(Call& call, ze_fence_handle_t handle) {
  auto& fence = call.get<Fence>(handle);
  call.check_unused(fence, Fence::kKind, kDestroyedInUse);
  fence.reset_from_host();
  return ZE_RESULT_SUCCESS;
}

}  // namespace

ze_result_t append(Call& call, CommandList& list, Command command) {
  if (list.is_closed) {
    broken(kListState, "{} was given a closed list", call.name());
  }
  command.is_in_order = list.is_in_order;
  std::shared_ptr<const Command> shared = std::make_shared<Command>(std::move(command));
  if (!list.immediate) {
    list.commands.push_back(std::move(shared));
    return ZE_RESULT_SUCCESS;
  }
  return finish_submitting(call, *list.immediate,
                           submit(call, *list.immediate, {&shared, 1}, list));
}

ze_result_t wait_before_host_copy(Call& call, const Stream& stream) {
  if (std::ranges::all_of(stream.open, &Submission::is_seen)) {
    return ZE_RESULT_SUCCESS;
  }
  blocking_copies.add();
  if (const Submission* held = call->scheduler.find_held(stream, true)) {
    broken(kBlockingCopy, "{} blocks behind {}, which may wait for ever", call.name(),
           held->command->name);
  }
  return wait_for_all(call, stream.device, std::deque(stream.open), UINT64_MAX);
}

void add_list_entries(ze_dditable_t& tables) {
  tables.CommandList.pfnCreate = GANTRY_ZE_ENTRY(zeCommandListCreate);
  tables.CommandList.pfnCreateImmediate = GANTRY_ZE_ENTRY(zeCommandListCreateImmediate);
  tables.CommandList.pfnDestroy = GANTRY_ZE_ENTRY(zeCommandListDestroy);
  tables.CommandList.pfnClose = GANTRY_ZE_ENTRY(zeCommandListClose);
  tables.CommandList.pfnReset = GANTRY_ZE_ENTRY(zeCommandListReset);
  tables.CommandQueue.pfnCreate = GANTRY_ZE_ENTRY(zeCommandQueueCreate);
  tables.CommandQueue.pfnDestroy = GANTRY_ZE_ENTRY(zeCommandQueueDestroy);
  tables.CommandQueue.pfnExecuteCommandLists = GANTRY_ZE_ENTRY(zeCommandQueueExecuteCommandLists);
  tables.CommandQueue.pfnSynchronize = GANTRY_ZE_ENTRY(zeCommandQueueSynchronize);
  tables.Fence.pfnCreate = GANTRY_ZE_ENTRY(zeFenceCreate);
  tables.Fence.pfnDestroy = GANTRY_ZE_ENTRY(zeFenceDestroy);
  tables.Fence.pfnHostSynchronize = GANTRY_ZE_ENTRY(zeFenceHostSynchronize);
  tables.Fence.pfnQueryStatus = GANTRY_ZE_ENTRY(zeFenceQueryStatus);
  tables.Fence.pfnReset = GANTRY_ZE_ENTRY(zeFenceReset);
}

void add_newer_list_entries(ze_api_version_t loader_version, ze_command_list_dditable_t* table) {
  if (static_cast<uint32_t>(loader_version) >= kHostSynchronizeVersion) {
    reinterpret_cast<void**>(table)[kHostSynchronizeSlot] =
        reinterpret_cast<void*>(GANTRY_ZE_ENTRY(zeCommandListHostSynchronize));
  }
}

}  // namespace gantry::sim::ze
