//! Plans the functions that a gang calls for all of its lanes at once.
//!
//! A function gets a version for the strides of its arguments. One that has none is called for
//! each lane in turn.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cost::{self, Cost};
use super::{Context, Plan, Role, Shape};
use crate::ir::*;

/// After this many versions of a function, its other calls share one whose arguments all vary.
const MAX_VERSIONS: usize = 2;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    pub function: FuncId,
    strides: Vec<Option<i64>>,
}

/// A version of a function.
pub struct Callee {
    pub plan: Plan,
    /// What it returns, once its body has run.
    pub results: Vec<Value>,
    /// Tells it from the kernel's other callees.
    pub number: usize,
    pub(super) cost: Cost,
}

pub(super) struct Planner<'a> {
    context: Context<'a>,
    width: u32,
    recursive: FxHashSet<FuncId>,
    planned: FxHashMap<Signature, Option<Rc<Callee>>>,
}

impl Plan {
    fn signature(&self, function: FuncId, args: &[Operand]) -> Signature {
        let stride = |&arg: &Operand| match arg {
            Operand::Value(value) => self.shape(value).stride(),
            Operand::Slot(slot) => Some(self.origins.slot_stride(&self.function, slot) as i64),
            _ => Some(0),
        };
        Signature {
            function,
            strides: args.iter().map(stride).collect(),
        }
    }

    /// The version that a call runs.
    pub fn callee(&self, function: FuncId, args: &[Operand]) -> Option<&Callee> {
        self.callees
            .get(&self.signature(function, args))
            .map(Rc::as_ref)
    }
}

impl<'a> Planner<'a> {
    pub fn new(context: Context<'a>, width: u32) -> Planner<'a> {
        let recursive = context.survey.recursive_functions();
        Planner {
            context,
            width,
            recursive,
            planned: FxHashMap::default(),
        }
    }

    /// Plans what the function of `caller` calls.
    pub fn plan_calls(&mut self, caller: &mut Plan) {
        let mut signatures = Vec::new();
        walk(&caller.function.body, &mut |inst| {
            if let Op::Call { callee, args } = &inst.op {
                signatures.push(caller.signature(*callee, args));
            }
        });
        for signature in signatures {
            let callee = self.version(signature.clone());
            caller
                .callees
                .extend(callee.map(|callee| (signature, callee)));
        }
    }

    fn version(&mut self, mut signature: Signature) -> Option<Rc<Callee>> {
        let versions = self
            .planned
            .keys()
            .filter(|other| other.function == signature.function);
        if versions.count() >= MAX_VERSIONS && !self.planned.contains_key(&signature) {
            signature.strides.fill(None);
        }
        if let Some(planned) = self.planned.get(&signature) {
            return planned.clone();
        }
        let callee = self.plan(&signature).map(Rc::new);
        self.planned.insert(signature, callee.clone());
        callee
    }

    fn plan(&mut self, signature: &Signature) -> Option<Callee> {
        let source = &self.context.survey.kernel.module.functions[signature.function];
        let has_wide_values = (source.params.iter().map(|&param| &source.values[param]))
            .chain(&source.results)
            .any(|&ty| ty == Type::I128);
        if self.recursive.contains(&signature.function) || has_wide_values {
            return None;
        }
        let (function, results) = with_one_exit(source);
        let params: Vec<_> = signature
            .strides
            .iter()
            .map(|stride| stride.map_or(Shape::Varying, Shape::linear))
            .collect();
        let mut plan =
            Plan::analyse(self.context, function, Role::Callee(&params), self.width).ok()?;

        self.plan_calls(&mut plan);
        let cost = cost::of(&plan);
        plan.refine(self.context.layout);
        Some(Callee {
            plan,
            cost,
            results,
            number: self.planned.len(),
        })
    }
}

/// The function with its body in a block that every `Return` leaves instead, and that block's results.
fn with_one_exit(source: &Function) -> (Function, Vec<Value>) {
    let mut function = source.clone();
    let (label, mut body) = (function.new_label(), std::mem::take(&mut function.body));
    walk_mut(&mut body, &mut |inst| {
        if let Op::Return(args) = &mut inst.op {
            inst.op = Op::Break {
                label,
                args: std::mem::take(args),
            };
        }
    });
    let results: Vec<_> = source
        .results
        .iter()
        .map(|&ty| function.values.alloc(ty))
        .collect();
    let site = body[0].site;
    function.body = vec![Inst {
        op: Op::Block { label, body },
        results: results.clone(),
        site,
    }];
    (function, results)
}
