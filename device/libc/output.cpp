// printf and its kin. The device sends the format and the arguments, and the host formats them.
#include "device/libc/output.h"

#include <stdarg.h>

#include "device/interface/printf_format.h"
#include "device/libc/failure.h"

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

// Gives the words of a record one at a time, so that its writer can stop wherever the ring is full.
template <class Arguments>
class RecordWords {
 public:
  RecordWords(const char* format, const Arguments& arguments)
      : format_(format), arguments_(arguments) {}

  // How many conversions have taken an argument.
  int converted() const { return converted_; }

  // Counting consumes the words.
  uint64_t count() {
    uint64_t words = 0;
    for (next(); !is_over_; next()) {
      words += 1 + divide_up<uint64_t>(text_bytes_, sizeof(uint64_t));
      text_bytes_ = 0;
    }
    return words;
  }

  // Past the end they are zeros, since another thread may shorten a string that has been counted.
  uint64_t next() {
    if (text_bytes_ != 0) {
      return next_of_text();
    }
    if (take(format_is_due_)) {
      return begin_text(format_, -1);
    }
    while (!has_word_due() && find_conversion()) {
      conversion_ = read_conversion(format_);
      format_ = conversion_.end;
    }
    is_over_ = !has_word_due();
    return is_over_ ? 0 : next_of_conversion();
  }

 private:
  static bool take(bool& flag) {
    bool was_set = flag;
    flag = false;
    return was_set;
  }

  bool has_word_due() const {
    return conversion_.width_is_argument || conversion_.precision_is_argument ||
           conversion_.argument != Conversion::kNone;
  }

  // This stays a loop of its own. As a branch of its caller's, LLVM 22 for AMD GPUs loses the step
  // for some letters.
  bool find_conversion() {
    while (*format_ != '\0' && *format_ != '%') {
      ++format_;
    }
    return *format_ == '%';
  }

  uint64_t next_of_conversion() {
    if (take(conversion_.width_is_argument)) {
      return arguments_.template next<int32_t>();
    }
    if (take(conversion_.precision_is_argument)) {
      conversion_.precision = arguments_.template next<int32_t>();
      return conversion_.precision;
    }
    Conversion::Argument kind = conversion_.argument;
    conversion_.argument = Conversion::kNone;
    ++converted_;
    switch (kind) {
      case Conversion::kInt:
        return arguments_.template next<int32_t>();
      case Conversion::kDouble:
        return __builtin_bit_cast(uint64_t, arguments_.template next<double>());
      case Conversion::kString:
        return begin_text(arguments_.template next<const char*>(), conversion_.precision);
      default:
        return arguments_.template next<uint64_t>();
    }
  }

  // Gives the length. A negative limit is none.
  uint64_t begin_text(const char* text, int32_t limit) {
    text_ = text != nullptr ? text : "(null)";
    while (text_bytes_ < static_cast<uint32_t>(limit) && text_[text_bytes_] != '\0') {
      ++text_bytes_;
    }
    return text_bytes_;
  }

  uint64_t next_of_text() {
    uint64_t word = 0;
    for (uint32_t i = 0; i < sizeof word && text_bytes_ != 0; ++i, --text_bytes_) {
      word |= uint64_t{static_cast<uint8_t>(*text_++)} << (i * 8);
    }
    return word;
  }

  const char* format_;  // the part that has not been searched for conversions
  Arguments arguments_;
  Conversion conversion_{};  // what is left of the current one
  const char* text_ = nullptr;
  uint32_t text_bytes_ = 0;  // left of the current string
  int converted_ = 0;
  bool format_is_due_ = true;
  bool is_over_ = false;
};

struct PlainWords {
  const char* head;
  uint64_t head_bytes;  // of whole words
  const uint8_t* rest;
  uint64_t rest_bytes;
  uint64_t offset = 0;

  uint64_t count() const { return divide_up<uint64_t>(head_bytes + rest_bytes, sizeof(uint64_t)); }

  uint64_t next() {
    const uint64_t start = offset;
    offset += sizeof(uint64_t);
    uint64_t word = 0;
    if (start < head_bytes) {
      __builtin_memcpy(&word, head + start, sizeof word);
      return word;
    }
    for (uint32_t i = 0; i < sizeof word && start - head_bytes + i < rest_bytes; ++i) {
      word |= uint64_t{rest[start - head_bytes + i]} << (i * 8);
    }
    return word;
  }
};

// The words of the ring that one record has reserved and not yet written.
class Reservation {
 public:
  explicit Reservation(uint64_t record_words) {
    uint64_t words = record_words + divide_up(record_words, OutputBuffer::kLongestPart - 1);
    position_ = atomic_add<Scope::kDevice>(&device_counters().reserved, words);
    end_ = position_ + words;
  }

  bool is_finished() const { return is_written() && is_published_; }

  // Does what it can without waiting for another thread or for the host.
  template <class Words>
  void advance(uint64_t flags, Words& record) {
    is_published_ = is_published_ || try_to_publish();
    if (!is_written()) {
      write_what_fits(flags, record);
    } else if (!is_published_) {
      sleep_for(1);
    }
  }

 private:
  bool is_written() const { return position_ == end_; }
  uint64_t part_end() const { return min(position_ + OutputBuffer::kLongestPart, end_); }

  // Tells the host how far the ring is reserved. Stores from several threads could land in any
  // order, so one thread at a time makes one, for all that have reserved so far.
  bool try_to_publish() {
    Counters& counters = device_counters();
    const uint64_t seen = atomic_load<Scope::kDevice>(&counters.published);
    if ((seen & ~Counters::kIsPublishing) >= end_) {
      return true;
    }
    if ((seen & Counters::kIsPublishing) != 0 ||
        atomic_compare_swap<Scope::kDevice>(&counters.published, seen,
                                            seen | Counters::kIsPublishing) != seen) {
      return false;
    }
    fence(Scope::kSystem);
    const uint64_t reserved = atomic_load<Scope::kDevice>(&counters.reserved);
    store_to_host(&buffer_->reserved, reserved);
    fence(Scope::kSystem);
    atomic_store<Scope::kDevice>(&counters.published, reserved);
    return true;
  }

  // Sleeps if no part has room.
  template <class Words>
  void write_what_fits(uint64_t flags, Words& record) {
    uint64_t room_end = load_from_host(&buffer_->consumed) + ring_words_;
    if (part_end() > room_end) {
      // If thousands of threads kept polling host memory, they would slow those that can write.
      constexpr uint64_t kWordsPerMicrosecond = 64;
      constexpr uint64_t kLongestMicroseconds = 10'000;
      sleep_for(min((part_end() - room_end) / kWordsPerMicrosecond + 1, kLongestMicroseconds));
      return;
    }
    // The host has cleared these words, and its stores must not land after ours.
    fence(Scope::kSystem);
    do {
      write_part(flags, record);
    } while (!is_written() && part_end() <= room_end);
  }

  void store(uint64_t position, uint64_t word) {
    auto* ring = reinterpret_cast<uint64_t*>(buffer_ + 1);
    store_to_host(ring + (position & (ring_words_ - 1)), word);
  }

  template <class Words>
  void write_part(uint64_t flags, Words& record) {
    uint64_t start = position_;
    position_ = part_end();
    // The length goes first, so that the host can step over a part that a fault cut short.
    store(start, position_ - start);
    for (uint64_t at = start + 1; at < position_; ++at) {
      store(at, record.next());
    }
    fence(Scope::kSystem);
    flags |= is_written() ? 0 : OutputBuffer::kContinues;
    store(start, (position_ - start) | flags | OutputBuffer::kComplete);
  }

  OutputBuffer* buffer_ = __gantry_device_environment.output;
  uint64_t ring_words_ = buffer_->ring_words;
  uint64_t position_;
  uint64_t end_;
  bool is_published_ = false;
};

template <class Words>
void write_record(uint64_t flags, Words& record, uint64_t count) {
  Reservation reservation(count);

  // Lanes in lockstep leave a loop together, and the room that one waits for may come only after
  // its neighbour has written. So waiting and writing must stay in one loop, which the compiler
  // would take apart if it could see what ends it.
  volatile bool is_finished = false;
  while (!is_finished) {
    reservation.advance(flags, record);
    is_finished = reservation.is_finished();
  }
}

// Like CUDA's printf it gives the number of arguments, since only the host learns the text's
// length.
template <class Arguments>
[[gnu::noinline]] int send(uint64_t flags, const char* format, const Arguments& arguments) {
  if (format == nullptr) {
    return -1;
  }
  RecordWords<Arguments> record(format, arguments);
  write_record(flags, record, RecordWords<Arguments>(format, arguments).count());
  return record.converted();
}

// A FILE* is only ever compared.
void* const kStandardOutput = reinterpret_cast<void*>(1);
void* const kStandardError = reinterpret_cast<void*>(2);

uint64_t flags_for(const void* stream) {
  return stream == kStandardError ? OutputBuffer::kToStderr : 0;
}

}  // namespace

void warn(const char* message) {
  send(OutputBuffer::kToStderr, "warning: %s\n", PackedArguments(static_cast<void*>(&message)));
}

void send_record(const void* head, uint64_t head_bytes, const void* rest, uint64_t rest_bytes) {
  PlainWords record = {static_cast<const char*>(head), head_bytes,
                       static_cast<const uint8_t*>(rest), rest_bytes};
  write_record(0, record, record.count());
}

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

[[gnu::weak]] int fputc(int letter, void* stream) {
  return putc(letter, stream);
}

[[gnu::weak]] int fputs(const char* text, void* stream) {
  return send(flags_for(stream), "%s", PackedArguments(static_cast<void*>(&text)));
}

// A string cannot carry a NUL, so each goes as a letter of its own.
[[gnu::weak]] size_t fwrite(const void* items, size_t size, size_t count, void* stream) {
  const char* bytes = static_cast<const char*>(items);
  const size_t total = size * count;
  // By index, since Intel's compiler crashes on this loop if it steps a pointer.
  for (size_t done = 0; done < total;) {
    struct {
      int32_t length;
      const char* text;
    } piece = {0, bytes + done};
    const size_t most = min<size_t>(total - done, INT32_MAX);
    size_t length = 0;
    while (length < most && piece.text[length] != '\0') {
      ++length;
    }
    piece.length = length;
    if (length != 0) {
      send(flags_for(stream), "%.*s", PackedArguments(static_cast<void*>(&piece)));
    } else {
      putc('\0', stream);
    }
    done += max<size_t>(length, 1);
  }
  return size != 0 ? count : 0;
}

[[gnu::weak]] int fprintf(void* stream, const char* format, ...) {
  va_list list;
  va_start(list, format);
  int result = send(flags_for(stream), format, VariadicArguments(list));
  va_end(list);
  return result;
}

}  // extern "C"
}  // namespace gantry::device
