// The HIP objects among a link's inputs.
//
// An object usually holds its own images. One from -fgpu-rdc holds bitcode instead, and refers to
// a bundle and a handle that the link has to define. All such objects get the same two.
#pragma once

#include <functional>
#include <set>

#include "compiler/client/record.h"
#include "compiler/driver/kernels/back_end.h"

namespace gantry::cc::hip {

constexpr std::string_view kLibrary = "libgantry-hip.so";
constexpr std::string_view kCodeSection = ".gantry.hip";

struct Bitcode {
  std::string architecture;
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.architecture, self.bytes); }
};

// One file's.
struct DeviceCode {
  static constexpr compiler::RecordFormat kFormat = {"GANTRYDC", 1, "device code of a HIP object"};

  std::string source;
  std::string unit;  // tells it from every other file of a link
  BackEndOptions options;
  std::vector<Bitcode> bitcode;

  static auto fields(auto& self) {
    return std::tie(self.source, self.unit, self.options, self.bitcode);
  }
};

// Gives a string literal of assembly that puts the code in an object, from a file in the folder.
Result<std::string> write_embedding(const DeviceCode& code, const TemporaryFolder& folder);

class Objects {
 public:
  // Runs the host's link with further inputs, and gives its exit status.
  using HostLink = std::function<Result<int>(const Arguments& more)>;

  // Among objects and archives.
  static Result<Objects> find(const Arguments& files);

  bool empty() const { return !has_images_ && !has_device_code(); }
  bool has_device_code() const { return !code_.empty(); }
  // Links the devices' code and then the host's, which is written to `output`.
  Result<int> link(const TemporaryFolder& folder, const std::string& output,
                   const HostLink& link_host) const;

 private:
  Result<std::string> define_symbols(const Toolchain& toolchain, std::string_view bundle,
                                     const TemporaryFolder& folder) const;
  Result<std::string> link_devices(const Toolchain& toolchain, const std::set<std::string>& taken,
                                   const TemporaryFolder& folder) const;

  bool has_images_ = false;
  bool has_archived_code_ = false;
  std::vector<DeviceCode> code_;
  std::set<std::string> suffixes_;  // of the symbols that the objects refer to
};

}  // namespace gantry::cc::hip
