// printf and its kin. The device sends the format and the arguments, and the host formats them.
#include <stdarg.h>

#include "device/failure.h"
#include "device/printf_format.h"
#include "device/team.h"

namespace gantry::device {
namespace {

// Arguments as clang packs them for vprintf: in order, each aligned to its size.
class PackedArguments {
 public:
  explicit PackedArguments(const void* start) : start_(static_cast<const char*>(start)) {}

  template <class T>
  T next() {
    offset_ = divide_up(offset_, sizeof(T)) * sizeof(T) + sizeof(T);
    T value;
    __builtin_memcpy(&value, start_ + offset_ - sizeof(T), sizeof(T));
    return value;
  }

 private:
  const char* start_;
  size_t offset_ = 0;
};

class VariadicArguments {
 public:
  explicit VariadicArguments(va_list list) { va_copy(list_, list); }
  VariadicArguments(const VariadicArguments& other) {
    va_copy(list_, const_cast<va_list&>(other.list_));
  }
  ~VariadicArguments() { va_end(list_); }

  template <class T>
  T next() {
    return va_arg(list_, T);
  }

 private:
  va_list list_;
};

// Writes words from `position` up to `end` of the ring, and counts those past it. Another thread
// may lengthen a string between the pass that measures a record and the one that writes it.
class RecordWriter {
 public:
  RecordWriter(uint64_t position, uint64_t end) : position_(position), end_(end) {}

  uint64_t position() const { return position_; }

  void put_word(uint64_t word) {
    if (position_ < end_) {
      atomic_store<Scope::kSystem>(ring_ + (position_ & mask_), word);
    }
    ++position_;
  }

  // A negative limit is none.
  void put_string(const char* text, int32_t limit) {
    text = text != nullptr ? text : "(null)";
    uint32_t length = 0;
    while (length < static_cast<uint32_t>(limit) && text[length] != '\0') {
      ++length;
    }
    put_word(length);
    uint64_t word = 0;
    for (uint32_t i = 0; i < length; ++i) {
      word |= uint64_t{static_cast<uint8_t>(text[i])} << (i % sizeof word * 8);
      if ((i + 1) % sizeof word == 0 || i + 1 == length) {
        put_word(word);
        word = 0;
      }
    }
  }

 private:
  OutputBuffer* buffer_ = __gantry_device_environment.output;
  uint64_t* ring_ = reinterpret_cast<uint64_t*>(buffer_ + 1);
  uint64_t mask_ = buffer_->ring_words - 1;
  uint64_t position_;
  uint64_t end_;
};

// Gives the number of conversions that took an argument.
template <class Arguments>
int write_contents(RecordWriter& writer, const char* format, Arguments arguments) {
  int converted = 0;
  writer.put_string(format, -1);
  while (*format != '\0') {
    if (*format != '%') {
      ++format;
      continue;
    }
    Conversion conversion = read_conversion(format);
    format = conversion.end;
    if (conversion.width_is_argument) {
      writer.put_word(arguments.template next<int32_t>());
    }
    if (conversion.precision_is_argument) {
      conversion.precision = arguments.template next<int32_t>();
      writer.put_word(conversion.precision);
    }
    switch (conversion.argument) {
      case Conversion::kNone:
        continue;
      case Conversion::kInt:
        writer.put_word(arguments.template next<int32_t>());
        break;
      case Conversion::kLong:
      case Conversion::kPointer:
        writer.put_word(arguments.template next<uint64_t>());
        break;
      case Conversion::kDouble:
        writer.put_word(__builtin_bit_cast(uint64_t, arguments.template next<double>()));
        break;
      case Conversion::kString:
        writer.put_string(arguments.template next<const char*>(), conversion.precision);
        break;
    }
    ++converted;
  }
  return converted;
}

// Like CUDA's printf it gives the number of arguments, since only the host learns the text's
// length, or -1 if the buffer is full.
template <class Arguments>
[[gnu::noinline]] int send(uint64_t flags, const char* format, const Arguments& arguments) {
  keep_kernel_generic();
  if (format == nullptr) {
    return -1;
  }
  OutputBuffer& buffer = *__gantry_device_environment.output;
  RecordWriter measure(1, 0);
  int converted = write_contents(measure, format, arguments);
  uint64_t words = measure.position();

  uint64_t claimed = atomic_add<Scope::kSystem>(&buffer.claimed, words) + words;
  if (claimed > atomic_load<Scope::kSystem>(&buffer.consumed) + buffer.ring_words) {
    atomic_add<Scope::kSystem>(&buffer.claimed, -words);
    atomic_add<Scope::kSystem>(&buffer.dropped, uint64_t{1});
    return -1;
  }
  uint64_t start = atomic_add<Scope::kSystem>(&buffer.reserved, words);
  fence(Scope::kSystem);

  // The length goes first, so that the host can step over a record that a fault cut short.
  RecordWriter writer(start, start + words);
  writer.put_word(words);
  write_contents(writer, format, arguments);
  fence(Scope::kSystem);
  RecordWriter(start, start + 1).put_word(words | flags | OutputBuffer::kComplete);
  return converted;
}

// A FILE* is only ever compared.
void* const kStandardOutput = reinterpret_cast<void*>(1);
void* const kStandardError = reinterpret_cast<void*>(2);

uint64_t flags_for(const void* stream) {
  return stream == kStandardError ? OutputBuffer::kToStderr : 0;
}

}  // namespace

extern "C" {

[[gnu::weak]] void* stdout = kStandardOutput;
[[gnu::weak]] void* stderr = kStandardError;

// Which of these three a call of printf becomes depends on the compiler and the architecture.
[[gnu::weak]] int printf(const char* format, ...) {
  va_list list;
  va_start(list, format);
  int result = send(0, format, VariadicArguments(list));
  va_end(list);
  return result;
}

[[gnu::weak]] int vprintf(const char* format, void* arguments) {
  return send(0, format, PackedArguments(arguments));
}

int __llvm_omp_vprintf(const char* format, void* arguments, uint32_t /*bytes*/) {
  return send(0, format, PackedArguments(arguments));
}

[[gnu::weak]] int puts(const char* text) {
  return send(0, "%s\n", PackedArguments(static_cast<void*>(&text)));
}

[[gnu::weak]] int putc(int letter, void* stream) {
  int sent = send(flags_for(stream), "%c", PackedArguments(&letter));
  return sent < 0 ? sent : static_cast<uint8_t>(letter);
}

[[gnu::weak]] int putchar(int letter) {
  return putc(letter, kStandardOutput);
}

[[gnu::weak]] int fprintf(void* stream, const char* format, ...) {
  va_list list;
  va_start(list, format);
  int result = send(flags_for(stream), format, VariadicArguments(list));
  va_end(list);
  return result;
}

// The error directive, with at(execution).
void __kmpc_error(Ident*, int32_t severity, const char* message) {
  constexpr int32_t kWarning = 1;
  message = message != nullptr ? message : "an error directive was reached";
  if (severity != kWarning) {
    fail(message);
  }
  // The optimiser lets every thread of a converted kernel make this call from serial code.
  if (!is_converted() || nesting_level() != 0 || thread_in_block() == 0) {
    send(OutputBuffer::kToStderr, "warning: %s\n", PackedArguments(static_cast<void*>(&message)));
  }
}

}  // extern "C"
}  // namespace gantry::device
