// How a kernel's output statements and STOP reach the Fortran library of the host's program.
//
// A kernel sends a statement as a series of items, and keeps none of them. The host gathers them,
// and at the end has the program's own library run the whole statement.
#pragma once

#include <stdint.h>

namespace gantry::device {

// Bytes go with each.
struct FortranItem {
  enum Kind : uint16_t {
    // These begin a statement on the unit `number`. Only kSource may come before one.
    kListDirected,
    kFormatted,  // the bytes are the format
    kFlush,

    kSource,   // the name of the file; `number` is the line
    kHandler,  // an error is not fatal
    kValues,   // elements of `number` bytes each; `detail` is a descriptor's code for their type

    // Specifiers, with their text.
    kAdvance,
    kDecimal,
    kDelim,
    kRound,
    kSign,

    // Statements of one item. `detail` has the flags below.
    kStopWithCode,  // which is `number`
    kStopWithText,
  };
  static constexpr uint16_t kIsError = 1;
  static constexpr uint16_t kIsQuiet = 2;

  Kind kind;
  uint16_t detail;
  int32_t number;

  bool names_unit() const { return kind <= kFlush; }
  bool stops() const { return kind == kStopWithCode || kind == kStopWithText; }
};

// From a GPU, each item is a record in the ring of an OutputBuffer: this, and then the bytes.
struct FortranRecord {
  // As a HostCall's.
  static constexpr uint64_t kSignature = 0xF047'7E57'51C2'E98D;
  // The last record of a statement has this for `bytes`, and no item.
  static constexpr uint64_t kEnd = UINT64_MAX;
  // If the kernel waits for the status, it calls this "function" of the host's instead, with the
  // statement's number.
  static constexpr uint64_t kEndingCall = 1;

  uint64_t signature;
  uint64_t statement;
  FortranItem item;
  uint64_t bytes;
};

// An item that the host has gathered.
struct FortranPiece {
  FortranItem item;
  const char* data;  // aligned for any type
  uint64_t bytes;
};

// A copy of the Fortran library runs a statement, and gives what IOSTAT= would.
using FortranLibrary = int32_t (*)(const FortranPiece* pieces, uint64_t count);

// For the library in kernels, on any thread. A GPU's device runtime defines these, and
// libomptarget does for the CPU device.
extern "C" {
uint64_t __tgt_fortran_begin();
void __tgt_fortran_add(uint64_t statement, uint64_t item, const void* data, uint64_t bytes);
// Gives zero unless it waits.
int32_t __tgt_fortran_end(uint64_t statement, bool waits);
}

// For the object that gantry-flang adds to each program and shared library, on any thread.
extern "C" {
void __tgt_fortran_add_library(FortranLibrary library);
void __tgt_fortran_remove_library(FortranLibrary library);
// A thread holds a unit throughout a statement of its own. Such calls may nest.
void __tgt_fortran_hold_unit(int32_t unit, FortranLibrary library);
void __tgt_fortran_release_unit(int32_t unit);
}

}  // namespace gantry::device
