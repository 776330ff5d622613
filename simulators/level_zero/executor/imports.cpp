#include "simulators/level_zero/executor/imports.h"

#include <chrono>
#include <cmath>
#include <cstring>
#include <map>

#include "simulators/level_zero/executor/work_group.h"
#include "simulators/level_zero/rules.h"

// Code generation calls these for `half`. Only their addresses matter here.
extern "C" void __extendhfsf2();
extern "C" void __truncsfhf2();
extern "C" void __truncdfhf2();

namespace gantry::sim::ze {
namespace {

using Imports = std::map<std::string_view, void*>;

WorkItem& item() {
  return WorkItem::running();
}

const Dispatch& dispatch() {
  return item().launch().dispatch();
}

// ---- Built-in variables -------------------------------------------------------------------------

uint64_t length(const Extent& extent, uint32_t axis) {
  return axis < extent.size() ? extent[axis] : 1;
}

uint64_t coordinate(uint64_t index, const Extent& extent, uint32_t axis) {
  for (uint32_t inner = 0; inner < axis && inner < extent.size(); ++inner) {
    index /= extent[inner];
  }
  return index % length(extent, axis);
}

uint64_t group_size(uint32_t axis) {
  return length(dispatch().group_size, axis);
}

uint64_t group_count(uint32_t axis) {
  return length(dispatch().groups, axis);
}

uint64_t global_size(uint32_t axis) {
  return group_size(axis) * group_count(axis);
}

uint64_t local_id(uint32_t axis) {
  return coordinate(item().index(), dispatch().group_size, axis);
}

uint64_t group_id(uint32_t axis) {
  return coordinate(item().group().index(), dispatch().groups, axis);
}

uint64_t global_id(uint32_t axis) {
  return group_id(axis) * group_size(axis) + local_id(axis);
}

uint64_t global_linear_id() {
  return (global_id(2) * global_size(1) + global_id(1)) * global_size(0) + global_id(0);
}

uint64_t lanes() {
  return sub_group_size(*dispatch().kernel);
}

uint64_t sub_group_id() {
  return item().index() / lanes();
}

uint64_t sub_group_count() {
  return divide_up(volume(dispatch().group_size), lanes());
}

uint64_t lanes_in_own_sub_group() {
  return std::min(lanes(), volume(dispatch().group_size) - sub_group_id() * lanes());
}

Imports variables() {
  return {
      {"BuiltInWorkDim", address_of([] { return uint64_t{3}; })},
      {"BuiltInWorkgroupSize", address_of(group_size)},
      {"BuiltInEnqueuedWorkgroupSize", address_of(group_size)},
      {"BuiltInNumWorkgroups", address_of(group_count)},
      {"BuiltInGlobalSize", address_of(global_size)},
      {"BuiltInGlobalOffset", address_of([] { return uint64_t{0}; })},
      {"BuiltInLocalInvocationId", address_of(local_id)},
      {"BuiltInWorkgroupId", address_of(group_id)},
      {"BuiltInGlobalInvocationId", address_of(global_id)},
      {"BuiltInLocalInvocationIndex", address_of([] { return uint64_t{item().index()}; })},
      {"BuiltInGlobalLinearId", address_of(global_linear_id)},
      {"BuiltInSubgroupMaxSize", address_of(lanes)},
      {"BuiltInSubgroupSize", address_of(lanes_in_own_sub_group)},
      {"BuiltInSubgroupId", address_of(sub_group_id)},
      {"BuiltInSubgroupLocalInvocationId", address_of([] { return item().index() % lanes(); })},
      {"BuiltInNumSubgroups", address_of(sub_group_count)},
      {"BuiltInNumEnqueuedSubgroups", address_of(sub_group_count)},
  };
}

// ---- The calls of abi.h -------------------------------------------------------------------------

void* reach(uint64_t address, uint64_t bytes, abi::Space space, abi::Access access) {
  return item().reach(address, bytes, space, access);
}

void check_call(uint64_t target) {
  if (target < dispatch().code.begin || target >= dispatch().code.end) {
    item().fault(kInvalidCall, fmt::format("calls {:#x}", target));
  }
}

// Whoever reads the clock is probably waiting for it.
uint64_t read_clock() {
  item().suspend(WorkItem::State::kSpinning);
  return device_nanoseconds();
}

Imports services() {
  return {
      {abi::kReach, address_of(reach)},
      {abi::kTick, address_of([] { item().tick(); })},
      {abi::kCheckCall, address_of(check_call)},
      {abi::kGlobalAddress, address_of([](uint64_t index) { return dispatch().globals[index]; })},
      {abi::kSpaceOf, address_of([](uint64_t address) { return item().space_of(address); })},
      {abi::kTrap, address_of([] { item().fault("reached OpUnreachable"); })},
      {abi::kClock, address_of(read_clock)},
      {abi::kPrintf, address_of(device_printf)},
      {abi::kCollective, address_of([](const abi::Collective* own) { return item().meet(*own); })},
  };
}

// What LLVM calls for operations that x86-64 has no instruction for.
Imports code_generation_helpers() {
  using Unary = double (*)(double);
  return {
      {"memcpy", address_of(memcpy)},
      {"memmove", address_of(memmove)},
      {"memset", address_of(memset)},
      {"fma", address_of<double (*)(double, double, double)>(fma)},
      {"fmaf", address_of(fmaf)},
      {"fmod", address_of<double (*)(double, double)>(fmod)},
      {"fmodf", address_of(fmodf)},
      {"fmin", address_of<double (*)(double, double)>(fmin)},
      {"fminf", address_of(fminf)},
      {"fmax", address_of<double (*)(double, double)>(fmax)},
      {"fmaxf", address_of(fmaxf)},
      {"rint", address_of<Unary>(rint)},
      {"rintf", address_of(rintf)},
      {"ceil", address_of<Unary>(ceil)},
      {"ceilf", address_of(ceilf)},
      {"floor", address_of<Unary>(floor)},
      {"floorf", address_of(floorf)},
      {"trunc", address_of<Unary>(trunc)},
      {"truncf", address_of(truncf)},
      {"__extendhfsf2", address_of(__extendhfsf2)},
      {"__truncsfhf2", address_of(__truncsfhf2)},
      {"__truncdfhf2", address_of(__truncdfhf2)},
  };
}

}  // namespace

void* find_import(std::string_view name) {
  if (name.starts_with(abi::kMathsPrefix)) {
    return find_maths(name.substr(std::strlen(abi::kMathsPrefix)));
  }
  static const Imports* const kImports = [] {
    auto* imports = new Imports(services());
    imports->merge(variables());
    imports->merge(code_generation_helpers());
    return imports;
  }();
  auto found = kImports->find(name);
  return found != kImports->end() ? found->second : nullptr;
}

uint64_t device_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace gantry::sim::ze
