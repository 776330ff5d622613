// Branches, calls, barriers, traps, clocks and the hardware registers.
#include <atomic>

#include "simulators/hsa/isa/arithmetic.h"
#include "simulators/hsa/isa/clock.h"
#include "simulators/hsa/isa/fault.h"
#include "simulators/hsa/isa/relative.h"
#include "simulators/hsa/isa/wave.h"

namespace gantry::sim::hsa {
namespace {

constexpr unsigned kModeRegister = 1;
constexpr unsigned kHardwareIdRegister = 4;
constexpr unsigned kGfx11HardwareIdRegister = 23;
constexpr unsigned kCyclesRegister = 29;
constexpr unsigned kCycleBits = 20;
constexpr u32 kRoundingBits = 0xf;
constexpr u16 kDebugTrap = 3;
// Messages of gfx11.
constexpr u16 kFreeVectorRegisters = 3;
constexpr uint8_t kGetRealtime = 131;

void jump(Wave& wave, const Instruction& instruction) {
  wave.pc += i64{static_cast<i16>(instruction.immediate)} * 4;
}

template <class Condition>
Handler jump_if(Condition /*condition*/) {
  return [](Wave& wave, const Instruction& instruction) {
    if (Condition{}(wave)) {
      jump(wave, instruction);
    }
  };
}

void save_pc(Wave& wave, const Instruction& instruction) {
  wave.set_pair(instruction.operands[0].index, wave.pc);
}

void call_relative(Wave& wave, const Instruction& instruction) {
  save_pc(wave, instruction);
  jump(wave, instruction);
}

void call_absolute(Wave& wave, const Instruction& instruction) {
  u64 target = wave.read_64(instruction.operands[1]);
  save_pc(wave, instruction);
  wave.pc = target;
}

void jump_absolute(Wave& wave, const Instruction& instruction) {
  wave.pc = wave.read_64(instruction.operands[0]);
}

template <Wave::State kState>
void enter(Wave& wave, const Instruction& /*instruction*/) {
  wave.state = kState;
}

void trap(Wave& /*wave*/, const Instruction& instruction) {
  // Without a debugger, the hardware's handler returns from a debug trap.
  if (instruction.immediate != kDebugTrap) {
    throw Fault{Fault::Kind::kTrap, "trapped"};
  }
}

void nothing(Wave& /*wave*/, const Instruction& /*instruction*/) {}

// There are no caches, but the host's processor must not move a load before an earlier store.
void fence(Wave& /*wave*/, const Instruction& /*instruction*/) {
  static std::atomic<unsigned> fences;
  ++fences;
}

void read_core_clock(Wave& wave, const Instruction& instruction) {
  wave.set_pair(instruction.operands[0].index, system_ticks());
}

void read_realtime_clock(Wave& wave, const Instruction& instruction) {
  u64 ticks = system_ticks() / (kSystemTicksPerSecond / wave.chip->realtime_hz);
  const Operand& destination = instruction.operands[0];
  for (unsigned part = 0; part < destination.count; ++part) {
    wave.scalar[destination.index + part] = ticks >> (part * 32);
  }
}

[[noreturn]] void refuse_message() {
  throw Fault{Fault::Kind::kUnsupported, "sent a message that is not simulated"};
}

// A wave frees its registers just before it ends, so that the next need not wait for its stores.
void send_message(Wave& wave, const Instruction& instruction) {
  if (wave.chip->generation != Generation::kGfx11 ||
      instruction.immediate != kFreeVectorRegisters) {
    refuse_message();
  }
}

void send_question(Wave& wave, const Instruction& instruction) {
  if (static_cast<uint8_t>(instruction.immediate) != kGetRealtime) {
    refuse_message();
  }
  read_realtime_clock(wave, instruction);
}

struct RegisterField {
  explicit RegisterField(u16 encoded)
      : id(encoded & 63), offset(encoded >> 6 & 31), width((encoded >> 11) + 1) {}
  RegisterField(unsigned number, unsigned first_bit, unsigned bits)
      : id(number), offset(first_bit), width(bits) {}

  unsigned id;
  unsigned offset;
  unsigned width;
};

void get_register(Wave& wave, const Instruction& instruction) {
  RegisterField field(instruction.immediate);
  u32 value = 0;
  if (field.id == kModeRegister) {
    value = wave.mode;
  } else if (field.id == kHardwareIdRegister || field.id == kGfx11HardwareIdRegister) {
    value = wave.hardware_id;
  } else if (field.id == kCyclesRegister) {
    value = system_ticks() & bit_mask<u32>(kCycleBits, 0);
  }
  wave.scalar[instruction.operands[0].index] = extract_bits(value, field.offset, field.width);
}

void set_field(Wave& wave, RegisterField field, u32 value) {
  auto mask = static_cast<u32>(bit_mask<u64>(field.width, field.offset));
  u32 mode = (wave.mode & ~mask) | (value << field.offset & mask);
  if (field.id != kModeRegister || (mode & kRoundingBits) != 0) {
    throw Fault{Fault::Kind::kUnsupported,
                "set a hardware register, or a rounding mode, that is not simulated"};
  }
  wave.mode = mode;
}

void set_register(Wave& wave, const Instruction& instruction) {
  set_field(wave, RegisterField(instruction.immediate), wave.read_32(instruction.operands[0]));
}

template <unsigned kOffset>
void set_four_mode_bits(Wave& wave, const Instruction& instruction) {
  set_field(wave, {kModeRegister, kOffset, 4}, instruction.immediate);
}

void set_register_index(Wave& wave, const Instruction& instruction) {
  wave.scalar[kM0] = (wave.scalar[kM0] & ~0xffU) | (wave.read_32(instruction.operands[0]) & 0xff);
}

void start_indexing(Wave& wave, const Instruction& instruction) {
  set_register_index(wave, instruction);
  wave.indexed_operands = instruction.immediate >> 8 & 0xf;
}

void stop_indexing(Wave& wave, const Instruction& /*instruction*/) {
  wave.indexed_operands = 0;
}

void move_relative(Wave& wave, const Instruction& instruction) {
  std::array<u64, 2> index = relative_indices(wave, instruction);
  unsigned count = instruction.operands[0].count;
  if (std::max(index[0], index[1]) + count > kFlatScratch) {
    throw Fault{Fault::Kind::kIllegalInstruction, "indexed past the last scalar register"};
  }
  for (unsigned part = 0; part < count; ++part) {
    wave.scalar[index[0] + part] = wave.scalar[index[1] + part];
  }
}

}  // namespace

void add_control(OpcodeTable& t) {
  t.add("s_branch", jump);
  t.add("s_cbranch_scc0", jump_if([](const Wave& wave) { return !wave.scc; }));
  t.add("s_cbranch_scc1", jump_if([](const Wave& wave) { return wave.scc; }));
  t.add("s_cbranch_vccz", jump_if([](const Wave& wave) { return wave.mask(kVcc) == 0; }));
  t.add("s_cbranch_vccnz", jump_if([](const Wave& wave) { return wave.mask(kVcc) != 0; }));
  t.add("s_cbranch_execz", jump_if([](const Wave& wave) { return wave.exec() == 0; }));
  t.add("s_cbranch_execnz", jump_if([](const Wave& wave) { return wave.exec() != 0; }));
  t.add("s_getpc_b64", save_pc);
  t.add("s_setpc_b64", jump_absolute);
  t.add("s_swappc_b64", call_absolute);
  t.add("s_call_b64", call_relative);

  t.add("s_endpgm", enter<Wave::State::kEnded>, kNoOperands);
  t.add("s_barrier", enter<Wave::State::kAtBarrier>);
  t.add("s_sleep", enter<Wave::State::kYielded>);
  t.add("s_trap", trap);

  t.add("s_memtime", read_core_clock);
  t.add("s_memrealtime", read_realtime_clock);
  t.add("s_sendmsg", send_message, kNoOperands);
  t.add("s_sendmsg_rtn_b32", send_question);
  t.add("s_sendmsg_rtn_b64", send_question);
  t.add("s_round_mode", set_four_mode_bits<0>, kNoOperands);
  t.add("s_denorm_mode", set_four_mode_bits<4>, kNoOperands);
  t.add("s_getreg_b32", get_register);
  t.add("s_setreg_b32", set_register);
  t.add("s_setreg_imm32_b32", set_register);

  t.add("s_set_gpr_idx_on", start_indexing);
  t.add("s_set_gpr_idx_idx", set_register_index);
  t.add("s_set_gpr_idx_off", stop_indexing);
  t.add("s_movreld_b32", move_relative, kPlain, kRelativeDestination);
  t.add("s_movreld_b64", move_relative, kPlain, kRelativeDestination);
  t.add("s_movrels_b32", move_relative, kPlain, kRelativeSource);
  t.add("s_movrels_b64", move_relative, kPlain, kRelativeSource);
  t.add("s_movrelsd_2_b32", move_relative, kPlain, kRelativeApart);

  // Every access is complete when its instruction ends.
  for (const char* name : {"s_nop", "v_nop", "ds_nop", "s_waitcnt", "s_setprio", "s_wakeup",
                           "s_icache_inv", "s_dcache_inv", "s_dcache_inv_vol", "s_dcache_wb",
                           "s_dcache_wb_vol", "s_incperflevel", "s_decperflevel"}) {
    t.add(name, nothing, kNoOperands);
  }
  for (const char* name : {"s_waitcnt_vmcnt", "s_waitcnt_expcnt", "s_waitcnt_lgkmcnt",
                           "s_waitcnt_depctr", "s_wait_idle", "s_gl1_inv", "v_pipeflush"}) {
    t.add(name, nothing, kNoOperands);
  }
  // These only tell gfx11 how to schedule.
  for (const char* name :
       {"s_delay_alu", "s_clause", "s_set_inst_prefetch_distance", "s_version"}) {
    t.add(name, nothing, kNoOperands);
  }
  for (const char* name :
       {"buffer_wbl2", "buffer_inv", "buffer_invl2", "buffer_wbinvl1", "buffer_wbinvl1_vol",
        "buffer_gl0_inv", "buffer_gl1_inv", "s_waitcnt_vscnt"}) {
    t.add(name, fence, kNoOperands);
  }
}

}  // namespace gantry::sim::hsa
