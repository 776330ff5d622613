// What the code from Gantry's flang plugin calls. It does for a construct all that clang writes
// round its own calls: the `if` clause, the task, and the host's version of a region.
#include "compiler/client/fortran_construct.h"
#include "libomptarget/abi/libomp.h"
#include "libomptarget/api/routine.h"
#include "libomptarget/constructs/deferred_work.h"
#include "libomptarget/constructs/dispatch.h"
#include "libomptarget/nowait/record_guard.h"
#include "libomptarget/nowait/target_task.h"

namespace gantry {
namespace {

using compiler::FortranConstruct;
using Role = MapItem::Role;

constexpr size_t kCopyAlignment = alignof(std::max_align_t);

abi::MapArrays maps_of(const FortranConstruct& construct) {
  auto column = [&]<class Entry>(FortranConstruct::Column index, Entry*& first) {
    first = reinterpret_cast<Entry*>(construct.items + index * construct.item_count);
  };
  abi::MapArrays maps = {static_cast<int32_t>(construct.item_count)};
  column(FortranConstruct::kBases, maps.bases);
  column(FortranConstruct::kBegins, maps.begins);
  column(FortranConstruct::kSizes, maps.sizes);
  column(FortranConstruct::kTypes, maps.types);
  column(FortranConstruct::kNames, maps.names);
  column(FortranConstruct::kMappers, maps.mappers);
  return maps;
}

size_t bytes_of_items(const FortranConstruct& construct) {
  return construct.item_count * FortranConstruct::kColumns * sizeof(void*);
}

size_t room_for_private_copies(const abi::MapArrays& maps) {
  size_t bytes = 0;
  for (int32_t i = 0; i < maps.count; ++i) {
    bytes += MapItem::role_of(maps.types[i]) == Role::kPrivate ? maps.sizes[i] + kCopyAlignment : 0;
  }
  return bytes;
}

// Points the private items at copies, which it makes from `room` on.
void copy_private_items(const abi::MapArrays& maps, uintptr_t room) {
  for (int32_t i = 0; i < maps.count; ++i) {
    if (MapItem::role_of(maps.types[i]) == Role::kPrivate && maps.sizes[i] > 0) {
      room = align_up(room, kCopyAlignment);
      std::memcpy(as_pointer(room), maps.begins[i], maps.sizes[i]);
      maps.bases[i] = as_pointer(room + (as_address(maps.bases[i]) - as_address(maps.begins[i])));
      maps.begins[i] = as_pointer(room);
      room += maps.sizes[i];
    }
  }
}

void run_on_host(const FortranConstruct& region) {
  const abi::MapArrays maps = maps_of(region);
  const auto copies = std::make_unique_for_overwrite<std::byte[]>(room_for_private_copies(maps));
  copy_private_items(maps, as_address(copies.get()));
  std::vector<void*> arguments;
  for (int32_t i = 0; i < maps.count; ++i) {
    if ((maps.types[i] & abi::kTargetParameter) != 0) {
      arguments.push_back(maps.bases[i]);
    }
  }
  region.on_host(arguments.data());
}

bool launch(const FortranConstruct& region) {
  auto limited = [](int64_t count) {
    return static_cast<int32_t>(std::clamp<int64_t>(count, 0, INT32_MAX));
  };
  const abi::MapArrays maps = maps_of(region);
  const abi::KernelArguments common = {
      .version = abi::kKernelArgumentsVersion,
      .count = maps.count,
      .bases = maps.bases,
      .begins = maps.begins,
      .sizes = maps.sizes,
      .types = maps.types,
      .names = maps.names,
      .mappers = maps.mappers,
      .trip_count = static_cast<uint64_t>(region.trip_count),
      .flags = abi::kKernelWithHeap | (region.task_routine != nullptr ? abi::kKernelNowait : 0),
  };
  const abi::KernelArgumentsWithHeap arguments = {
      common, static_cast<uint64_t>(region.private_bytes_per_team),
      static_cast<uint64_t>(region.private_bytes_per_thread)};
  return region.launch(region.where, region.device, limited(region.teams), limited(region.threads),
                       reinterpret_cast<const void*>(region.on_host), &arguments) == 0;
}

void move_data(const FortranConstruct& construct, const void* caller) {
  using Kind = FortranConstruct::Kind;
  const bool enters = construct.kind == Kind::kEnterData || construct.kind == Kind::kBeginData;
  const ConstructCall call = {
      .kind = enters                            ? ConstructKind::kEnterData
              : construct.kind == Kind::kUpdate ? ConstructKind::kUpdate
                                                : ConstructKind::kExitData,
      .where = static_cast<const abi::Ident*>(construct.where),
      .maps = maps_of(construct),
      .nowait = construct.task_routine != nullptr,
      .caller = caller,
      .ends_data_region = construct.kind == Kind::kEndData,
  };
  call.nowait ? TargetTask::dispatch(construct.device, call) : dispatch(construct.device, call);
}

void run(const FortranConstruct& construct, const void* caller) {
  if (construct.kind != FortranConstruct::kRegion) {
    if (construct.condition != 0) {
      move_data(construct, caller);
    }
  } else if (construct.condition == 0 || !launch(construct)) {
    run_on_host(construct);
  }
}

// What a task has of its construct. The items follow, and then the private copies.
struct Deferred {
  FortranConstruct construct;
  const void* caller;
};

void defer(const FortranConstruct& construct, Dependences dependences, const void* caller) {
  const size_t items = bytes_of_items(construct);
  abi::Task* task = TargetTask::allocate({
      .flags = abi::kTaskTied,
      .task_bytes = sizeof(abi::Task),
      .shareds_bytes = sizeof(Deferred) + items + room_for_private_copies(maps_of(construct)),
      .routine = reinterpret_cast<abi::TaskRoutine>(construct.task_routine),
      .device = construct.condition != 0 ? construct.device : abi::kInvalidDevice,
  });
  auto* kept = new (task->shareds) Deferred{construct, caller};
  kept->construct.items = static_cast<void**>(std::memcpy(kept + 1, construct.items, items));
  copy_private_items(maps_of(kept->construct), as_address(kept + 1) + items);
  check_guarded_record();
  TargetTask::submit(task, {dependences.begin(), dependences.end()});
}

// The end of `target data` is for the same device, whatever the default is by then, and asks for
// nothing to be present.
void prepare_end(FortranConstruct& construct) {
  if (construct.device == abi::kDefaultDevice) {
    construct.device = abi::omp_get_default_device();
  }
  for (void*& type : std::span(construct.items + FortranConstruct::kTypes * construct.item_count,
                               construct.item_count)) {
    type = as_pointer(as_address(type) & ~uintptr_t{abi::kPresent});
  }
}

}  // namespace

GANTRY_EXPORT void __tgt_fortran_construct(FortranConstruct* construct) noexcept {
  const Dependences dependences(static_cast<const abi::Dependence*>(construct->dependences),
                                construct->dependence_count);
  if (construct->task_routine != nullptr || !dependences.empty() || construct->condition == 0) {
    DeferredWork::finish();
  }
  if (construct->task_routine != nullptr) {
    defer(*construct, dependences, __builtin_return_address(0));
    return;
  }
  await_dependences(dependences);
  run(*construct, __builtin_return_address(0));
  if (construct->kind == FortranConstruct::kBeginData) {
    prepare_end(*construct);
  }
}

GANTRY_EXPORT void __tgt_fortran_task(abi::Task* task) noexcept {
  const auto& [construct, caller] = *static_cast<const Deferred*>(task->shareds);
  run(construct, caller);
}

GANTRY_EXPORT void __tgt_fortran_component(MapItems* items, void* base, void* begin, int64_t bytes,
                                           int64_t type, const char* name,
                                           abi::Mapper mapper) noexcept {
  items->add_fortran_item(base, begin, bytes, type, name, mapper);
}

}  // namespace gantry
