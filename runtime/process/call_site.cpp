#include "runtime/process/call_site.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>

#ifdef GANTRY_HAS_LIBBACKTRACE
#include <backtrace.h>
#endif

#include <array>
#include <map>
#include <span>

#include "runtime/process/front_end.h"
#include "runtime/process/host_objects.h"
#include "support/bytes.h"
#include "support/names.h"
#include "support/settings.h"
#include "support/system/fork.h"

namespace gantry {
namespace {

// Another library may come to lie where a closed one did, so an address alone identifies nothing.
using PlaceInObject = std::pair<std::string, uintptr_t>;

struct Source {
  std::string function;
  std::string line;
};

#ifdef GANTRY_HAS_LIBBACKTRACE
// A reader knows the objects that were loaded when it was made, and can never be freed.
backtrace_state* reader_for(const Dl_info& object, backtrace_error_callback on_error) {
  static auto* const readers = new std::map<PlaceInObject, backtrace_state*>;
  backtrace_state*& reader = (*readers)[{object.dli_fname, as_address(object.dli_fbase)}];
  if (reader == nullptr) {
    reader = backtrace_create_state(nullptr, 0, on_error, nullptr);
  }
  return reader;
}

Source look_up(const Dl_info& object, uintptr_t address) {
  auto ignore = [](void*, const char*, int) {};
  auto take_symbol = [](void* source, uintptr_t, const char* name, uintptr_t, uintptr_t) {
    static_cast<Source*>(source)->function = name != nullptr ? name : "";
  };
  // The first call names the innermost of the functions that were inlined there.
  auto take_line = [](void* argument, uintptr_t, const char* file, int line, const char* function) {
    auto& source = *static_cast<Source*>(argument);
    if (file != nullptr && line > 0) {
      source.line = fmt::format("{}:{}", file, line);
    }
    if (function != nullptr) {
      source.function = function;
    }
    return 1;
  };
  Source source;
  if (backtrace_state* reader = reader_for(object, ignore)) {
    backtrace_syminfo(reader, address, take_symbol, ignore, &source);
    backtrace_pcinfo(reader, address, take_line, ignore, &source);
  }
  return source;
}
#else
Source look_up(const Dl_info& object, uintptr_t /*address*/) {
  return {object.dli_sname != nullptr ? object.dli_sname : ""};
}
#endif

CallSite describe(const Dl_info& object, uintptr_t address) {
  const Source source = look_up(object, address);
  const std::string function = source.function.empty() ? "a function" : demangle(source.function);
  if (!source.line.empty()) {
    return {fmt::format("at {}, in {}", source.line, function), true};
  }
  return {fmt::format("in {} ({}+{:#x})", function, object.dli_fname,
                      address - as_address(object.dli_fbase))};
}

// An address inside the calling instruction, or zero.
uintptr_t find_caller() {
  const AddressRange ours = find_host_object(reinterpret_cast<uintptr_t>(&find_caller)).extent;
  std::array<void*, 32> frames;
  const int count = backtrace(frames.data(), frames.size());
  // A sanitizer puts a frame of its own before ours.
  bool reached_ours = false;
  for (void* frame : std::span(frames).first(count)) {
    const uintptr_t address = as_address(frame) - 1;
    if (ours.contains(address)) {
      reached_ours = true;
    } else if (reached_ours && !front_end::owns_code(address)) {
      return address;
    }
  }
  return 0;
}

struct KnownSites {
  const CallSite unknown = {"by code outside any library"};
  ForkSafeMutex mutex;  // guards the readers too
  std::map<PlaceInObject, CallSite> sites;
};

}  // namespace

const CallSite* checked_call_site() {
  if (!settings().is_on(Setting::kCheck)) [[likely]] {
    return nullptr;
  }
  static KnownSites& known = *new KnownSites;
  const uintptr_t address = find_caller();
  Dl_info object{};
  if (dladdr(as_pointer(address), &object) == 0) {
    return &known.unknown;
  }
  std::scoped_lock lock(known.mutex);
  const auto [site, added] =
      known.sites.try_emplace({object.dli_fname, address - as_address(object.dli_fbase)});
  if (added) {
    site->second = describe(object, address);
  }
  return &site->second;
}

}  // namespace gantry
