//! The `unroll!` macro.

/// Unrolls a `for` loop in a kernel, fully or by a factor. On the host it is the plain loop.
///
/// ```
/// fn dot(a: &[f32; 100], b: &[f32]) -> f32 {
///     let mut sum = 0.0;
///     kernel_rt::unroll!(for i in 0..100 {
///         sum += a[i] * b[i];
///     });
///     kernel_rt::unroll!(4, for x in &b[100..] {
///         sum += x;
///     });
///     sum
/// }
/// # assert_eq!(dot(&[2.0; 100], &[1.0; 110]), 210.0);
/// ```
///
/// The loop may have a label, and any iterator, and it may `break` and `continue`. To be unrolled fully, it must be
/// known to end within 1,024 iterations, or the kernel does not compile. A factor is a constant `usize`, and
/// works for any number of iterations. A factor of 1 keeps the compiler from unrolling the loop.
#[macro_export]
macro_rules! unroll {
    ($($label:lifetime:)? for $item:pat in $($rest:tt)+) => {
        $crate::__unroll!([0] [$($label:)? for $item in] $($rest)+)
    };
    ($($label:lifetime:)? while $($rest:tt)*) => {
        ::core::compile_error!("`unroll!` takes a `for` loop, and not a `while` loop")
    };
    ($factor:expr, $($label:lifetime:)? for $item:pat in $($rest:tt)+) => {
        $crate::__unroll!(
            [const {
                let factor: usize = $factor;
                ::core::assert!(factor > 0, "the factor of `unroll!` must be at least 1");
                factor
            }]
            [$($label:)? for $item in] $($rest)+
        )
    };
}

/// Moves the tokens of the iterator to the loop's head, until only the body is left. A pattern cannot separate them,
/// since a block may not follow an `expr` fragment.
#[doc(hidden)]
#[macro_export]
macro_rules! __unroll {
    ([$factor:expr] [$($head:tt)*] $body:tt) => {
        $($head)* {
            $crate::__private::unroll($factor);
            #[allow(unused_braces)]
            $body
        }
    };
    ($factor:tt [$($head:tt)*] $a:tt $b:tt $c:tt $d:tt $($rest:tt)+) => {
        $crate::__unroll!($factor [$($head)* $a $b $c $d] $($rest)+)
    };
    ($factor:tt [$($head:tt)*] $a:tt $($rest:tt)+) => {
        $crate::__unroll!($factor [$($head)* $a] $($rest)+)
    };
}
