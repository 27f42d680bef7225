//! Macros in expressions, and those that std provides.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::Token;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;

use super::format::Formatted;
use super::*;
use crate::front::intern::Name;
use crate::front::names::{Call, MacroTarget, thread_local_error, unexpandable};
use crate::front::syntax::format::Style;
use crate::front::syntax::hygiene::unmarked;
use crate::front::syntax::print::source_text;
use crate::front::syntax::tokens::{any_ident, ungrouped};

const UNREACHABLE: &str = "internal error: entered unreachable code";

fn message(to: Destination, Formatted { parts, args }: Formatted) -> ExprKind {
    ExprKind::Message(to, parts, args)
}

/// The output of a macro that is called as an expression. rustc ignores a final semicolon.
pub(super) fn parse_expansion(tokens: TokenStream) -> syn::Result<syn::Expr> {
    let parser = |input: ParseStream| Ok((input.parse()?, input.parse::<Option<Token![;]>>()?));
    parser.parse2(tokens).map(|(expr, _)| expr)
}

fn arguments(tokens: &TokenStream) -> Result<Vec<syn::Expr>, DeferredError> {
    Ok(Punctuated::<_, Token![,]>::parse_terminated
        .parse2(tokens.clone())?
        .into_iter()
        .collect())
}

impl Lowerer<'_> {
    pub(super) fn within<T>(&mut self, budget: Budget, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.budget, budget);
        let result = lower(self);
        self.budget = outer;
        result
    }

    /// Stands for `tokens`, which cannot be typed and so may decide the types of their variables.
    pub(super) fn opaque(&self, error: DeferredError, tokens: TokenStream) -> ExprKind {
        let mut mentioned = Vec::new();
        any_ident(tokens, &mut |ident, _| {
            mentioned.extend(self.variable(ident));
            false
        });
        ExprKind::Error(error, mentioned)
    }

    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> ExprId {
        let call = Call::from(call);
        let target = self.map.resolve_macro(&self.scope, &call.path);
        let lowered = match target {
            MacroTarget::Defined(def) => (self.map.expand(def, &call, &self.scope, &self.budget))
                .and_then(|e| self.expansion(e)),
            MacroTarget::BuiltIn(name) => self.built_in(name, &call),
            MacroTarget::Unseen(error) => Err(error),
        };
        lowered.unwrap_or_else(|error| {
            if !matches!(target, MacroTarget::BuiltIn(_)) {
                self.map
                    .note_unexpanded(&self.scope, self.map.call_span(&call), error);
            }
            let pos = self.pos(self.map.call_span(&call));
            self.add(self.opaque(error, call.input), pos)
        })
    }

    fn expansion(
        &mut self,
        (tokens, budget): (TokenStream, Budget),
    ) -> Result<ExprId, DeferredError> {
        let expr = parse_expansion(tokens)?;
        Ok(self.within(budget, |this| this.expr(&expr)))
    }

    fn built_in(&mut self, name: Name, call: &Call) -> Result<ExprId, DeferredError> {
        let span = self.map.call_span(call);
        let (tokens, pos) = (&self.map.files.prepare(call.input.clone()), self.pos(span));
        let edition = self.map.files.edition(span);
        let number =
            |value: usize| ExprKind::Literal(Literal::Int(value as u128), Some(Name::new("u32")));
        let kind = match name.as_str() {
            "panic" => self.panic(&arguments(tokens)?, "explicit panic", edition, pos)?,
            "unreachable" | "todo" | "unimplemented" => {
                let arguments = arguments(tokens)?;
                let (text, reason) = match (name.as_str(), &arguments[..]) {
                    ("unreachable", [value]) if edition < Edition::E2021 => {
                        (UNREACHABLE, self.lone(value))
                    }
                    ("unreachable", _) => (UNREACHABLE, self.formatted(&arguments, pos)?),
                    ("todo", _) => ("not yet implemented", self.formatted(&arguments, pos)?),
                    _ => ("not implemented", self.formatted(&arguments, pos)?),
                };
                let colon = if arguments.is_empty() { "" } else { ": " };
                message(
                    Destination::Panic,
                    Formatted::text(format!("{text}{colon}")).then(reason),
                )
            }
            "assert" => self.assertion(&arguments(tokens)?, edition, pos)?,
            "assert_eq" => self.comparison(BinaryOp::Eq, &arguments(tokens)?, pos)?,
            "assert_ne" => self.comparison(BinaryOp::Ne, &arguments(tokens)?, pos)?,
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let check = self.built_in(Name::new(&name.as_str()["debug_".len()..]), call)?;
                let is_on = Literal::Bool(self.cfg.holds(quote::quote!(debug_assertions)));
                ExprKind::If(
                    self.add(ExprKind::Literal(is_on, None), pos),
                    check,
                    None,
                    STD_EDITION,
                )
            }
            "matches" => {
                let parser = |input: ParseStream| {
                    let (value, _) = (input.parse::<syn::Expr>()?, input.parse::<Token![,]>()?);
                    let mut pattern: Vec<TokenTree> =
                        input.parse::<TokenStream>()?.into_iter().collect();
                    pattern
                        .pop_if(|last| matches!(last, TokenTree::Punct(p) if p.as_char() == ','));
                    Ok(quote_spanned!(span=> match (#value) { #(#pattern)* => true, _ => false }))
                };
                return self.expansion((parser.parse2(tokens.clone())?, self.budget.clone()));
            }
            "addr_of" | "addr_of_mut" => {
                let mutability = if name == "addr_of" {
                    Mutability::Shared
                } else {
                    Mutability::Mut
                };
                ExprKind::Borrow(
                    Pointer::Raw,
                    mutability,
                    self.expr(&syn::parse2(tokens.clone())?),
                )
            }
            "offset_of" => self.offset_of(tokens)?,
            "cfg" => ExprKind::Literal(Literal::Bool(self.cfg.holds(tokens.clone())), None),
            "asm" => return self.expansion((self.empty_asm(tokens)?, self.budget.clone())),
            "is_x86_feature_detected" | "is_aarch64_feature_detected" => {
                self.feature_detected(tokens)?
            }
            "line" => number(pos.line() as usize),
            "column" => number(pos.column() as usize),
            "concat" | "env" | "file" | "include_str" | "module_path" | "stringify" => {
                let text = self.map.macro_text(&self.scope, call, &self.budget)?;
                ExprKind::Literal(Literal::Str(text.into()), None)
            }
            "option_env" => match self.map.variable(&self.scope, call, &self.budget)? {
                Some(value) => {
                    let some = ExprKind::Path(PathRef::Core("option::Option::Some"));
                    let value = ExprKind::Literal(Literal::Str(value.into()), None);
                    ExprKind::Call(self.add(some, pos), vec![self.add(value, pos)])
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
                let operand = self.expr(
                    arguments(tokens)?
                        .first()
                        .ok_or_else(|| unexpandable(name))?,
                );
                return Ok(self.try_macro(operand, pos));
            }
            "print" | "println" | "eprint" | "eprintln" => {
                let formatted = self.line(name, &arguments(tokens)?, pos)?;
                let stream = if name.as_str().starts_with('e') {
                    Stream::Error
                } else {
                    Stream::Output
                };
                // It is a statement in std's macro, so its temporaries end with it.
                let print = self.add(message(Destination::Print(stream), formatted), pos);
                return Ok(self.sequence(vec![Statement::Semi(print)], pos));
            }
            "format" => {
                let error = DeferredError::host_only(
                    "`format!` allocates on the heap, which a kernel does not have",
                );
                ExprKind::Format(
                    error,
                    self.formatted(&arguments(tokens)?, pos)
                        .map_err(|_| error)?
                        .args,
                )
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
                    method: self.written(&Ident::new("write_fmt", span).into()),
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
        let path: String = ungrouped(path)
            .iter()
            .map(|token| unmarked(&token.to_string()))
            .collect();
        let names = path
            .trim_end_matches(',')
            .split('.')
            .map(|name| Name::new(name.trim_start_matches("r#")));
        Ok(ExprKind::OffsetOf(self.written(&ty), names.collect()))
    }

    /// The lone argument of a macro that, before 2021, does not take it for a format string.
    fn lone(&mut self, argument: &syn::Expr) -> Formatted {
        let value = self.expr(argument);
        match &self.tree.exprs[value].kind {
            ExprKind::Literal(Literal::Str(text), _) => Formatted::text(&**text),
            _ => Formatted::value(self.borrow(value), Style::Display),
        }
    }

    /// The arguments of a macro such as `print!`, or `println!` with its newline.
    fn line(
        &mut self,
        name: Name,
        arguments: &[syn::Expr],
        pos: Pos,
    ) -> Result<Formatted, DeferredError> {
        let end = if name.as_str().ends_with("ln") {
            "\n"
        } else {
            ""
        };
        Ok(self.formatted(arguments, pos)?.then(Formatted::text(end)))
    }

    /// `panic!(arguments)`, where none stand for `default`.
    fn panic(
        &mut self,
        arguments: &[syn::Expr],
        default: &str,
        edition: Edition,
        pos: Pos,
    ) -> Result<ExprKind, DeferredError> {
        Ok(match arguments {
            [] => message(Destination::Panic, Formatted::text(default)),
            [payload] if edition < Edition::E2021 => {
                message(Destination::Payload, self.lone(payload))
            }
            _ => message(Destination::Panic, self.formatted(arguments, pos)?),
        })
    }

    fn unless(&mut self, condition: ExprId, panic: ExprKind, pos: Pos) -> ExprKind {
        let failed = self.add(ExprKind::Unary(UnaryOp::Not, condition), pos);
        ExprKind::If(failed, self.add(panic, pos), None, STD_EDITION)
    }

    fn assertion(
        &mut self,
        arguments: &[syn::Expr],
        edition: Edition,
        pos: Pos,
    ) -> Result<ExprKind, DeferredError> {
        let [condition, message @ ..] = arguments else {
            return Err(DeferredError::invalid("a condition is missing"));
        };
        let default = format!(
            "assertion failed: {}",
            source_text(condition.to_token_stream())
        );
        let (condition, panic) = (
            self.expr(condition),
            self.panic(message, &default, edition, pos)?,
        );
        Ok(self.unless(condition, panic, pos))
    }

    /// `match (&left, &right) { (l, r) => if !(*l == *r) { panic!(..) } }`
    fn comparison(
        &mut self,
        op: BinaryOp,
        arguments: &[syn::Expr],
        pos: Pos,
    ) -> Result<ExprKind, DeferredError> {
        let [left, right, reason @ ..] = arguments else {
            return Err(DeferredError::invalid("two values are needed"));
        };
        let values = [left, right]
            .map(|side| self.expr(side))
            .map(|side| self.borrow(side));
        let sides = [(); 2].map(|()| self.temporary(pos));
        let (symbol, colon) = (
            if op == BinaryOp::Eq { "==" } else { "!=" },
            if reason.is_empty() { "" } else { ": " },
        );
        let mut failure = Formatted::text(format!("assertion `left {symbol} right` failed{colon}"))
            .then(self.formatted(reason, pos)?);
        for (label, (_, local)) in ["\n  left: ", "\n right: "].into_iter().zip(sides) {
            let side = Formatted::value(self.add(ExprKind::Local(local), pos), Style::Debug);
            failure = failure.then(Formatted::text(label)).then(side);
        }
        let [left, right] = sides.map(|(_, local)| {
            let reference = self.add(ExprKind::Local(local), pos);
            self.add(ExprKind::Deref(reference), pos)
        });
        let holds = self.add(ExprKind::Binary(op, left, right), pos);
        let check = self.unless(holds, message(Destination::Panic, failure), pos);
        let pat = PatKind::Tuple(PatList {
            items: sides.map(|(pat, _)| pat).into(),
            rest: None,
        });
        let arm = Arm {
            pat: self.add_pat(pat, pos),
            guard: None,
            body: self.add(check, pos),
        };
        Ok(ExprKind::Match(
            self.add(ExprKind::Tuple(values.into()), pos),
            vec![arm],
        ))
    }
}
