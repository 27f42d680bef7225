//! The state of one function's lowering, and its way in and out.
//!
//! A function takes, in order: where to put a large result; a closure's address; its parameters'
//! leaves or addresses; if it tracks its caller, that caller's location; and the module's implicit.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::{Lowered, Value, leaf_types};
use super::flow::{Exit, Join};
use super::hooks::ImplicitParam;
use super::place::Place;
use super::{Instance, ModuleBuilder};
use crate::front::hir::{LabelId, LocalId};
use crate::front::infer::{Closure, ExprId, PatId, Step, TypedBody, Use};
use crate::front::intern::DeferredError;
use crate::front::names::{DefId, Namespace};
use crate::front::program::Program;
use crate::front::syntax::files::Pos;
use crate::front::types::{Args, Head, Signature, Ty};
use crate::ir::{
    FuncId, Function, InlineHint, Label, Op, Operand, Precision, Region, SiteId, Type,
};

pub(super) struct Builder<'m, 'p> {
    pub module: &'m mut ModuleBuilder<'p>,
    pub program: &'p Program,
    /// The definition whose code this is, and its generic arguments.
    pub owner: DefId,
    pub args: Args,
    pub body: &'m TypedBody,
    pub precision: Precision,
    pub checks_overflow: bool,
    /// Whether this computes a constant, whose temporaries live for ever.
    pub is_constant: bool,

    pub id: FuncId,
    pub function: Function,
    /// The region being written.
    pub region: Region,
    /// How many regions are around it.
    pub nesting: usize,
    pub is_reachable: bool,
    /// The open blocks that something leaves.
    pub left_labels: FxHashSet<Label>,
    pub pos: Pos,
    pub sites: FxHashMap<Pos, SiteId>,
    pub reported: FxHashSet<DeferredError>,
    pub last_error: Option<DeferredError>,

    pub locals: FxHashMap<LocalId, Place>,
    pub captures: Vec<(LocalId, Vec<Step>, Place)>,
    /// For each open scope, what it drops.
    pub scopes: Vec<Vec<Place>>,
    /// The scope that drops temporaries.
    pub temporary_scope: usize,
    /// Temporaries that live to the end of an outer scope instead.
    pub extended: FxHashMap<ExprId, usize>,
    pub drop_flags: Vec<Operand>,
    /// Where `break` and `continue` go.
    pub targets: Vec<(LabelId, Join, Option<Exit>)>,
    pub result: Option<Join>,
    /// The location that a panic here reports, if it is the caller's.
    pub caller: Option<Operand>,
    pub implicit: FxHashMap<ImplicitParam, Operand>,
}

impl Program {
    /// Whether `def` takes its caller's location. All of the library does.
    pub(super) fn tracks_caller(&self, def: DefId) -> bool {
        let item = self.def(def);
        let declared = || {
            self.assoc_item(
                self.impl_trait(item.parent?)?.def,
                item.name,
                Namespace::Value,
            )
        };
        item.krate.is_library()
            || item.attrs.has("track_caller")
            || declared().is_some_and(|member| self.impls_track_caller(member))
    }

    /// Whether a trait's `member` asks it of every impl. Of std's traits only the indexing ones do.
    pub(super) fn impls_track_caller(&self, member: DefId) -> bool {
        let item = self.def(member);
        match item.krate.is_library() {
            true => matches!(item.name.as_str(), "index" | "index_mut"),
            false => item.attrs.has("track_caller"),
        }
    }

    pub(super) fn inline_hint(&self, def: DefId) -> InlineHint {
        match self
            .def(def)
            .attrs
            .get("inline")
            .map(|args| args.to_string())
        {
            Some(args) if args.starts_with("always") => InlineHint::Always,
            Some(args) if args.starts_with("never") => InlineHint::Never,
            Some(_) => InlineHint::Hint,
            None => InlineHint::None,
        }
    }

    /// Whether `def`, or an item or module around it, has the library's attribute `name`.
    fn is_within(&self, def: DefId, name: &str) -> bool {
        let mut around = std::iter::successors(Some(def), |&def| self.def(def).parent)
            .chain(self.ancestors(self.def(def).scope.module));
        around.any(|def| self.def(def).has_library_attr(name))
    }
}

/// Writes the function `id` by running `fill`.
pub(super) fn build<'p, T>(
    module: &mut ModuleBuilder<'p>,
    id: FuncId,
    (owner, args): (DefId, Args),
    body: &TypedBody,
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
        left_labels: FxHashSet::default(),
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
    let results = builder
        .function
        .results
        .iter()
        .map(|&ty| Operand::Undef(ty))
        .collect();
    builder.perform(Op::Return(results));
    let code = std::mem::take(&mut builder.region);
    builder.is_reachable = true;
    std::mem::take(&mut builder.drop_flags)
        .into_iter()
        .for_each(|flag| builder.set_flag(flag, false));
    builder.region.extend(code);
    builder.function.body = builder.region;
    builder.module.module.functions[id] = builder.function;
    outcome
}

/// Gives an instance its code. A failure is part of that code.
pub(super) fn define(module: &mut ModuleBuilder, instance: Instance, id: FuncId) {
    let program = module.program;
    let (owner, ty) = match instance {
        Instance::Item(def, args) => (def, Ty::new(Head::FnItem(def), args)),
        Instance::Closure(ty) if let Head::Closure(owner, _) = ty.head() => (owner, ty),
        Instance::Dispatcher(dispatch) => return module.add_dispatcher(dispatch, id),
        Instance::Closure(ty) | Instance::Drop(ty) => {
            let _ = build(
                module,
                id,
                (program.core("ops::Drop"), &[]),
                &TypedBody::empty(),
                |b| b.drop_glue(ty),
            );
            return;
        }
    };
    let found = program
        .def(owner)
        .attr_macro_error
        .filter(|_| Some(owner) != module.kernel)
        .map_or_else(|| program.body(owner), Err);
    let body = found
        .clone()
        .unwrap_or_else(|_| Rc::new(TypedBody::empty()));
    let _ = build(module, id, (owner, ty.args()), &body, |builder| {
        let signature = builder.check(program.concrete_signature(ty))?;
        match ty.head() {
            Head::Closure(_, index) => {
                builder.closure_body(&body.closures[index as usize], ty, signature)
            }
            _ => builder.item_body(signature, found.err()),
        }
    });
}

impl Builder<'_, '_> {
    /// `ty`, from the typed body, for this instance.
    pub(super) fn concrete(&self, ty: Ty) -> Ty {
        self.program.instantiate(ty, self.args)
    }

    pub(super) fn ty(&self, expr: ExprId) -> Ty {
        self.concrete(self.body.exprs[expr].ty)
    }

    pub(super) fn param(&mut self, ty: Type) -> Operand {
        let value = self.function.values.alloc(ty);
        self.function.params.push(value);
        value.into()
    }

    fn value_param(&mut self, ty: Ty) -> Lowered<Value> {
        let layout = self.layout(ty)?;
        Ok(match layout.leaves {
            Some(_) => Value::Leaves(
                leaf_types(&layout)
                    .into_iter()
                    .map(|ty| self.param(ty))
                    .collect(),
            ),
            None => Value::Memory(self.param(Type::Ptr)),
        })
    }

    fn declare_result(&mut self, ty: Ty) -> Lowered<()> {
        let layout = self.layout(ty)?;
        self.function.results = leaf_types(&layout);
        let address = layout.leaves.is_none().then(|| self.param(Type::Ptr));
        self.result = Some(Join {
            label: None,
            depth: 0,
            layout,
            address,
            is_discarded: false,
        });
        Ok(())
    }

    /// Declares the result and all parameters of a function that is no closure.
    pub(super) fn declare_signature(
        &mut self,
        signature: Signature,
        tracks_caller: bool,
    ) -> Lowered<Vec<Value>> {
        self.declare_result(signature.result)?;
        let values = signature
            .params
            .iter()
            .map(|&ty| self.value_param(ty))
            .collect::<Lowered<Vec<_>>>()?;
        self.caller = tracks_caller.then(|| self.param(Type::I32));
        self.implicit_params();
        Ok(values)
    }

    fn item_body(&mut self, signature: Signature, missing: Option<DeferredError>) -> Lowered<()> {
        self.function.inline = self.program.inline_hint(self.owner);
        let values = self.declare_signature(signature, self.program.tracks_caller(self.owner))?;
        self.check(missing.map_or(Ok(()), Err))?;
        self.run(&self.body.params, values, self.body.root)
    }

    fn closure_body(&mut self, closure: &Closure, ty: Ty, signature: Signature) -> Lowered<()> {
        self.function.inline = InlineHint::Hint;
        self.pos = self.body.exprs[closure.body].pos;
        self.declare_result(signature.result)?;
        let address = self.param(Type::Ptr);
        let values = signature
            .params
            .iter()
            .map(|&ty| self.value_param(ty))
            .collect::<Lowered<Vec<_>>>()?;
        self.implicit_params();
        let mut environment = self.place_at(address, None, ty)?;
        if closure.strongest == Use::Move {
            environment = self.own(environment, 0)?;
            self.mark(&environment, true);
        }
        for (index, capture) in closure.captures.iter().enumerate() {
            let field = self.field(&environment, 0, index)?;
            let place = if capture.mode == Use::Move {
                field
            } else {
                self.deref(&field)?
            };
            self.captures
                .push((capture.local, capture.path.clone(), place));
        }
        self.run(&closure.params, values, closure.body)
    }

    fn run(&mut self, params: &[PatId], values: Vec<Value>, root: ExprId) -> Lowered<()> {
        if let Some(&(error, pos)) = self.body.errors.first() {
            self.pos = pos;
            return Err(self.fail(error));
        }
        for (&pat, value) in params.iter().zip(values) {
            self.bind_value(pat, value, 0)?;
        }
        // The body's temporaries are dropped before the parameters.
        self.terminating(|this| this.return_expr(root));
        Ok(())
    }
}
