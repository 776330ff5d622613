// The little of `std` that NVRTC offers with no #include.
//
// It lies in another namespace, which `std` only uses. A lookup in `std` comes here if it finds
// nothing there, so a source may still include the real headers, or define these names itself.
#pragma once

namespace gantry::standard {

// After `using namespace std`, the empty pack makes these lose to the real ones.
template <class T, class... None>
__GANTRY_HOST_DEVICE constexpr __remove_reference_t(T)&& move(T&& value, None...) noexcept {
  static_assert(sizeof...(None) == 0, "the algorithm std::move needs <algorithm>");
  return static_cast<__remove_reference_t(T)&&>(value);
}

template <class T, class Value, class... None>
__GANTRY_HOST_DEVICE constexpr T&& forward(Value&& value, None...) noexcept {
  return static_cast<T&&>(value);
}

// Clang passes braces to a class outside `std` only once it has had to make such a list itself.
// It then accepts no other class, so it is made to do that only when a source names this one.
struct Example {};

template <class T>
struct Introduce {
  static constexpr auto kList = {language::If<sizeof(T*) != 0, Example>()};
  using Type = language::If<sizeof(kList) != 0, void>;
};

template <>
struct Introduce<Example> {
  using Type = void;
};

template <class T, class = typename Introduce<T>::Type>
class initializer_list {
 public:
  using value_type = T;
  using reference = const T&;
  using const_reference = const T&;
  using size_type = size_t;
  using iterator = const T*;
  using const_iterator = const T*;

  constexpr initializer_list() noexcept : first_(nullptr), size_(0) {}

  constexpr size_t size() const noexcept { return size_; }
  constexpr const T* begin() const noexcept { return first_; }
  constexpr const T* end() const noexcept { return first_ + size_; }

 private:
  const T* first_;
  size_t size_;
};

using ::ptrdiff_t;
using ::size_t;

using ::abs, ::acos, ::acosh, ::asin, ::asinh, ::atan, ::atan2, ::atanh, ::cbrt, ::ceil, ::copysign,
    ::cos, ::cosh, ::erf, ::erfc, ::exp, ::exp2, ::expm1, ::fabs, ::fdim, ::floor, ::fma, ::fmax,
    ::fmin, ::fmod, ::frexp, ::hypot, ::ilogb, ::isfinite, ::isinf, ::isnan, ::ldexp, ::lgamma,
    ::llrint, ::llround, ::log, ::log10, ::log1p, ::log2, ::logb, ::lrint, ::lround, ::modf,
    ::nearbyint, ::nextafter, ::pow, ::remainder, ::rint, ::round, ::scalbn, ::signbit, ::sin,
    ::sinh, ::sqrt, ::tan, ::tanh, ::tgamma, ::trunc;

}  // namespace gantry::standard

namespace std {
using namespace gantry::standard;
}
