// Plugins that were built against an earlier plugin.h rely on these numbers. Lines may be added
// here, but none may change.
#include <gtest/gtest.h>

#include "gantry/plugin.h"

#define AT(field, offset) EXPECT_EQ(offsetof(Structure, field), size_t{offset})

namespace {

TEST(PluginLayout, Services) {
  using Structure = gantry_services;
  AT(size, 0);
  AT(log_level, 4);
  AT(log, 8);
  AT(setting_number, 16);
  AT(setting_text, 24);
  AT(process_ends, 32);
  AT(vendor_loads, 40);
  AT(under_loader_lock, 48);
}

TEST(PluginLayout, PoolTuning) {
  using Structure = gantry_pool_tuning;
  AT(is_given, 0);
  AT(blocks_per_slab, 4);
  AT(largest_cached_bytes, 8);
  AT(idle_bytes, 16);
}

TEST(PluginLayout, DeviceInfo) {
  using Structure = gantry_device_info;
  AT(type, 0);
  AT(features, 4);
  AT(missing_memory_kinds, 8);
  AT(name, 12);
  AT(architecture, 140);
  AT(uuid, 204);
  AT(pci_address, 268);
  AT(vendor, 284);
  AT(vendor_id, 300);
  AT(foreign_runtime, 304);
  AT(foreign_runtime_id, 320);
  AT(memory_bytes, 328);
  AT(clock_hz, 336);
  AT(compute_units, 344);
  AT(warp_size, 348);
  AT(max_threads_per_block, 352);
  AT(max_threads_per_unit, 356);
  AT(max_shared_bytes, 360);
  AT(max_blocks, 364);
  AT(max_grid_threads, 376);
  AT(max_async_copy_bytes, 384);
  AT(spin_nanoseconds, 392);
  AT(teams_per_unit, 400);
  AT(direct_copy_bytes, 408);
  AT(pools, 416);
  AT(queue_depth, 512);
  AT(max_waiting_copy_bytes, 520);
  AT(light_iterations, 528);
  AT(in_place_threads, 532);
  AT(core_clock_khz, 536);
  AT(memory_clock_khz, 540);
  AT(memory_bus_bits, 544);
  AT(registers_per_block, 548);
  AT(shared_bytes_per_unit, 552);
  AT(cache_bytes, 560);
}

TEST(PluginLayout, PointerInfo) {
  using Structure = gantry_pointer_info;
  AT(kind, 0);
  AT(device_address, 8);
  AT(bytes, 16);
}

TEST(PluginLayout, KernelAttributes) {
  using Structure = gantry_kernel_attributes;
  AT(max_threads_per_block, 0);
  AT(warp_size, 4);
  AT(registers, 8);
  AT(private_bytes, 12);
  AT(static_shared_bytes, 16);
  AT(knows_spills, 20);
  AT(spill_bytes, 24);
}

TEST(PluginLayout, Launch) {
  using Structure = gantry_launch;
  AT(kernel, 0);
  AT(blocks, 8);
  AT(threads, 20);
  AT(dynamic_shared_bytes, 32);
  AT(argument_count, 36);
  AT(argument_values, 40);
  AT(argument_sizes, 48);
}

TEST(PluginLayout, Copy) {
  using Structure = gantry_copy;
  AT(direction, 0);
  AT(to, 8);
  AT(from, 16);
  AT(bytes, 24);
  AT(source_device, 32);
}

TEST(PluginLayout, CopyRect) {
  using Structure = gantry_copy_rect;
  AT(row, 0);
  AT(rows, 40);
  AT(to_pitch, 48);
  AT(from_pitch, 56);
}

TEST(PluginLayout, PluginTable) {
  using Structure = gantry_plugin_table;
  AT(size, 0);
  AT(version, 4);
  AT(name, 8);
  AT(init, 16);
  AT(shutdown, 24);
  AT(device_info, 32);
  AT(image_match, 40);
  AT(device_open, 48);
  AT(device_close, 56);
  AT(device_limit, 64);
  AT(mem_alloc, 72);
  AT(mem_free, 80);
  AT(mem_available, 88);
  AT(host_pin, 96);
  AT(host_unpin, 104);
  AT(pointer_info, 112);
  AT(peer_enable, 120);
  AT(module_load, 128);
  AT(module_unload, 136);
  AT(module_global, 144);
  AT(kernel_get, 152);
  AT(module_phase_kernel, 160);
  AT(kernel_occupancy, 168);
  AT(queue_create, 176);
  AT(queue_destroy, 184);
  AT(queue_mark, 192);
  AT(queue_poll, 200);
  AT(queue_wait, 208);
  AT(launch, 216);
  AT(copy, 224);
  AT(copy_rect, 232);
  AT(fill, 240);
  AT(native_handle, 248);
  AT(module_build_key, 256);
  AT(module_binary, 264);
  AT(module_load_binary, 272);
  AT(device_adopt, 280);
  AT(queue_adopt, 288);
  AT(event_record, 296);
  AT(event_import, 304);
  AT(event_destroy, 312);
  AT(event_native, 320);
  AT(event_poll, 328);
  AT(queue_await, 336);
  AT(event_create, 344);
  AT(event_signal, 352);
  AT(timestamp, 360);
  AT(time_between, 368);
  AT(suggest_setting, 376);
  AT(device_bind_thread, 384);
  AT(is_in_callback, 392);
  AT(launch_timed, 400);
  AT(event_record_timed, 408);
  AT(event_time_between, 416);
  AT(prefetch, 424);
}

TEST(PluginLayout, Error) {
  using Structure = gantry_error;
  AT(code, 0);
  AT(message, 8);
}

TEST(PluginLayout, Constants) {
  EXPECT_EQ(GANTRY_PLUGIN_VERSION, 1);
  EXPECT_EQ(sizeof(gantry_pool_tuning), 24U) << "it lies in an array";
  EXPECT_EQ(sizeof(gantry_copy), 40U) << "it lies within gantry_copy_rect";
  EXPECT_EQ(GANTRY_MEMORY_KINDS, 4) << "it sizes an array within gantry_device_info";
  EXPECT_EQ(sizeof(gantry_error), 16U) << "a plugin allocates it";
  EXPECT_EQ(GANTRY_FEATURE_COMPUTES_IN_PINNED, 32);
  EXPECT_EQ(GANTRY_FEATURE_ALLOWS_RACING_READS, 64);
  EXPECT_EQ(GANTRY_FEATURE_NO_HOST_ATOMICS, 512);
  EXPECT_EQ(GANTRY_FEATURE_NAMES_FAULTS, 1024);
  EXPECT_EQ(GANTRY_MEMORY_SHARED, 3);
  EXPECT_EQ(GANTRY_DEVICE_TO_DEVICE, 2);
  EXPECT_EQ(GANTRY_ERROR_COMPILATION, 10);
  EXPECT_EQ(GANTRY_TIMESTAMPS, 8);
}

}  // namespace
