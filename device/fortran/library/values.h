// Elements of intrinsic type, whose kind only their descriptor tells. These are pure functions.
#pragma once

#include "device/fortran/library/complex.h"
#include "device/fortran/library/memory.h"

namespace gantry::device::fortran {

enum class Category : uint8_t {
  kInteger,
  kUnsigned,
  kReal,
  kComplex,
  kCharacter,
  kLogical,
  kDerived,
};

constexpr const char* kUnknownKind = "a kernel's Fortran library lacks this type or kind";

inline int64_t bytes_of(Category category, int kind) {
  return category == Category::kComplex ? 2 * kind : kind;
}

inline Type type_of(Category category, int kind) {
  auto after = [](Type first, int steps) { return Type(static_cast<int>(first) + steps); };
  const int doublings = __builtin_ctz(kind | 32);
  switch (category) {
    case Category::kInteger:
      return after(Type::kInteger1, doublings);
    case Category::kCharacter:
      return kind == 1 ? Type::kCharacter1 : after(Type::kCharacter2, doublings - 1);
    case Category::kLogical:
      return kind == 1 ? Type::kLogical1 : after(Type::kLogical2, doublings - 1);
    case Category::kDerived:
      return Type::kDerived;
    default:
      require(category != Category::kUnsigned && (kind == 4 || kind == 8), kUnknownKind);
      return after(category == Category::kReal ? Type::kReal4 : Type::kComplex4, doublings - 2);
  }
}

inline bool is_integer(Type type) {
  return type >= Type::kInteger1 && type <= Type::kInteger8;
}

inline bool is_logical(Type type) {
  return type == Type::kLogical1 || (type >= Type::kLogical2 && type <= Type::kLogical8);
}

// Zero for any other type.
inline int character_bytes(Type type) {
  if (type == Type::kCharacter2 || type == Type::kCharacter4) {
    return type == Type::kCharacter2 ? 2 : 4;
  }
  return type == Type::kCharacter1 ? 1 : 0;
}

// These two also serve for logical values and for single characters.
inline int64_t load_integer(const char* address, int64_t bytes) {
  switch (bytes) {
    case 1:
      return *reinterpret_cast<const int8_t*>(address);
    case 2:
      return *reinterpret_cast<const int16_t*>(address);
    case 4:
      return *reinterpret_cast<const int32_t*>(address);
    default:
      require(bytes == 8, kUnknownKind);
      return *reinterpret_cast<const int64_t*>(address);
  }
}

inline void store_integer(char* address, int64_t bytes, int64_t value) {
  if (bytes == 1) {
    *address = value;
  } else if (bytes == 2) {
    *reinterpret_cast<int16_t*>(address) = value;
  } else if (bytes == 4) {
    *reinterpret_cast<int32_t*>(address) = value;
  } else {
    require(bytes == 8, kUnknownKind);
    *reinterpret_cast<int64_t*>(address) = value;
  }
}

inline int64_t integer_at(const Descriptor& array, int64_t index) {
  return load_integer(array.element(index), array.element_bytes);
}

// With no mask, everything is selected.
inline bool is_selected(const Descriptor* mask, int64_t index) {
  return mask == nullptr || integer_at(*mask, index) != 0;
}

// The library computes in six types: bool, int64_t, and the real and the complex ones. This
// converts an element of `array` to one that is at least as wide.
template <class T>
T load(const Descriptor& array, const char* address) {
  if constexpr (kIsComplex<T>) {
    using Real = decltype(T::real);
    const bool has_parts = array.type == Type::kComplex4 || array.type == Type::kComplex8;
    auto parts = [](const auto* part) { return T{Real(part[0]), Real(part[1])}; };
    if (!has_parts) {
      return {load<Real>(array, address), 0};
    }
    return array.type == Type::kComplex4 || sizeof(Real) == 4
               ? parts(reinterpret_cast<const float*>(address))
               : parts(reinterpret_cast<const Real*>(address));
  } else {
    if constexpr (__is_floating_point(T)) {
      if (array.type == Type::kReal4) {
        return *reinterpret_cast<const float*>(address);
      }
      if (array.type == Type::kReal8) {
        return *reinterpret_cast<const T*>(address);
      }
      require(is_integer(array.type), kUnknownKind);
    }
    return static_cast<T>(load_integer(address, array.element_bytes));
  }
}

// Only an integer or a logical element may differ from T in size.
template <class T>
void store(Descriptor& array, int64_t index, T value) {
  if constexpr (__is_integral(T)) {
    store_integer(array.element(index), array.element_bytes, value);
  } else {
    *reinterpret_cast<T*>(array.element(index)) = value;
  }
}

// Calls `use` with a zero of the type in which the library computes with numbers of `type`.
template <class Use>
void with_number_type(Type type, Use use) {
  if (type == Type::kReal4) {
    use(float{});
  } else if (type == Type::kReal8) {
    use(double{});
  } else if (type == Type::kComplex4) {
    use(Complex<float>{});
  } else if (type == Type::kComplex8) {
    use(Complex<double>{});
  } else {
    require(is_integer(type), kUnknownKind);
    use(int64_t{});
  }
}

}  // namespace gantry::device::fortran
