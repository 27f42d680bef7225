//! The `instances!` macro. It is here because the kernel compiler must see the functions that it makes.

/// Compiles more instances of a kernel that has the option `export`, in this crate or another.
///
/// ```text
/// instances!(library::apply<f32, Double>, library::apply<u8, Double>);
/// library::apply::launch(&device, n, Double, &mut x)?;
/// ```
///
/// One of the arguments must be a type of this crate, unless the kernel is too. Any other instance
/// needs a name, which has `launch` and `image`:
///
/// ```text
/// instances!(pub type axpy_f64 = library::axpy<f64>);
/// axpy_f64::launch(&device, n, 2.0, &x, &mut y)?;
/// ```
#[macro_export]
macro_rules! instances {
    // A macro that calls this one can pass any identifier from its own caller, and any tokens in
    // parentheses. The identifier's position and the tokens' text tell that macro's uses apart.
    (@at $site:ident $text:tt: $($kernel:path),+ $(,)?) => {$(
        const _: () = {
            #[$crate::kernel(@instance $crate)]
            fn $site() { let _: $kernel; ::core::stringify! $text }
        };
    )+};
    ($(#[$attribute:meta])* $visibility:vis type $name:ident = $kernel:path $(;)?) => {
        $(#[$attribute])*
        #[$crate::kernel(@named $crate)]
        $visibility fn $name() { let _: $kernel; }
    };
    ($($kernel:path),+ $(,)?) => {
        $crate::instances!(@at __kernel_instance (): $($kernel),+);
    };
}
