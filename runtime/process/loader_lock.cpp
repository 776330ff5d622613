#include "runtime/process/loader_lock.h"

#include <dlfcn.h>

#include <sys/single_threaded.h>
#include <tuple>

#include <utility>

#include "runtime/process/export.h"

namespace gantry {
namespace {

constinit thread_local const std::function<void()>* pending_work = nullptr;

}  // namespace

// The C library has no call that takes the lock. But dlsym holds it while it asks the resolver of
// an indirect function for its address, so the work is done there.
extern "C" void (*gantry_resolve_under_loader_lock())() {
  if (const std::function<void()>* work = std::exchange(pending_work, nullptr)) {
    (*work)();
  }
  return [] {};
}

GANTRY_EXPORT [[gnu::ifunc("gantry_resolve_under_loader_lock")]] void __tgt_under_loader_lock();

void with_loader_lock(const std::function<void()>& work) {
  // A program with one thread needs no lock. Most start their plugins then, before main, and taking
  // the lock would only block the threads that a vendor starts.
  if (__libc_single_threaded != 0) {
    work();
    return;
  }
  pending_work = &work;
  std::ignore = dlsym(RTLD_DEFAULT, "__tgt_under_loader_lock");
  // Keeps dlsym's caller here, since the caller's object decides where it searches.
  pending_work = nullptr;
}

}  // namespace gantry
