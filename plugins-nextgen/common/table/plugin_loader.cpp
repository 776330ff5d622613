#include "plugins-nextgen/common/table/plugin_loader.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>

#include "support/log.h"
#include "support/plugin/services.h"
#include "support/settings.h"
#include "support/system/fork.h"
#include "support/system/shared_library.h"
#include "support/system/signal_mask.h"
#include "support/text.h"

namespace gantry {
namespace {

struct KnownPlugin {
  std::string_view name;
  std::vector<ImageFormat> formats;
  Plugin::Kinds kinds = Plugin::Kinds::kCards;
};

// In the order of their devices' numbers, except that CPUs come after all others. The earlier of
// two plugins gets a card that both reach.
std::vector<KnownPlugin> known_plugins() {
  return {{"amdgpu", {ImageFormat::kAmdgpu}},
          {"level_zero", {ImageFormat::kSpirv}},
          {"cuda", {ImageFormat::kCubin, ImageFormat::kPtx}},
          {"host", {ImageFormat::kCpu}, Plugin::Kinds::kCpus},
          {"opencl", {ImageFormat::kSpirv}, Plugin::Kinds::kBoth}};
}

template <class... Slots>
bool all_filled(Slots... slots) {
  return ((slots != nullptr) && ...);
}

// A plugin from an earlier Gantry has a shorter table, and the slots that it lacks stay null. The
// copy is never freed. Its address stands for the plugin, so one that is named twice has one copy.
Result<const gantry_plugin_table*> full_sized_copy(const gantry_plugin_table* given) {
  if (given == nullptr || given->version != GANTRY_PLUGIN_VERSION) {
    return error(GANTRY_ERROR_UNSUPPORTED, "it was not built for version {} of the plugin table",
                 GANTRY_PLUGIN_VERSION);
  }
  struct Copy {
    const gantry_plugin_table* original;
    const Copy* next;
    gantry_plugin_table table{};
  };
  static constinit std::atomic<const Copy*> copies = nullptr;
  for (const Copy* copy = copies; copy != nullptr; copy = copy->next) {
    if (copy->original == given) {
      return &copy->table;
    }
  }
  auto* copy = new Copy{given, copies};
  const size_t whole_slots = given->size - given->size % sizeof(void*);
  std::memcpy(&copy->table, given, std::min(whole_slots, sizeof copy->table));
  while (!copies.compare_exchange_weak(copy->next, copy)) {
  }
  return &copy->table;
}

Status validate(const gantry_plugin_table* table) {
  if (!all_filled(table->name, table->init, table->shutdown, table->device_info, table->image_match,
                  table->device_open, table->device_close, table->mem_alloc, table->mem_free,
                  table->module_load, table->module_unload, table->module_global, table->kernel_get,
                  table->module_phase_kernel, table->queue_create, table->queue_destroy,
                  table->queue_mark, table->queue_poll, table->launch, table->copy)) {
    return {GANTRY_ERROR_UNSUPPORTED, "its table leaves a required slot null"};
  }
  if (table->module_build_key != nullptr &&
      !all_filled(table->module_binary, table->module_load_binary)) {
    return {GANTRY_ERROR_UNSUPPORTED, "its table has only some of the slots for the disk cache"};
  }
  if ((table->event_record != nullptr &&
       !all_filled(table->event_import, table->event_destroy, table->event_native,
                   table->event_poll, table->queue_await)) ||
      (table->event_create != nullptr && !all_filled(table->event_signal, table->event_record)) ||
      (table->event_record_timed != nullptr &&
       !all_filled(table->event_time_between, table->event_record))) {
    return {GANTRY_ERROR_UNSUPPORTED, "its table has only some of the slots for events"};
  }
  if (table->timestamp != nullptr && table->time_between == nullptr) {
    return {GANTRY_ERROR_UNSUPPORTED, "its table has only one of the slots for timestamps"};
  }
  return {};
}

}  // namespace

Plugin::Plugin(std::string name, std::string path, std::vector<ImageFormat> formats, Kinds kinds)
    : name_(std::move(name)), path_(std::move(path)), formats_(std::move(formats)), kinds_(kinds) {}

std::vector<Plugin> Plugin::select(const std::string& directory) {
  const std::vector<KnownPlugin> known = known_plugins();
  auto ours = [&](const KnownPlugin& plugin) {
    return Plugin(std::string(plugin.name), fmt::format("{}/plugin-{}.so", directory, plugin.name),
                  plugin.formats, plugin.kinds);
  };

  std::vector<Plugin> plugins;
  for (std::string_view part : split(settings().text(Setting::kPlugins), ',')) {
    const bool is_path = part.find('/') != std::string_view::npos;
    const std::string name = is_path ? std::string(trim(part)) : to_lower(trim(part));
    if (name.empty() || std::ranges::find(plugins, name, &Plugin::name) != plugins.end()) {
      continue;
    }
    auto found = std::ranges::find(known, name, &KnownPlugin::name);
    if (!is_path && found == known.end()) {
      std::vector<std::string_view> names(known.size());
      std::ranges::transform(known, names.begin(), &KnownPlugin::name);
      log(GANTRY_LOG_WARN, "GANTRY_PLUGINS: {} is not {} or a path, and is ignored",
          in_quotes(trim(part)), join(names, ", "));
      continue;
    }
    plugins.push_back(is_path ? Plugin(name, name, {}, Kinds::kBoth) : ours(*found));
    plugins.back().requested_ = true;
  }
  if (plugins.empty()) {
    for (const KnownPlugin& plugin : known) {
      plugins.push_back(ours(plugin));
    }
  }
  return plugins;
}

bool Plugin::is_installed() const {
  return access(path_.c_str(), F_OK) == 0;
}

bool Plugin::may_run(ImageFormat format) const {
  return formats_.empty() || std::ranges::find(formats_, format) != formats_.end();
}

void Plugin::start() {
  if (!has_started()) {
    load_and_report();
    std::atomic_ref(started_).store(true, std::memory_order_release);
  }
}

void Plugin::load_and_report() {
  failure_ = load();
  if (failure_.ok()) {
    log(GANTRY_LOG_INFO, "plugin {} has {} devices", name_, devices_.size());
    for (const std::string& reason : left_out_) {
      log(GANTRY_LOG_INFO, "plugin {}: {}", name_, reason);
    }
    return;
  }
  devices_.clear();
  // Most machines lack most vendors' libraries.
  const bool expected = failure_.is(GANTRY_ERROR_UNAVAILABLE) && (table_ != nullptr || !requested_);
  log(expected ? GANTRY_LOG_INFO : GANTRY_LOG_WARN, "plugin {} is not used: {}", name_,
      failure_.message());
}

// A thread of the parent may have been writing these, so the old values are not even destroyed.
void Plugin::abandon(const Status& reason) {
  started_ = true;
  std::construct_at(&failure_, reason.clone());
  std::construct_at(&devices_);
  std::construct_at(&left_out_);
}

Status Plugin::load() {
  const ForkDelay while_starting;
  const ProgramSignalsBlocked for_vendors_threads;
  GANTRY_ASSIGN(SharedLibrary library, SharedLibrary::open(path_));
  decltype(gantry_plugin)* entry = nullptr;
  GANTRY_TRY(library.bind("gantry_plugin", entry));
  GANTRY_ASSIGN(const gantry_plugin_table* table, full_sized_copy(entry()));
  GANTRY_TRY(validate(table));
  table_ = table;
  uint32_t count = 0;
  GANTRY_TRY(table->init(plugin_services(), &count));
  devices_.resize(count);
  for (uint32_t index = 0; index < count; ++index) {
    gantry_device_info& info = devices_[index];
    GANTRY_TRY(table->device_info(index, &info));
    info.features |= info.type != GANTRY_DEVICE_CPU ? GANTRY_FEATURE_RUNS_GRIDS : 0;
  }
  while (const char* reason =
             table->left_out != nullptr ? table->left_out(left_out_.size()) : nullptr) {
    left_out_.emplace_back(reason);
  }
  return {};
}

}  // namespace gantry
