// Sets of the host's cores: those that the process may use, and those that lie near a device.
#pragma once

#include <sched.h>

#include <string>
#include <string_view>

namespace gantry {

class CoreSet {
 public:
  // The main thread's, since the caller's may be a single place of a bound team.
  static CoreSet of_process();
  // Those of the process that started this one, which for a rank is MPI's launcher.
  static CoreSet of_parent();
  // From a list such as "0-15,32-47". Empty if the text is no such list.
  static CoreSet parse(std::string_view list);
  // Those of the device's NUMA node, as Linux lists them. Empty if it does not.
  static CoreSet near(std::string_view pci_address,
                      const std::string& devices = "/sys/bus/pci/devices");

  // Its cores that are in `preferred` too, if there are at least `wanted`. Otherwise all of it.
  CoreSet narrowed_to(const CoreSet& preferred, size_t wanted) const;

  // How many of its cores a process may keep busy, if `ranks` processes share those of `job`.
  size_t share(const CoreSet& job, size_t ranks) const;

  size_t size() const { return CPU_COUNT(&cores_); }
  const cpu_set_t& native() const { return cores_; }
  bool operator==(const CoreSet& other) const { return CPU_EQUAL(&cores_, &other.cores_); }

 private:
  static CoreSet of(pid_t process);

  cpu_set_t cores_{};
};

}  // namespace gantry
