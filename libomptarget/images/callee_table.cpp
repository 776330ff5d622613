#include "libomptarget/images/callee_table.h"

#include <algorithm>

#include "support/bytes.h"

namespace gantry {

void CalleeTable::add(const void* image, uintptr_t host, uintptr_t device) {
  std::scoped_lock lock(mutex_);
  auto row = std::ranges::find(rows_, nullptr, &Row::image);
  if (row == rows_.end()) {
    rows_.emplace_back().next = newest_;
    newest_ = &rows_.back();
    row = std::prev(rows_.end());
  }
  row->image = image;
  row->device = device;
  row->host = host;
}

void CalleeTable::remove(const void* image) {
  std::scoped_lock lock(mutex_);
  for (Row& row : rows_) {
    if (row.image == image) {
      row.host = 0;
      row.image = nullptr;
    }
  }
}

const void* CalleeTable::resolve(const void* table, const void* function) {
  const Row* row = static_cast<const CalleeTable*>(table)->newest_;
  while (row != nullptr && row->host != as_address(function)) {
    row = row->next;
  }
  return row != nullptr && function != nullptr ? as_pointer(row->device) : function;
}

}  // namespace gantry
