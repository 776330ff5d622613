// How a kernel calls a function of the host's. Both sides include this file.
//
// The request is a record in the ring of an OutputBuffer: the words of a HostCall, then the bytes
// of the argument. The answer comes through HostAnswers, which follows the ring.
#pragma once

#include <stdint.h>

namespace gantry::device {

struct HostCall {
  // It stands where a printf has the length of its format, and no stray write is likely to make it.
  static constexpr uint64_t kSignature = 0xC411'7E57'9B3D'A6F1;

  uint64_t signature;
  uint64_t function;
  uint64_t number;
  uint64_t argument_bytes;
};

// All zero at first. Calls are numbered as they begin, and take turns at the slots.
struct HostAnswers {
  static constexpr uint64_t kSlots = 64;

  struct Slot {
    uint64_t collected;  // how many answers the device has taken from here
    uint64_t given;      // how many the host has put here
    uint64_t result;
  };

  static constexpr uint64_t turn_of(uint64_t number) { return number / kSlots; }
  Slot& slot_of(uint64_t number) { return slots[number % kSlots]; }

  Slot slots[kSlots];
};

}  // namespace gantry::device
