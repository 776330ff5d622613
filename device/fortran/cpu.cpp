// flang compiles a region for the CPU as if for a GPU. This turns those calls into libomp's.
//
// It is linked into the CPU's image. The kernel is called once, so there is one team.
#include <cstdint>

struct Ident;

#pragma GCC visibility push(default)
extern "C" {
int omp_get_num_threads();
int omp_get_thread_num();
void __kmpc_barrier(Ident* where, int32_t thread);
void __kmpc_fork_call(Ident* where, int32_t count, void* body, ...);
int32_t __kmpc_global_thread_num(Ident* where);
void __kmpc_push_num_threads(Ident* where, int32_t thread, int32_t count);
}
#pragma GCC visibility pop

namespace gantry::device {
namespace {

// Each thread takes one run of iterations, whatever the chunk: flang 22 passes none.
template <class T>
struct FortranLoop {
  void (*body)(T iteration, void* data);
  void* data;

  void run(T first, T end) const {
    for (T i = first; i < end; ++i) {
      body(i, data);
    }
  }

  void among_both(T count, T /*team_chunk*/, T /*thread_chunk*/) const {
    const T threads = omp_get_num_threads();
    const T rank = omp_get_thread_num();
    auto start_of = [&](T thread) {
      return thread * (count / threads) + (thread < count % threads ? thread : count % threads);
    };
    run(start_of(rank), start_of(rank + 1));
  }

  // flang emits no barrier of its own here.
  void among_threads(T count, T chunk) const {
    among_both(count, 0, chunk);
    __kmpc_barrier(nullptr, __kmpc_global_thread_num(nullptr));
  }

  void among_teams(T count, T /*chunk*/) const { run(0, count); }
};

}  // namespace
}  // namespace gantry::device

#define GANTRY_LOOP_ATTRIBUTES
#include "device/fortran/loops.def"

extern "C" {

int32_t __kmpc_target_init(void* /*kernel*/, void* /*launch*/) {
  constexpr int32_t kRunUserCode = -1;
  return kRunUserCode;
}

void __kmpc_target_deinit() {}

// flang gathers a region's variables into one structure.
void __kmpc_parallel_60(Ident* where, int32_t thread, int32_t condition, int32_t threads,
                        int32_t /*binding*/, void* body, void* /*wrapper*/, void** arguments,
                        uint64_t count, int32_t /*strict*/) {
  if (condition == 0 || threads > 0) {
    __kmpc_push_num_threads(where, thread, condition == 0 ? 1 : threads);
  }
  __kmpc_fork_call(where, 1, body, count > 0 ? arguments[0] : nullptr);
}

}  // extern "C"
