// The objects behind the handles of gantry.h. A number is never used twice, so a stale handle is
// always noticed. A call keeps the object that it has found alive, even if another releases it.
//
// Any thread may call anything here.
#pragma once

#include <memory>

#include "support/status.h"

namespace gantry {

// A class with handles has `static constexpr HandleKind kHandleKind = {"module"}` or the like.
struct HandleKind {
  const char* noun;
};

uint64_t add_handle(const HandleKind& kind, std::shared_ptr<void> object);
Result<std::shared_ptr<void>> look_up_handle(const HandleKind& kind, uint64_t id, bool release);

template <class T>
uint64_t add_handle(std::shared_ptr<T> object) {
  return add_handle(T::kHandleKind, std::move(object));
}

template <class T>
Result<std::shared_ptr<T>> find_handle(uint64_t id) {
  GANTRY_ASSIGN(std::shared_ptr<void> object, look_up_handle(T::kHandleKind, id, false));
  return std::static_pointer_cast<T>(std::move(object));
}

// Of threads that release one handle, only one succeeds.
template <class T>
Result<std::shared_ptr<T>> release_handle(uint64_t id) {
  GANTRY_ASSIGN(std::shared_ptr<void> object, look_up_handle(T::kHandleKind, id, true));
  return std::static_pointer_cast<T>(std::move(object));
}

}  // namespace gantry
