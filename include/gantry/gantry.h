// Gantry's C API: memory, device variables, modules, kernels, run-time compilation, streams and
// events, the same on every vendor. libomptarget.so exports it, and docs/api.md is its manual.
//
// Devices: a device is named by its OpenMP number. Its memory is that of gantry_memory_allocate, of
// omp_target_alloc, and of mapped data through use_device_ptr or omp_get_mapped_ptr.
//
// Failure: every call but gantry_last_error returns GANTRY_SUCCESS or a code. None aborts or prints
// an error. A call that fails leaves its results as they were.
//
// Handles: a handle is a value, and all zeros is none. One that has been released gives
// GANTRY_ERROR_INVALID_HANDLE ever after; its number is not used again.
//
// Threads: any thread may make any call, at any time, on any handle.
//
// Ownership: no call keeps a pointer that it was given, unless its comment says so.
#ifndef GANTRY_GANTRY_H
#define GANTRY_GANTRY_H

#include "gantry/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// What went wrong in this thread's latest call that failed. Valid until its next one fails.
const char* gantry_last_error(void);

// ---- Devices ------------------------------------------------------------------------------------

// The texts last as long as the process.
typedef struct gantry_device_properties {
  gantry_device_type type;
  const char* name;
  const char* plugin;        // "amdgpu", "level_zero", "cuda", "opencl" or "host"
  const char* architecture;  // as --offload-arch spells it
  uint64_t memory_bytes;
  uint32_t compute_units;
  uint32_t warp_size;
  uint32_t max_threads_per_block;
  uint32_t max_shared_bytes;  // per block, static and dynamic together
  uint32_t max_blocks[3];
} gantry_device_properties;

// Loading a module or a library may add devices. Before the first, this gives every device a
// number.
gantry_error_code gantry_device_get_count(int* count);
// It does not open the device.
gantry_error_code gantry_device_get_properties(int device, gantry_device_properties* properties);

// The numbers never change, and the list grows at its end.
typedef enum gantry_device_attribute {
  GANTRY_DEVICE_FREE_BYTES,  // with those that Gantry has cached; only this opens the device
  GANTRY_DEVICE_THREADS_PER_UNIT,
  GANTRY_DEVICE_SHARED_BYTES_PER_UNIT,
  GANTRY_DEVICE_REGISTERS_PER_BLOCK,
  GANTRY_DEVICE_CACHE_BYTES,
  GANTRY_DEVICE_CORE_CLOCK_KHZ,
  GANTRY_DEVICE_MEMORY_CLOCK_KHZ,
  GANTRY_DEVICE_MEMORY_BUS_BITS,
  GANTRY_DEVICE_TIMER_HZ,             // of the counter that kernels read
  GANTRY_DEVICE_PCI_ADDRESS,          // domain << 16 | bus << 8 | device << 3 | function
  GANTRY_DEVICE_REACHES_HOST_MEMORY,  // 1 if kernels can use any of the host's addresses
  GANTRY_DEVICE_IS_INTEGRATED,        // 1 if its memory is the host's
  GANTRY_DEVICE_SHARES_CONCURRENTLY,  // 1 if the host may use shared memory while kernels run
} gantry_device_attribute;

// 0 stands for a figure that the vendor does not give.
gantry_error_code gantry_device_get_attribute(int device, gantry_device_attribute attribute,
                                              uint64_t* value);
// Lets `device` use the memory of `peer` from now on, or gives GANTRY_ERROR_UNSUPPORTED.
gantry_error_code gantry_device_enable_peer(int device, int peer);

// ---- Memory -------------------------------------------------------------------------------------

// It is aligned to at least 256 bytes. Memory from omp_target_alloc and its kin is the same thing,
// so either side may free the other's.
gantry_error_code gantry_memory_allocate(int device, gantry_memory_kind kind, size_t bytes,
                                         void** address);
// It does not wait, so all work that uses the memory must be over.
gantry_error_code gantry_memory_free(void* address);
// Has the device reach a range of the host's own memory, until it is unpinned by its start.
gantry_error_code gantry_memory_pin(int device, void* host, size_t bytes);
gantry_error_code gantry_memory_unpin(int device, void* host);

typedef struct gantry_memory_properties {
  int device;  // -1 for an address that no device knows, such as one of pageable memory
  gantry_memory_kind kind;
  void* device_address;  // by which that device's kernels reach the same byte
} gantry_memory_properties;

// It takes any address. Where several devices know it, `device` is preferred.
gantry_error_code gantry_memory_get_properties(int device, const void* address,
                                               gantry_memory_properties* properties);

// ---- Symbols ------------------------------------------------------------------------------------

// A variable on one device. It needs no release, and lasts as long as the module, library or
// program that defines it.
typedef struct gantry_symbol_handle {
  uint64_t id;
} gantry_symbol_handle;

// A `declare target` variable, by the address of its host twin or by its name: as C++ spells it
// ("physics::gravity") or as the linker does. A name that several variables have is refused.
gantry_error_code gantry_symbol_by_address(int device, const void* host,
                                           gantry_symbol_handle* symbol);
gantry_error_code gantry_symbol_by_name(int device, const char* name, gantry_symbol_handle* symbol);

// Either result may be null. The address of a variable that several shared libraries define holds
// only until a kernel of another of them runs; the copies below are right at any time.
gantry_error_code gantry_symbol_get(gantry_symbol_handle symbol, void** address, size_t* bytes);

// Complete on return. They do not wait for kernels that are still running.
gantry_error_code gantry_symbol_write(gantry_symbol_handle symbol, size_t offset, const void* from,
                                      size_t bytes);
gantry_error_code gantry_symbol_read(gantry_symbol_handle symbol, size_t offset, void* to,
                                     size_t bytes);

// ---- Streams ------------------------------------------------------------------------------------

// Work on one device, in order. A call that adds work returns without waiting for it, unless its
// comment says otherwise. A failure of the work itself is reported when the stream is synchronized.
typedef struct gantry_stream_handle {
  uint64_t id;
} gantry_stream_handle;

// Nothing but events orders it with other streams.
gantry_error_code gantry_stream_create(int device, gantry_stream_handle* stream);
// Its work follows what was put on the device's default stream before, and the other way round.
gantry_error_code gantry_stream_create_ordered(int device, gantry_stream_handle* stream);
// It is the same at every call, and cannot be released.
gantry_error_code gantry_device_get_default_stream(int device, gantry_stream_handle* stream);

typedef struct gantry_stream_properties {
  int device;
  bool is_ordered;  // or the default stream
} gantry_stream_properties;

gantry_error_code gantry_stream_get_properties(gantry_stream_handle stream,
                                               gantry_stream_properties* properties);
gantry_error_code gantry_stream_query(gantry_stream_handle stream, bool* is_complete);
// Returns when all that is on the stream is complete, and its kernels' output has been written.
gantry_error_code gantry_stream_synchronize(gantry_stream_handle stream);
// The same for all of the device's streams. OpenMP's work is on none of them.
gantry_error_code gantry_device_synchronize(int device);
// Synchronizes first.
gantry_error_code gantry_stream_release(gantry_stream_handle stream);

// Each reads and writes when its turn on the stream comes, so both ranges must stay valid until
// then. If the host's memory is not pinned, the call waits for that, and for the copy.
gantry_error_code gantry_stream_upload(gantry_stream_handle stream, void* to, const void* from,
                                       size_t bytes);
gantry_error_code gantry_stream_download(gantry_stream_handle stream, void* to, const void* from,
                                         size_t bytes);
// Within the stream's device.
gantry_error_code gantry_stream_copy(gantry_stream_handle stream, void* to, const void* from,
                                     size_t bytes);

enum {
  // An address that no device knows is the host's, unless these say that it is the stream's
  // device's.
  GANTRY_TRANSFER_TO_DEVICE = 1 << 0,
  GANTRY_TRANSFER_FROM_DEVICE = 1 << 1,
  // The call waits for the work, unless it touches only the device memory of the stream's device.
  GANTRY_TRANSFER_HOST_WAITS = 1 << 2,
};

// Rows that lie a pitch apart. A pitch is ignored where there is one row.
typedef struct gantry_rows {
  size_t bytes;
  size_t count;
  size_t to_pitch;
  size_t from_pitch;
} gantry_rows;

// A copy between any two places, which it tells from the addresses. It waits if one is pageable
// memory or another device's, or if both are the host's.
gantry_error_code gantry_stream_transfer(gantry_stream_handle stream, void* to, const void* from,
                                         const gantry_rows* rows, uint32_t transfer_flags);
// It waits unless the memory is the device's.
gantry_error_code gantry_stream_fill(gantry_stream_handle stream, void* to, uint8_t value,
                                     const gantry_rows* rows, uint32_t transfer_flags);
// A hint to move GANTRY_MEMORY_SHARED to the stream's device, or to the host.
gantry_error_code gantry_stream_prefetch(gantry_stream_handle stream, const void* address,
                                         size_t bytes, bool to_host);

// Has a thread of Gantry's call the function in its turn, and later work wait until it returns.
// `outcome` tells whether the device is still working. Inside, a call that would wait for a stream
// fails. Once a stream has native work, which cannot wait for a function, the caller's own thread
// does all this before it returns. `data` is kept until then.
typedef void gantry_host_function(void* data, gantry_error_code outcome);
gantry_error_code gantry_stream_call(gantry_stream_handle stream, gantry_host_function* function,
                                     void* data);

// For a library that implements a foreign runtime on this API. From now on, an interop construct
// that prefers that runtime gets it, with the id of a stream's handle as its `targetsync`. The name
// lasts as long as the process.
gantry_error_code gantry_offer_foreign_runtime(int id, const char* name);

// ---- Modules and kernels ------------------------------------------------------------------------

// Code for any number of devices. On each it is built at the first lookup, and has its own
// variables.
typedef struct gantry_module_handle {
  uint64_t id;
} gantry_module_handle;

// A kernel on one device. It needs no release, and lasts as long as its module.
typedef struct gantry_kernel_handle {
  uint64_t id;
} gantry_kernel_handle;

// The image is an AMD code object, a cubin, PTX, SPIR-V, a shared object for the CPU, the result of
// a compilation, or a bundle of those from `gantry-hipcc --genco`. It is copied. It is refused if
// no device of this machine can run it.
gantry_error_code gantry_module_load(const void* image, size_t bytes, gantry_module_handle* module);
gantry_error_code gantry_module_load_file(const char* path, gantry_module_handle* module);
// The size that an image in memory claims to have. SPIR-V alone does not say.
gantry_error_code gantry_image_get_size(const void* image, size_t* bytes);
// Waits for the module's kernels, wherever they run.
gantry_error_code gantry_module_unload(gantry_module_handle module);

// `name` is the linker's, or one of the name expressions that the module was compiled with.
gantry_error_code gantry_module_get_kernel(gantry_module_handle module, int device,
                                           const char* name, gantry_kernel_handle* kernel);
gantry_error_code gantry_module_get_symbol(gantry_module_handle module, int device,
                                           const char* name, gantry_symbol_handle* symbol);

// Any figure may be GANTRY_UNKNOWN.
typedef struct gantry_kernel_properties {
  uint32_t registers;            // per thread
  uint32_t private_bytes;        // per thread
  uint32_t static_shared_bytes;  // per block, as is the next
  uint32_t max_dynamic_shared_bytes;
  uint32_t max_threads_per_block;
  uint32_t warp_size;
} gantry_kernel_properties;

gantry_error_code gantry_kernel_get_properties(gantry_kernel_handle kernel,
                                               gantry_kernel_properties* properties);

// Where it would lie in a C struct of all its kernel's parameters.
typedef struct gantry_parameter {
  size_t offset;
  size_t bytes;
} gantry_parameter;

// The list lasts as long as the kernel. Only what Gantry has compiled has one: any other kernel
// gives GANTRY_ERROR_UNSUPPORTED.
gantry_error_code gantry_kernel_get_parameters(gantry_kernel_handle kernel,
                                               const gantry_parameter** parameters, size_t* count);
// How many such blocks one compute unit holds at a time, or GANTRY_UNKNOWN.
gantry_error_code gantry_kernel_get_occupancy(gantry_kernel_handle kernel, uint32_t threads,
                                              size_t dynamic_shared_bytes, uint32_t* blocks);

// A second or third dimension that is left at zero counts as one.
typedef struct gantry_grid {
  uint32_t blocks[3];
  uint32_t threads[3];
  size_t dynamic_shared_bytes;
} gantry_grid;

typedef struct gantry_argument {
  const void* value;
  size_t bytes;
} gantry_argument;

// As in: gantry_argument arguments[] = {GANTRY_ARGUMENT(data), GANTRY_ARGUMENT(count)};
#define GANTRY_ARGUMENT(variable) {&(variable), sizeof(variable)}

// The arguments are read before it returns. With a null `stream`, the kernel is over by then too.
gantry_error_code gantry_kernel_launch(gantry_kernel_handle kernel, const gantry_grid* grid,
                                       const gantry_argument* arguments, size_t argument_count,
                                       const gantry_stream_handle* stream);

// ---- Run-time compilation -----------------------------------------------------------------------

// The name is what diagnostics call the file and, for a header, what #include does.
typedef struct gantry_source_file {
  const char* name;
  const char* text;
} gantry_source_file;

// What is left at zero is empty. The source's name may be left so too.
typedef struct gantry_compile_request {
  // A device's own, or one such as "host", "sm_90", "compute_90", "gfx90a" or "spirv64".
  const char* architecture;
  gantry_source_file source;
  const gantry_source_file* headers;
  size_t header_count;
  const char* const* options;  // such as "-DTILE=16" and "-I/opt/include"
  size_t option_count;
  // Kernels and variables, as C++ would name them at the end of the source: "scale<float>",
  // "&total".
  const char* const* name_expressions;
  size_t name_expression_count;
} gantry_compile_request;

// An image for one architecture, with its name expressions and the compiler's warnings.
typedef struct gantry_compilation_handle {
  uint64_t id;
} gantry_compilation_handle;

// It needs no device. After GANTRY_ERROR_COMPILATION, gantry_last_error has the diagnostics.
gantry_error_code gantry_compile(const gantry_compile_request* request,
                                 gantry_compilation_handle* compilation);
// What gantry_module_load takes, on any machine. It lasts until the release, as the next two do.
gantry_error_code gantry_compilation_get_image(gantry_compilation_handle compilation,
                                               const void** image, size_t* bytes);
// The warnings, or "".
gantry_error_code gantry_compilation_get_log(gantry_compilation_handle compilation,
                                             const char** log);
gantry_error_code gantry_compilation_get_linker_name(gantry_compilation_handle compilation,
                                                     const char* name_expression,
                                                     const char** linker_name);
// Writes the image for gantry_module_load_file. A reader never sees a part of it.
gantry_error_code gantry_compilation_save(gantry_compilation_handle compilation, const char* path);
// Modules that were loaded from it stay.
gantry_error_code gantry_compilation_release(gantry_compilation_handle compilation);

// ---- Events -------------------------------------------------------------------------------------

// Work on one device. It completes once. Any stream can wait for it, but only its own device can.
typedef struct gantry_event_handle {
  uint64_t id;
} gantry_event_handle;

// A new event for all that is on the stream, the application's native work included.
gantry_error_code gantry_stream_record_event(gantry_stream_handle stream,
                                             gantry_event_handle* event);
// The same, and the event notes when it completes.
gantry_error_code gantry_stream_record_timed_event(gantry_stream_handle stream,
                                                   gantry_event_handle* event);
// From one such event to another of the same device. It waits for both.
gantry_error_code gantry_event_get_elapsed(gantry_event_handle first, gantry_event_handle second,
                                           int64_t* nanoseconds);
// Later work on the stream, native or not, starts after the event.
gantry_error_code gantry_stream_wait_event(gantry_stream_handle stream, gantry_event_handle event);

// OpenMP work is the target constructs and the omp_target_memcpy and omp_target_memset routines, of
// all threads. It counts from where it is encountered, even if its task has yet to start.
//
// A new event for the device's OpenMP work so far. On NVIDIA, making a stream wait for this event
// or asking for its native form waits until that work has been handed to the GPU.
gantry_error_code gantry_device_record_event(int device, gantry_event_handle* event);
// The device's later OpenMP work starts after the event, and reads no mapped data before then.
gantry_error_code gantry_device_wait_event(int device, gantry_event_handle event);

gantry_error_code gantry_event_query(gantry_event_handle event, bool* is_complete);
gantry_error_code gantry_event_synchronize(gantry_event_handle event);
// What has been told to wait for the event still does. For an event from gantry_event_from_native,
// it returns once Gantry is done with the native one, which is never before that completes.
gantry_error_code gantry_event_release(gantry_event_handle event);

// ---- Native handles -----------------------------------------------------------------------------

//            CUDA        HSA            OpenCL             Level Zero
// platform   none        none           cl_platform_id     ze_driver_handle_t
// device     CUdevice    hsa_agent_t    cl_device_id       ze_device_handle_t
// context    CUcontext   none           cl_context         ze_context_handle_t
// queue      CUstream    hsa_queue_t*   cl_command_queue   ze_command_list_handle_t, immediate
// event      CUevent     hsa_signal_t   cl_event           ze_event_handle_t, visible to the host
//
// Level Zero alone has a GANTRY_NATIVE_COMMAND_QUEUE, a ze_command_queue_handle_t for the device.
// Only events order it with streams.
//
// A handle that is a number travels as the pointer's value. "None", and any handle of the CPU
// device, gives GANTRY_ERROR_UNSUPPORTED.

// These stay Gantry's: the application uses them, and never destroys, resets or signals them. A
// device's last as long as the process, and the others until their stream or event is released. So
// release an event only when the native work that waits for it has started.
gantry_error_code gantry_device_get_native(int device, gantry_native_kind kind, void** native);
gantry_error_code gantry_stream_get_native(gantry_stream_handle stream, void** native);
gantry_error_code gantry_event_to_native(gantry_event_handle event, void** native);

// These stay the application's, and Gantry never destroys them.
//
// All of the device's memory and work will be in this context, which must last as long as the
// process. It is refused once anything has opened the device.
gantry_error_code gantry_device_adopt_context(int device, void* context);
// The queue is of the device and its context, and lasts until the stream has been released.
gantry_error_code gantry_stream_adopt(int device, void* native, gantry_stream_handle* stream);
// The same for the default stream, so the queue lasts as long as the process. It is refused once
// anything has asked for that stream.
gantry_error_code gantry_device_adopt_default_stream(int device, void* native);
// The native event is not reset, recorded again or destroyed until this one has been released. A
// CUevent has been recorded already, and an hsa_signal_t is complete at 0.
gantry_error_code gantry_event_from_native(int device, void* native, gantry_event_handle* event);

#ifdef __cplusplus
}
#endif

#endif  // GANTRY_GANTRY_H
