// Device variables by address and by name. One variable stays one, whether another object file, an
// archive, a linked library or one that is loaded later mentions it too.
// RUN: %cxx -c -DPART=archived %s -o %t-archived.o
// RUN: %cached %S/inputs/archive.sh -c -o %t.a %t-archived.o
// RUN: %cxx -shared -fPIC -DPART=linked %s -o %t-linked.so
// RUN: %cxx -shared -fPIC -DPART=late %s -o %t-late.so
// RUN: %cxx -rdynamic %s %t.a %t-linked.so -o %t
// RUN: env LATE_LIBRARY=%t-late.so %run %t
// RUN: env LATE_LIBRARY=%t-late.so GANTRY_LAZY_LOAD=0 %run %t

#pragma omp begin declare target
inline int everywhere = 1;
[[gnu::used]] inline int carried_along = 0;
#pragma omp end declare target

#ifdef PART

#define JOINED(a, b) a##b
#define NAMED(a, b) JOINED(a, b)

#pragma omp begin declare target
int NAMED(only_in_, PART) = 77;
#pragma omp end declare target

// Gives the value that it found.
extern "C" int NAMED(add_in_, PART)(int addend) {
  int seen = 0;
#pragma omp target map(from : seen)
  {
    seen = everywhere;
    everywhere += addend;
  }
  return seen;
}

#else

#include <dlfcn.h>

#include <initializer_list>

#include "api.h"

extern "C" int add_in_archived(int addend);
extern "C" int add_in_linked(int addend);

#pragma omp begin declare target
long table[6] = {10, 11, 12, 13, 14, 15};
extern const int limit;
const int limit = 9;
namespace physics {
double gravity = 9.5;
template <class T, int N>
struct Scale {
  static inline T value = N;
};
}  // namespace physics
#pragma omp end declare target

int linked_array[8];
#pragma omp declare target link(linked_array)

int host_only;

static gantry_symbol_handle symbol_at(const void* host, int device = DEVICE) {
  gantry_symbol_handle symbol = {};
  EXPECT_OK(gantry_symbol_by_address(device, host, &symbol));
  return symbol;
}

template <class T>
static T value_of(gantry_symbol_handle symbol) {
  T value = -1;
  EXPECT_OK(gantry_symbol_read(symbol, 0, &value, sizeof value));
  return value;
}

static void set(gantry_symbol_handle symbol, int value) {
  EXPECT_OK(gantry_symbol_write(symbol, 0, &value, sizeof value));
}

static int add_in_program(int addend) {
  int seen = 0;
#pragma omp target map(from : seen)
  {
    seen = everywhere;
    everywhere += addend;
  }
  return seen;
}

static void a_write_before_any_kernel_reaches_every_file() {
  gantry_symbol_handle symbol = symbol_at(&everywhere);
  set(symbol, 20);
  EXPECT_EQ(add_in_linked(1), 20);
  EXPECT_EQ(value_of<int>(symbol), 21);
  EXPECT_EQ(add_in_archived(1), 21);
  EXPECT_EQ(add_in_program(1), 22);
  set(symbol, 30);
  EXPECT_EQ(add_in_archived(0), 30);
  EXPECT_EQ(add_in_linked(5), 30);
  EXPECT_EQ(value_of<int>(symbol), 35);
  EXPECT_EQ(everywhere, 1);
}

static void a_later_library_starts_from_the_live_value() {
  gantry_symbol_handle symbol = symbol_at(&everywhere);
  set(symbol, 40);
  void* library = dlopen(getenv("LATE_LIBRARY"), RTLD_NOW);
  auto* add_in_late = reinterpret_cast<int (*)(int)>(dlsym(library, "add_in_late"));
  EXPECT_EQ(add_in_late(2), 40);
  EXPECT_EQ(value_of<int>(symbol), 42);

  gantry_symbol_handle its_own = {};
  EXPECT_OK(gantry_symbol_by_name(DEVICE, "only_in_late", &its_own));
  EXPECT_EQ(value_of<int>(its_own), 77);
  dlclose(library);
  EXPECT_EQ(add_in_program(0), 42);
  EXPECT_FAILS(gantry_symbol_get(its_own, nullptr, nullptr), INVALID_HANDLE, "has been unloaded");
}

static void copies_stay_right_while_images_take_turns() {
  gantry_symbol_handle symbol = symbol_at(&everywhere);
  set(symbol, 0);
  // No kernel touches this one, but where the other moves between images, it does too.
  gantry_symbol_handle bystander = symbol_at(&carried_along);
  auto count_up = [&] {
    const int before = value_of<int>(bystander);
    set(bystander, before + 1);
    return before;
  };
  const int rounds = scaled(200, 10);
#pragma omp parallel for num_threads(3) schedule(static, 1)
  for (int thread = 0; thread < 3; thread++) {
    for (int round = 0, last = -1; round < rounds; round++) {
      int seen = 0;
      if (thread == 0) {
        seen = count_up();
      } else {
#pragma omp critical
        seen = thread == 1 ? add_in_program(1) : add_in_linked(1);
      }
      EXPECT(seen > last);
      last = seen;
    }
  }
  EXPECT_EQ(value_of<int>(symbol), 2 * rounds);
  EXPECT_EQ(value_of<int>(bystander), rounds);
}

static void address_and_size() {
  void* address = nullptr;
  size_t bytes = 0;
  EXPECT_OK(gantry_symbol_get(symbol_at(table), &address, &bytes));
  EXPECT_EQ(bytes, sizeof table);
  EXPECT_EQ(address, device_address(table));
}

static void copies_with_an_offset() {
  gantry_symbol_handle symbol = symbol_at(table);
  const long written[2] = {98, 99};
  EXPECT_OK(gantry_symbol_write(symbol, 4 * sizeof(long), written, sizeof written));
#pragma omp target
  table[3] = table[2] + table[5];
  long read[2] = {};
  EXPECT_OK(gantry_symbol_read(symbol, 2 * sizeof(long), read, sizeof read));
  EXPECT(read[0] == 12 && read[1] == 111);
  EXPECT_OK(gantry_symbol_read(symbol, sizeof table, nullptr, 0));
}

static void a_copy_past_the_end_is_refused() {
  gantry_symbol_handle symbol = symbol_at(table);
  long buffer[7] = {};
  EXPECT_FAILS(gantry_symbol_write(symbol, 0, buffer, sizeof buffer), INVALID_ARGUMENT,
               "'table': 56 bytes at offset 0 go past its end: it has 48 bytes");
  EXPECT_FAILS(gantry_symbol_read(symbol, 41, buffer, 8), INVALID_ARGUMENT, "past its end");
  EXPECT_FAILS(gantry_symbol_read(symbol, SIZE_MAX, buffer, 2), INVALID_ARGUMENT, "past its end");
  EXPECT_FAILS(gantry_symbol_write(symbol, 8, buffer, SIZE_MAX), INVALID_ARGUMENT, "past its end");
  EXPECT_FAILS(gantry_symbol_write(symbol, 0, nullptr, 8), INVALID_ARGUMENT, "`from` is null");
  EXPECT_EQ(value_of<long>(symbol), 10);
}

static void names_in_both_spellings() {
  gantry_symbol_handle symbol = {};
  for (const char* name : {"physics::gravity", "_ZN7physics7gravityE", " physics :: gravity"}) {
    EXPECT_OK(gantry_symbol_by_name(DEVICE, name, &symbol));
    EXPECT_EQ(symbol.id, symbol_at(&physics::gravity).id);
  }
  EXPECT_NEAR(value_of<double>(symbol), 9.5, 0);
#pragma omp target
  physics::Scale<float, 2>::value *= 2;
  EXPECT_OK(gantry_symbol_by_name(DEVICE, "physics::Scale<float,2>::value", &symbol));
  EXPECT_NEAR(value_of<float>(symbol), 4, 0);
  EXPECT_OK(gantry_symbol_by_name(DEVICE, "everywhere", &symbol));
  EXPECT_OK(gantry_symbol_by_name(DEVICE, "only_in_archived", &symbol));
  EXPECT_EQ(value_of<int>(symbol), 77);
}

static void each_device_has_its_own() {
  SKIP_IF(omp_get_num_devices() < 2, "there is one device");
  set(symbol_at(&everywhere, 0), 5);
  set(symbol_at(&everywhere, 1), 6);
  EXPECT_EQ(value_of<int>(symbol_at(&everywhere, 0)), 5);
  EXPECT_EQ(value_of<int>(symbol_at(&everywhere, 1)), 6);
}

static void a_constant_is_only_read() {
  gantry_symbol_handle symbol = symbol_at(&limit);
  EXPECT_EQ(value_of<int>(symbol), 9);
  EXPECT_FAILS(gantry_symbol_write(symbol, 0, &limit, sizeof limit), INVALID_ARGUMENT, "const");
}

static void failed_lookups_say_why() {
  gantry_symbol_handle symbol = {123};
  EXPECT_FAILS(gantry_symbol_by_name(DEVICE, "tabel", &symbol), NOT_FOUND,
               "called 'tabel'; the nearest are 'table'");
  EXPECT_FAILS(gantry_symbol_by_name(DEVICE, "gravity", &symbol), NOT_FOUND,
               "are '_ZN7physics7gravityE' (physics::gravity)");
  EXPECT_FAILS(gantry_symbol_by_name(DEVICE, "a\nb", &symbol), NOT_FOUND, "'a\\x0ab'");
  EXPECT_FAILS(gantry_symbol_by_address(DEVICE, &host_only, &symbol), NOT_FOUND, "declare target");
  EXPECT_FAILS(gantry_symbol_by_address(DEVICE, &table[2], &symbol), INVALID_ARGUMENT,
               "16 bytes into 'table'");
  EXPECT_FAILS(gantry_symbol_by_address(DEVICE, linked_array, &symbol), UNSUPPORTED, "`link`");
  EXPECT_FAILS(gantry_symbol_by_name(DEVICE, "linked_array", &symbol), UNSUPPORTED, "`link`");
  EXPECT_FAILS(gantry_symbol_by_name(HOST, "table", &symbol), INVALID_ARGUMENT, "the host");
  EXPECT_FAILS(gantry_symbol_by_name(999, "table", &symbol), INVALID_ARGUMENT, "number 999");
  EXPECT_FAILS(gantry_symbol_by_name(DEVICE, nullptr, &symbol), INVALID_ARGUMENT, "`name` is null");
  EXPECT_FAILS(gantry_symbol_get({}, nullptr, nullptr), INVALID_HANDLE, "was never made");
  EXPECT_EQ(symbol.id, 123);
}

int main(int argc, char** argv) {
  CASE(a_write_before_any_kernel_reaches_every_file);
  CASE(a_later_library_starts_from_the_live_value);
  CASE(copies_stay_right_while_images_take_turns);
  CASE(address_and_size);
  CASE(copies_with_an_offset);
  CASE(a_copy_past_the_end_is_refused);
  CASE(names_in_both_spellings);
  CASE(each_device_has_its_own);
  CASE(a_constant_is_only_read);
  CASE(failed_lookups_say_why);
  return finish();
}

#endif
