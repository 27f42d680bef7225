//! The module being built, and the worklist of functions that it still needs.
//!
//! This mirrors `rustc_monomorphize::collector`, except that functions are found while their
//! callers are lowered, and not in a pass of their own.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::dispatch::Dispatcher;
use super::fmt::{Calls, Trace, TraceKey};
use super::function;
use super::implicit::ImplicitUsers;
use super::intrinsic::SharedMemory;
use super::{Dispatch, ImplicitParam, Overlays};
use crate::front::error::DeferredError;
use crate::front::limits::INSTANCES;
use crate::front::names::{CrateId, DefId};
use crate::front::program::Program;
use crate::front::syntax::files::Pos;
use crate::front::types::{Args, Head, Ty};
use crate::ir::{
    FuncId, Function, Global, GlobalId, InlineHint, LocationId, Message, MessageId, Module,
    Precision, ProblemId,
};

/// Something that becomes a function of the IR.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MonoItem {
    Item(DefId, Args),
    Closure(Ty),
    /// The drop glue of this type.
    Drop(Ty),
    Dispatcher(Dispatch),
}

/// Something whose address is taken, and that must have the same address everywhere.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// The function or closure of this type.
    Function(Ty),
    /// The vtable of the first type as a trait object of the second. An upcast keeps the same
    /// vtable.
    Vtable(Ty, Ty),
    Static(DefId),
}

/// What a function inherits from its callers. It is lowered once for each context.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallContext {
    /// Whether it is called, directly or not, from a panic hook.
    pub is_reporting: bool,
    /// Whether the crate in which rustc would generate its code has overflow checks.
    pub keeps_overflow_checks: bool,
}

fn has_overflow_checks(program: &Program, krate: CrateId) -> bool {
    program.krate(krate).source.settings().overflow_checks
}

impl CallContext {
    pub fn of_kernel(program: &Program) -> CallContext {
        CallContext {
            is_reporting: false,
            keeps_overflow_checks: has_overflow_checks(program, CrateId::LOCAL),
        }
    }

    /// Returns the context of a call of `callee`. rustc generates the code of a generic or
    /// `#[inline]` function in its caller's crate, and that of any other function in its own.
    fn of_callee(mut self, program: &Program, callee: MonoItem) -> CallContext {
        if let MonoItem::Item(def, []) = callee
            && let krate = program.def(def).krate
            && !krate.is_library()
            && matches!(
                program.inline_hint(def),
                InlineHint::None | InlineHint::Never
            )
        {
            self.keeps_overflow_checks = has_overflow_checks(program, krate);
        }
        self
    }
}

/// Builds the module of one kernel, constant or trace.
pub struct ModuleBuilder<'p> {
    pub program: &'p Program,
    pub module: Module,
    pub precision: Precision,
    /// The kernel's function, whose text is known to be what rustc gave the macro.
    pub kernel: Option<DefId>,
    /// Whether the module computes a constant.
    pub is_constant: bool,
    pub overlays: Overlays,
    /// The implicit parameters that every function has.
    pub implicit: Vec<ImplicitParam>,
    pub implicit_users: ImplicitUsers,
    /// The context of the function that is being lowered.
    pub context: CallContext,
    pub printed: BTreeSet<MessageId>,
    /// Whether some print is split over several records. Every record must then name its thread, so
    /// that the host can join them.
    pub splits_prints: bool,
    pub traces: FxHashMap<TraceKey, Option<Trace>>,
    /// The formatting calls intercepted so far, if the module computes a trace.
    pub intercepted: Option<Calls>,
    pub instances: FxHashMap<(MonoItem, CallContext), FuncId>,
    /// The functions that have been declared and have no body yet.
    pub queue: Vec<(MonoItem, CallContext, FuncId)>,
    pub locations: FxHashMap<Pos, LocationId>,
    pub constants: FxHashMap<Global, GlobalId>,
    pub symbol_ids: FxHashMap<Symbol, GlobalId>,
    pub symbols: BTreeMap<GlobalId, Symbol>,
    pub dispatchers: Vec<Dispatcher>,
    pub messages: FxHashMap<Message, MessageId>,
    pub problems: FxHashMap<DeferredError, ProblemId>,
    pub shared: SharedMemory,
}

impl<'p> ModuleBuilder<'p> {
    pub fn new(program: &'p Program, precision: Precision) -> Self {
        ModuleBuilder {
            program,
            precision,
            context: CallContext::of_kernel(program),
            module: Module::default(),
            kernel: None,
            is_constant: false,
            overlays: Overlays::default(),
            implicit: Vec::new(),
            implicit_users: ImplicitUsers::new(),
            printed: BTreeSet::new(),
            splits_prints: false,
            traces: FxHashMap::default(),
            intercepted: None,
            instances: FxHashMap::default(),
            queue: Vec::new(),
            locations: FxHashMap::default(),
            constants: FxHashMap::default(),
            symbol_ids: FxHashMap::default(),
            symbols: BTreeMap::new(),
            dispatchers: Vec::new(),
            messages: FxHashMap::default(),
            problems: FxHashMap::default(),
            shared: SharedMemory::default(),
        }
    }

    pub fn location(&mut self, pos: Pos) -> LocationId {
        let (locations, files) = (&mut self.module.locations, &self.program.files);
        let add = || locations.alloc(files.location(pos));
        *self.locations.entry(pos).or_insert_with(add)
    }

    pub fn declare(&mut self, name: String, pos: Pos) -> FuncId {
        let location = self.location(pos);
        self.module.functions.alloc(Function::new(name, location))
    }

    /// Returns the function for `instance`. A new one is declared and put on the worklist.
    pub fn function(&mut self, instance: MonoItem) -> Result<FuncId, DeferredError> {
        let context = self.context.of_callee(self.program, instance);
        if let Some(&id) = self.instances.get(&(instance, context)) {
            return Ok(id);
        }
        if self.instances.len() >= INSTANCES {
            return Err(DeferredError::limit(format!(
                "a kernel needs more than {INSTANCES} function instances"
            )));
        }
        let program = self.program;
        let shim_pos = || program.def(program.shim_owner()).pos;
        let (name, pos) = match instance {
            MonoItem::Item(def, args) => (program.show_instance(def, args), program.def(def).pos),
            MonoItem::Closure(ty) => {
                let Head::Closure(owner, index) = ty.head() else {
                    return Err(DeferredError::cycle());
                };
                let body = program.thir(owner)?;
                (
                    format!("{}::{{closure}}", program.def(owner).name),
                    body.exprs[body.closures[index as usize].body].pos,
                )
            }
            MonoItem::Drop(ty) => (format!("drop<{}>", program.show(ty)), shim_pos()),
            MonoItem::Dispatcher(dispatch) => (dispatch.name(program), shim_pos()),
        };
        let id = self.declare(name, pos);
        self.instances.insert((instance, context), id);
        self.queue.push((instance, context, id));
        Ok(id)
    }

    pub fn symbol(&mut self, symbol: Symbol) -> GlobalId {
        *self.symbol_ids.entry(symbol).or_insert_with(|| {
            let global = self.module.globals.alloc(Global::Symbol);
            self.symbols.insert(global, symbol);
            global
        })
    }

    /// Lowers functions until the worklist is empty.
    pub fn finish(&mut self) {
        // A dispatcher's targets may take more addresses, and so add targets.
        loop {
            while let Some((instance, context, id)) = self.queue.pop() {
                self.context = context;
                function::define(self, instance, id);
            }
            self.fill_statics();
            if !self.update_dispatchers() {
                return;
            }
        }
    }

    /// Whether arithmetic written in `def` panics on overflow. rustc puts the checks into the MIR
    /// of std and of each crate that asks for them, and removes them again if the crate that
    /// generates the machine code does not ask for them.
    pub fn checks_overflow(&self, def: DefId) -> bool {
        let krate = self.program.def(def).krate;
        let has_checks = krate.is_library() || has_overflow_checks(self.program, krate);
        has_checks && self.context.keeps_overflow_checks
    }
}
