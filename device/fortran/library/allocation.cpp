// ALLOCATE, DEALLOCATE and MOVE_ALLOC, for allocatables and for pointers.
#include "device/fortran/library/assignment.h"
#include "device/fortran/library/text.h"

namespace gantry::device::fortran {
namespace {

// As on the host.
enum Status : int {
  kSuccess = 0,
  kNotAllocated = 11,
  kAlreadyAllocated = 12,
  kOutOfMemory = 19,
  kSameAllocatable = 109,
};

// A statement's STAT= and ERRMSG=.
struct Handler {
  bool has_status;
  const Descriptor* message;

  template <size_t N>
  Status report(Status status, const char (&fault)[N]) const {
    require(has_status, fault);
    if (message != nullptr && message->base != nullptr) {
      put_element(*message, message->base, fault, N - 1);
    }
    return status;
  }
};

// ALLOCATE prepares the descriptor in several calls, and only the last finds that it is in use.
bool may_change(const Descriptor& object) {
  return object.attribute != Attribute::kAllocatable || object.base == nullptr;
}

void prepare(Descriptor& object, Type type, int64_t element_bytes, const DerivedType* derived) {
  if (may_change(object)) {
    object.base = nullptr;
    object.type = type;
    object.element_bytes = element_bytes;
    object.set_derived(derived);
  }
}

// Sizes come from the program, and their product may overflow.
bool is_too_large(const Descriptor& object) {
  int bits = 64 - __builtin_clzll(object.element_bytes | 1);
  for (int i = 0; i < object.rank; ++i) {
    bits += 63 - __builtin_clzll(object.extent(i) | 1);
  }
  constexpr int kBeyondAnyHeap = 44;
  for (int i = 0; i < object.rank; ++i) {
    bits = object.extent(i) == 0 ? 0 : bits;
  }
  return bits > kBeyondAnyHeap;
}

[[gnu::noinline]] Status allocate_object(Descriptor& object, const Descriptor* source,
                                         Handler handler) {
  if (!may_change(object)) {
    return handler.report(kAlreadyAllocated, "ALLOCATE of an object that is allocated");
  }
  object.base =
      is_too_large(object) ? nullptr : try_allocate(object.set_strides(object.element_bytes));
  if (object.base == nullptr) {
    return handler.report(
        kOutOfMemory, "the device's heap has no room for ALLOCATE; raise LIBOMPTARGET_HEAP_SIZE");
  }
  if (source == nullptr) {
    initialize(objects_of(object));
  } else {
    require(source->rank == 0 || source->count() == object.count(),
            "ALLOCATE has a SOURCE of another shape");
    construct(object, *source);
  }
  return kSuccess;
}

Status deallocate_object(Descriptor& object, Handler handler) {
  if (object.base == nullptr) {
    return handler.report(kNotAllocated, "DEALLOCATE of an object that is not allocated");
  }
  require_no_finalizer(object.derived());
  deallocate(object);
  return kSuccess;
}

// It is null for class(*).
void return_to_declared_type(Descriptor& object, const DerivedType* declared) {
  prepare(object, declared != nullptr ? Type::kDerived : Type::kAny,
          declared != nullptr ? declared->bytes : 0, declared);
}

void apply_mold(Descriptor& object, const Descriptor& mold) {
  if (may_change(object)) {
    prepare(object, mold.type, mold.element_bytes, mold.derived());
    for (int i = 0; i < object.rank && i < mold.rank; ++i) {
      object.set_extent(i, mold.extent(i), mold.dimension(i).lower_bound);
    }
  }
}

}  // namespace

#define GANTRY_ALLOCATION(Object, Intrinsic, Character, Derived)                                   \
  void _FortranA##Object##Intrinsic(Descriptor& object, int number, int kind, int, int) {          \
    const auto category = static_cast<Category>(number);                                           \
    prepare(object, type_of(category, kind), bytes_of(category, kind), nullptr);                   \
  }                                                                                                \
  void _FortranA##Object##Character(Descriptor& object, int64_t length, int kind, int, int) {      \
    prepare(object, type_of(Category::kCharacter, kind), length > 0 ? length * kind : 0, nullptr); \
  }                                                                                                \
  void _FortranA##Object##Derived(Descriptor& object, const DerivedType* type, int, int) {         \
    prepare(object, Type::kDerived, type->bytes, type);                                            \
  }                                                                                                \
  void _FortranA##Object##ApplyMold(Descriptor& object, const Descriptor& mold, int) {             \
    apply_mold(object, mold);                                                                      \
  }                                                                                                \
  void _FortranA##Object##SetBounds(Descriptor& object, int i, int64_t lower, int64_t upper) {     \
    if (may_change(object)) {                                                                      \
      object.set_extent(i, upper - lower + 1, lower);                                              \
    }                                                                                              \
  }                                                                                                \
  int _FortranA##Object##AllocateSource(Descriptor& object, const Descriptor& source,              \
                                        bool has_status, const Descriptor* message, File, Line) {  \
    return allocate_object(object, &source, {has_status, message});                                \
  }                                                                                                \
  int _FortranA##Object##Deallocate(Descriptor& object, bool has_status,                           \
                                    const Descriptor* message, File, Line) {                       \
    return deallocate_object(object, {has_status, message});                                       \
  }                                                                                                \
  int _FortranA##Object##DeallocatePolymorphic(Descriptor& object, const DerivedType* declared,    \
                                               bool has_status, const Descriptor* message, File,   \
                                               Line) {                                             \
    const Status status = deallocate_object(object, {has_status, message});                        \
    return_to_declared_type(object, declared);                                                     \
    return status;                                                                                 \
  }

extern "C" {

GANTRY_ALLOCATION(Allocatable, InitIntrinsicForAllocate, InitCharacterForAllocate,
                  InitDerivedForAllocate)
GANTRY_ALLOCATION(Pointer, NullifyIntrinsic, NullifyCharacter, NullifyDerived)

int _FortranAAllocatableAllocate(Descriptor& object, void* /*stream*/, bool has_status,
                                 const Descriptor* message, File, Line, void* /*copier*/) {
  return allocate_object(object, nullptr, {has_status, message});
}

int _FortranAPointerAllocate(Descriptor& object, bool has_status, const Descriptor* message, File,
                             Line, void* /*copier*/) {
  return allocate_object(object, nullptr, {has_status, message});
}

// `declared` is that of `from`, if it is polymorphic.
int _FortranAMoveAlloc(Descriptor& to, Descriptor& from, const DerivedType* declared,
                       bool has_status, const Descriptor* message, File, Line) {
  const Handler handler = {has_status, message};
  if (from.base != nullptr && from.base == to.base) {
    return handler.report(kSameAllocatable, "MOVE_ALLOC from an object to itself");
  }
  // `from` may be a component of `to`, so that is freed last.
  const Objects old = to.base != nullptr ? objects_of(to) : Objects{};
  require_no_finalizer(old.type);
  to.base = from.base;
  if (from.base != nullptr) {
    to.take_type(from);
    for (int i = 0; i < from.rank; ++i) {
      to.dimension(i) = from.dimension(i);
    }
    from.base = nullptr;
  }
  if (declared != nullptr) {
    return_to_declared_type(from, declared);
  }
  free_components(old);
  free(old.base);
  return kSuccess;
}

}  // extern "C"
}  // namespace gantry::device::fortran
