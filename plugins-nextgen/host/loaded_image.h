// One private copy of a CPU image, loaded by the dynamic linker from memory.
//
// Immutable once loaded, so any thread may use it. Destroying it runs any destructors that are
// left, and unloads it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "support/address_range.h"
#include "support/bytes.h"
#include "support/status.h"

namespace gantry::host {

class LoadedImage {
 public:
  struct Symbol {
    void* address;
    size_t bytes;
    bool is_function;
  };

  // Runs the image's constructors.
  static Result<std::unique_ptr<LoadedImage>> load(Bytes image, int32_t device_number);
  ~LoadedImage();

  // Null unless the image itself defines the name. It lives as long as the image.
  Symbol* find(std::string_view name);
  void run_destructors() const;

 private:
  explicit LoadedImage(void* handle) : handle_(handle) {}

  void* handle_;
  AddressRange extent_;
  std::map<std::string, Symbol, std::less<>> symbols_;
};

}  // namespace gantry::host
