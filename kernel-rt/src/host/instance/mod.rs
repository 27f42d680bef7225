//! Naming the compiled instances of a generic kernel.

pub(crate) mod export;

use crate::host::image::Image;

/// Says that a kernel was compiled for the generic arguments `Args`, a tuple.
///
/// Generic host code writes `where axpy: Instance<(T,)>`. A const argument is wrapped in the marker
/// for its type, as in `Instance<(T, Const<N>)>`.
///
/// # Safety
///
/// Only the kernel attribute implements this: `launch` trusts the image to match its arguments.
#[diagnostic::on_unimplemented(
    message = "kernel `{Self}` is not compiled for the generic arguments `{Args}`",
    label = "not a listed instance",
    note = "list these arguments in `#[kernel(instances(..))]` or `instances!`, or in generic code add `where {Self}: Instance<{Args}>`"
)]
pub unsafe trait Instance<Args> {
    #[doc(hidden)]
    fn compiled_image() -> &'static Image;
}

macro_rules! const_markers {
    ($($marker:ident: $ty:ty),*) => {$(
        #[doc = concat!("Stands for a const argument of type `", stringify!($ty), "` in [`Instance`].")]
        #[derive(Clone, Copy, Debug)]
        pub struct $marker<const VALUE: $ty>;
    )*};
}

const_markers!(
    Const: usize, ConstIsize: isize, ConstBool: bool, ConstChar: char,
    ConstU8: u8, ConstU16: u16, ConstU32: u32, ConstU64: u64, ConstU128: u128,
    ConstI8: i8, ConstI16: i16, ConstI32: i32, ConstI64: i64, ConstI128: i128
);
