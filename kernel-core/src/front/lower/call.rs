//! Calls.

use super::Instance;
use super::dispatch::Dispatch;
use super::emit::{Lowered, Value, leaf_types};
use super::function::Builder;
use super::place::Place;
use crate::front::infer::{ExprId, Use};
use crate::front::intern::DeferredError;
use crate::front::names::{DefId, DefKind};
use crate::front::traits::{CallKind, Callee};
use crate::front::types::{Args, Head, Mutability, Signature, Ty, intern_args};
use crate::ir::{Global, Op, Operand};

impl Builder<'_, '_> {
    /// The location that a panic here reports.
    pub(super) fn location(&mut self) -> Operand {
        self.caller
            .unwrap_or_else(|| Operand::Location(self.module.location(self.pos)))
    }

    /// A call written in the source, of the function item type `function`.
    pub(super) fn call_expr(
        &mut self,
        expr: ExprId,
        function: Ty,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        let Head::FnItem(def) = function.head() else {
            return Err(self.fail(
                function
                    .error()
                    .unwrap_or_else(|| self.program.unsettled(function)),
            ));
        };
        let (item, args) = (self.program.def(def), function.args());
        if item.has_library_attr("intrinsic") && item.name == "shared" {
            return self.shared(expr, args);
        }
        if item.krate.is_library() && !self.program.def(self.owner).krate.is_library() {
            match item.name.as_str() {
                "size_of" | "size_of_val" | "align_of" | "align_of_val" => {
                    self.observe_layout(args[0])?
                }
                // No other thread can write a local or a constant, so the read needs no fence.
                "read_volatile" if self.is_private_or_constant(values[0].scalar()) => {
                    return self.call_core("intrinsics::read", &args[..1], values);
                }
                "transmute" | "transmute_copy" => {
                    for &ty in args {
                        if !self.layout(ty)?.is_approximate {
                            self.check(self.program.confirm_layout(ty))?;
                        }
                    }
                }
                _ => {}
            }
        }
        self.call(def, args, values)
    }

    fn is_private_or_constant(&self, address: Operand) -> bool {
        match address {
            Operand::Global(id) => matches!(self.module.module.globals[id], Global::Constant(_)),
            _ => matches!(address, Operand::Slot(_)),
        }
    }

    /// Fails unless the layout of `ty` is the one that rustc gives it.
    pub(super) fn observe_layout(&mut self, ty: Ty) -> Lowered<()> {
        if self.layout(ty)?.is_approximate {
            let name = self.program.show(ty);
            let message = format!("the layout of `{name}` on a device may differ from rustc's");
            return Err(self.fail(DeferredError::host_only(message)));
        }
        self.check(self.program.confirm_layout(ty))
    }

    pub(super) fn call_core(
        &mut self,
        path: &'static str,
        args: &[Ty],
        values: Vec<Value>,
    ) -> Lowered<Value> {
        self.call(self.program.core(path), intern_args(args), values)
    }

    /// Calls a function of scalars that stands in for an instruction.
    pub(super) fn call_lang(
        &mut self,
        path: &'static str,
        operands: &[Operand],
    ) -> Lowered<Operand> {
        Ok(self
            .call_core(
                path,
                &[],
                operands.iter().map(|&operand| operand.into()).collect(),
            )?
            .scalar())
    }

    pub(super) fn call(&mut self, def: DefId, args: Args, values: Vec<Value>) -> Lowered<Value> {
        // The library's calls of its own functions stay as they are, except to hooks.
        let (caller, item) = (self.program.def(self.owner), self.program.def(def));
        let is_users = !caller.krate.is_library()
            || !item.krate.is_library()
            || item.has_library_attr("hook")
            || self.program.declaring_trait(def).is_some()
                && matches!(args[0].head(), Head::Adt(adt) if !self.program.def(adt).krate.is_library());
        if is_users {
            self.call_named(def, args, values)
        } else {
            self.call_exactly(def, args, values)
        }
    }

    /// Calls a function that the user's code named, or its overlay. An overlay can call its original.
    fn call_named(&mut self, def: DefId, args: Args, values: Vec<Value>) -> Lowered<Value> {
        let overlay = self.module.overlays.replacement(self.program, def, args);
        let (def, args) = overlay
            .filter(|overlay| overlay.0 != self.owner)
            // A dispatcher's cases have overlays of their own.
            .filter(|_| !matches!(self.program.callee(def, args), Ok(Callee::Virtual)))
            .unwrap_or((def, args));
        self.call_exactly(def, args, values)
    }

    fn call_exactly(&mut self, def: DefId, args: Args, values: Vec<Value>) -> Lowered<Value> {
        if let Some(result) = self.intercept(def, args, &values) {
            return result;
        }
        let program = self.program;
        match self.check(program.callee(def, args))? {
            Callee::Item(found, found_args) => {
                if found != def && !program.def(found).krate.is_library() {
                    self.ensure_same_result((def, args), (found, found_args))?;
                }
                self.call_item(found, found_args, values)
            }
            Callee::Virtual => self.dispatch_on(Dispatch::Method(def, args), values),
            Callee::Clone(ty) => {
                let original = self.pointee(&values[0], ty)?;
                self.clone_callable(&original)
            }
            Callee::Value(ty, kind) => {
                let callee = match kind {
                    CallKind::Borrowed => self.pointee(&values[0], ty)?,
                    CallKind::Owned => self.spill(values[0].clone(), ty)?,
                };
                let tuple = self.spill(values[1].clone(), args[1])?;
                let item = |index| self.field(&tuple, 0, index).map(|field| self.load(&field));
                let values = (0..args[1].args().len())
                    .map(item)
                    .collect::<Lowered<_>>()?;
                let result = self.call_value(&callee, values)?;
                if kind == CallKind::Owned && self.use_by_call(ty) != Use::Move {
                    self.drop_place(&callee);
                }
                Ok(result)
            }
        }
    }

    fn clone_callable(&mut self, original: &Place) -> Lowered<Value> {
        let mut fields = Vec::new();
        for index in 0..original.layout.variants.first().map_or(0, Vec::len) {
            let field = self.field(original, 0, index)?;
            fields.push((
                index,
                self.call_core("clone::Clone::clone", &[field.ty], vec![field.pointer()])?,
            ));
        }
        self.construct(original.ty, 0, fields)
    }

    /// What a call does to a closure or function value.
    fn use_by_call(&self, ty: Ty) -> Use {
        let Head::Closure(owner, index) = ty.head() else {
            return Use::Read;
        };
        self.program
            .body(owner)
            .map_or(Use::Read, |body| body.closures[index as usize].strongest)
    }

    pub(super) fn call_value_expr(&mut self, callee: ExprId, args: &[ExprId]) -> Lowered<Value> {
        let (pos, how) = (self.pos, self.use_by_call(self.ty(callee)));
        let mut callee = self.place(
            callee,
            if how == Use::Change {
                Mutability::Mut
            } else {
                Mutability::Shared
            },
        )?;
        self.pos = pos;
        // The arguments may assign to a function pointer, which has been read by then.
        if callee.ty.head() == Head::FnPtr {
            let pointer = self.load(&callee);
            callee = self.spill(pointer, callee.ty)?;
        }
        let values = self.gathering(|this| {
            if how == Use::Move {
                let moved = this.take(&callee)?;
                this.hold(&moved, callee.ty)?;
            }
            this.values(args)
        })?;
        self.call_value(&callee, values)
    }

    pub(super) fn call_value(&mut self, callee: &Place, values: Vec<Value>) -> Lowered<Value> {
        match callee.ty.parts() {
            // rustc rejects this too. It would let a dispatcher call itself.
            (Head::FnItem(def), _)
                if self
                    .program
                    .declaring_trait(def)
                    .is_some_and(|of| self.program.is_call_trait(of)) =>
            {
                Err(self.fail(DeferredError::invalid(
                    "the methods of the `Fn` traits are unstable",
                )))
            }
            (Head::FnItem(def), args) => self.call_named(def, args, values),
            (Head::FnPtr, _) => {
                let address = self.load(callee).scalar();
                self.dispatch(Dispatch::Call(callee.ty), address, values)
            }
            _ => {
                let signature = self.check(self.program.concrete_signature(callee.ty))?;
                let values = [vec![callee.pointer()], values].concat();
                self.invoke(Instance::Closure(callee.ty), signature, values, false)
            }
        }
    }

    /// An impl that rustc would reject may return something other than its trait says.
    fn ensure_same_result(&mut self, declared: (DefId, Args), found: (DefId, Args)) -> Lowered<()> {
        let shape = |(def, args)| {
            let signature = self
                .program
                .concrete_signature(Ty::new(Head::FnItem(def), args))
                .ok()?;
            let layout = self.program.layout(signature.result).ok()?;
            Some((layout.size, leaf_types(&layout)))
        };
        match (shape(declared), shape(found)) {
            (Some(a), Some(b)) if a != b => Err(self.fail(DeferredError::invalid(
                "this method's result is not the one that its trait declares",
            ))),
            _ => Ok(()),
        }
    }

    fn call_item(&mut self, def: DefId, args: Args, values: Vec<Value>) -> Lowered<Value> {
        let (program, item) = (self.program, self.program.def(def));
        let ty = Ty::new(Head::FnItem(def), args);
        match &item.kind {
            DefKind::Variant(variant) => self.construct(
                program.instantiate(program.type_of(def), args),
                variant.index,
                values.into_iter().enumerate().collect(),
            ),
            _ if item.has_library_attr("intrinsic") => self.intrinsic(item.name, args, &values),
            _ if item.has_library_attr("estimate") => Err(self.fail_anew(DeferredError::device(
                format!(
                    "`{}` gives an estimate that differs between processors, so a device cannot give the host's bits",
                    item.name
                ),
                "divide 1.0 by the number, or by its square root",
            ))),
            DefKind::Fn { body: None, .. } | DefKind::HostOnlyAssocItem => {
                let name = program.show_instance(def, args);
                let foreign = program.caches.missing_bodies.borrow().get(&def).copied();
                Err(self.fail_anew(foreign.unwrap_or_else(|| {
                    DeferredError::host_only(format!("`{name}` has no device version"))
                })))
            }
            _ => {
                let signature = self.check(program.concrete_signature(ty))?;
                self.invoke(
                    Instance::Item(def, args),
                    signature,
                    values,
                    program.tracks_caller(def),
                )
            }
        }
    }

    /// Calls the function for `instance`.
    pub(super) fn invoke(
        &mut self,
        instance: Instance,
        signature: Signature,
        values: Vec<Value>,
        tracks_caller: bool,
    ) -> Lowered<Value> {
        // An impl that rustc would reject may disagree with its trait.
        let passed = &values[values.len().saturating_sub(signature.params.len())..];
        let mut agrees = values.len()
            == signature.params.len() + usize::from(matches!(instance, Instance::Closure(_)));
        for (&param, value) in signature.params.iter().zip(passed) {
            let layout = self.layout(param)?;
            agrees &= self.is_shaped_like(value, &layout);
        }
        let result = self.layout(signature.result)?;
        let callee = if agrees {
            self.module.function(instance)
        } else {
            Err(DeferredError::invalid(
                "the arguments do not fit the function",
            ))
        };
        let callee = self.check(callee)?;
        let address = result
            .leaves
            .is_none()
            .then(|| self.slot(result.size, result.align));
        let operands = values.iter().flat_map(|value| value.operands()).copied();
        let args = address
            .into_iter()
            .chain(operands)
            .chain(tracks_caller.then(|| self.location()))
            .chain(self.implicit_args())
            .collect();
        let leaves = self.emit(Op::Call { callee, args }, &leaf_types(&result));
        if result.is_uninhabited {
            self.perform(Op::Unreachable);
        }
        Ok(address.map_or(Value::Leaves(leaves), Value::Memory))
    }
}
