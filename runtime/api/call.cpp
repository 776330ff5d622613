#include "runtime/api/call.h"

#include <pthread.h>

namespace gantry {
namespace {

// A thread_local with a destructor would be gone before the exit handlers that may still call.
pthread_key_t last_error_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, std::free);
    return made;
  }();
  return key;
}

gantry_error* last_error() {
  return static_cast<gantry_error*>(pthread_getspecific(last_error_key()));
}

}  // namespace

gantry_error_code fail_call(const char* name, const Status& failure) {
  const Status earlier(last_error());
  pthread_setspecific(last_error_key(), failure.within(name).release());
  log(GANTRY_LOG_DEBUG, "{}", last_error()->message);
  return failure.code();
}

Status require(const void* pointer, const char* parameter) {
  return pointer != nullptr ? Status()
                            : error(GANTRY_ERROR_INVALID_ARGUMENT, "`{}` is null", parameter);
}

Result<Device*> find_device(int number) {
  DeviceList& devices = DeviceList::get();
  GANTRY_ASSIGN(const bool is_host, is_host_number(number, devices.count()));
  if (is_host) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} is the number of the host, not of a device",
                 number);
  }
  return &devices.device(number);
}

Result<Device*> open_device(int number) {
  GANTRY_ASSIGN(Device * device, find_device(number));
  GANTRY_TRY(on_device(device, device->open()));
  return device;
}

GANTRY_EXPORT const char* gantry_last_error() {
  return last_error() != nullptr ? last_error()->message : "";
}

}  // namespace gantry
