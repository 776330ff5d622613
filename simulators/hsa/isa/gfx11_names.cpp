// gfx11's names for instructions that gfx9 has too. What is new in gfx11 lies with its family, and
// so do the names of memory instructions.
#include <fmt/core.h>

#include "simulators/hsa/isa/opcode.h"

namespace gantry::sim::hsa {
namespace {

struct Renaming {
  std::string_view gfx11;
  std::string_view gfx9;
};

constexpr auto kRenamings = std::to_array<Renaming>({
    {"s_ctz_i32_b32", "s_ff1_i32_b32"},
    {"s_ctz_i32_b64", "s_ff1_i32_b64"},
    {"s_clz_i32_u32", "s_flbit_i32_b32"},
    {"s_clz_i32_u64", "s_flbit_i32_b64"},
    {"s_cls_i32", "s_flbit_i32"},
    {"s_cls_i32_i64", "s_flbit_i32_i64"},

    {"v_add_nc_u32", "v_add_u32"},
    {"v_sub_nc_u32", "v_sub_u32"},
    {"v_subrev_nc_u32", "v_subrev_u32"},
    {"v_add_nc_i32", "v_add_i32"},
    {"v_sub_nc_i32", "v_sub_i32"},
    {"v_add_nc_u16", "v_add_u16"},
    {"v_sub_nc_u16", "v_sub_u16"},
    {"v_add_nc_i16", "v_add_i16"},
    {"v_sub_nc_i16", "v_sub_i16"},
    {"v_add_co_ci_u32", "v_addc_co_u32"},
    {"v_sub_co_ci_u32", "v_subb_co_u32"},
    {"v_subrev_co_ci_u32", "v_subbrev_co_u32"},
    {"v_ctz_i32_b32", "v_ffbl_b32"},
    {"v_clz_i32_u32", "v_ffbh_u32"},
    {"v_cls_i32", "v_ffbh_i32"},

    {"v_mul_dx9_zero_f32", "v_mul_legacy_f32"},
    {"v_dot2acc_f32_f16", "v_dot2c_f32_f16"},
    {"v_cvt_floor_i32_f32", "v_cvt_flr_i32_f32"},
    {"v_cvt_nearest_i32_f32", "v_cvt_rpi_i32_f32"},
    {"v_cvt_pk_rtz_f16_f32", "v_cvt_pkrtz_f16_f32"},
    {"v_cvt_pk_norm_i16_f16", "v_cvt_pknorm_i16_f16"},
    {"v_cvt_pk_norm_u16_f16", "v_cvt_pknorm_u16_f16"},
    {"v_cvt_pk_norm_i16_f32", "v_cvt_pknorm_i16_f32"},
    {"v_cvt_pk_norm_u16_f32", "v_cvt_pknorm_u16_f32"},
});

void rename(OpcodeTable& t, std::string_view gfx11, std::string_view gfx9) {
  t.alias(gfx11, gfx9);
  if (const Opcode* saturating = t.find(fmt::format("{} clamp", gfx9))) {
    t.add(fmt::format("{} clamp", gfx11), *saturating);
  }
}

}  // namespace

void add_gfx11_names(OpcodeTable& t) {
  for (auto [gfx11, gfx9] : kRenamings) {
    rename(t, gfx11, gfx9);
  }
  // gfx11 numbers the negated source from 0, and gfx9 from 1.
  for (unsigned bits : {32, 64}) {
    for (std::string_view logic : {"and", "or"}) {
      for (unsigned source : {0, 1}) {
        for (std::string_view form : {"", "_saveexec", "_wrexec"}) {
          std::string gfx9 = fmt::format("s_{}n{}{}_b{}", logic, source + 1, form, bits);
          if (t.find(gfx9) != nullptr) {
            rename(t, fmt::format("s_{}_not{}{}_b{}", logic, source, form, bits), gfx9);
          }
        }
      }
    }
  }
  for (unsigned bits : {16, 32, 64}) {
    rename(t, fmt::format("v_cmp_t_f{}", bits), fmt::format("v_cmp_tru_f{}", bits));
    rename(t, fmt::format("v_cmpx_t_f{}", bits), fmt::format("v_cmpx_tru_f{}", bits));
  }
}

}  // namespace gantry::sim::hsa
