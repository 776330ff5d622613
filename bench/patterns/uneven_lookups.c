// A long loop of uneven iterations that reads a mapped struct should cost what a thread for each
// iteration does.
#include "bench/patterns/uneven_lookups.h"

#include "bench/patterns/pattern.h"

static const void* upload(const void* host, size_t bytes) {
  void* device = omp_target_alloc(bytes, omp_get_default_device());
  omp_target_memcpy(device, host, bytes, 0, 0, omp_get_default_device(), omp_get_initial_device());
  return device;
}

static void look_up_all(Tables t, int n, double* out) {
#pragma omp target teams distribute parallel for map(to : t)
  for (int i = 0; i < n; i++) {
    out[i] = look_up(&t, i);
  }
}

int main(void) {
  Tables host = make_tables(), device = host;
  const size_t bytes = host.length * host.lines * sizeof(double);
  device.keys = upload(host.keys, bytes);
  device.searches = upload(host.searches, kKinds * sizeof(int));
  for (int k = 0; k < kTables; k++) {
    device.table[k] = upload(host.table[k], bytes);
  }
  double* out = malloc(kLookups * sizeof *out);
#pragma omp target enter data map(alloc : out[0 : kLookups])
  MEASURE(best, 2, look_up_all(device, opaque(kLookups), out));
#pragma omp target exit data map(from : out[0 : kLookups])
  return report("uneven_lookups", best, are_right(&host, out));
}
