#include "simulators/hsa/isa/opcode.h"

namespace gantry::sim::hsa {

const OpcodeTable& OpcodeTable::get() {
  static const OpcodeTable* const kTable = [] {
    auto* table = new OpcodeTable;
    add_scalar_arithmetic(*table);
    add_control(*table);
    add_vector_integer(*table);
    add_vector_float(*table);
    add_vector_conversions(*table);
    add_vector_comparisons(*table);
    add_cross_lane(*table);
    add_loads_and_stores(*table);
    add_atomics(*table);
    add_gfx11_names(*table);
    return table;
  }();
  return *kTable;
}

const Opcode* OpcodeTable::find(const std::string& mnemonic) const {
  auto found = opcodes_.find(mnemonic);
  return found != opcodes_.end() ? &found->second : nullptr;
}

void OpcodeTable::add(std::string_view mnemonic, Opcode opcode, unsigned traits, uint32_t variant) {
  opcode.traits |= traits;
  opcode.variant |= variant;
  opcodes_.emplace(mnemonic, opcode);
}

void OpcodeTable::add(std::string_view mnemonic, Handler run, unsigned traits, uint32_t variant) {
  add(mnemonic, Opcode{run}, traits, variant);
}

void OpcodeTable::alias(std::string_view mnemonic, std::string_view earlier, unsigned traits) {
  add(mnemonic, opcodes_.at(std::string(earlier)), traits);
}

}  // namespace gantry::sim::hsa
