// The driver's exports: a function per table of entry points, which the loader calls.
#include <level_zero/zes_ddi.h>
#include <level_zero/zet_ddi.h>

#include <cstring>

#include "simulators/level_zero/api/lists.h"

namespace gantry::sim::ze {
namespace {

const ze_dditable_t& tables() {
  static const ze_dditable_t kTables = [] {
    ze_dditable_t filled{};
    for (auto* add :
         {add_device_entries, add_memory_entries, add_module_entries, add_kernel_entries,
          add_event_entries, add_list_entries, add_append_entries}) {
      add(filled);
    }
    return filled;
  }();
  return kTables;
}

// A loader's table is as long as its version needs, which may be shorter or longer than our
// headers'. Tables grow only at the end, and the loader has zeroed them.
template <class Table>
ze_result_t give(const Table& ours, Table* theirs) {
  for (size_t offset = 0; offset < sizeof(Table); offset += sizeof(void*)) {
    if (void* slot = read_at<void*>(as_bytes(&ours, sizeof ours), offset).value_or(nullptr)) {
      std::memcpy(reinterpret_cast<char*>(theirs) + offset, &slot, sizeof slot);
    }
  }
  return ZE_RESULT_SUCCESS;
}

}  // namespace
}  // namespace gantry::sim::ze

using gantry::sim::ze::give;
using gantry::sim::ze::tables;

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type.
#define GANTRY_ZE_TABLE(name, type)                                                         \
  ze_result_t zeGet##name##ProcAddrTable(ze_api_version_t, ze_##type##_dditable_t* table) { \
    return give(tables().name, table);                                                      \
  }

// Debian's loader refuses a driver that lacks any of these.
#define GANTRY_ZE_EMPTY_TABLE(api, name, type)                                              \
  ze_result_t api##Get##name##ProcAddrTable(ze_api_version_t, api##_##type##_dditable_t*) { \
    return ZE_RESULT_SUCCESS;                                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version,
                                          ze_command_list_dditable_t* table) {
  gantry::sim::ze::add_newer_list_entries(version, table);
  return give(tables().CommandList, table);
}

GANTRY_ZE_TABLE(Global, global)
GANTRY_ZE_TABLE(Driver, driver)
GANTRY_ZE_TABLE(Device, device)
GANTRY_ZE_TABLE(Context, context)
GANTRY_ZE_TABLE(CommandQueue, command_queue)
GANTRY_ZE_TABLE(Fence, fence)
GANTRY_ZE_TABLE(EventPool, event_pool)
GANTRY_ZE_TABLE(Event, event)
GANTRY_ZE_TABLE(Module, module)
GANTRY_ZE_TABLE(ModuleBuildLog, module_build_log)
GANTRY_ZE_TABLE(Kernel, kernel)
GANTRY_ZE_TABLE(Mem, mem)

GANTRY_ZE_EMPTY_TABLE(ze, DeviceExp, device_exp)
GANTRY_ZE_EMPTY_TABLE(ze, Image, image)
GANTRY_ZE_EMPTY_TABLE(ze, ImageExp, image_exp)
GANTRY_ZE_EMPTY_TABLE(ze, EventExp, event_exp)
GANTRY_ZE_EMPTY_TABLE(ze, KernelExp, kernel_exp)
GANTRY_ZE_EMPTY_TABLE(ze, Sampler, sampler)
GANTRY_ZE_EMPTY_TABLE(ze, PhysicalMem, physical_mem)
GANTRY_ZE_EMPTY_TABLE(ze, VirtualMem, virtual_mem)
GANTRY_ZE_EMPTY_TABLE(ze, FabricVertexExp, fabric_vertex_exp)
GANTRY_ZE_EMPTY_TABLE(ze, FabricEdgeExp, fabric_edge_exp)
GANTRY_ZE_EMPTY_TABLE(zet, Device, device)
GANTRY_ZE_EMPTY_TABLE(zet, Context, context)
GANTRY_ZE_EMPTY_TABLE(zet, CommandList, command_list)
GANTRY_ZE_EMPTY_TABLE(zet, Module, module)
GANTRY_ZE_EMPTY_TABLE(zet, Kernel, kernel)
GANTRY_ZE_EMPTY_TABLE(zet, MetricGroup, metric_group)
GANTRY_ZE_EMPTY_TABLE(zet, MetricGroupExp, metric_group_exp)
GANTRY_ZE_EMPTY_TABLE(zet, Metric, metric)
GANTRY_ZE_EMPTY_TABLE(zet, MetricStreamer, metric_streamer)
GANTRY_ZE_EMPTY_TABLE(zet, MetricQueryPool, metric_query_pool)
GANTRY_ZE_EMPTY_TABLE(zet, MetricQuery, metric_query)
GANTRY_ZE_EMPTY_TABLE(zet, TracerExp, tracer_exp)
GANTRY_ZE_EMPTY_TABLE(zet, Debug, debug)
GANTRY_ZE_EMPTY_TABLE(zes, Driver, driver)
GANTRY_ZE_EMPTY_TABLE(zes, Device, device)
GANTRY_ZE_EMPTY_TABLE(zes, Scheduler, scheduler)
GANTRY_ZE_EMPTY_TABLE(zes, PerformanceFactor, performance_factor)
GANTRY_ZE_EMPTY_TABLE(zes, Power, power)
GANTRY_ZE_EMPTY_TABLE(zes, Frequency, frequency)
GANTRY_ZE_EMPTY_TABLE(zes, Engine, engine)
GANTRY_ZE_EMPTY_TABLE(zes, Standby, standby)
GANTRY_ZE_EMPTY_TABLE(zes, Firmware, firmware)
GANTRY_ZE_EMPTY_TABLE(zes, Memory, memory)
GANTRY_ZE_EMPTY_TABLE(zes, FabricPort, fabric_port)
GANTRY_ZE_EMPTY_TABLE(zes, Temperature, temperature)
GANTRY_ZE_EMPTY_TABLE(zes, Psu, psu)
GANTRY_ZE_EMPTY_TABLE(zes, Fan, fan)
GANTRY_ZE_EMPTY_TABLE(zes, Led, led)
GANTRY_ZE_EMPTY_TABLE(zes, Ras, ras)
GANTRY_ZE_EMPTY_TABLE(zes, Diagnostics, diagnostics)
