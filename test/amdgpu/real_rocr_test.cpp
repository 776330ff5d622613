// The plugin against one real release of ROCr, ROCR_LIBRARY, with every GPU hidden. This file is
// compiled with that release's headers.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include "plugins-nextgen/amdgpu/rocr.h"
#include "support/plugin/services.h"

namespace gantry::amdgpu {
namespace {

#if HSA_AMD_INTERFACE_VERSION_MINOR >= 6
constexpr bool kIsRecent = true;

static_assert(kAgentInfoMemoryAvailable == HSA_AMD_AGENT_INFO_MEMORY_AVAIL);
static_assert(kAgentInfoTimestampFrequency == HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY);
static_assert(kAgentInfoNearestCpu == HSA_AMD_AGENT_INFO_NEAREST_CPU);
static_assert(kAgentInfoMemoryProperties == HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES);
static_assert(kMemoryPropertyApuBit == HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU);
static_assert(kHardwareExceptionEvent == HSA_AMD_GPU_HW_EXCEPTION_EVENT);
static_assert(offsetof(hsa_amd_event_t, hw_exception.agent) ==
              offsetof(hsa_amd_event_t, memory_fault.agent));
static_assert(std::is_same_v<CopyEngineStatus, decltype(hsa_amd_memory_copy_engine_status)>);
static_assert(std::is_same_v<CopyOnEngine<hsa_amd_sdma_engine_id_t>,
                             decltype(hsa_amd_memory_async_copy_on_engine)>);
static_assert(std::is_same_v<std::underlying_type_t<hsa_amd_sdma_engine_id_t>, uint32_t>);
#else
constexpr bool kIsRecent = false;
#endif

TEST(RealRocr, HasAllThatThePluginNeedsAndNoDevice) {
  setenv("ROCR_VISIBLE_DEVICES", "", 1);
  // Once it is loaded, the plugin finds it by its SONAME.
  void* library = dlopen(ROCR_LIBRARY, RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  ASSERT_EQ(dlopen("libhsa-runtime64.so.1", RTLD_NOW), library);
#define REQUIRED(name) EXPECT_NE(dlsym(library, #name), nullptr) << #name;
#define OPTIONAL(name, type) EXPECT_TRUE(dlsym(library, #name) != nullptr || !kIsRecent) << #name;
#include "plugins-nextgen/amdgpu/rocr.def"

  void* plugin = dlopen(PLUGIN, RTLD_NOW);
  ASSERT_NE(plugin, nullptr) << dlerror();
  const gantry_plugin_table* table =
      reinterpret_cast<decltype(&gantry_plugin)>(dlsym(plugin, "gantry_plugin"))();
  for (int round = 0; round < 2; ++round) {
    uint32_t count = UINT32_MAX;
    Status started(table->init(plugin_services(), &count));
    if (started.ok()) {  // this machine has the driver
      EXPECT_EQ(count, 0);
      table->shutdown();
    } else {
      EXPECT_TRUE(started.is(GANTRY_ERROR_UNAVAILABLE));
      EXPECT_THAT(started.message(), testing::StartsWith("hsa_init: "));
    }
  }
}

}  // namespace
}  // namespace gantry::amdgpu
