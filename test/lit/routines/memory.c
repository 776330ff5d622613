// omp_target_alloc, _memcpy, _memset, _is_present, _associate_ptr and their relations.
// RUN: %cc %s -o %t && %run %t
//
// With no cache of freed blocks, and with every copy synchronous.
// RUN: env LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=0 LIBOMPTARGET_%PLUGIN_MAX_ASYNC_COPY_BYTES=0 %run %t

#include <stdint.h>

#include "device_memory.h"

enum { N = 16 };

// omp_initial_device, which not every omp.h defines.
enum { HOST_ALIAS = -1 };

static void fill(unsigned char* bytes, size_t count, unsigned seed) {
  for (size_t i = 0; i < count; i++) {
    bytes[i] = (unsigned char)((i + seed) * 2654435761u >> 13);
  }
}

static void allocations_are_distinct_and_aligned(void) {
  enum { kBlocks = 40 };
  void* blocks[kBlocks];
  for (int i = 0; i < kBlocks; i++) {
    blocks[i] = omp_target_alloc(sizeof(int) + 37 * i * i, DEVICE);
    EXPECT(blocks[i] != NULL && (uintptr_t)blocks[i] % 16 == 0);
    upload(blocks[i], &i, sizeof i);
  }
  for (int i = 0; i < kBlocks; i++) {
    int stored = -1;
    download(&stored, blocks[i], sizeof stored);
    EXPECT_EQ(stored, i);
    omp_target_free(blocks[i], DEVICE);
  }
  EXPECT_EQ(omp_target_alloc(0, DEVICE), NULL);
  omp_target_free(NULL, DEVICE);
}

// The sizes lie on both sides of packing, of the threshold for queuing, and of a staging buffer.
static void copies_of_every_size_arrive_whole(void) {
  static const size_t kSizes[] = {1, 7, 4096, 65537, (1 << 20) - 1, 1 << 20, (9 << 20) + 3};
  for (unsigned round = 0; round < sizeof kSizes / sizeof kSizes[0]; round++) {
    size_t size = kSizes[round];
    unsigned char* sent = malloc(size + 1);
    unsigned char* received = calloc(size + 4, 1);
    void* first = omp_target_alloc(size + 3, DEVICE);
    void* second = omp_target_alloc(size + 5, DEVICE);
    fill(sent, size + 1, round);

    EXPECT_EQ(omp_target_memcpy(first, sent, size, 3, 1, DEVICE, HOST), 0);
    EXPECT_EQ(omp_target_memcpy(second, first, size, 5, 3, DEVICE, DEVICE), 0);
    EXPECT_EQ(omp_target_memcpy(received, second, size, 2, 5, HOST, DEVICE), 0);
    EXPECT_EQ(memcmp(received + 2, sent + 1, size), 0);
    EXPECT(received[1] == 0 && received[size + 2] == 0);

    omp_target_free(first, DEVICE);
    omp_target_free(second, DEVICE);
    free(sent);
    free(received);
  }
}

static void the_source_may_change_once_a_copy_returns(void) {
  int values[N];
  int* on_device = omp_target_alloc(sizeof values, DEVICE);
  count_from(1, values, N);
  upload(on_device, values, sizeof values);
  memset(values, 0, sizeof values);
#pragma omp target is_device_ptr(on_device) map(from : values)
  for (int i = 0; i < N; i++) {
    values[i] = on_device[i];
  }
  EXPECT_EACH(i, N, values[i], 1 + i);
  omp_target_free(on_device, DEVICE);
}

static void copies_go_between_any_two_devices(void) {
  static const size_t kSizes[] = {24, (2 << 20) + 1};
  for (int round = 0; round < 2; round++) {
    size_t size = kSizes[round];
    unsigned char* sent = malloc(size);
    unsigned char* received = malloc(size);
    for (int pair = 0; pair < (HOST + 1) * (HOST + 1); pair++) {
      int from = pair / (HOST + 1), to = pair % (HOST + 1);
      void* source = omp_target_alloc(size, from);
      void* destination = omp_target_alloc(size, to);
      fill(sent, size, 1000 * pair);
      EXPECT_EQ(omp_target_memcpy(source, sent, size, 0, 0, from, HOST), 0);
      EXPECT_EQ(omp_target_memcpy(destination, source, size, 0, 0, to, from), 0);
      EXPECT_EQ(omp_target_memcpy(received, destination, size, 0, 0, HOST, to), 0);
      EXPECT_EQ(memcmp(received, sent, size), 0);
      omp_target_free(source, from);
      omp_target_free(destination, to);
    }
    free(sent);
    free(received);
  }
}

static void a_copy_of_no_bytes_succeeds(void) {
  SKIP_ON_STOCK("refuses it");
  int x = 1;
  void* on_device = omp_target_alloc(sizeof x, DEVICE);
  EXPECT_EQ(omp_target_memcpy(&x, on_device, 0, 0, 0, HOST, DEVICE), 0);
  EXPECT_EQ(x, 1);
  omp_target_free(on_device, DEVICE);
}

static void memset_fills_exactly_its_range(void) {
  enum { kBytes = 5001 };
  const int devices[] = {DEVICE, HOST};
  for (int i = 0; i < 2; i++) {
    unsigned char bytes[kBytes];
    char* block = omp_target_alloc(kBytes, devices[i]);
    EXPECT_EQ(omp_target_memset(block, 0, kBytes, devices[i]), block);
    EXPECT_EQ(omp_target_memset(block + 1, 0x1ab, kBytes - 3, devices[i]), block + 1);
    EXPECT_EQ(omp_target_memcpy(bytes, block, kBytes, 0, 0, HOST, devices[i]), 0);
    EXPECT_EACH(at, kBytes, bytes[at], at >= 1 && at < kBytes - 2 ? 0xab : 0);
    omp_target_free(block, devices[i]);
  }
}

static void presence_and_addresses_cover_the_interior(void) {
  int a[N];
  EXPECT_EQ(device_address(a), NULL);
  EXPECT_EQ(device_address(NULL), NULL);
#pragma omp target data map(alloc : a[2 : 4])
  {
    EXPECT_EACH(i, N, present(&a[i]), i >= 2 && i < 6);
    EXPECT_EQ(device_address(&a[5]), (int*)device_address(&a[2]) + 3);
    EXPECT_EQ(device_address(&a[6]), NULL);
  }
  EXPECT(omp_target_is_present(a, HOST));
  EXPECT_EQ(omp_get_mapped_ptr(a, HOST), a);
}

static void an_association_acts_as_a_mapping_that_never_ends(void) {
  int a[N] = {1};
  int* block = omp_target_alloc(2 * sizeof a, DEVICE);
  EXPECT_EQ(omp_target_associate_ptr(a, block, sizeof a, sizeof a, DEVICE), 0);
  EXPECT_EQ(omp_target_associate_ptr(a, block, sizeof a, sizeof a, DEVICE), 0);
  if (!has_feature("stock-library")) {
    EXPECT_EQ(omp_target_associate_ptr(a, block, sizeof(int), sizeof a, DEVICE), 0);
  }
  EXPECT_EQ(device_address(&a[3]), block + N + 3);

#pragma omp target update to(a)
#pragma omp target map(tofrom : a)
  a[0] += 10;
  EXPECT_EQ(a[0], 1);
#pragma omp target exit data map(delete : a)
#pragma omp target update from(a)
  EXPECT_EQ(a[0], 11);

  EXPECT_EQ(omp_target_disassociate_ptr(a, DEVICE), 0);
  EXPECT(!present(a));
  int kept = 0;
  download(&kept, block + N, sizeof kept);
  EXPECT_EQ(kept, 11);
  omp_target_free(block, DEVICE);
}

static void the_host_is_accessible_to_itself(void) {
  SKIP_ON_STOCK("19 lacks the routine");
  extern int omp_target_is_accessible(const void*, size_t, int) __attribute__((weak));
  int x = 1;
  EXPECT(omp_target_is_accessible(&x, sizeof x, HOST));
  EXPECT(omp_target_is_accessible(&x, sizeof x, HOST_ALIAS));
  // The device may say no, but a yes must be true.
  if (omp_target_is_accessible(&x, sizeof x, DEVICE)) {
    int* p = &x;
#pragma omp target is_device_ptr(p)
    *p = 2;
    EXPECT_EQ(x, 2);
  }
}

static void minus_one_means_the_host(void) {
  SKIP_ON_STOCK("takes it for a bad device number");
  int* on_host = omp_target_alloc(N * sizeof(int), HOST_ALIAS);
  int* on_device = omp_target_alloc(N * sizeof(int), DEVICE);
  count_from(1, on_host, N);
  EXPECT_EQ(omp_target_memcpy(on_device, on_host, N * sizeof(int), 0, 0, DEVICE, HOST_ALIAS), 0);

  int fetched[N] = {0}, copied[N] = {0};
  const size_t extent[] = {2, N / 2}, origin[] = {0, 0};
  EXPECT_EQ(omp_target_memcpy_rect(fetched, on_device, sizeof(int), 2, extent, origin, origin,
                                   extent, extent, HOST_ALIAS, DEVICE),
            0);
  EXPECT_EQ(omp_target_memcpy(copied, fetched, sizeof copied, 0, 0, HOST_ALIAS, HOST_ALIAS), 0);
  EXPECT_EACH(i, N, copied[i], 1 + i);

  EXPECT_EQ(omp_target_memset(copied, 0, sizeof copied, HOST_ALIAS), copied);
  EXPECT_EQ(copied[N - 1], 0);
  EXPECT(omp_target_is_present(copied, HOST_ALIAS));
  EXPECT_EQ(omp_get_mapped_ptr(copied, HOST_ALIAS), copied);
  omp_target_free(on_device, DEVICE);
  omp_target_free(on_host, HOST_ALIAS);
}

int main(int argc, char** argv) {
  CASE(allocations_are_distinct_and_aligned);
  CASE(copies_of_every_size_arrive_whole);
  CASE(the_source_may_change_once_a_copy_returns);
  CASE(copies_go_between_any_two_devices);
  CASE(a_copy_of_no_bytes_succeeds);
  CASE(memset_fills_exactly_its_range);
  CASE(presence_and_addresses_cover_the_interior);
  CASE(an_association_acts_as_a_mapping_that_never_ends);
  CASE(the_host_is_accessible_to_itself);
  CASE(minus_one_means_the_host);
  return finish();
}
