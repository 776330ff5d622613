#include "plugins-nextgen/common/output/host_call.h"

#include <atomic>
#include <bit>
#include <cstring>
#include <vector>

namespace gantry {
namespace {

using device::HostAnswers;
using device::HostCall;

constexpr size_t kCallWords = sizeof(HostCall) / sizeof(uint64_t);

HostCall call_in(std::span<const uint64_t> record) {
  HostCall call{};
  std::memcpy(&call, record.data(), sizeof call);
  return call;
}

}  // namespace

bool is_host_call(std::span<const uint64_t> record) {
  return record.size() >= kCallWords && record.front() == HostCall::kSignature &&
         call_in(record).argument_bytes <= record.subspan(kCallWords).size_bytes();
}

void answer_host_call(std::span<const uint64_t> record, HostAnswers& answers,
                      FortranRecords& fortran) {
  const HostCall call = call_in(record);
  // The function may write to its argument.
  std::vector<uint64_t> argument(record.begin() + kCallWords, record.end());
  HostAnswers::Slot& slot = answers.slot_of(call.number);
  if (call.function == device::FortranRecord::kEndingCall) {
    slot.result = argument.empty() ? 0 : fortran.end(argument.front());
  } else {
    slot.result = std::bit_cast<uint64_t (*)(void*)>(call.function)(argument.data());
  }
  std::atomic_ref(slot.given)
      .store(HostAnswers::turn_of(call.number) + 1, std::memory_order_release);
}

}  // namespace gantry
