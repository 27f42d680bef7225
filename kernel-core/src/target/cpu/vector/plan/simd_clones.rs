//! Plans SIMD clones: copies of called functions that run for a whole gang, as OpenMP's `declare
//! simd` makes.
//!
//! A function is cloned for the strides of its arguments, so `f(%n, %i)` with a uniform `%n` and an
//! affine `%i` passes two scalars. A function that cannot be cloned, such as a recursive one, is
//! called once for each active lane.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cost::{self, Cost};
use super::{Context, Plan, Role, Shape};
use crate::ir::*;

/// After this many clones of a function, its other calls share one clone whose arguments are all
/// varying.
const MAX_CLONES: usize = 2;

/// A function, and the stride of each argument that is affine.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    pub function: FuncId,
    strides: Vec<Option<i64>>,
}

/// A function, planned for one [`Signature`].
pub struct SimdClone {
    pub plan: Plan,
    /// The values that hold its results once its body has run.
    pub results: Vec<Value>,
    /// Distinguishes it from the kernel's other clones.
    pub number: usize,
    pub(super) cost: Cost,
}

pub(super) struct Planner<'a> {
    context: Context<'a>,
    width: u32,
    recursive: FxHashSet<FuncId>,
    planned: FxHashMap<Signature, Option<Rc<SimdClone>>>,
}

impl Plan {
    fn signature(&self, function: FuncId, args: &[Operand]) -> Signature {
        let stride = |&arg: &Operand| match arg {
            Operand::Value(value) => self.shape(value).stride(),
            _ => Some(self.storage.fixed_stride(&self.function, arg)),
        };
        Signature {
            function,
            strides: args.iter().map(stride).collect(),
        }
    }

    /// The clone that a call runs, if there is one.
    pub fn callee(&self, function: FuncId, args: &[Operand]) -> Option<&SimdClone> {
        self.callees
            .get(&self.signature(function, args))
            .map(Rc::as_ref)
    }
}

impl<'a> Planner<'a> {
    pub fn new(context: Context<'a>, width: u32) -> Planner<'a> {
        let recursive = context.summary.recursive_functions();
        Planner {
            context,
            width,
            recursive,
            planned: FxHashMap::default(),
        }
    }

    /// Plans the clones that `caller` calls.
    pub fn plan_calls(&mut self, caller: &mut Plan) {
        let mut signatures = Vec::new();
        walk(&caller.function.body, &mut |inst| {
            if let Op::Call { callee, args } = &inst.op {
                signatures.push(caller.signature(*callee, args));
            }
        });
        for signature in signatures {
            let callee = self.find_or_plan(signature.clone());
            caller
                .callees
                .extend(callee.map(|callee| (signature, callee)));
        }
    }

    fn find_or_plan(&mut self, mut signature: Signature) -> Option<Rc<SimdClone>> {
        let clones = (self.planned.keys()).filter(|other| other.function == signature.function);
        if clones.count() >= MAX_CLONES && !self.planned.contains_key(&signature) {
            signature.strides.fill(None);
        }
        if let Some(planned) = self.planned.get(&signature) {
            return planned.clone();
        }
        let callee = self.plan(&signature).map(Rc::new);
        self.planned.insert(signature, callee.clone());
        callee
    }

    fn plan(&mut self, signature: &Signature) -> Option<SimdClone> {
        let source = &self.context.summary.kernel.module.functions[signature.function];
        let has_wide_values = (source.params.iter().map(|&param| &source.values[param]))
            .chain(&source.results)
            .any(|&ty| ty == Type::I128);
        if self.recursive.contains(&signature.function) || has_wide_values {
            return None;
        }
        let (function, results) = with_one_exit(source);
        let shape = |stride: &Option<i64>| stride.map_or(Shape::Varying, Shape::affine);
        let params = Vec::from_iter(signature.strides.iter().map(shape));
        let mut plan =
            Plan::analyse(self.context, function, Role::Callee(&params), self.width).ok()?;

        self.plan_calls(&mut plan);
        let cost = cost::of(&plan);
        plan.refine(self.context.layout);
        Some(SimdClone {
            plan,
            cost,
            results,
            number: self.planned.len(),
        })
    }
}

/// Wraps a function's body in a block that every `Return` breaks out of, so that lanes reconverge
/// there. Also returns that block's results.
fn with_one_exit(source: &Function) -> (Function, Vec<Value>) {
    let mut function = source.clone();
    let (label, mut body) = (function.new_label(), std::mem::take(&mut function.body));
    walk_mut(&mut body, &mut |inst| {
        if let Op::Return(args) = &mut inst.op {
            let args = std::mem::take(args);
            inst.op = Op::Break { label, args };
        }
    });
    let results = Vec::from_iter(source.results.iter().map(|&ty| function.values.alloc(ty)));
    let site = body[0].site;
    function.body = vec![Inst {
        op: Op::Block { label, body },
        results: results.clone(),
        site,
    }];
    (function, results)
}
