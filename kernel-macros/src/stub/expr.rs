//! Turns the compiler's values into Rust expressions that rebuild them in a stub.

use std::ffi::CString;

use kernel_core::abi::{BufferUse, GuardStep, Properties, Schedule, Spread, Stack, WorkspaceSize};
use proc_macro2::{Literal, TokenStream};

/// An integer literal without a suffix, which takes its type from its context.
pub(super) fn number(value: impl Into<u64>) -> Literal {
    Literal::u64_unsuffixed(value.into())
}

/// A value that can be written as a constant expression.
pub(super) trait ToExpr {
    /// `runtime` is the path of `kernel-rt`.
    fn to_expr(&self, runtime: &TokenStream) -> TokenStream;
}

/// Implements [`ToExpr`] with the given body for each type.
macro_rules! expressions {
    ($($($ty:ty),* => |$value:pat_param, $runtime:pat_param| $body:expr;)*) => {$($(
        impl ToExpr for $ty {
            fn to_expr(&self, $runtime: &TokenStream) -> TokenStream {
                let $value = self;
                let expr = $body;
                code!(#expr)
            }
        }
    )*)*};
}

expressions! {
    bool, i64, String, CString, TokenStream => |value, _| value;
    u8, u16, u32, u64, usize => |&value, _| number(value as u64);
}

impl<T: ToExpr> ToExpr for Option<T> {
    fn to_expr(&self, runtime: &TokenStream) -> TokenStream {
        match self.as_ref().map(|value| value.to_expr(runtime)) {
            Some(value) => code!(::core::option::Option::Some(#value)),
            None => code!(::core::option::Option::None),
        }
    }
}

impl<T: ToExpr, const N: usize> ToExpr for [T; N] {
    fn to_expr(&self, runtime: &TokenStream) -> TokenStream {
        let items = self.iter().map(|item| item.to_expr(runtime));
        code!([#(#items),*])
    }
}

/// A vector becomes a slice.
impl<T: ToExpr> ToExpr for Vec<T> {
    fn to_expr(&self, runtime: &TokenStream) -> TokenStream {
        let items = self.iter().map(|item| item.to_expr(runtime));
        code!(&[#(#items),*])
    }
}

/// Writes a struct literal, given its path and a [`ToExpr`] value for each field.
macro_rules! struct_expr {
    ($runtime:expr, $path:expr, { $($field:ident: $value:expr),* $(,)? }) => {{
        let path = $path;
        let fields = [$({
            let value = $crate::stub::expr::ToExpr::to_expr(&$value, $runtime);
            code!($field: #value)
        }),*];
        code!(#path { #(#fields),* })
    }};
}
pub(super) use struct_expr;

/// Implements [`ToExpr`] for types of `kernel-abi`. The patterns that it generates are exhaustive,
/// so a list that is out of date does not compile.
macro_rules! abi_types {
    ($(struct $name:ident { $($field:ident),* })*) => {
        expressions! {$(
            $name => |&$name { $($field),* }, runtime| {
                struct_expr!(runtime, code!(#runtime::__private::abi::$name), { $($field: $field),* })
            };
        )*}
    };
    ($(enum $name:ident { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* })*) => {
        expressions! {$(
            $name => |value, runtime| match value {$(
                $name::$variant $(($($item),*))? $({ $($field),* })? => {
                    $($(let $item = $item.to_expr(runtime);)*)?
                    $($(let $field = $field.to_expr(runtime);)*)?
                    code!(#runtime::__private::abi::$name::$variant $(($(#$item),*))? $({ $($field: #$field),* })?)
                }
            )*};
        )*}
    };
}

abi_types! {
    struct Properties {
        min_arch, shared_bytes, uses_dynamic_shared, uses_barrier, uses_warp, may_spin, explicit_simd, may_panic
    }
    struct Stack { fixed, least, most }
    struct WorkspaceSize { per_block, per_thread }
}

abi_types! {
    enum BufferUse { Keeps, MayWriteFirst, WritesFirst, Replaces }
    enum Schedule { Threads, Blocks }
    enum Spread { Line, Blocks }
    enum GuardStep {
        Constant(value), Unsigned { offset, bytes }, Signed { offset, bytes },
        BlockDim(axis), GridDim(axis), DynamicSharedBytes,
        Add(a, b), Sub(a, b), Mul(a, b), Div(a, b), Min(a, b), Max(a, b), Require(a)
    }
}
