//! Constants and statics, which are lowered like any other code and then run by the interpreter.
//!
//! This does the job of `rustc_const_eval`, on our IR instead of MIR. Each constant is evaluated
//! once, in a module of its own, and its bytes are copied into each module that uses it.
//!
//! A constant holds the address of a static as a symbol, and needs the static's value only if it
//! reads through that address. So statics may refer to each other in a cycle.

use std::ops::Bound;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Builder, Lowered, ModuleBuilder, Place, Symbol, Value, build};
use crate::eval;
use crate::front::error::DeferredError;
use crate::front::infer::{ExprId, ExprKind};
use crate::front::names::DefId;
use crate::front::program::Program;
use crate::front::traits::Instance;
use crate::front::types::{Args, Ty, map_args};
use crate::ir::{Data, FuncId, Global, GlobalId, Operand, Precision, Type};

/// A definition, its generic arguments, and an expression in its body or `None` for the whole body.
pub type ConstantKey = (DefId, Args, Option<ExprId>);

/// An evaluated constant, in a form that is independent of any module.
pub struct Constant {
    bytes: Vec<u8>,
    align: u64,
    pointers: Vec<(u64, Target)>,
}

/// What an address in a constant points into.
enum Target {
    Memory(Constant),
    Symbol(Symbol),
}

impl Constant {
    /// Adds the statics that it points to, directly or not, to `found`.
    fn statics(&self, found: &mut Vec<DefId>) {
        for (_, target) in &self.pointers {
            match target {
                Target::Memory(inner) => inner.statics(found),
                Target::Symbol(Symbol::Static(def)) => found.push(*def),
                Target::Symbol(_) => {}
            }
        }
    }

    fn bits(&self, offset: u64, size: u64) -> u128 {
        let bytes = self.bytes.iter().skip(offset as usize);
        let bytes = bytes.take(size.min(16) as usize).rev();
        bytes.fold(0, |bits, &byte| bits << 8 | u128::from(byte))
    }
}

impl Program {
    pub fn constant(
        &self,
        key @ (def, args, expr): ConstantKey,
    ) -> Result<Rc<Constant>, DeferredError> {
        self.tables().lower.constants.try_get(key, || {
            if let (Some(error), None) = (self.def(def).attr_macro_error, expr) {
                return Err(error);
            }
            let body = self.thir(def)?;
            body.errors.first().map_or(Ok(()), |error| Err(error.0))?;
            let root = expr.unwrap_or(body.root);
            let mut module = ModuleBuilder::new(self, Precision::Exact);
            module.is_constant = true;
            let id = module.declare(self.show_instance(def, args), body.exprs[root].pos);
            let layout = build(&mut module, id, (def, args), &body, |builder| {
                builder.is_constant = true;
                let (address, value) = (builder.param(Type::Ptr), builder.value(root)?);
                let place = builder.place_at(address, None, builder.ty(root))?;
                builder.store(&place, &value);
                Ok(place.layout)
            });
            module.finish();
            // If there is no layout, running the function reaches the error that says why.
            let (size, align) = layout.map_or((0, 1), |layout| (layout.size, layout.align));
            module.evaluate(id, size, align).map(Rc::new)
        })
    }

    /// Fails unless these statics, and all that they point to, can be evaluated.
    fn check_statics(&self, mut statics: Vec<DefId>) -> Result<(), DeferredError> {
        let mut seen = FxHashSet::default();
        while let Some(def) = statics.pop() {
            if seen.insert(def) {
                self.constant((def, &[], None))?.statics(&mut statics);
            }
        }
        Ok(())
    }

    /// The bits of an integer, `bool` or `char` constant.
    pub fn integer(&self, def: DefId, args: Args) -> Result<u128, DeferredError> {
        self.constant((def, args, None))
            .map(|value| value.bits(0, value.bytes.len() as u64))
    }
}

impl ModuleBuilder<'_> {
    /// Runs `function`. When it traps on a static that has no value yet, that static is evaluated
    /// and the run starts again.
    fn evaluate(
        &mut self,
        function: FuncId,
        size: u64,
        align: u64,
    ) -> Result<Constant, DeferredError> {
        loop {
            let error = match eval::evaluate(&mut self.module, function, size, align) {
                Ok(global) => return self.export(global, &mut Vec::new()),
                Err(error) => error,
            };
            match error.trap {
                eval::Trap::Unsupported(problem, _) => {
                    return Err(DeferredError::from(&self.module.problems[problem]));
                }
                eval::Trap::ReadsSymbol(global)
                    if self.module.globals[global] == Global::Symbol
                        && let Some(&Symbol::Static(def)) = self.symbols.get(&global) =>
                {
                    self.fill_static(def, global)?
                }
                _ => {
                    let name = &self.module.functions[function].name;
                    return Err(DeferredError::limit(format!("{error}, in `{name}`")));
                }
            }
        }
    }

    /// Copies `global` out of the module. `open` holds the globals that are being copied.
    fn export(
        &self,
        global: GlobalId,
        open: &mut Vec<GlobalId>,
    ) -> Result<Constant, DeferredError> {
        let (Global::Constant(data), false) =
            (&self.module.globals[global], open.contains(&global))
        else {
            return Err(DeferredError::cycle());
        };
        open.push(global);
        let pointer = |&(offset, to): &(u64, GlobalId)| match self.symbols.get(&to) {
            Some(&symbol) => Ok((offset, Target::Symbol(symbol))),
            None => Ok((offset, Target::Memory(self.export(to, open)?))),
        };
        let pointers = data.pointers.iter().map(pointer);
        let pointers = pointers.collect::<Result<_, DeferredError>>()?;
        open.pop();
        Ok(Constant {
            bytes: data.bytes.clone(),
            align: data.align,
            pointers,
        })
    }

    fn data(&mut self, constant: &Constant) -> Global {
        let import = |(offset, to): &(u64, Target)| (*offset, self.import_target(to));
        let pointers = constant.pointers.iter().map(import).collect();
        Global::Constant(Data {
            bytes: constant.bytes.clone(),
            align: constant.align,
            pointers,
        })
    }

    fn import(&mut self, constant: &Constant) -> GlobalId {
        let data = self.data(constant);
        *self
            .constants
            .entry(data)
            .or_insert_with_key(|global| self.module.globals.alloc(global.clone()))
    }

    fn import_target(&mut self, target: &Target) -> GlobalId {
        match target {
            Target::Memory(constant) => self.import(constant),
            Target::Symbol(symbol) => self.symbol(*symbol),
        }
    }

    fn fill_static(&mut self, def: DefId, global: GlobalId) -> Result<(), DeferredError> {
        let constant = self.program.constant((def, &[], None))?;
        self.module.globals[global] = self.data(&constant);
        Ok(())
    }

    /// Gives each static that a kernel refers to its value, which may refer to further symbols.
    pub fn fill_statics(&mut self) {
        let mut after = Bound::Unbounded;
        while !self.is_constant
            && let Some((&global, &symbol)) = self.symbols.range((after, Bound::Unbounded)).next()
        {
            if let (Symbol::Static(def), Global::Symbol) = (symbol, &self.module.globals[global]) {
                // `require_statics` has reported any error where the static is used.
                let _ = self.fill_static(def, global);
            }
            after = Bound::Excluded(global);
        }
    }
}

impl Builder<'_, '_> {
    /// Returns the key of `expr`: that of the item it names, or else of the expression itself.
    fn constant_key(&self, expr: ExprId) -> Result<ConstantKey, DeferredError> {
        Ok(match self.body.exprs[expr].kind {
            ExprKind::Const(def, args) => match self
                .program
                .resolve_instance(def, map_args(args, |ty| self.concrete(ty)))?
            {
                Instance::Item(def, args) => (def, args, None),
                _ => return Err(DeferredError::invalid("this is not a constant")),
            },
            ExprKind::ConstBlock(block) => (self.owner, self.args, Some(block)),
            _ => (self.owner, self.args, Some(expr)),
        })
    }

    fn require_statics(&self, statics: Vec<DefId>) -> Result<(), DeferredError> {
        match self.module.is_constant {
            true => Ok(()),
            false => self.program.check_statics(statics),
        }
    }

    /// Evaluates the constant expression `expr`.
    pub fn evaluate(&self, expr: ExprId) -> Result<Rc<Constant>, DeferredError> {
        let (constant, mut statics) =
            (self.program.constant(self.constant_key(expr)?)?, Vec::new());
        constant.statics(&mut statics);
        self.require_statics(statics).map(|()| constant)
    }

    pub fn constant_address(&mut self, constant: &Constant) -> Operand {
        if constant.bytes.is_empty() {
            self.stack_slot(0, constant.align)
        } else {
            Operand::Global(self.module.import(constant))
        }
    }

    pub fn bytes_address(&mut self, bytes: &[u8]) -> Operand {
        self.constant_address(&Constant {
            bytes: bytes.to_vec(),
            align: 1,
            pointers: Vec::new(),
        })
    }

    /// Returns a `&'static str` constant.
    pub fn text(&mut self, text: &str) -> Value {
        Value::Scalars(vec![
            self.bytes_address(text.as_bytes()),
            Operand::usize(text.len() as u64),
        ])
    }

    pub fn constant_value(&mut self, expr: ExprId, ty: Ty) -> Lowered<Value> {
        let constant = self.or_fail(self.evaluate(expr))?;
        let layout = self.layout(ty)?;
        let Some(scalars) = &layout.scalars else {
            return self.load_constant(&constant, ty);
        };
        // Where an enum's variants overlap, an address may be carried by one or several integers.
        // Only a load from memory can produce those.
        let is_whole = |pointer: &(u64, Target)| scalars.contains(&(pointer.0, Type::Ptr));
        if !constant.pointers.iter().all(is_whole) {
            return self.load_constant(&constant, ty);
        }
        let scalar = |&(offset, repr): &(u64, Type)| {
            let bits = constant.bits(offset, repr.size());
            let Some((_, target)) = constant.pointers.iter().find(|pointer| pointer.0 == offset)
            else {
                return Operand::constant(repr, bits);
            };
            let base = Operand::Global(self.module.import_target(target));
            match bits {
                0 => base,
                _ => self.emit_offset(base, Operand::usize(bits as u64), 1, false),
            }
        };
        Ok(Value::Scalars(scalars.iter().map(scalar).collect()))
    }

    fn load_constant(&mut self, constant: &Constant, ty: Ty) -> Lowered<Value> {
        let address = self.constant_address(constant);
        self.place_at(address, None, ty)
            .map(|place| self.load(&place))
    }

    pub fn static_place(&mut self, def: DefId) -> Lowered<Place> {
        let ty = self.program.monomorphize(self.program.type_of(def), &[]);
        let layout = self.program.layout(ty).ok();
        let Some(layout) = layout.filter(|layout| !layout.has_cell) else {
            let name = self.program.def(def).name;
            let message = format!(
                "the static `{name}` can change or is not plain data, and lives in the host's memory"
            );
            return self.refuse(message, "pass a buffer to the kernel instead");
        };
        self.or_fail(self.require_statics(vec![def]))?;
        let address = match layout.size {
            0 => self.stack_slot(0, layout.align),
            _ => Operand::Global(self.module.symbol(Symbol::Static(def))),
        };
        self.place_at(address, None, ty)
    }
}
