// What every entry point does first, and the checks that many of them share.
#pragma once

#include <level_zero/ze_ddi.h>

#include <algorithm>
#include <optional>

#include "simulators/common/counter.h"
#include "simulators/level_zero/machine/machine.h"
#include "simulators/level_zero/rules.h"

namespace gantry::sim::ze {

// Holds the machine's lock for the length of one call, and keeps alive the objects that it names.
class Call {
 public:
  explicit Call(Counter& counter);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // Makes the machine, if this process has none of its own.
  static void start_machine();

  const char* name() const { return name_; }
  bool is_made_to_fail() const { return is_made_to_fail_; }
  bool has_machine() const { return machine_ != nullptr; }
  Machine* operator->() const { return machine_; }
  Lock& lock() { return lock_; }

  template <class T>
  T& get(const void* handle) {
    auto* object = dynamic_cast<T*>(machine_->find(as_address(handle)));
    if (object == nullptr) {
      refuse_handle(handle, T::kKind);
    }
    named_.push_back(object->shared_from_this());
    return *object;
  }

  // As get(), where the specification forbids other threads to call on the object meanwhile.
  template <class T>
  T& claim(const void* handle) {
    T& object = get<T>(handle);
    enter(object, T::kKind);
    return object;
  }

  // A device that the context includes.
  Device& device_in(const Context& context, ze_device_handle_t handle);

  // `in_use` is the rule that unfinished work on the object would break.
  template <class T>
  ze_result_t destroy(T& object, const Rule& in_use = kDestroyedInUse) {
    check_unused(object, T::kKind, in_use);
    if (object.children != 0) {
      broken(kDestroyOrder, "{}: {} objects of the {} still exist", name_, object.children,
             T::kKind);
    }
    machine_->remove(object);
    return ZE_RESULT_SUCCESS;
  }
  void check_unused(const Object& object, std::string_view kind, const Rule& rule) const;

  template <class Structure>
  void expect(const Structure* structure, ze_structure_type_t type) const {
    if (structure->stype != type) {
      broken(kStructureType, "{} was given stype {:#x}, and needs {:#x}", name_,
             static_cast<unsigned>(structure->stype), static_cast<unsigned>(type));
    }
  }

  // Checks the type of a structure that is to be filled in, and zeroes its other fields.
  template <class Structure>
  Structure& blank(Structure* structure, ze_structure_type_t type) const {
    expect(structure, type);
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the caller fills them in.
    *structure = Structure{type, structure->pNext};
    return *structure;
  }

  // Waits as the specification's timeouts say, unless `device` is lost.
  ze_result_t wait(const Device* const& device, uint64_t timeout,
                   const std::function<bool()>& is_done);

 private:
  void enter(Object& object, std::string_view kind);
  [[noreturn]] void refuse_handle(const void* handle, std::string_view kind) const;

  const char* name_;
  bool is_made_to_fail_;
  Machine* machine_;
  Lock lock_;
  std::vector<std::shared_ptr<Object>> named_;
  Object* claimed_ = nullptr;
};

template <class Handle>
ze_result_t hand_out(const Object& object, Handle* handle) {
  *handle = static_cast<Handle>(as_pointer(object.handle));
  return ZE_RESULT_SUCCESS;
}

// Answers a query that asks first for a count and then for the items, calling `fill(item, index)`.
template <class Item, class Fill>
ze_result_t enumerate(size_t available, uint32_t* count, Item* items, Fill fill) {
  bool wants_items = *count != 0 && items != nullptr;
  if (*count == 0 || *count > available) {
    *count = available;
  }
  for (uint32_t index = 0; wants_items && index < *count; ++index) {
    fill(items[index], index);
  }
  return ZE_RESULT_SUCCESS;
}

// The same for bytes.
ze_result_t give_bytes(std::string_view bytes, size_t* size, void* buffer);
ze_result_t give_text(const std::string& text, size_t* size, char* buffer);

// The structure of this type in a pNext chain, or null.
template <class Structure>
Structure* find_extension(const void* next, ze_structure_type_t type) {
  const auto* link = static_cast<const ze_base_desc_t*>(next);
  while (link != nullptr && link->stype != type) {
    link = static_cast<const ze_base_desc_t*>(link->pNext);
  }
  return static_cast<Structure*>(as_pointer(as_address(link)));
}

// The parent, or the parent's parent, that is a context.
const Context& context_of(const Object& object);

// ---- From a function of a Call to a slot of the loader's tables ---------------------------------

// For a function that looks at is_made_to_fail() itself.
constexpr ze_result_t kFailsByItself = ZE_RESULT_SUCCESS;

template <auto kFunction, ze_result_t kFailure, class = decltype(kFunction)>
struct Entry;

template <auto kFunction, ze_result_t kFailure, class... Args>
struct Entry<kFunction, kFailure, ze_result_t (*)(Call&, Args...)> {
  static auto named(const char* name) {
    static Counter counter(name, Counter::Kind::kCall);
    return +[](Args... arguments) {
      Call call(counter);
      if (!call.has_machine()) {
        return ZE_RESULT_ERROR_UNINITIALIZED;
      }
      return call.is_made_to_fail() && kFailure != kFailsByItself ? kFailure
                                                                  : kFunction(call, arguments...);
    };
  }
};

// Each file fills in the slots of the functions that it defines. They have the API's own names.
void add_device_entries(ze_dditable_t& tables);
void add_memory_entries(ze_dditable_t& tables);
void add_module_entries(ze_dditable_t& tables);
void add_kernel_entries(ze_dditable_t& tables);
void add_event_entries(ze_dditable_t& tables);
void add_list_entries(ze_dditable_t& tables);
void add_append_entries(ze_dditable_t& tables);

}  // namespace gantry::sim::ze

// `failure` is what the call returns when --fail names it.
#define GANTRY_ZE_ENTRY_FAILING(function, failure) Entry<function, failure>::named(#function)
#define GANTRY_ZE_ENTRY(function) \
  GANTRY_ZE_ENTRY_FAILING(function, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY)
