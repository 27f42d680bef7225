//! Decides whether and how a kernel is vectorised. Nothing here depends on LLVM.
//!
//! [`Plan::new`] works on its own copy of the function, in these steps:
//!
//! | step | file | what it does |
//! | --- | --- | --- |
//! | prepare | `early_exits`, `copies` | Rewrite control flow and small copies into forms that suit masks. |
//! | | `transpose` | Exchanges the axes, for a second plan whose lanes are along y. |
//! | analyse | `storage` | Lays out stack slots, and finds the memory that each pointer is in. |
//! | | `index_splitting` | Makes `index() / n` uniform by choosing where gangs end. |
//! | | `shape`, `shape_analysis` | Find which values are uniform or affine, and which jumps diverge. |
//! | | `likely_strides` | Finds the varying values that are affine in most gangs. |
//! | | `index_patterns` | Recognises the varying indices that need no gather. |
//! | | `simd_clones` | Repeats the analysis for called functions. |
//! | | `narrowing`, `unroll` | Compute small varying indices in 32 bits, and unroll walks along rows, after which the analysis is repeated. |
//! | decide | `width`, `cost` | Choose the number of lanes, and test that vectors are profitable. |
//! | | `sub_gangs` | Chooses the loops that run in narrower gangs. |
//! | refine | `speculation` | Chooses the code that gets a speculative copy. |
//! | | `prefetch`, `address_steps` | Insert prefetches, and choose the order of blocks. |
//! | | `interleaved` | Groups the accesses to the fields of an array of structs. |
//! | split | `interchange` | Makes many gangs take turns in a loop with a long step. |
//! | | `fission` | Splits the function at its barriers. |

mod address_steps;
mod copies;
mod cost;
mod early_exits;
mod fission;
mod index_patterns;
mod index_splitting;
mod interchange;
mod interleaved;
mod likely_strides;
mod narrowing;
mod prefetch;
mod shape;
mod shape_analysis;
mod simd_clones;
mod speculation;
mod storage;
mod sub_gangs;
mod transpose;
mod unroll;
mod width;

use std::fmt;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::abi::Schedule;
use crate::analysis::{contains, observes_atomics};
use crate::ir::*;
use crate::target::cpu::isa::Vectors;
use crate::target::cpu::layout::Layout;
use crate::target::lower::KernelSummary;
use address_steps::Definitions;
use cost::Cost;
pub use fission::{BarrierRegion, Fission};
pub use index_splitting::{Division, IndexSplit};
pub use interchange::Strip;
pub use interleaved::{CHUNK_BYTES, GroupMember, MAX_INTERLEAVE_FACTOR};
pub use prefetch::Cache;
use prefetch::Prefetches;
pub use shape::{Shape, result_stride};
pub use shape_analysis::always_panics;
use shape_analysis::{ShapeAnalysis, Shapes};
pub use simd_clones::SimdClone;
pub use speculation::{Speculation, has_effect};
pub use storage::{Storage, StorageMap};
pub use sub_gangs::SubGangs;

/// The most stack that a gang's locals may take.
const MAX_SLOT_BYTES: u64 = 256 << 10;

/// The most branches and checks. LLVM takes quadratic time over the tests of one mask.
const MAX_BRANCHES: usize = 1000;

/// When the vector tier is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vectorise {
    /// If the cost model expects it to be faster.
    IfProfitable,
    /// Whenever it gives the right answer. Tests use this.
    #[cfg(test)]
    IfLegal,
}

/// Why a kernel is left to the scalar tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotVectorised {
    ExplicitSimd,
    Spins,
    DivergentSync,
    NarrowBlock,
    LargeLocals,
    ManyBranches,
    ManyScattered,
    Unprofitable,
}

impl fmt::Display for NotVectorised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            NotVectorised::ExplicitSimd => "each has vectors of its own",
            NotVectorised::Spins => "a loop may wait for another thread's atomic write",
            NotVectorised::DivergentSync => "some threads may skip a barrier or warp operation",
            NotVectorised::NarrowBlock => "the block's rows do not fill vectors",
            NotVectorised::LargeLocals => "its local variables are too large",
            NotVectorised::ManyBranches => "it has too many branches",
            NotVectorised::ManyScattered => "its many scattered accesses would be slow to compile",
            NotVectorised::Unprofitable => "vectors would be slower",
        })
    }
}

/// Everything that the emitter needs to know about one function.
pub struct Plan {
    /// The function, as the steps above have rewritten it.
    pub function: Function,
    /// The number of lanes in a gang.
    pub width: u32,
    pub vectors: Vectors,
    /// Whether every row of a block is a whole number of gangs, so that each gang starts with all
    /// lanes active.
    pub has_whole_gangs: bool,
    pub splits: Vec<IndexSplit>,
    /// The values that a split makes uniform or affine.
    pub divisions: FxHashMap<Value, Division>,
    pub storage: StorageMap,
    pub shapes: Shapes,
    pub speculation: Speculation,
    pub prefetches: Prefetches,
    /// The members of interleaved groups, by the results of their instructions.
    pub groups: FxHashMap<Value, GroupMember>,
    /// The `Block`s that run in sub-gangs.
    pub sub_gangs: FxHashMap<Label, SubGangs>,
    /// The loops that have been strip-mined, if any. A barrier then holds for a whole group.
    pub strips: Vec<Strip>,
    /// Set if the function has been split at its barriers.
    pub fission: Option<Fission>,
    /// Whether the function's x and y axes have been exchanged.
    pub is_transposed: bool,
    /// A cheaper plan whose lanes are along y, for the launches that have enough rows.
    pub along_y: Option<Box<Plan>>,
    /// The cost of an entry.
    pub cost: Cost,
    /// The loops that run only what an unrolled copy has left.
    remainders: FxHashSet<Label>,
    definitions: Rc<Definitions>,
    callees: FxHashMap<simd_clones::Signature, Rc<SimdClone>>,
    /// The likely strides of varying values.
    likely_strides: FxHashMap<Value, i64>,
    /// By index, whether anything reads each value.
    used: Vec<bool>,
}

/// What the plans of a kernel's entry and of its callees have in common.
#[derive(Clone, Copy)]
struct Context<'a> {
    summary: &'a KernelSummary<'a>,
    layout: &'a Layout,
    vectors: Vectors,
}

/// Whether a function is the entry, and if not, the shapes of its parameters.
#[derive(Clone, Copy)]
enum Role<'a> {
    Entry,
    Callee(&'a [Shape]),
}

impl Plan {
    /// Plans a kernel's entry, and the functions that it calls.
    pub fn new(
        summary: &KernelSummary,
        layout: &Layout,
        vectors: Vectors,
        policy: Vectorise,
    ) -> Result<Plan, NotVectorised> {
        if layout.explicit_simd {
            return Err(NotVectorised::ExplicitSimd);
        }
        let module = &summary.kernel.module;
        let mut callees = summary.functions[1..]
            .iter()
            .map(|&id| &module.functions[id]);
        // In lockstep, a lane that holds a lock would wait for the lanes that spin on it, and lanes
        // that retry a compare-and-swap would make each other fail.
        let entry = summary.entry();
        let may_spin =
            |op: &Op| matches!(op, Op::Loop { body, .. } if observes_atomics(entry, body));
        if contains(&entry.body, &may_spin)
            || callees.any(|callee| observes_atomics(callee, &callee.body))
        {
            return Err(NotVectorised::Spins);
        }
        let context = Context {
            summary,
            layout,
            vectors,
        };
        let plan = Plan::of_entry(context, entry)?;
        let along_y = (transpose::entry(context))
            .filter(|_| plan.cost.scattered > 0)
            .and_then(|function| Plan::of_entry(context, &function).ok())
            .filter(|along_y| policy != Vectorise::IfProfitable || cost::prefers(along_y, &plan));
        if policy == Vectorise::IfProfitable {
            cost::check(along_y.as_ref().unwrap_or(&plan), layout)?;
        }
        let finish_along_y = |plan: Plan| {
            Box::new(Plan {
                is_transposed: true,
                ..plan.finished(context)
            })
        };
        Ok(Plan {
            along_y: along_y.map(finish_along_y),
            ..plan.finished(context)
        })
    }

    /// Plans an entry as far as its cost.
    fn of_entry(context: Context, entry: &Function) -> Result<Plan, NotVectorised> {
        let analyse = |function, width| Plan::analyse(context, function, Role::Entry, width);
        let mut plan = analyse(
            entry.clone(),
            width::initial(entry, context.layout, context.vectors)?,
        )?;
        if width::should_double(&plan, context.layout) {
            plan = analyse(entry.clone(), 2 * plan.width).unwrap_or(plan);
        }
        if let Some(narrowed) = narrowing::run(&plan) {
            plan = analyse(narrowed, plan.width).unwrap_or(plan);
        }
        if let Some((unrolled, remainders)) = unroll::run(&plan)
            && let Ok(unrolled) = analyse(unrolled, plan.width)
        {
            plan = Plan {
                remainders,
                ..unrolled
            };
        }
        plan.plan_parts(context);
        plan.cost = cost::of(&plan);
        Ok(plan)
    }

    /// Takes an entry's plan through the steps that follow the cost model.
    fn finished(mut self, context: Context) -> Plan {
        if let Some(plan) = self.interchanged(context) {
            return plan;
        }
        self.refine(context.layout);
        if context.layout.uses_barrier {
            self.fission = fission::run(&mut self, context.layout);
        }
        self
    }

    /// Plans the parts of the entry that have plans of their own.
    fn plan_parts(&mut self, context: Context) {
        simd_clones::Planner::new(context, self.width).plan_calls(self);
        // Without cooperation, the scalar tier is the better way to run one thread at a time.
        if context.layout.cooperates {
            self.sub_gangs = sub_gangs::choose(context, self);
        }
    }

    /// The whole plan with its loops interchanged, if it has any that should and can be.
    fn interchanged(&mut self, context: Context) -> Option<Plan> {
        let loops = prefetch::loops_with_long_steps(self, context.layout);
        let (function, strips) = interchange::strip_mine(self, &loops)?;
        let mut plan = Plan::analyse(context, function, Role::Entry, self.width).ok()?;
        (plan.strips, plan.cost) = (strips, self.cost);
        plan.remainders.clone_from(&self.remainders);
        plan.plan_parts(context);
        plan.refine(context.layout);
        plan.fission = Some(fission::run(&mut plan, context.layout)?);
        Some(plan)
    }

    /// Prepares and analyses a function for gangs of `width` lanes.
    fn analyse(
        context: Context,
        mut function: Function,
        role: Role,
        width: u32,
    ) -> Result<Plan, NotVectorised> {
        let Context {
            summary, layout, ..
        } = context;
        let mut branches = 0;
        walk(&function.body, &mut |inst| {
            branches += usize::from(matches!(inst.op, Op::If { .. }))
        });
        if branches > MAX_BRANCHES {
            return Err(NotVectorised::ManyBranches);
        }
        early_exits::flatten(&mut function);
        copies::expand(summary, &mut function, role);
        let storage = StorageMap::new(summary, &function, role);
        if storage.slot_bytes * u64::from(width) > MAX_SLOT_BYTES {
            return Err(NotVectorised::LargeLocals);
        }
        // A kernel with warp operations runs in gangs only if its rows are whole warps.
        let width_divides_rows =
            layout.uses_warp || layout.block.is_some_and(|[x, ..]| x % width == 0);
        let (splits, divisions) = match role {
            Role::Entry => index_splitting::find(&function, layout, width),
            Role::Callee(_) => Default::default(),
        };
        let analysis = ShapeAnalysis {
            function: &function,
            storage: &storage,
            divisions: &divisions,
            width,
            is_aligned: width_divides_rows && layout.schedule == Schedule::Blocks,
            has_whole_blocks: layout.cooperates,
            has_divergent_sync: false,
        };
        let shapes = analysis.run(role)?;
        Ok(Plan {
            has_whole_gangs: width_divides_rows && layout.cooperates,
            splits,
            divisions,
            ..Plan::unrefined(function, width, context.vectors, storage, shapes)
        })
    }

    /// A plan that has made no choice but its width.
    fn unrefined(
        function: Function,
        width: u32,
        vectors: Vectors,
        storage: StorageMap,
        shapes: Shapes,
    ) -> Plan {
        Plan {
            likely_strides: likely_strides::find(&function, &shapes, &storage, width),
            used: uses(&function),
            definitions: Rc::new(Definitions::new(&function)),
            function,
            width,
            vectors,
            has_whole_gangs: false,
            splits: Vec::new(),
            divisions: FxHashMap::default(),
            storage,
            shapes,
            speculation: Speculation::None,
            prefetches: Prefetches::default(),
            groups: FxHashMap::default(),
            sub_gangs: FxHashMap::default(),
            strips: Vec::new(),
            fission: None,
            is_transposed: false,
            along_y: None,
            cost: Cost::default(),
            remainders: FxHashSet::default(),
            callees: FxHashMap::default(),
        }
    }

    /// Makes the choices that affect only speed, and that the cost model ignores.
    fn refine(&mut self, layout: &Layout) {
        self.speculation =
            speculation::choose(self, layout.uses_barrier || !self.strips.is_empty());
        self.prefetches = prefetch::insert(self, layout);
        self.groups = interleaved::find(self);
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.shapes.get(value)
    }

    /// Whether a varying value needs a select at each jump, to keep what earlier lanes have brought.
    pub fn is_blended(&self, value: Value) -> bool {
        self.shape(value) == Shape::Varying && self.shapes.is_merged_apart(value)
    }

    /// The stride that a value is proved to have, or else the one that it has in most gangs.
    pub fn likely_stride(&self, value: Value) -> Option<i64> {
        self.shape(value)
            .stride()
            .or_else(|| self.likely_strides.get(&value).copied())
    }

    /// Whether the lanes may disagree on a condition, but seldom do.
    pub fn is_likely_uniform(&self, condition: Operand) -> bool {
        matches!(condition, Operand::Value(value) if self.likely_strides.get(&value) == Some(&0))
            && !self.shapes.is_uniform(condition)
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.used[index(value)]
    }
}

/// The address of a load or store, if it is a value.
fn accessed_address(op: &Op) -> Option<Value> {
    let (Op::Load { address, .. } | Op::Store { address, .. }) = *op else {
        return None;
    };
    match address {
        Operand::Value(address) => Some(address),
        _ => None,
    }
}

/// The condition of an `If` with an arm that jumps away or returns, as opposed to panicking.
fn exit_condition(op: &Op) -> Option<Operand> {
    let Op::If { condition, .. } = *op else {
        return None;
    };
    let mut has_exit = false;
    op.for_each_region(|arm| has_exit |= !falls_through(arm) && !always_panics(arm));
    has_exit.then_some(condition)
}

/// By index, whether each value is read.
fn uses(function: &Function) -> Vec<bool> {
    let mut used = vec![false; function.values.len()];
    walk(&function.body, &mut |inst| {
        inst.op.for_each_operand(|operand| {
            if let Operand::Value(value) = *operand {
                used[index(value)] = true;
            }
        });
    });
    used
}
