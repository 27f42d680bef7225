//! Lowers `panic!`, `assert!` and the other macros of std that panic, with the messages that std
//! gives them.
//!
//! This mirrors `assert` and `edition_panic` in `rustc_builtin_macros`, and the macros in
//! `core::macros`.

use super::format::FormatArgs;
use super::*;
use crate::front::syntax::format::Style;
use crate::front::syntax::print::source_text;

/// `text`, then a colon if `arguments` give a reason after it.
fn prefix(text: &str, arguments: &[syn::Expr]) -> FormatArgs {
    let colon = if arguments.is_empty() { "" } else { ": " };
    FormatArgs::text(format!("{text}{colon}"))
}

impl LoweringContext<'_> {
    /// Lowers a call of the std macro `name`, which is one of those that panic.
    pub(super) fn panic_macro(
        &mut self,
        name: &str,
        arguments: &[syn::Expr],
        span: Span,
    ) -> Result<ExprId, DeferredError> {
        let (pos, edition) = (self.pos(span), self.map.files.edition(span));
        let text = match name {
            "panic" => return self.panic(arguments, "explicit panic", span),
            "assert" => return self.assertion(arguments, span),
            "assert_eq" => return self.comparison(BinaryOp::Eq, arguments, pos),
            "assert_ne" => return self.comparison(BinaryOp::Ne, arguments, pos),
            "unreachable" => "internal error: entered unreachable code",
            "todo" => "not yet implemented",
            _ => "not implemented",
        };
        let reason = match arguments {
            [value] if name == "unreachable" && edition < Edition::E2021 => self.payload(value),
            _ => self.formatted(arguments, pos)?,
        };
        Ok(self.message(
            Destination::Panic,
            prefix(text, arguments).then(reason),
            pos,
        ))
    }

    /// The only argument of a macro that, before Rust 2021, does not treat it as a format string.
    fn payload(&mut self, argument: &syn::Expr) -> FormatArgs {
        let value = self.expr(argument);
        match &self.tree.exprs[value].kind {
            ExprKind::Literal(Literal::Str(text), _) => FormatArgs::text(&**text),
            _ => FormatArgs::value(self.borrow(value), Style::Display),
        }
    }

    /// `panic!(arguments)`, with the message `default` if there are no arguments.
    fn panic(
        &mut self,
        arguments: &[syn::Expr],
        default: &str,
        span: Span,
    ) -> Result<ExprId, DeferredError> {
        let (pos, edition) = (self.pos(span), self.map.files.edition(span));
        let (to, formatted) = match arguments {
            [] => (Destination::Panic, FormatArgs::text(default)),
            [payload] if edition < Edition::E2021 => (Destination::Payload, self.payload(payload)),
            _ => (Destination::Panic, self.formatted(arguments, pos)?),
        };
        Ok(self.message(to, formatted, pos))
    }

    /// `if !condition { panic }`
    fn unless(&mut self, condition: ExprId, panic: ExprId, pos: Pos) -> ExprId {
        let failed = self.add(ExprKind::Unary(UnaryOp::Not, condition), pos);
        self.add(ExprKind::If(failed, panic, None, STD_EDITION), pos)
    }

    fn assertion(&mut self, arguments: &[syn::Expr], span: Span) -> Result<ExprId, DeferredError> {
        let [condition, message @ ..] = arguments else {
            return Err(DeferredError::invalid("a condition is missing"));
        };
        let text = source_text(condition.to_token_stream());
        let condition = self.expr(condition);
        let panic = self.panic(message, &format!("assertion failed: {text}"), span)?;
        Ok(self.unless(condition, panic, self.pos(span)))
    }

    /// `match (&left, &right) { (l, r) => if !(*l == *r) { panic!(..) } }`
    fn comparison(
        &mut self,
        op: BinaryOp,
        arguments: &[syn::Expr],
        pos: Pos,
    ) -> Result<ExprId, DeferredError> {
        let [left, right, reason @ ..] = arguments else {
            return Err(DeferredError::invalid("two values are needed"));
        };
        let values = [left, right].map(|side| self.expr(side));
        let values = values.map(|side| self.borrow(side));
        let sides = [(); 2].map(|()| self.temporary(pos));
        let symbol = if op == BinaryOp::Eq { "==" } else { "!=" };
        let mut failure = prefix(&format!("assertion `left {symbol} right` failed"), reason)
            .then(self.formatted(reason, pos)?);
        for (label, (_, local)) in ["\n  left: ", "\n right: "].into_iter().zip(sides) {
            let side = FormatArgs::value(self.local(local, pos), Style::Debug);
            failure = failure.then(FormatArgs::text(label)).then(side);
        }
        let [left, right] = sides.map(|(_, local)| {
            let reference = self.local(local, pos);
            self.add(ExprKind::Deref(reference), pos)
        });
        let holds = self.add(ExprKind::Binary(op, left, right), pos);
        let panic = self.message(Destination::Panic, failure, pos);
        let check = self.unless(holds, panic, pos);
        Ok(self.match_tuple(values.into(), sides.map(|side| side.0).into(), check, pos))
    }
}
