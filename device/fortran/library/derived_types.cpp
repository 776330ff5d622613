// The life of objects of derived type, and tests of their dynamic type.
#include "device/fortran/library/derived_types.h"

namespace gantry::device::fortran {
namespace {

Descriptor& descriptor_at(char* address) {
  return *reinterpret_cast<Descriptor*>(address);
}

// Those of a component that the walk has to enter, if it is after allocatable components.
Objects owners_in(const Component& component, char* address) {
  Objects inner;
  if (component.genre == Component::kData) {
    inner = {address, component.count(), component.derived.get()};
  } else if (component.genre == Component::kAllocatable && descriptor_at(address).base != nullptr) {
    inner = objects_of(descriptor_at(address));
  }
  return owns_memory(inner.type) ? inner : Objects{};
}

void describe_as_absent(const Component& component, Descriptor& absent) {
  const bool is_derived = component.category == Category::kDerived;
  const bool is_any = is_derived && component.derived.get() == nullptr;
  absent = {nullptr,
            component.element_bytes(),
            Descriptor::kVersion,
            component.rank,
            is_any ? Type::kAny : type_of(component.category, component.kind),
            component.genre == Component::kPointer ? Attribute::kPointer : Attribute::kAllocatable,
            is_derived ? Descriptor::kHasAddendum : uint8_t{0}};
  for (int i = 0; i < absent.rank; ++i) {
    absent.dimension(i) = {1, 0, 0};
  }
  absent.set_derived(component.derived.get());
}

void initialize_procedures(const Objects& objects) {
  for (int64_t i = 0; i < objects.type->procedures.size(); ++i) {
    const ProcedureComponent& procedure = objects.type->procedures.get()[i];
    for (int64_t j = 0; j < objects.count; ++j) {
      copy_bytes(objects.base + j * objects.type->bytes + procedure.offset,
                 static_cast<const void*>(&procedure.initial_value), sizeof(void*));
    }
  }
}

bool needs_initialization(const Objects& objects) {
  return objects.type != nullptr && !objects.type->needs_no_initialization;
}

Objects initialize_component(const Component& component, char* address, const Objects&) {
  const bool is_data = component.genre == Component::kData;
  if (component.initial_value != nullptr && component.genre != Component::kAllocatable) {
    copy_bytes(address, component.initial_value,
               is_data ? component.count() * component.element_bytes()
                       : static_cast<const Descriptor*>(component.initial_value)->own_bytes());
  } else if (!is_data) {
    describe_as_absent(component, descriptor_at(address));
  } else if (const Objects inner = {address, component.count(), component.derived.get()};
             needs_initialization(inner)) {
    initialize_procedures(inner);
    return inner;
  }
  return {};
}

// Where the original's component is allocated, the clone's gets the same shape.
Objects imitate_component(const Component& component, char* address, const Objects& clones) {
  char* original = address + clones.twin_offset;
  int64_t twin_offset = clones.twin_offset;
  if (component.genre == Component::kAllocatable && descriptor_at(original).base != nullptr) {
    Descriptor& own = descriptor_at(address);
    copy_bytes(&own, original, descriptor_at(original).own_bytes());
    allocate_elements(own);
    initialize(objects_of(own));
    twin_offset = descriptor_at(original).base - own.base;
  }
  Objects inner = owners_in(component, address);
  inner.twin_offset = twin_offset;
  return inner;
}

template <class Use>
void for_each_object(const Descriptor& array, Use use) {
  for (int64_t i = 0, count = array.count(); i < count && array.base != nullptr; ++i) {
    use(Objects{array.element(i), 1, array.derived()});
  }
}

bool extends(const DerivedType* type, const DerivedType* ancestor) {
  while (type != nullptr && type != ancestor) {
    type = type->has_parent ? type->components.get()->derived.get() : nullptr;
  }
  return type != nullptr;
}

// A class(*) that is not allocated has no dynamic type.
bool has_type(const Descriptor& object) {
  return object.type != Type::kAny && (object.type != Type::kDerived || object.derived());
}

}  // namespace

[[gnu::noinline]] void initialize(const Objects& objects) {
  if (needs_initialization(objects)) {
    initialize_procedures(objects);
    walk(objects, [](auto&... arguments) { return initialize_component(arguments...); });
  }
}

[[gnu::noinline]] void duplicate_components(const Objects& objects) {
  if (!owns_memory(objects.type)) {
    return;
  }
  walk(objects, [](const Component& component, char* address, const Objects&) {
    if (component.genre == Component::kAllocatable && descriptor_at(address).base != nullptr) {
      descriptor_at(address).base = packed_copy(descriptor_at(address));
    }
    return owners_in(component, address);
  });
}

[[gnu::noinline]] void free_components(const Objects& objects) {
  if (!owns_memory(objects.type)) {
    return;
  }
  walk(objects, [](const Component& component, char* address, const Objects&) {
    Objects inner = owners_in(component, address);
    if (component.genre == Component::kAllocatable && descriptor_at(address).base != nullptr) {
      require_no_finalizer(descriptor_at(address).derived());
      inner.is_freed_after_walk = true;
      if (inner.type == nullptr) {
        free(descriptor_at(address).base);
      }
      descriptor_at(address).base = nullptr;
    }
    return inner;
  });
}

void require_no_finalizer(const DerivedType* type) {
  require(type == nullptr || type->needs_no_finalization,
          "a kernel on a GPU cannot call a FINAL procedure");
}

void deallocate(Descriptor& whole) {
  free_components(objects_of(whole));
  free(whole.base);
  whole.base = nullptr;
}

extern "C" {

void _FortranAInitialize(const Descriptor& array, File, Line) {
  for_each_object(array, [](const Objects& object) { initialize(object); });
}

// For OpenMP's private copies.
void _FortranAInitializeClone(const Descriptor& clone, const Descriptor& original, File, Line) {
  for (int64_t i = 0, count = clone.count(); i < count && owns_memory(clone.derived()); ++i) {
    char* own = clone.element(i);
    walk({own, 1, clone.derived(), false, original.element(i) - own},
         [](auto&... arguments) { return imitate_component(arguments...); });
  }
}

void _FortranADestroyWithoutFinalization(const Descriptor& array) {
  for_each_object(array, [](const Objects& object) { free_components(object); });
}

void _FortranADestroy(const Descriptor& array) {
  require_no_finalizer(array.derived());
  _FortranADestroyWithoutFinalization(array);
}

void _FortranAFinalize(const Descriptor& array, File, Line) {
  require_no_finalizer(array.derived());
}

bool _FortranAClassIs(const Descriptor& object, const DerivedType* type) {
  return extends(object.derived(), type);
}

bool _FortranASameTypeAs(const Descriptor& a, const Descriptor& b) {
  return has_type(a) && a.type == b.type &&
         (a.type != Type::kDerived || a.derived() == b.derived());
}

bool _FortranAExtendsTypeOf(const Descriptor& object, const Descriptor& mold) {
  if (!has_type(mold)) {
    return true;
  }
  return object.type == mold.type &&
         (mold.type != Type::kDerived || extends(object.derived(), mold.derived()));
}

}  // extern "C"
}  // namespace gantry::device::fortran
