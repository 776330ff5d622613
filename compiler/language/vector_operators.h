// HIP's operators on float4 and its kin, which work element by element.
//
// They are templates, and a scalar takes no part in deduction, so that wherever a program has an
// operator of its own, as those written for CUDA do, that one is chosen.
#pragma once

namespace gantry {
namespace language {

// Only the vector types have members here.
template <class Vector>
struct VectorTraits {};

template <class Vector, class Scalar, int kCount>
struct Elements {
  using Type = Vector;
  using Element = Scalar;
  static constexpr int kSize = kCount;

  Scalar at[kCount];
};

#define __GANTRY_VECTOR_TRAIT(Vector, Scalar, count) \
  template <>                                        \
  struct VectorTraits<Vector> {                      \
    using Array = Elements<Vector, Scalar, count>;   \
  };

#define __GANTRY_VECTOR_TRAITS(name, Scalar) \
  __GANTRY_VECTOR_TRAIT(name##1, Scalar, 1)  \
  __GANTRY_VECTOR_TRAIT(name##2, Scalar, 2)  \
  __GANTRY_VECTOR_TRAIT(name##3, Scalar, 3)  \
  __GANTRY_VECTOR_TRAIT(name##4, Scalar, 4)

__GANTRY_FOR_EACH_ELEMENT(__GANTRY_VECTOR_TRAITS)

template <class Vector>
using ArrayOf = typename VectorTraits<Vector>::Array;

template <class Vector>
using ElementOf = typename ArrayOf<Vector>::Element;

template <class Vector, class Other = Vector>
using IfVector = IfSame<Vector, Other, typename ArrayOf<Vector>::Type>;

template <class Vector>
__GANTRY_HOST_DEVICE ArrayOf<Vector> elements(const Vector& vector) {
  return bit_cast<ArrayOf<Vector>>(vector);
}

template <class Vector>
__GANTRY_HOST_DEVICE Vector broadcast(ElementOf<Vector> scalar) {
  ArrayOf<Vector> result;
  for (ElementOf<Vector>& element : result.at) {
    element = scalar;
  }
  return bit_cast<Vector>(result);
}

template <class Vector, class Update>
__GANTRY_HOST_DEVICE Vector combine(const Vector& left, const Vector& right, Update update) {
  ArrayOf<Vector> result = elements(left);
  for (int i = 0; i < result.kSize; ++i) {
    update(result.at[i], elements(right).at[i]);
  }
  return bit_cast<Vector>(result);
}

template <class Vector>
__GANTRY_HOST_DEVICE bool are_equal(const Vector& left, const Vector& right) {
  bool equal = true;
  for (int i = 0; i < ArrayOf<Vector>::kSize; ++i) {
    equal &= elements(left).at[i] == elements(right).at[i];
  }
  return equal;
}

}  // namespace language
}  // namespace gantry

#define __GANTRY_IF_VECTOR(...) __GANTRY_HOST_DEVICE gantry::language::IfVector<__VA_ARGS__>
#define __GANTRY_ELEMENT gantry::language::ElementOf<Vector>
#define __GANTRY_COMBINE(left, right, update) \
  gantry::language::combine(left, right, [](__GANTRY_ELEMENT& a, __GANTRY_ELEMENT b) { update; })

#define __GANTRY_VECTOR_OPERATOR(op, assignment)                                                 \
  template <class Vector, class Other>                                                           \
  __GANTRY_IF_VECTOR(Vector, Other)                                                              \
  operator op(const Vector& left, const Other& right) {                                          \
    return __GANTRY_COMBINE(left, right, a assignment b);                                        \
  }                                                                                              \
  template <class Vector>                                                                        \
  __GANTRY_IF_VECTOR(Vector)                                                                     \
  operator op(const Vector& left, __GANTRY_ELEMENT right) {                                      \
    return operator op<Vector, Vector>(left, gantry::language::broadcast<Vector>(right));        \
  }                                                                                              \
  template <class Vector>                                                                        \
  __GANTRY_IF_VECTOR(Vector)                                                                     \
  operator op(__GANTRY_ELEMENT left, const Vector& right) {                                      \
    return operator op<Vector, Vector>(gantry::language::broadcast<Vector>(left), right);        \
  }                                                                                              \
  template <class Vector, class Other>                                                           \
  __GANTRY_IF_VECTOR(Vector, Other) & operator assignment(Vector& left, const Other& right) {    \
    return left = operator op<Vector, Vector>(left, right);                                      \
  }                                                                                              \
  template <class Vector>                                                                        \
  __GANTRY_IF_VECTOR(Vector) & operator assignment(Vector& left, __GANTRY_ELEMENT right) {       \
    return left = operator op<Vector, Vector>(left, gantry::language::broadcast<Vector>(right)); \
  }

__GANTRY_VECTOR_OPERATOR(+, +=)
__GANTRY_VECTOR_OPERATOR(-, -=)
__GANTRY_VECTOR_OPERATOR(*, *=)
__GANTRY_VECTOR_OPERATOR(/, /=)
__GANTRY_VECTOR_OPERATOR(%, %=)
__GANTRY_VECTOR_OPERATOR(&, &=)
__GANTRY_VECTOR_OPERATOR(|, |=)
__GANTRY_VECTOR_OPERATOR(^, ^=)
__GANTRY_VECTOR_OPERATOR(<<, <<=)
__GANTRY_VECTOR_OPERATOR(>>, >>=)

template <class Vector>
__GANTRY_IF_VECTOR(Vector)
operator-(const Vector& vector) {
  return __GANTRY_COMBINE(vector, vector, a = -b);
}

template <class Vector>
__GANTRY_IF_VECTOR(Vector)
operator~(const Vector& vector) {
  return __GANTRY_COMBINE(vector, vector, a = ~b);
}

template <class Vector, class Other, class = gantry::language::IfVector<Vector, Other>>
__GANTRY_HOST_DEVICE bool operator==(const Vector& left, const Other& right) {
  return gantry::language::are_equal(left, right);
}

template <class Vector, class Other, class = gantry::language::IfVector<Vector, Other>>
__GANTRY_HOST_DEVICE bool operator!=(const Vector& left, const Other& right) {
  return !gantry::language::are_equal(left, right);
}
