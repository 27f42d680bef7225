//! Instantiation: from typed bodies and concrete generic arguments to IR.
//!
//! Code that cannot run on a device becomes `Unsupported` where it stands, and is an error only if
//! it survives folding.

mod arithmetic;
mod call;
mod cast;
mod constant;
mod dispatch;
mod drop;
mod emit;
mod entry;
mod expr;
mod flow;
mod format;
mod function;
mod gpu;
mod hooks;
mod intrinsic;
mod message;
mod overlay;
mod packing;
mod pat;
mod place;
mod report;
mod shared;
mod simd;
mod split;
mod tag;
mod temporary;
mod trace;
mod unsize;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

pub use self::constant::{Constant, ConstantKey};
use self::dispatch::{Dispatch, Dispatcher};
pub use self::entry::{Entry, Root, lower_root};
pub use self::hooks::ImplicitParam;
use self::hooks::ImplicitUsers;
pub use self::overlay::Overlays;
use self::shared::SharedMemory;
use self::trace::{Calls, Trace, TraceKey};
use super::intern::DeferredError;
use super::limits::INSTANCES;
use super::names::{CrateId, DefId};
use super::program::Program;
use super::syntax::files::Pos;
use super::types::{Args, Head, Ty};
use crate::ir::{
    FuncId, Function, Global, GlobalId, InlineHint, LocationId, Message, MessageId, Module,
    Precision, ProblemId,
};

/// Something that becomes a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Instance {
    Item(DefId, Args),
    Closure(Ty),
    /// Drops the value of this type that its parameter points to.
    Drop(Ty),
    Dispatcher(Dispatch),
}

/// Something whose address is taken, and that has one address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Symbol {
    /// The function or closure of this type.
    Function(Ty),
    /// The vtable of a type, as a trait object of the second type. An upcast keeps it.
    Vtable(Ty, Ty),
    Static(DefId),
}

/// What an instance inherits from its callers. It is lowered once for each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    /// Whether it runs on behalf of a panic's hooks.
    is_reporting: bool,
    /// Whether the crate in which rustc would generate its code has overflow checks.
    keeps_overflow_checks: bool,
}

impl Context {
    fn of_kernel(program: &Program) -> Context {
        Context {
            is_reporting: false,
            keeps_overflow_checks: program
                .krate(CrateId::LOCAL)
                .source
                .settings()
                .overflow_checks,
        }
    }

    /// rustc generates the code of a generic or `#[inline]` function in its caller's crate.
    fn of_callee(mut self, program: &Program, callee: Instance) -> Context {
        if let Instance::Item(def, []) = callee
            && let krate = program.def(def).krate
            && !krate.is_library()
            && matches!(
                program.inline_hint(def),
                InlineHint::None | InlineHint::Never
            )
        {
            self.keeps_overflow_checks = program.krate(krate).source.settings().overflow_checks;
        }
        self
    }
}

/// Builds one module.
struct ModuleBuilder<'p> {
    program: &'p Program,
    module: Module,
    precision: Precision,
    /// The kernel's function, whose text rustc has confirmed.
    kernel: Option<DefId>,
    /// Whether it computes a constant, and is no kernel.
    is_constant: bool,
    overlays: Overlays,
    /// The hidden parameters that every function has.
    implicit: Vec<ImplicitParam>,
    implicit_users: ImplicitUsers,
    /// That of the code being lowered.
    context: Context,
    printed: BTreeSet<MessageId>,
    /// Whether some print takes several records, so that each must name its thread.
    splits_prints: bool,
    traces: FxHashMap<TraceKey, Option<Trace>>,
    /// Set if it computes a trace, and is no kernel.
    intercepted: Option<Calls>,
    instances: FxHashMap<(Instance, Context), FuncId>,
    /// Instances that have been called, and have no code yet.
    queue: Vec<(Instance, Context, FuncId)>,
    locations: FxHashMap<Pos, LocationId>,
    constants: FxHashMap<Global, GlobalId>,
    symbol_ids: FxHashMap<Symbol, GlobalId>,
    symbols: BTreeMap<GlobalId, Symbol>,
    dispatchers: Vec<Dispatcher>,
    messages: FxHashMap<Message, MessageId>,
    problems: FxHashMap<DeferredError, ProblemId>,
    shared: SharedMemory,
}

impl<'p> ModuleBuilder<'p> {
    fn new(program: &'p Program, precision: Precision) -> Self {
        let (module, kernel, instances, queue, locations, constants, messages, problems, shared) =
            Default::default();
        let (overlays, implicit, implicit_users, printed) = Default::default();
        let (symbol_ids, symbols, dispatchers) = Default::default();
        ModuleBuilder {
            is_constant: false,
            symbol_ids,
            symbols,
            dispatchers,
            overlays,
            implicit,
            implicit_users,
            context: Context::of_kernel(program),
            printed,
            splits_prints: false,
            traces: FxHashMap::default(),
            intercepted: None,
            program,
            module,
            precision,
            kernel,
            instances,
            queue,
            locations,
            constants,
            messages,
            problems,
            shared,
        }
    }

    fn location(&mut self, pos: Pos) -> LocationId {
        *self.locations.entry(pos).or_insert_with(|| {
            self.module
                .locations
                .alloc(self.program.files.location(pos))
        })
    }

    fn declare(&mut self, name: String, pos: Pos) -> FuncId {
        let location = self.location(pos);
        self.module.functions.alloc(Function::new(name, location))
    }

    /// The function for `instance`, which gets its code later.
    fn function(&mut self, instance: Instance) -> Result<FuncId, DeferredError> {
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
        let (name, pos) = match instance {
            Instance::Item(def, args) => (program.show_instance(def, args), program.def(def).pos),
            Instance::Closure(ty) => {
                let Head::Closure(owner, index) = ty.head() else {
                    return Err(Program::cycle());
                };
                let body = program.body(owner)?;
                (
                    format!("{}::{{closure}}", program.def(owner).name),
                    body.exprs[body.closures[index as usize].body].pos,
                )
            }
            Instance::Drop(ty) => (
                format!("drop<{}>", program.show(ty)),
                program.def(program.core("ops::Drop")).pos,
            ),
            Instance::Dispatcher(dispatch) => (
                dispatch.name(program),
                program.def(program.core("ops::Drop")).pos,
            ),
        };
        let id = self.declare(name, pos);
        self.instances.insert((instance, context), id);
        self.queue.push((instance, context, id));
        Ok(id)
    }

    fn symbol(&mut self, symbol: Symbol) -> GlobalId {
        *self.symbol_ids.entry(symbol).or_insert_with(|| {
            let global = self.module.globals.alloc(Global::Symbol);
            self.symbols.insert(global, symbol);
            global
        })
    }

    /// Gives every function that was called its code.
    fn finish(&mut self) {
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

    /// Whether arithmetic written in `def` panics on overflow. rustc puts the checks in std's MIR and in
    /// that of crates which ask for them, and drops them if the crate that generates the code does not.
    fn checks_overflow(&self, def: DefId) -> bool {
        let krate = self.program.def(def).krate;
        let has_checks =
            krate.is_library() || self.program.krate(krate).source.settings().overflow_checks;
        has_checks && self.context.keeps_overflow_checks
    }
}
