// The twin of uneven_lookups.c. It waits after each launch, so that only the kernels differ.
#include "bench/patterns/twin.h"
#include "bench/patterns/uneven_lookups.h"

__global__ void look_up_all(Tables t, double* out) {
  int i = blockIdx.x * 128 + threadIdx.x;
  out[i] = look_up(&t, i);
}

#ifndef __CUDACC_RTC__
int main() {
  Tables host = make_tables(), device = host;
  device.keys = upload(host.keys, host.length * host.lines);
  device.searches = upload(host.searches, kKinds);
  for (int k = 0; k < kTables; k++) {
    device.table[k] = upload(host.table[k], host.length * host.lines);
  }
  double* host_out = zeroes<double>(kLookups);
  double* out = upload(host_out, kLookups);
  MEASURE(best, 2, look_up_all<<<kLookups / 128, 128>>>(device, out); FINISH());
  download(host_out, out, kLookups);
  return report("uneven_lookups", best, are_right(&host, host_out));
}
#endif
