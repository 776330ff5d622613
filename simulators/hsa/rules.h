// The rules of real hardware that the simulator enforces. docs/simulators.md says how each is
// detected, and test/simulator breaks each on purpose.
#pragma once

#include <array>

#include "simulators/common/report.h"
#include "simulators/common/virtual_memory.h"

namespace gantry::sim::hsa {

// Queues
inline constexpr Rule kPacketFormat{"packet-format",
                                    "A packet has a known type, sizes within the device's limits, "
                                    "and zero in its reserved fields."};
inline constexpr Rule kPacketOverwritten{"packet-overwritten",
                                         "A queue's slot is left alone from the store of its "
                                         "header until the read index has passed it."};
inline constexpr Rule kPublishOrder{
    "publish-order",
    "Packets get their headers in index order, and before the doorbell names them."};
inline constexpr Rule kDoorbellValue{"doorbell-value",
                                     "A doorbell takes a reserved index that has room in the "
                                     "queue, and on a single-producer queue never a lower one."};
inline constexpr Rule kInvalidKernel{
    "invalid-kernel",
    "A packet names a kernel of a frozen executable that was loaded for the queue's device."};
inline constexpr Rule kSegmentSize{
    "segment-size",
    "A packet asks for at least the LDS and private memory that its kernel declares."};
inline constexpr Rule kKernargMemory{
    "kernarg-memory",
    "Kernel arguments lie whole in the kernarg pool, aligned to 16 and accessible to the device."};
inline constexpr Rule kKernargReused{
    "kernarg-reused",
    "Kernel arguments are left alone until the host has seen the kernel complete."};
inline constexpr Rule kQueueNotDrained{
    "queue-not-drained", "A queue is destroyed only after the host has seen its kernels complete."};
inline constexpr Rule kFaultedQueueDestroyed{
    "faulted-queue-destroyed",
    "A queue that had a page fault is never destroyed, since ROCr would wait for ever."};
inline constexpr Rule kUnreportedFault{
    "unreported-fault",
    "No kernel has a page fault after another has, since ROCr reports only the first."};
inline constexpr Rule kBlockedHandler{
    "blocked-handler",
    "A signal handler does not wait for a kernel, since its thread also grants scratch memory."};

// Order
inline constexpr Rule kMissingBarrier{
    "missing-barrier",
    "Two operations that touch the same bytes, one of them writing, are ordered by the barrier "
    "bit, a signal or a wait."};
inline constexpr Rule kMissingRelease{
    "missing-release",
    "A kernel's writes to coarse-grained memory are released: at agent scope for its own device, "
    "at system scope for anyone else."};
inline constexpr Rule kMissingAcquire{
    "missing-acquire",
    "A kernel reads coarse-grained memory after an acquire: at agent scope for its own device's "
    "writes, at system scope for anyone else's."};

// Memory
inline constexpr Rule kNoAccessGrant{
    "no-access-grant",
    "A device touches only the pool memory and locked ranges that it owns or was granted."};
inline constexpr Rule kDroppedAtomic{
    "dropped-atomic",
    "In fine-grained memory a gfx90a or a gfx1100 uses no floating-point atomic instruction, and "
    "across PCIe no atomic but add, swap and compare-and-swap."};
inline constexpr Rule kOutOfBounds{"out-of-bounds",
                                   "A kernel or a copy stays inside one allocation."};
inline constexpr Rule kLdsOutOfBounds{"lds-out-of-bounds",
                                      "A kernel stays inside the LDS that its packet asked for."};
inline constexpr Rule kStackOverflow{
    "stack-overflow", "A work-item stays inside the private memory that its packet asked for."};
inline constexpr Rule kFreedInUse{
    "freed-in-use",
    "Memory is freed or unlocked only after the host has seen the work on it complete."};
inline constexpr Rule kLockedPoolMemory{"locked-pool-memory", "Memory from a pool is not locked."};
inline constexpr Rule kUnmappedWhileLocked{
    "unmapped-while-locked", "A locked range is unlocked before it is given back to the system."};

// Copies
inline constexpr Rule kUnpinnedCopy{"unpinned-copy",
                                    "An asynchronous copy names host memory by its pool address, "
                                    "or by the address that locking it returned."};
inline constexpr Rule kOverlappingCopy{"overlapping-copy",
                                       "The source and the destination of a copy do not overlap."};
inline constexpr Rule kCopySourceChanged{
    "copy-source-changed", "The source of a copy is left alone until the copy completes."};
inline constexpr Rule kSharedCopySignal{"shared-copy-signal",
                                        "Each copy in flight has a completion signal to itself."};
inline constexpr Rule kFutureDependency{
    "future-dependency", "A copy does not depend on a copy that is submitted after it."};

// Signals and lifetimes
inline constexpr Rule kSignalInUse{
    "signal-in-use",
    "A signal is reset or destroyed only when no packet, copy or handler can still use it."};
inline constexpr Rule kCountingDependency{
    "counting-dependency",
    "A dependency is a signal that comes to rest at 0, never one that keeps counting."};
inline constexpr Rule kInvalidHandle{
    "invalid-handle", "A signal or a queue is used only between its creation and its destruction."};
inline constexpr Rule kExecutableInUse{
    "executable-in-use",
    "An executable is destroyed only after the host has seen its kernels complete."};
inline constexpr Rule kReaderLifetime{
    "reader-lifetime",
    "An image outlives its reader, and a reader outlives the executables loaded from it."};
inline constexpr Rule kUsedAfterFork{
    "used-after-fork", "A child process does not call the runtime that its parent started."};

inline constexpr std::array kRules{kPacketFormat,       kPacketOverwritten,
                                   kPublishOrder,       kDoorbellValue,
                                   kInvalidKernel,      kSegmentSize,
                                   kKernargMemory,      kKernargReused,
                                   kQueueNotDrained,    kFaultedQueueDestroyed,
                                   kUnreportedFault,    kBlockedHandler,
                                   kMissingBarrier,     kMissingRelease,
                                   kMissingAcquire,     kHostTouchedDeviceMemory,
                                   kNoAccessGrant,      kDroppedAtomic,
                                   kOutOfBounds,        kLdsOutOfBounds,
                                   kStackOverflow,      kFreedInUse,
                                   kLockedPoolMemory,   kUnmappedWhileLocked,
                                   kUnpinnedCopy,       kOverlappingCopy,
                                   kCopySourceChanged,  kSharedCopySignal,
                                   kFutureDependency,   kSignalInUse,
                                   kCountingDependency, kInvalidHandle,
                                   kExecutableInUse,    kReaderLifetime,
                                   kUsedAfterFork};

}  // namespace gantry::sim::hsa
