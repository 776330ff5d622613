#include "test/conformance/fixture.h"

#include <chrono>
#include <stdexcept>
#include <thread>

namespace gantry::conformance {
namespace {

const gantry_plugin_table& table() {
  return *subject().plugin;
}

}  // namespace

Subject& subject() {
  static Subject chosen;
  return chosen;
}

void check(gantry_status status) {
  if (Status failure(status); !failure.ok()) {
    throw std::runtime_error(std::string(failure.message()));
  }
}

int code_of(gantry_status status) {
  if (status == nullptr) {
    return 0;
  }
  Status owner(status);
  EXPECT_NE(owner.message(), "");
  return status->code;
}

Words pattern(size_t count, uint64_t seed) {
  Words words(count);
  for (size_t index = 0; index < count; ++index) {
    words[index] = (seed << 32 | (index + 1)) * 0x9e3779b97f4a7c15;
  }
  return words;
}

Device::Device(uint32_t index) {
  check(table().device_open(index, static_cast<int32_t>(index), &handle_));
  new_queue();
}

Device::~Device() {
  try {
    for (gantry_queue* each : queues_) {
      finish(each);
    }
    for (gantry_queue* each : queues_) {
      table().queue_destroy(each);
    }
    for (gantry_module* each : modules_) {
      check(table().module_unload(each));
    }
    for (auto [kind, address] : memory_) {
      check(table().mem_free(handle_, kind, address));
    }
    table().device_close(handle_);
  } catch (const std::runtime_error& failure) {
    ADD_FAILURE() << "while closing the device: " << failure.what();
  }
}

gantry_queue* Device::new_queue(uint32_t flags) {
  gantry_queue* made = nullptr;
  check(table().queue_create(handle_, flags, &made));
  return queues_.emplace_back(made);
}

uint64_t* Device::allocate(gantry_memory_kind kind, size_t words) {
  void* address = nullptr;
  check(table().mem_alloc(handle_, kind, words * 8, 8, &address));
  memory_.emplace_back(kind, address);
  return static_cast<uint64_t*>(address);
}

uint64_t* Device::pinned(const Words& contents) {
  uint64_t* address = allocate(GANTRY_MEMORY_PINNED, contents.size());
  std::memcpy(address, contents.data(), contents.size() * 8);
  return address;
}

gantry_module* Device::new_module() {
  // The plugin may not keep the image, so it gets a copy that is spoilt at once.
  std::vector<char> bytes(subject().image.begin(), subject().image.end());
  gantry_module* loaded = nullptr;
  check(table().module_load(handle_, bytes.data(), bytes.size(), &loaded));
  explicit_bzero(bytes.data(), bytes.size());
  return modules_.emplace_back(loaded);
}

gantry_kernel* Device::kernel(const char* name, gantry_module* in) {
  gantry_kernel* found = nullptr;
  gantry_kernel_attributes attributes{};
  check(table().kernel_get(in != nullptr ? in : module(), name, &found, &attributes));
  return found;
}

uint64_t* Device::global(const char* name, gantry_module* in) {
  void* address = nullptr;
  size_t bytes = 0;
  check(table().module_global(in != nullptr ? in : module(), name, &address, &bytes));
  return static_cast<uint64_t*>(address);
}

uint64_t* Device::on_device(const Words& contents) {
  uint64_t* address = allocate(GANTRY_MEMORY_DEVICE, contents.size());
  write(address, contents);
  return address;
}

void Device::write(uint64_t* address, const Words& contents) {
  await(queue(), copy(queue(), GANTRY_HOST_TO_DEVICE, address, pinned(contents),
                      contents.size() * 8, GANTRY_WORK_HOST_WAITS));
}

Words Device::read(const uint64_t* address, size_t words) {
  uint64_t* staging = pinned(Words(words, 0xdeadbeef));
  await(queue(),
        copy(queue(), GANTRY_DEVICE_TO_HOST, staging, address, words * 8, GANTRY_WORK_HOST_WAITS));
  return {staging, staging + words};
}

gantry_ticket launch(gantry_queue* queue, gantry_kernel* kernel, Words arguments, uint32_t flags,
                     const Shape& shape) {
  std::vector<void*> values;
  for (uint64_t& argument : arguments) {
    values.push_back(&argument);
  }
  std::vector<uint32_t> sizes(arguments.size(), 8);
  gantry_launch request{kernel,
                        {shape.blocks[0], shape.blocks[1], shape.blocks[2]},
                        {shape.threads[0], shape.threads[1], shape.threads[2]},
                        shape.dynamic_shared_bytes,
                        static_cast<uint32_t>(arguments.size()),
                        values.data(),
                        sizes.data()};
  gantry_ticket ticket = 0;
  check(table().launch(queue, &request, flags, &ticket));
  // The plugin must have read the values by now.
  for (uint64_t& argument : arguments) {
    argument = 0xbad;
  }
  return ticket;
}

gantry_ticket copy(gantry_queue* queue, gantry_direction direction, void* to, const void* from,
                   size_t bytes, uint32_t flags) {
  gantry_copy request{direction, to, from, bytes};
  gantry_ticket ticket = 0;
  check(table().copy(queue, &request, flags, &ticket));
  return ticket;
}

gantry_ticket mark(gantry_queue* queue, uint32_t flags) {
  gantry_ticket ticket = 0;
  check(table().queue_mark(queue, flags, &ticket));
  return ticket;
}

void await(gantry_queue* queue, gantry_ticket ticket) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  gantry_ticket completed = 0;
  for (int polls = 0; completed < ticket; ++polls) {
    if (polls > 100) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error(fmt::format("ticket {} never completed", ticket));
    }
    check(table().queue_poll(queue, &completed));
  }
}

void finish(gantry_queue* queue) {
  await(queue, mark(queue));
}

Conformance::Conformance() {
  check(plugin.device_info(subject().device_index, &info));
}

uint32_t Conformance::other_index() {
  const Subject& chosen = subject();
  for (uint32_t index = chosen.device_index + 1; index < chosen.device_count; ++index) {
    if (table().image_match(index, chosen.image.data(), chosen.image.size()) > 0) {
      return index;
    }
  }
  return chosen.device_index;
}

void Conformance::not_yet(std::string_view plugin_name, std::string reason) {
  if (plugin_name == plugin.name) {
    excuse_ = std::move(reason);
    interceptor_ = std::make_unique<testing::ScopedFakeTestPartResultReporter>(&excused_);
  }
}

void Conformance::TearDown() {
  if (interceptor_ == nullptr) {
    return;
  }
  interceptor_.reset();
  ASSERT_GT(excused_.size(), 0) << "this passes now, so it is no longer true that " << excuse_;
  GTEST_SKIP() << "not yet: " << excuse_;
}

}  // namespace gantry::conformance
