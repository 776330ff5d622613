#include "libomptarget/tasks/firstprivates.h"

#include <sys/uio.h>
#include <unistd.h>

#include <bit>
#include <map>
#include <set>

#include "libomptarget/base/report.h"
#include "support/bytes.h"

namespace gantry {
namespace {

using Record = Firstprivates::Record;

// Where a process can have memory.
constexpr AddressRange kUserSpace = {4 * kKiB, uintptr_t{1} << 56};

bool has_value(const abi::MapArrays& maps, int32_t index) {
  constexpr uint64_t kWanted = abi::kPrivate | abi::kTo;
  constexpr uint64_t kUnwanted = abi::kLiteral | abi::kAttach;
  return (maps.types[index] & (kWanted | kUnwanted)) == kWanted && maps.sizes[index] > 0;
}

bool is_capture(const abi::MapArrays& maps, int32_t index) {
  constexpr uint64_t kWanted = abi::kLiteral | abi::kPointerAndObject;
  return (maps.types[index] & kWanted) == kWanted;
}

// A caller that is not clang may keep them elsewhere, and then answers for their values itself.
bool holds_arrays(Record record, const abi::MapArrays& maps) {
  const AddressRange extent = AddressRange::of(as_address(record.data()), record.size_bytes());
  return extent.contains(as_address(maps.begins)) && extent.contains(as_address(maps.sizes));
}

// The kernel does the reading, because the range may be no memory at all.
bool try_to_read(void* to, AddressRange from) {
  const iovec local = {to, from.bytes()};
  const iovec remote = {as_pointer(from.begin), from.bytes()};
  return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == static_cast<ssize_t>(from.bytes());
}

}  // namespace

// A type's alignment divides its size.
Firstprivates::Value::Value(AddressRange of) : original(of) {
  const size_t alignment = size_t{1} << std::countr_zero(of.begin | of.bytes());
  storage = std::make_unique_for_overwrite<std::byte[]>(of.bytes() + alignment);
  copy = as_pointer(align_up(as_address(storage.get()), alignment));
}

Firstprivates::Places Firstprivates::find(Record record, const abi::MapArrays& maps) {
  auto word_of = [&](const void* entry) {
    return static_cast<size_t>(static_cast<const uintptr_t*>(entry) - record.data());
  };
  Places places;
  for (int32_t i = 0; holds_arrays(record, maps) && i < maps.count; ++i) {
    if (has_value(maps, i)) {
      places.push_back({word_of(&maps.begins[i]), word_of(&maps.sizes[i])});
    }
  }
  return places;
}

void Firstprivates::save(Record record, const Places& places) {
  for (const Place& place : places) {
    const Value& value =
        values_.emplace_back(AddressRange::of(record[place.address], record[place.bytes]));
    std::memcpy(value.copy, as_pointer(value.original.begin), value.original.bytes());
  }
}

// The three arrays follow one another. So a variable shows as its address, that address again some
// way on, and as far on again its size, which is less than that of the record with the host's copy.
void Firstprivates::save_candidates(Record record) {
  std::map<uintptr_t, std::vector<size_t>> words_by_address;
  for (size_t word = 0; word < record.size(); ++word) {
    if (kUserSpace.contains(record[word])) {
      words_by_address[record[word]].push_back(word);
    }
  }
  for (const auto& [address, words] : words_by_address) {
    // The probe spares an array of equal numbers the search among its pairs.
    if (char byte; words.size() < 2 || !try_to_read(&byte, AddressRange::of(address, 1))) {
      continue;
    }
    std::set<size_t> sizes;
    for (size_t base = 0; base < words.size(); ++base) {
      for (size_t begin = base + 1; begin < words.size(); ++begin) {
        const size_t word = 2 * words[begin] - words[base];
        if (word < record.size() && record[word] > 0 && record[word] < record.size_bytes()) {
          sizes.insert(record[word]);
        }
      }
    }
    for (const size_t bytes : sizes) {
      if (Value value(AddressRange::of(address, bytes)); try_to_read(value.copy, value.original)) {
        values_.push_back(std::move(value));
      }
    }
  }
}

Status Firstprivates::substitute(Record record, const abi::MapArrays& maps) const {
  for (int32_t i = 0; holds_arrays(record, maps) && i < maps.count; ++i) {
    if (!has_value(maps, i)) {
      continue;
    }
    const AddressRange original = AddressRange::of(as_address(maps.begins[i]), maps.sizes[i]);
    const auto value = std::ranges::find(values_, original, &Value::original);
    if (value == values_.end()) {
      return error(GANTRY_ERROR_UNSUPPORTED,
                   "the firstprivate {} could not be read with process_vm_readv where its nowait "
                   "region was met",
                   describe_variable(maps.names != nullptr ? maps.names[i] : nullptr, original));
    }
    // A lambda's captures are items of their own, which point into it.
    for (int32_t each = 0; each < maps.count; ++each) {
      for (void** pointer : {&maps.bases[each], &maps.begins[each]}) {
        if ((each == i || is_capture(maps, each)) && original.contains(as_address(*pointer))) {
          *pointer = as_pointer(as_address(value->copy) + (as_address(*pointer) - original.begin));
        }
      }
    }
  }
  return {};
}

}  // namespace gantry
