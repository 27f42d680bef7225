//! Formatting on the device, through the library's `fmt/template.rs`.

use super::emit::{Lowered, Value};
use super::function::Builder;
use super::place::Place;
use crate::front::infer::{ExprId, ExprKind};
use crate::front::names::DefId;
use crate::front::syntax::format::{Count, Spec};
use crate::front::traits::Callee;
use crate::front::types::{Head, Ty, intern_args};
use crate::ir::{Operand, Type};

/// A value in a message.
#[derive(Clone)]
pub(super) struct Shown {
    pub place: Place,
    pub spec: Spec,
    /// How many fields of a `{:#?}` it is in.
    pub indent: usize,
}

impl Builder<'_, '_> {
    /// Makes the call, if it is of the library's `write_fmt` with a `format_args!`, so that the
    /// template is no trait object.
    pub(super) fn write_template(
        &mut self,
        function: Ty,
        args: &[ExprId],
    ) -> Option<Lowered<Value>> {
        let (program, exprs) = (self.program, &self.body.exprs);
        let (Head::FnItem(def), &[writer, arguments]) = (function.head(), args) else {
            return None;
        };
        let ExprKind::Construct { fields, .. } = &exprs[arguments].kind else {
            return None;
        };
        let item = program.def(def);
        if !item.krate.is_library() || item.name != "write_fmt" {
            return None;
        }
        let ExprKind::Unsize(template) = exprs[fields.last()?.1].kind else {
            return None;
        };
        let Callee::Item(found, _) = program.callee(def, function.args()).ok()? else {
            return None;
        };
        let [writer_ty, template_ty] = [writer, template].map(|expr| self.ty(expr).pointee());
        let types = [writer_ty?, template_ty?];
        let is_formatter = types[0].head() == Head::Adt(program.core("fmt::Formatter"));
        let overlay = self
            .module
            .overlays
            .replacement(program, def, function.args());
        if overlay.is_some() || !is_formatter && program.declaring_trait(found).is_none() {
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

    /// Calls a `function` of the library that takes a value, the method that formats it, its options
    /// and its indentation, after the leading `types` and `values`.
    /// `counts` has a `u16` for each argument of the message that is a width or a precision.
    pub(super) fn call_formatting(
        &mut self,
        function: DefId,
        (mut types, mut values): (Vec<Ty>, Vec<Value>),
        shown: &Shown,
        counts: &[Option<Operand>],
    ) -> Lowered<(Value, Ty)> {
        let Shown {
            place,
            spec,
            indent,
        } = shown;
        let character = |c: Option<char>| Operand::constant(Type::I32, c.unwrap_or(' ').into());
        let flags = Operand::constant(Type::I8, spec.flags().into());
        let operands = [character(spec.fill), character(spec.align), flags];
        let mut options = self.call_core(
            "fmt::template::options",
            &[],
            operands.map(Value::from).into(),
        )?;
        for (setter, count) in spec.counts() {
            let count = match count {
                Count::Literal(count) => Some(Operand::constant(Type::I16, count.into())),
                Count::Argument(index) => counts[index],
            };
            options = self.call_core(
                setter,
                &[],
                vec![options, Value::Leaves(Vec::from_iter(count))],
            )?;
        }
        // A derived `Debug` copies the fields of a packed struct too.
        let mut place = place.clone();
        if place.align < place.layout.align {
            let copy = self.load(&place);
            place = self.spill(copy, place.ty)?;
        }
        let method = Head::FnItem(self.program.core(spec.style.method()));
        values.extend([
            place.pointer(),
            Value::unit(),
            options,
            Operand::usize(*indent as u64).into(),
        ]);
        types.extend([place.ty, Ty::new(method, intern_args(&[place.ty]))]);
        let types = intern_args(&types);
        let result = self
            .program
            .instantiate(self.program.signature(function).result, types);
        Ok((self.call(function, types, values)?, result))
    }
}
