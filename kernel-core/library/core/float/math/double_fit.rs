//! Constants and polynomials for `f64`, written by tools/fit_maths.py.

use super::Wide;
use crate::intrinsics::mul_add as fma;

pub const LN_2: Wide = Wide {
    high: 0.6931471805599453,
    low: 2.3190468138462996e-17,
};
pub const LOG2_E: Wide = Wide {
    high: 1.4426950408889634,
    low: 2.0355273740931033e-17,
};
pub const LOG10_E: Wide = Wide {
    high: 0.4342944819032518,
    low: 1.098319650216765e-17,
};
pub const LOG10_2: Wide = Wide {
    high: 0.3010299956639812,
    low: -2.8037281277851704e-18,
};
pub const THIRD: Wide = Wide {
    high: 0.3333333333333333,
    low: 1.850371707708594e-17,
};
pub const HALF_PI: Wide = Wide {
    high: 1.5707963267948966,
    low: 6.123233995736766e-17,
};
/// The third term of π/2, after the two of `HALF_PI`.
pub const HALF_PI_REST: f64 = -1.4973849048591698e-33;
pub const TWO_OVER_PI: f64 = 0.6366197723675814;
pub const EXP_SCALE: f64 = 0.20367790993039228;
/// `EXP_SCALE ln 2`, to 68.1 bits. Its low bits are zero.
pub const EXP_STEP: f64 = 0.1411787690105939;
pub const RSQRT_BASE: u32 = 0x5fe1_66d0;
pub const RSQRT_SUM: f64 = 1.8909873962402344;

/// `exp(x / EXP_SCALE) = 1 + x p(x)`, to 57.9 bits.
pub fn scaled_exp_tail(x: f64) -> f64 {
    let p: f64 = 1.0;
    let p = fma(p, x, 2.2488902930550365);
    let p = fma(p, x, 4.5681975729171);
    let p = fma(p, x, 8.373871915697258);
    let p = fma(p, x, 13.644635815704198);
    let p = fma(p, x, 19.453776715506287);
    let p = fma(p, x, 23.773827389223563);
    let p = fma(p, x, 24.211017367803976);
    let p = fma(p, x, 19.72499765912382);
    let p = fma(p, x, 12.052638889776993);
    fma(p, x, 4.909712596431071)
}

/// `exp(x) = 1 + x + x² p(x)`, to 57.9 bits.
pub fn exp_tail(x: f64) -> f64 {
    let p: f64 = 2.5005917876479686e-08;
    let p = fma(p, x, 2.7630542066019937e-07);
    let p = fma(p, x, 2.7557568198403584e-06);
    let p = fma(p, x, 2.4801492251916046e-05);
    let p = fma(p, x, 0.0001984126952666143);
    let p = fma(p, x, 0.001388888894448556);
    let p = fma(p, x, 0.008333333333485238);
    let p = fma(p, x, 0.04166666666652665);
    let p = fma(p, x, 0.16666666666666427);
    fma(p, x, 0.5000000000000011)
}

/// `exp(x) - 1 = x + x² p(x)`, to 61.5 bits.
pub fn exp_m1_tail(x: f64) -> f64 {
    let p: f64 = 2.088948316112661e-09;
    let p = fma(p, x, 2.5109189121409577e-08);
    let p = fma(p, x, 2.755735295665474e-07);
    let p = fma(p, x, 2.755724376812489e-06);
    let p = fma(p, x, 2.4801587237456848e-05);
    let p = fma(p, x, 0.00019841269886577216);
    let p = fma(p, x, 0.0013888888888923831);
    let p = fma(p, x, 0.008333333333321442);
    let p = fma(p, x, 0.04166666666666661);
    let p = fma(p, x, 0.16666666666666677);
    fma(p, x, 0.5)
}

/// `2^x = 1 + x p(x)`, to 57.4 bits.
pub fn exp2_tail(x: f64) -> f64 {
    let p: f64 = 4.450465508351439e-10;
    let p = fma(p, x, 7.0737628504775395e-09);
    let p = fma(p, x, 1.0178083209902705e-07);
    let p = fma(p, x, 1.3215435412395496e-06);
    let p = fma(p, x, 1.5252733814453433e-05);
    let p = fma(p, x, 0.00015403530456821102);
    let p = fma(p, x, 0.0013333558146371217);
    let p = fma(p, x, 0.009618129107594384);
    let p = fma(p, x, 0.0555041086648223);
    let p = fma(p, x, 0.2402265069591013);
    fma(p, x, 0.6931471805599453)
}

/// `ln(1 + x) = x + x² p(x)`, to 54.1 bits.
pub fn ln_tail(x: f64) -> f64 {
    let p: f64 = -0.0282807158272172;
    let p = fma(p, x, 0.06322904663220462);
    let p = fma(p, x, -0.06787055017725618);
    let p = fma(p, x, 0.05974313154548497);
    let p = fma(p, x, -0.060412885693953054);
    let p = fma(p, x, 0.06621495418114585);
    let p = fma(p, x, -0.07160225738005371);
    let p = fma(p, x, 0.076977190683212);
    let p = fma(p, x, -0.0833255534267602);
    let p = fma(p, x, 0.09090582942984735);
    let p = fma(p, x, -0.10000018017238066);
    let p = fma(p, x, 0.11111122026376896);
    let p = fma(p, x, -0.12499999834703376);
    let p = fma(p, x, 0.14285714087061877);
    let p = fma(p, x, -0.16666666666191002);
    let p = fma(p, x, 0.20000000001742543);
    let p = fma(p, x, -0.25000000000012895);
    let p = fma(p, x, 0.3333333333332809);
    fma(p, x, -0.4999999999999997)
}

/// `atanh(x) = x + x³ / 3 + x⁵ p(x²)`, to 66.3 bits.
pub fn atanh_tail(x: f64) -> f64 {
    let p: f64 = 0.06599674881941618;
    let p = fma(p, x, 0.06628250324813015);
    let p = fma(p, x, 0.07693385282741702);
    let p = fma(p, x, 0.09090892044338211);
    let p = fma(p, x, 0.11111111261498835);
    let p = fma(p, x, 0.14285714285041493);
    fma(p, x, 0.20000000000001145)
}

/// `sin(x) = x + x³ p(x²)`, to 57.7 bits.
pub fn sin_tail(x: f64) -> f64 {
    let p: f64 = 1.5893127731114993e-10;
    let p = fma(p, x, -2.5050695747394452e-08);
    let p = fma(p, x, 2.7557313300413666e-06);
    let p = fma(p, x, -0.0001984126982870342);
    let p = fma(p, x, 0.008333333333321074);
    fma(p, x, -0.16666666666666627)
}

/// `cos(x) = 1 - x² / 2 + x⁴ p(x²)`, to 63.7 bits.
pub fn cos_tail(x: f64) -> f64 {
    let p: f64 = -1.135601608550735e-11;
    let p = fma(p, x, 2.0875652189476388e-09);
    let p = fma(p, x, -2.755731382093119e-07);
    let p = fma(p, x, 2.4801587287606033e-05);
    let p = fma(p, x, -0.0013888888888871043);
    fma(p, x, 0.04166666666666658)
}

/// `asin(x) = x + x³ p(x²)`, to 55.9 bits.
pub fn asin_tail(x: f64) -> f64 {
    let p: f64 = 0.03191058545433393;
    let p = fma(p, x, -0.016221807868491544);
    let p = fma(p, x, 0.019526723512775183);
    let p = fma(p, x, 0.006528528387971323);
    let p = fma(p, x, 0.012169087468620936);
    let p = fma(p, x, 0.01388525352500935);
    let p = fma(p, x, 0.01735970306279865);
    let p = fma(p, x, 0.02237175815059684);
    let p = fma(p, x, 0.030381959133589355);
    let p = fma(p, x, 0.04464285682837958);
    let p = fma(p, x, 0.07500000000337015);
    fma(p, x, 0.16666666666665408)
}

/// `atan(x) = x + x³ p(x²)`, to 57.6 bits.
pub fn atan_tail(x: f64) -> f64 {
    let p: f64 = 1.3211563548200936e-05;
    let p = fma(p, x, -0.00015202481611731753);
    let p = fma(p, x, 0.0008306879024597981);
    let p = fma(p, x, -0.002883104662795752);
    let p = fma(p, x, 0.0071929382229762185);
    let p = fma(p, x, -0.013895457767034023);
    let p = fma(p, x, 0.021979353332947683);
    let p = fma(p, x, -0.02989930305059219);
    let p = fma(p, x, 0.036638979254575516);
    let p = fma(p, x, -0.042190316767282895);
    let p = fma(p, x, 0.047222645006460374);
    let p = fma(p, x, -0.052535010110272014);
    let p = fma(p, x, 0.05880523725236004);
    let p = fma(p, x, -0.06666403338913682);
    let p = fma(p, x, 0.07692279746463114);
    let p = fma(p, x, -0.0909090699449477);
    let p = fma(p, x, 0.11111111006504142);
    let p = fma(p, x, -0.14285714282555334);
    let p = fma(p, x, 0.19999999999951062);
    fma(p, x, -0.33333333333333065)
}

/// `sinh(x) = x + x³ p(x²)`, to 61.8 bits.
pub fn sinh_tail(x: f64) -> f64 {
    let p: f64 = 2.8977695208112715e-15;
    let p = fma(p, x, 7.643408865079765e-13);
    let p = fma(p, x, 1.605913216825554e-10);
    let p = fma(p, x, 2.505210716749335e-08);
    let p = fma(p, x, 2.7557319233929394e-06);
    let p = fma(p, x, 0.000198412698412238);
    let p = fma(p, x, 0.00833333333333344);
    fma(p, x, 0.16666666666666666)
}

/// `tanh(x) = x + x³ p(x²)`, to 56.4 bits.
pub fn tanh_tail(x: f64) -> f64 {
    let p: f64 = -1.6071571370972643e-05;
    let p = fma(p, x, 7.714219191307318e-05);
    let p = fma(p, x, -0.0002285621613216808);
    let p = fma(p, x, 0.0005863154459046433);
    let p = fma(p, x, -0.001454958514080319);
    let p = fma(p, x, 0.003591989095804073);
    let p = fma(p, x, -0.008863220991843264);
    let p = fma(p, x, 0.0218694875751599);
    let p = fma(p, x, -0.053968253931220234);
    let p = fma(p, x, 0.13333333333261968);
    fma(p, x, -0.33333333333332854)
}

/// `(1 - x) / (1 + x) = 1 + x p(x)`, to 58.0 bits.
pub fn tanh_far(x: f64) -> f64 {
    let p: f64 = 0.288764341880304;
    let p = fma(p, x, -0.9048969901730614);
    let p = fma(p, x, 1.496039865678079);
    let p = fma(p, x, -1.8328761393770168);
    let p = fma(p, x, 1.959686955517448);
    let p = fma(p, x, -1.9928876428560687);
    let p = fma(p, x, 1.9990835921247563);
    let p = fma(p, x, -1.9999146204192937);
    let p = fma(p, x, 1.9999943629180759);
    let p = fma(p, x, -1.999999745001217);
    let p = fma(p, x, 1.9999999925124894);
    let p = fma(p, x, -1.999999999869425);
    let p = fma(p, x, 1.9999999999988485);
    fma(p, x, -1.9999999999999964)
}

/// `erf(x) = x + x p(x²)`, to 56.0 bits.
pub fn erf_near(x: f64) -> f64 {
    let p: f64 = -7.768457634441064e-10;
    let p = fma(p, x, 1.3704611795740134e-08);
    let p = fma(p, x, -1.6204711164081513e-07);
    let p = fma(p, x, 1.644690152485428e-06);
    let p = fma(p, x, -1.4924691548369354e-05);
    let p = fma(p, x, 0.00012055292354839602);
    let p = fma(p, x, -0.0008548325882079421);
    let p = fma(p, x, 0.005223977604943853);
    let p = fma(p, x, -0.026866170642932567);
    let p = fma(p, x, 0.11283791670942665);
    let p = fma(p, x, -0.3761263890318346);
    fma(p, x, 0.12837916709551256)
}

/// `erf(1 + x) = 1 - 2^p(x)`, to 56.2 bits.
pub fn erf_far(x: f64) -> f64 {
    let p: f64 = -4.974338288318414e-12;
    let p = fma(p, x, 1.3008312823917672e-10);
    let p = fma(p, x, -1.5153400121164207e-09);
    let p = fma(p, x, 1.0172196094669135e-08);
    let p = fma(p, x, -4.0528703841560724e-08);
    let p = fma(p, x, 6.443763354945234e-08);
    let p = fma(p, x, 3.303156106143175e-07);
    let p = fma(p, x, -3.1216401547851535e-06);
    let p = fma(p, x, 1.399706154022924e-05);
    let p = fma(p, x, -3.927079649841339e-05);
    let p = fma(p, x, 3.795314490743061e-05);
    let p = fma(p, x, 0.00034236976516081646);
    let p = fma(p, x, -0.002853506973968044);
    let p = fma(p, x, 0.014475749630016523);
    let p = fma(p, x, -0.05995998999734095);
    let p = fma(p, x, -1.216346657687977);
    let p = fma(p, x, -3.807225345853575);
    fma(p, x, -2.6684166967815997)
}

/// `1 / cbrt(x)` for `x` from 1 to 1.27, to 18.0 bits.
pub fn inverse_cbrt(x: f64) -> f64 {
    let p: f64 = -0.11503253524272646;
    let p = fma(p, x, 0.5586026209076899);
    let p = fma(p, x, -1.105002383574554);
    fma(p, x, 1.6614290171272545)
}
