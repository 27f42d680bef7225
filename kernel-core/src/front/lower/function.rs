//! The state of one function's lowering, and the calling convention.
//!
//! [`Builder`] mirrors the one in `rustc_mir_build::builder`. A function's parameters are, in
//! order:
//!
//! 1. the address for its result, if that is too large to return as scalars;
//! 2. the address of its captures, if it is a closure;
//! 3. the scalars or the address of each declared parameter;
//! 4. its caller's location, if it is `#[track_caller]` or part of the device library;
//! 5. the module's implicit parameters.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Exit, ImplicitParam, Join, Lowered, ModuleBuilder, MonoItem, Place, Value, scalar_types,
};
use crate::front::error::DeferredError;
use crate::front::hir::{LabelId, LocalId};
use crate::front::infer::{Closure, ExprId, PatId, PlaceElem, Thir, UseKind};
use crate::front::names::{DefId, Namespace};
use crate::front::program::Program;
use crate::front::syntax::files::Pos;
use crate::front::types::{Args, Head, Signature, Ty};
use crate::ir::{
    FuncId, Function, InlineHint, Label, Op, Operand, Precision, Region, SiteId, Type,
};

/// Builds one function. The rest of `lower` adds methods to it.
pub struct Builder<'m, 'p> {
    pub module: &'m mut ModuleBuilder<'p>,
    pub program: &'p Program,
    /// The definition whose code this is, and its generic arguments.
    pub owner: DefId,
    pub args: Args,
    pub body: &'m Thir,
    pub precision: Precision,
    pub checks_overflow: bool,
    /// Whether this computes a constant, whose temporaries are never dropped.
    pub is_constant: bool,

    pub id: FuncId,
    pub function: Function,
    /// The region that instructions are added to.
    pub region: Region,
    /// How many regions enclose `region`.
    pub nesting: usize,
    pub is_reachable: bool,
    /// The open blocks that some `Break` leaves.
    pub broken_labels: FxHashSet<Label>,
    pub pos: Pos,
    pub sites: FxHashMap<Pos, SiteId>,
    /// The errors that this function has emitted already.
    pub reported: FxHashSet<DeferredError>,
    pub last_error: Option<DeferredError>,

    pub locals: FxHashMap<LocalId, Place>,
    /// In a closure, the place that holds each captured path.
    pub captures: Vec<(LocalId, Vec<PlaceElem>, Place)>,
    /// For each open scope, the places that it drops when it ends.
    pub scopes: Vec<Vec<Place>>,
    /// The index of the scope that drops new temporaries.
    pub temporary_scope: usize,
    /// The temporaries whose lifetime is extended, each with the scope that drops it.
    pub extended: FxHashMap<ExprId, usize>,
    pub drop_flags: Vec<Operand>,
    /// The enclosing loops and labelled blocks, with the targets of `break` and `continue`.
    pub targets: Vec<(LabelId, Join, Option<Exit>)>,
    pub result: Option<Join>,
    /// The caller's location, if a panic here reports that instead of its own.
    pub caller: Option<Operand>,
    pub implicit: FxHashMap<ImplicitParam, Operand>,
}

impl Program {
    /// Whether `def` takes its caller's location. Every function of the device library does.
    pub fn tracks_caller(&self, def: DefId) -> bool {
        let item = self.def(def);
        let declared = || {
            let implemented = self.impl_trait(item.parent?)?;
            self.assoc_item(implemented.def, item.name, Namespace::Value)
        };
        item.krate.is_library()
            || item.attrs.has("track_caller")
            || declared().is_some_and(|member| self.impls_track_caller(member))
    }

    /// Whether the trait method `member` makes every impl `#[track_caller]`. Among std's traits,
    /// only `Index` and `IndexMut` do.
    pub fn impls_track_caller(&self, member: DefId) -> bool {
        let item = self.def(member);
        match item.krate.is_library() {
            true => matches!(item.name.as_str(), "index" | "index_mut"),
            false => item.attrs.has("track_caller"),
        }
    }

    pub fn inline_hint(&self, def: DefId) -> InlineHint {
        let args = self.def(def).attrs.get("inline");
        match args.map(|args| args.to_string()) {
            Some(args) if args.starts_with("always") => InlineHint::Always,
            Some(args) if args.starts_with("never") => InlineHint::Never,
            Some(_) => InlineHint::Hint,
            None => InlineHint::None,
        }
    }

    /// The library item that generated functions, such as drop glue, are attributed to.
    pub fn shim_owner(&self) -> DefId {
        self.core("ops::Drop")
    }

    /// Whether `def`, or an item or module around it, has the library's attribute `name`.
    fn is_within(&self, def: DefId, name: &str) -> bool {
        let mut around = std::iter::successors(Some(def), |&def| self.def(def).parent)
            .chain(self.ancestors(self.def(def).scope.module));
        around.any(|def| self.def(def).has_library_attr(name))
    }
}

/// Builds the function `id`, which has no THIR, by running `fill`.
pub fn build_shim<'p, T>(
    module: &mut ModuleBuilder<'p>,
    id: FuncId,
    owner: (DefId, Args),
    fill: impl FnOnce(&mut Builder<'_, 'p>) -> Lowered<T>,
) -> Lowered<T> {
    build(module, id, owner, &Thir::empty(), fill)
}

/// Builds the function `id` by running `fill`.
pub fn build<'p, T>(
    module: &mut ModuleBuilder<'p>,
    id: FuncId,
    (owner, args): (DefId, Args),
    body: &Thir,
    fill: impl FnOnce(&mut Builder<'_, 'p>) -> Lowered<T>,
) -> Lowered<T> {
    let program = module.program;
    let mut builder = Builder {
        program,
        owner,
        args,
        body,
        precision: if program.is_within(owner, "exact_floats") {
            Precision::Exact
        } else {
            module.precision
        },
        checks_overflow: module.checks_overflow(owner)
            && !program.is_within(owner, "no_overflow_checks"),
        is_constant: false,
        id,
        function: module.module.functions[id].clone(),
        region: Region::new(),
        nesting: 0,
        is_reachable: true,
        broken_labels: FxHashSet::default(),
        pos: program.def(owner).pos,
        sites: FxHashMap::default(),
        reported: FxHashSet::default(),
        last_error: None,
        locals: FxHashMap::default(),
        captures: Vec::new(),
        scopes: vec![Vec::new()],
        temporary_scope: 0,
        extended: FxHashMap::default(),
        drop_flags: Vec::new(),
        targets: Vec::new(),
        result: None,
        caller: None,
        implicit: FxHashMap::default(),
        module,
    };
    let outcome = fill(&mut builder);
    let results = builder.function.results.iter().copied().map(Operand::Undef);
    builder.perform(Op::Return(results.collect()));
    // Every drop flag starts cleared, and only now are they all known.
    let code = std::mem::take(&mut builder.region);
    builder.is_reachable = true;
    for flag in std::mem::take(&mut builder.drop_flags) {
        builder.set_flag(flag, false);
    }
    builder.region.extend(code);
    builder.function.body = builder.region;
    builder.module.module.functions[id] = builder.function;
    outcome
}

/// Gives the function `id` its body. Any error becomes an `Unsupported` in that body.
pub fn define(module: &mut ModuleBuilder, instance: MonoItem, id: FuncId) {
    let program = module.program;
    let (owner, ty) = match instance {
        MonoItem::Item(def, args) => (def, Ty::new(Head::FnItem(def), args)),
        MonoItem::Closure(ty) if let Head::Closure(owner, _) = ty.head() => (owner, ty),
        MonoItem::Dispatcher(dispatch) => return module.add_dispatcher(dispatch, id),
        MonoItem::Closure(ty) | MonoItem::Drop(ty) => {
            let owner = (program.shim_owner(), &[][..]);
            let _ = build_shim(module, id, owner, |builder| builder.drop_glue(ty));
            return;
        }
    };
    let found = program
        .def(owner)
        .attr_macro_error
        .filter(|_| Some(owner) != module.kernel)
        .map_or_else(|| program.thir(owner), Err);
    let body = found.clone().unwrap_or_else(|_| Thir::empty().into());
    let _ = build(module, id, (owner, ty.args()), &body, |builder| {
        let signature = builder.or_fail(program.concrete_signature(ty))?;
        match ty.head() {
            Head::Closure(_, index) => {
                builder.closure_body(&body.closures[index as usize], ty, signature)
            }
            _ => builder.item_body(signature, found.err()),
        }
    });
}

impl Builder<'_, '_> {
    /// Monomorphises a type of the THIR for this instance.
    pub fn concrete(&self, ty: Ty) -> Ty {
        self.program.monomorphize(ty, self.args)
    }

    pub fn ty(&self, expr: ExprId) -> Ty {
        self.concrete(self.body.exprs[expr].ty)
    }

    /// Whether the function being built belongs to the device library.
    pub fn is_in_library(&self) -> bool {
        self.program.def(self.owner).krate.is_library()
    }

    pub fn param(&mut self, ty: Type) -> Operand {
        let value = self.function.values.alloc(ty);
        self.function.params.push(value);
        value.into()
    }

    fn value_param(&mut self, ty: Ty) -> Lowered<Value> {
        let layout = self.layout(ty)?;
        Ok(match &layout.scalars {
            Some(scalars) => {
                Value::Scalars(scalars.iter().map(|&(_, ty)| self.param(ty)).collect())
            }
            None => Value::Memory(self.param(Type::Ptr)),
        })
    }

    fn value_params(&mut self, types: Args) -> Lowered<Vec<Value>> {
        types.iter().map(|&ty| self.value_param(ty)).collect()
    }

    fn declare_result(&mut self, ty: Ty) -> Lowered<()> {
        let layout = self.layout(ty)?;
        self.function.results = scalar_types(&layout);
        let address = layout.scalars.is_none().then(|| self.param(Type::Ptr));
        self.result = Some(Join {
            label: None,
            depth: 0,
            layout,
            address,
            is_discarded: false,
        });
        Ok(())
    }

    /// Declares the result and all parameters of a function that is not a closure.
    pub fn declare_signature(
        &mut self,
        signature: Signature,
        tracks_caller: bool,
    ) -> Lowered<Vec<Value>> {
        self.declare_result(signature.result)?;
        let values = self.value_params(signature.params)?;
        self.caller = tracks_caller.then(|| self.param(Type::I32));
        self.implicit_params();
        Ok(values)
    }

    fn item_body(&mut self, signature: Signature, missing: Option<DeferredError>) -> Lowered<()> {
        self.function.inline = self.program.inline_hint(self.owner);
        let values = self.declare_signature(signature, self.program.tracks_caller(self.owner))?;
        self.or_fail(missing.map_or(Ok(()), Err))?;
        self.bind_params_and_lower(&self.body.params, values, self.body.root)
    }

    fn closure_body(&mut self, closure: &Closure, ty: Ty, signature: Signature) -> Lowered<()> {
        self.function.inline = InlineHint::Hint;
        self.pos = self.body.exprs[closure.body].pos;
        self.declare_result(signature.result)?;
        let address = self.param(Type::Ptr);
        let values = self.value_params(signature.params)?;
        self.implicit_params();
        let mut environment = self.place_at(address, None, ty)?;
        if closure.kind == UseKind::ByValue {
            environment = self.schedule_drop(environment, 0)?;
            self.set_initialized(&environment, true);
        }
        for (index, capture) in closure.captures.iter().enumerate() {
            let field = self.field(&environment, 0, index)?;
            let place = match capture.mode {
                UseKind::ByValue => field,
                _ => self.deref(&field)?,
            };
            self.captures
                .push((capture.local, capture.path.clone(), place));
        }
        self.bind_params_and_lower(&closure.params, values, closure.body)
    }

    fn bind_params_and_lower(
        &mut self,
        params: &[PatId],
        values: Vec<Value>,
        root: ExprId,
    ) -> Lowered<()> {
        if let Some(&(error, pos)) = self.body.errors.first() {
            self.pos = pos;
            return Err(self.fail(error));
        }
        let signature = self.program.def(self.owner).signature();
        let is_unsafe =
            self.body.has_unsafe_block || signature.is_some_and(|it| it.unsafety.is_some());
        self.module.module.has_unsafe_code |= is_unsafe && !self.is_in_library();
        for (&pat, value) in params.iter().zip(values) {
            self.bind_value(pat, value, 0)?;
        }
        // The body's temporaries are dropped before the parameters.
        self.in_temporary_scope(|this| this.return_expr(root));
        Ok(())
    }
}
