// What the API (gantry.h) and the plugin table (plugin.h) have in common.
#ifndef GANTRY_BASE_H
#define GANTRY_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The numbers never change, and the list grows at its end.
typedef enum gantry_error_code {
  GANTRY_SUCCESS,
  GANTRY_ERROR_FAILED,  // anything that no other code describes
  GANTRY_ERROR_INVALID_ARGUMENT,
  GANTRY_ERROR_NOT_FOUND,
  GANTRY_ERROR_OUT_OF_MEMORY,  // the device stays usable, and the call may be tried again
  GANTRY_ERROR_UNSUPPORTED,
  GANTRY_ERROR_INVALID_IMAGE,   // damaged, or built for another device
  GANTRY_ERROR_UNAVAILABLE,     // no vendor library, no driver behind it, or no compiler
  GANTRY_ERROR_DEVICE_LOST,     // a fault; nothing more will complete on this device
  GANTRY_ERROR_INVALID_HANDLE,  // released already, or never made
  GANTRY_ERROR_COMPILATION,     // the source is at fault, and the message has the diagnostics
} gantry_error_code;

// One block from malloc(), which holds the message too. Whoever receives it calls free().
typedef struct gantry_error {
  gantry_error_code code;
  const char* message;
} gantry_error;

typedef enum gantry_log_level {
  GANTRY_LOG_ERROR,
  GANTRY_LOG_WARN,
  GANTRY_LOG_INFO,
  GANTRY_LOG_DEBUG,
  GANTRY_LOG_TRACE,
} gantry_log_level;

typedef enum gantry_device_type {
  GANTRY_DEVICE_GPU,
  GANTRY_DEVICE_CPU,
  GANTRY_DEVICE_FPGA,
  GANTRY_DEVICE_ACCELERATOR,  // any other, as OpenCL calls it
} gantry_device_type;

// Memory of every kind but the first has one address for the host and for all of a plugin's open
// devices.
typedef enum gantry_memory_kind {
  GANTRY_MEMORY_DEVICE,
  GANTRY_MEMORY_PINNED,    // on the host; the two sides agree at the edges of submitted work
  GANTRY_MEMORY_COHERENT,  // on the host; the two sides agree while a kernel runs
  GANTRY_MEMORY_SHARED,    // wherever the vendor likes
} gantry_memory_kind;

typedef enum gantry_native_kind {
  GANTRY_NATIVE_PLATFORM,
  GANTRY_NATIVE_DEVICE,
  GANTRY_NATIVE_CONTEXT,
  GANTRY_NATIVE_QUEUE,
  // Of a device whose streams are command lists: a queue that runs the application's own lists.
  GANTRY_NATIVE_COMMAND_QUEUE,
} gantry_native_kind;

// A figure that neither the image nor the driver gives.
#define GANTRY_UNKNOWN UINT32_MAX

#endif  // GANTRY_BASE_H
