//! Calls through function pointers and trait objects.
//!
//! The whole program is known, so a function's or a vtable's address is only a symbol, and an
//! indirect call is a call of a dispatcher: a function that compares the address with each symbol
//! that could fit, and makes a direct call. Devirtualisation removes the cases that a call
//! cannot take, before any of them counts as an error.

use super::emit::{Lowered, Value, leaf_types};
use super::function::{Builder, build};
use super::{Context, Instance, ModuleBuilder, Symbol};
use crate::front::infer::TypedBody;
use crate::front::intern::DeferredError;
use crate::front::names::{DefId, DefKind};
use crate::front::program::Program;
use crate::front::traits::Callee;
use crate::front::types::{Args, Head, Mutability, Predicate, Signature, Ty, intern_args};
use crate::ir::{Cast, Comparison, FuncId, Function, InlineHint, Message, Op, Operand, Type};

/// What is done with a function pointer or a vtable. Each holds the type that hides the target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Dispatch {
    Call(Ty),
    /// A trait's method, and the trait's arguments.
    Method(DefId, Args),
    Drop(Ty),
    /// Gives the alignment, to find a struct's last field.
    Align(Ty),
    /// Gives the size and the alignment to the user's code, so they must be rustc's.
    Layout(Ty),
}

pub(super) struct Dispatcher {
    dispatch: Dispatch,
    function: FuncId,
    context: Context,
    /// How many symbols there were when it was last written.
    symbols_seen: Option<usize>,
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

    /// The address comes first, and a receiver has no vtable.
    fn signature(self, program: &Program) -> Result<Signature, DeferredError> {
        let (word, thin) = (
            Ty::usize(),
            Ty::new(Head::Ptr(Mutability::Mut), &[Ty::unit()]),
        );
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
                    let layouts = params
                        .iter()
                        .chain([&result])
                        .map(|&ty| program.layout(ty).ok());
                    let shapes =
                        layouts.map(|layout| layout.map(|own| (own.size, leaf_types(&own))));
                    shapes.collect::<Option<Vec<_>>>()
                };
                (shape(ty) == shape(pointer)).then_some(ty)
            }
            (Dispatch::Call(_), _) | (_, Symbol::Function(_) | Symbol::Static(_)) => None,
            (Dispatch::Method(def, args), Symbol::Vtable(ty, object)) => {
                let wanted = program.trait_ref_of(def, args);
                let has_method = |predicate: &Predicate| {
                    matches!(predicate, Predicate::Trait(bound) if bound.def == wanted.def
                        && bound.args[1..].iter().map(|&arg| program.instantiate(arg, &[])).eq(args[1..].iter().copied()))
                };
                let bounds = program.existential_bounds(object, object);
                bounds.iter().any(has_method).then_some(ty)
            }
            (_, Symbol::Vtable(ty, _)) => Some(ty),
        }
    }
}

impl ModuleBuilder<'_> {
    pub(super) fn add_dispatcher(&mut self, dispatch: Dispatch, function: FuncId) {
        self.dispatchers.push(Dispatcher {
            dispatch,
            function,
            context: self.context,
            symbols_seen: None,
        });
    }

    /// Writes each dispatcher again if addresses have been taken since it last was, and says
    /// whether it wrote any.
    pub(super) fn update_dispatchers(&mut self) -> bool {
        let mut wrote = false;
        let (program, count) = (self.program, self.symbols.len());
        for index in 0..self.dispatchers.len() {
            let dispatcher = &mut self.dispatchers[index];
            if dispatcher.symbols_seen.replace(count) == Some(count) {
                continue;
            }
            let Dispatcher {
                dispatch,
                function: id,
                context,
                ..
            } = *dispatcher;
            self.context = context;
            let function = &mut self.module.functions[id];
            *function = Function {
                is_dispatcher: true,
                inline: InlineHint::Never,
                ..Function::new(function.name.clone(), function.location)
            };
            let owner = (program.core("ops::Drop"), &[][..]);
            let _ = build(self, id, owner, &TypedBody::empty(), |builder| {
                builder.dispatcher_body(dispatch)
            });
            wrote = true;
        }
        wrote
    }
}

impl Builder<'_, '_> {
    /// The address of a function or a vtable, as a number.
    pub(super) fn code_address(&mut self, symbol: Symbol) -> Operand {
        let global = self.module.symbol(symbol);
        self.compute(Op::Cast(Cast::Bits, Operand::Global(global)), Type::I64)
    }

    pub(super) fn dispatch(
        &mut self,
        dispatch: Dispatch,
        address: Operand,
        values: Vec<Value>,
    ) -> Lowered<Value> {
        let signature = self.check(dispatch.signature(self.program))?;
        let values = [vec![address.into()], values].concat();
        self.invoke(Instance::Dispatcher(dispatch), signature, values, true)
    }

    /// The same, with the vtable of the first value, which points to a trait object.
    pub(super) fn dispatch_on(
        &mut self,
        dispatch: Dispatch,
        mut values: Vec<Value>,
    ) -> Lowered<Value> {
        let Some(&[address, vtable]) = values.first().map(Value::operands) else {
            return Err(self.fail(DeferredError::invalid(
                "this is not a pointer to a trait object",
            )));
        };
        values[0] = address.into();
        self.dispatch(dispatch, vtable, values)
    }

    /// Writes exactly the form that [`Function::is_dispatcher`] describes, which devirtualisation reads.
    fn dispatcher_body(&mut self, dispatch: Dispatch) -> Lowered<()> {
        let signature = self.check(dispatch.signature(self.program))?;
        let mut values = self.declare_signature(signature, true)?;
        let (address, caller) = (values.remove(0).scalar(), self.caller);
        for symbol in Vec::from_iter(self.module.symbols.values().copied()) {
            let Some(ty) = dispatch.target(self.program, symbol) else {
                continue;
            };
            let candidate = self.code_address(symbol);
            let is_it = self.compare(Comparison::Equal, address, candidate);
            self.when(is_it, |this| {
                // Any other case may be removed, so each reports its own errors.
                this.reported.clear();
                let result = this.dispatch_to(dispatch, ty, values.clone());
                this.caller = caller;
                this.return_value(result);
            });
        }
        let template = "this function pointer or vtable does not come from the running kernel";
        let message = Message {
            template: template.to_owned(),
            args: Vec::new(),
        };
        self.panic("panic", message, Vec::new());
        Ok(())
    }

    /// A `#[track_caller]` function that is called indirectly is told of its own definition.
    fn hide_caller_from(&mut self, def: DefId, args: Args) {
        if let Ok(Callee::Item(def, _)) = self.program.callee(def, args)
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
                Ok(Value::Leaves(
                    [layout.size, layout.align].map(Operand::usize).into(),
                ))
            }
        }
    }
}
