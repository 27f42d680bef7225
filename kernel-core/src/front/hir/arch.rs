//! The syntax that is particular to `core::arch`: legacy const arguments, `asm!`, and feature
//! detection.
//!
//! The first mirrors `lower_legacy_const_generics` in `rustc_ast_lowering::expr`. The other two are
//! supported only as far as a device can.

use proc_macro2::{Group, Ident, TokenStream};
use syn::ext::IdentExt;
use syn::{Token, parse_quote};

use super::*;
use crate::front::names::{CrateId, Namespace, Res};
use crate::front::syntax::hygiene::name_of;
use crate::front::syntax::tokens::{split_commas, string_value};

/// Whether some lines of assembly are only comments.
fn is_comment(text: &str) -> bool {
    text.lines().map(str::trim).all(|line| {
        let is_block = line.starts_with("/*") && line.find("*/") == Some(line.len() - 2);
        line.is_empty() || line.starts_with('#') || line.starts_with("//") || is_block
    })
}

impl LoweringContext<'_> {
    /// Rewrites `_mm_slli_epi32(a, 7)` as `_mm_slli_epi32::<{ 7 }>(a)`, as rustc does for a
    /// function with `rustc_legacy_const_generics`. No other function of std takes extra arguments.
    pub(super) fn without_legacy_const_args(&self, call: &syn::ExprCall) -> Option<syn::ExprCall> {
        let mut callee = &*call.func;
        while let syn::Expr::Group(syn::ExprGroup { expr, .. }) = callee {
            callee = expr;
        }
        let path = match callee {
            syn::Expr::Path(callee) if callee.qself.is_none() => &callee.path,
            _ => return None,
        };
        // Resolving a path twice is slow. Most calls are of associated functions, which these tests
        // rule out cheaply.
        let mut names = path.segments.iter().map(|segment| name_of(&segment.ident));
        if call.args.len() < 2
            || names.any(|name| name.as_str().starts_with(char::is_uppercase))
            || (path.get_ident()).is_some_and(|name| self.variable(name).is_some())
        {
            return None;
        }
        let Res::Def(def) = self.map.resolve_path(&self.scope, path, Namespace::Value)? else {
            return None;
        };
        let def = Some(self.map.def(def)).filter(|def| def.krate == CrateId::CORE)?;
        let count = def.signature()?.inputs.len();
        let constants = def.generics()?.const_params().count();
        if constants == 0 || call.args.len() != count + constants {
            return None;
        }
        let (mut path, constants) = (path.clone(), call.args.iter().skip(count));
        path.segments.last_mut()?.arguments =
            syn::PathArguments::AngleBracketed(parse_quote!(::<#({ #constants }),*>));
        let (attrs, qself) = (Vec::new(), None);
        Some(syn::ExprCall {
            attrs: Vec::new(),
            func: Box::new(syn::ExprPath { attrs, qself, path }.into()),
            paren_token: call.paren_token,
            args: call.args.iter().take(count).cloned().collect(),
        })
    }

    /// Accepts an `asm!` whose template has only comments, as such code just hides values from the
    /// optimiser. Returns code that evaluates its operands.
    pub(super) fn empty_asm(&self, input: &TokenStream) -> Result<TokenStream, DeferredError> {
        let refusal = DeferredError::device(
            "`asm!` holds the host's instructions, which a device cannot run",
            "write them in Rust, or give the kernel an overlay of this function",
        );
        let operand = |input: ParseStream| {
            if input.peek2(Token![=]) {
                input.call(Ident::parse_any)?;
                input.parse::<Token![=]>()?;
            }
            let (kind, _): (_, Group) = (input.call(Ident::parse_any)?, input.parse()?);
            let value = (!input.is_empty()).then(|| input.parse::<syn::Expr>());
            Ok((name_of(&kind), value.transpose()?))
        };
        let mut values = Vec::new();
        for part in split_commas(input.clone()) {
            if let Some(line) = string_value(part.clone()) {
                is_comment(&line).then_some(()).ok_or(refusal)?;
                continue;
            }
            let (kind, value) = operand.parse2(part).map_err(|_| refusal)?;
            match (kind.as_str(), value) {
                ("in" | "inout" | "inlateout", Some(value)) => values.push(value),
                ("options" | "clobber_abi", None) => {}
                _ => return Err(refusal),
            }
        }
        Ok(quote!({ #(let _ = #values;)* }))
    }

    /// Lowers `is_x86_feature_detected!` and similar macros. A device has exactly the features that
    /// the host target is compiled for.
    pub(super) fn feature_detected(&self, input: &TokenStream) -> Result<ExprKind, DeferredError> {
        let name = split_commas(input.clone()).into_iter().next();
        let name = (name.and_then(string_value))
            .ok_or_else(|| DeferredError::invalid("expected the name of a feature"))?;
        // std's names for some features differ from those of `target_feature`.
        let feature = match name.as_str() {
            "abm" => "lzcnt",
            "asimd" | "fp" => "neon",
            "avx512gfni" | "avx512vaes" | "avx512vpclmulqdq" => &name["avx512".len()..],
            "pmull" => "aes",
            name => name,
        };
        let holds = self.cfg.holds(quote!(target_feature = #feature));
        Ok(ExprKind::Literal(Literal::Bool(holds), None))
    }
}
