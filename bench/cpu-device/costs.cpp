// What the runtime itself costs, measured on the CPU device, where no driver hides it.
// Arguments select groups (start launch mappings mapper); none runs them all.
#include <omp.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "bench/offload.h"

struct Item {
  int key;
  int* value;
};
#pragma omp declare mapper(Item item) map(item, item.value[0 : 1])

// Runs start.c from beginning to end, and returns the number that it prints.
static long run_smallest_program(const std::string& path) {
  int ends[2];
  require(pipe(ends) == 0, "pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  char* arguments[] = {const_cast<char*>(path.c_str()), nullptr};
  pid_t child = 0;
  require(posix_spawn(&child, path.c_str(), &actions, nullptr, arguments, environ) == 0, "spawn");
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  int status = 1;
  char text[32] = {};
  require(waitpid(child, &status, 0) == child && status == 0, "start");
  require(read(ends[0], text, sizeof text - 1) > 0, "start's output");
  close(ends[0]);
  return std::atol(text);
}

static void start() {
  std::string path = std::filesystem::canonical("/proc/self/exe").replace_filename("start");
  long peak_kib = 0;
  measure("start_up", 5, [&] { peak_kib = run_smallest_program(path); });
  report("start_up_MB", peak_kib * 1024 / 1e6);
}

static void launch() {
  measure("launch_empty", 20000, [] {
#pragma omp target
    {
    }
  });

  long count = 0;
  long launches = 0;
  measure("launch_map_scalar", 20000, [&] {
    ++launches;
#pragma omp target map(tofrom : count)
    ++count;
  });
  require(count == launches, "launch_map_scalar");
}

static long resident_bytes() {
  long size = 0;
  long resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

// The growth of the whole process, so the device's copy of each item is counted too.
static void mappings() {
  constexpr int kAlive = 1000000;
  std::vector<long> items(2 * kAlive, 1);
  long* first = items.data();

  long before = resident_bytes();
  double entering = time_once([&] {
    for (int i = 0; i < kAlive; ++i) {
#pragma omp target enter data map(to : first[2 * i : 1])
    }
  });
  report("mapping_bytes", double(resident_bytes() - before) / kAlive);
  require(omp_target_is_present(first + kAlive, omp_get_default_device()), "mapping_enter");
  report("mapping_enter", entering / kAlive);

  double leaving = time_once([&] {
    for (int i = 0; i < kAlive; ++i) {
#pragma omp target exit data map(release : first[2 * i : 1])
    }
  });
  require(!omp_target_is_present(first + kAlive, omp_get_default_device()), "mapping_exit");
  report("mapping_exit", leaving / kAlive);
}

// Each row is the time for one element, so a linear cost gives equal rows.
static void mapper() {
  constexpr double kGiveUpAfter = 0.5e6;  // if the cost is quadratic, the next takes a minute
  double took = 0;
  for (int count = 1000; count <= 1000000 && took < kGiveUpAfter; count *= 10) {
    std::vector<int> values(count, 1);
    std::vector<Item> items(count);
    for (int i = 0; i < count; ++i) {
      items[i] = {i, &values[i]};
    }
    Item* list = items.data();
    took = time_once([=] {
#pragma omp target map(tofrom : list[0 : count])
      for (int i = 0; i < count; ++i) {
        *list[i].value += list[i].key;
      }
    });
    require(values.back() == count && items.back().value == &values.back(), "mapper");
    report(("mapper_each_" + std::to_string(count)).c_str(), took / count);
  }
}

int main(int argc, char** argv) {
  require_device();
  run_groups(argc, argv,
             {{"start", start}, {"launch", launch}, {"mappings", mappings}, {"mapper", mapper}});
}
