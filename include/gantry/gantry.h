// Gantry's C API: device variables, modules, kernels, run-time compilation, streams and events, the
// same on every vendor. libomptarget.so exports it, and docs/api.md is its manual.
//
// Devices: a device is named by its OpenMP number. Its memory is that of omp_target_alloc, and of
// mapped data through use_device_ptr or omp_get_mapped_ptr.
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
  const char* plugin;        // "amdgpu", "level_zero", "cuda" or "host"
  const char* architecture;  // as --offload-arch spells it
  uint64_t memory_bytes;
  uint32_t compute_units;
  uint32_t warp_size;
  uint32_t max_threads_per_block;
  uint32_t max_shared_bytes;  // per block, static and dynamic together
  uint32_t max_blocks[3];
} gantry_device_properties;

// It does not open the device.
gantry_error_code gantry_device_get_properties(int device, gantry_device_properties* properties);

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

// Work on one device, in order.
typedef struct gantry_stream_handle {
  uint64_t id;
} gantry_stream_handle;

gantry_error_code gantry_stream_create(int device, gantry_stream_handle* stream);
// Returns when all that is on the stream is complete, and its kernels' output has been written.
gantry_error_code gantry_stream_synchronize(gantry_stream_handle stream);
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

// The image is an AMD code object, a cubin, PTX, SPIR-V, a shared object for the CPU, or the result
// of a compilation. It is copied. It is refused if no device of this machine can run it.
gantry_error_code gantry_module_load(const void* image, size_t bytes, gantry_module_handle* module);
gantry_error_code gantry_module_load_file(const char* path, gantry_module_handle* module);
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

// Work on one device. It completes once, and only that device and its streams can wait for it.
typedef struct gantry_event_handle {
  uint64_t id;
} gantry_event_handle;

// A new event for all that is on the stream, the application's native work included.
gantry_error_code gantry_stream_record_event(gantry_stream_handle stream,
                                             gantry_event_handle* event);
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

//            CUDA        HSA            Level Zero
// platform   none        none           ze_driver_handle_t
// device     CUdevice    hsa_agent_t    ze_device_handle_t
// context    CUcontext   none           ze_context_handle_t
// queue      CUstream    hsa_queue_t*   ze_command_list_handle_t, immediate
// event      CUevent     hsa_signal_t   ze_event_handle_t, visible to the host
//
// A handle that is a number travels as the pointer's value. "None", and any handle of the CPU,
// gives GANTRY_ERROR_UNSUPPORTED.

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
// The native event is not reset, recorded again or destroyed until this one has been released. A
// CUevent has been recorded already, and an hsa_signal_t is complete at 0.
gantry_error_code gantry_event_from_native(int device, void* native, gantry_event_handle* event);

#ifdef __cplusplus
}
#endif

#endif  // GANTRY_GANTRY_H
