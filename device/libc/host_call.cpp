// LLVM's extension by which a kernel calls a function of the host's, and waits for its result.
#include "device/interface/host_calls.h"
#include "device/libc/output.h"

namespace gantry::device {
namespace {

HostAnswers& host_answers() {
  OutputBuffer* buffer = __gantry_device_environment.output;
  uint64_t* ring_end = reinterpret_cast<uint64_t*>(buffer + 1) + buffer->ring_words;
  return *reinterpret_cast<HostAnswers*>(ring_end);
}

}  // namespace

extern "C" uint64_t __llvm_omp_host_call(void* function, void* argument, size_t bytes) {
  constexpr uint32_t kMicrosecondsBetweenLooks = 20;
  const uint64_t number = atomic_add<Scope::kDevice>(&device_counters().host_calls, uint64_t{1});
  const uint64_t turn = HostAnswers::turn_of(number);
  HostAnswers::Slot& slot = host_answers().slot_of(number);

  // A lane may wait for its neighbour's slot, and lanes in lockstep leave a loop together. So all
  // steps stay in one loop, which the compiler would take apart if it could see the flags.
  volatile bool is_sent = false;
  volatile bool is_answered = false;
  volatile uint64_t result = 0;
  while (!is_answered) {
    if (!is_sent && load_from_host(&slot.collected) == turn) {
      const HostCall call = {HostCall::kSignature, reinterpret_cast<uint64_t>(function), number,
                             bytes};
      send_record(&call, sizeof call, argument, bytes);
      is_sent = true;
    }
    if (load_from_host(&slot.given) == turn + 1) {
      fence(Scope::kSystem);
      result = load_from_host(&slot.result);
      fence(Scope::kSystem);
      store_to_host(&slot.collected, turn + 1);
      is_answered = true;
    } else {
      sleep_for(kMicrosecondsBetweenLooks);
    }
  }
  return result;
}

}  // namespace gantry::device
