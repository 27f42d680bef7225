//! The impls of `TypeInfo`. Compiled code needs none, as the compiler can see a type's definition.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::num::{self, Saturating, Wrapping};
use std::ops::{
    Bound, ControlFlow, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

use crate::in_kernel::prelude::{Chunk, Dim3, Mask, Simd, SimdElement, Slot, Strided, TypeInfo};

pub const fn is_bits<T: TypeInfo + ?Sized>() -> bool {
    T::__IS_BITS
}

pub const fn is_inline<T: TypeInfo + ?Sized>() -> bool {
    T::__IS_SIZED && !T::__IS_HEAP_HANDLE
}

/// Implements the trait with the same constants for each `[generics] type`.
macro_rules! describe {
    ($constants:tt for $([$($generics:tt)*] $ty:ty),* $(,)?) => {$(
        // SAFETY: each use below groups types of which its constants are true.
        unsafe impl<$($generics)*> TypeInfo for $ty $constants
    )*};
}

describe!({ const __IS_BITS: bool = true; } for
    [] (), [] bool, [] char, [] f32, [] f64, [] half::f16, [] half::bf16, [] Dim3,
    [] u8, [] u16, [] u32, [] u64, [] u128, [] usize, [] i8, [] i16, [] i32, [] i64, [] i128, [] isize,
    [] num::NonZeroU8, [] num::NonZeroU16, [] num::NonZeroU32, [] num::NonZeroU64,
    [] num::NonZeroU128, [] num::NonZeroUsize, [] num::NonZeroI8, [] num::NonZeroI16,
    [] num::NonZeroI32, [] num::NonZeroI64, [] num::NonZeroI128, [] num::NonZeroIsize,
    [] std::cmp::Ordering, [] std::convert::Infallible, [] std::time::Duration, [] RangeFull,
    [T: ?Sized] *const T, [T: ?Sized] *mut T, [T: ?Sized] NonNull<T>, [T: ?Sized] PhantomData<T>,
    [T: SimdElement, const N: usize] Simd<T, N>, [const N: usize] Mask<N>,
);

describe!({ const __IS_BITS: bool = false; } for
    [T: ?Sized] &T, [T: ?Sized] &mut T, [T] Chunk<'_, T>, [T] Strided<'_, T>,
);

describe!({ const __IS_BITS: bool = false; const __IS_SIZED: bool = false; } for [T] [T], [] str);

describe!({ const __IS_BITS: bool = false; const __IS_HEAP_HANDLE: bool = true; } for
    [] String, [T] Vec<T>, [T: ?Sized] Box<T>, [T: ?Sized] Rc<T>, [T: ?Sized] Arc<T>,
    [T] VecDeque<T>, [T] BinaryHeap<T>, [T] BTreeSet<T>, [K, V] BTreeMap<K, V>,
    [T, S] HashSet<T, S>, [K, V, S] HashMap<K, V, S>,
);

describe!({ const __IS_BITS: bool = T::__IS_BITS; } for
    [T: TypeInfo, const N: usize] [T; N], [T: TypeInfo] Option<T>, [T: TypeInfo] Slot<T>,
    [T: TypeInfo] Wrapping<T>, [T: TypeInfo] Saturating<T>, [T: TypeInfo] std::cmp::Reverse<T>,
    [T: TypeInfo] Cell<T>, [T: TypeInfo] RefCell<T>, [T: TypeInfo] UnsafeCell<T>,
    [T: TypeInfo] ManuallyDrop<T>, [T: TypeInfo] MaybeUninit<T>, [T: TypeInfo] Bound<T>,
    [T: TypeInfo] Range<T>, [T: TypeInfo] RangeInclusive<T>, [T: TypeInfo] RangeFrom<T>,
    [T: TypeInfo] RangeTo<T>, [T: TypeInfo] RangeToInclusive<T>,
);

describe!({ const __IS_BITS: bool = A::__IS_BITS && B::__IS_BITS; } for
    [A: TypeInfo, B: TypeInfo] Result<A, B>, [A: TypeInfo, B: TypeInfo] ControlFlow<A, B>,
);

macro_rules! describe_tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        describe!({ const __IS_BITS: bool = $first::__IS_BITS $(&& $rest::__IS_BITS)*; } for
            [$first: TypeInfo, $($rest: TypeInfo),*] ($first, $($rest),*));
        describe_tuples!($($rest)*);
    };
}

describe_tuples!(A B C D E F G H I J K L);
