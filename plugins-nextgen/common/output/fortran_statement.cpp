#include "plugins-nextgen/common/output/fortran_statement.h"

namespace gantry {
namespace {

constexpr size_t kAlignment = alignof(std::max_align_t);

}  // namespace

void FortranStatement::add(device::FortranItem item, Bytes data) {
  if (item.names_unit()) {
    unit_ = item.number;
  }
  pieces_.push_back({item, nullptr, data.size()});
  data_.insert(data_.end(), data.begin(), data.end());
  data_.resize(align_up(data_.size(), kAlignment));
}

int32_t FortranStatement::run(device::FortranLibrary library) {
  const char* next = data_.empty() ? "" : as_text(data_).data();
  for (device::FortranPiece& piece : pieces_) {
    piece.data = next;
    next += align_up(piece.bytes, kAlignment);
  }
  return library(pieces_.data(), pieces_.size());
}

}  // namespace gantry
