// Keeps the driver alive for the program's last destructors.
//
// cuInit registers exit handlers, after which every call fails. They would run before any
// destructor function, and before the destructor of any static object that is older than the call.
#pragma once

namespace gantry::cuda {

// The exit handlers that the library around `anchor` registers while this lives are run by the
// plugin's destructor instead, just before its own. If that cannot be arranged, nothing changes.
class LateTeardown {
 public:
  explicit LateTeardown(const void* anchor);
  LateTeardown(const LateTeardown&) = delete;
  ~LateTeardown();

 private:
  void** import_;
  void* original_ = nullptr;
};

}  // namespace gantry::cuda
