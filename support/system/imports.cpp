#include "support/system/imports.h"

#include <dlfcn.h>

#include <algorithm>

#include "support/bytes.h"

namespace gantry {
namespace {

bool imports_any(const LoadedObject& object, std::span<const std::string_view> names) {
  bool found = false;
  object.for_each_import([&](std::string_view name, uintptr_t /*slot*/) {
    found = found || std::ranges::count(names, name) > 0;
  });
  return found;
}

Status rebind(const LoadedObject& object, const Replacement& replacement) {
  Status outcome;
  object.for_each_import([&](std::string_view /*name*/, uintptr_t slot) {
    if (outcome.ok() && LoadedObject::read(slot) == replacement.original) {
      outcome = object.write(slot, replacement.function);
    }
  });
  return outcome;
}

// Null if there is none.
const ElfW(Sym) * symbol_at(uintptr_t address) {
  Dl_info place{};
  void* symbol = nullptr;
  dladdr1(as_pointer(address), &place, &symbol, RTLD_DL_SYMENT);
  return static_cast<const ElfW(Sym)*>(symbol);
}

}  // namespace

TemporaryReplacement::TemporaryReplacement(Replacement replacement)
    : original_(replacement.original), symbol_(symbol_at(original_)) {
  define_as(replacement.function);
}

TemporaryReplacement::~TemporaryReplacement() {
  define_as(original_);
}

void TemporaryReplacement::define_as(uintptr_t function) const {
  if (const auto object = LoadedObject::containing(original_); object && symbol_ != nullptr) {
    std::ignore = object->redefine(*symbol_, function);
  }
}

TemporaryImport::TemporaryImport(uintptr_t address, std::string_view name, uintptr_t function)
    : object_(LoadedObject::containing(address)) {
  if (!object_) {
    return;
  }
  // The name is compared, because a slot that is bound lazily may not hold the original yet.
  object_->for_each_import([&](std::string_view imported, uintptr_t slot) {
    if (imported == name && slot_ == 0) {
      original_ = LoadedObject::read(slot);
      slot_ = object_->write(slot, function).ok() ? slot : 0;
    }
  });
}

TemporaryImport::~TemporaryImport() {
  if (object_ && slot_ != 0) {
    std::ignore = object_->write(slot_, original_);
  }
}

bool any_client_imports(std::span<const std::string_view> names) {
  return LoadedObject::any([&](const LoadedObject& object) {
    return object.needs("libomptarget.so") && imports_any(object, names);
  });
}

bool object_imports(uintptr_t address, std::span<const std::string_view> names) {
  return LoadedObject::any([&](const LoadedObject& object) {
    return object.contains(address) && imports_any(object, names);
  });
}

Status interpose(std::span<const Replacement> replacements) {
  for (const Replacement& replacement : replacements) {
    const ElfW(Sym)* symbol = symbol_at(replacement.original);
    if (symbol == nullptr) {
      return error(GANTRY_ERROR_NOT_FOUND, "no symbol is at {:#x}", replacement.original);
    }
    Status outcome;
    LoadedObject::any([&](const LoadedObject& object) {
      if (object.contains(replacement.original)) {
        outcome = object.redefine(*symbol, replacement.function);
      }
      if (outcome.ok() && !object.contains(replacement.function)) {
        outcome = rebind(object, replacement);
      }
      return !outcome.ok();
    });
    GANTRY_TRY(std::move(outcome));
  }
  return {};
}

}  // namespace gantry
