//! The messages of panics and prints: a format string for the host, with scalars and strings from the device.

use super::emit::Lowered;
use super::function::Builder;
use super::place::Place;
use crate::abi::{PANIC_ARGS_OFFSET, PANIC_RECORD_BYTES, recorded_size};
use crate::front::hir::{Destination, MessagePart};
use crate::front::infer::ExprId;
use crate::front::intern::Fault;
use crate::front::names::{DefId, Field, Form};
use crate::front::types::{Head, TraitRef, Ty, intern_args};
use crate::ir::{Message, MessageArg, Op, Operand, Sign};

/// Each variant of an enum in a message is a message of its own; there are at most this many.
const VARIANT_MESSAGES: usize = 64;
/// A longer array shows as `[..]`.
const SHOWN_ELEMENTS: u64 = 32;
/// The most values in one message, which ends a type that refers to itself.
const SHOWN_VALUES: usize = 256;

#[derive(Clone)]
enum Piece {
    Text(String),
    /// A value, and what follows the colon.
    Value(Place, String),
}

/// A message so far, and the pieces still to come, last first.
#[derive(Clone)]
struct Draft {
    to: Destination,
    message: Message,
    operands: Vec<Operand>,
    rest: Vec<Piece>,
    /// The bytes of the panic record that are still free.
    room: u64,
    /// How many messages it may still become.
    branches: usize,
    shown: usize,
}

impl Draft {
    fn prepend(&mut self, pieces: Vec<Piece>) {
        self.rest.extend(pieces.into_iter().rev());
    }
}

/// `open`, the items with commas between, and `close`.
fn list(open: String, items: Vec<(String, Place)>, close: &str, spec: &str) -> Vec<Piece> {
    let item = |(at, (label, place)): (usize, (String, Place))| {
        [
            Piece::Text(format!("{}{label}", if at > 0 { ", " } else { "" })),
            Piece::Value(place, spec.to_owned()),
        ]
    };
    let items = items.into_iter().enumerate().flat_map(item);
    [Piece::Text(open)]
        .into_iter()
        .chain(items)
        .chain([Piece::Text(close.to_owned())])
        .collect()
}

impl Builder<'_, '_> {
    pub(super) fn message(
        &mut self,
        to: Destination,
        parts: &[MessagePart],
        args: &[ExprId],
    ) -> Lowered<()> {
        let values = self.values(args)?;
        let piece = |part: &MessagePart| {
            let (index, spec) = match part {
                MessagePart::Text(text) => return Ok(Piece::Text(text.clone())),
                MessagePart::Value(index, spec) => (*index, spec.clone()),
                MessagePart::Payload(index) => (*index, String::new()),
            };
            let reference = self.ty(args[index]);
            let ty = reference.pointee().unwrap_or(reference);
            let is_text = ty.pointee().is_some_and(|text| text.head() == Head::Str);
            if matches!(part, MessagePart::Payload(_)) && !is_text {
                return Ok(Piece::Text("Box<dyn Any>".to_owned()));
            }
            Ok(Piece::Value(self.pointee(&values[index], ty)?, spec))
        };
        let rest = parts.iter().rev().map(piece).collect::<Lowered<_>>()?;
        let (message, room) = (
            Message {
                template: String::new(),
                args: Vec::new(),
            },
            PANIC_RECORD_BYTES - PANIC_ARGS_OFFSET,
        );
        self.finish_message(Draft {
            to,
            message,
            operands: Vec::new(),
            rest,
            room,
            branches: VARIANT_MESSAGES,
            shown: 0,
        })
    }

    fn finish_message(&mut self, mut draft: Draft) -> Lowered<()> {
        while let Some(piece) = draft.rest.pop() {
            let (place, spec) = match piece {
                Piece::Text(text) => {
                    draft
                        .message
                        .template
                        .push_str(&text.replace('{', "{{").replace('}', "}}"));
                    continue;
                }
                Piece::Value(place, spec) => (place, spec),
            };
            draft.shown += 1;
            let count = place.layout.variants.len();
            match self.derived_debug(place.ty).filter(|_| {
                spec.ends_with('?') && !(spec.contains('#') && draft.to != Destination::Panic)
            }) {
                Some(adt) if count <= draft.branches && draft.shown < SHOWN_VALUES => {
                    draft.branches /= count.max(1);
                    self.for_each_variant(&place, |this, variant| {
                        let mut draft = draft.clone();
                        let _ =
                            this.variant_pieces(&place, adt, variant, &spec)
                                .and_then(|pieces| {
                                    draft.prepend(pieces);
                                    this.finish_message(draft)
                                });
                    });
                    if draft.to == Destination::Panic {
                        self.perform(Op::Unreachable);
                    }
                    return Ok(());
                }
                _ => self.show(&place, &spec, &mut draft)?,
            }
        }
        match draft.to {
            Destination::Panic => self.panic("panic", draft.message, draft.operands),
            Destination::Print(stream) => self.print(stream, draft.message, &draft.operands)?,
        }
        Ok(())
    }

    /// The ADT that `ty` is, if its `Debug` is derived.
    fn derived_debug(&self, ty: Ty) -> Option<DefId> {
        let Head::Adt(adt) = ty.head() else {
            return None;
        };
        let item = self.program.impl_for(TraitRef {
            def: self.program.core("fmt::Debug"),
            args: intern_args(&[ty]),
        })?;
        self.program
            .def(item)
            .attrs
            .has("automatically_derived")
            .then_some(adt)
    }

    fn variant_pieces(
        &mut self,
        place: &Place,
        adt: DefId,
        index: usize,
        spec: &str,
    ) -> Lowered<Vec<Piece>> {
        let (id, variant) = self.program.variant(adt, index);
        let name = self.program.def(id).name;
        let label = |field: &Field| {
            if variant.form == Form::Named {
                format!("{}: ", field.name)
            } else {
                String::new()
            }
        };
        let fields = variant
            .fields
            .iter()
            .enumerate()
            .map(|(at, field)| Ok((label(field), self.field(place, index, at)?)));
        let fields = fields.collect::<Lowered<Vec<_>>>()?;
        Ok(match variant.form {
            _ if fields.is_empty() => vec![Piece::Text(name.to_string())],
            Form::Named => list(format!("{name} {{ "), fields, " }", spec),
            _ => list(format!("{name}("), fields, ")", spec),
        })
    }

    /// Stands for a value that a device cannot format. That will do in a panic, but not in output.
    fn placeholder(&mut self, text: String, ty: Ty, draft: &Draft) -> Lowered<Vec<Piece>> {
        if draft.to == Destination::Panic {
            return Ok(vec![Piece::Text(text)]);
        }
        Err(self.fail(Fault::device(
            format!("a kernel cannot print a `{}` like this", self.program.show(ty)),
            "print numbers, `bool`, `char`, `&str`, or with `{:?}` small tuples, arrays and types that derive `Debug`",
        )))
    }

    /// Adds a value that is not an ADT with a derived `Debug`.
    fn show(&mut self, place: &Place, spec: &str, draft: &mut Draft) -> Lowered<()> {
        let parts = |this: &mut Self, count: u64| {
            (0..count as usize)
                .map(|at| Ok((String::new(), this.field(place, 0, at)?)))
                .collect::<Lowered<Vec<_>>>()
        };
        let arg = match place.ty.head() {
            Head::Bool => MessageArg::Bool,
            Head::Char => MessageArg::Char,
            Head::Float(repr) => MessageArg::Float(repr),
            Head::Int(int) if int.sign == Sign::Signed => MessageArg::Signed(int.repr),
            Head::Int(int) => MessageArg::Unsigned(int.repr),
            Head::Str => MessageArg::Str,
            Head::Adt(adt) if self.program.def(adt).has_library_attr("shown_as_field") => {
                let field = self.field(place, 0, 0)?;
                return self.show(&field, spec, draft);
            }
            head => {
                if spec.contains('#') && place.ty.pointee().is_none() {
                    self.placeholder(String::new(), place.ty, draft)?;
                }
                let count = place.ty.args().len() as u64;
                let pieces = match (head, place.ty.array_length()) {
                    (Head::Tuple, _) => list(
                        "(".to_owned(),
                        parts(self, count)?,
                        if count == 1 { ",)" } else { ")" },
                        spec,
                    ),
                    (_, Some(length @ ..=SHOWN_ELEMENTS)) => {
                        list("[".to_owned(), parts(self, length)?, "]", spec)
                    }
                    (Head::Array | Head::Slice, _) => {
                        self.placeholder("[..]".to_owned(), place.ty, draft)?
                    }
                    (Head::Ref(_), _) if !spec.ends_with('p') => {
                        vec![Piece::Value(self.deref(place)?, spec.to_owned())]
                    }
                    _ => self.placeholder(
                        format!("<{}>", self.program.show(place.ty)),
                        place.ty,
                        draft,
                    )?,
                };
                draft.prepend(pieces);
                return Ok(());
            }
        };
        let Some(room) = draft.room.checked_sub(recorded_size(arg)) else {
            draft.rest = self.placeholder("..".to_owned(), place.ty, draft)?;
            return Ok(());
        };
        let value = if arg == MessageArg::Str {
            place.pointer()
        } else {
            self.load(place)
        };
        let placeholder = format!(
            "{{{}{}{spec}}}",
            draft.message.args.len(),
            if spec.is_empty() { "" } else { ":" }
        );
        draft.message.template.push_str(&placeholder);
        draft.message.args.push(arg);
        draft.operands.extend(value.operands());
        draft.room = room;
        Ok(())
    }
}
