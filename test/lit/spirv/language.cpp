// What the link step has to rewrite because SPIR-V, or LLVM's back end for it, lacks it.
//
// RUN: %cxx -Wno-c99-designator %s -o %t && %run %t

#include <stdarg.h>
#include <stdint.h>

#include "expect.h"

// Not a constant to the optimiser.
static volatile int one = 1;

#pragma omp begin declare target

static int twice(int value) {
  return 2 * value;
}

static int squared(int value) {
  return value * value;
}

int (*operations[])(int) = {twice, squared};
int numbers[] = {10, 20, 30};
struct {
  char tag;
  int* number;
  const char* name;
} links[] = {{'a', &numbers[2], "first"}, {'b', numbers, "second"}};

// Longer than one SPIR-V instruction can be.
char table[70001] = {[0] = 1, [32768] = 2, [70000] = 3};

struct Animal {
  virtual int legs() const { return 2; }
  int eyes() const { return 8; }
};

struct Dog : Animal {
  int legs() const override { return 4; }
};

static double total(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  while (count-- > 0) {
    sum += va_arg(list, int);
    sum += va_arg(list, double);
  }
  va_end(list);
  return sum;
}

struct Block {
  long cells[9];
};

[[gnu::noinline]] long spoil(Block block, int index) {
  block.cells[index] += 100;
  return block.cells[1];
}

struct [[gnu::packed]] Fields {
  int low : 5;
  unsigned middle : 12;
  int high : 7;
  char neighbour;
};

// The same code runs on the host, as the reference.
constexpr int kBitResults = 25;
static void twiddle(uint64_t a, uint64_t b, uint64_t* results) {
  int32_t narrow = 0;
  int64_t wide = 0;
  uint64_t natural = 0;
  *results++ = __builtin_add_overflow(int32_t(a), int32_t(b), &narrow);
  *results++ = __builtin_sub_overflow(int32_t(a), int32_t(b), &narrow);
  *results++ = __builtin_mul_overflow(int32_t(a) >> 15, int32_t(b) >> 15, &narrow);
  *results++ = __builtin_mul_overflow(int64_t(a) >> 31, int64_t(b) >> 31, &wide);
  *results++ = __builtin_add_overflow(a, b, &natural);
  *results++ = __builtin_sub_overflow(a, b, &natural);
  *results++ = __builtin_mul_overflow(a >> 31, b >> 32, &natural);
  *results++ = natural + wide + narrow;
  *results++ = __builtin_rotateleft64(a, b) ^ __builtin_rotateright32(a, b);
  *results++ = __builtin_bswap64(a) ^ __builtin_bitreverse32(b);
  *results++ = __builtin_popcountll(a) + 100 * __builtin_clzll(a >> 9 | 1) + __builtin_ctz(b | 256);
  *results++ = (a > b) - (a < b);
  *results++ = a > b ? a - b : 0;
  *results++ = __builtin_elementwise_add_sat(int32_t(a), int32_t(b));
  *results++ = __builtin_abs(int16_t(a));
  *results++ = _BitInt(24)(a) / _BitInt(24)(b % 1000 + 1);
  *results++ = _BitInt(40)(a) >> (b % 40);
  *results++ = (unsigned _BitInt(3))(a) * (unsigned _BitInt(3))(b);
  *results++ = _BitInt(13)(a) < _BitInt(13)(b);
  const _BitInt(128) product = _BitInt(128)(int64_t(a)) * b + a - (_BitInt(128)(b) << (a % 128));
  *results++ = product >> 64;
  *results++ = product >> (b % 128);
  *results++ = (unsigned _BitInt(100))(product) >> (b % 100);
  *results++ = _BitInt(70)(product) < _BitInt(70)(a) * 9;
  *results++ = (a < b ? product : -product) >> 40;
  switch (a & 3) {
    case 0:
      *results = b + 1;
      break;
    case 2:
      *results = b / 3;
      break;
    case 3:
      *results = b * b;
      break;
    default:
      *results = 7;
  }
}

#pragma omp end declare target

static void calls_through_pointers() {
  int choice = one, results[4];
  int (*kept)(int) = nullptr;
#pragma omp target map(from : results, kept)
  {
    Animal bird;
    Dog dog;
    const Animal* animals[] = {&bird, &dog};
    int (Animal::* counts[])() const = {&Animal::eyes, &Animal::legs};
    results[0] = operations[choice](5);
    results[1] = animals[choice]->legs() * 10 + animals[1 - choice]->legs();
    results[2] = (dog.*counts[choice])() * 10 + (dog.*counts[1 - choice])();
    kept = operations[1 - choice];
  }
#pragma omp target map(results) map(to : kept)
  results[3] = kept(21);
  EXPECT_EQ(results[0], 25);
  EXPECT_EQ(results[1], 42);
  EXPECT_EQ(results[2], 48);
  EXPECT_EQ(results[3], 42);
}

static void initialisers() {
  int index = one, results[3];
#pragma omp target map(from : results)
  {
    results[0] = *links[1 - index].number + links[index].tag;
    results[1] = links[index].name[2];
    results[2] = table[index - 1] + table[32768 * index] * 10 + table[70000 * index] * 100;
  }
  EXPECT_EQ(results[0], 30 + 'b');
  EXPECT_EQ(results[1], 'c');
  EXPECT_EQ(results[2], 321);
}

static void arguments() {
  int count = 2 * one;
  double sum = 0;
  long spoilt = 0;
  Block block = {{0, 5}};
#pragma omp target map(sum, spoilt, block)
  {
    sum = total(count, 1, 0.5, 20, 0.25F, 300, 0.125);
    spoilt = spoil(block, count - 1);
  }
  EXPECT_NEAR(sum, 21.75, 0);
  EXPECT_EQ(spoilt, 105);
  EXPECT_EQ(block.cells[1], 5);
}

static void bit_fields() {
  Fields fields = {-3, 4095, -64, 'n'};
  int step = one;
#pragma omp target map(fields)
  {
    fields.low -= step;
    fields.middle += 2 * step;
    fields.high /= 2 * step;
  }
  EXPECT_EQ(fields.low, -4);
  EXPECT_EQ(fields.middle, 1);
  EXPECT_EQ(fields.high, -32);
  EXPECT_EQ(fields.neighbour, 'n');
}

static void integers_agree_with_the_host() {
  constexpr int kCases = 200;
  uint64_t inputs[kCases + 1] = {0, 0, ~uint64_t{0}, uint64_t{1} << 63, 1};
  for (int i = 5; i <= kCases; i++) {
    inputs[i] = inputs[i - 1] * 6364136223846793005 + 1442695040888963407;
  }
  uint64_t results[kCases][kBitResults];
#pragma omp target teams distribute parallel for map(to : inputs) map(from : results)
  for (int i = 0; i < kCases; i++) {
    twiddle(inputs[i], inputs[i + 1], results[i]);
  }
  for (int i = 0; i < kCases; i++) {
    uint64_t wanted[kBitResults];
    twiddle(inputs[i], inputs[i + 1], wanted);
    EXPECT_EACH(j, kBitResults, results[i][j], wanted[j]);
  }
}

static void atomics_of_every_size() {
  struct {
    uint8_t bytes[4];
    int16_t halves[2];
    float single;
    double highest;
    long product;
  } cells = {{1, 2, 3, 4}, {5, 6}, 0, 0, 1};
#pragma omp target teams distribute parallel for map(cells) num_teams(2) thread_limit(30)
  for (int i = 0; i < 60; i++) {
#pragma omp atomic
    cells.bytes[1 + i % 2] += 10;
#pragma omp atomic
    cells.halves[1] -= 100;
#pragma omp atomic
    cells.single += 0.5F;
#pragma omp atomic compare
    if (cells.highest < i) {
      cells.highest = i;
    }
#pragma omp atomic
    cells.product *= 1 + i % 2;
  }
  EXPECT_EACH(i, 4, cells.bytes[i], (i + 1 + (i % 3 != 0 ? 300 : 0)) % 256);
  EXPECT_EACH(i, 2, cells.halves[i], i == 0 ? 5 : -5994);
  EXPECT_NEAR(cells.single, 30, 0);
  EXPECT_NEAR(cells.highest, 59, 0);
  EXPECT_EQ(cells.product, 1 << 30);
}

static void fills_and_moves() {
  char text[] = "abcdefghij";
  int count = 4 * one;
#pragma omp target map(text)
  {
    memmove(text + 1, text, count);
    memset(text + 7, '0' + count, count - 2);
  }
  EXPECT_EQ(strcmp(text, "aabcdfg44j"), 0);
}

static void a_simd_loop_may_ask_for_any_width() {
  int values[200];
#pragma omp target simd simdlen(64) map(from : values)
  for (int i = 0; i < 200; i++) {
    values[i] = 3 * i;
  }
  EXPECT_EACH(i, 200, values[i], 3 * i);
}

int main(int argc, char** argv) {
  CASE(calls_through_pointers);
  CASE(initialisers);
  CASE(arguments);
  CASE(bit_fields);
  CASE(integers_agree_with_the_host);
  CASE(atomics_of_every_size);
  CASE(fills_and_moves);
  CASE(a_simd_loop_may_ask_for_any_width);
  return finish();
}
