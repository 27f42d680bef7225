//! Lowers format strings with their arguments, and `format_args!`.
//!
//! This mirrors `rustc_builtin_macros::format` and `rustc_ast_lowering::format`. rustc builds an
//! array of function pointers. Here the pieces form a nested tuple, so that each is formatted by a
//! direct call.

use proc_macro2::Ident;

use super::*;
use crate::front::syntax::format::{self, Argument, Count, Part, Spec, Style};
use crate::front::syntax::hygiene::{SyntaxContext, name_of, split_text};
use crate::front::syntax::tokens::ungrouped;

/// A format string, and references to its arguments.
#[derive(Clone, Default)]
pub(super) struct FormatArgs {
    pub parts: Vec<Part>,
    pub args: Vec<ExprId>,
}

impl FormatArgs {
    pub(super) fn text(text: impl Into<String>) -> FormatArgs {
        FormatArgs {
            parts: vec![Part::Text(text.into())],
            args: Vec::new(),
        }
    }

    pub(super) fn value(reference: ExprId, style: Style) -> FormatArgs {
        FormatArgs {
            parts: vec![Part::Value(0, style.into())],
            args: vec![reference],
        }
    }

    /// Appends a part, and maps the indices of its arguments through `index`.
    fn push(&mut self, part: Part, index: impl Fn(usize) -> usize) {
        match (part, self.parts.last_mut()) {
            (Part::Text(text), Some(Part::Text(last))) => last.push_str(&text),
            (Part::Text(text), _) if text.is_empty() => {}
            (Part::Value(at, spec), _) => {
                (self.parts).push(Part::Value(index(at), spec.renumbered(index)))
            }
            (text, _) => self.parts.push(text),
        }
    }

    pub(super) fn then(mut self, next: FormatArgs) -> FormatArgs {
        let first = self.args.len();
        self.args.extend(next.args);
        for part in next.parts {
            self.push(part, |at| first + at);
        }
        self
    }
}

/// An argument that rustc can inline into the format string. This is observable, through the calls
/// that a writer receives and through `Arguments::as_str`.
enum Inlined {
    Literal(String),
    Nested(FormatArgs),
}

/// Inlines arguments into the format string in the cases where rustc does.
fn flatten(FormatArgs { parts, args }: FormatArgs, inlined: &[Option<Inlined>]) -> FormatArgs {
    let nested = |index: usize| {
        let Some(Some(Inlined::Nested(nested))) = inlined.get(index) else {
            return None;
        };
        let uses = |part: &&Part| matches!(part, Part::Value(at, _) if *at == index);
        (parts.iter().filter(uses).count() == 1).then_some(nested)
    };
    let (mut flat, mut starts) = (FormatArgs::default(), Vec::new());
    for (index, arg) in args.into_iter().enumerate() {
        starts.push(flat.args.len());
        match nested(index) {
            Some(nested) => flat.args.extend(&nested.args),
            None => flat.args.push(arg),
        }
    }
    for part in &parts {
        match *part {
            Part::Value(index, _) if let Some(nested) = nested(index) => {
                for part in &nested.parts {
                    flat.push(part.clone(), |at| starts[index] + at);
                }
            }
            Part::Value(index, spec)
                if spec == Spec::default()
                    && let Some(Some(Inlined::Literal(text))) = inlined.get(index) =>
            {
                flat.push(Part::Text(text.clone()), |at| at)
            }
            _ => flat.push(part.clone(), |at| starts[at]),
        }
    }
    flat
}

/// The greatest value that an integer literal with this suffix can have.
fn greatest(suffix: Option<Name>) -> u128 {
    let (sign, bits) = suffix.map_or("i32", Name::as_str).split_at(1);
    u128::MAX >> (128 - bits.parse().unwrap_or(64) + u32::from(sign == "i"))
}

impl LoweringContext<'_> {
    /// An expression that panics with `formatted`, or prints it.
    pub(super) fn message(&mut self, to: Destination, formatted: FormatArgs, pos: Pos) -> ExprId {
        self.add(ExprKind::Message(to, formatted.parts, formatted.args), pos)
    }

    /// Lowers a format string and its arguments.
    pub(super) fn formatted(
        &mut self,
        arguments: &[syn::Expr],
        pos: Pos,
    ) -> Result<FormatArgs, DeferredError> {
        let Some((template, values)) = arguments.split_first() else {
            return Ok(FormatArgs::default());
        };
        let written = ungrouped(template.to_token_stream());
        let ctxt = written.first().map(|it| split_text(&it.to_string()).1);
        let template = self.map.literal_text(&self.scope, template, &self.budget)?;
        let (mut args, mut names, mut inlined) = (Vec::new(), Vec::new(), Vec::new());
        for value in values {
            let (name, syntax) = match value {
                syn::Expr::Assign(named) => (
                    syn::parse2::<Ident>(named.left.to_token_stream()).ok(),
                    &*named.right,
                ),
                value => (None, value),
            };
            names.push(name.as_ref().map(name_of));
            let value = self.expr(syntax);
            inlined.push(self.inlined(syntax, value));
            args.push(self.borrow(value));
        }
        let parts = format::parse(&template, |argument| match argument {
            Argument::Position(index) => (index < values.len()).then_some(index),
            Argument::Named(name) => {
                let name = Name::new(name);
                if !names.contains(&Some(name)) {
                    let captured = self.captured(name, ctxt.unwrap_or_default(), pos)?;
                    args.push(self.borrow(captured));
                    names.push(Some(name));
                }
                names.iter().position(|&known| known == Some(name))
            }
        });
        let parts =
            parts.ok_or_else(|| DeferredError::invalid("this format string is not valid"))?;
        Ok(flatten(FormatArgs { parts, args }, &inlined))
    }

    /// How an argument can be inlined, if at all. `value` is the lowered form of `syntax`.
    fn inlined(&self, syntax: &syn::Expr, value: ExprId) -> Option<Inlined> {
        use syn::{Expr, Lit};
        match (syntax, &self.tree.exprs[value].kind) {
            (Expr::Group(group), _) => self.inlined(&group.expr, value),
            (Expr::Paren(parens), _) => self.inlined(&parens.expr, value),
            (Expr::Reference(borrow), ExprKind::Borrow(.., inner)) => {
                self.inlined(&borrow.expr, *inner)
            }
            (Expr::Unary(_), _) => None,
            (Expr::Lit(literal), _) if matches!(literal.lit, Lit::Byte(_)) => None,
            (_, ExprKind::Literal(Literal::Str(text), _)) => {
                Some(Inlined::Literal(text.to_string()))
            }
            (_, ExprKind::Literal(Literal::Int(number), suffix))
                if *number <= greatest(*suffix) =>
            {
                Some(Inlined::Literal(number.to_string()))
            }
            _ => self.format_args.get(&value).cloned().map(Inlined::Nested),
        }
    }

    /// The expression for an implicitly captured argument, such as `{name}`.
    fn captured(&mut self, name: Name, ctxt: SyntaxContext, pos: Pos) -> Option<ExprId> {
        // `self` is a keyword, and so is never marked.
        let ctxt = Some(ctxt).filter(|_| name != "self").unwrap_or_default();
        let kind = match self.marked_variable(name, ctxt) {
            Some(local) => ExprKind::Local(local),
            None => ExprKind::Path(self.path(&None, &syn::parse_str(&format!("r#{name}")).ok()?)),
        };
        Some(self.add(kind, pos))
    }

    /// Builds a `fmt::Arguments`, in the form that the device library's `fmt/template.rs`
    /// describes.
    pub(super) fn arguments_value(&mut self, formatted: FormatArgs, pos: Pos) -> ExprId {
        let constant = match &formatted.parts[..] {
            [] => Some(""),
            [Part::Text(text)] => Some(text.as_str()),
            _ => None,
        };
        let (text, pieces) = match constant {
            Some(text) => {
                let [text, piece] = [(); 2].map(|()| self.literal(Literal::Str(text.into()), pos));
                let text = self.call_core("option::Option::Some", vec![text], pos);
                (text, piece)
            }
            None => {
                let text = self.core_path("option::Option::None", pos);
                (text, self.template(&formatted, pos))
            }
        };
        let fields = [("text", text), ("pieces", self.borrow(pieces))];
        let fields = fields.map(|(name, value)| (Name::new(name), value));
        let value = self.core_struct("fmt::Arguments", fields.into(), pos);
        self.format_args.insert(value, formatted);
        value
    }

    fn template(&mut self, FormatArgs { parts, args }: &FormatArgs, pos: Pos) -> ExprId {
        let (items, locals): (Vec<_>, Vec<_>) = args.iter().map(|_| self.temporary(pos)).unzip();
        let pieces = self.pieces(parts, &locals, pos);
        let body = self.call_core("fmt::template::Template", vec![pieces], pos);
        self.match_tuple(args.clone(), items, body, pos)
    }

    /// Builds a balanced tree of pairs, with a leaf for each part. `parts` must not be empty.
    fn pieces(&mut self, parts: &[Part], args: &[LocalId], pos: Pos) -> ExprId {
        match parts {
            [Part::Text(text)] => self.literal(Literal::Str(text.as_str().into()), pos),
            &[Part::Value(index, spec)] => {
                let operands = vec![
                    self.local(args[index], pos),
                    self.core_path(spec.style.method(), pos),
                    self.options(spec, args, pos),
                ];
                self.call_core("fmt::template::placeholder", operands, pos)
            }
            _ => {
                let halves: [_; 2] = parts.split_at(parts.len() / 2).into();
                let halves = halves.map(|half| self.pieces(half, args, pos));
                self.add(ExprKind::Tuple(halves.into()), pos)
            }
        }
    }

    fn options(&mut self, spec: Spec, args: &[LocalId], pos: Pos) -> ExprId {
        let operands = [
            Literal::Char(spec.fill.unwrap_or(' ')),
            Literal::Char(spec.align.unwrap_or(' ')),
            Literal::Int(spec.flags().into()),
        ];
        let operands = operands.map(|operand| self.literal(operand, pos));
        let mut options = self.call_core("fmt::template::options", operands.into(), pos);
        for (setter, count) in spec.counts() {
            let count = match count {
                Count::Literal(count) => self.literal(Literal::Int(count.into()), pos),
                Count::Argument(index) => {
                    let argument = self.local(args[index], pos);
                    self.call_core("fmt::template::count", vec![argument], pos)
                }
            };
            options = self.call_core(setter, vec![options, count], pos);
        }
        options
    }
}
