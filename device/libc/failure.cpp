#include "device/libc/failure.h"

namespace gantry::device {
namespace {

template <size_t N>
void copy_text(char (&field)[N], const char* text) {
  size_t length = 0;
  // The loop has no bound, since Intel's compiler would unroll all of it in every kernel.
  for (size_t i = 0; text != nullptr && text[i] != '\0'; ++i) {
    if (i < N - 1) {
      field[length++] = text[i];
    }
  }
  field[length] = '\0';
}

[[noreturn, gnu::noinline, gnu::cold]] void report_and_trap(Failure::Kind kind, const char* message,
                                                            const char* file, uint32_t line,
                                                            const char* function) {
  Failure& failure = __gantry_device_environment.output->failure;
  uint32_t* state = &device_counters().failure_state;
  LaneMask lanes = active_lanes();
  if (atomic_compare_swap<Scope::kDevice, uint32_t, uint32_t>(
          state, Failure::kNone, Failure::kBeingWritten) == Failure::kNone) {
    failure.kind = kind;
    failure.block = flat_block_in_grid();
    failure.thread = flat_thread_in_block();
    failure.line = line;
    copy_text(failure.message, message);
    copy_text(failure.file, file);
    copy_text(failure.function, function);
    fence(Scope::kSystem);
    store_to_host<uint32_t>(&failure.state, Failure::kWritten);
    fence(Scope::kSystem);
    atomic_store<Scope::kDevice>(state, Failure::kWritten);
  }
  // A trap ends the whole kernel, so the other threads first wait until the message is written.
  sync_lanes(lanes);
  while (atomic_load<Scope::kDevice>(state) != Failure::kWritten) {
    pause();
  }
  trap();
}

}  // namespace

void fail(const char* message) {
  report_and_trap(Failure::kError, message, nullptr, 0, nullptr);
}

extern "C" {

// For the checks that the link adds.
[[noreturn]] void __gantry_fail(const char* message) {
  fail(message);
}

[[gnu::weak]] void __assert_fail(const char* condition, const char* file, uint32_t line,
                                 const char* function) {
  report_and_trap(Failure::kAssertion, condition, file, line, function);
}

[[gnu::weak, noreturn]] void abort() {
  fail("abort was called");
}

[[gnu::weak]] void __cxa_pure_virtual() {
  fail("a pure virtual function was called");
}

}  // extern "C"
}  // namespace gantry::device
