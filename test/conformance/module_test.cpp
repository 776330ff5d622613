#include <elf.h>

#include <random>

#include "test/conformance/fixture.h"

namespace gantry::conformance {
namespace {

class Modules : public Conformance {
 protected:
  // The bytes lie in a block of exactly their size, so that a sanitizer sees a read beyond them.
  uint32_t match(std::string_view bytes) const {
    std::vector<char> exact(bytes.begin(), bytes.end());
    return plugin.image_match(subject().device_index, exact.data(), exact.size());
  }

  int load_code(std::string_view bytes) const {
    std::vector<char> exact(bytes.begin(), bytes.end());
    gantry_module* module = nullptr;
    int code = code_of(plugin.module_load(device.handle(), exact.data(), exact.size(), &module));
    if (code == 0) {
      check(plugin.module_unload(module));
    }
    return code;
  }

  void run_phase(gantry_module* module, gantry_module_phase phase) const {
    gantry_kernel* kernel = nullptr;
    check(plugin.module_phase_kernel(module, phase, &kernel));
    if (kernel != nullptr) {
      launch(queue, kernel, {});
      finish(queue);
    }
  }

  bool image_is_elf() const { return image.starts_with(ELFMAG); }
};

TEST_F(Modules, OtherBytesNeitherMatchNorLoad) {
  for (std::string_view bytes : {"x", ELFMAG, "plain text, and no program", "BC\xc0\xde"}) {
    EXPECT_EQ(match(bytes), 0);
    EXPECT_EQ(load_code(bytes), GANTRY_ERROR_INVALID_IMAGE);
  }
  EXPECT_EQ(match(""), 0);
  EXPECT_EQ(load_code(image), 0);
}

TEST_F(Modules, AnImageForAnotherMachineNeitherMatchesNorLoads) {
  if (!image_is_elf()) {
    CANNOT("the image names no machine");
  }
  std::string foreign = image;
  foreign[offsetof(Elf64_Ehdr, e_machine)] = EM_SPARC;
  EXPECT_EQ(match(foreign), 0);
  EXPECT_EQ(load_code(foreign), GANTRY_ERROR_INVALID_IMAGE);
}

TEST_F(Modules, ATruncatedImageIsRefused) {
  if (!image_is_elf()) {
    CANNOT("text that is cut short may be a whole program");
  }
  for (size_t bytes = 1; bytes < image.size(); bytes += 1 + bytes / 4) {
    EXPECT_EQ(load_code(image.substr(0, bytes)), GANTRY_ERROR_INVALID_IMAGE) << bytes << " bytes";
  }
  EXPECT_EQ(load_code(image.substr(0, image.size() - 1)), GANTRY_ERROR_INVALID_IMAGE);
  EXPECT_EQ(load_code(image), 0);
}

// Any score is allowed, so the test is that each call returns, and that none changes the next.
TEST_F(Modules, MatchingSurvivesRandomDamage) {
  const uint32_t score = match(image);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must be repeatable
  for (int round = 0; round < 500; ++round) {
    std::string damaged = image;
    for (int count = 0; count < 8; ++count) {
      // An ELF file keeps its tables at either end.
      size_t depth = random() % std::min<size_t>(image.size(), 1024);
      damaged[random() % 2 == 0 ? depth : image.size() - 1 - depth] = static_cast<char>(random());
    }
    match(damaged);
  }
  EXPECT_EQ(match(image), score);
}

TEST_F(Modules, MissingNamesAreNotFound) {
  void* address = nullptr;
  size_t bytes = 0;
  gantry_kernel* kernel = nullptr;
  gantry_kernel_attributes attributes{};
  for (const char* name : {"absent", "counte", "ad", "malloc"}) {
    EXPECT_EQ(code_of(plugin.module_global(device.module(), name, &address, &bytes)),
              GANTRY_ERROR_NOT_FOUND)
        << name;
    EXPECT_EQ(code_of(plugin.kernel_get(device.module(), name, &kernel, &attributes)),
              GANTRY_ERROR_NOT_FOUND)
        << name;
  }
}

TEST_F(Modules, GlobalsHaveTheirSizesAndFirstValues) {
  void* address = nullptr;
  size_t bytes = 0;
  check(plugin.module_global(device.module(), "zeroed", &address, &bytes));
  ASSERT_EQ(bytes, 800);
  EXPECT_EQ(device.read(static_cast<uint64_t*>(address), 100), Words(100, 0));
  EXPECT_EQ(device.read(device.global("counter"), 1), Words{42});
  EXPECT_EQ(device.read(device.global("counter_address"), 1),
            Words{word(device.global("counter"))});
}

TEST_F(Modules, EachLoadHasGlobalsOfItsOwn) {
  gantry_module* first = device.new_module();
  gantry_module* second = device.new_module();
  device.write(device.global("counter", first), {1000});
  launch(queue, device.kernel("bump_counter", first), {1});
  launch(queue, device.kernel("bump_counter", second), {2});
  EXPECT_EQ(device.read(device.global("counter", first), 1), Words{1001});
  EXPECT_EQ(device.read(device.global("counter", second), 1), Words{44});
}

TEST_F(Modules, AReloadStartsAfresh) {
  for (int round = 0; round < 3; ++round) {
    gantry_module* module = nullptr;
    check(plugin.module_load(device.handle(), image.data(), image.size(), &module));
    launch(queue, device.kernel("bump_counter", module), {1});
    EXPECT_EQ(device.read(device.global("counter", module), 1), Words{43});
    check(plugin.module_unload(module));
  }
}

TEST_F(Modules, ConstructorsAndDestructorsRunOnceByPriority) {
  uint64_t* farewell = device.on_device({0});
  gantry_module* module = nullptr;
  check(plugin.module_load(device.handle(), image.data(), image.size(), &module));
  run_phase(module, GANTRY_MODULE_CONSTRUCT);
  EXPECT_EQ(device.read(device.global("constructed", module), 1), Words{12});
  device.write(device.global("farewell", module), {word(farewell)});
  run_phase(module, GANTRY_MODULE_DESTRUCT);
  check(plugin.module_unload(module));
  EXPECT_EQ(device.read(farewell, 1), Words{12});
}

TEST_F(Modules, ABinaryLoadsOnADeviceWithTheSameKey) {
  NEEDS_SLOT(module_binary);
  size_t bytes = 0;
  check(plugin.module_binary(device.module(), nullptr, &bytes));
  std::vector<char> binary(bytes);
  check(plugin.module_binary(device.module(), binary.data(), &bytes));
  ASSERT_EQ(bytes, binary.size());

  Device again(subject().device_index);
  EXPECT_STRNE(plugin.module_build_key(again.handle()), "");
  EXPECT_STREQ(plugin.module_build_key(again.handle()), plugin.module_build_key(device.handle()));
  gantry_module* module = nullptr;
  check(plugin.module_load_binary(again.handle(), image.data(), image.size(), binary.data(), bytes,
                                  &module));
  explicit_bzero(binary.data(), bytes);
  launch(again.queue(), again.kernel("bump_counter", module), {1});
  EXPECT_EQ(again.read(again.global("counter", module), 1), Words{43});
  EXPECT_EQ(code_of(plugin.module_binary(module, nullptr, &bytes)), GANTRY_ERROR_UNSUPPORTED);
  check(plugin.module_unload(module));

  EXPECT_EQ(code_of(plugin.module_load_binary(again.handle(), image.data(), image.size(),
                                              binary.data(), binary.size(), &module)),
            GANTRY_ERROR_INVALID_IMAGE);
}

TEST_F(Modules, KernelAttributesFitTheDevice) {
  gantry_kernel* kernel = nullptr;
  gantry_kernel_attributes attributes{};
  check(plugin.kernel_get(device.module(), "add", &kernel, &attributes));
  EXPECT_GT(attributes.max_threads_per_block, 0);
  EXPECT_LE(attributes.max_threads_per_block, info.max_threads_per_block);
  EXPECT_GT(attributes.warp_size, 0);
  if (runs_grids()) {
    EXPECT_GT(attributes.registers, 0);
    check(plugin.kernel_get(device.module(), "reverse", &kernel, &attributes));
    EXPECT_GE(attributes.static_shared_bytes, 1024);
  }
}

TEST_F(Modules, OccupancyFallsAsBlocksGrow) {
  NEEDS_SLOT(kernel_occupancy);
  NEEDS_GRIDS("there are no blocks");
  auto occupancy = [&](uint32_t threads, uint32_t shared_bytes) {
    uint32_t blocks = 0;
    check(plugin.kernel_occupancy(device.kernel("reverse"), threads, shared_bytes, &blocks));
    return blocks;
  };
  EXPECT_GE(occupancy(1024, 0), 1);
  EXPECT_LE(occupancy(1024, 0) * 1024, info.max_threads_per_unit);
  EXPECT_GT(occupancy(128, 0), occupancy(1024, 0));
  EXPECT_GT(occupancy(128, 0), occupancy(128, 40 * kKiB));
}

}  // namespace
}  // namespace gantry::conformance
