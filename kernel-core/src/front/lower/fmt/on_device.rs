//! Formats values on the device, through the library's `fmt/template.rs`.

use crate::front::infer::{ExprId, ExprKind};
use crate::front::lower::{Builder, Lowered, Place, Value};
use crate::front::names::DefId;
use crate::front::syntax::format::{Count, Spec};
use crate::front::traits::Instance;
use crate::front::types::{Head, Ty, intern_args};
use crate::ir::{Operand, Type};

/// A value in a message, with its formatting options.
#[derive(Clone)]
pub struct FormatArg {
    pub place: Place,
    pub spec: Spec,
    /// How deeply it is nested in a value that is formatted with `{:#?}`.
    pub indent: usize,
}

impl FormatArg {
    pub fn new(place: Place, spec: Spec, indent: usize) -> FormatArg {
        FormatArg {
            place,
            spec,
            indent,
        }
    }
}

impl Builder<'_, '_> {
    /// Lowers a call of the library's `write_fmt` whose argument is a `format_args!`, without
    /// turning the template into a trait object. Returns `None` for any other call.
    pub fn write_template(&mut self, function: Ty, args: &[ExprId]) -> Option<Lowered<Value>> {
        let (program, exprs) = (self.program, &self.body.exprs);
        let (Head::FnItem(def), &[writer, arguments]) = (function.head(), args) else {
            return None;
        };
        let ExprKind::Aggregate { fields, .. } = &exprs[arguments].kind else {
            return None;
        };
        let item = program.def(def);
        if !item.krate.is_library() || item.name != "write_fmt" {
            return None;
        }
        let ExprKind::Unsize(template) = exprs[fields.last()?.1].kind else {
            return None;
        };
        let Instance::Item(found, _) = program.resolve_instance(def, function.args()).ok()? else {
            return None;
        };
        let [writer_ty, template_ty] = [writer, template].map(|expr| self.ty(expr).pointee());
        let types = [writer_ty?, template_ty?];
        let is_formatter = types[0].head() == Head::Adt(program.core("fmt::Formatter"));
        let overlay = self
            .module
            .overlays
            .replacement(program, def, function.args());
        if overlay.is_some() || !is_formatter && program.trait_of_item(found).is_none() {
            return None;
        }
        let values = self.values(&[writer, template]);
        let (function, types) = match is_formatter {
            true => ("fmt::template::write_nested", &types[1..]),
            false if def == program.core("fmt::Write::write_fmt") => {
                ("fmt::template::write_to", &types[..])
            }
            false => ("io::write_to", &types[..]),
        };
        Some(values.and_then(|values| self.call_core(function, types, values)))
    }

    /// Calls a formatting `function` of the library. After the leading `types` and `values`, it
    /// takes a value, the method that formats it, its options and its indentation. `counts` has a
    /// `u16` for each argument of the message that is a width or a precision.
    pub fn call_formatting(
        &mut self,
        function: DefId,
        (mut types, mut values): (Vec<Ty>, Vec<Value>),
        shown: &FormatArg,
        counts: &[Option<Operand>],
    ) -> Lowered<(Value, Ty)> {
        let spec = shown.spec;
        let character = |c: Option<char>| Operand::constant(Type::I32, c.unwrap_or(' ').into());
        let flags = Operand::constant(Type::I8, spec.flags().into());
        let operands = [character(spec.fill), character(spec.align), flags];
        let operands = operands.map(Value::from).into();
        let mut options = self.call_core("fmt::template::options", &[], operands)?;
        for (setter, count) in spec.counts() {
            let count = match count {
                Count::Literal(count) => Some(Operand::constant(Type::I16, count.into())),
                Count::Argument(index) => counts[index],
            };
            let count = Value::Scalars(Vec::from_iter(count));
            options = self.call_core(setter, &[], vec![options, count])?;
        }
        // A derived `Debug` copies the fields of a packed struct too.
        let place = self.aligned(&shown.place)?;
        let method = Head::FnItem(self.program.core(spec.style.method()));
        let indent = Operand::usize(shown.indent as u64).into();
        values.extend([place.pointer(), Value::unit(), options, indent]);
        types.extend([place.ty, Ty::new(method, intern_args(&[place.ty]))]);
        let types = intern_args(&types);
        let result = self
            .program
            .monomorphize(self.program.signature(function).result, types);
        Ok((self.call(function, types, values)?, result))
    }
}
