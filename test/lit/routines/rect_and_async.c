// omp_target_memcpy_rect, and the _async forms of the routines with their dependences.
// RUN: %cc %s -o %t && %run %t

#include <unistd.h>

#include "device_memory.h"

enum { MOST_DIMENSIONS = 4, N = 32 };

typedef struct {
  int dimensions;
  size_t element;
  size_t volume[MOST_DIMENSIONS];
  size_t to_offset[MOST_DIMENSIONS], to_extent[MOST_DIMENSIONS];
  size_t from_offset[MOST_DIMENSIONS], from_extent[MOST_DIMENSIONS];
} Box;

static unsigned random_state = 1;

static size_t below(size_t limit) {
  random_state = random_state * 1103515245 + 12345;
  return (random_state >> 16) % limit;
}

// Often a dimension is whole on both sides, which lets a runtime merge it with the next.
static Box random_box(void) {
  Box box = {.dimensions = 1 + (int)below(MOST_DIMENSIONS), .element = 1 + below(9)};
  for (int d = 0; d < box.dimensions; d++) {
    size_t slack = below(3) == 0 ? 1 : 3;
    box.volume[d] = 1 + below(4);
    box.to_offset[d] = below(slack);
    box.from_offset[d] = below(slack);
    box.to_extent[d] = box.to_offset[d] + box.volume[d] + below(slack);
    box.from_extent[d] = box.from_offset[d] + box.volume[d] + below(slack);
  }
  return box;
}

static size_t elements_in(const Box* box, const size_t* extent) {
  size_t count = 1;
  for (int d = 0; d < box->dimensions; d++) {
    count *= extent[d];
  }
  return count;
}

static void copy_by_the_definition(const Box* box, char* to, const char* from) {
  for (size_t i = 0; i < elements_in(box, box->volume); i++) {
    size_t to_index = 0, from_index = 0, inner = elements_in(box, box->volume);
    for (int d = 0; d < box->dimensions; d++) {
      inner /= box->volume[d];
      size_t position = i / inner % box->volume[d];
      to_index = to_index * box->to_extent[d] + box->to_offset[d] + position;
      from_index = from_index * box->from_extent[d] + box->from_offset[d] + position;
    }
    memcpy(to + to_index * box->element, from + from_index * box->element, box->element);
  }
}

static char* random_bytes(size_t count) {
  char* bytes = malloc(count);
  for (size_t i = 0; i < count; i++) {
    bytes[i] = (char)below(256);
  }
  return bytes;
}

static void check_box(const Box* box, int to_device, int from_device) {
  size_t to_bytes = elements_in(box, box->to_extent) * box->element;
  size_t from_bytes = elements_in(box, box->from_extent) * box->element;
  char *wanted = random_bytes(to_bytes), *source = random_bytes(from_bytes);
  char* got = malloc(to_bytes);
  void* to = omp_target_alloc(to_bytes, to_device);
  void* from = omp_target_alloc(from_bytes, from_device);
  omp_target_memcpy(to, wanted, to_bytes, 0, 0, to_device, HOST);
  omp_target_memcpy(from, source, from_bytes, 0, 0, from_device, HOST);

  EXPECT_EQ(omp_target_memcpy_rect(to, from, box->element, box->dimensions, box->volume,
                                   box->to_offset, box->from_offset, box->to_extent,
                                   box->from_extent, to_device, from_device),
            0);
  omp_target_memcpy(got, to, to_bytes, 0, 0, HOST, to_device);
  copy_by_the_definition(box, wanted, source);
  if (!EXPECT_EQ(memcmp(got, wanted, to_bytes), 0)) {
    printf("  with %d dimensions, from device %d to %d\n", box->dimensions, from_device, to_device);
  }

  omp_target_free(to, to_device);
  omp_target_free(from, from_device);
  free(wanted);
  free(source);
  free(got);
}

static void random_boxes_match_the_definition(void) {
  const int places[] = {HOST, 0, omp_get_num_devices() - 1};
  for (int round = 0; round < scaled(270, 54); round++) {
    Box box = random_box();
    check_box(&box, places[round % 3], places[round / 3 % 3]);
  }
}

// The first has rows of a few bytes, and the second is larger than a staging buffer.
static void large_boxes_match_the_definition(void) {
  const Box narrow = {2, 4, {scaled(20000, 500), 1}, {0, 1}, {20000, 3}, {0, 2}, {20000, 5}};
  const Box wide = {2, 8, {70, 9000}, {1, 3}, {71, 9010}, {2, 0}, {72, 9001}};
  check_box(&narrow, DEVICE, HOST);
  check_box(&narrow, HOST, DEVICE);
  check_box(&wide, DEVICE, HOST);
  check_box(&wide, HOST, DEVICE);
}

static void null_pointers_ask_for_the_most_dimensions(void) {
  EXPECT(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, DEVICE, HOST) >= 3);
  EXPECT(omp_target_memcpy_rect_async(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, DEVICE, HOST,
                                      0, NULL) >= 3);
}

static void taskwait_completes_an_async_copy(void) {
  int sent[N], received[N] = {0};
  count_from(1, sent, N);
  void* on_device = omp_target_alloc(sizeof sent, DEVICE);
  EXPECT_EQ(omp_target_memcpy_async(on_device, sent, sizeof sent, 0, 0, DEVICE, HOST, 0, NULL), 0);
#pragma omp taskwait
  EXPECT_EQ(omp_target_memcpy_async(received, on_device, 8, 4, 8, HOST, DEVICE, 0, NULL), 0);
#pragma omp taskwait
  EXPECT_EACH(i, N, received[i], i == 1 || i == 2 ? i + 2 : 0);
  omp_target_free(on_device, DEVICE);
}

// The first task is late, so any step that ignored its dependence would move stale data.
static void async_routines_follow_their_dependences(void) {
  int sent[N] = {0}, received[N] = {0};
  int* on_device = omp_target_alloc(sizeof sent, DEVICE);
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : sent)

#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(depobj : order)
    {
      usleep(100 * 1000);
      count_from(1, sent, N);
    }
    EXPECT_EQ(omp_target_memcpy_async(on_device, sent, sizeof sent, 0, 0, DEVICE, HOST, 1, &order),
              0);
    EXPECT_EQ(omp_target_memset_async(on_device, 0, 2 * sizeof(int), DEVICE, 1, &order), on_device);
#pragma omp target nowait depend(depobj : order) is_device_ptr(on_device)
    for (int i = 0; i < N; i++) {
      on_device[i] += 100;
    }
    const size_t extent[] = {4, N / 4}, volume[] = {4, 3}, origin[] = {0, 0};
    EXPECT_EQ(omp_target_memcpy_rect_async(received, on_device, sizeof(int), 2, volume, origin,
                                           origin, extent, extent, HOST, DEVICE, 1, &order),
              0);
#pragma omp task depend(depobj : order)
    EXPECT_EACH(i, N, received[i], i % (N / 4) >= 3 ? 0 : 100 + (i < 2 ? 0 : 1 + i));
#pragma omp taskwait
  }
#pragma omp depobj(order) destroy
  omp_target_free(on_device, DEVICE);
}

// The caller's arrays describe the copy; they need not outlive the call.
static void an_async_box_keeps_its_own_description(void) {
  SKIP_ON_STOCK("reads the arrays when the task runs");
  int sent[N], received[N] = {0};
  count_from(1, sent, N);
  size_t extent[] = {4, N / 4}, volume[] = {2, 2}, origin[] = {0, 0};
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : sent)
#pragma omp target data map(to : sent)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(depobj : order)
    usleep(50 * 1000);
    omp_target_memcpy_rect_async(received, device_address(sent), sizeof(int), 2, volume, origin,
                                 origin, extent, extent, HOST, DEVICE, 1, &order);
    volume[0] = volume[1] = 1;
  }
#pragma omp depobj(order) destroy
  EXPECT_EQ(received[N / 4 + 1], N / 4 + 2);
}

int main(int argc, char** argv) {
  CASE(random_boxes_match_the_definition);
  CASE(large_boxes_match_the_definition);
  CASE(null_pointers_ask_for_the_most_dimensions);
  CASE(taskwait_completes_an_async_copy);
  CASE(async_routines_follow_their_dependences);
  CASE(an_async_box_keeps_its_own_description);
  return finish();
}
