// Repeats one row of the benchmark, and checks its result: workloads ROW COUNT
#include "expect.h"

enum { kSmall = 64, kPage = 512 };

static void launch_empty(int count) {
  for (int round = 0; round < count; round++) {
#pragma omp target
    {
    }
  }
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  EXPECT_EQ(on_host, 0);
}

static void launch_8_present(int count) {
  static double a[kSmall], b[kSmall], c[kSmall], d[kSmall], e[kSmall], f[kSmall], g[kSmall],
      h[kSmall];
  h[5] = 1;
#pragma omp target data map(a, b, c, d, e, f, g, h)
  for (int round = 0; round < count; round++) {
#pragma omp target teams distribute parallel for map(a, b, c, d, e, f, g, h)
    for (int i = 0; i < kSmall; i++) {
      a[i] += b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i];
    }
  }
  EXPECT_EQ(a[5], count);
}

static void launch_map_3x4KiB(int count) {
  static double a[kPage], b[kPage], c[kPage];
  for (int round = 0; round < count; round++) {
    a[7] = round;
    b[7] = 1;
#pragma omp target teams distribute parallel for map(to : a, b) map(from : c)
    for (int i = 0; i < kPage; i++) {
      c[i] = a[i] + b[i];
    }
    EXPECT_EQ(c[7], round + 1);
  }
}

// Goes host, first device, first device, last device, host, and repeats one of those four steps.
static void copy(int repeated, size_t bytes, int count) {
  int host = omp_get_initial_device();
  int devices[] = {host, 0, 0, omp_get_num_devices() - 1, host};
  char* buffers[5];
  for (int i = 0; i < 5; i++) {
    buffers[i] = omp_target_alloc(bytes, devices[i]);
  }
  memset(buffers[0], 7, bytes);
  for (int step = 0; step < 4; step++) {
    for (int round = 0; round < (step == repeated ? count : 1); round++) {
      EXPECT_EQ(omp_target_memcpy(buffers[step + 1], buffers[step], bytes, 0, 0, devices[step + 1],
                                  devices[step]),
                0);
    }
  }
  EXPECT_EQ(memcmp(buffers[0], buffers[4], bytes), 0);
}

int main(int argc, char** argv) {
  const char* row = argv[1];
  int count = atoi(argv[2]);
  const char* steps[] = {"h2d_", "d2d_", "peer_", "d2h_"};
  for (int step = 0; step < 4; step++) {
    if (strncmp(row, steps[step], strlen(steps[step])) == 0) {
      copy(step, strstr(row, "1MiB") ? 1 << 20 : 8, count);
    }
  }
  if (strcmp(row, "launch_empty") == 0) {
    launch_empty(count);
  } else if (strcmp(row, "launch_8_present") == 0) {
    launch_8_present(count);
  } else if (strcmp(row, "launch_map_3x4KiB") == 0) {
    launch_map_3x4KiB(count);
  }
  return finish();
}
