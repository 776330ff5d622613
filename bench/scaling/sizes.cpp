// The cost of one operation at some size and at ten times that size. A row's name ends in the size.
#include <string>

#include "bench/offload.h"

struct Item {
  int key;
  int* value;
};
#pragma omp declare mapper(Item item) map(item, item.value[0 : 1])

static std::string sized(const char* row, int size) {
  return row + ("_" + std::to_string(size));
}

// Operations on mappings that are scattered among `alive` others.
static void mappings(int alive) {
  constexpr int kScatter = 7919;  // a prime, so every mapping has its turn
  std::vector<long> storage(4 * alive);
  long* words = storage.data();
  for (int i = 0; i < alive; ++i) {
#pragma omp target enter data map(alloc : words[4 * i : 1])
  }

  int turn = 0;
  auto next_mapped = [&] {
    turn = (turn + kScatter) % alive;
    return words + 4 * turn;
  };
  measure(sized("map_among", alive).c_str(), 2000, [&] {
    [[maybe_unused]] long* between = next_mapped() + 2;
#pragma omp target enter data map(alloc : between[ : 1])
#pragma omp target exit data map(release : between[ : 1])
  });

  long* word = nullptr;
  long launches = 0;
  measure(sized("launch_among", alive).c_str(), 200, [&] {
    word = next_mapped();
    ++launches;
#pragma omp target map(word[ : 1])
    *word = launches;
  });
  require(*word == 0, "a present mapping was copied back");
#pragma omp target update from(word[ : 1])
  require(*word == launches, "launch_among");

  for (int i = 0; i < alive; ++i) {
#pragma omp target exit data map(release : words[4 * i : 1])
  }
  require(!omp_target_is_present(word, omp_get_default_device()), "a mapping outlived its release");
}

static void mapper_elements(int count) {
  std::vector<int> values(count);
  std::vector<Item> items(count);
  for (int i = 0; i < count; ++i) {
    items[i] = {i, &values[i]};
  }
  Item* list = items.data();
  int runs = 0;
  auto deep_copy = [&] {
    ++runs;
#pragma omp target teams distribute parallel for map(list[ : count])
    for (int i = 0; i < count; ++i) {
      *list[i].value += list[i].key;
    }
  };
  measure(sized("mapper_element", count).c_str(), 1, deep_copy, count);
  require(values.back() == runs * (count - 1), "mapper_element");
}

// One column of a matrix, to the device and back.
static void strided_elements(size_t count) {
  const int device = omp_get_default_device();
  const int host = omp_get_initial_device();
  const size_t shape[] = {count, 8};
  const size_t column[] = {count, 1};
  const size_t at[] = {0, 3};
  std::vector<double> matrix(count * 8, 5);
  std::vector<double> back(count * 8);
  void* copy = omp_target_alloc(matrix.size() * sizeof(double), device);
  auto round_trip = [&] {
    omp_target_memcpy_rect(copy, matrix.data(), sizeof(double), 2, column, at, at, shape, shape,
                           device, host);
    omp_target_memcpy_rect(back.data(), copy, sizeof(double), 2, column, at, at, shape, shape, host,
                           device);
  };
  measure(sized("strided_element", count).c_str(), 2, round_trip, count);
  require(back[count * 8 - 5] == 5 && back.back() == 0, "strided_element");
  omp_target_free(copy, device);
}

// The same launches, shared among the threads.
static void host_threads(int threads) {
  constexpr int kLaunches = 1000;
  constexpr int kApart = 64;
  std::vector<long> storage(threads * kApart);
  long* counts = storage.data();
  long runs = 0;
  auto launch_all = [&] {
    ++runs;
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; ++thread) {
      for (int i = 0; i < kLaunches / threads; ++i) {
#pragma omp target
        counts[thread * kApart] += 1;
      }
    }
  };
#pragma omp target data map(counts[ : threads * kApart])
  measure(sized("launch_threads", threads).c_str(), 1, launch_all, kLaunches);
  for (int thread = 0; thread < threads; ++thread) {
    require(counts[thread * kApart] == runs * kLaunches / threads, "launch_threads");
  }
}

int main() {
  require_device();
  mappings(10000);
  mappings(100000);
  mapper_elements(2000);
  mapper_elements(20000);
  strided_elements(2000);
  strided_elements(20000);
  host_threads(2);
  host_threads(20);
}
