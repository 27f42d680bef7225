//! Calls through function pointers and trait objects, by defunctionalisation.
//!
//! rustc emits vtables and indirect calls. Here the whole program is known, so the address of a
//! function or a vtable is only a symbol, and an indirect call becomes a call of a dispatcher. That
//! is a function which compares the address with each symbol that could fit, and makes a direct
//! call:
//!
//! ```text
//! fn call<fn(u32) -> u32>(address, x) {
//!     if address == &double { return double(x) }
//!     if address == &square { return square(x) }
//!     panic!()
//! }
//! ```
//!
//! The devirtualisation pass removes the cases that a call cannot take, before an error in one of
//! them is reported.

use super::{
    Builder, CallContext, Lowered, ModuleBuilder, MonoItem, Symbol, Value, build_shim, scalar_types,
};
use crate::front::error::DeferredError;
use crate::front::names::{DefId, DefKind};
use crate::front::program::Program;
use crate::front::traits::Instance;
use crate::front::types::{Args, Head, Mutability, Predicate, Signature, Ty, intern_args};
use crate::ir::{Cast, Comparison, FuncId, Function, InlineHint, Op, Operand, Type};

/// An operation on a function pointer or a vtable. Each names the pointer or `dyn` type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dispatch {
    Call(Ty),
    /// A trait's method, and the trait's arguments.
    Method(DefId, Args),
    Drop(Ty),
    /// Returns the alignment, which is needed to find the last field of an unsized struct.
    Align(Ty),
    /// Returns the size and the alignment to the user's code, so they must equal rustc's.
    Layout(Ty),
}

pub struct Dispatcher {
    dispatch: Dispatch,
    function: FuncId,
    context: CallContext,
    /// How many symbols the module had when this dispatcher was last built.
    symbols_seen: Option<usize>,
}

/// How a value of type `ty` is passed: its size, and the types of its scalars.
pub fn abi_of(program: &Program, ty: Ty) -> Option<(u64, Vec<Type>)> {
    let layout = program.layout(ty).ok()?;
    Some((layout.size, scalar_types(&layout)))
}

impl Dispatch {
    pub fn name(self, program: &Program) -> String {
        match self {
            Dispatch::Call(ty) => format!("call<{}>", program.show(ty)),
            Dispatch::Method(def, args) => program.show_instance(def, args),
            Dispatch::Drop(ty) => format!("drop<{}>", program.show(ty)),
            Dispatch::Align(ty) | Dispatch::Layout(ty) => format!("layout<{}>", program.show(ty)),
        }
    }

    /// The dispatcher's signature: the function's or vtable's address, and then the arguments, with
    /// any receiver as a thin pointer.
    fn signature(self, program: &Program) -> Result<Signature, DeferredError> {
        let word = Ty::usize();
        let thin = Ty::new(Head::Ptr(Mutability::Mut), &[Ty::unit()]);
        let (first, rest, result): (&[Ty], &[Ty], _) = match self {
            Dispatch::Call(ty) => {
                let own = program.concrete_signature(ty)?;
                (&[word], own.params, own.result)
            }
            Dispatch::Method(def, args) => {
                let own = program.concrete_signature(Ty::new(Head::FnItem(def), args))?;
                (&[word, thin], &own.params[1..], own.result)
            }
            Dispatch::Drop(_) => (&[word, thin], &[], Ty::unit()),
            Dispatch::Align(_) => (&[word], &[], word),
            Dispatch::Layout(_) => (&[word], &[], word.array(2)),
        };
        Ok(Signature {
            params: intern_args(&[first, rest].concat()),
            result,
        })
    }

    /// The concrete type that `symbol` stands for, if it could be a target.
    fn target(self, program: &Program, symbol: Symbol) -> Option<Ty> {
        match (self, symbol) {
            // A pointer may be transmuted to any type whose arguments are passed alike.
            (Dispatch::Call(pointer), Symbol::Function(ty)) => {
                let shape = |ty| {
                    let Signature { params, result } = program.concrete_signature(ty).ok()?;
                    let types = params.iter().chain([&result]);
                    types
                        .map(|&ty| abi_of(program, ty))
                        .collect::<Option<Vec<_>>>()
                };
                (shape(ty) == shape(pointer)).then_some(ty)
            }
            (Dispatch::Call(_), _) | (_, Symbol::Function(_) | Symbol::Static(_)) => None,
            (Dispatch::Method(def, args), Symbol::Vtable(ty, object)) => {
                let wanted = program.trait_ref_of(def, args);
                let has_method = |predicate: &Predicate| {
                    matches!(predicate, Predicate::Trait(bound) if bound.def == wanted.def
                        && bound.args[1..].iter().map(|&arg| program.monomorphize(arg, &[])).eq(args[1..].iter().copied()))
                };
                let bounds = program.existential_bounds(object, object);
                bounds.iter().any(has_method).then_some(ty)
            }
            (_, Symbol::Vtable(ty, _)) => Some(ty),
        }
    }
}

impl ModuleBuilder<'_> {
    pub fn add_dispatcher(&mut self, dispatch: Dispatch, function: FuncId) {
        self.dispatchers.push(Dispatcher {
            dispatch,
            function,
            context: self.context,
            symbols_seen: None,
        });
    }

    /// Rebuilds each dispatcher that has not seen all symbols, and says whether there was one.
    pub fn update_dispatchers(&mut self) -> bool {
        let mut wrote = false;
        let (program, count) = (self.program, self.symbols.len());
        for index in 0..self.dispatchers.len() {
            let dispatcher = &mut self.dispatchers[index];
            if dispatcher.symbols_seen.replace(count) == Some(count) {
                continue;
            }
            let (dispatch, id) = (dispatcher.dispatch, dispatcher.function);
            self.context = dispatcher.context;
            let function = &mut self.module.functions[id];
            *function = Function {
                is_dispatcher: true,
                inline: InlineHint::Never,
                ..Function::new(function.name.clone(), function.location)
            };
            let owner = (program.shim_owner(), &[][..]);
            let _ = build_shim(self, id, owner, |builder| builder.dispatcher_body(dispatch));
            wrote = true;
        }
        wrote
    }
}

impl Builder<'_, '_> {
    /// The address of a function or a vtable, as a number.
    pub fn code_address(&mut self, symbol: Symbol) -> Operand {
        let global = self.module.symbol(symbol);
        self.compute(Op::Cast(Cast::Bits, Operand::Global(global)), Type::I64)
    }

    /// Calls the dispatcher for `dispatch` with the function's or vtable's `address`.
    pub fn dispatch(
        &mut self,
        dispatch: Dispatch,
        address: Operand,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        let signature = self.or_fail(dispatch.signature(self.program))?;
        let values = [vec![address.into()], values].concat();
        self.invoke(MonoItem::Dispatcher(dispatch), signature, values, true)
    }

    /// Like [`Builder::dispatch`], with the vtable of `values[0]`, a pointer to a trait object.
    pub fn dispatch_on(&mut self, dispatch: Dispatch, mut values: Vec<Value>) -> Lowered<Value> {
        let Some(&[address, vtable]) = values.first().map(Value::operands) else {
            return self.invalid("this is not a pointer to a trait object");
        };
        values[0] = address.into();
        self.dispatch(dispatch, vtable, values)
    }

    /// Writes exactly the form that [`Function::is_dispatcher`] describes, which devirtualisation reads.
    fn dispatcher_body(&mut self, dispatch: Dispatch) -> Lowered<()> {
        let signature = self.or_fail(dispatch.signature(self.program))?;
        let mut values = self.declare_signature(signature, true)?;
        let (address, caller) = (values.remove(0).scalar(), self.caller);
        for symbol in Vec::from_iter(self.module.symbols.values().copied()) {
            let Some(ty) = dispatch.target(self.program, symbol) else {
                continue;
            };
            let candidate = self.code_address(symbol);
            let is_it = self.compare(Comparison::Equal, address, candidate);
            self.when(is_it, |this| {
                // Devirtualisation may remove any case, so each reports its own errors.
                this.reported.clear();
                let result = this.dispatch_to(dispatch, ty, values.clone());
                this.caller = caller;
                this.return_value(result);
            });
        }
        let template = "this function pointer or vtable does not come from the running kernel";
        self.panic_with_text("panic", template.to_owned());
        Ok(())
    }

    /// Makes an indirect call of a `#[track_caller]` function pass the location of that function's
    /// own definition, as rustc's reify shim does.
    fn hide_caller_from(&mut self, def: DefId, args: Args) {
        if let Ok(Instance::Item(def, _)) = self.program.resolve_instance(def, args)
            && let item = self.program.def(def)
            && !item.krate.is_library()
            && self.program.tracks_caller(def)
            && let DefKind::Fn { start, .. } = item.kind
        {
            let pos = self.program.files.pos(start);
            self.caller = Some(Operand::Location(self.module.location(pos)));
        }
    }

    fn dispatch_to(&mut self, dispatch: Dispatch, ty: Ty, values: Vec<Value>) -> Lowered<Value> {
        match dispatch {
            Dispatch::Call(_) => {
                if let (Head::FnItem(def), args) = ty.parts() {
                    self.hide_caller_from(def, args);
                }
                let callee = self.allocate(ty)?;
                self.call_value(&callee, values)
            }
            Dispatch::Method(def, args) => {
                let args = intern_args(&[&[ty], &args[1..]].concat());
                if !self.program.impls_track_caller(def) {
                    self.hide_caller_from(def, args);
                }
                self.call(def, args, values)
            }
            Dispatch::Drop(_) => {
                let place = self.pointee(&values[0], ty)?;
                self.drop_place(&place);
                Ok(Value::unit())
            }
            Dispatch::Align(_) => Ok(Operand::usize(self.layout(ty)?.align).into()),
            Dispatch::Layout(_) => {
                self.observe_layout(ty)?;
                let layout = self.layout(ty)?;
                Ok(Value::Scalars(
                    [layout.size, layout.align].map(Operand::usize).into(),
                ))
            }
        }
    }
}
