// The host's end of a kernel's output statements. gantry-flang links this into each program and
// shared library, since only there can that one's copy of flang's library be called. So it may use
// nothing of the C++ library.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "device/fortran/descriptor.h"
#include "device/interface/fortran_output.h"

using gantry::device::fortran::Descriptor;
using Statement = struct OpaqueStatement*;

// The link wraps the three routines that have `__real_` here.
extern "C" {
Statement __real__FortranAioBeginExternalListOutput(int unit, const char* file, int line);
Statement __real__FortranAioBeginExternalFormattedOutput(const char* format, size_t length,
                                                         const Descriptor* format_array, int unit,
                                                         const char* file, int line);
int __real__FortranAioEndIoStatement(Statement statement);
Statement _FortranAioBeginFlush(int unit, const char* file, int line);
void _FortranAioEnableHandlers(Statement statement, bool, bool, bool, bool, bool);
bool _FortranAioSetAdvance(Statement statement, const char* text, size_t length);
bool _FortranAioSetDecimal(Statement statement, const char* text, size_t length);
bool _FortranAioSetDelim(Statement statement, const char* text, size_t length);
bool _FortranAioSetRound(Statement statement, const char* text, size_t length);
bool _FortranAioSetSign(Statement statement, const char* text, size_t length);
bool _FortranAioOutputDescriptor(Statement statement, const Descriptor* values);
void _FortranAStopStatement(int code, bool is_error, bool is_quiet);
void _FortranAStopStatementText(const char* text, size_t length, bool is_error, bool is_quiet);
}

namespace gantry::device {
namespace {

void handle_errors(Statement statement) {
  _FortranAioEnableHandlers(statement, true, false, false, false, false);
}

Statement begin(const FortranPiece& first, const FortranPiece& source) {
  const int unit = first.item.number;
  if (first.item.kind == FortranItem::kFormatted) {
    return __real__FortranAioBeginExternalFormattedOutput(first.data, first.bytes, nullptr, unit,
                                                          source.data, source.item.number);
  }
  return (first.item.kind == FortranItem::kFlush
              ? _FortranAioBeginFlush
              : __real__FortranAioBeginExternalListOutput)(unit, source.data, source.item.number);
}

bool write_values(Statement statement, const FortranPiece& piece) {
  const int64_t each = piece.item.number;
  const struct {
    Descriptor head;
    fortran::Dimension dimension;
  } values = {{const_cast<char*>(piece.data), each, Descriptor::kVersion, 1,
               static_cast<fortran::Type>(piece.item.detail), fortran::Attribute::kNone, 0},
              {1, each > 0 ? static_cast<int64_t>(piece.bytes) / each : 1, each}};
  return _FortranAioOutputDescriptor(statement, &values.head);
}

// False after an error.
bool go_on(Statement statement, const FortranPiece& piece) {
  switch (piece.item.kind) {
    case FortranItem::kValues:
      return write_values(statement, piece);
    case FortranItem::kAdvance:
      return _FortranAioSetAdvance(statement, piece.data, piece.bytes);
    case FortranItem::kDecimal:
      return _FortranAioSetDecimal(statement, piece.data, piece.bytes);
    case FortranItem::kDelim:
      return _FortranAioSetDelim(statement, piece.data, piece.bytes);
    case FortranItem::kRound:
      return _FortranAioSetRound(statement, piece.data, piece.bytes);
    case FortranItem::kSign:
      return _FortranAioSetSign(statement, piece.data, piece.bytes);
    case FortranItem::kHandler:
      handle_errors(statement);
      return true;
    default:
      return true;
  }
}

bool leaves_line_open(const FortranPiece& piece) {
  return piece.item.kind == FortranItem::kAdvance && piece.bytes != 0 &&
         (piece.data[0] == 'n' || piece.data[0] == 'N');
}

// The library closes its units and calls `exit`. The kernel is still running, and any other exit
// handler might wait for it, so ours comes first and ends the process.
void stop(const FortranPiece& piece) {
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        _exit(status);
      },
      nullptr);
  const bool is_error = (piece.item.detail & FortranItem::kIsError) != 0;
  const bool is_quiet = (piece.item.detail & FortranItem::kIsQuiet) != 0;
  if (piece.item.kind == FortranItem::kStopWithText) {
    _FortranAStopStatementText(piece.data, piece.bytes, is_error, is_quiet);
  }
  _FortranAStopStatement(piece.item.number, is_error, is_quiet);
}

int32_t run(const FortranPiece* pieces, uint64_t count) {
  const FortranPiece* const end = pieces + count;
  if (pieces->item.stops()) {
    stop(*pieces);
  }
  const FortranPiece source =
      pieces->item.kind == FortranItem::kSource ? *pieces++ : FortranPiece{.data = "a kernel"};
  const int unit = pieces->item.number;
  Statement statement = begin(*pieces, source);
  bool ends_line = true;
  for (++pieces; pieces != end && go_on(statement, *pieces); ++pieces) {
    ends_line = ends_line && !leaves_line_open(*pieces);
  }
  const int status = __real__FortranAioEndIoStatement(statement);
  // The text must be out before a fault of the kernel ends the program. In a pipe, a flush within
  // a line would make the library forget its column.
  if (ends_line) {
    statement = _FortranAioBeginFlush(unit, nullptr, 0);
    handle_errors(statement);
    __real__FortranAioEndIoStatement(statement);
  }
  return status;
}

// The program's own constructors and destructors may offload.
[[gnu::constructor(101)]] void add_library() {
  __tgt_fortran_add_library(run);
}

[[gnu::destructor(101)]] void remove_library() {
  __tgt_fortran_remove_library(run);
}

// A thread's own output statements that have not ended, the innermost first.
struct OpenStatement {
  Statement statement;
  int unit;
  OpenStatement* outer;
};
constinit thread_local OpenStatement* innermost = nullptr;

template <class Begin>
Statement begin_holding(int unit, Begin begin) {
  auto* open = static_cast<OpenStatement*>(std::malloc(sizeof(OpenStatement)));
  if (open == nullptr) {
    return begin();
  }
  __tgt_fortran_hold_unit(unit, run);
  *open = {begin(), unit, innermost};
  innermost = open;
  return open->statement;
}

}  // namespace

extern "C" {

Statement __wrap__FortranAioBeginExternalListOutput(int unit, const char* file, int line) {
  return begin_holding(unit,
                       [&] { return __real__FortranAioBeginExternalListOutput(unit, file, line); });
}

Statement __wrap__FortranAioBeginExternalFormattedOutput(const char* format, size_t length,
                                                         const Descriptor* format_array, int unit,
                                                         const char* file, int line) {
  return begin_holding(unit, [&] {
    return __real__FortranAioBeginExternalFormattedOutput(format, length, format_array, unit, file,
                                                          line);
  });
}

int __wrap__FortranAioEndIoStatement(Statement statement) {
  const int status = __real__FortranAioEndIoStatement(statement);
  if (OpenStatement* open = innermost; open != nullptr && open->statement == statement) {
    innermost = open->outer;
    __tgt_fortran_release_unit(open->unit);
    std::free(open);
  }
  return status;
}

}  // extern "C"
}  // namespace gantry::device
