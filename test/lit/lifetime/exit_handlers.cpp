// Exit handlers and static destructors are user code: they can run kernels and unmap data.
// RUN: %cxx %s -o %t
// RUN: %run %t | FileCheck %s
// RUN: %run %t from-a-thread | FileCheck %s
// CHECK: PASS
//
// Stock has shut down by then.
// UNSUPPORTED: stock-library

#include <thread>

#include "device_memory.h"

constexpr int N = 32;

static int ledger[N];

static void add_on_device(int amount) {
#pragma omp target teams distribute parallel for map(alloc : ledger)
  for (int i = 0; i < N; i++) {
    ledger[i] += amount;
  }
}

// The last object to be destroyed. Its target region is launched here for the first time.
static struct Auditor {
  ~Auditor() {
#pragma omp target map(alloc : ledger)
    for (int i = 0; i < N; i++) {
      ledger[i] += 300;
    }
#pragma omp target exit data map(from : ledger)
    EXPECT_EACH(i, N, ledger[i], 1000 + i + 321);
    EXPECT(!present(ledger));
  }
} auditor;

// Later still, and after the exit handlers of a vendor's library.
__attribute__((destructor)) static void audit_again() {
#pragma omp target map(ledger)
  ledger[0] += 1;
  EXPECT_EQ(ledger[0], 1322);
  finish();
}

// Owns device memory, as a container in a user's library would.
static struct Workspace {
  void* block = omp_target_alloc(64, DEVICE);
  ~Workspace() {
    EXPECT(omp_target_memset(block, 0, 64, DEVICE) == block);
    omp_target_free(block, DEVICE);
  }
} workspace;

int main(int argc, char**) {
  count_from(1000, ledger, N);
#pragma omp target enter data map(to : ledger)
  if (argc > 1) {
    // The thread's own state in the runtime goes away with it.
    std::thread(add_on_device, 1).join();
  } else {
    add_on_device(1);
  }
  atexit([] { add_on_device(20); });
  return 0;
}
