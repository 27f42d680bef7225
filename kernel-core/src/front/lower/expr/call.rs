//! Lowers calls.
//!
//! A call passes through these steps: an overlay may replace the callee, trait selection resolves
//! it to an instance, and that instance is emitted as a constructor, an intrinsic, a shim or a real
//! call. rustc does the last two in `rustc_codegen_ssa::mir::block` and
//! `rustc_mir_transform::shim`.

use crate::front::error::DeferredError;
use crate::front::infer::{ExprId, UseKind};
use crate::front::lower::dispatch::abi_of;
use crate::front::lower::{Builder, Dispatch, Lowered, MonoItem, Place, Value, scalar_types};
use crate::front::names::{DefId, DefKind};
use crate::front::traits::{CallKind, Instance};
use crate::front::types::{Args, Head, Mutability, Signature, Ty, intern_args};
use crate::ir::{Global, Op, Operand};

impl Builder<'_, '_> {
    /// The location that a panic here reports.
    pub fn location(&mut self) -> Operand {
        self.caller
            .unwrap_or_else(|| Operand::Location(self.module.location(self.pos)))
    }

    /// Lowers a call that is written in the source, of the function item type `function`.
    pub fn call_expr(&mut self, expr: ExprId, function: Ty, values: Vec<Value>) -> Lowered<Value> {
        let Head::FnItem(def) = function.head() else {
            return Err(self.fail(self.program.why_not_concrete(function)));
        };
        let (item, args) = (self.program.def(def), function.args());
        if item.has_library_attr("intrinsic") && item.name == "shared" {
            return self.shared(expr, args);
        }
        if item.krate.is_library() && !self.is_in_library() {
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
                            self.or_fail(self.program.verify_layout(ty))?;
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
            _ => matches!(address, Operand::StackSlot(_)),
        }
    }

    /// Fails unless the layout of `ty` is the one that rustc gives it.
    pub fn observe_layout(&mut self, ty: Ty) -> Lowered<()> {
        if self.layout(ty)?.is_approximate {
            let name = self.program.show(ty);
            let message = format!("the layout of `{name}` on a device may differ from rustc's");
            return Err(self.fail(DeferredError::host_only(message)));
        }
        self.or_fail(self.program.verify_layout(ty))
    }

    /// Calls the function at `path` in the device's `core`.
    pub fn call_core(
        &mut self,
        path: &'static str,
        args: &[Ty],
        values: Vec<Value>,
    ) -> Lowered<Value> {
        self.call(self.program.core(path), intern_args(args), values)
    }

    /// Calls a library function that implements an operation on scalars.
    pub fn call_lang(&mut self, path: &'static str, operands: &[Operand]) -> Lowered<Operand> {
        let values = operands.iter().map(|&operand| operand.into());
        Ok(self.call_core(path, &[], values.collect())?.scalar())
    }

    pub fn call(&mut self, def: DefId, args: Args, values: Vec<Value>) -> Lowered<Value> {
        // Overlays do not apply to the library's calls of its own functions, except to hooks.
        let (caller, item) = (self.program.def(self.owner), self.program.def(def));
        let is_users = !caller.krate.is_library()
            || !item.krate.is_library()
            || item.has_library_attr("hook")
            || self.program.trait_of_item(def).is_some()
                && matches!(args[0].head(), Head::Adt(adt) if !self.program.def(adt).krate.is_library());
        if is_users {
            self.call_named(def, args, values)
        } else {
            self.call_exactly(def, args, values)
        }
    }

    /// Calls the overlay of a function, or else the function. An overlay can call its original.
    fn call_named(&mut self, def: DefId, args: Args, values: Vec<Value>) -> Lowered<Value> {
        let overlay = self.module.overlays.replacement(self.program, def, args);
        let (def, args) = overlay
            .filter(|overlay| overlay.0 != self.owner)
            // A virtual call is left alone, as overlays apply to each case of its dispatcher.
            .filter(|_| {
                !matches!(
                    self.program.resolve_instance(def, args),
                    Ok(Instance::Virtual)
                )
            })
            .unwrap_or((def, args));
        self.call_exactly(def, args, values)
    }

    /// Calls a function without looking for an overlay.
    fn call_exactly(&mut self, def: DefId, args: Args, values: Vec<Value>) -> Lowered<Value> {
        if let Some(result) = self.intercept(def, args, &values) {
            return result;
        }
        let program = self.program;
        match self.or_fail(program.resolve_instance(def, args))? {
            Instance::Item(found, found_args) => {
                if found != def && !program.def(found).krate.is_library() {
                    self.ensure_same_result((def, args), (found, found_args))?;
                }
                self.call_item(found, found_args, values)
            }
            Instance::Virtual => self.dispatch_on(Dispatch::Method(def, args), values),
            Instance::CloneShim(ty) => {
                let original = self.pointee(&values[0], ty)?;
                self.clone_callable(&original)
            }
            Instance::CallShim(ty, kind) => {
                let callee = match kind {
                    CallKind::Borrowed => self.pointee(&values[0], ty)?,
                    CallKind::Owned => self.materialize(values[0].clone(), ty)?,
                };
                let tuple = self.materialize(values[1].clone(), args[1])?;
                let item = |index| self.field(&tuple, 0, index).map(|field| self.load(&field));
                let values = (0..args[1].args().len())
                    .map(item)
                    .collect::<Lowered<_>>()?;
                let result = self.call_value(&callee, values)?;
                if kind == CallKind::Owned && self.use_by_call(ty) != UseKind::ByValue {
                    self.drop_place(&callee);
                }
                Ok(result)
            }
        }
    }

    /// Clones a closure or a function item, one capture after another.
    fn clone_callable(&mut self, original: &Place) -> Lowered<Value> {
        let mut fields = Vec::new();
        for index in 0..original.layout.variants.first().map_or(0, Vec::len) {
            let field = self.field(original, 0, index)?;
            let copy = self.call_core("clone::Clone::clone", &[field.ty], vec![field.pointer()])?;
            fields.push((index, copy));
        }
        self.construct(original.ty, 0, fields)
    }

    /// How a call uses a callee of type `ty`: whether it is `Fn`, `FnMut` or only `FnOnce`.
    fn use_by_call(&self, ty: Ty) -> UseKind {
        let Head::Closure(owner, index) = ty.head() else {
            return UseKind::Borrow;
        };
        self.program
            .thir(owner)
            .map_or(UseKind::Borrow, |body| body.closures[index as usize].kind)
    }

    pub fn call_value_expr(&mut self, callee: ExprId, args: &[ExprId]) -> Lowered<Value> {
        let (pos, how) = (self.pos, self.use_by_call(self.ty(callee)));
        let access = match how {
            UseKind::MutBorrow => Mutability::Mut,
            _ => Mutability::Shared,
        };
        let mut callee = self.place(callee, access)?;
        self.pos = pos;
        // A function pointer is read before the arguments are evaluated, since they may assign to
        // it.
        if callee.ty.head() == Head::FnPtr {
            let pointer = self.load(&callee);
            callee = self.materialize(pointer, callee.ty)?;
        }
        let values = self.in_operand_scope(|this| {
            if how == UseKind::ByValue {
                let moved = this.move_out(&callee)?;
                this.schedule_operand_drop(&moved, callee.ty)?;
            }
            this.values(args)
        })?;
        self.call_value(&callee, values)
    }

    pub fn call_value(&mut self, callee: &Place, values: Vec<Value>) -> Lowered<Value> {
        match callee.ty.parts() {
            // rustc rejects a method of the `Fn` traits as a value too. Here it would let a
            // dispatcher call itself.
            (Head::FnItem(def), _)
                if self
                    .program
                    .trait_of_item(def)
                    .is_some_and(|of| self.program.is_fn_trait(of)) =>
            {
                self.invalid("the methods of the `Fn` traits are unstable")
            }
            (Head::FnItem(def), args) => self.call_named(def, args, values),
            (Head::FnPtr, _) => {
                let address = self.load(callee).scalar();
                self.dispatch(Dispatch::Call(callee.ty), address, values)
            }
            _ => {
                let signature = self.or_fail(self.program.concrete_signature(callee.ty))?;
                let values = [vec![callee.pointer()], values].concat();
                self.invoke(MonoItem::Closure(callee.ty), signature, values, false)
            }
        }
    }

    /// Fails if an impl's method returns something other than its trait declares. rustc rejects
    /// such code, but it must not produce invalid IR here first.
    fn ensure_same_result(&mut self, declared: (DefId, Args), found: (DefId, Args)) -> Lowered<()> {
        let shape = |(def, args)| {
            let function = Ty::new(Head::FnItem(def), args);
            let signature = self.program.concrete_signature(function).ok()?;
            abi_of(self.program, signature.result)
        };
        match (shape(declared), shape(found)) {
            (Some(a), Some(b)) if a != b => {
                self.invalid("this method's result is not the one that its trait declares")
            }
            _ => Ok(()),
        }
    }

    fn call_item(&mut self, def: DefId, args: Args, values: Vec<Value>) -> Lowered<Value> {
        let (program, item) = (self.program, self.program.def(def));
        let ty = Ty::new(Head::FnItem(def), args);
        match &item.kind {
            DefKind::Variant(variant) => self.construct(
                program.monomorphize(program.type_of(def), args),
                variant.index,
                values.into_iter().enumerate().collect(),
            ),
            _ if item.has_library_attr("intrinsic") => self.intrinsic(item.name, args, &values),
            _ if item.has_library_attr("estimate") => Err(self.fail_each_time(DeferredError::device(
                format!(
                    "`{}` gives an estimate that differs between processors, so a device cannot give the host's bits",
                    item.name
                ),
                "divide 1.0 by the number, or by its square root",
            ))),
            DefKind::Fn { body: None, .. } | DefKind::HostOnlyAssocItem => {
                let name = program.show_instance(def, args);
                let foreign = program.why_no_body(def);
                Err(self.fail_each_time(foreign.unwrap_or_else(|| {
                    DeferredError::host_only(format!("`{name}` has no device version"))
                })))
            }
            _ => {
                let signature = self.or_fail(program.concrete_signature(ty))?;
                let tracks_caller = program.tracks_caller(def);
self.invoke(MonoItem::Item(def, args), signature, values, tracks_caller)
            }
        }
    }

    /// Emits a `Call` of the function for `instance`, by the convention that `function` describes.
    pub fn invoke(
        &mut self,
        instance: MonoItem,
        signature: Signature,
        values: Vec<Value>,
        tracks_caller: bool,
    ) -> Lowered<Value> {
        // An impl that rustc would reject may disagree with its trait.
        let passed = &values[values.len().saturating_sub(signature.params.len())..];
        let mut agrees = values.len()
            == signature.params.len() + usize::from(matches!(instance, MonoItem::Closure(_)));
        for (&param, value) in signature.params.iter().zip(passed) {
            let layout = self.layout(param)?;
            agrees &= self.is_shaped_like(value, &layout);
        }
        let result = self.layout(signature.result)?;
        if !agrees {
            return self.invalid("the arguments do not fit the function");
        }
        let callee = self.module.function(instance);
        let callee = self.or_fail(callee)?;
        let address = self.result_address(&result);
        let operands = values.iter().flat_map(|value| value.operands()).copied();
        let args = address
            .into_iter()
            .chain(operands)
            .chain(tracks_caller.then(|| self.location()))
            .chain(self.implicit_args())
            .collect();
        let scalars = self.emit(Op::Call { callee, args }, &scalar_types(&result));
        if result.is_uninhabited {
            self.perform(Op::Unreachable);
        }
        Ok(address.map_or(Value::Scalars(scalars), Value::Memory))
    }
}
