// The twin of stencil.cpp. It waits once a step, when the host needs the halo. The second row waits
// after every operation, as OpenMP must.
#include "bench/apps/stencil.h"
#include "bench/native.h"

constexpr int kThreads = 256;

__global__ void pack(int side, int items, const double* __restrict__ u, double* __restrict__ sent) {
  const int item = blockIdx.x * kThreads + threadIdx.x;
  if (item < items) {
    sent[item] = u[sent_cell(side, item)];
  }
}

__global__ void unpack(int side, int items, const double* __restrict__ received,
                       double* __restrict__ u) {
  const int item = blockIdx.x * kThreads + threadIdx.x;
  if (item < items) {
    u[received_cell(side, item)] = received[item];
  }
}

__global__ void sweep(int side, const double* __restrict__ u, double* __restrict__ next) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < side && y < side) {
    const int at = cell(side, x + 1, y + 1, blockIdx.z + 1);
    next[at] = diffused(u, side, at);
  }
}

int main(int argc, char** argv) {
  Heat heat(wants_small_size(argc, argv));
  const int side = heat.side;
  const int items = heat.halo_items;
  cudaStream_t stream = make_stream();
  double* u = upload(heat.grid, stream);
  double* next = allocate_on_device<double>(heat.grid.size());
  double* sent = allocate_on_device<double>(items);
  double* received = allocate_on_device<double>(items);
  double* message = allocate_pinned<double>(items);

  const int halo_blocks = blocks_for(items, kThreads);
  const dim3 tile(64, 4);
  const dim3 tiles(blocks_for(side, tile.x), blocks_for(side, tile.y), side);
  int steps = 0;
  auto run = [&](bool always_waits) {
    auto wait_if = [&](bool wanted) { ok(wanted ? cudaStreamSynchronize(stream) : cudaSuccess); };
    for (int step = 0; step < kTimedSteps; ++step, ++steps) {
      pack<<<halo_blocks, kThreads, 0, stream>>>(side, items, u, sent);
      wait_if(always_waits);
      copy_async(message, sent, items, stream);
      ok(cudaStreamSynchronize(stream));
      copy_async(received, message, items, stream);
      wait_if(always_waits);
      unpack<<<halo_blocks, kThreads, 0, stream>>>(side, items, received, u);
      wait_if(always_waits);
      sweep<<<tiles, tile, 0, stream>>>(side, u, next);
      wait_if(always_waits || step + 1 == kTimedSteps);
      std::swap(u, next);
    }
  };
  measure("app_stencil", 1, [&] { run(false); }, kTimedSteps);
  measure("waiting_stencil", 1, [&] { run(true); }, kTimedSteps);

  copy_async(heat.grid.data(), u, heat.grid.size(), stream);
  ok(cudaStreamSynchronize(stream));
  heat.check(steps);
}
