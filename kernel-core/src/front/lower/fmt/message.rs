//! Splits a message into a format string for the host, and scalars and strings from the device.
//!
//! Tuples, arrays, types with a derived `Debug` and types whose impl has a [trace](super::trace)
//! are taken apart. For example, `"{:?}"` of `Point { x, y }` becomes
//! `"Point {{ x: {0:?}, y: {1:?} }}"` with the two fields as its arguments. An enum becomes a
//! branch with one message for each variant.
//!
//! A print formats any other value on the device. A panic shows a placeholder for it instead,
//! because the formatting code would slow the kernel down even if it never ran.

use super::on_device::FormatArg;
use super::report::Record;
use super::trace::{Step, Trace};
use crate::abi::{PANIC_ARGS_OFFSET, PANIC_RECORD_BYTES, recorded_size};
use crate::front::hir::{Destination, Stream};
use crate::front::infer::ExprId;
use crate::front::lower::{Builder, Lowered, Place, align_at};
use crate::front::names::{CrateId, DefId, VariantShape};
use crate::front::syntax::derive;
use crate::front::syntax::format::{Count, Part, Spec, Style};
use crate::front::types::{Head, TraitRef, Ty, intern_args};
use crate::ir::{Message, MessageArg, Op, Operand, Sign, Type};

/// The most messages that one message may become by branching on the variants of enums.
const VARIANT_MESSAGES: usize = 64;
/// A longer array is not taken apart.
const SHOWN_ELEMENTS: u64 = 32;
/// The most values in one message. This also ends the recursion through a cyclic value.
const SHOWN_VALUES: usize = 256;

#[derive(Clone)]
enum Piece {
    Text(String),
    Value(FormatArg),
    /// A value that cannot be taken apart.
    Opaque(FormatArg),
}

/// How each variant of an ADT is taken apart.
enum Variants {
    Derived(DefId),
    Traced(Vec<Option<Trace>>),
}

/// A message that is being built.
#[derive(Clone)]
struct Draft {
    /// The stream of a print, or `None` for a panic.
    stream: Option<Stream>,
    /// Whether this record is the last of its print.
    end: Record,
    message: Message,
    operands: Vec<Operand>,
    /// The pieces that are still to be added, last first.
    rest: Vec<Piece>,
    /// The value of each argument that is a width or a precision.
    counts: Vec<Option<Operand>>,
    /// How many messages it may still become.
    branches: usize,
    /// How many values it has shown so far.
    shown: usize,
}

impl Draft {
    fn prepend(&mut self, pieces: Vec<Piece>) {
        self.rest.extend(pieces.into_iter().rev());
    }

    /// Takes out the format string and operands so far.
    fn take(&mut self) -> (Message, Vec<Operand>) {
        let message = std::mem::take(&mut self.message);
        (message, std::mem::take(&mut self.operands))
    }

    /// Whether a value that is still to come may have many parts.
    fn has_compound_left(&self) -> bool {
        self.rest.iter().any(|piece| match piece {
            Piece::Text(_) => false,
            Piece::Value(shown) | Piece::Opaque(shown) => !shown.place.ty.is_primitive(),
        })
    }

    /// Whether the panic record can hold one more value, with a width and a precision.
    fn has_room(&self, arg: MessageArg) -> bool {
        let args = self.message.args.iter().copied().chain([arg, COUNT, COUNT]);
        PANIC_ARGS_OFFSET + args.map(recorded_size).sum::<u64>() <= PANIC_RECORD_BYTES
    }
}

/// The type in which a width or a precision is recorded. The host reads it as a `usize`.
const COUNT: MessageArg = MessageArg::Unsigned(Type::I64);

fn new_line(indent: usize) -> String {
    format!("\n{}", "    ".repeat(indent))
}

/// Returns the pieces of `whole` as `Debug` lays them out: its labelled `items`, between `open` and
/// `close`.
fn list(whole: &FormatArg, open: &str, items: Vec<(String, Place)>, close: &str) -> Vec<Piece> {
    let is_pretty = whole.spec.is_alternate && !items.is_empty();
    let (first, between, last) = match is_pretty {
        true => {
            let inner = new_line(whole.indent + 1);
            let last = format!(",{}", new_line(whole.indent));
            (inner.clone(), format!(",{inner}"), last)
        }
        false => {
            let space = if close == "}" { " " } else { "" };
            let is_one_tuple = open == "(" && items.len() == 1;
            let last = if is_one_tuple { "," } else { space };
            (space.to_owned(), ", ".to_owned(), last.to_owned())
        }
    };
    let mut pieces = vec![Piece::Text(format!("{open}{first}"))];
    for (at, (label, place)) in items.into_iter().enumerate() {
        let separator = if at > 0 { &between } else { "" };
        pieces.push(Piece::Text(format!("{separator}{label}")));
        let indent = whole.indent + usize::from(is_pretty);
        pieces.push(Piece::Value(FormatArg::new(place, whole.spec, indent)));
    }
    pieces.push(Piece::Text(format!("{last}{close}")));
    pieces
}

impl Builder<'_, '_> {
    pub fn message(&mut self, to: Destination, parts: &[Part], args: &[ExprId]) -> Lowered<()> {
        let values = self.values(args)?;
        let (mut rest, mut counts) = (Vec::new(), vec![None; args.len()]);
        for part in parts.iter().rev() {
            let (index, spec) = match *part {
                Part::Text(ref text) => {
                    rest.push(Piece::Text(text.clone()));
                    continue;
                }
                Part::Value(index, spec) => (index, spec),
            };
            let referent = |this: &mut Self, index: usize| {
                let reference = this.ty(args[index]);
                this.pointee(&values[index], reference.pointee().unwrap_or(reference))
            };
            for (_, count) in spec.counts() {
                if let Count::Argument(index) = count {
                    let address = referent(self, index)?.address;
                    counts[index] = Some(self.call_lang("fmt::template::count", &[address])?);
                }
            }
            let place = referent(self, index)?;
            let is_text = (place.ty.pointee()).is_some_and(|text| text.head() == Head::Str);
            rest.push(match to {
                Destination::Payload if !is_text => Piece::Text("Box<dyn Any>".to_owned()),
                _ => Piece::Value(FormatArg::new(place, spec, 0)),
            });
        }
        self.finish_message(&mut Draft {
            stream: match to {
                Destination::Print(stream) => Some(stream),
                Destination::Panic | Destination::Payload => None,
            },
            end: Record::Last,
            message: Message::default(),
            operands: Vec::new(),
            rest,
            counts,
            branches: VARIANT_MESSAGES,
            shown: 0,
        })
    }

    /// Adds the remaining pieces to `draft`, and emits the panic or the print.
    fn finish_message(&mut self, draft: &mut Draft) -> Lowered<()> {
        while let Some(piece) = draft.rest.pop() {
            let shown = match piece {
                Piece::Text(text) => {
                    draft.message.template += &text.replace('{', "{{").replace('}', "}}");
                    continue;
                }
                Piece::Value(shown) => shown,
                Piece::Opaque(shown) => {
                    self.show_opaque(&shown, draft)?;
                    continue;
                }
            };
            draft.shown += 1;
            let count = shown.place.layout.variants.len();
            let may_branch = count <= draft.branches && draft.shown < SHOWN_VALUES;
            match may_branch.then(|| self.variants(&shown, draft)).flatten() {
                // Each variant would get its own copy of the code for the rest of the message. A
                // print avoids that by continuing in another record.
                Some(variants)
                    if let Some(stream) = draft.stream
                        && count > 1
                        && draft.has_compound_left() =>
                {
                    self.flush(stream, draft)?;
                    let rest = std::mem::take(&mut draft.rest);
                    let end = std::mem::replace(&mut draft.end, Record::Continued);
                    draft.shown = self.finish_each_variant(&shown, &variants, draft);
                    (draft.rest, draft.end) = (rest, end);
                }
                Some(variants) => {
                    draft.shown = self.finish_each_variant(&shown, &variants, draft);
                    if draft.stream.is_none() {
                        self.perform(Op::Unreachable);
                    }
                    return Ok(());
                }
                None => self.show(shown, draft)?,
            }
        }
        let (message, operands) = draft.take();
        match draft.stream {
            None => self.panic("panic", message, operands),
            Some(stream) => self.print(stream, draft.end, message, &operands)?,
        }
        Ok(())
    }

    /// Finishes a copy of `draft` for each variant of `shown`, and returns the most values that any
    /// copy has shown.
    fn finish_each_variant(
        &mut self,
        shown: &FormatArg,
        variants: &Variants,
        draft: &Draft,
    ) -> usize {
        let mut most = draft.shown;
        self.for_each_variant(&shown.place, |this, variant| {
            let mut draft = draft.clone();
            draft.branches /= shown.place.layout.variants.len();
            let pieces = match variants {
                Variants::Derived(adt) => this.derived_pieces(shown, *adt, variant),
                Variants::Traced(traces) => this.traced_pieces(shown, &traces[variant]),
            };
            let _ = pieces.and_then(|pieces| {
                draft.prepend(pieces);
                this.finish_message(&mut draft)
            });
            most = most.max(draft.shown);
        });
        most
    }

    /// Decides how to take `shown` apart by variant, if that is possible.
    fn variants(&mut self, shown: &FormatArg, draft: &Draft) -> Option<Variants> {
        let (program, FormatArg { place, spec, .. }) = (self.program, shown);
        let Head::Adt(adt) = place.ty.head() else {
            return None;
        };
        let is_derived = || {
            let (def, args) = (program.core("fmt::Debug"), intern_args(&[place.ty]));
            let item = program.impl_for(TraitRef { def, args });
            item.is_some_and(|item| derive::is_built_in(&program.def(item).attrs))
        };
        if spec.style.is_debug() && is_derived() {
            return Some(Variants::Derived(adt));
        }
        // Panics in dependencies are not traced. There are many that no kernel reaches, and they
        // would slow the build.
        let is_wanted = draft.stream.is_some() || !program.def(self.owner).krate.is_dependency();
        let can_run = place.metadata.is_none()
            && !spec.has_dynamic_count()
            && self.module.intercepted.is_none()
            && !self.module.is_constant;
        if !is_wanted || !can_run || program.def(adt).has_library_attr("shown_as_field") {
            return None;
        }
        let variants = 0..place.layout.variants.len();
        let traces = Vec::from_iter(variants.map(|variant| self.module.trace(shown, variant)));
        traces
            .iter()
            .any(Option::is_some)
            .then_some(Variants::Traced(traces))
    }

    fn traced_pieces(&mut self, shown: &FormatArg, trace: &Option<Trace>) -> Lowered<Vec<Piece>> {
        let Some(steps) = trace else {
            return Ok(vec![Piece::Opaque(shown.clone())]);
        };
        let piece = |step: &Step| match *step {
            Step::Text(ref text) => Ok(Piece::Text(text.clone())),
            Step::Field {
                offset,
                ty,
                spec,
                indent,
            } => {
                let address = self.byte_offset(shown.place.address, offset);
                let mut place = self.place_at(address, None, ty)?;
                place.align = place.align.min(align_at(shown.place.align, offset));
                Ok(Piece::Value(FormatArg::new(place, spec, indent)))
            }
        };
        steps.iter().map(piece).collect()
    }

    fn derived_pieces(
        &mut self,
        shown: &FormatArg,
        adt: DefId,
        index: usize,
    ) -> Lowered<Vec<Piece>> {
        let (id, variant) = self.program.variant(adt, index);
        let (name, mut fields) = (self.program.def(id).name, Vec::new());
        for (at, field) in variant.fields.iter().enumerate() {
            let label = match variant.shape {
                VariantShape::Named => format!("{}: ", field.name),
                _ => String::new(),
            };
            fields.push((label, self.field(&shown.place, index, at)?));
        }
        Ok(match variant.shape {
            _ if fields.is_empty() => vec![Piece::Text(name.to_string())],
            VariantShape::Named => list(shown, &format!("{name} {{"), fields, "}"),
            _ => list(shown, &format!("{name}("), fields, ")"),
        })
    }

    /// Adds a value that is not taken apart by variant.
    fn show(&mut self, shown: FormatArg, draft: &mut Draft) -> Lowered<()> {
        let FormatArg { place, spec, .. } = &shown;
        let items = |this: &mut Self, count: usize| {
            let item = |at| Ok((String::new(), this.field(place, 0, at)?));
            (0..count).map(item).collect::<Lowered<Vec<_>>>()
        };
        let inner = |place| vec![Piece::Value(FormatArg { place, ..shown })];
        let arg = match place.ty.head() {
            Head::Bool => MessageArg::Bool,
            Head::Char => MessageArg::Char,
            Head::Float(repr) => MessageArg::Float(repr),
            Head::Int(int) if int.sign == Sign::Signed => MessageArg::Signed(int.repr),
            Head::Int(int) => MessageArg::Unsigned(int.repr),
            Head::Str => MessageArg::Str,
            Head::Tuple if place.ty == Ty::unit() && spec.counts().next().is_some() => {
                let (text, style) = (self.text("()"), Style::Display);
                let place = self.pointee(&text, Head::Str.into())?;
                let text = FormatArg::new(place, Spec { style, ..*spec }, shown.indent);
                return self.show(text, draft);
            }
            head => {
                let pieces = match (head, place.ty.array_length()) {
                    (Head::Adt(adt), _)
                        if self.program.def(adt).has_library_attr("shown_as_field") =>
                    {
                        inner(self.field(place, 0, 0)?)
                    }
                    (Head::Tuple, _) => list(&shown, "(", items(self, place.ty.args().len())?, ")"),
                    (_, Some(length @ ..=SHOWN_ELEMENTS)) => {
                        list(&shown, "[", items(self, length as usize)?, "]")
                    }
                    (Head::Ref(_), _) if spec.style != Style::Pointer => inner(self.deref(place)?),
                    _ => vec![Piece::Opaque(shown)],
                };
                draft.prepend(pieces);
                return Ok(());
            }
        };
        // The value may contain line breaks, and the host would not indent the lines after them.
        let is_unescaped =
            matches!(arg, MessageArg::Str | MessageArg::Char) && !spec.style.is_debug();
        if shown.indent > 0 && (is_unescaped || spec.fill == Some('\n')) {
            return self.show_opaque(&shown, draft);
        }
        let value = match arg {
            MessageArg::Str => place.pointer(),
            _ => self.load(place),
        };
        self.record_value(arg, value.operands(), *spec, draft)
    }

    /// Adds a value for the host to format.
    fn record_value(
        &mut self,
        arg: MessageArg,
        value: &[Operand],
        spec: Spec,
        draft: &mut Draft,
    ) -> Lowered<()> {
        if !draft.has_room(arg) {
            let Some(stream) = draft.stream else {
                draft.rest = vec![Piece::Text("..".to_owned())];
                return Ok(());
            };
            self.flush(stream, draft)?;
        }
        let index = draft.message.args.len();
        draft.message.args.push(arg);
        draft.operands.extend(value);
        let spec = spec.renumbered(|argument| {
            let count = draft.counts[argument];
            (draft.operands)
                .extend(count.map(|count| self.resize(count, Sign::Unsigned, Type::I64)));
            draft.message.args.push(COUNT);
            draft.message.args.len() - 1
        });
        draft.message.template += &spec.placeholder(index);
        Ok(())
    }

    /// Prints the message so far as a record of its own.
    fn flush(&mut self, stream: Stream, draft: &mut Draft) -> Lowered<()> {
        self.module.splits_prints = true;
        let (message, operands) = draft.take();
        if message.template.is_empty() {
            return Ok(());
        }
        self.print(stream, Record::Continued, message, &operands)
    }

    /// Adds a value that only its own impl can format.
    fn show_opaque(&mut self, shown: &FormatArg, draft: &mut Draft) -> Lowered<()> {
        let (program, ty) = (self.program, shown.place.ty);
        if let Some(stream) = draft.stream {
            // A formatter indents a line only once there is text for it.
            let (text, line) = (&mut draft.message.template, new_line(shown.indent));
            let starts_line = text.ends_with(&line);
            text.truncate(text.len() - if starts_line { line.len() - 1 } else { 0 });
            self.flush(stream, draft)?;
            let writer = Head::Adt(program.runtime("lang::Output")).into();
            let operands = [
                self.record_tag(stream, Record::Text)?,
                Operand::bool(starts_line),
            ];
            let leading = (vec![writer], operands.map(Into::into).into());
            let print = program.core("fmt::template::print");
            return self
                .call_formatting(print, leading, shown, &draft.counts)
                .map(drop);
        }
        // The name of such a type would say nothing, and by using it the kernel has already chosen
        // to format at run time.
        let is_erased =
            ty.head() == Head::Dyn || ty.head() == Head::Adt(program.core("fmt::Arguments"));
        if is_erased && program.def(self.owner).krate == CrateId::LOCAL {
            let abridge = program.core("fmt::template::abridge");
            let (buffer, ty) =
                self.call_formatting(abridge, Default::default(), shown, &draft.counts)?;
            let buffer = self.materialize(buffer, ty)?;
            let (len, bytes) = (self.field(&buffer, 0, 0)?, self.field(&buffer, 0, 1)?);
            let text = [bytes.address, self.load(&len).scalar()];
            return self.record_value(MessageArg::Str, &text, Spec::default(), draft);
        }
        draft.rest.push(Piece::Text(match ty.head() {
            Head::Array | Head::Slice => "[..]".to_owned(),
            _ => format!("<{}>", program.show(ty)),
        }));
        Ok(())
    }
}
