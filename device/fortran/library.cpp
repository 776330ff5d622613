// The few routines of flang's run-time library that ordinary kernels call. The rest has no GPU
// build.
#include "device/libc/failure.h"
#include "device/libc/heap.h"

namespace gantry::device {
namespace {

// As CFI_cdesc_t, in ISO_Fortran_binding.h.
struct Descriptor {
  struct Dimension {
    int64_t lower_bound;
    int64_t extent;
    int64_t stride_bytes;
  };

  static constexpr int8_t kDerivedType = 42;
  static constexpr int kMaxRank = 15;

  char* base;
  uint64_t element_bytes;
  int32_t version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute;
  uint8_t extra;
  Dimension dimensions[kMaxRank];  // only `rank` of them exist

  uint64_t count() const {
    uint64_t elements = 1;
    for (int i = 0; i < rank; ++i) {
      elements *= dimensions[i].extent;
    }
    return elements;
  }

  // A scalar is the same for every index.
  char* element(uint64_t index) const {
    char* address = base;
    for (int i = 0; i < rank; ++i) {
      address += static_cast<int64_t>(index % dimensions[i].extent) * dimensions[i].stride_bytes;
      index /= dimensions[i].extent;
    }
    return address;
  }

  bool can_take(const Descriptor& value) const {
    for (int i = 0; i < value.rank; ++i) {
      if (dimensions[i].extent != value.dimensions[i].extent) {
        return false;
      }
    }
    return base != nullptr && element_bytes == value.element_bytes && type != kDerivedType;
  }
};

// Exact, since each subtraction is of two numbers within a factor of two.
template <class Real>
Real remainder_toward_zero(Real value, Real divisor) {
  Real rest = __builtin_elementwise_abs(value);
  const Real least = __builtin_elementwise_abs(divisor);
  if (!(least > 0) || !__builtin_isfinite(rest)) {
    return __builtin_nan("");
  }
  Real step = least;
  while (step * 2 <= rest) {
    step *= 2;
  }
  for (; rest >= least; step /= 2) {
    rest -= rest >= step ? step : 0;
  }
  return __builtin_elementwise_copysign(rest, value);
}

template <class Real>
Real remainder_downward(Real value, Real divisor) {
  Real rest = remainder_toward_zero(value, divisor);
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

}  // namespace

extern "C" {

// The two sides may overlap, so the values go by way of the heap.
void _FortranAAssign(const Descriptor* to, const Descriptor* from, const char*, int32_t) {
  if (!to->can_take(*from)) {
    fail(
        "on a GPU an assignment cannot allocate, pad a string, or copy a type that needs more "
        "than its bytes");
  }
  const uint64_t count = to->count();
  const uint64_t each = to->element_bytes;
  const uint64_t values = min(from->count(), count);
  if (values * each == 0) {
    return;
  }
  auto* kept = static_cast<char*>(allocate_or_fail(values * each));
  for (uint64_t i = 0; i < values; ++i) {
    __builtin_memcpy(kept + i * each, from->element(i), each);
  }
  for (uint64_t i = 0; i < count; ++i) {
    __builtin_memcpy(to->element(i), kept + min(i, values - 1) * each, each);
  }
  release(kept, values * each);
}

float _FortranAModReal4(float value, float divisor, const char*, int32_t) {
  return remainder_toward_zero(value, divisor);
}

double _FortranAModReal8(double value, double divisor, const char*, int32_t) {
  return remainder_toward_zero(value, divisor);
}

float _FortranAModuloReal4(float value, float divisor, const char*, int32_t) {
  return remainder_downward(value, divisor);
}

double _FortranAModuloReal8(double value, double divisor, const char*, int32_t) {
  return remainder_downward(value, divisor);
}

void _FortranAStopStatement(int32_t /*code*/, bool is_error, bool /*is_quiet*/) {
  fail(is_error ? "ERROR STOP" : "STOP");
}

void _FortranAStopStatementText(const char* /*text*/, uint64_t /*length*/, bool is_error,
                                bool is_quiet) {
  _FortranAStopStatement(0, is_error, is_quiet);
}

void _FortranAReportFatalUserError(const char* message, const char*, int32_t) {
  fail(message);
}

}  // extern "C"
}  // namespace gantry::device
