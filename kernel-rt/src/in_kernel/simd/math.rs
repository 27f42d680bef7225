//! Element-wise functions, and reductions.

use super::element::{Element, Real};
use super::lanes::{generate, tree_reduce};
use super::{Mask, Simd, SimdElement, SimdFloat, SimdInteger};

impl<T: SimdElement, const N: usize> Simd<T, N> {
    /// Each element's magnitude. The least signed integer stays as it is.
    pub fn abs(self) -> Self {
        generate(|at| T::__abs(at.of(&self)))
    }

    /// The lesser of each pair. A NaN is skipped.
    pub fn simd_min(self, other: Self) -> Self {
        generate(|at| T::__min(at.of(&self), at.of(&other)))
    }

    /// The greater of each pair. A NaN is skipped.
    pub fn simd_max(self, other: Self) -> Self {
        generate(|at| T::__max(at.of(&self), at.of(&other)))
    }

    /// Each element, raised to `min`'s and then lowered to `max`'s. A NaN stays.
    pub fn simd_clamp(self, min: Self, max: Self) -> Self {
        let raised = self.simd_lt(min).select(min, self);
        raised.simd_gt(max).select(max, raised)
    }

    /// The sum of the elements. Integers wrap.
    ///
    /// Reductions use a tree: for each power of two `h` below `N`, from the greatest down, element
    /// `i + h`, if there is one, is combined into each element `i` below `h`.
    pub fn reduce_sum(self) -> T {
        tree_reduce(self, T::__add)
    }

    /// The product of the elements, in the order of [`Simd::reduce_sum`]. Integers wrap.
    pub fn reduce_product(self) -> T {
        tree_reduce(self, T::__mul)
    }

    /// The least element. A NaN is skipped.
    pub fn reduce_min(self) -> T {
        tree_reduce(self, T::__min)
    }

    /// The greatest element. A NaN is skipped.
    pub fn reduce_max(self) -> T {
        tree_reduce(self, T::__max)
    }
}

impl<T: SimdInteger, const N: usize> Simd<T, N> {
    /// The sum of each pair, clamped to the type's range.
    pub fn saturating_add(self, other: Self) -> Self {
        generate(|at| T::__saturating_add(at.of(&self), at.of(&other)))
    }

    /// The difference of each pair, clamped to the type's range.
    pub fn saturating_sub(self, other: Self) -> Self {
        generate(|at| T::__saturating_sub(at.of(&self), at.of(&other)))
    }

    /// The bitwise AND of the elements.
    pub fn reduce_and(self) -> T {
        tree_reduce(self, T::__and)
    }

    /// The bitwise OR of the elements.
    pub fn reduce_or(self) -> T {
        tree_reduce(self, T::__or)
    }

    /// The bitwise XOR of the elements.
    pub fn reduce_xor(self) -> T {
        tree_reduce(self, T::__xor)
    }
}

macro_rules! functions {
    ($($name:ident($($more:ident),*) $real:ident $doc:literal;)*) => {
        impl<T: SimdFloat, const N: usize> Simd<T, N> {$(
            #[doc = $doc]
            pub fn $name(self $(, $more: Self)*) -> Self {
                generate(|at| {
                    let real = <T::Real as Real>::$real(T::__cast(at.of(&self)) $(, T::__cast(at.of(&$more)))*);
                    <T::Real as Element>::__cast::<T>(real)
                })
            }
        )*}
    };
}

functions! {
    sqrt() __sqrt "Each element's square root.";
    recip() __recip "One divided by each element.";
    floor() __floor "Each element, rounded down.";
    ceil() __ceil "Each element, rounded up.";
    round() __round "Each element, rounded to the nearest whole number, and away from zero in a tie.";
    trunc() __trunc "Each element, rounded toward zero.";
    exp() __exp "`e` to the power of each element.";
    exp2() __exp2 "Two to the power of each element.";
    ln() __ln "Each element's natural logarithm.";
    log2() __log2 "Each element's logarithm to base 2.";
    log10() __log10 "Each element's logarithm to base 10.";
    sin() __sin "Each element's sine.";
    cos() __cos "Each element's cosine.";
    tanh() __tanh "Each element's hyperbolic tangent.";
    copysign(sign) __copysign "Each element's magnitude, with the sign of `sign`'s.";
    mul_add(a, b) __mul_add "`self * a + b`, without rounding the products.";
}

impl<T: SimdFloat, const N: usize> Simd<T, N> {
    /// Which elements are NaN.
    pub fn is_nan(self) -> Mask<N> {
        self.simd_ne(self)
    }

    /// Which elements are neither infinite nor NaN.
    pub fn is_finite(self) -> Mask<N> {
        self.abs()
            .simd_lt(Self::splat(T::__from_f32(f32::INFINITY)))
    }
}
