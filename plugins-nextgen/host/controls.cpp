#include "plugins-nextgen/host/controls.h"

#include <optional>

#include "plugins-nextgen/host/libomp.h"

namespace gantry::host {
namespace {

struct Controls {
  int threads;
  int dynamic;
  int active_levels;
  uint32_t schedule;
  int chunk;
};

constinit thread_local std::optional<Controls> saved;

template <auto Setter, class... Values>
void save_and_set(Values... values) {
  // What is set inside a parallel region ends with it.
  if (!saved && omp_get_level() == 0) {
    Controls now = {omp_get_max_threads(), omp_get_dynamic(), omp_get_max_active_levels()};
    omp_get_schedule(&now.schedule, &now.chunk);
    saved = now;
  }
  Setter(values...);
}

}  // namespace

uintptr_t guarded_setter(std::string_view name) {
  if (name == "omp_set_num_threads") {
    return reinterpret_cast<uintptr_t>(&save_and_set<omp_set_num_threads, int>);
  }
  if (name == "omp_set_dynamic") {
    return reinterpret_cast<uintptr_t>(&save_and_set<omp_set_dynamic, int>);
  }
  if (name == "omp_set_max_active_levels") {
    return reinterpret_cast<uintptr_t>(&save_and_set<omp_set_max_active_levels, int>);
  }
  if (name == "omp_set_nested") {
    return reinterpret_cast<uintptr_t>(&save_and_set<omp_set_nested, int>);
  }
  if (name == "omp_set_schedule") {
    return reinterpret_cast<uintptr_t>(&save_and_set<omp_set_schedule, uint32_t, int>);
  }
  return 0;
}

void restore_controls() {
  if (saved) {
    omp_set_num_threads(saved->threads);
    omp_set_dynamic(saved->dynamic);
    omp_set_max_active_levels(saved->active_levels);
    omp_set_schedule(saved->schedule, saved->chunk);
    saved.reset();
  }
}

}  // namespace gantry::host
