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
    u8, u16, u32, u64 => |&value, _| number(value);
    usize => |&value, _| Literal::usize_unsuffixed(value);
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

/// Implements [`ToExpr`] for the types of `kernel-abi`, given their outlines.
macro_rules! abi_types {
    (
        $(struct $struct:ident { $($member:ident: _),* })*
        $(enum $enum:ident { $($variant:ident $(($($item:ident),*))? $({ $($field:ident: _),* })?),* })*
    ) => {
        expressions! {
            $($struct => |&$struct { $($member),* }, runtime| {
                struct_expr!(runtime, code!(#runtime::__private::abi::$struct), { $($member: $member),* })
            };)*
            $($enum => |value, runtime| match value {$(
                $enum::$variant $(($($item),*))? $({ $($field),* })? => {
                    $($(let $item = $item.to_expr(runtime);)*)?
                    $($(let $field = $field.to_expr(runtime);)*)?
                    code!(#runtime::__private::abi::$enum::$variant $(($(#$item),*))? $({ $($field: #$field),* })?)
                }
            )*};)*
        }
    };
}

kernel_core::abi::embedded_types!(abi_types);
