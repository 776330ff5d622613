// Random data constructs over one array, held against a word-by-word model of OpenMP's rules.
#include <gtest/gtest.h>

#include <array>
#include <map>
#include <optional>
#include <random>
#include <vector>

#include "libomptarget/abi/records.h"

using DataConstruct = void(void*, int64_t, int32_t, void**, void**, const int64_t*, const int64_t*,
                           void*, void*);
extern "C" {
DataConstruct __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper,
    __tgt_target_data_update_mapper;
void* omp_get_mapped_ptr(const void*, int);
int omp_target_memcpy(void*, const void*, size_t, size_t, size_t, int, int);
}

namespace gantry::abi {
namespace {

using Word = uintptr_t;
constexpr int kWords = 96;
constexpr int kDevice = 0;

// With kAttach, the word at `begin` is a pointer to the word at `end`.
struct Item {
  int begin;
  int end;
  uint64_t flags;

  bool has(uint64_t flag) const { return (flags & flag) != 0; }
};

class Model {
 public:
  struct Section {
    int end;
    std::array<int, 2> counts{};  // references, and holds
  };
  struct DeviceWord {
    std::optional<Word> value;
    bool attached = false;
  };

  std::array<Word, kWords> host{};
  std::array<DeviceWord, kWords> device{};
  std::map<int, Section> sections;

  // The beginning of the section that holds the word, or -1.
  int section_of(int word) const {
    auto after = sections.upper_bound(word);
    return after != sections.begin() && std::prev(after)->second.end > word
               ? std::prev(after)->first
               : -1;
  }

  bool is_legal(const Item& item) const {
    for (int word = item.begin; word < item.end; ++word) {
      if (section_of(word) != section_of(item.begin)) {
        return false;
      }
    }
    return true;
  }

  // Gives the pointers that become attached, whose device values only the runtime knows.
  std::vector<Item> enter(const std::vector<Item>& items) {
    std::array<bool, kWords> was_absent{};
    for (int word = 0; word < kWords; ++word) {
      was_absent[word] = section_of(word) < 0;
    }
    for (const Item& item : items) {
      if (!item.has(kAttach) && was_absent[item.begin]) {
        add_section(item.begin, item.end);
      }
    }
    change_counts(items, 1);
    std::vector<Item> attached;
    for (const Item& item : items) {
      if (!item.has(kAttach)) {
        copy(item, item.has(kTo) && (was_absent[item.begin] || item.has(kAlways)), false);
      } else if (section_of(item.begin) >= 0 && section_of(item.end) >= 0 &&
                 (was_absent[item.begin] || was_absent[item.end] || item.has(kAlways))) {
        attached.push_back(item);
      }
    }
    return attached;
  }

  // Gives the words that come back with no defined value.
  std::vector<int> exit(const std::vector<Item>& items) {
    change_counts(items, -1);
    auto unreferenced = [](const Section& section) { return section.counts == std::array{0, 0}; };
    for (const Item& item : items) {
      if (int begin = section_of(item.begin); begin >= 0 && item.has(kFrom)) {
        copy(item, false, unreferenced(sections[begin]) || item.has(kAlways));
      }
    }
    std::erase_if(sections, [&](const auto& entry) { return unreferenced(entry.second); });
    return std::exchange(undefined_, {});
  }

  std::vector<int> update(const std::vector<Item>& items) {
    for (const Item& item : items) {
      if (section_of(item.begin) >= 0) {
        copy(item, item.has(kTo), item.has(kFrom));
      }
    }
    return std::exchange(undefined_, {});
  }

 private:
  // Only sections that the same construct made can overlap it.
  void add_section(int begin, int end) {
    std::erase_if(sections, [&, first = begin, last = end](const auto& entry) {
      const bool overlaps = entry.first < last && first < entry.second.end;
      begin = overlaps ? std::min(begin, entry.first) : begin;
      end = overlaps ? std::max(end, entry.second.end) : end;
      return overlaps;
    });
    sections[begin] = {end};
    std::fill(device.begin() + begin, device.begin() + end, DeviceWord());
  }

  void change_counts(const std::vector<Item>& items, int step) {
    std::map<int*, bool> deletes;
    for (const Item& item : items) {
      if (int begin = section_of(item.begin); begin >= 0 && !item.has(kAttach)) {
        deletes[&sections[begin].counts[item.has(kHold) ? 1 : 0]] |= item.has(kDelete);
      }
    }
    for (auto [count, deleted] : deletes) {
      *count = deleted ? 0 : std::max(*count + step, 0);
    }
  }

  void copy(const Item& item, bool to_device, bool to_host) {
    for (int word = item.begin; word < item.end; ++word) {
      DeviceWord& twin = device[word];
      if (to_device && !twin.attached) {
        twin.value = host[word];
      } else if (to_host && !twin.attached && twin.value) {
        host[word] = *twin.value;
      } else if (to_host && !twin.attached) {
        undefined_.push_back(word);
      }
    }
  }

  std::vector<int> undefined_;
};

class MappingModel : public testing::TestWithParam<int> {
 protected:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  uint64_t sometimes(uint64_t flag, int one_in) { return below(one_in) == 0 ? flag : 0; }

  template <class Flags>
  std::vector<Item> legal_items(Flags flags) {
    std::vector<Item> items;
    for (int wanted = 1 + below(4); std::ssize(items) < wanted;) {
      const int begin = below(kWords);
      const Item item = {begin, std::min(kWords, begin + 1 + below(12)), flags()};
      if (model_.is_legal(item)) {
        items.push_back(item);
      }
    }
    return items;
  }

  void call(DataConstruct construct, const std::vector<Item>& items) {
    std::vector<void*> bases;
    std::vector<void*> begins;
    std::vector<int64_t> sizes;
    std::vector<int64_t> types;
    for (const Item& item : items) {
      const bool attach = item.has(kAttach);
      // Each section is its own array, so that an absent word has no extended range to match.
      bases.push_back(&memory_[item.begin]);
      begins.push_back(&memory_[attach ? item.end : item.begin]);
      sizes.push_back((attach ? 1 : item.end - item.begin) * int64_t{sizeof(Word)});
      types.push_back(static_cast<int64_t>(item.flags | kImplicit));
    }
    construct(nullptr, kDevice, static_cast<int32_t>(items.size()), bases.data(), begins.data(),
              sizes.data(), types.data(), nullptr, nullptr);
  }

  void enter() {
    std::vector<Item> items = legal_items([&] {
      return sometimes(kTo, 2) | sometimes(kFrom, 2) | sometimes(kAlways, 4) | sometimes(kHold, 8);
    });
    if (below(2) == 0) {
      const Item pointer = {below(kWords), items.back().begin, kAttach | sometimes(kAlways, 2)};
      write_host(pointer.begin, reinterpret_cast<Word>(&memory_[pointer.end]));
      items.insert(items.begin() + below(static_cast<int>(items.size())), pointer);
    }
    call(__tgt_target_data_begin_mapper, items);
    for (const Item& pointer : model_.enter(items)) {
      model_.device[pointer.begin] = {reinterpret_cast<Word>(mapped(pointer.end)), true};
    }
  }

  void exit() {
    const std::vector<Item> items = legal_items([&] {
      return sometimes(kFrom, 2) | sometimes(kAlways, 4) |
             (below(4) == 0 ? kHold : sometimes(kDelete, 4));
    });
    call(__tgt_target_data_end_mapper, items);
    accept(model_.exit(items));
  }

  void update() {
    const uint64_t direction = below(2) == 0 ? kTo : kFrom;
    const std::vector<Item> items = legal_items([&] { return direction; });
    call(__tgt_target_data_update_mapper, items);
    accept(model_.update(items));
  }

  void write_both_sides() {
    for (int i = 0; i < 16; ++i) {
      write_host(below(kWords), random_());
      const int word = below(kWords);
      const Word value = random_();
      if (model_.section_of(word) >= 0 && !model_.device[word].attached) {
        ASSERT_EQ(omp_target_memcpy(mapped(word), &value, sizeof value, 0, 0, kDevice, -1), 0);
        model_.device[word].value = value;
      }
    }
  }

  void compare() {
    ASSERT_EQ(memory_, model_.host);
    for (int word = 0; word < kWords; ++word) {
      ASSERT_EQ(mapped(word) != nullptr, model_.section_of(word) >= 0) << "word " << word;
      if (mapped(word) != nullptr && model_.device[word].value) {
        Word value = 0;
        ASSERT_EQ(omp_target_memcpy(&value, mapped(word), sizeof value, 0, 0, -1, kDevice), 0);
        ASSERT_EQ(value, model_.device[word].value) << "word " << word;
      }
    }
  }

  void TearDown() override {
    for (int word = 0; word < kWords; ++word) {
      call(__tgt_target_data_end_mapper,
           {{word, word + 1, kDelete}, {word, word + 1, kDelete | kHold}});
    }
  }

 private:
  void* mapped(int word) { return omp_get_mapped_ptr(&memory_[word], kDevice); }
  void write_host(int word, Word value) { memory_[word] = model_.host[word] = value; }
  void accept(const std::vector<int>& undefined) {
    for (int word : undefined) {
      model_.host[word] = memory_[word];
    }
  }

  std::mt19937_64 random_{static_cast<uint64_t>(GetParam())};
  std::array<Word, kWords> memory_{};
  Model model_;
};

TEST_P(MappingModel, AgreesAfterEveryConstruct) {
  for (int step = 0; step < 250 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    write_both_sides();
    const int choice = below(5);
    if (choice < 2) {
      enter();
    } else if (choice < 4) {
      exit();
    } else {
      update();
    }
    compare();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, MappingModel, testing::Range(1, 13));

}  // namespace
}  // namespace gantry::abi
