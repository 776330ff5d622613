// Where a Fortran variable lies, as values that the host computes before a construct.
#pragma once

#include "compiler/flang/ir/descriptor.h"
#include "compiler/flang/ir/fir_code.h"

namespace gantry::flang {

// All its values are words. Those of an absent or unallocated variable are zero.
struct Variable {
  struct Dimension {
    Value extent;
    Value stride;  // in bytes
  };

  // `value` is an address, a descriptor, the address of a descriptor, or a string with its length.
  static Variable of(FirCode& code, Value value);
  // A component of a scalar of derived type.
  Variable component(FirCode& code, StringRef name) const;

  // Of a scalar, or of an array that is known to be contiguous.
  Value bytes(FirCode& code) const;
  // From its lowest byte to the one after its highest.
  std::pair<Value, Value> span(FirCode& code) const;
  Value descriptor_word(FirCode& code, int64_t index) const;
  int64_t descriptor_words() const { return flang::descriptor_words(std::ssize(dimensions)); }

  Type element;
  Value origin;   // the first element of the whole variable
  Value address;  // and of the part that is meant
  Value element_bytes;
  SmallVector<Dimension> dimensions;
  bool is_contiguous = true;
  bool is_assumed_size = false;

  // If it has a descriptor: its type, a pointer by which it can always be read, and its own
  // address.
  fir::BaseBoxType descriptor_type;
  Value descriptor;
  Value descriptor_address;
};

// The variable that an item of a clause names, of which flang may have taken only the address.
Value variable_of(omp::MapInfoOp item);

// The global of which `value` is the whole or a fixed part, or null.
fir::GlobalOp global_behind(Value value);

// Computes a constant, or the address of a part of a global, again at another place.
Value copy_definition(FirCode& code, Value value);

}  // namespace gantry::flang
