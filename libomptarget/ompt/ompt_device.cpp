#include "libomptarget/ompt/ompt_device.h"

#include <cstring>

#include "libomptarget/abi/libomp.h"

namespace gantry {
namespace {

constexpr size_t kRecordBytes = sizeof(ompt_record_ompt_t);

constexpr uint64_t bit(unsigned type) {
  return uint64_t{1} << type;
}

constexpr uint64_t kPlainTypes = bit(ompt_callback_target) | bit(ompt_callback_target_data_op) |
                                 bit(ompt_callback_target_submit);
constexpr unsigned kEmiOffset = ompt_callback_target_emi - ompt_callback_target;
static_assert(ompt_callback_target_data_op + kEmiOffset == ompt_callback_target_data_op_emi &&
              ompt_callback_target_submit + kEmiOffset == ompt_callback_target_submit_emi);

OmptDevice* unwrap(ompt_device_t* device) {
  return static_cast<OmptDevice*>(device);
}

int get_device_num_procs(ompt_device_t* device) {
  return device != nullptr ? static_cast<int>(unwrap(device)->handle.info().compute_units) : -1;
}

ompt_device_time_t get_device_time(ompt_device_t* /*device*/) {
  return OmptDevice::time_of(Clock::now());
}

double translate_time(ompt_device_t* device, ompt_device_time_t time) {
  return abi::omp_get_wtime() + static_cast<int64_t>(time - get_device_time(device)) / 1e9;
}

ompt_set_result_t set_trace_ompt(ompt_device_t* device, unsigned enable, unsigned type) {
  return device != nullptr ? unwrap(device)->set_trace(enable != 0, type) : ompt_set_error;
}

ompt_set_result_t set_trace_native(ompt_device_t* /*device*/, int /*enable*/, int /*flags*/) {
  return ompt_set_never;
}

int start_trace(ompt_device_t* device, ompt_callback_buffer_request_t request,
                ompt_callback_buffer_complete_t complete) {
  return device != nullptr && unwrap(device)->start_trace(request, complete) ? 1 : 0;
}

int pause_trace(ompt_device_t* device, int pause) {
  return device != nullptr && unwrap(device)->pause_trace(pause != 0) ? 1 : 0;
}

int flush_trace(ompt_device_t* device) {
  if (device == nullptr) {
    return 0;
  }
  unwrap(device)->flush_trace();
  return 1;
}

int stop_trace(ompt_device_t* device) {
  return device != nullptr && unwrap(device)->stop_trace() ? 1 : 0;
}

// A cursor is a record's offset in its buffer.
int advance_buffer_cursor(ompt_device_t* /*device*/, ompt_buffer_t* /*buffer*/, size_t bytes,
                          ompt_buffer_cursor_t current, ompt_buffer_cursor_t* next) {
  *next = current + kRecordBytes;
  return *next + kRecordBytes <= bytes ? 1 : 0;
}

ompt_record_t get_record_type(ompt_buffer_t* buffer, ompt_buffer_cursor_t current) {
  return buffer != nullptr && current % kRecordBytes == 0 ? ompt_record_ompt : ompt_record_invalid;
}

ompt_record_ompt_t* get_record_ompt(ompt_buffer_t* buffer, ompt_buffer_cursor_t current) {
  return get_record_type(buffer, current) == ompt_record_ompt
             ? static_cast<ompt_record_ompt_t*>(buffer) + current / kRecordBytes
             : nullptr;
}

void* get_record_native(ompt_buffer_t* /*buffer*/, ompt_buffer_cursor_t /*current*/,
                        ompt_id_t* /*operation*/) {
  return nullptr;
}

ompt_record_abstract_t* get_record_abstract(void* /*native*/) {
  return nullptr;
}

}  // namespace

ompt_interface_fn_t OmptDevice::look_up(const char* name) {
  // The first cast checks each function against the specification's type.
#define GANTRY_ENTRY(function)                                                       \
  {                                                                                  \
    "ompt_" #function,                                                               \
        reinterpret_cast<ompt_interface_fn_t>(ompt_##function##_t{gantry::function}) \
  }
  const std::pair<std::string_view, ompt_interface_fn_t> entries[] = {
      GANTRY_ENTRY(get_device_num_procs), GANTRY_ENTRY(get_device_time),
      GANTRY_ENTRY(translate_time),       GANTRY_ENTRY(set_trace_ompt),
      GANTRY_ENTRY(set_trace_native),     GANTRY_ENTRY(start_trace),
      GANTRY_ENTRY(pause_trace),          GANTRY_ENTRY(flush_trace),
      GANTRY_ENTRY(stop_trace),           GANTRY_ENTRY(advance_buffer_cursor),
      GANTRY_ENTRY(get_record_type),      GANTRY_ENTRY(get_record_ompt),
      GANTRY_ENTRY(get_record_native),    GANTRY_ENTRY(get_record_abstract),
  };
#undef GANTRY_ENTRY
  for (const auto& [known, function] : entries) {
    if (name != nullptr && known == name) {
      return function;
    }
  }
  return nullptr;
}

// Type zero is all of them.
ompt_set_result_t OmptDevice::set_trace(bool enable, unsigned type) {
  constexpr uint64_t kKnown = kPlainTypes | kPlainTypes << kEmiOffset;
  if (type != 0 && (type >= 64 || (bit(type) & kKnown) == 0)) {
    return ompt_set_never;
  }
  std::scoped_lock lock(mutex_);
  if (enable) {
    wanted_types_ |= type == 0 ? kPlainTypes : bit(type);
  } else {
    wanted_types_ &= type == 0 ? 0 : ~bit(type);
  }
  return type == 0 ? ompt_set_sometimes : ompt_set_always;
}

bool OmptDevice::start_trace(ompt_callback_buffer_request_t request,
                             ompt_callback_buffer_complete_t complete) {
  if (request == nullptr || complete == nullptr) {
    return false;
  }
  std::scoped_lock lock(mutex_);
  flush_trace();
  request_ = request;
  complete_ = complete;
  is_tracing_ = true;
  return true;
}

bool OmptDevice::pause_trace(bool pause) {
  std::scoped_lock lock(mutex_);
  is_tracing_ = request_ != nullptr && !pause;
  return request_ != nullptr;
}

void OmptDevice::flush_trace() {
  std::scoped_lock lock(mutex_);
  if (ompt_buffer_t* buffer = std::exchange(buffer_, nullptr)) {
    complete_(handle.number(), buffer, std::exchange(used_bytes_, 0), 0, 1);
  }
}

bool OmptDevice::stop_trace() {
  std::scoped_lock lock(mutex_);
  is_tracing_ = false;
  flush_trace();
  return std::exchange(request_, nullptr) != nullptr;
}

void OmptDevice::add(ompt_record_ompt_t record) {
  std::scoped_lock lock(mutex_);
  if (const unsigned emi = record.type + kEmiOffset; (wanted_types_ & bit(emi)) != 0) {
    record.type = static_cast<ompt_callbacks_t>(emi);
  }
  if (!is_tracing() || (wanted_types_ & bit(record.type)) == 0) {
    return;
  }
  if (buffer_ == nullptr) {
    buffer_bytes_ = 0;
    request_(handle.number(), &buffer_, &buffer_bytes_);
  }
  // A tool that lends no room loses the record.
  if (buffer_ != nullptr && used_bytes_ + kRecordBytes <= buffer_bytes_) {
    std::memcpy(static_cast<std::byte*>(buffer_) + used_bytes_, &record, kRecordBytes);
    used_bytes_ += kRecordBytes;
  }
  if (used_bytes_ + kRecordBytes > buffer_bytes_) {
    flush_trace();
  }
}

}  // namespace gantry
