// The functions that loaded objects take from other objects, as the dynamic loader binds them.
//
// Any thread may call anything here, on objects that are fully loaded and that stay so meanwhile.
#pragma once

#include <span>
#include <string_view>

#include "support/system/loaded_object.h"

namespace gantry {

// Whether any object that is linked against libomptarget imports one of these.
bool any_client_imports(std::span<const std::string_view> names);
// The same for the object that contains `address`.
bool object_imports(uintptr_t address, std::span<const std::string_view> names);

struct Replacement {
  template <class Function>
  Replacement(Function* exported, Function* substitute)
      : original(reinterpret_cast<uintptr_t>(exported)),
        function(reinterpret_cast<uintptr_t>(substitute)) {}

  uintptr_t original;
  uintptr_t function;
};

// Has every object but this library call other functions in the place of these, and so will those
// that are loaded later. It stops at the first failure. The caller holds the loader's lock.
Status interpose(std::span<const Replacement> replacements);

// The objects that are bound while it lives call the other function, for good. If that cannot be
// arranged, nothing changes. Its owner holds the loader's lock.
class TemporaryReplacement {
 public:
  explicit TemporaryReplacement(Replacement replacement);
  TemporaryReplacement(const TemporaryReplacement&) = delete;
  ~TemporaryReplacement();

 private:
  void define_as(uintptr_t function) const;

  const uintptr_t original_;
  const ElfW(Sym) * const symbol_;
};

// While it lives, the one object that contains `address` calls `function` in the place of its
// import `name`. If that cannot be arranged, nothing changes.
class TemporaryImport {
 public:
  TemporaryImport(uintptr_t address, std::string_view name, uintptr_t function);
  TemporaryImport(const TemporaryImport&) = delete;
  ~TemporaryImport();

 private:
  const std::optional<LoadedObject> object_;
  uintptr_t slot_ = 0;
  uintptr_t original_ = 0;
};

}  // namespace gantry
