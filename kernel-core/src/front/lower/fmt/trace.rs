//! Turns a hand-written `Display` or `Debug` into a format string, at compile time.
//!
//! Most such impls only pass the value's fields on, as in `write!(f, "({}, {:x})", self.0, self.1)`.
//! The interpreter runs one on a value whose variant is known and whose fields cannot be read. Where
//! the impl would format a field, the library's `fmt/trace.rs` notes its offset and options instead.
//! If the run ends, nothing in it depended on the fields, so its trace holds for every value of that
//! variant. The host can then format the fields, and the device needs no formatting code.
//!
//! This is partial evaluation, and rustc has no counterpart.

use std::rc::Rc;

use super::on_device::FormatArg;
use crate::eval;
use crate::front::lower::{Builder, Lowered, ModuleBuilder, Value, build_shim};

use crate::front::layout::Tag;
use crate::front::names::DefId;
use crate::front::syntax::format::{Count, Spec, Style};
use crate::front::types::{Args, Head, Ty};
use crate::ir::{Global, Operand, Type};

/// One thing that an impl writes.
pub enum Step {
    Text(String),
    Field {
        offset: u64,
        ty: Ty,
        spec: Spec,
        indent: usize,
    },
}

pub type Trace = Rc<[Step]>;

/// A type and its variant, and the options and indentation that it is shown with.
pub type TraceKey = (Ty, usize, Spec, usize);

/// The type and the style of each call that a trace intercepts.
pub type Calls = Vec<(Ty, Style)>;

/// Decodes the result of `fmt::trace::record`: a length, and then that many bytes. In those, text
/// alternates with field entries, each a byte that is invalid in UTF-8 followed by eight words.
fn decode(record: &[u8], calls: &Calls) -> Option<Trace> {
    let (len, bytes) = record.split_first_chunk()?;
    let (mut rest, mut steps) = (bytes.get(..usize::from_le_bytes(*len))?, Vec::new());
    while let Some(chunk) = rest.utf8_chunks().next() {
        steps.push(Step::Text(chunk.valid().to_owned()));
        let Some((words, after)) = rest[chunk.valid().len()..].split_first_chunk::<33>() else {
            break;
        };
        let [offset, call, indent, fill, align, flags, width, precision] =
            std::array::from_fn(|at| u32::from_le_bytes(words[1..].as_chunks().0[at]));
        let (ty, style) = calls[call as usize];
        let [width, precision] =
            [width, precision].map(|count| count.try_into().ok().map(Count::Literal));
        let [fill, align] = [fill, align].map(|c| char::from_u32(c).filter(|_| align != 0));
        let spec = Spec {
            fill,
            align,
            width,
            precision,
            ..style.into()
        };
        steps.push(Step::Field {
            offset: offset.into(),
            ty,
            spec: spec.with_flags(flags as u8)?,
            indent: indent as usize,
        });
        rest = after;
    }
    Some(steps.into())
}

/// Whether formatting a `ty` could give an error that the writer did not.
fn can_fail(ty: Ty) -> bool {
    match ty.head() {
        Head::Ref(_) | Head::Array | Head::Slice => can_fail(ty.args()[0]),
        head => !ty.is_primitive() && head != Head::Str,
    }
}

impl ModuleBuilder<'_> {
    /// Returns what the impl writes for one variant, provided that it reads no field, handles no
    /// field's error and has no other effect.
    pub fn trace(&mut self, shown: &FormatArg, variant: usize) -> Option<Trace> {
        let key = (shown.place.ty, variant, shown.spec, shown.indent);
        if !self.traces.contains_key(&key) {
            self.traces.insert(key, self.run_impl(shown, variant));
        }
        self.traces[&key].clone()
    }

    fn run_impl(&self, shown: &FormatArg, variant: usize) -> Option<Trace> {
        let mut module = ModuleBuilder {
            overlays: self.overlays.clone(),
            intercepted: Some(Calls::new()),
            ..ModuleBuilder::new(self.program, self.precision)
        };
        let record = self.program.core("fmt::trace::record");
        let id = module.declare("trace".to_owned(), self.program.def(record).pos);
        let layout = build_shim(&mut module, id, (record, &[]), |builder| {
            let (result, layout) = (builder.param(Type::Ptr), &shown.place.layout);
            // The stack slot ends where the fields start, so reading a field traps.
            let known = match layout.tag {
                _ if layout.variants[variant].is_empty() => layout.size,
                Tag::Direct(repr, _) => repr.size(),
                Tag::Single(_) | Tag::Niche(_) => 0,
            };
            let address = builder.stack_slot(known, layout.align);
            let place = builder.place_at(address, None, shown.place.ty)?;
            builder.set_variant(&place, variant);
            let arg = FormatArg { place, ..*shown };
            let (trace, ty) = builder.call_formatting(record, Default::default(), &arg, &[])?;
            let result = builder.place_at(result, None, ty)?;
            builder.store(&result, &trace);
            Ok(result.layout)
        });
        let layout = layout.ok()?;
        module.finish();
        let global = eval::evaluate(&mut module.module, id, layout.size, layout.align).ok()?;
        match &module.module.globals[global] {
            Global::Constant(data) => decode(&data.bytes, &module.intercepted?),
            _ => None,
        }
    }
}

impl Builder<'_, '_> {
    /// While a trace is being built, lowers a call of a formatting trait's method so that it is
    /// recorded. Returns `None` for any other call.
    pub fn intercept(
        &mut self,
        def: DefId,
        args: Args,
        values: &[Value],
    ) -> Option<Lowered<Value>> {
        let (program, calls) = (self.program, self.module.intercepted.as_mut()?);
        let style = Style::all().find(|style| program.core(style.method()) == def)?;
        let has_data = !program.is_unsized(args[0]) && program.layout(args[0]).ok()?.size > 0;
        if !has_data || program.def(self.owner).has_library_attr("untraced") {
            return None;
        }
        // The trace is abandoned for an address, which is not known yet, and for a float, whose
        // formatting code would be most of the trace's cost.
        let otherwise = match style == Style::Pointer || args[0].is_float() {
            true => program.core("fmt::trace::give_up"),
            false => def,
        };
        let call = Operand::constant(Type::I32, calls.len() as u128);
        calls.push((args[0], style));
        let can_fail = Operand::bool(can_fail(args[0]));
        let values = [values, &[Value::unit(), call.into(), can_fail.into()]].concat();
        let types = [args[0], Ty::new(Head::FnItem(otherwise), args)];
        Some(self.call_core("fmt::trace::intercept", &types, values))
    }
}
