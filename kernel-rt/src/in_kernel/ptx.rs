//! The `ptx!` macro, for inline PTX.

/// Puts PTX in a kernel, in the manner of [`asm!`](core::arch::asm).
///
/// It runs on `cuda` and `sim`. Reaching it anywhere else is a panic, so put it under
/// `if arch() != 0`, with a Rust fallback, if the kernel must run everywhere.
///
/// ```
/// use kernel_rt::prelude::*;
///
/// fn high_half(a: u32, b: u32) -> u32 {
///     if arch() == 0 {
///         return (u64::from(a) * u64::from(b) >> 32) as u32;
///     }
///     let high: u32;
///     // SAFETY: the instruction only computes its result.
///     unsafe {
///         kernel_rt::ptx!("mul.hi.u32 {}, {}, {};", out(reg) high, in(reg) a, in(reg) b, options(pure, nomem));
///     }
///     high
/// }
/// # assert_eq!(high_half(1 << 31, 6), 3);
/// ```
///
/// The template is one or more strings, a line each. `{}`, `{0}` and `{name}` stand for operands, and
/// `{{` and `}}` for PTX's own braces. All else is passed on as it is, in a scope of its own, so it
/// may declare registers and labels. Only a comment may hold more than ASCII.
///
/// | operand, perhaps after `name =` | meaning |
/// | --- | --- |
/// | `in(reg) value` | A register that the text reads. A `bool` is a predicate, and an array a vector such as `{%r1, %r2}`. |
/// | `out(reg) place`, `inout(reg) place` | One that it writes, or reads and writes. It is shared with no other operand. |
/// | `in(shared) pointer`, `in(global) pointer` | The pointer as an address in that state space. With `reg` it is generic. |
/// | `const value` | An integer constant, as digits. |
///
/// | in a last `options(..)` | meaning |
/// | --- | --- |
/// | `nomem`, `readonly` | It touches no memory, or writes none. By default it may do both. |
/// | `pure` | Beside one of those: it has no effect but its outputs, so it may be merged or dropped. |
/// | `convergent` | Threads must reach it together. It then counts as a warp operation. |
/// | `arch = "sm_80"` | The lowest GPU that has it, which the kernel's `min_arch` follows. |
/// | `version = "7.1"` | The first version of PTX that has it, if later than that GPU's first. |
///
/// # Safety
///
/// The text must keep what its options promise, leave its inputs unchanged, run to its end in every
/// thread, and reach only memory that Rust code in its place could. The compiler does not read it: a
/// mistake in it shows when the driver or `sim` loads the kernel.
#[macro_export]
macro_rules! ptx {
    ($template:expr $(, $($rest:tt)*)?) => {
        $crate::__ptx!([$template] [] [] [] [] $($($rest)*)?,)
    };
}

/// Consumes the arguments of `ptx!` one at a time. The five lists accumulate the template, the kind
/// of each operand, the constants, the inputs, and each output with the place that receives it.
#[doc(hidden)]
#[macro_export]
macro_rules! __ptx {
    ([$($text:expr),*] [] [] [] [] $line:literal, $($rest:tt)*) => {
        $crate::__ptx!([$($text,)* "\n", $line] [] [] [] [] $($rest)*)
    };
    ($text:tt [$($kinds:tt)*] $constants:tt $inputs:tt $outputs:tt $name:ident = $($rest:tt)*) => {
        $crate::__ptx!($text [$($kinds)* ::core::stringify!($name), "=",] $constants $inputs $outputs $($rest)*)
    };
    ($text:tt [$($kinds:tt)*] [$($constants:tt)*] $inputs:tt $outputs:tt const $value:expr, $($rest:tt)*) => {
        $crate::__ptx!($text [$($kinds)* "const,",] [$($constants)* const { $value },] $inputs $outputs $($rest)*)
    };
    ($text:tt [$($kinds:tt)*] $constants:tt [$($inputs:tt)*] $outputs:tt in($class:ident) $value:expr, $($rest:tt)*) => {{
        let input = $crate::__private::operand($value);
        $crate::__ptx!($text [$($kinds)* "in ", ::core::stringify!($class), ",",] $constants [$($inputs)* input,] $outputs $($rest)*)
    }};
    ($text:tt [$($kinds:tt)*] $constants:tt $inputs:tt [$($outputs:tt)*] out(reg) $place:expr, $($rest:tt)*) => {
        $crate::__ptx!($text [$($kinds)* "out,",] $constants $inputs [$($outputs)* (output, $place)] $($rest)*)
    };
    ($text:tt [$($kinds:tt)*] $constants:tt [$($inputs:tt)*] [$($outputs:tt)*] inout(reg) $place:expr, $($rest:tt)*) => {{
        let place = &raw mut $place;
        let input = *place;
        $crate::__ptx!($text [$($kinds)* "inout,",] $constants [$($inputs)* input,] [$($outputs)* (output, *place)] $($rest)*)
    }};
    (
        [$($text:expr),*] [$($kinds:tt)*] [$($constants:tt)*] [$($inputs:tt)*] [$(($output:ident, $place:expr))*]
        $(options($($options:tt)*))? $(,)*
    ) => {{
        if !$crate::__private::has_ptx() {
            ::core::panic!("`ptx!` runs only on `cuda` and `sim`; put it under `if arch() != 0`");
        }
        let ($($output,)*) = $crate::__private::inline_ptx(
            ::core::concat!($($text),*),
            ::core::concat!($($kinds)*),
            ::core::stringify!($($($options)*)?),
            ($($constants)*),
            ($($inputs)*),
        );
        $($place = $crate::__private::operand($output);)*
    }};
}
