// The cost of a launch in a program that has KERNELS kernels. It is built at two sizes.
#include <omp.h>

#include <string>
#include <utility>

#include "bench/measure.h"

template <int kNumber>
static void add(long* total) {
#pragma omp target is_device_ptr(total)
  *total += kNumber + 1;
}

template <int... kNumbers>
static void launch_each(long* total, std::integer_sequence<int, kNumbers...> /*numbers*/) {
  (add<kNumbers>(total), ...);
}

int main() {
  const int device = omp_get_default_device();
  const int host = omp_get_initial_device();
  require(device != host, "there is no device");
  long sum = 0;
  auto* total = static_cast<long*>(omp_target_alloc(sizeof sum, device));
  omp_target_memcpy(total, &sum, sizeof sum, 0, 0, device, host);

  long runs = 0;
  auto launch_all = [&] {
    ++runs;
    launch_each(total, std::make_integer_sequence<int, KERNELS>());
  };
  const std::string size = std::to_string(KERNELS);
  report(("first_of_kernels_" + size).c_str(), time_once(launch_all) / KERNELS);
  measure(("launch_kernels_" + size).c_str(), 400 / KERNELS, launch_all, KERNELS);

  omp_target_memcpy(&sum, total, sizeof sum, 0, 0, host, device);
  require(sum == runs * KERNELS * (KERNELS + 1) / 2, "launch_kernels");
  omp_target_free(total, device);
}
