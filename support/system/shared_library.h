// A library opened at run time. It is never closed: vendors' threads and exit handlers outlive any
// owner that we could give it. Any thread may use it.
#pragma once

#include <string>

#include "support/status.h"

namespace gantry {

class SharedLibrary {
 public:
  // Fails with GANTRY_ERROR_UNAVAILABLE and the loader's reason.
  static Result<SharedLibrary> open(const std::string& name);

  // Leaves `function` null if the library lacks the symbol.
  template <class Function>
  void bind_optional(const char* symbol, Function*& function) const {
    function = reinterpret_cast<Function*>(find(symbol));
  }

  template <class Function>
  Status bind(const char* symbol, Function*& function) const {
    bind_optional(symbol, function);
    return function != nullptr ? Status() : missing(symbol);
  }

 private:
  SharedLibrary(std::string name, void* handle) : name_(std::move(name)), handle_(handle) {}
  void* find(const char* symbol) const;
  Status missing(const char* symbol) const;

  std::string name_;
  void* handle_;
};

}  // namespace gantry
