//! Comparisons, and the masks that they return.

use core::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use super::lanes::{self, generate};
use super::vector::check_index;
use super::{Mask, Simd, SimdElement};
use crate::in_kernel::warp::LANES;

macro_rules! comparisons {
    ($($name:ident $sign:tt $doc:literal;)*) => {
        impl<T: SimdElement, const N: usize> Simd<T, N> {$(
            #[doc = $doc]
            pub fn $name(self, other: Self) -> Mask<N> {
                Mask(generate(|at| at.of(&self) $sign at.of(&other)))
            }
        )*}
    };
}

comparisons! {
    simd_eq == "Which elements equal `other`'s.";
    simd_ne != "Which elements differ from `other`'s.";
    simd_lt < "Which elements are less than `other`'s.";
    simd_le <= "Which elements are at most `other`'s.";
    simd_gt > "Which elements are greater than `other`'s.";
    simd_ge >= "Which elements are at least `other`'s.";
}

impl<const N: usize> Mask<N> {
    /// Every element is `value`.
    pub const fn splat(value: bool) -> Self {
        Mask(lanes::splat(value))
    }

    /// The elements of an array.
    pub const fn from_array(array: [bool; N]) -> Self {
        Mask(lanes::from_array(array))
    }

    /// Each element is what `element` returns for its index. See [`Simd::map`] for the closure.
    pub fn from_fn(mut element: impl FnMut(usize) -> bool) -> Self {
        Mask(generate(|at| element(at.index)))
    }

    /// Element `i` is bit `i`. Those from 64 on are false.
    pub fn from_bitmask(bits: u64) -> Self {
        Self::from_fn(|index| index < 64 && bits.wrapping_shr(index as u32) & 1 != 0)
    }

    /// Its elements as an array.
    pub const fn to_array(self) -> [bool; N] {
        lanes::to_array(self.0)
    }

    /// Bit `i` is element `i`. Those from 64 on are left out.
    pub fn to_bitmask(self) -> u64 {
        let high = if N > LANES {
            lanes::bits(&self.0, 1)
        } else {
            0
        };
        u64::from(high) << LANES | u64::from(lanes::bits(&self.0, 0))
    }

    /// One element. Panics if there is none at `index`.
    #[track_caller]
    pub fn test(&self, index: usize) -> bool {
        check_index(index, N);
        *lanes::element(&self.0, index)
    }

    /// Sets one element. Panics if there is none at `index`.
    #[track_caller]
    pub fn set(&mut self, index: usize, value: bool) {
        check_index(index, N);
        *lanes::element_mut(&mut self.0, index) = value;
    }

    /// Whether some element is true.
    pub fn any(self) -> bool {
        lanes::any(self.0)
    }

    /// Whether every element is true.
    pub fn all(self) -> bool {
        !(!self).any()
    }

    /// How many elements are true.
    pub fn count(self) -> usize {
        let mut count = 0u32;
        for row in 0..const { N.div_ceil(LANES) } {
            count = count.wrapping_add(lanes::bits(&self.0, row).count_ones());
        }
        count as usize
    }

    /// The index of the first element that is true.
    pub fn first_set(self) -> Option<usize> {
        for row in 0..const { N.div_ceil(LANES) } {
            let bits = lanes::bits(&self.0, row);
            if bits != 0 {
                return Some(row.wrapping_mul(LANES) | bits.trailing_zeros() as usize);
            }
        }
        None
    }

    /// The elements of `if_true` where this is true, and elsewhere those of `if_false`.
    pub fn select<T: SimdElement>(self, if_true: Simd<T, N>, if_false: Simd<T, N>) -> Simd<T, N> {
        generate(|at| {
            let (yes, no) = (at.of(&if_true), at.of(&if_false));
            if at.of(&self.0) { yes } else { no }
        })
    }
}

impl<T: SimdElement, const N: usize> Simd<T, N> {
    /// Its own elements where `mask` is true, and elsewhere those of `other`.
    pub fn select(self, mask: Mask<N>, other: Self) -> Self {
        mask.select(self, other)
    }
}

macro_rules! operators {
    ($($Op:ident $op:ident $Assign:ident $assign:ident $sign:tt;)*) => {$(
        impl<const N: usize> $Op for Mask<N> {
            type Output = Self;
            fn $op(self, other: Self) -> Self {
                Mask(generate(|at| at.of(&self.0) $sign at.of(&other.0)))
            }
        }

        impl<const N: usize> $Op<bool> for Mask<N> {
            type Output = Self;
            fn $op(self, other: bool) -> Self {
                Mask(generate(|at| at.of(&self.0) $sign other))
            }
        }

        impl<R, const N: usize> $Assign<R> for Mask<N>
        where
            Self: $Op<R, Output = Self>,
        {
            fn $assign(&mut self, other: R) {
                *self = $Op::$op(*self, other);
            }
        }
    )*};
}

operators! {
    BitAnd bitand BitAndAssign bitand_assign &;
    BitOr bitor BitOrAssign bitor_assign |;
    BitXor bitxor BitXorAssign bitxor_assign ^;
}

impl<const N: usize> Not for Mask<N> {
    type Output = Self;
    fn not(self) -> Self {
        Mask(generate(|at| !at.of(&self.0)))
    }
}

impl<const N: usize> Default for Mask<N> {
    fn default() -> Self {
        Self::splat(false)
    }
}

impl<const N: usize> PartialEq for Mask<N> {
    fn eq(&self, other: &Self) -> bool {
        !(*self ^ *other).any()
    }
}

impl<const N: usize> Eq for Mask<N> {}

impl<const N: usize> From<[bool; N]> for Mask<N> {
    fn from(array: [bool; N]) -> Self {
        Self::from_array(array)
    }
}

impl<const N: usize> From<Mask<N>> for [bool; N] {
    fn from(mask: Mask<N>) -> Self {
        mask.to_array()
    }
}
