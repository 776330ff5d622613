// For a plugin whose vendor's library tears itself down at exit.
#pragma once

#include "gantry/plugin.h"

namespace gantry {

// Has the plugin's destructor call `services.process_ends`. For its `init` to call.
void announce_exit_to(const gantry_services& services);

// The same, and the libraries that are loaded while it lives keep working until then.
class VendorLoading {
 public:
  explicit VendorLoading(const gantry_services& services) : services_(services) {
    announce_exit_to(services);
    services.vendor_loads(true);
  }
  VendorLoading(const VendorLoading&) = delete;
  ~VendorLoading() { services_.vendor_loads(false); }

 private:
  const gantry_services& services_;
};

}  // namespace gantry
