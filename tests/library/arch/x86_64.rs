//! The tables of x86-64 intrinsics to test.

use std::arch::x86_64::*;
use std::is_x86_feature_detected as detected;

use super::*;

table! { single, "fma", |v, m|
    singles (v.a(), v.b()): _mm_add_ps _mm_sub_ps _mm_mul_ps _mm_div_ps _mm_add_ss _mm_sub_ss _mm_mul_ss _mm_div_ss
        _mm_addsub_ps _mm_hadd_ps _mm_hsub_ps _mm_floor_ss _mm_ceil_ss _mm_cvtsd_ss;
    singles (v.a()): _mm_sqrt_ps _mm_sqrt_ss _mm_floor_ps _mm_ceil_ps;
    singles (v.a(), v.b(), 0xff): _mm_dp_ps;
    singles (v.a(), v.b(), 0x66): _mm_dp_ps;
    bits (v.a(), v.b()): _mm_min_ps _mm_max_ps _mm_min_ss _mm_max_ss _mm_and_ps _mm_andnot_ps _mm_or_ps _mm_xor_ps
        _mm_cmpeq_ps _mm_cmplt_ps _mm_cmple_ps _mm_cmpgt_ps _mm_cmpge_ps _mm_cmpneq_ps _mm_cmpnlt_ps _mm_cmpnle_ps
        _mm_cmpngt_ps _mm_cmpnge_ps _mm_cmpord_ps _mm_cmpunord_ps _mm_cmpeq_ss _mm_cmplt_ss _mm_cmple_ss _mm_cmpgt_ss
        _mm_cmpge_ss _mm_cmpneq_ss _mm_cmpnlt_ss _mm_cmpnle_ss _mm_cmpngt_ss _mm_cmpnge_ss _mm_cmpord_ss _mm_cmpunord_ss
        _mm_comieq_ss _mm_comilt_ss _mm_comile_ss _mm_comigt_ss _mm_comige_ss _mm_comineq_ss _mm_cvtsi32_ss
        _mm_cvtsi64_ss _mm_move_ss _mm_movehl_ps _mm_movelh_ps _mm_unpacklo_ps _mm_unpackhi_ps _mm_ucomieq_ss
        _mm_ucomilt_ss _mm_ucomile_ss _mm_ucomigt_ss _mm_ucomige_ss _mm_ucomineq_ss _mm_cvt_si2ss;
    singles (v.a(), v.b(), v.c()): _mm_fmadd_ps _mm_fmsub_ps _mm_fnmadd_ps _mm_fnmsub_ps _mm_fmaddsub_ps _mm_fmsubadd_ps
        _mm_fmadd_ss _mm_fmsub_ss _mm_fnmadd_ss _mm_fnmsub_ss;
    singles (v.a(), 0): _mm_round_ps;
    singles (v.a(), 9): _mm_round_ps;
    singles (v.a(), 2): _mm_round_ps;
    singles (v.a(), 3): _mm_round_ps;
    singles (v.a(), 4): _mm_round_ps;
    singles (v.a(), v.b(), 0): _mm_round_ss;
    singles (v.a(), v.b(), 9): _mm_round_ss;
    singles (v.a(), v.b(), 2): _mm_round_ss;
    singles (v.a(), v.b(), 3): _mm_round_ss;
    singles (v.a(), v.b(), 4): _mm_round_ss;
    bits (v.a()): _mm_movemask_ps _mm_cvtss_f32 _mm_cvtss_si32 _mm_cvtss_si64 _mm_cvttss_si32 _mm_cvttss_si64
        _mm_cvtps_epi32 _mm_cvttps_epi32 _mm_cvtepi32_ps _mm_castps_si128 _mm_castsi128_ps _mm_set1_ps _mm_set_ss
        _mm_movehdup_ps _mm_moveldup_ps _mm_cvt_ss2si _mm_cvtt_ss2si _mm_set_ps1;
    bits (v.lane(0), v.lane(1), v.lane(2), v.lane(3)): _mm_set_ps _mm_setr_ps;
    bits (): _mm_setzero_ps _mm_undefined_ps;
    bits (v.a(), 3): _mm_extract_ps;
    bits (v.a(), v.b(), 0x1b): _mm_shuffle_ps _mm_insert_ps;
    bits (v.a(), v.b(), 0xd2): _mm_shuffle_ps _mm_insert_ps;
    bits (v.a(), v.b(), 6): _mm_blend_ps;
    bits (v.a(), v.b(), v.c()): _mm_blendv_ps;
    bits (aligned(&mut m)): _mm_load_ps _mm_loadr_ps _mm_load1_ps _mm_load_ss _mm_load_ps1;
    bits (unaligned(&mut m)): _mm_loadu_ps;
    stored (aligned(&mut m), v.a()): _mm_store_ps _mm_storer_ps _mm_store1_ps _mm_store_ss _mm_store_ps1 _mm_stream_ps;
    stored (unaligned(&mut m), v.a()): _mm_storeu_ps;
    bits (v): transposed shuffled;
}

table! { double, "fma", |v, m|
    doubles (v.a(), v.b()): _mm_add_pd _mm_sub_pd _mm_mul_pd _mm_div_pd _mm_add_sd _mm_sub_sd _mm_mul_sd _mm_div_sd
        _mm_sqrt_sd _mm_addsub_pd _mm_hadd_pd _mm_hsub_pd _mm_floor_sd _mm_ceil_sd _mm_cvtss_sd;
    doubles (v.a()): _mm_sqrt_pd _mm_floor_pd _mm_ceil_pd _mm_cvtps_pd;
    doubles (v.a(), v.b(), 0xff): _mm_dp_pd;
    doubles (v.a(), v.b(), 0x66): _mm_dp_pd;
    bits (v.a(), v.b()): _mm_min_pd _mm_max_pd _mm_min_sd _mm_max_sd _mm_and_pd _mm_andnot_pd _mm_or_pd _mm_xor_pd
        _mm_cmpeq_pd _mm_cmplt_pd _mm_cmple_pd _mm_cmpgt_pd _mm_cmpge_pd _mm_cmpneq_pd _mm_cmpnlt_pd _mm_cmpnle_pd
        _mm_cmpngt_pd _mm_cmpnge_pd _mm_cmpord_pd _mm_cmpunord_pd _mm_cmpeq_sd _mm_cmplt_sd _mm_cmple_sd _mm_cmpgt_sd
        _mm_cmpge_sd _mm_cmpneq_sd _mm_cmpnlt_sd _mm_cmpnle_sd _mm_cmpngt_sd _mm_cmpnge_sd _mm_cmpord_sd _mm_cmpunord_sd
        _mm_comieq_sd _mm_comilt_sd _mm_comile_sd _mm_comigt_sd _mm_comige_sd _mm_comineq_sd _mm_cvtsi32_sd
        _mm_cvtsi64_sd _mm_set_pd _mm_setr_pd _mm_move_sd _mm_unpacklo_pd _mm_unpackhi_pd _mm_ucomieq_sd _mm_ucomilt_sd
        _mm_ucomile_sd _mm_ucomigt_sd _mm_ucomige_sd _mm_ucomineq_sd _mm_cvtsi64x_sd;
    doubles (v.a(), v.b(), v.c()): _mm_fmadd_pd _mm_fmsub_pd _mm_fnmadd_pd _mm_fnmsub_pd _mm_fmaddsub_pd _mm_fmsubadd_pd
        _mm_fmadd_sd _mm_fmsub_sd _mm_fnmadd_sd _mm_fnmsub_sd;
    doubles (v.a(), 0): _mm_round_pd;
    doubles (v.a(), 9): _mm_round_pd;
    doubles (v.a(), 2): _mm_round_pd;
    doubles (v.a(), 3): _mm_round_pd;
    doubles (v.a(), 4): _mm_round_pd;
    doubles (v.a(), v.b(), 0): _mm_round_sd;
    doubles (v.a(), v.b(), 9): _mm_round_sd;
    doubles (v.a(), v.b(), 2): _mm_round_sd;
    doubles (v.a(), v.b(), 3): _mm_round_sd;
    doubles (v.a(), v.b(), 4): _mm_round_sd;
    bits (v.a()): _mm_movemask_pd _mm_cvtsd_f64 _mm_cvtsd_si32 _mm_cvtsd_si64 _mm_cvttsd_si32 _mm_cvttsd_si64
        _mm_cvtpd_epi32 _mm_cvttpd_epi32 _mm_cvtepi32_pd _mm_castpd_si128 _mm_castsi128_pd _mm_castpd_ps _mm_castps_pd
        _mm_set1_pd _mm_set_sd _mm_movedup_pd _mm_cvtsd_si64x _mm_cvttsd_si64x _mm_set_pd1;
    singles (v.a()): _mm_cvtpd_ps;
    bits (): _mm_setzero_pd _mm_undefined_pd;
    bits (v.a(), v.b(), 1): _mm_shuffle_pd _mm_blend_pd;
    bits (v.a(), v.b(), 2): _mm_shuffle_pd _mm_blend_pd;
    bits (v.a(), v.b(), v.c()): _mm_blendv_pd;
    bits (aligned(&mut m)): _mm_load_pd _mm_loadr_pd _mm_load1_pd _mm_load_sd _mm_load_pd1 _mm_loaddup_pd;
    bits (unaligned(&mut m)): _mm_loadu_pd;
    bits (v.a(), aligned(&mut m)): _mm_loadl_pd _mm_loadh_pd;
    stored (aligned(&mut m), v.a()): _mm_store_pd _mm_storer_pd _mm_store1_pd _mm_store_sd _mm_storeh_pd _mm_store_pd1
        _mm_stream_pd _mm_storel_pd;
    stored (unaligned(&mut m), v.a()): _mm_storeu_pd;
}

table! { integer, "avx2", |v, m|
    bits (v.a(), v.b()): _mm_add_epi8 _mm_add_epi16 _mm_add_epi32 _mm_add_epi64 _mm_sub_epi8 _mm_sub_epi16 _mm_sub_epi32
        _mm_sub_epi64 _mm_adds_epi8 _mm_adds_epi16 _mm_adds_epu8 _mm_adds_epu16 _mm_subs_epi8 _mm_subs_epi16
        _mm_subs_epu8 _mm_subs_epu16 _mm_min_epi8 _mm_min_epi16 _mm_min_epi32 _mm_min_epu8 _mm_min_epu16 _mm_min_epu32
        _mm_max_epi8 _mm_max_epi16 _mm_max_epi32 _mm_max_epu8 _mm_max_epu16 _mm_max_epu32 _mm_avg_epu8 _mm_avg_epu16
        _mm_sign_epi8 _mm_sign_epi16 _mm_sign_epi32 _mm_mullo_epi16 _mm_mullo_epi32 _mm_mulhi_epi16 _mm_mulhi_epu16
        _mm_mulhrs_epi16 _mm_mul_epi32 _mm_mul_epu32 _mm_hadd_epi16 _mm_hadd_epi32 _mm_hsub_epi16 _mm_hsub_epi32
        _mm_hadds_epi16 _mm_hsubs_epi16 _mm_madd_epi16 _mm_maddubs_epi16 _mm_sad_epu8 _mm_and_si128 _mm_andnot_si128
        _mm_or_si128 _mm_xor_si128 _mm_cmpeq_epi8 _mm_cmpeq_epi16 _mm_cmpeq_epi32 _mm_cmpeq_epi64 _mm_cmpgt_epi8
        _mm_cmpgt_epi16 _mm_cmpgt_epi32 _mm_cmpgt_epi64 _mm_cmplt_epi8 _mm_cmplt_epi16 _mm_cmplt_epi32 _mm_testz_si128
        _mm_testc_si128 _mm_testnzc_si128 _mm_sll_epi16 _mm_sll_epi32 _mm_sll_epi64 _mm_srl_epi16 _mm_srl_epi32
        _mm_srl_epi64 _mm_sra_epi16 _mm_sra_epi32 _mm_packs_epi16 _mm_packs_epi32 _mm_packus_epi16 _mm_packus_epi32
        _mm_unpacklo_epi8 _mm_unpacklo_epi16 _mm_unpacklo_epi32 _mm_unpacklo_epi64 _mm_unpackhi_epi8 _mm_unpackhi_epi16
        _mm_unpackhi_epi32 _mm_unpackhi_epi64 _mm_shuffle_epi8 _mm_set_epi64x _mm_test_mix_ones_zeros
        _mm_test_all_zeros;
    bits (v.a()): _mm_abs_epi8 _mm_abs_epi16 _mm_abs_epi32 _mm_test_all_ones _mm_movemask_epi8 _mm_cvtepi8_epi16
        _mm_cvtepi8_epi32 _mm_cvtepi8_epi64 _mm_cvtepi16_epi32 _mm_cvtepi16_epi64 _mm_cvtepi32_epi64 _mm_cvtepu8_epi16
        _mm_cvtepu8_epi32 _mm_cvtepu8_epi64 _mm_cvtepu16_epi32 _mm_cvtepu16_epi64 _mm_cvtepu32_epi64 _mm_move_epi64
        _mm_cvtsi32_si128 _mm_cvtsi64_si128 _mm_cvtsi128_si32 _mm_cvtsi128_si64 _mm_set1_epi8 _mm_set1_epi16
        _mm_set1_epi32 _mm_set1_epi64x _mm_cvtsi128_si64x _mm_cvtsi64x_si128;
    bits (v.a(), 7): _mm_slli_epi16 _mm_slli_epi32 _mm_slli_epi64 _mm_srli_epi16 _mm_srli_epi32 _mm_srli_epi64
        _mm_srai_epi16 _mm_srai_epi32 _mm_extract_epi16;
    bits (v.a(), 16): _mm_slli_epi16 _mm_srli_epi16 _mm_srai_epi16 _mm_slli_si128 _mm_srli_si128 _mm_bslli_si128
        _mm_bsrli_si128;
    bits (v.a(), 255): _mm_slli_epi16 _mm_slli_epi32 _mm_slli_epi64 _mm_srli_epi16 _mm_srli_epi32 _mm_srli_epi64
        _mm_srai_epi16 _mm_srai_epi32;
    bits (v.a(), 32): _mm_slli_epi32 _mm_srli_epi32 _mm_srai_epi32;
    bits (v.a(), 64): _mm_slli_epi64 _mm_srli_epi64;
    bits (v.a(), 0): _mm_slli_si128 _mm_srli_si128 _mm_bslli_si128 _mm_bsrli_si128;
    bits (v.a(), 5): _mm_slli_si128 _mm_srli_si128 _mm_bslli_si128 _mm_bsrli_si128;
    bits (v.a(), 21): _mm_slli_si128 _mm_srli_si128 _mm_bslli_si128 _mm_bsrli_si128;
    bits (v.a(), 200): _mm_slli_si128 _mm_srli_si128 _mm_bslli_si128 _mm_bsrli_si128;
    bits (v.a(), v.b(), 0): _mm_alignr_epi8;
    bits (v.a(), v.b(), 5): _mm_alignr_epi8;
    bits (v.a(), v.b(), 16): _mm_alignr_epi8;
    bits (v.a(), v.b(), 21): _mm_alignr_epi8;
    bits (v.a(), v.b(), 200): _mm_alignr_epi8;
    bits (v.a(), 13): _mm_extract_epi8;
    bits (v.a(), 3): _mm_extract_epi32;
    bits (v.a(), 1): _mm_extract_epi64;
    bits (v.a(), v.b(), 13): _mm_insert_epi8;
    bits (v.a(), v.b(), 7): _mm_insert_epi16;
    bits (v.a(), v.b(), 3): _mm_insert_epi32;
    bits (v.a(), v.b(), 1): _mm_insert_epi64;
    bits (v.a(), 0x1b): _mm_shuffle_epi32 _mm_shufflelo_epi16 _mm_shufflehi_epi16;
    bits (v.a(), 0xd2): _mm_shuffle_epi32 _mm_shufflelo_epi16 _mm_shufflehi_epi16;
    bits (v.a(), v.b(), 0x1b): _mm_blend_epi16;
    bits (v.a(), v.b(), 0xd2): _mm_blend_epi16;
    bits (v.a(), v.b(), v.c()): _mm_blendv_epi8;
    bits (): _mm_setzero_si128 _mm_undefined_si128;
    bits (v.lane(0), v.lane(1), v.lane(2), v.lane(3)): _mm_set_epi32 _mm_setr_epi32;
    bits (v.lane(0), v.lane(1), v.lane(2), v.lane(3), v.lane(4), v.lane(5), v.lane(6), v.lane(7)): _mm_set_epi16
        _mm_setr_epi16;
    bits (v.lane(0), v.lane(1), v.lane(2), v.lane(3), v.lane(4), v.lane(5), v.lane(6), v.lane(7), v.lane(8), v.lane(9),
        v.lane(10), v.lane(11), v.lane(12), v.lane(13), v.lane(14), v.lane(15)): _mm_set_epi8 _mm_setr_epi8;
    bits (aligned(&mut m)): _mm_load_si128 _mm_stream_load_si128;
    bits (unaligned(&mut m)): _mm_loadu_si128 _mm_loadl_epi64 _mm_loadu_si64 _mm_loadu_si32 _mm_loadu_si16
        _mm_lddqu_si128;
    stored (aligned(&mut m), v.a()): _mm_store_si128 _mm_stream_si32 _mm_stream_si64 _mm_stream_si128;
    stored (unaligned(&mut m), v.a()): _mm_storeu_si128 _mm_storel_epi64 _mm_storeu_si64 _mm_storeu_si32
        _mm_storeu_si16;
    stored (v.a(), v.b(), unaligned(&mut m)): _mm_maskmoveu_si128;
}

table! { scalar, "avx2", |v, m|
    stored (): _mm_pause _mm_lfence _mm_mfence _mm_sfence;
    stored (aligned(&mut m), _MM_HINT_T0): _mm_prefetch;
    stored (aligned(&mut m)): _mm_clflush;
    bits (v.a()): _popcnt32 _popcnt64 _lzcnt_u32 _lzcnt_u64 _tzcnt_u16 _tzcnt_u32 _tzcnt_u64 _mm_tzcnt_32 _mm_tzcnt_64
        _bswap _bswap64 _blsi_u32 _blsi_u64 _blsmsk_u32 _blsmsk_u64 _blsr_u32 _blsr_u64;
    bits (v.a(), v.b()): _andn_u32 _andn_u64 _bzhi_u32 _bzhi_u64 _bextr2_u32 _bextr2_u64 _pdep_u32 _pext_u32 _pdep_u64
        _pext_u64 _mm_crc32_u8 _mm_crc32_u16 _mm_crc32_u32 _mm_crc32_u64;
    bits (v.a(), v.b(), v.c()): _bextr_u32 _bextr_u64;
    both (v.a(), v.b(), v.c(), &mut *aligned(&mut m)): _addcarry_u32 _addcarry_u64 _subborrow_u32 _subborrow_u64
        _addcarryx_u32 _addcarryx_u64;
    both (v.a(), v.b(), &mut *aligned(&mut m)): _mulx_u32 _mulx_u64;
}

table! { avx, "avx2", |v, m|
    singles (v.a()): _mm256_sqrt_ps _mm256_floor_ps _mm256_ceil_ps;
    singles (v.a(), v.b()): _mm256_add_ps _mm256_sub_ps _mm256_mul_ps _mm256_div_ps _mm256_addsub_ps _mm256_hadd_ps
        _mm256_hsub_ps;
    bits (v.a(), v.b()): _mm256_min_ps _mm256_max_ps _mm256_and_ps _mm256_andnot_ps _mm256_or_ps _mm256_xor_ps
        _mm256_unpacklo_ps _mm256_unpackhi_ps _mm256_min_pd _mm256_max_pd _mm256_and_pd _mm256_andnot_pd _mm256_or_pd
        _mm256_xor_pd _mm256_unpacklo_pd _mm256_unpackhi_pd _mm256_add_epi8 _mm256_add_epi16 _mm256_add_epi32
        _mm256_add_epi64 _mm256_sub_epi8 _mm256_sub_epi16 _mm256_sub_epi32 _mm256_sub_epi64 _mm256_cmpeq_epi8
        _mm256_cmpeq_epi16 _mm256_cmpeq_epi32 _mm256_cmpeq_epi64 _mm256_cmpgt_epi8 _mm256_cmpgt_epi16 _mm256_cmpgt_epi32
        _mm256_cmpgt_epi64 _mm256_unpacklo_epi8 _mm256_unpacklo_epi16 _mm256_unpacklo_epi32 _mm256_unpacklo_epi64
        _mm256_unpackhi_epi8 _mm256_unpackhi_epi16 _mm256_unpackhi_epi32 _mm256_unpackhi_epi64 _mm256_adds_epi8
        _mm256_adds_epi16 _mm256_adds_epu8 _mm256_adds_epu16 _mm256_subs_epi8 _mm256_subs_epi16 _mm256_subs_epu8
        _mm256_subs_epu16 _mm256_min_epi8 _mm256_min_epi16 _mm256_min_epi32 _mm256_min_epu8 _mm256_min_epu16
        _mm256_min_epu32 _mm256_max_epi8 _mm256_max_epi16 _mm256_max_epi32 _mm256_max_epu8 _mm256_max_epu16
        _mm256_max_epu32 _mm256_mul_epi32 _mm256_mul_epu32 _mm256_mullo_epi16 _mm256_mullo_epi32 _mm256_mulhi_epi16
        _mm256_mulhi_epu16 _mm256_mulhrs_epi16 _mm256_madd_epi16 _mm256_maddubs_epi16 _mm256_sad_epu8 _mm256_packs_epi16
        _mm256_packs_epi32 _mm256_packus_epi16 _mm256_packus_epi32 _mm256_shuffle_epi8 _mm256_sll_epi16 _mm256_sll_epi32
        _mm256_sll_epi64 _mm256_srl_epi16 _mm256_srl_epi32 _mm256_srl_epi64 _mm256_sra_epi16 _mm256_sra_epi32
        _mm256_and_si256 _mm256_andnot_si256 _mm256_or_si256 _mm256_xor_si256 _mm256_sllv_epi32 _mm256_sllv_epi64
        _mm256_srlv_epi32 _mm256_srlv_epi64 _mm256_srav_epi32 _mm_sllv_epi32 _mm_srlv_epi32 _mm_srav_epi32
        _mm_sllv_epi64 _mm_srlv_epi64 _mm256_setr_m128i _mm256_permutevar8x32_epi32 _mm_permutevar_ps;
    singles (v.a(), v.b(), v.c()): _mm256_fmadd_ps _mm256_fmsub_ps _mm256_fnmadd_ps _mm256_fnmsub_ps;
    bits (v.a(), v.b(), v.c()): _mm256_blendv_ps _mm256_blendv_pd _mm256_blendv_epi8;
    singles (v.a(), 9): _mm256_round_ps;
    bits (v.a(), v.b(), _CMP_LT_OQ): _mm256_cmp_ps _mm256_cmp_pd _mm_cmp_pd;
    bits (v.a(), v.b(), _CMP_NGT_US): _mm256_cmp_ps _mm256_cmp_pd _mm_cmp_pd;
    bits (v.a(), v.b(), 0xd2): _mm256_shuffle_ps;
    doubles (v.a()): _mm256_sqrt_pd _mm256_floor_pd _mm256_ceil_pd;
    doubles (v.a(), v.b()): _mm256_add_pd _mm256_sub_pd _mm256_mul_pd _mm256_div_pd _mm256_addsub_pd _mm256_hadd_pd
        _mm256_hsub_pd;
    doubles (v.a(), v.b(), v.c()): _mm256_fmadd_pd _mm256_fmsub_pd _mm256_fnmadd_pd _mm256_fnmsub_pd;
    doubles (v.a(), 9): _mm256_round_pd;
    bits (v.a()): _mm256_cvtps_epi32 _mm256_cvttps_epi32 _mm256_cvtepi32_ps _mm256_cvtepi32_pd _mm256_movemask_ps
        _mm256_movemask_pd _mm256_abs_epi8 _mm256_abs_epi16 _mm256_abs_epi32 _mm256_cvtepi8_epi16 _mm256_cvtepu8_epi16
        _mm256_cvtepi16_epi32 _mm256_cvtepu16_epi32 _mm256_cvtepi32_epi64 _mm256_cvtepu32_epi64 _mm256_movemask_epi8
        _mm256_set1_epi8 _mm256_set1_epi16 _mm256_set1_epi32 _mm256_set1_epi64x _mm256_set1_ps _mm256_set1_pd
        _mm256_castps256_ps128 _mm256_castpd256_pd128 _mm256_castsi256_si128 _mm256_castps_si256 _mm256_castpd_si256
        _mm256_castsi256_ps _mm256_castsi256_pd;
    bits (v.a(), v.b(), _CMP_EQ_OQ): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_LT_OS): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_LE_OS): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_UNORD_Q): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_NEQ_UQ): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_NLT_US): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_NLE_US): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_ORD_Q): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_EQ_US): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_NGE_UQ): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_NGT_UQ): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_FALSE_OS): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_NEQ_OS): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_GE_OQ): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_GT_OQ): _mm_cmp_ps;
    bits (v.a(), v.b(), _CMP_TRUE_US): _mm_cmp_ps;
    bits (v.a(), 7): _mm256_slli_epi16 _mm256_slli_epi32 _mm256_slli_epi64 _mm256_srli_epi16 _mm256_srli_epi32
        _mm256_srli_epi64 _mm256_srai_epi16 _mm256_srai_epi32;
    bits (v.a(), 0xd2): _mm256_shuffle_epi32 _mm256_permute4x64_epi64;
    bits (v.a(), v.b(), 7): _mm256_alignr_epi8;
    bits (): _mm256_setzero_ps _mm256_setzero_pd _mm256_setzero_si256;
    bits (v.a(), 1): _mm256_extractf128_ps _mm256_extractf128_pd _mm256_extractf128_si256 _mm256_extracti128_si256;
    bits (v.a(), v.b(), 1): _mm256_insertf128_ps _mm256_insertf128_pd _mm256_insertf128_si256 _mm256_inserti128_si256;
    bits (v.a(), v.b(), 0x21): _mm256_permute2f128_ps _mm256_permute2f128_pd _mm256_permute2f128_si256
        _mm256_permute2x128_si256;
    bits (v.a(), v.b(), 0x83): _mm256_permute2f128_ps _mm256_permute2f128_pd _mm256_permute2f128_si256
        _mm256_permute2x128_si256;
    bits (v.lane(0), v.lane(1), v.lane(2), v.lane(3)): _mm256_set_epi64x _mm256_setr_epi64x _mm256_set_pd
        _mm256_setr_pd;
    bits (v.lane(0), v.lane(1), v.lane(2), v.lane(3), v.lane(4), v.lane(5), v.lane(6), v.lane(7)): _mm256_set_ps
        _mm256_setr_ps _mm256_set_epi32 _mm256_setr_epi32;
    bits (v.lane(0), v.lane(1), v.lane(2), v.lane(3), v.lane(4), v.lane(5), v.lane(6), v.lane(7), v.lane(8), v.lane(9),
        v.lane(10), v.lane(11), v.lane(12), v.lane(13), v.lane(14), v.lane(15)): _mm256_set_epi16 _mm256_setr_epi16;
    bits (v.lane(0), v.lane(1), v.lane(2), v.lane(3), v.lane(4), v.lane(5), v.lane(6), v.lane(7), v.lane(8), v.lane(9),
        v.lane(10), v.lane(11), v.lane(12), v.lane(13), v.lane(14), v.lane(15), v.lane(16), v.lane(17), v.lane(18),
        v.lane(19), v.lane(20), v.lane(21), v.lane(22), v.lane(23), v.lane(24), v.lane(25), v.lane(26), v.lane(27),
        v.lane(28), v.lane(29), v.lane(30), v.lane(31)): _mm256_set_epi8 _mm256_setr_epi8;
    bits (v.a(), v.b()): _mm256_set_m128 _mm256_set_m128d _mm256_set_m128i _mm256_setr_m128 _mm256_setr_m128d
        _mm256_avg_epu8 _mm256_avg_epu16 _mm256_sign_epi8 _mm256_sign_epi16 _mm256_sign_epi32 _mm256_hadd_epi16
        _mm256_hadd_epi32 _mm256_hadds_epi16 _mm256_hsub_epi16 _mm256_hsub_epi32 _mm256_hsubs_epi16 _mm256_testz_si256
        _mm256_testc_si256 _mm256_testnzc_si256 _mm256_permutevar8x32_ps;
    bits (v.a(), _mm256_andnot_si256(v.a(), _mm256_setr_m128i(v.b(), v.c()))): _mm256_testz_si256 _mm256_testnzc_si256;
    bits (v.a(), _mm256_setr_m128i(v.a(), _mm_and_si128(v.b(), v.c()))): _mm256_testc_si256;
    bits (v.a()): _mm256_movehdup_ps _mm256_moveldup_ps _mm256_movedup_pd _mm256_castps_pd _mm256_castpd_ps
        _mm256_cvtss_f32 _mm256_cvtsd_f64 _mm256_cvtsi256_si32 _mm256_broadcastss_ps _mm256_broadcastsd_pd
        _mm256_broadcastb_epi8 _mm256_broadcastw_epi16 _mm256_broadcastd_epi32 _mm256_broadcastq_epi64
        _mm256_broadcastsi128_si256;
    singles (v.a()): _mm256_cvtpd_ps;
    doubles (v.a()): _mm256_cvtps_pd;
    bits (&v.a()): _mm_broadcast_ss _mm256_broadcast_ss _mm256_broadcast_sd _mm256_broadcast_ps _mm256_broadcast_pd;
    bits (v.a(), 0xd2): _mm_permute_ps _mm256_permute_ps _mm256_permute4x64_pd _mm256_shufflelo_epi16
        _mm256_shufflehi_epi16;
    bits (v.a(), 1): _mm_permute_pd;
    bits (v.a(), 6): _mm256_permute_pd _mm256_slli_si256 _mm256_srli_si256 _mm256_extract_epi32;
    bits (v.a(), 3): _mm256_extract_epi64;
    bits (v.a(), 13): _mm256_extract_epi8 _mm256_extract_epi16;
    bits (v.a(), v.b(), 3): _mm256_insert_epi8 _mm256_insert_epi16 _mm256_insert_epi32 _mm256_insert_epi64;
    bits (v.a(), v.b(), 0xd2): _mm256_blend_ps _mm256_blend_epi32 _mm256_blend_epi16;
    bits (v.a(), v.b(), 6): _mm256_blend_pd _mm256_shuffle_pd _mm_blend_epi32;
    stored (): _mm256_zeroupper;
    bits (aligned(&mut m)): _mm256_load_ps _mm256_load_pd _mm256_load_si256;
    bits (unaligned(&mut m)): _mm256_loadu_ps _mm256_loadu_pd _mm256_loadu_si256;
    stored (aligned(&mut m), v.a()): _mm256_store_ps _mm256_store_pd _mm256_store_si256;
    stored (unaligned(&mut m), v.a()): _mm256_storeu_ps _mm256_storeu_pd _mm256_storeu_si256;
}

/// Two rows of the result.
fn transposed(v: Inputs) -> [__m128; 2] {
    let [mut a, mut b, mut c, mut d] = [v.a(), v.b(), v.c(), v.a()];
    unsafe { _MM_TRANSPOSE4_PS(&mut a, &mut b, &mut c, &mut d) };
    unsafe { [_mm_xor_ps(a, c), _mm_unpacklo_ps(b, d)] }
}

/// A constant may be a generic argument, or be written as a last argument under any name of the function.
fn shuffled(v: Inputs) -> [__m128; 2] {
    use std::arch::x86_64::{self as arch, _mm_shuffle_ps as shuffle};
    const MASK: i32 = 0b10_01_00_11;
    fn generic<const MASK: i32>(v: Inputs) -> __m128 {
        unsafe { shuffle(v.a(), v.b(), MASK) }
    }
    unsafe { [shuffle::<MASK>(v.c(), generic::<0x4e>(v)), arch::_mm_shuffle_ps(v.a(), v.b(), MASK >> 1)] }
}

#[kernel_rt::kernel]
fn detect(out: &mut [u8; 3]) {
    *out = [detected!("sse2"), is_x86_feature_detected!("avx512f",), std::arch::is_x86_feature_detected!("abm")].map(u8::from);
}

#[test]
fn a_device_has_the_features_that_the_target_is_compiled_for() {
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        detect::launch(device, 1, &mut out)?;
        let compiled_for = [true, cfg!(target_feature = "avx512f"), cfg!(target_feature = "lzcnt")];
        assert!(out.to_vec()? == [compiled_for.map(u8::from)] || device.name().starts_with("reference"));
        Ok(())
    });
}
