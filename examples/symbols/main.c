// Sets a device variable that another file's kernel reads, and reads one that it writes.
//
//   gantry-cc examples/symbols/*.c -o symbols && ./symbols
#include <gantry/gantry.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "settings.h"

static void check(gantry_error_code code) {
  if (code != GANTRY_SUCCESS) {
    fprintf(stderr, "%s\n", gantry_last_error());
    exit(1);
  }
}

int main(void) {
  int device = omp_get_default_device();
  gantry_symbol_handle symbol;

  const float three = 3;
  check(gantry_symbol_by_address(device, &gain, &symbol));
  check(gantry_symbol_write(symbol, 0, &three, sizeof three));

  float samples[4] = {1, 2, 3, 4};
  amplify(samples, 4);

  int counted = 0;
  check(gantry_symbol_by_name(device, "calls", &symbol));
  check(gantry_symbol_read(symbol, 0, &counted, sizeof counted));

  // The host's own `gain` and `calls` have not changed.
  bool passed = samples[3] == 12 && counted == 4 && gain == 1 && calls == 0;
  puts(passed ? "PASS" : "FAIL");
  return passed ? 0 : 1;
}
