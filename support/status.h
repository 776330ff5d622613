// How failure travels: success is a null pointer, and failure owns a code and a message.
#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>

#include "gantry/base.h"

namespace gantry {

class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(gantry_error_code code, std::string_view message);
  // Takes over what a slot of a plugin's table returned.
  explicit Status(gantry_error* error) : error_(error) {}
  Status(Status&& other) noexcept : error_(other.release()) {}
  Status& operator=(Status&& other) noexcept {
    std::swap(error_, other.error_);
    return *this;
  }
  ~Status() {
    if (error_ != nullptr) {
      std::free(error_);
    }
  }

  bool ok() const { return error_ == nullptr; }
  gantry_error_code code() const { return ok() ? GANTRY_SUCCESS : error_->code; }
  bool is(gantry_error_code code) const { return error_ != nullptr && error_->code == code; }
  std::string_view message() const { return ok() ? "" : error_->message; }

  Status clone() const;
  // The same failure, with "CONTEXT: " before its message. Success stays success.
  Status within(std::string_view context) const;
  // Hands the error over, as a slot of a plugin's table does.
  gantry_error* release() { return std::exchange(error_, nullptr); }

 private:
  gantry_error* error_ = nullptr;
};

Status format_error(gantry_error_code code, fmt::string_view format, fmt::format_args arguments);

template <class... Args>
Status error(gantry_error_code code, fmt::format_string<Args...> format, Args&&... arguments) {
  return format_error(code, format, fmt::make_format_args(arguments...));
}

// A value, or the failure that took its place.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status failure) : status_(std::move(failure)) {}

  bool ok() const { return status_.ok(); }
  const Status& status() const { return status_; }
  Status take_status() { return std::move(status_); }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): ok() is the check.
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }
  // NOLINTEND(bugprone-unchecked-optional-access)

 private:
  Status status_;
  std::optional<T> value_;
};

}  // namespace gantry

// Returns from the calling function if `expression`, a Status or a gantry_status, is a failure.
#define GANTRY_TRY(expression)                                            \
  do {                                                                    \
    if (::gantry::Status tried_{expression}; !tried_.ok()) [[unlikely]] { \
      return tried_;                                                      \
    }                                                                     \
  } while (false)

// GANTRY_ASSIGN(auto x, f()) unwraps a Result, or returns its failure from the calling function.
#define GANTRY_ASSIGN(target, expression) \
  GANTRY_ASSIGN_VIA(GANTRY_JOIN(result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define GANTRY_ASSIGN_VIA(result, target, expression) \
  auto result = (expression);                         \
  if (!result.ok()) [[unlikely]] {                    \
    return result.take_status();                      \
  }                                                   \
  target = std::move(*result)
// NOLINTEND(bugprone-macro-parentheses)

#define GANTRY_JOIN(a, b) GANTRY_JOIN_EXPANDED(a, b)
#define GANTRY_JOIN_EXPANDED(a, b) a##b
