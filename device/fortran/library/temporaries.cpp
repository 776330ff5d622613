// What compiled code gathers values in: array constructors, and the saved sides of FORALL and
// WHERE.
#include "device/fortran/library/assignment.h"
#include "device/fortran/library/text.h"

namespace gantry::device::fortran {
namespace {

// Makes a block with `used` bytes in it hold at least `needed`.
void reserve(char*& block, int64_t& capacity, int64_t used, int64_t needed) {
  if (block != nullptr && needed <= capacity) {
    return;
  }
  capacity = needed > 2 * capacity ? needed : 2 * capacity;
  char* larger = allocate(capacity);
  copy_bytes(larger, block, used);
  free(block);
  block = larger;
}

// It lies in 80 bytes of the caller's. The array is already allocated if its size is known, and
// may have its final extent even if it is not.
struct ArrayConstructor {
  Descriptor* array;
  int64_t count;
  int64_t capacity;  // in bytes
  bool takes_length;

  [[gnu::noinline]] void append(const char* value, int64_t value_bytes) {
    const int64_t each = array->element_bytes;
    reserve(array->base, capacity, count * each, (count + 1) * each);
    const Objects element = {array->base + count * each, 1, array->derived()};
    put_element(*array, element.base, value, value_bytes);
    duplicate_components(element);
    if (++count > array->extent(0)) {
      array->set_extent(0, count);
    }
    array->set_strides(each);
  }
};

// Copies of descriptors, on the heap.
struct Stack {
  char* entries;
  int64_t count;
  int64_t capacity;  // in bytes

  static Stack* make() {
    auto* stack = allocate<Stack>();
    *stack = {};
    return stack;
  }

  Descriptor*& operator[](int64_t i) const { return reinterpret_cast<Descriptor**>(entries)[i]; }

  Descriptor& push(const Descriptor& descriptor) {
    reserve(entries, capacity, count * sizeof(void*), (count + 1) * sizeof(void*));
    auto* copy = allocate<Descriptor>(descriptor.own_bytes());
    copy_bytes(copy, &descriptor, descriptor.own_bytes());
    (*this)[count++] = copy;
    return *copy;
  }
};

}  // namespace

extern "C" {

void _FortranAInitArrayConstructorVector(ArrayConstructor& constructor, Descriptor& array,
                                         bool takes_length, File, Line) {
  const int64_t capacity = array.base != nullptr ? array.extent(0) * array.element_bytes : 0;
  constructor = {&array, 0, capacity, takes_length};
}

void _FortranAPushArrayConstructorValue(ArrayConstructor& constructor, const Descriptor& values) {
  if (constructor.takes_length && constructor.array->base == nullptr) {
    constructor.array->element_bytes = values.element_bytes;
  }
  for (int64_t i = 0, count = values.count(); i < count; ++i) {
    constructor.append(values.element(i), values.element_bytes);
  }
}

void _FortranAPushArrayConstructorSimpleScalar(ArrayConstructor& constructor, const char* value) {
  constructor.append(value, constructor.array->element_bytes);
}

Stack* _FortranACreateDescriptorStack(File, Line) {
  return Stack::make();
}

void _FortranAPushDescriptor(Stack& stack, const Descriptor& variable) {
  stack.push(variable);
}

void _FortranADescriptorAt(const Stack& stack, int64_t i, Descriptor& result) {
  copy_bytes(&result, stack[i], stack[i]->own_bytes());
}

void _FortranADestroyDescriptorStack(Stack* stack) {
  for (int64_t i = 0; i < stack->count; ++i) {
    free((*stack)[i]);
  }
  free(stack->entries);
  free(stack);
}

Stack* _FortranACreateValueStack(File, Line) {
  return Stack::make();
}

void _FortranAPushValue(Stack& stack, const Descriptor& value) {
  Descriptor& copy = stack.push(value);
  allocate_elements(copy);
  construct(copy, value);
}

void _FortranAValueAt(const Stack& stack, int64_t i, Descriptor& result) {
  _FortranADescriptorAt(stack, i, result);
}

void _FortranADestroyValueStack(Stack* stack) {
  for (int64_t i = 0; i < stack->count; ++i) {
    deallocate(*(*stack)[i]);
  }
  _FortranADestroyDescriptorStack(stack);
}

}  // extern "C"
}  // namespace gantry::device::fortran
