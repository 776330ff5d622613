#include "hip/shared_variables.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <sstream>

namespace gantry::hip {
namespace {

// What compiler/passes/kernels/files.cpp adds to an image.
constexpr const char* kList = "__gantry_shared_variables";
constexpr const char* kAddressSuffix = "$address";

struct User {
  const Program* program;
  void* address;
};

struct SharedVariable {
  std::shared_ptr<Program> owner;  // null if each user has a copy
  std::vector<User> users;
  bool may_be_written = false;  // by the host
};

// Libraries that have nothing to do with each other may use one name for variables of two sizes.
struct Key {
  int device;
  std::string name;
  size_t bytes;

  auto operator<=>(const Key&) const = default;
};

struct Table {
  std::mutex mutex;
  std::map<Key, SharedVariable> variables;
};

hipError_t read_list(Program& program, int device, std::string& list) {
  gantry_symbol_handle symbol{};
  size_t bytes = 0;
  if (!program.mentions(kList)) {
    return hipSuccess;
  }
  // The image for another device may be the one that has it.
  if (const hipError_t found = program.find_symbol(device, kList, symbol); found != hipSuccess) {
    return found == hipErrorInvalidSymbol ? hipSuccess : found;
  }
  HIP_TRY(gantry_symbol_get(symbol, nullptr, &bytes));
  list.resize(bytes);
  return as_hip(gantry_symbol_read(symbol, 0, list.data(), bytes));
}

// The program has been loaded since the host wrote to the variable, or began to.
hipError_t catch_up(const Key& key, void* to, const void* from) {
  gantry_stream_handle stream{};
  HIP_TRY(gantry_device_synchronize(key.device));
  HIP_TRY(gantry_device_get_default_stream(key.device, &stream));
  HIP_TRY(gantry_stream_copy(stream, to, from, key.bytes));
  return as_hip(gantry_stream_synchronize(stream));
}

hipError_t share(const std::shared_ptr<Program>& program, Key key) {
  void* address = nullptr;
  gantry_symbol_handle own{};
  gantry_symbol_handle pointer{};
  HIP_TRY(program->find_symbol(key.device, key.name, own));
  HIP_TRY(gantry_symbol_get(own, &address, &key.bytes));
  const bool has_pointer =
      program->find_symbol(key.device, key.name + kAddressSuffix, pointer) == hipSuccess;

  std::unique_lock lock(the<Table>().mutex);
  SharedVariable& variable = the<Table>().variables[key];
  void* const first = variable.users.empty() ? address : variable.users.front().address;
  if (variable.users.empty() && has_pointer) {
    variable.owner = program;
  }
  address = has_pointer ? first : address;
  if (std::ranges::count(variable.users, program.get(), &User::program) == 0) {
    variable.users.push_back({program.get(), address});
  }
  const bool is_behind = address != first && variable.may_be_written;
  lock.unlock();

  if (has_pointer) {
    return as_hip(gantry_symbol_write(pointer, 0, &address, sizeof address));
  }
  return is_behind ? catch_up(key, address, first) : hipSuccess;
}

}  // namespace

hipError_t share_variables(const std::shared_ptr<Program>& program, int device) {
  std::string list;
  HIP_TRY(read_list(*program, device, list));
  std::istringstream lines(list);
  for (std::string name; std::getline(lines, name);) {
    HIP_TRY(share(program, {device, name}));
  }
  return hipSuccess;
}

std::vector<void*> find_shared(int device, const std::string& name, size_t bytes) {
  std::scoped_lock lock(the<Table>().mutex);
  std::vector<void*> addresses;
  const auto found = the<Table>().variables.find({device, name, bytes});
  if (found != the<Table>().variables.end()) {
    SharedVariable& variable = found->second;
    variable.may_be_written = true;
    for (const User& user : variable.users) {
      if (addresses.empty() || variable.owner == nullptr) {
        addresses.push_back(user.address);
      }
    }
  }
  return addresses;
}

Sharing sharing_of(const Program& program, int device, const std::string& name, size_t bytes) {
  std::scoped_lock lock(the<Table>().mutex);
  const auto found = the<Table>().variables.find({device, name, bytes});
  if (found == the<Table>().variables.end() ||
      std::ranges::count(found->second.users, &program, &User::program) == 0) {
    return Sharing::kNone;
  }
  return found->second.owner != nullptr ? Sharing::kByPointer : Sharing::kByCopies;
}

void stop_sharing(const Program& program, std::optional<int> device) {
  // An owner that goes with its last user is unloaded after the lock is released.
  std::vector<std::shared_ptr<Program>> owners;
  std::scoped_lock lock(the<Table>().mutex);
  for (auto& [key, variable] : the<Table>().variables) {
    if (key.device == device.value_or(key.device)) {
      std::erase_if(variable.users, [&](const User& user) { return user.program == &program; });
      owners.push_back(variable.owner);
    }
  }
  std::erase_if(the<Table>().variables, [](auto& entry) { return entry.second.users.empty(); });
}

}  // namespace gantry::hip
