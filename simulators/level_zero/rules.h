// The rules of Level Zero and of real hardware that the simulator enforces. docs/simulators.md says
// how each is detected, and test/simulator/level_zero breaks each on purpose.
#pragma once

#include <array>

#include "simulators/common/report.h"
#include "simulators/common/virtual_memory.h"

namespace gantry::sim::ze {

// Threads and processes
inline constexpr Rule kSimultaneousCalls{"simultaneous-calls",
                                         "One thread at a time calls on a command list, sets a "
                                         "kernel's state, or creates events in a pool."};
inline constexpr Rule kKernelStateRace{"kernel-state-race",
                                       "No other thread changes a kernel's arguments or group size "
                                       "between the setter and the append."};
inline constexpr Rule kUsedAfterFork{
    "used-after-fork",
    "A child process calls zeInit again, and uses none of its parent's handles."};

// Objects
inline constexpr Rule kInvalidHandle{
    "invalid-handle",
    "A handle is used only between its creation and its destruction, and as what it is."};
inline constexpr Rule kStructureType{"structure-type",
                                     "Every structure has the stype of its own kind."};
inline constexpr Rule kWrongContext{
    "wrong-context", "Lists, events, kernels and memory that are used together share a context."};
inline constexpr Rule kWrongDevice{
    "wrong-device",
    "A kernel, an event or device memory is used on the device that it was made for, or on its "
    "sub-devices. Memory may also be a peer's."};
inline constexpr Rule kDestroyedInUse{"destroyed-in-use",
                                      "A list, a queue, a fence or a kernel is destroyed or reset "
                                      "only after the host has seen its work complete."};
inline constexpr Rule kDestroyOrder{"destroy-order",
                                    "Kernels are destroyed before their module, events before "
                                    "their pool, and everything before its context."};

// Lists
inline constexpr Rule kListState{"list-state",
                                 "An immediate list is never submitted to a queue. Any other is "
                                 "closed first, and takes no commands while closed."};
inline constexpr Rule kQueueGroup{"queue-group",
                                  "A list names a queue group and an index that exist, and kernels "
                                  "go to a group with the compute flag."};
inline constexpr Rule kKernelStateUnset{
    "kernel-state-unset", "Every argument and the group size are set before a kernel is appended."};
inline constexpr Rule kFillPattern{"fill-pattern",
                                   "A fill pattern's size is a power of two within the queue "
                                   "group's limit, and divides both the address and the size."};
inline constexpr Rule kOverlappingCopy{"overlapping-copy",
                                       "The source and the destination of a copy do not overlap."};
inline constexpr Rule kCopySourceChanged{
    "copy-source-changed",
    "The source of a copy stays alive and unchanged until the copy has run."};
inline constexpr Rule kEngineHeld{
    "engine-held",
    "Lists that share an engine run in turn. So none is given work while another waits for an "
    "event that no command has been submitted to signal."};
inline constexpr Rule kBlockingCopy{
    "blocking-copy",
    "The driver does a small copy on the calling thread, after the rest of an in-order list. So "
    "that list is not waiting for an event that no command has been submitted to signal."};

// Order
inline constexpr Rule kMissingOrder{
    "missing-order",
    "Two commands that touch the same bytes, one of them writing, are ordered by an in-order list, "
    "a barrier, an event or a wait."};
inline constexpr Rule kSignalScope{"signal-scope",
                                   "An event that passes writes on has signal scope: DEVICE for "
                                   "another list, and HOST for the host."};
inline constexpr Rule kEventNotReset{"event-not-reset",
                                     "An event is reset before it is signalled again."};
inline constexpr Rule kEventInUse{"event-in-use",
                                  "An event is reset or destroyed only after all that signals it "
                                  "or waits on it is known to have finished."};
inline constexpr Rule kEventNotHostVisible{
    "event-not-host-visible",
    "The host waits for, queries, signals and resets only the events of a host-visible pool."};
inline constexpr Rule kCounterBasedEvent{
    "counter-based-event",
    "Once an in-order immediate list has signalled an event, a command waits for it only after its "
    "next signal has been submitted."};
inline constexpr Rule kEventSlot{"event-slot", "Each event has a slot of its pool to itself."};

// Memory
inline constexpr Rule kOutOfBounds{
    "out-of-bounds", "A kernel, a copy or a fill stays inside one allocation or variable."};
inline constexpr Rule kNotResident{
    "not-resident",
    "Memory that is not a kernel's argument is resident: by zeKernelSetIndirectAccess for its "
    "kind, or by zeContextMakeMemoryResident."};
inline constexpr Rule kFreedInUse{
    "freed-in-use",
    "Memory is freed or evicted only after the host has seen the work on it complete."};
inline constexpr Rule kInvalidFree{
    "invalid-free", "zeMemFree takes the address that an allocation returned, once."};
inline constexpr Rule kSharedAcrossGpus{
    "shared-across-gpus", "A shared allocation is used only by the GPU that it was made for."};
inline constexpr Rule kHostAtomic{"host-atomic",
                                  "A kernel has an atomic operation, even a load or a store, in "
                                  "host memory only if hostAllocCapabilities allows it."};
inline constexpr Rule kNullStore{"null-store",
                                 "A kernel does not trap by storing to address 0. Some GPUs ignore "
                                 "that, and on others the driver aborts the process."};
inline constexpr Rule kLargeBuffer{"large-buffer",
                                   "A kernel that reaches 4 GiB into an allocation is built with "
                                   "-ze-opt-greater-than-4GB-buffer-required."};

// Kernels
inline constexpr Rule kAddressSpace{
    "address-space", "A private, work-group or global pointer points to memory of that kind."};
inline constexpr Rule kStackOverflow{"stack-overflow",
                                     "A work-item stays inside its private memory."};
inline constexpr Rule kInvalidCall{
    "invalid-call", "A call through a pointer goes to a function of the same module."};
inline constexpr Rule kDivergentBarrier{"divergent-barrier",
                                        "All the work-items of a group that have not finished "
                                        "reach the same kind of barrier or group operation."};

inline constexpr std::array kRules{kSimultaneousCalls, kKernelStateRace,
                                   kUsedAfterFork,     kInvalidHandle,
                                   kStructureType,     kWrongContext,
                                   kWrongDevice,       kDestroyedInUse,
                                   kDestroyOrder,      kListState,
                                   kQueueGroup,        kKernelStateUnset,
                                   kFillPattern,       kOverlappingCopy,
                                   kCopySourceChanged, kMissingOrder,
                                   kSignalScope,       kEventNotReset,
                                   kEventInUse,        kEventNotHostVisible,
                                   kEventSlot,         kHostTouchedDeviceMemory,
                                   kOutOfBounds,       kNotResident,
                                   kFreedInUse,        kInvalidFree,
                                   kLargeBuffer,       kAddressSpace,
                                   kStackOverflow,     kInvalidCall,
                                   kDivergentBarrier,  kEngineHeld,
                                   kBlockingCopy,      kCounterBasedEvent,
                                   kSharedAcrossGpus,  kHostAtomic,
                                   kNullStore};

}  // namespace gantry::sim::ze
