// firstprivate, private and defaultmap, kernel arguments, and the alignment of device copies.
// RUN: %cc %s -o %t && %run %t
// RUN: %if cuda || (host && wrap-staging) %{ env GANTRY_IN_PLACE=always %run %t %}

#include <stdint.h>

#include "device_memory.h"

enum { N = 8 };

typedef struct {
  _Alignas(64) double lane[8];
} Line;

typedef struct {
  _Alignas(256) int cell[64];
} Tile;

static void scalars_of_every_width_are_passed_by_value(void) {
  signed char c = -3;
  short s = -300;
  int i = -70000;
  long l = -(1L << 40);
  float f = 0.5f;
  double d = 0.25, sum = 0;
#pragma omp target map(from : sum)
  {
    sum = c + s + i + l + (double)f + d;
    i = 0;
  }
  EXPECT_NEAR(sum, -70303.0 - (1L << 40) + 0.75, 0);
  EXPECT_EQ(i, -70000);
}

static void a_kernel_takes_forty_arguments(void) {
#define TEN(F, p) F(p##0) F(p##1) F(p##2) F(p##3) F(p##4) F(p##5) F(p##6) F(p##7) F(p##8) F(p##9)
#define FORTY(F) TEN(F, a) TEN(F, b) TEN(F, c) TEN(F, d)
#define DECLARE(name) unsigned name = next++;
#define MIX(name) hash = hash * 31 + name;
  unsigned next = 1, hash = 0;
  FORTY(DECLARE)
#pragma omp target map(tofrom : hash)
  {
    FORTY(MIX)
  }
  unsigned from_device = hash;
  hash = 0;
  FORTY(MIX)
  EXPECT_EQ(from_device, hash);
}

static void firstprivate_aggregates_are_copies(void) {
  SKIP_IF(has_feature("stock-library") && has_feature("amdgpu"),
          "stock may upload small firstprivate values from a stack frame that has ended");
  enum { kLarge = 3000 };
  static int large[kLarge];
  int small[N];
  struct {
    char tag;
    double value;
  } pair = {1, 2};
  count_from(10, small, N);
  count_from(100, large, kLarge);
  int sum = 0;
#pragma omp target firstprivate(small, large, pair) map(from : sum)
  {
    sum = small[N - 1] + large[kLarge - 1] + pair.tag + (int)pair.value;
    small[0] = large[0] = pair.tag = 0;
  }
  EXPECT_EQ(sum, 17 + 3099 + 3);
  EXPECT(small[0] == 10 && large[0] == 100 && pair.tag == 1);
  EXPECT(!present(small) && !present(large));
}

static void firstprivate_ignores_the_mapped_copy(void) {
  int a[N] = {1};
  int seen = 0;
#pragma omp target data map(to : a)
  {
    a[0] = 2;
#pragma omp target firstprivate(a) map(from : seen)
    seen = a[0]++;
    EXPECT_EQ(seen, 2);
    EXPECT_EQ(peek(a), 1);
  }
}

static void private_storage_is_not_copied_back(void) {
  int scratch[N] = {5};
  int result = 0;
#pragma omp target private(scratch) map(from : result)
  {
    scratch[0] = 8;
    result = scratch[0];
  }
  EXPECT_EQ(result, 8);
  EXPECT_EQ(scratch[0], 5);
}

static void a_variable_length_array_is_mapped(void) {
  int length = (int)scaled(33, 9);
  int a[length];
  count_from(0, a, length);
#pragma omp target
  a[length - 1] += (int)(sizeof a / sizeof a[0]);
  EXPECT_EQ(a[length - 1], 2 * length - 1);
}

static void defaultmap_changes_what_is_implicit(void) {
  int scalar = 1, array[N] = {1};
#pragma omp target
  array[0] = ++scalar;
  EXPECT(scalar == 1 && array[0] == 2);

#pragma omp target defaultmap(tofrom : scalar) defaultmap(to : aggregate)
  scalar = ++array[0];
  EXPECT(scalar == 3 && array[0] == 2);

#pragma omp target defaultmap(from : scalar) defaultmap(firstprivate : aggregate)
  scalar = array[0] *= 10;
  EXPECT(scalar == 20 && array[0] == 2);

#pragma omp target data map(tofrom : scalar, array)
#pragma omp target defaultmap(alloc : scalar) defaultmap(present : aggregate)
  array[1] = ++scalar;
  EXPECT(scalar == 21 && array[1] == 21);
}

// Live padding of varying size keeps an allocator from being right by luck.
static void copies_keep_the_alignment_of_their_type(void) {
  SKIP_ON_STOCK("aligns to 16 bytes only");
  static char padding[8][64];
  for (int round = 0; round < 8; round++) {
#pragma omp target enter data map(alloc : padding[round][0 : 1 + 8 * round])
    char tag[3] = {1, 2, 3}, label[5] = {4, 5, 6, 7, 8};
    Line line = {{10}}, private_line = {{[7] = 200}};
    Tile tile = {{3000}};
    uintptr_t address[2];
    double sum = 0;

    // private_line is read with aligned loads, which go wrong if it is packed just after tag.
#pragma omp target firstprivate(tag, private_line, label) map(to : line, tile) \
    map(from : address, sum)
    {
      sum = tag[round % 3] + private_line.lane[7] + label[4] + line.lane[0] + tile.cell[0];
      address[0] = (uintptr_t)&line;
      address[1] = (uintptr_t)&tile;
    }
    EXPECT_EQ(address[0] % 64, 0);
    EXPECT_EQ(address[1] % 256, 0);
    EXPECT_EQ(sum, 3219 + round % 3);
  }
}

static void a_section_keeps_the_alignment_of_its_array(void) {
  SKIP_ON_STOCK("aligns to 16 bytes only");
  static Tile tiles[3];
  for (int i = 0; i < 3; i++) {
#pragma omp target enter data map(alloc : tiles[i : 1])
    EXPECT_EQ((uintptr_t)device_address(&tiles[i]) % _Alignof(Tile), 0);
  }
}

static void a_small_variable_keeps_its_declared_alignment(void) {
  SKIP_ON_STOCK("aligns to 16 bytes only");
  static char tag[3];
  static _Alignas(1024) int flag;
  static struct {
    char before[5];
    _Alignas(256) short member;
  } record;
#pragma omp target data map(to : tag, flag, record.member)
  {
    EXPECT_EQ((uintptr_t)device_address(&flag) % 1024, 0);
    EXPECT_EQ((uintptr_t)device_address(&record.member) % 256, 0);
  }
}

static void a_type_may_be_aligned_beyond_a_page(void) {
  SKIP_ON_STOCK("aligns to 16 bytes only");
  typedef struct {
    _Alignas(16384) char byte;
  } Block;
  Block* blocks = aligned_alloc(_Alignof(Block), 3 * sizeof(Block));
#pragma omp target data map(alloc : blocks[1 : 2])
  EXPECT_EQ((uintptr_t)device_address(&blocks[1]) % _Alignof(Block), 0);
  free(blocks);
}

static void a_large_variable_keeps_its_declared_alignment(void) {
  SKIP_ON_STOCK("aligns to 16 bytes only");
  static _Alignas(4096) char first[33 << 10], second[33 << 10];
  // More times than the padding could be spared, were it not given back.
  for (int round = 0; round < 1000; round++) {
#pragma omp target data map(alloc : first, second)
    EXPECT_EQ(((uintptr_t)device_address(first) | (uintptr_t)device_address(second)) % 4096, 0);
  }
}

static void any_number_of_large_objects_keep_the_alignment_of_their_type(void) {
  SKIP_ON_STOCK("aligns to 16 bytes only");
  typedef struct {
    _Alignas(16384) char bytes[3 * 16384];
  } Block;
  enum { kCount = 300 };
  Block* blocks = aligned_alloc(_Alignof(Block), kCount * sizeof(Block));
  char* others = aligned_alloc(65536, kCount * 65536);
  for (int i = 0; i < kCount; i++) {
    // These use up the padding that can be spared, and leave odd ends.
    char* other = others + i * 65536;
#pragma omp target enter data map(alloc : other[0 : 33000], blocks[i : 1])
  }
  EXPECT_EACH(i, kCount, (uintptr_t)device_address(&blocks[i]) % _Alignof(Block), 0);
  for (int i = 0; i < kCount; i++) {
    char* other = others + i * 65536;
#pragma omp target exit data map(release : other[0 : 33000], blocks[i : 1])
  }
  free(others);
  free(blocks);
}

int main(int argc, char** argv) {
  CASE(scalars_of_every_width_are_passed_by_value);
  CASE(a_kernel_takes_forty_arguments);
  CASE(firstprivate_aggregates_are_copies);
  CASE(firstprivate_ignores_the_mapped_copy);
  CASE(private_storage_is_not_copied_back);
  CASE(a_variable_length_array_is_mapped);
  CASE(defaultmap_changes_what_is_implicit);
  CASE(copies_keep_the_alignment_of_their_type);
  CASE(a_section_keeps_the_alignment_of_its_array);
  CASE(a_small_variable_keeps_its_declared_alignment);
  CASE(a_type_may_be_aligned_beyond_a_page);
  CASE(a_large_variable_keeps_its_declared_alignment);
  CASE(any_number_of_large_objects_keep_the_alignment_of_their_type);
  return finish();
}
