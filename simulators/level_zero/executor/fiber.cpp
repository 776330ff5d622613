#include "simulators/level_zero/executor/fiber.h"

#include <deque>
#include <vector>

#include "simulators/common/report.h"
#include "simulators/level_zero/abi.h"
#include "simulators/level_zero/memory/mapping.h"
#include "support/bytes.h"

// Exchanges the stack pointer, and with it the callee-saved registers, for those in `*saved`.
extern "C" void gantry_sim_switch_stack(void** saved);
asm(R"(
  .pushsection .text
  .globl gantry_sim_switch_stack
  .hidden gantry_sim_switch_stack
  .type gantry_sim_switch_stack, @function
gantry_sim_switch_stack:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
  .endr
  mov (%rdi), %rax
  mov %rsp, (%rdi)
  mov %rax, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
  .endr
  pop %rax
  jmp *%rax
  .popsection
)");

namespace gantry::sim::ze {
namespace {

constexpr size_t kSavedRegisters = 6;
constexpr size_t kUsableBytes = abi::kMaxPrivateBytes + 32 * kKiB;
// An overflow is noticed once the frame exists, so there is room for one more, and for reporting
// it. The odd amount spreads the stacks over the cache's sets.
constexpr size_t kStackBytes = 2 * kUsableBytes + 64 * kKiB + 320;
constexpr size_t kStacksPerMapping = 64;

std::vector<uint64_t>& free_stacks() {
  static auto* const kTops = new std::vector<uint64_t>;
  return *kTops;
}

void add_stacks() {
  static auto* const kMappings = new std::deque<Mapping>;
  const Mapping& mapping = kMappings->emplace_back(kStackBytes * kStacksPerMapping);
  if (mapping.empty()) {
    stop("out of memory for the stacks of work-items");
  }
  madvise(mapping.data(), mapping.size(), MADV_NOHUGEPAGE);
  for (size_t index = 1; index <= kStacksPerMapping; ++index) {
    free_stacks().push_back(as_address(mapping.data()) + index * kStackBytes);
  }
}

}  // namespace

void Fiber::start(void (*body)()) {
  if (free_stacks().empty()) {
    add_stacks();
  }
  top_ = free_stacks().back();
  bottom_ = top_ - kUsableBytes;
  free_stacks().pop_back();

  auto* words = static_cast<void**>(as_pointer(top_));
  *--words = nullptr;  // where `body` would return to
  *--words = reinterpret_cast<void*>(body);
  saved_ = words - kSavedRegisters;
}

void Fiber::release() {
  if (is_started()) {
    free_stacks().push_back(std::exchange(top_, 0));
  }
}

void Fiber::resume() {
  gantry_sim_switch_stack(&saved_);
}

void Fiber::suspend() {
  gantry_sim_switch_stack(&saved_);
}

}  // namespace gantry::sim::ze
