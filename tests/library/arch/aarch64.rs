//! The tables of AArch64 intrinsics to test.

use std::arch::aarch64::*;
use std::arch::is_aarch64_feature_detected as detected;

use super::*;

table! { arithmetic, "neon", |v, m|
    bits (v.a(), v.b()): vaddq_s8 vaddq_s16 vaddq_s32 vaddq_s64 vaddq_u8 vaddq_u16 vaddq_u32 vaddq_u64 vsubq_s8
        vsubq_s16 vsubq_s32 vsubq_s64 vsubq_u8 vsubq_u16 vsubq_u32 vsubq_u64 vmulq_s8 vmulq_s16 vmulq_s32 vmulq_u8
        vmulq_u16 vmulq_u32 vmulq_n_s16 vmulq_n_s32 vmulq_n_u16 vmulq_n_u32 vqaddq_s8 vqaddq_s16 vqaddq_s32 vqaddq_s64
        vqaddq_u8 vqaddq_u16 vqaddq_u32 vqaddq_u64 vqsubq_s8 vqsubq_s16 vqsubq_s32 vqsubq_s64 vqsubq_u8 vqsubq_u16
        vqsubq_u32 vqsubq_u64 vuqaddq_s8 vuqaddq_s16 vuqaddq_s32 vuqaddq_s64 vsqaddq_u8 vsqaddq_u16 vsqaddq_u32
        vsqaddq_u64 vminq_s8 vminq_s16 vminq_s32 vminq_u8 vminq_u16 vminq_u32 vmaxq_s8 vmaxq_s16 vmaxq_s32 vmaxq_u8
        vmaxq_u16 vmaxq_u32 vqrdmulhq_s16 vqrdmulhq_n_s16 vpaddq_s8 vpaddq_s16 vpaddq_s32 vpaddq_s64 vpaddq_u8
        vpaddq_u16 vpaddq_u32 vpaddq_u64 vpminq_s8 vpminq_s16 vpminq_s32 vpminq_u8 vpminq_u16 vpminq_u32 vpmaxq_s8
        vpmaxq_s16 vpmaxq_s32 vpmaxq_u8 vpmaxq_u16 vpmaxq_u32;
    singles (v.a(), v.b()): vaddq_f32 vsubq_f32 vmulq_f32 vmulq_n_f32 vdivq_f32 vminq_f32 vmaxq_f32 vminnmq_f32
        vmaxnmq_f32 vadd_f32 vsub_f32 vmul_f32 vpaddq_f32;
    doubles (v.a(), v.b()): vaddq_f64 vsubq_f64 vmulq_f64 vmulq_n_f64 vdivq_f64 vminq_f64 vmaxq_f64 vminnmq_f64
        vmaxnmq_f64 vpaddq_f64;
    bits (v.a(), v.b(), v.c()): vmlaq_s8 vmlaq_s16 vmlaq_s32 vmlaq_u8 vmlaq_u16 vmlaq_u32 vmlsq_s8 vmlsq_s16 vmlsq_s32
        vmlsq_u8 vmlsq_u16 vmlsq_u32;
    singles (v.a(), v.b(), v.c()): vmlaq_f32 vmlsq_f32 vfmaq_f32 vfmsq_f32 vfmaq_n_f32;
    doubles (v.a(), v.b(), v.c()): vmlaq_f64 vmlsq_f64 vfmaq_f64 vfmsq_f64;
    bits (v.a()): vnegq_s8 vnegq_s16 vnegq_s32 vnegq_s64 vnegq_f32 vnegq_f64 vabsq_s8 vabsq_s16 vabsq_s32 vabsq_s64
        vqabsq_s8 vqabsq_s16 vqabsq_s32 vqabsq_s64 vqnegq_s8 vqnegq_s16 vqnegq_s32 vqnegq_s64 vabsq_f32 vabsq_f64
        vaddvq_s8 vaddvq_s16 vaddvq_s32 vaddvq_s64 vaddvq_u8 vaddvq_u16 vaddvq_u32 vaddvq_u64 vminvq_s8 vminvq_s16
        vminvq_s32 vminvq_u8 vminvq_u16 vminvq_u32 vmaxvq_s8 vmaxvq_s16 vmaxvq_s32 vmaxvq_u8 vmaxvq_u16 vmaxvq_u32;
    singles (v.a()): vsqrtq_f32 vrndq_f32 vrndaq_f32 vrndmq_f32 vrndnq_f32 vrndpq_f32 vaddvq_f32 vminvq_f32 vmaxvq_f32
        vminnmvq_f32 vmaxnmvq_f32;
    doubles (v.a()): vsqrtq_f64 vrndq_f64 vrndaq_f64 vrndmq_f64 vrndnq_f64 vrndpq_f64 vaddvq_f64 vminvq_f64 vmaxvq_f64
        vminnmvq_f64 vmaxnmvq_f64;
    singles (v.a(), v.b(), 1): vmul_lane_f32;
    singles (v.a(), v.b(), 3): vmuls_laneq_f32 vmulq_laneq_f32;
    singles (v.a(), v.b(), v.c(), 1): vfmaq_lane_f32;
    singles (v.a(), v.b(), v.c(), 3): vfmaq_laneq_f32;
}

table! { logic, "neon", |v, m|
    bits (v.a(), v.b()): vandq_s8 vandq_s16 vandq_s32 vandq_s64 vandq_u8 vandq_u16 vandq_u32 vandq_u64 vorrq_s8
        vorrq_s16 vorrq_s32 vorrq_s64 vorrq_u8 vorrq_u16 vorrq_u32 vorrq_u64 veorq_s8 veorq_s16 veorq_s32 veorq_s64
        veorq_u8 veorq_u16 veorq_u32 veorq_u64 vbicq_s8 vbicq_s16 vbicq_s32 vbicq_s64 vbicq_u8 vbicq_u16 vbicq_u32
        vbicq_u64 vceqq_s8 vceqq_s16 vceqq_s32 vceqq_s64 vceqq_u8 vceqq_u16 vceqq_u32 vceqq_u64 vceqq_f32 vceqq_f64
        vcltq_s8 vcltq_s16 vcltq_s32 vcltq_s64 vcltq_u8 vcltq_u16 vcltq_u32 vcltq_u64 vcltq_f32 vcltq_f64 vcleq_s8
        vcleq_s16 vcleq_s32 vcleq_s64 vcleq_u8 vcleq_u16 vcleq_u32 vcleq_u64 vcleq_f32 vcleq_f64 vcgtq_s8 vcgtq_s16
        vcgtq_s32 vcgtq_s64 vcgtq_u8 vcgtq_u16 vcgtq_u32 vcgtq_u64 vcgtq_f32 vcgtq_f64 vcgeq_s8 vcgeq_s16 vcgeq_s32
        vcgeq_s64 vcgeq_u8 vcgeq_u16 vcgeq_u32 vcgeq_u64 vcgeq_f32 vcgeq_f64 vshlq_s8 vshlq_s16 vshlq_s32 vshlq_s64
        vshlq_u8 vshlq_u16 vshlq_u32 vshlq_u64;
    bits (v.a()): vmvnq_s8 vmvnq_s16 vmvnq_s32 vmvnq_u8 vmvnq_u16 vmvnq_u32 vcltzq_s8 vcltzq_s16 vcltzq_s32 vcltzq_s64
        vcgtzq_s8 vcgtzq_s16 vcgtzq_s32 vcgtzq_s64;
    bits (v.a(), v.b(), v.c()): vbslq_s8 vbslq_s16 vbslq_s32 vbslq_s64 vbslq_u8 vbslq_u16 vbslq_u32 vbslq_u64 vbslq_f32
        vbslq_f64;
    bits (v.a(), 3): vshlq_n_s8 vshlq_n_s16 vshlq_n_s32 vshlq_n_s64 vshlq_n_u8 vshlq_n_u16 vshlq_n_u32 vshlq_n_u64
        vshrq_n_s8 vshrq_n_s16 vshrq_n_s32 vshrq_n_s64 vshrq_n_u8 vshrq_n_u16 vshrq_n_u32 vshrq_n_u64;
    bits (v.a(), 8): vshrq_n_s8 vshrq_n_u8;
    bits (v.a(), 16): vshrq_n_s16 vshrq_n_u16;
    bits (v.a(), 32): vshrq_n_s32 vshrq_n_u32;
    bits (v.a(), 64): vshrq_n_s64 vshrq_n_u64;
}

table! { conversions, "neon", |v, m|
    bits (v.a()): vmovl_s8 vmovl_s16 vmovl_s32 vmovl_u8 vmovl_u16 vmovl_u32 vmovn_s16 vmovn_s32 vmovn_s64 vmovn_u16
        vmovn_u32 vmovn_u64 vqmovn_s16 vqmovn_s32 vqmovun_s16 vqmovun_s32 vcvtq_f32_s32 vcvtq_f32_u32 vcvtq_s32_f32
        vcvtq_u32_f32 vcvtnq_s32_f32 vcvtnq_u32_f32 vcvtq_f64_s64 vcvtq_f64_u64 vcvtq_s64_f64 vcvtq_u64_f64
        vcvtnq_s64_f64 vcvtnq_u64_f64 vreinterpretq_s8_s16 vreinterpretq_s8_s32 vreinterpretq_s8_s64 vreinterpretq_s8_u8
        vreinterpretq_s8_u16 vreinterpretq_s8_u32 vreinterpretq_s8_u64 vreinterpretq_s8_f32 vreinterpretq_s8_f64
        vreinterpretq_s16_s8 vreinterpretq_s16_s32 vreinterpretq_s16_s64 vreinterpretq_s16_u8 vreinterpretq_s16_u16
        vreinterpretq_s16_u32 vreinterpretq_s16_u64 vreinterpretq_s16_f32 vreinterpretq_s16_f64 vreinterpretq_s32_s8
        vreinterpretq_s32_s16 vreinterpretq_s32_s64 vreinterpretq_s32_u8 vreinterpretq_s32_u16 vreinterpretq_s32_u32
        vreinterpretq_s32_u64 vreinterpretq_s32_f32 vreinterpretq_s32_f64 vreinterpretq_s64_s8 vreinterpretq_s64_s16
        vreinterpretq_s64_s32 vreinterpretq_s64_u8 vreinterpretq_s64_u16 vreinterpretq_s64_u32 vreinterpretq_s64_u64
        vreinterpretq_s64_f32 vreinterpretq_s64_f64 vreinterpretq_u8_s8 vreinterpretq_u8_s16 vreinterpretq_u8_s32
        vreinterpretq_u8_s64 vreinterpretq_u8_u16 vreinterpretq_u8_u32 vreinterpretq_u8_u64 vreinterpretq_u8_f32
        vreinterpretq_u8_f64 vreinterpretq_u16_s8 vreinterpretq_u16_s16 vreinterpretq_u16_s32 vreinterpretq_u16_s64
        vreinterpretq_u16_u8 vreinterpretq_u16_u32 vreinterpretq_u16_u64 vreinterpretq_u16_f32 vreinterpretq_u16_f64
        vreinterpretq_u32_s8 vreinterpretq_u32_s16 vreinterpretq_u32_s32 vreinterpretq_u32_s64 vreinterpretq_u32_u8
        vreinterpretq_u32_u16 vreinterpretq_u32_u64 vreinterpretq_u32_f32 vreinterpretq_u32_f64 vreinterpretq_u64_s8
        vreinterpretq_u64_s16 vreinterpretq_u64_s32 vreinterpretq_u64_s64 vreinterpretq_u64_u8 vreinterpretq_u64_u16
        vreinterpretq_u64_u32 vreinterpretq_u64_f32 vreinterpretq_u64_f64 vreinterpretq_f32_s8 vreinterpretq_f32_s16
        vreinterpretq_f32_s32 vreinterpretq_f32_s64 vreinterpretq_f32_u8 vreinterpretq_f32_u16 vreinterpretq_f32_u32
        vreinterpretq_f32_u64 vreinterpretq_f32_f64 vreinterpretq_f64_s8 vreinterpretq_f64_s16 vreinterpretq_f64_s32
        vreinterpretq_f64_s64 vreinterpretq_f64_u8 vreinterpretq_f64_u16 vreinterpretq_f64_u32 vreinterpretq_f64_u64
        vreinterpretq_f64_f32 vreinterpret_u64_u8 vreinterpret_u64_u16 vreinterpret_u64_u32;
    bits (v.a(), v.b()): vmull_s8 vmull_s16 vmull_s32 vmull_u8 vmull_u16 vmull_u32 vmull_high_s8 vmull_high_s16
        vmull_high_s32 vmull_high_u8 vmull_high_u16 vmull_high_u32;
    bits (v.a(), 1): vshrn_n_s16 vshrn_n_s32 vshrn_n_s64 vshrn_n_u16 vshrn_n_u32 vshrn_n_u64;
    bits (v.a(), 8): vshrn_n_s16 vshrn_n_u16;
    bits (v.a(), 16): vshrn_n_s32 vshrn_n_u32;
    bits (v.a(), 32): vshrn_n_s64 vshrn_n_u64;
    bits (v.a(), v.b(), v.c()): vmlal_u32 vmlal_high_u32;
}

table! { moves, "neon", |v, m|
    bits (v.a()): vdupq_n_s8 vdupq_n_s16 vdupq_n_s32 vdupq_n_s64 vdupq_n_u8 vdupq_n_u16 vdupq_n_u32 vdupq_n_u64
        vdupq_n_f32 vdupq_n_f64 vmovq_n_s8 vmovq_n_s16 vmovq_n_s32 vmovq_n_s64 vmovq_n_u8 vmovq_n_u16 vmovq_n_u32
        vmovq_n_u64 vmovq_n_f32 vmovq_n_f64 vdup_n_s8 vdup_n_s16 vdup_n_s32 vdup_n_s64 vdup_n_u8 vdup_n_u16 vdup_n_u32
        vdup_n_u64 vdup_n_f32 vdup_n_f64 vget_low_s8 vget_low_s16 vget_low_s32 vget_low_s64 vget_low_u8 vget_low_u16
        vget_low_u32 vget_low_u64 vget_low_f32 vget_low_f64 vget_high_s8 vget_high_s16 vget_high_s32 vget_high_s64
        vget_high_u8 vget_high_u16 vget_high_u32 vget_high_u64 vget_high_f32 vget_high_f64 vrev16q_s8 vrev16q_u8
        vrev32q_s8 vrev32q_s16 vrev32q_u8 vrev32q_u16 vrev64q_s8 vrev64q_s16 vrev64q_s32 vrev64q_u8 vrev64q_u16
        vrev64q_u32 vrev64q_f32;
    bits (v.a(), 1): vdupq_lane_s8 vdupq_lane_s16 vdupq_lane_s32 vdupq_lane_u8 vdupq_lane_u16 vdupq_lane_u32
        vdupq_lane_f32 vdupq_laneq_s64 vdupq_laneq_u64 vdupq_laneq_f64 vget_lane_s8 vget_lane_s16 vget_lane_s32
        vget_lane_u8 vget_lane_u16 vget_lane_u32 vget_lane_f32 vgetq_lane_s64 vgetq_lane_u64 vgetq_lane_f64;
    bits (v.a(), 0): vdupq_lane_s64 vdupq_lane_u64 vdupq_lane_f64 vget_lane_s64 vget_lane_u64 vget_lane_f64;
    bits (v.a(), 3): vdupq_laneq_s8 vdupq_laneq_s16 vdupq_laneq_s32 vdupq_laneq_u8 vdupq_laneq_u16 vdupq_laneq_u32
        vdupq_laneq_f32 vgetq_lane_s8 vgetq_lane_s16 vgetq_lane_s32 vgetq_lane_u8 vgetq_lane_u16 vgetq_lane_u32
        vgetq_lane_f32 vdups_laneq_f32;
    bits (v.a(), v.b(), 3): vsetq_lane_s8 vsetq_lane_s16 vsetq_lane_s32 vsetq_lane_u8 vsetq_lane_u16 vsetq_lane_u32
        vsetq_lane_f32 vextq_s8 vextq_s16 vextq_s32 vextq_u8 vextq_u16 vextq_u32 vextq_f32;
    bits (v.a(), v.b(), 1): vsetq_lane_s64 vsetq_lane_u64 vsetq_lane_f64 vextq_s64 vextq_u64 vextq_f64;
    bits (v.a(), v.b()): vcombine_s8 vcombine_s16 vcombine_s32 vcombine_s64 vcombine_u8 vcombine_u16 vcombine_u32
        vcombine_u64 vcombine_f32 vcombine_f64 vzip1q_s8 vzip1q_s16 vzip1q_s32 vzip1q_s64 vzip1q_u8 vzip1q_u16
        vzip1q_u32 vzip1q_u64 vzip1q_f32 vzip1q_f64 vzip2q_s8 vzip2q_s16 vzip2q_s32 vzip2q_s64 vzip2q_u8 vzip2q_u16
        vzip2q_u32 vzip2q_u64 vzip2q_f32 vzip2q_f64 vuzp1q_s8 vuzp1q_s16 vuzp1q_s32 vuzp1q_s64 vuzp1q_u8 vuzp1q_u16
        vuzp1q_u32 vuzp1q_u64 vuzp1q_f32 vuzp1q_f64 vuzp2q_s8 vuzp2q_s16 vuzp2q_s32 vuzp2q_s64 vuzp2q_u8 vuzp2q_u16
        vuzp2q_u32 vuzp2q_u64 vuzp2q_f32 vuzp2q_f64 vtrn1q_s8 vtrn1q_s16 vtrn1q_s32 vtrn1q_s64 vtrn1q_u8 vtrn1q_u16
        vtrn1q_u32 vtrn1q_u64 vtrn1q_f32 vtrn1q_f64 vtrn2q_s8 vtrn2q_s16 vtrn2q_s32 vtrn2q_s64 vtrn2q_u8 vtrn2q_u16
        vtrn2q_u32 vtrn2q_u64 vtrn2q_f32 vtrn2q_f64 vzipq_s8 vzipq_s16 vzipq_s32 vzipq_u8 vzipq_u16 vzipq_u32 vzipq_f32
        vuzpq_s8 vuzpq_s16 vuzpq_s32 vuzpq_u8 vuzpq_u16 vuzpq_u32 vuzpq_f32 vtrnq_s8 vtrnq_s16 vtrnq_s32 vtrnq_u8
        vtrnq_u16 vtrnq_u32 vtrnq_f32 vzip_u8 vzip_u16 vqtbl1q_s8 vqtbl1q_u8 vqtbl2q_u8;
    bits (aligned(&mut m)): vld1_s8 vld1_s16 vld1_s32 vld1_s64 vld1_u8 vld1_u16 vld1_u32 vld1_u64 vld1_f32 vld1_f64
        vld1q_s8 vld1q_s16 vld1q_s32 vld1q_s64 vld1q_u8 vld1q_u16 vld1q_u32 vld1q_u64 vld1q_f32 vld1q_f64 vld1q_dup_s8
        vld1q_dup_s16 vld1q_dup_s32 vld1q_dup_s64 vld1q_dup_u8 vld1q_dup_u16 vld1q_dup_u32 vld1q_dup_u64 vld1q_dup_f32
        vld1q_dup_f64 vld1q_u8_x2;
    stored (aligned(&mut m), v.a()): vst1_s8 vst1_s16 vst1_s32 vst1_s64 vst1_u8 vst1_u16 vst1_u32 vst1_u64 vst1_f32
        vst1_f64 vst1q_s8 vst1q_s16 vst1q_s32 vst1q_s64 vst1q_u8 vst1q_u16 vst1q_u32 vst1q_u64 vst1q_f32 vst1q_f64;
}
