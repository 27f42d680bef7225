//! Expands macro calls in expressions, and lowers the macros of std directly.
//!
//! rustc has most of those as `macro_rules!` in std, and the rest in `rustc_builtin_macros`.
//! Lowering them directly is faster, and keeps a panic or a print as a single node.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::Token;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;

use super::format::FormatArgs;
use super::*;
use crate::front::names::{Expansion, MacroCall, MacroRes, thread_local_error, unexpandable};
use crate::front::syntax::hygiene::unmarked;
use crate::front::syntax::tokens::{any_ident, is_punct, ungrouped};

/// Parses the output of a macro in expression position. rustc ignores a final semicolon.
pub(super) fn parse_expansion(tokens: TokenStream) -> syn::Result<syn::Expr> {
    let parser = |input: ParseStream| Ok((input.parse()?, input.parse::<Option<Token![;]>>()?));
    parser.parse2(tokens).map(|(expr, _)| expr)
}

fn arguments(tokens: &TokenStream) -> Result<Vec<syn::Expr>, DeferredError> {
    let list = Punctuated::<_, Token![,]>::parse_terminated.parse2(tokens.clone())?;
    Ok(list.into_iter().collect())
}

impl LoweringContext<'_> {
    pub(super) fn within<T>(&mut self, budget: Budget, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.budget, budget);
        let result = lower(self);
        self.budget = outer;
        result
    }

    /// An expression that stands for `tokens`, which cannot be lowered. It lists the variables that
    /// they mention, because the real code might decide those variables' types.
    pub(super) fn error_expr(&self, error: DeferredError, tokens: TokenStream) -> ExprKind {
        let mut mentioned = Vec::new();
        any_ident(tokens, &mut |ident, _| {
            mentioned.extend(self.variable(ident));
            false
        });
        ExprKind::Error(error, mentioned)
    }

    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> ExprId {
        let call = MacroCall::from(call);
        let target = self.map.resolve_macro(&self.scope, &call.path);
        let lowered = match target {
            MacroRes::Def(def) => (self.map.expand(def, &call, &self.scope, &self.budget))
                .and_then(|e| self.expansion(e)),
            MacroRes::BuiltIn(name) => self.built_in(name, &call),
            MacroRes::Unavailable(error) => Err(error),
        };
        lowered.unwrap_or_else(|error| {
            let span = self.map.call_span(&call);
            if !matches!(target, MacroRes::BuiltIn(_)) {
                self.map.note_unexpanded(&self.scope, span, error);
            }
            self.add(self.error_expr(error, call.input), self.pos(span))
        })
    }

    fn expansion(&mut self, (tokens, budget): Expansion) -> Result<ExprId, DeferredError> {
        let expr = parse_expansion(tokens)?;
        Ok(self.within(budget, |this| this.expr(&expr)))
    }

    fn built_in(&mut self, name: Name, call: &MacroCall) -> Result<ExprId, DeferredError> {
        let span = self.map.call_span(call);
        let (tokens, pos) = (&self.map.files.prepare(call.input.clone()), self.pos(span));

        let number =
            |value: u32| ExprKind::Literal(Literal::Int(value.into()), Some(Name::new("u32")));
        let kind = match name.as_str() {
            "assert" | "assert_eq" | "assert_ne" | "panic" | "todo" | "unimplemented"
            | "unreachable" => {
                return self.panic_macro(name.as_str(), &arguments(tokens)?, span);
            }
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let check = self.built_in(Name::new(&name.as_str()["debug_".len()..]), call)?;
                let is_on = Literal::Bool(self.cfg.holds(quote::quote!(debug_assertions)));
                ExprKind::If(self.literal(is_on, pos), check, None, STD_EDITION)
            }
            "matches" => {
                let parser = |input: ParseStream| {
                    let (value, _) = (input.parse::<syn::Expr>()?, input.parse::<Token![,]>()?);
                    let mut pattern = Vec::from_iter(input.parse::<TokenStream>()?);
                    pattern.pop_if(|last| is_punct(Some(last), ','));
                    Ok(quote_spanned!(span=> match (#value) { #(#pattern)* => true, _ => false }))
                };
                return self.expansion((parser.parse2(tokens.clone())?, self.budget.clone()));
            }
            "addr_of" | "addr_of_mut" => {
                let mutability = match name.as_str() {
                    "addr_of" => Mutability::Shared,
                    _ => Mutability::Mut,
                };
                let place = self.expr(&syn::parse2(tokens.clone())?);
                ExprKind::Borrow(Pointer::Raw, mutability, place)
            }
            "offset_of" => self.offset_of(tokens)?,
            "cfg" => ExprKind::Literal(Literal::Bool(self.cfg.holds(tokens.clone())), None),
            "asm" => return self.expansion((self.empty_asm(tokens)?, self.budget.clone())),
            "is_x86_feature_detected" | "is_aarch64_feature_detected" => {
                self.feature_detected(tokens)?
            }
            "line" => number(pos.line()),
            "column" => number(pos.column()),
            "concat" | "env" | "file" | "include_str" | "module_path" | "stringify" => {
                let text = self.map.macro_text(&self.scope, call, &self.budget)?;
                ExprKind::Literal(Literal::Str(text.into()), None)
            }
            "option_env" => match self.map.variable(&self.scope, call, &self.budget)? {
                Some(value) => {
                    let value = self.literal(Literal::Str(value.into()), pos);
                    return Ok(self.call_core("option::Option::Some", vec![value], pos));
                }
                None => ExprKind::Path(PathRef::Core("macros::UNSET_VARIABLE")),
            },
            "include_bytes" => {
                let bytes = self.map.included_bytes(&self.scope, call, &self.budget)?;
                ExprKind::Literal(Literal::Bytes(bytes.into()), None)
            }
            "compile_error" => return Err(DeferredError::invalid("`compile_error!` is reached")),
            "thread_local" => return Err(thread_local_error()),
            "include" => {
                return self.expansion(self.map.include(&self.scope, call, &self.budget)?);
            }
            "try" => {
                let arguments = arguments(tokens)?;
                let operand = self.expr(arguments.first().ok_or_else(|| unexpandable(name))?);
                return Ok(self.try_macro(operand, pos));
            }
            "print" | "println" | "eprint" | "eprintln" => {
                let formatted = self.line(name, &arguments(tokens)?, pos)?;
                let stream = match name.as_str() {
                    "print" | "println" => Stream::Output,
                    _ => Stream::Error,
                };
                // It is a statement in std's macro, so its temporaries end with it.
                let print = self.message(Destination::Print(stream), formatted, pos);
                return Ok(self.sequence(vec![Statement::Semi(print)], pos));
            }
            "format" => {
                let error = DeferredError::host_only(
                    "`format!` allocates on the heap, which a kernel does not have",
                );
                let formatted = self.formatted(&arguments(tokens)?, pos);
                ExprKind::Format(error, formatted.map_err(|_| error)?.args)
            }
            "vec" => {
                return Err(DeferredError::device(
                    "`vec!` allocates on the heap, which a kernel does not have",
                    "use an array, or pass a buffer from the host",
                ));
            }
            "format_args" => {
                let formatted = self.formatted(&arguments(tokens)?, pos)?;
                return Ok(self.arguments_value(formatted, pos));
            }
            "write" | "writeln" => {
                let [writer, rest @ ..] = &arguments(tokens)?[..] else {
                    return Err(DeferredError::invalid("a writer is missing"));
                };
                let (writer, formatted) = (self.expr(writer), self.line(name, rest, pos)?);
                ExprKind::Method {
                    method: self.ast(Ident::new("write_fmt", span).into()),
                    name_pos: pos,
                    args: vec![writer, self.arguments_value(formatted, pos)],
                }
            }
            _ => return Err(unexpandable(name)),
        };
        Ok(self.add(kind, pos))
    }

    fn offset_of(&self, tokens: &TokenStream) -> Result<ExprKind, DeferredError> {
        let parser = |input: ParseStream| {
            let (ty, _) = (input.parse::<syn::Type>()?, input.parse::<Token![,]>()?);
            Ok((ty, input.parse::<TokenStream>()?))
        };
        let (ty, path) = parser.parse2(tokens.clone())?;
        let path = String::from_iter(ungrouped(path).iter().map(|it| unmarked(&it.to_string())));
        let names = path.trim_end_matches(',').split('.');
        let names = names.map(|name| Name::new(name.trim_start_matches("r#")));
        Ok(ExprKind::OffsetOf(self.ast(ty), names.collect()))
    }

    /// Lowers the arguments of a macro such as `print!`, and appends the newline of one such as
    /// `println!`.
    fn line(
        &mut self,
        name: Name,
        arguments: &[syn::Expr],
        pos: Pos,
    ) -> Result<FormatArgs, DeferredError> {
        let is_line = name.as_str().ends_with("ln");
        let end = if is_line { "\n" } else { "" };
        Ok(self.formatted(arguments, pos)?.then(FormatArgs::text(end)))
    }
}
