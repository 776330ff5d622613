// The boundary between Gantry's common layer and a vendor's plugin: one table of C functions.
//
// A plugin supplies mechanisms and tuning numbers. Policy (pooling, caching, staging, thresholds,
// launch shapes, how long to spin) lives above the table. No C++ type or exception crosses it.
//
// Threads: any function may be called from any thread, and concurrently, with two exceptions.
// `init` and `shutdown` run alone, and calls on one queue never overlap one another.
//
// Lifetime: the caller destroys an object only after all work that uses it has completed, and
// destroys a device's queues, events, modules and memory before the device. A process usually exits
// with everything still open, and may call in from its exit handlers, so a plugin keeps no state
// with a static destructor.
//
// Versions: a plugin built against this header works with every later Gantry. The structures here
// only ever grow at their ends, by fields for which zero means what held before, and the caller
// clears those that a plugin fills. Slots beyond the `size` of a plugin's table count as null.
// gantry_pool_tuning and gantry_copy lie inside other structures, so they never grow, nor does
// GANTRY_MEMORY_KINDS. docs/plugins.md walks through a plugin.
#ifndef GANTRY_PLUGIN_H
#define GANTRY_PLUGIN_H

#include "gantry/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GANTRY_PLUGIN_VERSION 1

// ---- Errors -------------------------------------------------------------------------------------

// Null on success. A call that fails has submitted nothing and leaves nothing behind. Its message
// names the vendor's call and its code.
typedef gantry_error* gantry_status;

// ---- What the common layer offers a plugin ------------------------------------------------------

// Valid until the process ends. A plugin never reads the environment.
typedef struct gantry_services {
  uint32_t size;
  gantry_log_level log_level;  // lines above this level are dropped
  void (*log)(gantry_log_level level, const char* line);
  // The value of a declared number, size or switch, or its default. Zero if it is not declared.
  uint64_t (*setting_number)(const char* name);
  // The text that the user gave a declared setting, or null.
  const char* (*setting_text)(const char* name);
  // For the plugin's destructor, if its vendor's library tears itself down at exit. After it, only
  // the exiting thread calls the table.
  void (*process_ends)(void);
  // For `init` to say before and after it loads the vendor's libraries. Their exit handlers, static
  // destructors included, are then put off until `process_ends`, which the plugin must call.
  void (*vendor_loads)(bool is_loading);
  // Calls `work` while this thread holds the dynamic loader's lock. It is for a vendor's call that
  // uses the loader under a lock of its own, which a library's constructor might then wait for.
  void (*under_loader_lock)(void (*work)(void* data), void* data);
} gantry_services;

// ---- Devices ------------------------------------------------------------------------------------

typedef struct gantry_device gantry_device;
typedef struct gantry_module gantry_module;
typedef struct gantry_kernel gantry_kernel;  // belongs to its module
typedef struct gantry_queue gantry_queue;
typedef struct gantry_event gantry_event;

enum {
  // Kernels can use any host address, as `requires unified_shared_memory` needs.
  GANTRY_FEATURE_REACHES_HOST_MEMORY = 1 << 0,
  // They should, even unasked: maps skip their copies, as on an APU.
  GANTRY_FEATURE_PREFERS_HOST_MEMORY = 1 << 1,
  // `copy` and `copy_rect` accept pageable host memory. Without this, the host's side of a copy is
  // always memory from `mem_alloc`, or an address that `host_pin` or `pointer_info` returned.
  GANTRY_FEATURE_COPIES_PAGEABLE = 1 << 2,
  // Staging never pays: a copy is no faster from pinned memory, and many small ones cost nothing.
  GANTRY_FEATURE_NEEDS_NO_STAGING = 1 << 3,
  // The driver serves malloc() in kernels. Otherwise the common layer supplies a heap.
  GANTRY_FEATURE_DRIVER_HEAP = 1 << 4,
  // Kernels can do in GANTRY_MEMORY_PINNED all that they can in device memory, every atomic
  // included.
  GANTRY_FEATURE_COMPUTES_IN_PINNED = 1 << 5,
  // A copy may read what a kernel on another queue is writing, and only gets some mixture of bytes.
  GANTRY_FEATURE_ALLOWS_RACING_READS = 1 << 6,
  // A target region is launched as a grid of teams. Without this it is launched as one thread, and
  // makes its own teams. Only a CPU has the choice: any other device is taken to have the feature.
  GANTRY_FEATURE_RUNS_GRIDS = 1 << 7,
  // `device_limit` can raise GANTRY_LIMIT_STACK_BYTES at any time, for the kernels that
  // `kernel_get`
  // gives afterwards. A kernel that recurses then gets a stack to suit it.
  GANTRY_FEATURE_GROWS_STACK = 1 << 8,
  // An atomic instruction faults, or is lost, in the host's memory. Gantry's SPIR-V kernels then
  // take
  // a lock instead.
  GANTRY_FEATURE_NO_HOST_ATOMICS = 1 << 9,
  // The report of a fault names just one of a queue's kernels, if each had GANTRY_WORK_HOST_WAITS.
  // Without this, Gantry puts marks between the kernels of deferred constructs.
  GANTRY_FEATURE_NAMES_FAULTS = 1 << 10,
  // The host may use GANTRY_MEMORY_SHARED while kernels run.
  GANTRY_FEATURE_SHARES_CONCURRENTLY = 1 << 11,
};

#define GANTRY_MEMORY_KINDS 4

// How memory of one kind is cached, for a plugin whose own settings say so.
typedef struct gantry_pool_tuning {
  bool is_given;  // or else the common layer's settings apply
  uint32_t blocks_per_slab;
  uint64_t largest_cached_bytes;
  uint64_t idle_bytes;  // the most that is kept while not in use
} gantry_pool_tuning;

// Every text ends in a NUL.
typedef struct gantry_device_info {
  gantry_device_type type;
  uint32_t features;
  uint32_t missing_memory_kinds;  // a bit for each gantry_memory_kind that it cannot allocate
  char name[128];
  char architecture[64];  // as --offload-arch spells it, with any target features
  char uuid[64];
  char pci_address[16];  // as in 0000:3b:00.0; empty if there is none, or it is not known

  // For OpenMP's interop construct. The ids are those of OpenMP's "Additional Definitions".
  char vendor[16];
  int32_t vendor_id;
  char foreign_runtime[16];
  int32_t foreign_runtime_id;

  uint64_t memory_bytes;
  uint64_t clock_hz;  // of the counter that kernels read for omp_get_wtime
  uint32_t compute_units;
  uint32_t warp_size;
  uint32_t max_threads_per_block;
  uint32_t max_threads_per_unit;
  uint32_t max_shared_bytes;  // per block, static and dynamic together
  uint32_t max_blocks[3];
  uint64_t max_grid_threads;  // blocks times threads, in one dimension

  // Tuning.
  uint64_t max_async_copy_bytes;  // a copy of this size or more is synchronous
  uint64_t spin_nanoseconds;      // how long a wait polls before it sleeps
  uint32_t teams_per_unit;        // for a kernel that gives no hint; 0 means as many as fit
  // Unless it is 0, a pageable copy of this size or more is not staged, and so is synchronous. It
  // needs GANTRY_FEATURE_COPIES_PAGEABLE.
  uint64_t direct_copy_bytes;
  gantry_pool_tuning pools[GANTRY_MEMORY_KINDS];  // by gantry_memory_kind
  // How much unfinished work a queue takes before a submission would wait. A plugin that gives a
  // number also promises that no submission does its work before it returns, that each queue has
  // as many timestamps, and that any queue can await an event from `event_record`. With 0, `nowait`
  // constructs run on threads of Gantry's.
  uint32_t queue_depth;
  // The largest copy that can wait behind its queue's kernel and hold up no other queue's copies.
  uint64_t max_waiting_copy_bytes;
  // How many iterations of a short body each thread should get, once the device is full, so that it
  // is not kept waiting for blocks to start. 0 leaves it to Gantry.
  uint32_t light_iterations;
  // So many threads can each reach a few words of the host's memory sooner than copies would bring
  // them. With 0, mapped data is copied however little a kernel touches it.
  uint32_t in_place_threads;

  // Only for programs that ask. 0 means that it is not known.
  uint32_t core_clock_khz;
  uint32_t memory_clock_khz;
  uint32_t memory_bus_bits;
  uint32_t registers_per_block;
  uint32_t shared_bytes_per_unit;
  uint64_t cache_bytes;  // of the cache that all compute units share
} gantry_device_info;

typedef enum gantry_limit {
  GANTRY_LIMIT_STACK_BYTES,  // per thread
  GANTRY_LIMIT_HEAP_BYTES,   // asked only of a device with GANTRY_FEATURE_DRIVER_HEAP
} gantry_limit;

// ---- Memory -------------------------------------------------------------------------------------

#define GANTRY_MAX_ALIGNMENT 4096

typedef enum gantry_pointer_kind {
  GANTRY_POINTER_UNKNOWN,  // pageable host memory, or nothing at all
  GANTRY_POINTER_PINNED,   // host memory that a copy may name as it is
  GANTRY_POINTER_DEVICE,   // device or shared memory
} gantry_pointer_kind;

typedef struct gantry_pointer_info {
  gantry_pointer_kind kind;
  void* device_address;  // what to pass to `copy` for the address that was asked about
  size_t bytes;          // how many follow that address in its allocation; SIZE_MAX if not known
} gantry_pointer_info;

// ---- Code ---------------------------------------------------------------------------------------

typedef struct gantry_kernel_attributes {
  uint32_t max_threads_per_block;
  uint32_t warp_size;
  uint32_t registers;            // per thread; this and the next two may be GANTRY_UNKNOWN
  uint32_t private_bytes;        // per thread
  uint32_t static_shared_bytes;  // per block
  bool knows_spills;
  uint32_t
      spill_bytes;  // of registers that a thread stores in its private memory, for want of room
} gantry_kernel_attributes;

typedef enum gantry_module_phase {
  GANTRY_MODULE_CONSTRUCT,
  GANTRY_MODULE_DESTRUCT,
} gantry_module_phase;

// ---- Work ---------------------------------------------------------------------------------------

// A queue runs its work in order, and each piece sees the writes of those before it. Submitting
// returns a ticket: a number above zero and above all earlier ones of that queue. A plugin may do
// the work before the call returns.
typedef uint64_t gantry_ticket;

// Some vendors must choose signals and fences at submission, so work says who will look at it.
enum {
  // The host will poll or wait for this ticket, and then read what it and earlier work wrote.
  // Without the flag, a ticket need only be reported once a later one that has it completes.
  GANTRY_WORK_HOST_WAITS = 1 << 0,
};

enum {
  // The application will put its own work on the native queue, or have it wait for events. Either
  // may stall it for any time, so it shares no hardware queue.
  GANTRY_QUEUE_EXCLUSIVE = 1 << 0,
};

// All of it, the argument values included, is read before `launch` returns. A lone argument may be
// a C struct of all the kernel's parameters; a plugin that cannot take those apart gives an error.
typedef struct gantry_launch {
  gantry_kernel* kernel;
  uint32_t blocks[3];
  uint32_t threads[3];
  uint32_t dynamic_shared_bytes;
  uint32_t argument_count;
  void* const* argument_values;  // a pointer to each
  const uint32_t* argument_sizes;
} gantry_launch;

typedef enum gantry_direction {
  GANTRY_HOST_TO_DEVICE,
  GANTRY_DEVICE_TO_HOST,
  GANTRY_DEVICE_TO_DEVICE,
} gantry_direction;

// The two ranges do not overlap, are not empty, and stay valid until the ticket completes.
typedef struct gantry_copy {
  gantry_direction direction;
  void* to;
  const void* from;
  size_t bytes;
  // Null, or the other device that owns `from`, once `peer_enable` has accepted it.
  gantry_device* source_device;
} gantry_copy;

// `rows` runs of `row.bytes` each. A pitch is at least that long.
typedef struct gantry_copy_rect {
  gantry_copy row;
  size_t rows;
  size_t to_pitch;
  size_t from_pitch;
} gantry_copy_rect;

// Each queue has at least this many timestamps, numbered from zero.
#define GANTRY_TIMESTAMPS 8

// ---- The table ----------------------------------------------------------------------------------

// A slot marked "optional" may be null, and its comment says what the common layer does instead.
typedef struct gantry_plugin_table {
  uint32_t size;  // sizeof(gantry_plugin_table)
  uint32_t version;
  const char* name;

  // Opens the vendor's library and counts the devices, without opening any of them. After
  // `shutdown` it may be called again.
  gantry_status (*init)(const gantry_services* services, uint32_t* device_count);
  void (*shutdown)(void);
  gantry_status (*device_info)(uint32_t index, gantry_device_info* info);
  // Zero if the device cannot run the image, whose bytes may be anything. The highest score wins.
  uint32_t (*image_match)(uint32_t index, const void* image, size_t bytes);

  // `number` is what omp_get_device_num() is to return in kernels. An index may be opened more than
  // once, which gives independent devices.
  gantry_status (*device_open)(uint32_t index, int32_t number, gantry_device** device);
  void (*device_close)(gantry_device* device);
  // Optional: the setting is ignored. Called before any module is loaded, but see
  // GANTRY_FEATURE_GROWS_STACK.
  gantry_status (*device_limit)(gantry_device* device, gantry_limit limit, uint64_t value);

  // `bytes` is not zero. `alignment` is a power of two, up to GANTRY_MAX_ALIGNMENT.
  gantry_status (*mem_alloc)(gantry_device* device, gantry_memory_kind kind, size_t bytes,
                             size_t alignment, void** address);
  gantry_status (*mem_free)(gantry_device* device, gantry_memory_kind kind, void* address);
  // Optional: errors do not say how much is left.
  gantry_status (*mem_available)(gantry_device* device, uint64_t* bytes);
  // Optional, as a pair: the memory is staged like any other. One device's pinned ranges do not
  // overlap, but another device may pin the same range. One that only overlaps another device's may
  // be refused. `host_unpin` takes the host's address.
  gantry_status (*host_pin)(gantry_device* device, void* host, size_t bytes, void** device_address);
  gantry_status (*host_unpin)(gantry_device* device, void* host);
  // Optional: only Gantry's own allocations are recognised. Accepts any address.
  gantry_status (*pointer_info)(gantry_device* device, const void* address,
                                gantry_pointer_info* info);
  // Optional: copies go through the host, as they do after GANTRY_ERROR_UNSUPPORTED. Lets queues of
  // `device` copy from all present and future memory of `source`, which has the same plugin.
  gantry_status (*peer_enable)(gantry_device* device, gantry_device* source);

  // The image is not needed after the call. Each load has globals of its own.
  gantry_status (*module_load)(gantry_device* device, const void* image, size_t bytes,
                               gantry_module** module);
  gantry_status (*module_unload)(gantry_module* module);
  // These two give GANTRY_ERROR_NOT_FOUND for a name that the module lacks.
  gantry_status (*module_global)(gantry_module* module, const char* name, void** address,
                                 size_t* bytes);
  gantry_status (*kernel_get)(gantry_module* module, const char* name, gantry_kernel** kernel,
                              gantry_kernel_attributes* attributes);
  // The kernel that runs the module's global constructors or destructors, or null if there is
  // nothing to run. The caller launches it once, with one thread and no arguments.
  gantry_status (*module_phase_kernel)(gantry_module* module, gantry_module_phase phase,
                                       gantry_kernel** kernel);
  // Optional: only threads are counted. How many blocks one compute unit holds at a time, or
  // GANTRY_UNKNOWN.
  gantry_status (*kernel_occupancy)(gantry_kernel* kernel, uint32_t threads,
                                    uint32_t dynamic_shared_bytes, uint32_t* blocks);

  gantry_status (*queue_create)(gantry_device* device, uint32_t queue_flags, gantry_queue** queue);
  void (*queue_destroy)(gantry_queue* queue);
  // Submits nothing but a ticket, which also covers what others have put on the native queue.
  gantry_status (*queue_mark)(gantry_queue* queue, uint32_t work_flags, gantry_ticket* ticket);
  // Gives the highest ticket known to be complete, and never blocks. Polling alone must lead to
  // progress. After a fault it gives GANTRY_ERROR_DEVICE_LOST, naming the kernel if that is known.
  gantry_status (*queue_poll)(gantry_queue* queue, gantry_ticket* completed);
  // Optional: the caller naps between polls. As `queue_poll`, but first sleeps until `ticket`,
  // which has GANTRY_WORK_HOST_WAITS, is complete or the timeout is over. It may return early.
  gantry_status (*queue_wait)(gantry_queue* queue, gantry_ticket ticket,
                              uint64_t timeout_nanoseconds, gantry_ticket* completed);

  gantry_status (*launch)(gantry_queue* queue, const gantry_launch* launch, uint32_t work_flags,
                          gantry_ticket* ticket);
  gantry_status (*copy)(gantry_queue* queue, const gantry_copy* copy, uint32_t work_flags,
                        gantry_ticket* ticket);
  // Optional, and may give GANTRY_ERROR_UNSUPPORTED for a shape: a copy per row.
  gantry_status (*copy_rect)(gantry_queue* queue, const gantry_copy_rect* copy, uint32_t work_flags,
                             gantry_ticket* ticket);
  // Optional, and may give GANTRY_ERROR_UNSUPPORTED for a range: the bytes are copied from the
  // host.
  gantry_status (*fill)(gantry_queue* queue, void* address, uint8_t value, size_t bytes,
                        uint32_t work_flags, gantry_ticket* ticket);

  // Optional: there are none. The vendor's own handle, which the plugin still owns, or
  // GANTRY_ERROR_UNSUPPORTED. `queue` is null unless `kind` is GANTRY_NATIVE_QUEUE.
  gantry_status (*native_handle)(gantry_device* device, gantry_queue* queue,
                                 gantry_native_kind kind, void** handle);

  // Optional, as a set of three: nothing is cached on disk. For a vendor that compiles at load.
  // The key is a text that names all but the image that shapes a binary: the options, the kind of
  // device and the driver. It lasts as long as the device.
  const char* (*module_build_key)(gantry_device* device);
  // Copies out the compiled form of a module that has not run yet. With a null `binary`, it only
  // sets `bytes`. GANTRY_ERROR_UNSUPPORTED means that the load compiled nothing.
  gantry_status (*module_binary)(gantry_module* module, void* binary, size_t* bytes);
  // As `module_load`, given what `module_binary` gave for that image and an equal key.
  gantry_status (*module_load_binary)(gantry_device* device, const void* image, size_t image_bytes,
                                      const void* binary, size_t binary_bytes,
                                      gantry_module** module);

  // Optional, each: the application is refused. As `device_open`, and as `queue_create` with
  // GANTRY_QUEUE_EXCLUSIVE, but on a handle of the kind that `native_handle` gives. It stays the
  // application's, and is never destroyed here.
  gantry_status (*device_adopt)(uint32_t index, int32_t number, void* context,
                                gantry_device** device);
  gantry_status (*queue_adopt)(gantry_device* device, void* native, gantry_queue** queue);

  // Optional, as a set of six: the host does the waiting, and there are no native events. An event
  // belongs to one device and completes once.
  //
  // A new event that completes after all that is on the native queue, and shows its writes.
  gantry_status (*event_record)(gantry_queue* queue, gantry_event** event, uint32_t work_flags,
                                gantry_ticket* ticket);
  // A new event that stands for one of the application's.
  gantry_status (*event_import)(gantry_device* device, void* native, gantry_event** event);
  // An event that was not imported may be destroyed while queues still record it or wait for it.
  void (*event_destroy)(gantry_event* event);
  // The vendor's own handle, which lasts as long as the event.
  void* (*event_native)(gantry_event* event);
  // Never blocks. Polling alone must lead to progress.
  gantry_status (*event_poll)(gantry_event* event, bool* is_complete);
  // For an exclusive queue, or as `queue_depth` says. Later work on the native queue starts after
  // the event, and sees the writes before it.
  gantry_status (*queue_await)(gantry_queue* queue, gantry_event* event, uint32_t work_flags,
                               gantry_ticket* ticket);

  // Optional, as a pair, with the six above: a queue is never made to wait for work that has yet to
  // be submitted. A new event that the host completes, by one `event_signal` before it destroys the
  // event. While a queue waits for it, every call and every other queue must make progress.
  gantry_status (*event_create)(gantry_device* device, gantry_event** event);
  gantry_status (*event_signal)(gantry_event* event);

  // Optional, as a pair, and the first may give GANTRY_ERROR_UNSUPPORTED: the host times work as it
  // sees it begin and end.
  //
  // Notes when the queue gets here, by the device's clock. The host has waited for the last use of
  // that timestamp.
  gantry_status (*timestamp)(gantry_queue* queue, uint32_t number, uint32_t work_flags,
                             gantry_ticket* ticket);
  // From one timestamp to a later one. The host has waited for both.
  gantry_status (*time_between)(gantry_queue* queue, uint32_t first, uint32_t second,
                                uint64_t* nanoseconds);

  // Optional: the user is told to build for the device. What a user can set so that the device runs
  // the image, whose bytes may be anything, and has all of `features`; with no bytes, so that it
  // has the features. A clause that lasts, such as "run it with NAME=1", or null if nothing would
  // help.
  const char* (*suggest_setting)(uint32_t index, const void* image, size_t bytes,
                                 uint32_t features);

  // Optional: the vendor's libraries know no current device. Makes this the one that they use on
  // the calling thread, unless the thread has one. No other slot changes which device they use.
  void (*device_bind_thread)(gantry_device* device);

  // Optional: there is no such thread. Whether the caller is the thread on which the vendor's
  // library calls the application back, and without which a device's work may not finish.
  bool (*is_in_callback)(void);

  // Optional, with `timestamp`: a timestamp goes on each side of `launch`, and so the kernel's time
  // includes that of starting it. As `launch`, and sets two timestamps to the kernel's own
  // beginning and end, as the vendor's profiler would report them.
  gantry_status (*launch_timed)(gantry_queue* queue, const gantry_launch* launch, uint32_t begin,
                                uint32_t end, uint32_t work_flags, gantry_ticket* ticket);

  // Optional, as a pair, with `event_record`: a thread of the host's waits for the queue, and reads
  // its own clock. As `event_record`, and the event notes when it completes, by the device's clock.
  gantry_status (*event_record_timed)(gantry_queue* queue, gantry_event** event,
                                      uint32_t work_flags, gantry_ticket* ticket);
  // From one such event to another, of any of the device's queues. Both are complete, in either
  // order.
  gantry_status (*event_time_between)(gantry_event* first, gantry_event* second,
                                      int64_t* nanoseconds);

  // Optional, and may give GANTRY_ERROR_UNSUPPORTED: the memory moves when it is touched. Moves a
  // range of GANTRY_MEMORY_SHARED to the queue's device, or to the host.
  gantry_status (*prefetch)(gantry_queue* queue, const void* address, size_t bytes, bool to_host,
                            uint32_t work_flags, gantry_ticket* ticket);

  // Optional: there is none. One of the devices that `init` found but does not offer, with the
  // reason, or null past the last. The text lasts until `shutdown`.
  const char* (*left_out)(uint32_t number);
} gantry_plugin_table;

// A plugin's one export.
__attribute__((visibility("default"))) const gantry_plugin_table* gantry_plugin(void);

#ifdef __cplusplus
}
#endif

#endif  // GANTRY_PLUGIN_H
