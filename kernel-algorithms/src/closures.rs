//! The macros that run an algorithm with a closure as its operator.
//!
//! A macro cannot infer types, so the closure must write them out, and list its captures in brackets:
//! `[a: f32] |x: f32| -> f32 { a * x }`. It becomes a struct of the captures that implements the
//! operator's trait.

/// [`map()`](crate::map()) with a closure: `map!(&device, &input, &mut output, |x: f32| -> u8 { x as u8 })`.
#[macro_export]
macro_rules! map {
    (
        $device:expr, $input:expr, $output:expr,
        $([$($captured:ident: $Captured:ty),* $(,)?])? |$x:ident: $T:ty| -> $U:ty $body:block $(,)?
    ) => {
        $crate::map($device, $input, $output, {
            $crate::__closure!($($($captured: $Captured),*)?);
            impl $crate::Map<$T, $U> for __Closure {
                fn map(&self, $x: $T) -> $U {
                    let __Closure { $($($captured),*)? } = *self;
                    $body
                }
            }
            $crate::__private::instances!(@at $x ($body): $crate::kernels::map<$T, $U, __Closure>);
            __Closure { $($($captured),*)? }
        })
    };
}

/// [`reduce()`](crate::reduce()) with a closure: `reduce!(&device, &input, |a: f32, b| a + b)`.
#[macro_export]
macro_rules! reduce {
    ($device:expr, $input:expr, $($closure:tt)+) => {
        $crate::reduce($device, $input, $crate::__combine!(reduce(reduce) $($closure)+))
    };
}

/// [`scan()`](crate::scan()) with a closure: `scan!(&device, &input, &mut output, |a: f32, b| a + b)`.
#[macro_export]
macro_rules! scan {
    ($device:expr, $input:expr, $output:expr, $($closure:tt)+) => {
        $crate::scan($device, $input, $output, $crate::__combine!(scan(reduce scan) $($closure)+))
    };
}

/// [`exclusive_scan()`](crate::exclusive_scan()) with a closure:
/// `exclusive_scan!(&device, &input, &mut output, 0, |a: u32, b| a + b)`.
#[macro_export]
macro_rules! exclusive_scan {
    ($device:expr, $input:expr, $output:expr, $first:expr, $($closure:tt)+) => {
        $crate::exclusive_scan($device, $input, $output, $first, $crate::__combine!(exclusive_scan(reduce scan) $($closure)+))
    };
}

/// Updates each element of one buffer from those at its index in up to six others, in one launch:
/// `fused!(&device, (&mut y, &x), [a: f32] |y: &mut f32, x: f32| *y += a * x)`.
///
/// All the buffers must have the same length.
#[macro_export]
macro_rules! fused {
    (
        $device:expr, ($output:expr $(, $input:expr)* $(,)?),
        $([$($captured:ident: $Captured:ty),* $(,)?])?
        |$y:ident: &mut $Output:ty $(, $x:ident: $Input:ty)* $(,)?| $body:expr $(,)?
    ) => {({
        $crate::__closure!($($($captured: $Captured),*)?);
        impl $crate::Fuse<$Output, ($($Input,)*)> for __Closure {
            fn fuse(&self, $y: &mut $Output, ($($x,)*): ($($Input,)*)) {
                let __Closure { $($($captured),*)? } = *self;
                $body
            }
        }
        $crate::__fused_launch!(
            [fused0 fused1 fused2 fused3 fused4 fused5 fused6] [$($x)*] ($body) $y: $Output $(, $x: $Input)*
        );
        __Closure { $($($captured),*)? }
    })
    .launch($device, $output $(, $input)*)};
}

/// Skips one kernel of the list for each input, which leaves the kernel for that many inputs first.
/// Then it compiles that kernel, and defines `__Closure::launch` to run it.
#[doc(hidden)]
#[macro_export]
macro_rules! __fused_launch {
    ([] $($rest:tt)*) => {
        ::core::compile_error!("`fused!` takes at most six inputs; join some in a buffer of arrays or structs");
    };
    ([$skipped:ident $($kernels:ident)*] [$counted:ident $($inputs:ident)*] $($rest:tt)*) => {
        $crate::__fused_launch!([$($kernels)*] [$($inputs)*] $($rest)*);
    };
    ([$kernel:ident $($unused:ident)*] [] $text:tt $y:ident: $Output:ty $(, $x:ident: $Input:ty)*) => {
        $crate::__private::instances!(@at $y $text: $crate::kernels::$kernel<$Output, $($Input,)* __Closure>);
        impl __Closure {
            #[allow(clippy::too_many_arguments)]
            fn launch(
                self,
                device: &$crate::__private::Device,
                $y: &mut $crate::__private::DeviceSlice<$Output>,
                $($x: &$crate::__private::DeviceSlice<$Input>,)*
            ) -> ::core::result::Result<(), $crate::__private::Error> {
                $crate::__private::check_lengths("fused", $y.len(), &[$($x.len()),*])?;
                $crate::kernels::$kernel::launch(device, $y.len(), self, $y, $($x),*)
            }
        }
    };
}

/// Makes an operator that implements `Combine`, and compiles the listed kernels for it.
#[doc(hidden)]
#[macro_export]
macro_rules! __combine {
    (
        $name:ident($($kernel:ident)+) $([$($captured:ident: $Captured:ty),* $(,)?])?
        |$a:ident: $T:ty, $b:ident $(: $B:ty)?| $body:expr $(,)?
    ) => {{
        $crate::__closure!($($($captured: $Captured),*)?);
        impl $crate::Combine<$T> for __Closure {
            fn combine(&self, $a: $T, $b: $T) -> $T {
                let __Closure { $($($captured),*)? } = *self;
                $(let $b: $B = $b;)?
                $body
            }
        }
        $crate::__private::instances!(@at $a ($name $body): $($crate::kernels::$kernel<$T, __Closure>),+);
        __Closure { $($($captured),*)? }
    }};
}

/// The struct of a closure's captured values.
#[doc(hidden)]
#[macro_export]
macro_rules! __closure {
    ($($captured:ident: $Captured:ty),*) => {
        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        #[repr(C)]
        struct __Closure {
            $($captured: $Captured,)*
        }
    };
}
