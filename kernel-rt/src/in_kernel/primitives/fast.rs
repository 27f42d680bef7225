//! The functions of `kernel_rt::fast`. The host has no approximations, so these are the ordinary ones.

macro_rules! ordinary {
    ($module:ident $T:ident: $($name:ident)*) => {
        pub mod $module {
            $(pub fn $name(x: $T) -> $T { x.$name() })*

            pub fn sin_cos(x: $T) -> ($T, $T) { x.sin_cos() }
            pub fn powf(x: $T, exponent: $T) -> $T { x.powf(exponent) }
            pub fn div(x: $T, divisor: $T) -> $T { x / divisor }
            pub fn rsqrt(x: $T) -> $T { crate::in_kernel::math::FloatExt::rsqrt(x) }
        }
    };
}

ordinary!(single f32: exp exp2 ln log2 log10 sin cos tan tanh sqrt);
ordinary!(double f64: exp exp2 ln log2 log10 sin cos tan tanh sqrt);
