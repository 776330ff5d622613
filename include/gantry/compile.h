// Run-time compilation, which docs/runtime-compilation.md describes. gantry.h's rules apply.
#ifndef GANTRY_COMPILE_H
#define GANTRY_COMPILE_H

#include "gantry/gantry.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Run-time compilation -----------------------------------------------------------------------

// The name is what diagnostics call the file and, for a header, what #include does.
typedef struct gantry_source_file {
  const char* name;
  const char* text;
} gantry_source_file;

// What is left at zero is empty. The source's name may be left so too.
typedef struct gantry_compile_request {
  const char*
      architecture;  // a device's own, or "host", "sm_90", "compute_90", "gfx90a", "spirv64"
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

#ifdef __cplusplus
}
#endif

#endif  // GANTRY_COMPILE_H
