// A seven-point stencil whose halo passes through the host at every step, as it does under an MPI
// that cannot read device memory. The row is one step.
#include "bench/apps/stencil.h"

#include <memory>

#include "bench/offload.h"

struct Halo {
  int items;
  double* sent;      // on the device
  double* received;  // on the device
  double* message;   // pinned
};

static void exchange(const Halo& halo, int side, double* u) {
  const int device = omp_get_default_device();
  const int host = omp_get_initial_device();
  const int items = halo.items;
  const size_t bytes = items * sizeof(double);
  double* sent = halo.sent;
  double* received = halo.received;

#pragma omp target teams distribute parallel for is_device_ptr(sent)
  for (int item = 0; item < items; ++item) {
    sent[item] = u[sent_cell(side, item)];
  }
  require(omp_target_memcpy(halo.message, sent, bytes, 0, 0, host, device) == 0, "sending");
  require(omp_target_memcpy(received, halo.message, bytes, 0, 0, device, host) == 0, "receiving");
#pragma omp target teams distribute parallel for is_device_ptr(received)
  for (int item = 0; item < items; ++item) {
    u[received_cell(side, item)] = received[item];
  }
}

static void sweep(int side, const double* u, double* next) {
#pragma omp target teams distribute parallel for collapse(3)
  for (int z = 0; z < side; ++z) {
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const int at = cell(side, x + 1, y + 1, z + 1);
        next[at] = diffused(u, side, at);
      }
    }
  }
}

int main(int argc, char** argv) {
  Heat heat(wants_small_size(argc, argv));
  require_device();
  const int device = omp_get_default_device();
  auto allocate_halo = [&] {
    return static_cast<double*>(omp_target_alloc(heat.halo_items * sizeof(double), device));
  };
  const Halo halo{heat.halo_items, allocate_halo(), allocate_halo(),
                  allocate_pinned<double>(heat.halo_items)};
  const size_t cells = heat.grid.size();
  const std::unique_ptr<double[]> spare(new double[cells]);
  double* u = heat.grid.data();
  double* next = spare.get();

  int steps = 0;
#pragma omp target data map(u[ : cells]) map(alloc : next[ : cells])
  measure(
      "app_stencil", 1,
      [&] {
        for (int step = 0; step < kTimedSteps; ++step, ++steps) {
          exchange(halo, heat.side, u);
          sweep(heat.side, u, next);
          std::swap(u, next);
        }
      },
      kTimedSteps);
  heat.check(steps);

  omp_target_free(halo.sent, device);
  omp_target_free(halo.received, device);
  free_pinned(halo.message);
}
