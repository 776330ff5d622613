#include "plugins-nextgen/common/output/fortran_units.h"

#include <algorithm>
#include <utility>

#include "support/log.h"

namespace gantry {
namespace {

constexpr int32_t kStandardOutput = 6;

}  // namespace

FortranUnits& FortranUnits::instance() {
  static auto* const units = new FortranUnits;
  return *units;
}

void FortranUnits::add_library(device::FortranLibrary library) {
  const Lock lock(mutex_);
  libraries_.push_back(library);
}

void FortranUnits::remove_library(device::FortranLibrary library) {
  Lock lock(mutex_);
  std::erase(libraries_, library);
  changed_.wait(lock, [&] { return !runs_any_statement(); });
}

void FortranUnits::hold(int32_t number, device::FortranLibrary library) {
  Lock lock(mutex_);
  Unit& unit = units_[number];
  changed_.wait(lock, [&] {
    return !is_stopping_ && !unit.runs_statement &&
           (unit.holds == 0 || unit.holder == std::this_thread::get_id());
  });
  unit.holder = std::this_thread::get_id();
  unit.library = library;
  ++unit.holds;
}

void FortranUnits::release(int32_t number) {
  Lock lock(mutex_);
  Unit& unit = units_[number];
  if (--unit.holds != 0) {
    return;
  }
  // The mutex is free only while one of these runs, so nothing can come between them.
  for (; !unit.kept.empty() && !is_stopping_; unit.kept.pop_front()) {
    run_on(unit, unit.kept.front(), lock);
  }
  changed_.notify_all();
}

int32_t FortranUnits::run(FortranStatement statement) {
  if (!statement.unit() && !statement.stops()) {
    return 0;
  }
  Lock lock(mutex_);
  Unit& unit = units_[statement.unit().value_or(kStandardOutput)];
  changed_.wait(lock, [&] { return !is_stopping_ && !unit.runs_statement; });
  if (statement.stops()) {
    // The library is about to close every unit, and takes no lock for that.
    is_stopping_ = true;
    changed_.wait(lock, [&] { return !runs_any_statement(); });
  } else if (unit.holds != 0) {
    unit.kept.push_back(std::move(statement));
    return 0;
  }
  const int32_t status = run_on(unit, statement, lock);
  is_stopping_ = is_stopping_ && !statement.stops();
  changed_.notify_all();
  return status;
}

bool FortranUnits::runs_any_statement() const {
  return std::ranges::any_of(units_, [](const auto& each) { return each.second.runs_statement; });
}

int32_t FortranUnits::run_on(Unit& unit, FortranStatement& statement, Lock& lock) {
  if (libraries_.empty()) {
    if (!std::exchange(has_warned_, true)) {
      log(GANTRY_LOG_WARN, "what Fortran kernels print is lost; link with gantry-flang");
    }
    return 0;
  }
  const device::FortranLibrary library =
      std::ranges::count(libraries_, unit.library) != 0 ? unit.library : libraries_.front();
  unit.runs_statement = true;
  lock.unlock();
  int32_t status = 0;
  {
    // A child would inherit the unit's lock, and the text in its buffer.
    const ForkDelay while_buffered;
    status = statement.run(library);
  }
  lock.lock();
  unit.runs_statement = false;
  return status;
}

}  // namespace gantry
