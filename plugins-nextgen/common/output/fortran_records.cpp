#include "plugins-nextgen/common/output/fortran_records.h"

#include "plugins-nextgen/common/output/fortran_units.h"

namespace gantry {

using device::FortranRecord;

bool FortranRecords::is_fortran(std::span<const uint64_t> record) {
  return record.size_bytes() >= sizeof(FortranRecord) &&
         record.front() == FortranRecord::kSignature;
}

void FortranRecords::take(std::span<const uint64_t> record) {
  FortranRecord head{};
  std::memcpy(&head, record.data(), sizeof head);
  if (head.bytes == FortranRecord::kEnd) {
    end(head.statement);
  } else if (const auto data = slice(std::as_bytes(record), sizeof head, head.bytes)) {
    unfinished_[head.statement].add(head.item, *data);
  }
}

int32_t FortranRecords::end(uint64_t statement) {
  const auto finished = unfinished_.extract(statement);
  return finished ? FortranUnits::instance().run(std::move(finished.mapped())) : 0;
}

}  // namespace gantry
