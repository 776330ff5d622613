// flang's tables of derived types, and a walk through the components of objects.
//
// The tables are constants of the program. Any thread may call anything here.
#pragma once

#include "device/fortran/library/values.h"

namespace gantry::device::fortran {

// A pointer in one of the tables: a descriptor, with its dimensions and any addendum.
template <class T, int kRank, bool kIsDerived = true>
struct TablePointer {
  Descriptor descriptor;
  char rest[kRank * sizeof(Dimension) + (kIsDerived ? sizeof(Descriptor::Addendum) : 0)];

  const T* get() const { return reinterpret_cast<const T*>(descriptor.base); }
  int64_t size() const { return get() != nullptr ? descriptor.extent(0) : 0; }
};

struct TableValue {
  static constexpr uint8_t kIsGiven = 2;

  uint8_t genre;
  int64_t value;
};

struct Component {
  enum Genre : uint8_t { kData = 1, kPointer, kAllocatable };

  Descriptor name;
  Genre genre;
  Category category;
  uint8_t kind;
  uint8_t rank;
  int64_t offset;
  TableValue length;
  TablePointer<DerivedType, 0> derived;
  TablePointer<TableValue, 1> length_parameters;
  TablePointer<TableValue, 2> bounds;  // the lower and the upper one of each dimension
  const void* initial_value;

  int64_t element_bytes() const;
  // Of a data component.
  int64_t count() const {
    int64_t elements = 1;
    for (int i = 0; i < rank; ++i) {
      const int64_t extent = bounds.get()[2 * i + 1].value - bounds.get()[2 * i].value + 1;
      elements *= extent > 0 ? extent : 0;
    }
    return elements;
  }
};

struct ProcedureComponent {
  Descriptor name;
  int64_t offset;
  const void* initial_value;
};

struct DerivedType {
  static constexpr uint32_t kHasFormattedWrite = 1U << 5;

  TablePointer<void, 1> bindings;
  Descriptor name;
  int64_t bytes;
  TablePointer<DerivedType, 0> uninstantiated;
  TablePointer<void, 1, false> kind_parameters;
  TablePointer<void, 1, false> length_parameters;
  TablePointer<Component, 1> components;  // in order, from the parent if there is one
  TablePointer<ProcedureComponent, 1> procedures;
  TablePointer<void, 1> special_procedures;
  uint32_t special_procedure_bits;
  bool has_parent;
  bool needs_no_initialization;
  bool needs_no_destruction;
  bool needs_no_finalization;
  bool has_no_defined_assignment;
};
static_assert(sizeof(Component) == 256 && sizeof(DerivedType) == 440);

inline int64_t Component::element_bytes() const {
  if (category == Category::kDerived) {
    return derived.get() != nullptr ? derived.get()->bytes : 0;
  }
  if (category == Category::kCharacter) {
    return length.genre == TableValue::kIsGiven ? kind * length.value : 0;
  }
  return bytes_of(category, kind);
}

// They lie side by side. With no type, there is nothing in them to visit.
struct Objects {
  char* base = nullptr;
  int64_t count = 0;
  const DerivedType* type = nullptr;
  bool is_freed_after_walk = false;
  int64_t twin_offset = 0;  // to other objects that the visitor reads in step with these
};

// Calls `visit(component, address, objects)` for each component of each object, in order, and goes
// through the Objects that it gives before the next. A type may be recursive and a kernel's stack
// is small, so the way back is kept on the heap.
template <class Visit>
void walk(const Objects& objects, Visit visit) {
  struct Level {
    Objects objects;
    Level* outer = nullptr;
    int64_t object = 0;
    int64_t component = 0;

    // Inlined, this leaves a cycle of phis on which the compiler of Intel's driver 22.43 crashes.
    [[gnu::noinline]] static Level* make() { return allocate<Level>(); }
  };
  for (Level level = {objects};;) {
    const DerivedType& type = *level.objects.type;
    if (level.object == level.objects.count) {
      if (level.objects.is_freed_after_walk) {
        free(level.objects.base);
      }
      Level* outer = level.outer;
      if (outer == nullptr) {
        return;
      }
      level = *outer;
      free(outer);
    } else if (level.component == type.components.size()) {
      level.component = 0;
      ++level.object;
    } else {
      const Component& component = type.components.get()[level.component++];
      char* address = level.objects.base + level.object * type.bytes + component.offset;
      if (const Objects inner = visit(component, address, level.objects); inner.type != nullptr) {
        Level* outer = Level::make();
        *outer = level;
        level = {inner, outer};
      }
    }
  }
}

// Whether objects of the type, which may be null, can have allocatable components.
inline bool owns_memory(const DerivedType* type) {
  return type != nullptr && !type->needs_no_destruction;
}

// Each accepts any type, or none.
void initialize(const Objects& objects);
// After a copy of their bytes, gives them allocatable components of their own.
void duplicate_components(const Objects& objects);
void free_components(const Objects& objects);
void require_no_finalizer(const DerivedType* type);

inline Objects objects_of(const Descriptor& contiguous) {
  return {contiguous.base, contiguous.count(), contiguous.derived()};
}

// With its components. It has to be allocated.
void deallocate(Descriptor& whole);

}  // namespace gantry::device::fortran
