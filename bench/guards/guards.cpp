// Programs that a faster runtime could make slower. Arguments select groups of rows.
#include <sched.h>

#include <cstdint>
#include <ctime>

#include "bench/offload.h"

// Copy threads have nowhere to run.
static void one_core() {
  cpu_set_t allowed;
  require(sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) == 1,
          "one_core must be started on one core");
  constexpr size_t kBytes = 64 << 20;
  const int device = omp_get_default_device();
  const int host = omp_get_initial_device();
  std::vector<uint64_t> in(kBytes / sizeof(uint64_t));
  std::vector<uint64_t> out(in.size());
  for (size_t i = 0; i < in.size(); ++i) {
    in[i] = i + 1;
  }
  void* copy = omp_target_alloc(kBytes, device);
  measure("one_core_h2d_64MiB", 1,
          [&] { omp_target_memcpy(copy, in.data(), kBytes, 0, 0, device, host); });
  measure("one_core_d2h_64MiB", 1,
          [&] { omp_target_memcpy(out.data(), copy, kBytes, 0, 0, host, device); });
  require(in == out, "one_core");
  omp_target_free(copy, device);
}

// Each step needs the one before, so a GPU takes long over it and the host does not.
static uint32_t scramble(uint32_t state, int steps) {
  for (int step = 0; step < steps; ++step) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  }
  return state;
}

static double cpu_microseconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return 1e6 * time.tv_sec + 1e-3 * time.tv_nsec;
}

// As percentages of one core. A `nowait` region may be watched by other threads.
struct CpuUse {
  double process;
  double this_thread;
};

template <class Body>
static CpuUse cpu_use_of(Body body) {
  const double process = cpu_microseconds(CLOCK_PROCESS_CPUTIME_ID);
  const double thread = cpu_microseconds(CLOCK_THREAD_CPUTIME_ID);
  const double one_percent = time_once(body) / 100;
  const double thread_after = cpu_microseconds(CLOCK_THREAD_CPUTIME_ID);
  return {(cpu_microseconds(CLOCK_PROCESS_CPUTIME_ID) - process) / one_percent,
          (thread_after - thread) / one_percent};
}

static void waits() {
  constexpr int kLong = 8000000;
  uint32_t state = 1;
  auto synchronous = [&](int steps) {
#pragma omp target map(state)
    state = scramble(state, steps);
  };
  auto deferred = [&](int steps) {
#pragma omp target nowait map(state)
    state = scramble(state, steps);
#pragma omp taskwait
  };
  synchronous(1);
  report("wait_cpu_percent", cpu_use_of([&] { synchronous(kLong); }).process);
  deferred(1);
  const CpuUse use = cpu_use_of([&] { deferred(kLong); });
  report("nowait_cpu_percent", use.process);
  report("helpers_cpu_percent", use.process - use.this_thread);
  require(state == scramble(1, 2 * kLong + 2), "waits");
}

// Where the array served best while the work was light, it serves worst once the work is heavy.
// Only the data says which it is: the kernel, its arguments and its trip count stay the same.
static void light_then_heavy() {
  constexpr int kBins = 256;
  constexpr int kTrips = 1024;
  constexpr int kPasses = 32;
  constexpr int kLight = 1000;
  constexpr int kHeavy = 100;
  std::vector<int> storage(kBins + 1);
  int* bins = storage.data();
  auto launch = [=](int launches, int passes) {
    bins[kBins] = passes;
    for (int done = 0; done < launches; ++done) {
#pragma omp target teams distribute parallel for map(bins[ : kBins + 1])
      for (int i = 0; i < kTrips; ++i) {
        const int wanted = bins[kBins];
        if (wanted == 0 && i < kBins) {
          bins[i] += 1;
        }
        for (int pass = 0; pass < wanted; ++pass) {
#pragma omp atomic
          bins[(i + 37 * pass) % kBins] += 1;
        }
      }
    }
  };
  launch(1, 0);
  const double light = time_once([&] { launch(kLight, 0); });
  const double heavy = time_once([&] { launch(kHeavy, kPasses); });
  report("light_then_heavy", (light + heavy) / (kLight + kHeavy));
  report("heavy_after_light", heavy / kHeavy);
  for (int bin = 0; bin < kBins; ++bin) {
    require(bins[bin] == 1 + kLight + kHeavy * kPasses * kTrips / kBins, "light_then_heavy");
  }
}

// A short kernel in which every read of the table depends on the one before.
static void small_table() {
  constexpr int kEntries = 1024;
  constexpr int kWalks = 1 << 15;
  constexpr int kReads = 32;
  constexpr int kStride = 331;
  std::vector<int> successors(kEntries);
  for (int i = 0; i < kEntries; ++i) {
    successors[i] = (i + kStride) % kEntries;
  }
  std::vector<int> storage(kWalks);
  const int* table = successors.data();
  int* ends = storage.data();
#pragma omp target data map(from : ends[ : kWalks])
  measure("small_table_reads", 100, [=] {
#pragma omp target teams distribute parallel for map(to : table[ : kEntries])
    for (int i = 0; i < kWalks; ++i) {
      int at = i * 37 % kEntries;
      for (int read = 0; read < kReads; ++read) {
        at = table[at];
      }
      ends[i] = at;
    }
  });
  for (int i = 0; i < kWalks; ++i) {
    require(ends[i] == (i * 37 + kReads * kStride) % kEntries, "small_table_reads");
  }
}

int main(int argc, char** argv) {
  require_device();
  run_groups(argc, argv,
             {{"one_core", one_core},
              {"light_then_heavy", light_then_heavy},
              {"small_table", small_table},
              {"waits", waits}});
}
