// The variables through which the host joins the images of a program and its libraries. The passes
// of compiler/passes/images/ add them, and libomptarget/images/ fills them in.
#pragma once

#include <string_view>

namespace gantry::compiler {

// Followed by the name of an offload entry: an address record. Its first word is the address that
// the image's code uses for that variable or `indirect` function, at first that of the image's own.
// Each further word is the address of a pointer that an initialiser may have computed from it.
constexpr std::string_view kAddressRecord = "__gantry_address_";
// Only in a library that has both such variables and destructors.
constexpr const char* kHasDestructors = "__gantry_has_destructors";

// In a library whose code other images may import: a word that identifies that code, and then the
// addresses that it uses.
constexpr const char* kExports = "__gantry_exports";
// In an image that has imported code: text, with a line for each function or kernel. That has the
// library's word in hexadecimal, a space, and the name of the entry.
constexpr const char* kImportList = "__gantry_imports";
// Followed by that word: room for a copy of the library's exports.
constexpr std::string_view kImported = "__gantry_imported_";

// On the CPU device: a Resolver, which gives the device's version of a function of any image.
constexpr const char* kResolver = "__gantry_resolver";

struct Resolver {
  const void* (*resolve)(const void* context, const void* function);
  const void* context;
};

// Followed by the name of a pointer to a table: the address and the size of the host's table.
constexpr std::string_view kHostTable = "__gantry_host_table_";

}  // namespace gantry::compiler
