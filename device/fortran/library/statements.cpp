// Output statements and STOP, which the host runs. A statement's handle is the host's number for
// it.
#include "device/fortran/library/derived_types.h"
#include "device/interface/fortran_output.h"

namespace gantry::device::fortran {
namespace {

using Statement = struct OpaqueStatement*;

uint64_t number_of(Statement statement) {
  return reinterpret_cast<uint64_t>(statement);
}

Statement new_statement() {
  return reinterpret_cast<Statement>(__tgt_fortran_begin());
}

// An error shows only at the statement's end, so compiled code is always told to go on.
bool send(Statement statement, FortranItem item, const void* data = nullptr, uint64_t bytes = 0) {
  __tgt_fortran_add(number_of(statement), __builtin_bit_cast(uint64_t, item), data, bytes);
  return true;
}

Statement begin_on_unit(FortranItem::Kind kind, int unit) {
  Statement statement = new_statement();
  send(statement, {kind, 0, unit});
  return statement;
}

bool send_values(Statement statement, Type type, int64_t each, const void* first,
                 int64_t count = 1) {
  const FortranItem item = {FortranItem::kValues, static_cast<uint16_t>(type),
                            static_cast<int32_t>(each)};
  // The host could not count strings of no length.
  const int64_t items = each == 0 || count == 0 ? count : 1;
  for (int64_t i = 0; i < items; ++i) {
    send(statement, item, first, each * count);
  }
  return true;
}

template <class T>
bool send_scalar(Statement statement, Type type, T value) {
  return send(statement, {FortranItem::kValues, static_cast<uint16_t>(type), sizeof value}, &value,
              sizeof value);
}

constexpr const char* kDefinedOutput = "a kernel cannot print with a defined output procedure";

void require_plain_output(const DerivedType* type) {
  require(type == nullptr || (type->special_procedure_bits & DerivedType::kHasFormattedWrite) == 0,
          kDefinedOutput);
}

[[noreturn]] void stop(FortranItem item, const char* text, uint64_t length, bool is_error,
                       bool is_quiet) {
  item.detail = (is_error ? FortranItem::kIsError : 0) | (is_quiet ? FortranItem::kIsQuiet : 0);
  Statement statement = new_statement();
  send(statement, item, text, length);
  __tgt_fortran_end(number_of(statement), true);
  // The host answers only if the program has no Fortran library that it can call.
  _FortranAReportFatalUserError(is_error ? "ERROR STOP" : "STOP", nullptr, 0);
}

}  // namespace

extern "C" {

Statement _FortranAioBeginExternalListOutput(int unit, File, Line) {
  return begin_on_unit(FortranItem::kListDirected, unit);
}

Statement _FortranAioBeginFlush(int unit, File, Line) {
  return begin_on_unit(FortranItem::kFlush, unit);
}

// The host names the place if it finds a fault in the format.
Statement _FortranAioBeginExternalFormattedOutput(const char* format, uint64_t length,
                                                  const Descriptor* format_array, int unit,
                                                  File file, Line line) {
  Statement statement = new_statement();
  if (file != nullptr) {
    send(statement, {FortranItem::kSource, 0, line}, file, __builtin_strlen(file) + 1);
  }
  const FortranItem item = {FortranItem::kFormatted, 0, unit};
  if (format_array == nullptr) {
    send(statement, item, format, length);
  } else {
    char* joined = packed_copy(*format_array);
    send(statement, item, joined, format_array->count() * format_array->element_bytes);
    free(joined);
  }
  return statement;
}

// For a unit whose kind is wider than the default.
int _FortranAioCheckUnitNumberInRange64(int64_t unit, bool, char*, uint64_t, File, Line) {
  require(unit == static_cast<int32_t>(unit), "the number of a Fortran unit is out of range");
  return 0;
}

void _FortranAioEnableHandlers(Statement statement, bool has_status, bool has_error_label, bool,
                               bool, bool) {
  if (has_status || has_error_label) {
    send(statement, {FortranItem::kHandler});
  }
}

#define GANTRY_SPECIFIER(Name)                                                        \
  bool _FortranAioSet##Name(Statement statement, const char* text, uint64_t length) { \
    return send(statement, {FortranItem::k##Name}, text, length);                     \
  }
GANTRY_SPECIFIER(Advance)
GANTRY_SPECIFIER(Decimal)
GANTRY_SPECIFIER(Delim)
GANTRY_SPECIFIER(Round)
GANTRY_SPECIFIER(Sign)

#define GANTRY_OUTPUT(Name, T, type)                           \
  bool _FortranAioOutput##Name(Statement statement, T value) { \
    return send_scalar(statement, Type::type, value);          \
  }
GANTRY_OUTPUT(Integer8, int8_t, kInteger1)
GANTRY_OUTPUT(Integer16, int16_t, kInteger2)
GANTRY_OUTPUT(Integer32, int32_t, kInteger4)
GANTRY_OUTPUT(Integer64, int64_t, kInteger8)
#ifndef __SPIRV__
GANTRY_OUTPUT(Integer128, __int128, kInteger16)
#endif
GANTRY_OUTPUT(Real32, float, kReal4)
GANTRY_OUTPUT(Real64, double, kReal8)
GANTRY_OUTPUT(Logical, bool, kLogical1)

bool _FortranAioOutputComplex32(Statement statement, float real, float imaginary) {
  return send_scalar(statement, Type::kComplex4, Complex<float>{real, imaginary});
}

bool _FortranAioOutputComplex64(Statement statement, double real, double imaginary) {
  return send_scalar(statement, Type::kComplex8, Complex<double>{real, imaginary});
}

bool _FortranAioOutputAscii(Statement statement, const char* text, uint64_t length) {
  return send_values(statement, Type::kCharacter1, length, text);
}

[[gnu::noinline]] bool _FortranAioOutputDescriptor(Statement statement, const Descriptor& values) {
  const int64_t count = values.count();
  int64_t run = 1;  // of elements that lie side by side
  for (int i = 0; i < values.rank && values.is_contiguous(i + 1); ++i) {
    run *= values.extent(i);
  }
  for (int64_t i = 0; i < count; i += run) {
    send_values(statement, values.type, values.element_bytes, values.element(i), run);
  }
  return true;
}

// The table is of the defined output procedures that are in scope, and starts with their number.
[[gnu::noinline]] bool _FortranAioOutputDerivedType(Statement statement, const Descriptor& values,
                                                    const uint64_t* table) {
  require(table == nullptr || *table == 0, kDefinedOutput);
  require_plain_output(values.derived());
  auto send_component = [&](const Component& component, char* address, const Objects&) -> Objects {
    if (const DerivedType* type = component.derived.get()) {
      require_plain_output(type);
      return {address, component.count(), type};
    }
    send_values(statement, type_of(component.category, component.kind), component.element_bytes(),
                address, component.count());
    return {};
  };
  for (int64_t i = 0, count = values.count(); i < count; ++i) {
    walk({values.element(i), 1, values.derived()}, send_component);
  }
  return true;
}

int _FortranAioEndIoStatement(Statement statement) {
  return __tgt_fortran_end(number_of(statement), true);
}

// The link calls this instead where nothing reads the status.
int __gantry_end_statement_without_status(Statement statement) {
  return __tgt_fortran_end(number_of(statement), false);
}

// CALL FLUSH. With no unit it means all of them, and the host has flushed each of a kernel's lines.
void _FortranAFlush(int unit) {
  if (unit != -1) {
    __gantry_end_statement_without_status(begin_on_unit(FortranItem::kFlush, unit));
  }
}

[[noreturn]] void _FortranAStopStatement(int code, bool is_error, bool is_quiet) {
  stop({FortranItem::kStopWithCode, 0, code}, nullptr, 0, is_error, is_quiet);
}

[[noreturn]] void _FortranAStopStatementText(const char* text, uint64_t length, bool is_error,
                                             bool is_quiet) {
  stop({FortranItem::kStopWithText}, text, length, is_error, is_quiet);
}

[[noreturn]] void _FortranAExit(int status) {
  _FortranAStopStatement(status, false, true);
}

}  // extern "C"
}  // namespace gantry::device::fortran
