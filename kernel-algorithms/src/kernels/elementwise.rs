//! Kernels with one thread for each element.

use kernel_rt::prelude::*;

use crate::{Fuse, Map};

/// The kernel of [`map()`](crate::map()).
#[kernel(export, always_inline)]
pub fn map<T: Copy, U, F: Map<T, U>>(operator: F, input: &[T], output: &mut U) {
    *output = operator.map(input[index()]);
}

macro_rules! fused_kernels {
    ($($name:ident($($input:ident: $ty:ident),*);)*) => {$(
        /// The kernel of [`fused!`](crate::fused) for this number of inputs.
        #[kernel(export, always_inline)]
        #[allow(clippy::too_many_arguments)]
        pub fn $name<Output, $($ty: Copy,)* Operator: Fuse<Output, ($($ty,)*)>>(
            operator: Operator,
            output: &mut Output,
            $($input: &[$ty],)*
        ) {
            operator.fuse(output, ($($input[index()],)*));
        }
    )*};
}

fused_kernels! {
    fused0();
    fused1(a: A);
    fused2(a: A, b: B);
    fused3(a: A, b: B, c: C);
    fused4(a: A, b: B, c: C, d: D);
    fused5(a: A, b: B, c: C, d: D, e: E);
    fused6(a: A, b: B, c: C, d: D, e: E, f: F);
}
