// The registered programs that one device can run. Each is loaded when a kernel or a variable of it
// is first needed there.
//
// Any thread may call anything here. What a construct pays does not grow with the number of images.
#pragma once

#include <absl/container/btree_map.h>

#include <memory>

#include "libomptarget/abi/map_items.h"
#include "libomptarget/images/callee_table.h"
#include "libomptarget/images/declared_variables.h"
#include "libomptarget/images/program.h"
#include "runtime/objects/loaded_module.h"

namespace gantry {

// Valid until `DeviceImages::generation` changes.
struct ReadyKernel {
  const Kernel* kernel;
  DeclaredVariables::Owner* variables;
};

class DeviceImages {
 public:
  explicit DeviceImages(DataEnvironment& environment)
      : environment_(environment), variables_(environment) {}

  // False if the device can run none of the program's images.
  bool add(const std::shared_ptr<const Program>& program);
  // Runs the image's destructors and unloads it. It fails if a variable is lost by that.
  Status remove(const Program& program);
  // At exit: the image stays, for destructors and threads that still offload.
  void run_destructors(const Program& program);

  // If the device can run the program, opens it and makes every kernel ready.
  Status load_whole(const Program& program);
  // The first call loads the image of the object that holds that code. An object that maps data is
  // about to run kernels, which it may be timing. A failure is left for the kernel to report.
  void load_ahead_for(const void* caller) {
    if (!has_loaded_ahead_.load(std::memory_order_relaxed) && !has_loaded_ahead_.exchange(true)) {
      load_image_at(caller);
    }
  }
  // Oldest first.
  std::vector<std::shared_ptr<const Program>> programs();

  DeclaredVariables& variables() { return variables_; }
  bool has_ever_matched() const { return ever_matched_.load(std::memory_order_relaxed); }
  uint64_t generation() const { return generation_.load(std::memory_order_acquire); }

  // Empty if no program that the device can run has that kernel.
  Result<std::optional<ReadyKernel>> kernel(const void* key);

  // These two make sure that each variable there is on the device.
  Status load_variables(AddressRange range);
  Status load_variables(const MapItems& items) {
    return unloaded_end_.load(std::memory_order_acquire) == 0 ? Status() : load_variables_of(items);
  }

 private:
  using Copies = std::vector<DeclaredVariables::Copy>;

  struct Image : std::enable_shared_from_this<Image> {
    Image(std::shared_ptr<const Program> of, Device& device, Bytes bytes)
        : program(std::move(of)), loaded(device, bytes) {}

    const std::shared_ptr<const Program> program;
    LoadedModule loaded;
    uint64_t serial = 0;
    bool has_its_variables_mapped = false;  // guarded by `mutex_`
    DeclaredVariables::Owner variables;

    // These are set as it is loaded.
    bool has_destructors = false;  // that must not see a variable that it follows
    bool calls_any_image = false;
    DeviceVariable exports = {};  // of no size unless other images may import its code
    std::string import_list;

    std::mutex linking;  // guards the next two
    bool is_linked = false;
    std::vector<std::shared_ptr<Image>> imported;  // the libraries whose code it has
  };

  // Of the images that define a variable, the first in this order is loaded when the variable is
  // needed. The object in which the variable lies comes first, since any other might be closed
  // meanwhile.
  struct DefinitionRank {
    uintptr_t variable_end;
    bool lies_elsewhere;
    uint64_t serial;

    static DefinitionRank of(const Image& image, const Program::Variable& variable);
    auto operator<=>(const DefinitionRank&) const = default;
  };

  struct Definition {
    uintptr_t variable_begin;
    std::shared_ptr<Image> image;
  };

  Status load_variables_of(const MapItems& items);
  std::shared_ptr<Image> find_unloaded(AddressRange range);
  void update_unloaded(const Program& program);
  std::shared_ptr<Image> image_of(const Program& program);
  std::shared_ptr<Image> image_with_kernel(const void* key);
  void load_image_at(const void* code);
  Status load(Image& image);
  Status load_after_leaders(Image& image, std::set<const Image*>& begun);
  Status start(Image& image, Module& module);
  Status locate_variables(Image& image, const Module& module, Copies& copies);

  // What lets a kernel call the `indirect` functions of any image. It is in image_links.cpp.
  Status locate_indirect_functions(Image& image, const Module& module, Copies& copies);
  Status read_links(Image& image, const Module& module);
  std::vector<std::shared_ptr<Image>> all_images();
  Status link(Image& image);
  Result<std::shared_ptr<Image>> find_library(std::string_view identity, std::string_view entry);
  Status import(Image& image, Image& library, std::string_view identity);
  Result<std::shared_ptr<Image>> image_to_run(std::shared_ptr<Image> image,
                                              const std::string& kernel);

  DataEnvironment& environment_;
  DeclaredVariables variables_;
  CalleeTable callees_;

  std::mutex mutex_;  // guards the next five
  uint64_t images_added_ = 0;
  std::vector<std::shared_ptr<Image>> images_;
  std::unordered_multimap<const void*, std::shared_ptr<Image>> by_kernel_;
  absl::btree_map<DefinitionRank, Definition> definitions_;
  // The variables whose first definition is not loaded, by their ends. No two overlap.
  absl::btree_map<uintptr_t, Definition> unloaded_;
  // Bounds of all those, which spare most look-ups the lock.
  std::atomic<uintptr_t> unloaded_begin_ = 0;
  std::atomic<uintptr_t> unloaded_end_ = 0;
  std::atomic<uint64_t> generation_ = 0;
  std::atomic<bool> ever_matched_ = false;
  std::atomic<bool> has_loaded_ahead_ = false;
};

}  // namespace gantry
