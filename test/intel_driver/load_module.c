// Has device 0 build a module, and prepare all the kernels that are named.
//   load-module FILE [KERNEL]...
#include <stdio.h>

#include "gantry/gantry.h"

static int fail(void) {
  fprintf(stderr, "load-module: %s\n", gantry_last_error());
  return 1;
}

int main(int argc, char** argv) {
  gantry_module_handle module;
  if (argc < 2 || gantry_module_load_file(argv[1], &module) != GANTRY_SUCCESS) {
    return fail();
  }
  // The first lookup builds the module, which may have no kernel.
  gantry_symbol_handle symbol;
  if (gantry_module_get_symbol(module, 0, "no such name", &symbol) != GANTRY_ERROR_NOT_FOUND) {
    return fail();
  }
  for (int i = 2; i < argc; ++i) {
    gantry_kernel_handle kernel;
    if (gantry_module_get_kernel(module, 0, argv[i], &kernel) != GANTRY_SUCCESS) {
      return fail();
    }
  }
  return gantry_module_unload(module) != GANTRY_SUCCESS ? fail() : 0;
}
