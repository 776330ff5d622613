// Single instructions on a bare wave, for what compiled C does not reach or cannot tell apart.
// The expected values were worked out by a model from the instructions' definitions; no
// hardware produced them.
#include <gmock/gmock.h>

#include <set>

#include "simulators/common/options.h"
#include "simulators/hsa/isa/disassembler.h"
#include "simulators/hsa/isa/fault.h"
#include "simulators/hsa/isa/opcode.h"
#include "simulators/hsa/isa/parser.h"
#include "simulators/hsa/isa/wave.h"

namespace gantry::sim {

const Options& options() {
  static const Options kDefaults;
  return kDefaults;
}

namespace hsa {
namespace {

constexpr uint32_t kOld = 0xaaaabbbb;
constexpr const Chip& kGfx1100 = *std::ranges::find(kChips, "gfx1100", &Chip::name);

uint32_t bits(float value) {
  return std::bit_cast<uint32_t>(value);
}

class InstructionTest : public testing::Test {
 protected:
  InstructionTest() {
    wave_->lds = lds_;
    become(kChips.front(), kLanes);
  }

  void become(const Chip& chip, unsigned lanes) {
    wave_->chip = &chip;
    wave_->size = lanes;
    wave_->set_pair(kExec, kAllLanes);
  }

  void run(const std::string& text, uint16_t immediate = 0) {
    Instruction instruction = parse_instruction(text, 4, immediate);
    try {
      instruction.run(*wave_, instruction);
    } catch (const Fault& fault) {
      ADD_FAILURE() << text << " " << fault.what;
    }
  }

  // v0 and v1 start as kOld, and v2 as the lane's number plus 100.
  const Row& run_on_lane_numbers(const std::string& text, uint16_t immediate = 0) {
    wave_->vector[0].fill(kOld);
    wave_->vector[1].fill(kOld);
    std::ranges::generate(wave_->vector[2], [next = 100]() mutable { return next++; });
    run(text, immediate);
    return wave_->vector[0];
  }

  std::unique_ptr<Wave> wave_ = std::make_unique<Wave>();
  alignas(8) std::array<std::byte, 1024> lds_{};
};

struct VectorCase {
  const char* text;
  std::vector<uint32_t> inputs;  // v2 and on
  uint32_t v0;
  uint32_t v1 = kOld;
};

TEST_F(InstructionTest, VectorArithmetic) {
  const std::vector<VectorCase> cases{
      // Constants.
      {"v_mov_b32_e32 v0, -16", {}, 0xfffffff0},
      {"v_mov_b32_e32 v0, 0.15915494", {}, 0x3e22f983},
      {"v_mov_b64_e32 v[0:1], 0.15915494309189532", {}, 0x6dc9c882, 0x3fc45f30},
      {"v_mov_b64_e32 v[0:1], 0x80000000", {}, 0x80000000, 0},
      {"v_add_f64 v[0:1], 0x40590000, 1.0", {}, 0, 0x40594000},
      {"v_add_f16_e32 v0, 1.0, v2", {0xffff4000}, 0x4200},
      // Modifiers.
      {"v_add_f32_e64 v0, -|v2|, neg(1.0) mul:2", {bits(-3)}, bits(-8)},
      {"v_mul_f32_e64 v0, v2, v2 clamp", {bits(3)}, bits(1)},
      {"v_mul_f32_e64 v0, v2, v2 clamp", {0x7fc00000}, 0},
      {"v_add_u32_e64 v0, v2, v2 clamp", {0x90000000}, 0xffffffff},
      {"v_sub_i32 v0, v2, 1 clamp", {0x80000000}, 0x80000000},
      {"v_cndmask_b32_e64 v0, v2, -v2, exec", {5}, 0x80000005},
      // Halves of registers.
      {"v_add_u16_e32 v0, v2, v2", {0x1234ffff}, 0xfffe},
      {"v_mad_u16 v0, v2, v2, v2", {0x00050003}, 0xaaaa000c},
      {"v_mad_u16 v0, v2, v2, v2 op_sel:[1,0,0,1]", {0x00050003}, 0x0012bbbb},
      {"v_pack_b32_f16 v0, v2, v2 op_sel:[1,0,0]", {0x3c004000}, 0x40003c00},
      {"v_fma_mix_f32 v0, -v2, v2, v3 op_sel:[1,0,0] op_sel_hi:[1,1,0]",
       {0x42004000, bits(10)},
       bits(4)},
      {"v_fma_mixhi_f16 v0, v2, v2, 1.0", {bits(2)}, 0x4500bbbb},
      // SDWA.
      {"v_add_u32_sdwa v0, sext(v2), v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 "
       "src1_sel:WORD_1",
       {0x0010fe00},
       14},
      {"v_mov_b32_sdwa v0, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0",
       {0x1ff},
       0xaaffbbbb},
      {"v_mov_b32_sdwa v0, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:DWORD",
       {0x80},
       0xffff8000},
      {"v_mov_b32_sdwa v0, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:DWORD",
       {0x12345},
       0x23450000},
      // Packed.
      {"v_pk_add_u16 v0, v2, -1 op_sel_hi:[1,0]", {0x00050000}, 0x0004ffff},
      {"v_pk_add_f16 v0, v2, 1.0 op_sel_hi:[1,0] neg_hi:[1,0]", {0x42004000}, 0xc0004200},
      {"v_pk_mul_f32 v[0:1], v[2:3], v[2:3] op_sel:[1,0] neg_lo:[0,1]",
       {bits(2), bits(3)},
       bits(-6),
       bits(9)},
      {"v_pk_mov_b32 v[0:1], v[2:3], v[2:3] op_sel:[1,0]", {1, 2}, 2, 1},
      // Integers.
      {"v_perm_b32 v0, v2, v3, v4", {0x80112233, 0x44556677, 0x0c0b0401}, 0x00ff3366},
      {"v_bfe_i32 v0, v2, 4, 4", {0xf0}, 0xffffffff},
      {"v_bfe_u32 v0, v2, 4, 32", {0xf0}, 0},
      {"v_ffbh_i32_e32 v0, v2", {0xffff0000}, 16},
      {"v_mul_hi_i32_i24_e32 v0, v2, v3", {0x800000, 0x7fffff}, 0xffffc000},
      {"v_sad_u8 v0, v2, v3, 1", {0x01020304, 0x04030201}, 9},
      {"v_dot4_i32_i8 v0, v2, v2, 1", {0xfe030001}, 15},
      // Reals.
      {"v_min_f32_e32 v0, v2, v3", {bits(0), bits(-0.0F)}, bits(-0.0F)},
      {"v_max_f32_e32 v0, v2, v3", {0x7fc00000, bits(-2)}, bits(-2)},
      {"v_med3_f32 v0, v2, v3, 1.0", {bits(7), bits(3)}, bits(3)},
      {"v_cvt_i32_f32_e32 v0, v2", {bits(3e9)}, 0x7fffffff},
      {"v_cvt_u32_f32_e32 v0, v2", {bits(-1)}, 0},
      {"v_cvt_i32_f32_e32 v0, v2", {0x7fc00000}, 0},
      {"v_cvt_pkrtz_f16_f32 v0, v2, v3", {bits(1.0009F), bits(1e9)}, 0x7bff3c00},
      {"v_fract_f32_e32 v0, v2", {bits(-1e-20F)}, 0x3f7fffff},
      {"v_sin_f32_e32 v0, v2", {bits(0.25)}, bits(1)},
      {"v_frexp_exp_i32_f32_e32 v0, v2", {bits(8)}, 4},
      {"v_mad_f32 v0, v2, 1.0, 0", {1}, 0},
      // 2/pi, cut off after 53 bits.
      {"v_trig_preop_f64 v[0:1], 1.0, 0", {}, 0x6dc9c882, 0x3fe45f30},
      // gfx11.
      {"v_add_f16_e32 v0.h, v2.h, v2.l", {0x3c004000}, 0x4200bbbb},
      {"v_fmac_f16_e32 v0.l, v2.h, v2.l", {0x3c004000}, 0xaaaa3c22},
      {"v_and_b16 v0.l, s0, v2.h op_sel:[1,1,0]", {0x12340000}, 0xaaaa0000},
      {"v_cndmask_b16 v0.h, 0, -v2.l, exec", {5}, 0x8005bbbb},
      {"v_cvt_i32_i16_e32 v0, v2.h", {0xfffe0001}, 0xfffffffe},
      {"v_swap_b16 v0.l, v1.h", {}, 0xaaaaaaaa, 0xbbbbbbbb},
      {"v_add_nc_u32_e64 v0, v2, v2 clamp", {0x90000000}, 0xffffffff},
      {"v_add_co_ci_u32_e64 v0, null, null, v2, exec", {4}, 5},
      {"v_minmax_i32 v0, v2, 7, -1", {9}, 7},
      {"v_maxmin_f32 v0, v2, 1.0, 4.0", {bits(9)}, bits(4)},
      {"v_fma_dx9_zero_f32 v0, 0, v2, 1.0", {0x7f800000}, bits(1)},
      {"v_dot4_i32_iu8 v0, v2, v2, 1 neg_lo:[1,0,0]", {0xfe030001}, 0xfffffe0f},
      {"v_dot2_f32_bf16 v0, v2, v2, 1.0", {0x40404000}, bits(14)},
      {"v_cvt_pk_i16_f32 v0, v2, v3", {bits(-2.5), bits(1e9)}, 0x7ffffffe},
  };
  // All lanes and one lane take different loops.
  for (LaneMask lanes : {kAllLanes, LaneMask{1} << 40}) {
    wave_->set_pair(kExec, lanes);
    for (const VectorCase& each : cases) {
      wave_->vector[0].fill(kOld);
      wave_->vector[1].fill(kOld);
      for (size_t index = 0; index < each.inputs.size(); ++index) {
        wave_->vector[2 + index].fill(each.inputs[index]);
      }
      run(each.text);
      EXPECT_EQ(wave_->vector[0][40], each.v0) << each.text;
      EXPECT_EQ(wave_->vector[1][40], each.v1) << each.text;
      EXPECT_EQ(wave_->vector[0][41], lanes == kAllLanes ? each.v0 : kOld) << each.text;
    }
  }
}

TEST_F(InstructionTest, ScalarArithmeticAndScc) {
  struct Case {
    const char* text;
    uint32_t s0;
    bool scc;  // which starts as true
    uint16_t immediate = 0;
  };
  for (const Case& each : std::vector<Case>{
           {"s_add_u32 s0, -1, 1", 0, true},
           {"s_add_i32 s0, -1, 1", 0, false},
           {"s_add_i32 s0, 0x7fffffff, 1", 0x80000000, true},
           {"s_addc_u32 s0, 1, 1", 3, false},
           {"s_subb_u32 s0, 1, 1", 0xffffffff, true},
           {"s_mul_i32 s0, 0, 1", 0, true},
           {"s_andn2_b32 s0, 6, 6", 0, false},
           {"s_min_i32 s0, 1, -1", 0xffffffff, false},
           {"s_bfe_i32 s0, 0xf00, 0x40008", 0xffffffff, true},
           {"s_bfm_b32 s0, 4, 8", 0xf00, true},
           {"s_lshr_b64 s[0:1], -1, 60", 0xf, true},
           {"s_ff1_i32_b64 s0, 0", 0xffffffff, true},
           {"s_bitset0_b32 s0, 0", kOld - 1, true},
           {"s_lshl2_add_u32 s0, 0x40000000, 1", 1, true},
           {"s_movk_i32 s0, 0xfffe", 0xfffffffe, true, 0xfffe},
           {"s_addk_i32 s0, 0xffff", kOld - 1, false, 0xffff},
           {"s_cmpk_lt_u32 s0, 0xffff", kOld, false, 0xffff},
           {"s_cmpk_lt_i32 s0, 0xffff", kOld, true, 0xffff},
           {"s_bitcmp1_b32 s0, 2", kOld, false},
       }) {
    wave_->scalar[0] = kOld;
    wave_->scc = true;
    run(each.text, each.immediate);
    EXPECT_EQ(wave_->scalar[0], each.s0) << each.text;
    EXPECT_EQ(wave_->scc, each.scc) << each.text;
  }
}

TEST_F(InstructionTest, MasksAreZeroForInactiveLanes) {
  wave_->set_pair(kExec, 0xff00'0000'0000'00ff);
  run_on_lane_numbers("v_cmp_lt_u32_e32 vcc, 0x65, v2");
  EXPECT_EQ(wave_->pair(kVcc), 0xff00'0000'0000'00fc);
  run("v_add_co_u32_e64 v0, s[2:3], -1, v2");
  EXPECT_EQ(wave_->pair(2), wave_->exec());
  run("v_cmpx_gt_u32_e32 vcc, 0x66, v2");
  EXPECT_EQ(wave_->exec(), 3);
}

TEST_F(InstructionTest, LanesReadOtherLanes) {
  struct Case {
    const char* text;
    std::array<uint32_t, 4> expected;  // in lanes 0, 15, 17 and 63
    uint16_t immediate = 0;
  };
  // Masks that are left out enable every lane.
  for (const Case& each : std::vector<Case>{
           {"v_mov_b32_dpp v0, v2 quad_perm:[1,0,3,2]", {101, 114, 116, 162}},
           {"v_mov_b32_dpp v0, v2 row_shl:1", {101, kOld, 118, kOld}},
           {"v_mov_b32_dpp v0, v2 row_shr:2 bound_ctrl:1", {0, 113, 0, 161}},
           {"v_mov_b32_dpp v0, v2 row_ror:1", {115, 114, 116, 162}},
           {"v_mov_b32_dpp v0, v2 wave_shl:1", {101, 116, 118, kOld}},
           {"v_mov_b32_dpp v0, v2 wave_ror:1", {163, 114, 116, 162}},
           {"v_mov_b32_dpp v0, v2 row_mirror", {115, 100, 130, 148}},
           {"v_mov_b32_dpp v0, v2 row_half_mirror row_mask:0xf bank_mask:0x1",
            {107, kOld, 122, kOld}},
           {"v_mov_b32_dpp v0, v2 row_bcast:15 row_mask:0xa bank_mask:0xf", {kOld, kOld, 115, 147}},
           {"v_mov_b32_dpp v0, v2 row_bcast:31 row_mask:0xc bank_mask:0xf",
            {kOld, kOld, kOld, 131}},
           {"v_mov_b32_dpp v0, v2 row_newbcast:3", {103, 103, 119, 151}},
           {"v_add_u32_dpp v0, v2, v2 row_shr:1", {kOld, 229, 233, 325}},
           {"v_mov_b32_dpp v0, v2 row_share:3", {103, 103, 119, 151}},
           {"v_add3_u32_e64_dpp v0, v2, 0, 0 row_xmask:5", {105, 110, 120, 158}},
           {"v_mov_b32_dpp v0, v2 dpp8:[7,0,1,2,3,4,5,6]", {107, 114, 116, 162}},
           {"v_permlane16_b32 v0, v2, 0x32, 0x40000000", {102, 104, 119, 152}},
           {"v_permlanex16_b32 v0, v2, 0x32, 0x40000000", {118, 120, 103, 136}},
           {"v_permlane64_b32 v0, v2", {132, 147, 149, 131}},
           {"ds_swizzle_b32 v0, v2 offset:swizzle(SWAP,16)", {116, 131, 101, 147}, 0x401f},
           {"ds_bpermute_b32 v0, v2, v2 offset:4", {126, 129, 130, 141}},
           {"v_mbcnt_hi_u32_b32 v0, -1, 1", {1, 1, 1, 32}},
       }) {
    const Row& row = run_on_lane_numbers(each.text, each.immediate);
    EXPECT_EQ((std::array{row[0], row[15], row[17], row[63]}), each.expected) << each.text;
  }
}

TEST_F(InstructionTest, InactiveLanesGiveNothingExceptToReadlane) {
  wave_->set_pair(kExec, 1);
  EXPECT_EQ(run_on_lane_numbers("ds_bpermute_b32 v0, v2, v2")[0], 0);
  EXPECT_EQ(run_on_lane_numbers("v_mov_b32_dpp v0, v2 row_shl:1 row_mask:0xf bank_mask:0xf")[0],
            kOld);
  EXPECT_EQ(run_on_lane_numbers("v_mov_b32_dpp v0, v2 row_shl:1 fi:1")[0], 101);
  EXPECT_EQ(run_on_lane_numbers("v_mov_b32_dpp v0, v2 dpp8:[1,1,1,1,1,1,1,1]")[0], 0);
  EXPECT_EQ(run_on_lane_numbers("v_permlane16_b32 v0, v2, 1, 0")[0], kOld);
  EXPECT_EQ(run_on_lane_numbers("v_permlane16_b32 v0, v2, 1, 0 op_sel:[0,1]")[0], 0);
  EXPECT_EQ(run_on_lane_numbers("v_permlane16_b32 v0, v2, 1, 0 op_sel:[1,0]")[0], 101);
  run("v_readlane_b32 s0, v2, 9");
  EXPECT_EQ(wave_->scalar[0], 109);
}

TEST_F(InstructionTest, LdsTransfersAndAtomics) {
  wave_->set_pair(kExec, 1);
  auto first_lane = [&](const char* text) { return run_on_lane_numbers(text)[0]; };
  run("v_mov_b32_e32 v3, 0x8001fe02");
  first_lane("ds_write2_b32 v2, v2, v3 offset0:1 offset1:2");
  EXPECT_EQ(first_lane("ds_read_b32 v0, v2 offset:4"), 100);
  EXPECT_EQ(first_lane("ds_read_i8 v0, v2 offset:9"), 0xfffffffe);
  EXPECT_EQ(first_lane("ds_read_u16_d16_hi v0, v2 offset:10"), 0x80010000);
  EXPECT_EQ(first_lane("ds_cmpst_rtn_b32 v0, v2, v2, v3 offset:4"), 100);
  EXPECT_EQ(first_lane("ds_inc_rtn_u32 v0, v2, v2 offset:4"), 0x8001fe02);
  EXPECT_EQ(first_lane("ds_dec_rtn_u32 v0, v2, v2 offset:4"), 0);
  EXPECT_EQ(first_lane("ds_min_rtn_i32 v0, v2, v3 offset:4"), 100);
  run("s_mov_b64 s[0:1], src_shared_base");
  run("v_mov_b32_e32 v3, s1");
  EXPECT_EQ(first_lane("flat_load_dword v0, v[2:3] offset:4"), 0x8001fe02);
}

TEST_F(InstructionTest, AWaveOf32HasMasksOfOneRegister) {
  become(kGfx1100, 32);
  wave_->set_pair(kVcc, kAllLanes);
  run_on_lane_numbers("v_cmp_gt_u32_e32 vcc_lo, 0, v2");
  EXPECT_EQ(wave_->pair(kVcc), ~kLowLanes);
  wave_->pc = 0;
  run("s_cbranch_vccz 2", 2);
  EXPECT_EQ(wave_->pc, 8);
  run("v_cmpx_gt_u32_e32 0x66, v2");
  EXPECT_EQ(wave_->exec(), 3);
  EXPECT_EQ(wave_->pair(kVcc), ~kLowLanes);
  wave_->set_pair(0, 0);
  run("s_and_not1_saveexec_b32 s0, 6");
  EXPECT_EQ(wave_->pair(0), 3);
  EXPECT_EQ(wave_->exec(), 4);
  run("v_readlane_b32 s105, v2, 33");
  EXPECT_EQ(wave_->scalar[105], 101);
}

TEST_F(InstructionTest, BothHalvesOfADualInstructionReadFirst) {
  become(kGfx1100, 32);
  run_on_lane_numbers("v_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, 7");
  run("v_dual_mov_b32 v0, v1 :: v_dual_add_nc_u32 v1, 1, v0");
  EXPECT_EQ(wave_->vector[0][3], 7);
  EXPECT_EQ(wave_->vector[1][3], 104);
  wave_->scalar[kVcc] = 8;
  run("v_dual_cndmask_b32 v0, v0, v1 :: v_dual_mov_b32 v1, v0");
  EXPECT_EQ(wave_->vector[0][2], 7);
  EXPECT_EQ(wave_->vector[0][3], 104);
  EXPECT_EQ(wave_->vector[1][3], 7);
}

TEST_F(InstructionTest, Gfx11PermutesWithinHalvesOfAWaveOf64) {
  become(kGfx1100, 64);
  const Row& row = run_on_lane_numbers("ds_bpermute_b32 v0, v2, v2 offset:4");
  EXPECT_EQ((std::array{row[0], row[31], row[32]}), (std::array{126U, 101U, 134U}));
}

TEST_F(InstructionTest, Gfx11IndexesRegistersByM0) {
  become(kGfx1100, 32);
  wave_->scalar[kM0] = 1;
  EXPECT_EQ(run_on_lane_numbers("v_movrels_b32_e32 v0, v1")[5], 105);
  EXPECT_EQ(run_on_lane_numbers("v_movreld_b32_e32 v0, 9")[5], kOld);
  EXPECT_EQ(wave_->vector[1][5], 9);
  wave_->scalar[kM0] = -1;
  run("v_movrels_b32_e32 v1, v2");
  EXPECT_EQ(wave_->vector[1][5], kOld);
}

TEST_F(InstructionTest, Gfx11KeepsTheOtherHalfOfALoadAndTakesTheNewValueFirst) {
  become(kGfx1100, 32);
  wave_->set_pair(kExec, 1);
  auto first_lane = [&](const char* text) { return run_on_lane_numbers(text)[0]; };
  run("v_mov_b32_e32 v3, 0x8001fe02");
  first_lane("ds_store_b32 v2, v2");
  EXPECT_EQ(first_lane("ds_cmpstore_rtn_b32 v0, v2, v3, v2"), 100);
  EXPECT_EQ(first_lane("ds_load_u16_d16_hi v0, v2"), 0xfe02bbbb);
  EXPECT_EQ(first_lane("ds_load_i8_d16 v0, v2 offset:1"), 0xaaaafffe);
}

// An encoding: its fixed bits, and where its opcode lies.
struct Encoding {
  uint64_t fixed;
  unsigned shift;
  unsigned width;
};

const std::vector<Encoding> kGfx9Encodings{
    {0x80000000, 23, 6},
    {0xb0000000, 23, 5},
    {0xbe800000, 8, 8},
    {0xbf000000, 16, 7},
    {0xbf800000, 16, 7},
    {0xc0020000, 18, 8},
    {0x00000100, 25, 6},
    {0x7e000100, 9, 8},
    {0x7c000100, 17, 8},
    {0xd0000000, 16, 10},
    {0x0000'0100'd000'0000, 16, 10},
    {0x1800'4000'd380'4000, 16, 7},
    {0xd8000000, 17, 8},
    {0xdc000000, 18, 7},
    {0xdc004000, 18, 7},
    {0xdc008000, 18, 7},
    {0xe0000000, 18, 7},
};

const std::vector<Encoding> kGfx11Encodings{
    {0x80000000, 23, 6},
    {0xb0000000, 23, 5},
    {0xbe800000, 8, 8},
    {0xbf000000, 16, 7},
    {0xbf800000, 16, 7},
    {0xf800'0000'f400'0000, 18, 8},
    {0x00000100, 25, 6},
    {0x7e000100, 9, 8},
    {0x7c000100, 17, 8},
    {0xd4000000, 16, 10},
    {0x0000'0100'd400'0000, 16, 10},
    {0x1800'0000'cc00'4000, 16, 7},
    {0x1c02'0100'cc00'4000, 16, 7},
    {0x0000'0101'c810'0100, 22, 4},
    {0x0000'0101'ca00'0100, 17, 5},
    {0xd8000000, 18, 8},
    {0x007c'0000'dc00'0000, 18, 7},
    {0x007c'0000'dc01'0000, 18, 7},
    {0x007c'0000'dc02'0000, 18, 7},
    {0xe0000000, 18, 8},
};

// Whether the tables have every opcode in it, and its operands can be read.
bool is_simulated(const Instruction& instruction) {
  return instruction.halves.empty()
             ? instruction.opcode != nullptr && instruction.run == instruction.opcode->run
             : std::ranges::all_of(instruction.halves, is_simulated);
}

// Asks LLVM for every opcode of each chip, so that a gap in the tables is a known one.
TEST(Tables, LackOnlyWhatTheManualLists) {
  const auto not_simulated = testing::ContainsRegex(
      "mfma|wmma|v_mullit|_bf8|_fp8|format|_lds_|_store_lds|v_cube|sad_(hi|.*pk)|v_msad|v_lerp|v_"
      "cvt_pkaccum|_"
      "legacy_f32|v_clrexcp|v_screen|"
      "s_(buffer|scratch|store|atomic|atc|dcache_discard|sendmsghalt|subvector|wait_event|code_end|"
      "ttrace|sethalt|setkill|setvskip|"
      "rfe|quadmask|bitreplicate)|"
      "s_cbranch_(cdbg|._fork|join)|s_set_gpr_idx_mode|s_endpgm_|_addtid_|ds_(gws|bvh|append|"
      "consume|wrxchg2|storexchg_2|"
      "wrap|condxchg)");
  for (const Chip& chip : kChips) {
    std::set<std::string> simulated;
    bool is_gfx11 = chip.generation == Generation::kGfx11;
    for (auto [fixed, shift, width] : is_gfx11 ? kGfx11Encodings : kGfx9Encodings) {
      for (uint64_t opcode = 0; opcode >> width == 0; ++opcode) {
        // A literal may follow.
        std::array<uint64_t, 2> words{fixed | opcode << shift};
        auto line = Disassembler::for_chip(chip).read(as_bytes(&words, sizeof(words)));
        if (!line || line->text.find("/*") != std::string::npos) {
          continue;
        }
        std::string mnemonic = line->text.substr(0, line->text.find(' '));
        if (is_simulated(parse_instruction(line->text, line->size, 0))) {
          simulated.insert(mnemonic);
        } else {
          EXPECT_THAT(mnemonic, not_simulated) << line->text;
        }
      }
    }
    EXPECT_GT(simulated.size(), 1000) << chip.name;
  }
}

}  // namespace
}  // namespace hsa
}  // namespace gantry::sim
