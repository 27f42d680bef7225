//! What lets another crate add an instance to a kernel.

use crate::host::image::Image;

/// An instance of an exported kernel, from which the kernel's crate derives [`Instance`](super::Instance).
///
/// The generic arguments stand one by one and not in a tuple, so that a crate may implement this if
/// any is its own. `Site` is `()`, or a type that stands for a named instance.
///
/// # Safety
///
/// As for `Instance`.
#[doc(hidden)]
#[rustfmt::skip]
pub unsafe trait Compiled<Site, A, B = (), C = (), D = (), E = (), F = (), G = (), H = (), I = (), J = (), K = (), L = ()> {
    fn compiled_image() -> &'static Image;
}

/// A kernel with the option `export`.
#[doc(hidden)]
pub trait Exported {
    /// Has `launch` and `image`, for the instances of `Site`.
    type At<Site>;
}

/// Stands in for the macro that an exported kernel has beside it.
#[doc(hidden)]
#[macro_export]
macro_rules! __not_exported {
    ([$($callback:tt)*] $($site:tt)*) => {
        $($callback)*! { { } $($site)* }
    };
}
