#include "libomptarget/nowait/saved_values.h"

#include <bit>
#include <map>
#include <set>

#include "libomptarget/abi/map_items.h"
#include "libomptarget/abi/source_names.h"
#include "runtime/process/readable_memory.h"
#include "support/bytes.h"

namespace gantry {
namespace {

using Record = SavedValues::Record;
using Role = MapItem::Role;
using Kind = SavedValues::Place::Kind;

// Where a process can have memory.
constexpr AddressRange kUserSpace = {kFirstPageEnd, uintptr_t{1} << 56};
// The item's size does not tell how long a description is.
constexpr size_t kDescriptionBytes = abi::kMostStridedDimensions * sizeof(abi::StridedDimension);

AddressRange extent_of(Record record) {
  return AddressRange::of(as_address(record.data()), record.size_bytes());
}

// Calls `visit(kind, item, entry)` for each entry of the arrays that points to such a value. A
// caller that is not clang may keep its arrays elsewhere, and then answers for the values itself.
template <class Visit>
Status for_each_value(Record record, const abi::MapArrays& maps, Visit visit) {
  const AddressRange extent = extent_of(record);
  if (!extent.contains(as_address(maps.begins)) || !extent.contains(as_address(maps.sizes))) {
    return {};
  }
  for (int32_t i = 0; i < maps.count; ++i) {
    const uint64_t flags = maps.types[i];
    const Role role = MapItem::role_of(flags);
    if ((flags & abi::kPointerAndObject) != 0 && role != Role::kCapture) {
      GANTRY_TRY(visit(Kind::kPointer, i, maps.bases[i]));
    }
    if ((flags & abi::kNonContiguous) != 0) {
      GANTRY_TRY(visit(Kind::kDescription, i, maps.begins[i]));
    } else if (role == Role::kPrivate && (flags & abi::kTo) != 0) {
      GANTRY_TRY(visit(Kind::kVariable, i, maps.begins[i]));
    }
  }
  return {};
}

// A lambda's captures are items of their own, which point into it.
void move_variable(const abi::MapArrays& maps, int32_t item, AddressRange original, void* copy) {
  for (int32_t each = 0; each < maps.count; ++each) {
    const bool moves = each == item || MapItem::role_of(maps.types[each]) == Role::kCapture;
    for (void** entry : {&maps.bases[each], &maps.begins[each]}) {
      if (moves && original.contains(as_address(*entry))) {
        *entry = as_pointer(as_address(copy) + (as_address(*entry) - original.begin));
      }
    }
  }
}

// The three arrays follow one another. So a variable shows as its address, that address again some
// way on, and as far on again its size, which is less than that of the record with the host's copy.
std::set<size_t> possible_sizes(Record record, std::span<const size_t> words_with_address) {
  std::set<size_t> sizes;
  for (size_t begin = 1; begin < words_with_address.size(); ++begin) {
    for (const size_t base : words_with_address.first(begin)) {
      const size_t word = 2 * words_with_address[begin] - base;
      if (word < record.size() && record[word] < record.size_bytes()) {
        sizes.insert(record[word]);
      }
    }
  }
  return sizes;
}

}  // namespace

// A type is aligned no more than its address is, and no more than its size.
SavedValues::Value::Value(AddressRange of) : original(of) {
  const size_t alignment = size_t{1} << std::countr_zero(of.begin | std::bit_floor(of.bytes()));
  storage = std::make_unique_for_overwrite<std::byte[]>(of.bytes() + alignment);
  copy = as_pointer(align_up(as_address(storage.get()), alignment));
}

SavedValues::Places SavedValues::find(Record record, const abi::MapArrays& maps) {
  auto word_of = [&](const void* entry) {
    return static_cast<size_t>(static_cast<const uintptr_t*>(entry) - record.data());
  };
  Places places;
  std::ignore = for_each_value(record, maps, [&](Kind kind, int32_t item, void*& entry) {
    places.push_back({kind, word_of(static_cast<void*>(&entry)), word_of(&maps.sizes[item])});
    return Status();
  });
  return places;
}

// It saves as much as is memory, if any.
bool SavedValues::save_if_readable(AddressRange range) {
  Value value(range);
  value.original.end = range.begin + copy_readable(value.copy, range);
  const bool is_readable = value.original.bytes() > 0;
  if (is_readable) {
    values_.push_back(std::move(value));
  }
  return is_readable;
}

void SavedValues::save(Record record, const Places& places) {
  for (const Place& place : places) {
    const uintptr_t address = record[place.address];
    const size_t bytes = place.kind == Kind::kPointer ? sizeof(void*) : record[place.bytes];
    if (!kUserSpace.contains(address) || bytes == 0) {
      continue;
    }
    if (place.kind == Kind::kDescription) {
      save_if_readable(AddressRange::of(address, kDescriptionBytes));
    } else {
      std::memcpy(values_.emplace_back(AddressRange::of(address, bytes)).copy, as_pointer(address),
                  bytes);
    }
  }
}

void SavedValues::save_candidates(Record original) {
  // Parts of it were never set. In a copy that the kernel has made, Valgrind does not report them.
  std::vector<uintptr_t> record(original.size());
  copy_readable(record.data(), extent_of(original));

  std::map<uintptr_t, std::vector<size_t>> words_by_address;
  for (size_t word = 0; word < record.size(); ++word) {
    if (kUserSpace.contains(record[word])) {
      words_by_address[record[word]].push_back(word);
    }
  }
  for (const auto& [address, words] : words_by_address) {
    // That much holds any value but a large variable.
    if (!save_if_readable(AddressRange::of(address, kDescriptionBytes))) {
      continue;
    }
    for (const size_t bytes : possible_sizes(record, words)) {
      if (bytes > kDescriptionBytes) {
        save_if_readable(AddressRange::of(address, bytes));
      }
    }
  }
}

Result<void*> SavedValues::copy_of(AddressRange range, const char* name) const {
  const auto found = std::ranges::find_if(values_, [&](const Value& value) {
    return value.original.begin == range.begin && value.original.contains(range);
  });
  if (found == values_.end()) {
    return error(GANTRY_ERROR_FAILED, "{} could not be read where its nowait construct was met",
                 describe_variable(name, range));
  }
  return found->copy;
}

Status SavedValues::substitute(Record record, abi::MapArrays& maps) {
  return for_each_value(record, maps, [&](Kind kind, int32_t item, void*& entry) -> Status {
    const size_t bytes = kind == Kind::kPointer ? sizeof(void*) : maps.sizes[item];
    if (!kUserSpace.contains(as_address(entry)) || bytes == 0) {
      return {};
    }
    const auto original =
        AddressRange::of(as_address(entry), kind == Kind::kDescription ? 1 : bytes);
    GANTRY_ASSIGN(void* copy,
                  copy_of(original, maps.names != nullptr ? maps.names[item] : nullptr));
    if (kind == Kind::kVariable) {
      move_variable(maps, item, original, copy);
    } else if (kind == Kind::kDescription) {
      entry = copy;
    } else {
      // Its own address stays, because that is what gets attached.
      pointers_.resize(maps.count);
      pointers_[item] = copy;
      maps.saved_pointers = pointers_.data();
    }
    return {};
  });
}

}  // namespace gantry
