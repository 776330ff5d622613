// Reads the names and source lines that the compilers pass, for messages.
//
// Any thread may call anything here.
#pragma once

#include <string>

#include "libomptarget/abi/records.h"
#include "support/address_range.h"
#include "support/names.h"

namespace gantry {

// "file.c:12:3", or empty for a program built without debug information.
std::string describe_location(const abi::Ident* where);
// "a[0:n]", from a map item's name or a variable's symbol. Empty if the compiler gave none.
std::string expression_of(const char* name);
// "'a[0:n]' (80 bytes at 0x1000 to 0x1050)", or without the name if there is none.
std::string describe_variable(const char* name, AddressRange range);

}  // namespace gantry
