#include "compiler/client/record.h"

#include <bit>

#include "support/system/disk_cache.h"

namespace gantry::compiler {

static_assert(std::endian::native == std::endian::little);

void RecordWriter::put(uint64_t number) {
  fields_ += as_text(as_bytes(&number, sizeof number));
}

void RecordWriter::put(const std::string& text) {
  put(text.size());
  fields_ += text;
}

std::string RecordWriter::finish(const RecordFormat& format) const {
  RecordWriter header;
  header.fields_ = format.magic;
  header.put(format.version);
  for (const uint64_t half : DiskCache::hash(bytes_of(fields_))) {
    header.put(half);
  }
  return header.fields_ + fields_;
}

Result<RecordReader> RecordReader::open_prefix(const RecordFormat& format, Bytes record) {
  if (!format.starts(record)) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "it is not a {}", format.noun);
  }
  RecordReader reader(format, record.subspan(format.magic.size()));
  reader.get(reader.version_);
  if (reader.whole_ && (reader.version_ == 0 || reader.version_ > format.version)) {
    return error(GANTRY_ERROR_INVALID_IMAGE,
                 "the {} is in version {} of the format, and this Gantry reads up to version {}; "
                 "it is {}",
                 format.noun, reader.version_, format.version,
                 reader.version_ != 0 ? "from a newer Gantry" : "damaged");
  }
  for (uint64_t& half : reader.checksum_) {
    reader.get(half);
  }
  return reader;
}

Result<RecordReader> RecordReader::open(const RecordFormat& format, Bytes record) {
  GANTRY_ASSIGN(RecordReader reader, open_prefix(format, record));
  if (!reader.whole_ || reader.checksum_ != DiskCache::hash(reader.rest_)) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the {} is truncated or damaged", format.noun);
  }
  return reader;
}

Bytes RecordReader::take(uint64_t bytes) {
  const std::optional<Bytes> taken = slice(rest_, 0, bytes);
  whole_ = whole_ && taken;
  rest_ = whole_ ? rest_.subspan(bytes) : Bytes();
  return taken.value_or(Bytes());
}

void RecordReader::get(uint64_t& number) {
  number = read_at<uint64_t>(take(sizeof number), 0).value_or(0);
}

void RecordReader::get(std::string& text) {
  uint64_t length = 0;
  get(length);
  text = as_text(take(length));
}

Status RecordReader::finish() const {
  if (!whole_ || !rest_.empty()) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the {} is damaged: its lengths do not add up",
                 format_.noun);
  }
  return {};
}

}  // namespace gantry::compiler
