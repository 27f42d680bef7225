//! Decides whether and how a kernel runs in gangs.

mod calls;
mod cost;
mod cuts;
mod divergence;
mod expectations;
mod hopes;
mod locality;
mod normalise;
mod origins;
mod phases;
mod records;
mod shape;
mod slopes;
mod width;

use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::abi::Schedule;

use crate::analysis::observes_atomics;
use crate::ir::*;
use crate::target::cpu::host::Vectors;
use crate::target::cpu::launch::Layout;
use crate::target::lower::Survey;
pub use calls::Callee;
pub use cuts::{Cut, Division};
pub use divergence::{Shapes, is_fatal};
pub use hopes::{Hopeful, has_effect, is_expected_uniform};
pub use locality::Cache;
use locality::Locality;
pub use origins::{Origin, Origins};
pub use phases::{Phase, Phases};
pub use records::{Field, MAX_FIELDS};
pub use shape::{Shape, carried_stride};

/// The most stack that a gang's locals may take.
const MAX_SLOT_BYTES: u64 = 256 << 10;

/// The most branches and checks. LLVM takes quadratic time over the tests of one mask.
const MAX_BRANCHES: usize = 1000;

/// When the fast tier is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vectorise {
    /// Where it should be faster.
    WhereItPays,
    /// Wherever it gives the right answer.
    WherePossible,
}

/// Why a kernel runs one thread at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declined {
    ExplicitSimd,
    Spins,
    DivergentWait,
    NarrowBlock,
    LargeLocals,
    ManyBranches,
    ManyScattered,
    Slower,
}

impl fmt::Display for Declined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Declined::ExplicitSimd => "each has vectors of its own",
            Declined::Spins => "a loop may wait for another thread's atomic write",
            Declined::DivergentWait => "some threads may skip a barrier or warp operation",
            Declined::NarrowBlock => "the block's rows do not fill vectors",
            Declined::LargeLocals => "its local variables are too large",
            Declined::ManyBranches => "it has too many branches",
            Declined::ManyScattered => "its many scattered accesses would be slow to compile",
            Declined::Slower => "vectors would be slower",
        })
    }
}

/// All that the code of a gang is written from.
pub struct Plan {
    /// The function, in the form that suits masks.
    pub function: Function,
    /// Threads in a gang.
    pub width: u32,
    pub vectors: Vectors,
    /// Whether every row of a block is a whole number of gangs.
    pub whole_gangs: bool,
    pub cuts: Vec<Cut>,
    pub divisions: FxHashMap<Value, Division>,
    pub origins: Origins,
    pub shapes: Shapes,
    pub hopeful: Hopeful,
    pub locality: Locality,
    pub fields: FxHashMap<Value, Field>,
    /// Set if the function has been split at its barriers.
    pub phases: Option<Phases>,
    callees: FxHashMap<calls::Signature, Rc<Callee>>,
    expected: FxHashMap<Value, i64>,
    /// Whether anything reads each value.
    used: Vec<bool>,
}

/// What all plans of a kernel's variant are made for.
#[derive(Clone, Copy)]
struct Context<'a> {
    survey: &'a Survey<'a>,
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
    pub fn new(
        survey: &Survey,
        layout: &Layout,
        vectors: Vectors,
        policy: Vectorise,
    ) -> Result<Plan, Declined> {
        if layout.explicit_simd {
            return Err(Declined::ExplicitSimd);
        }
        let module = &survey.kernel.module;
        let mut callees = survey.functions[1..]
            .iter()
            .map(|&id| &module.functions[id]);
        // A lane that holds a lock would wait for the lanes that spin on it, and lanes that retry a
        // swap would fail each other's.
        let (entry, mut retries) = (survey.entry(), false);
        walk(
            &entry.body,
            &mut |inst| {
                retries |=
                    matches!(&inst.op, Op::Loop { body, .. } if observes_atomics(entry, body))
            },
        );
        if retries || callees.any(|callee| observes_atomics(callee, &callee.body)) {
            return Err(Declined::Spins);
        }
        let context = Context {
            survey,
            layout,
            vectors,
        };
        let analyse = |width| Plan::analyse(context, survey.entry().clone(), Role::Entry, width);
        let mut plan = analyse(width::least(layout, vectors)?)?;
        if width::doubles(&plan, layout) {
            plan = analyse(2 * plan.width).unwrap_or(plan);
        }
        calls::Planner::new(context, plan.width).plan_calls(&mut plan);
        if policy == Vectorise::WhereItPays {
            cost::check(&plan, layout)?;
        }
        plan.refine(layout);
        if layout.uses_barrier {
            plan.phases = phases::split(&mut plan, layout);
        }
        Ok(plan)
    }

    fn analyse(
        context: Context,
        function: Function,
        role: Role,
        width: u32,
    ) -> Result<Plan, Declined> {
        let Context {
            survey,
            layout,
            vectors,
        } = context;
        let mut branches = 0;
        walk(&function.body, &mut |inst| {
            branches += usize::from(matches!(inst.op, Op::If { .. }))
        });
        if branches > MAX_BRANCHES {
            return Err(Declined::ManyBranches);
        }
        let function = normalise::normalise(survey, function, role);
        let origins = Origins::new(survey, &function, role);
        if origins.slot_bytes * u64::from(width) > MAX_SLOT_BYTES {
            return Err(Declined::LargeLocals);
        }
        let aligned = layout.uses_warp || layout.block.is_some_and(|[x, ..]| x % width == 0);
        let (cuts, divisions) = match role {
            Role::Entry => cuts::find(&function, layout, width),
            Role::Callee(_) => Default::default(),
        };
        let analysis = divergence::ShapeAnalysis {
            function: &function,
            origins: &origins,
            divisions: &divisions,
            width,
            is_aligned: aligned && layout.schedule == Schedule::Blocks,
            has_whole_blocks: layout.cooperates,
            has_divergent_sync: false,
        };
        let shapes = analysis.run(role)?;
        Ok(Plan {
            expected: expectations::find(&function, &shapes, &origins, width),
            used: uses(&function),
            function,
            width,
            vectors,
            whole_gangs: aligned && layout.cooperates,
            cuts,
            divisions,
            origins,
            shapes,
            hopeful: Hopeful::Nothing,
            locality: Locality::default(),
            fields: FxHashMap::default(),
            phases: None,
            callees: FxHashMap::default(),
        })
    }

    /// Adds what only makes a gang faster.
    fn refine(&mut self, layout: &Layout) {
        let definitions = slopes::Definitions::new(&self.function);
        self.hopeful = hopes::choose(self, layout.uses_barrier);
        self.locality = locality::improve(self, &definitions, layout);
        self.fields = records::find(self, &definitions);
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.shapes.get(value)
    }

    /// Whether a varying value needs a select at each jump, to keep what earlier lanes have brought.
    pub fn is_blended(&self, value: Value) -> bool {
        self.shape(value) == Shape::Varying && self.shapes.is_merged_apart(value)
    }

    /// The stride that a value has, in every gang or in most.
    pub fn likely_stride(&self, value: Value) -> Option<i64> {
        self.shape(value)
            .stride()
            .or_else(|| self.expected.get(&value).copied())
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.used[value.into_raw().into_u32() as usize]
    }
}

/// Whether each value is read.
fn uses(function: &Function) -> Vec<bool> {
    let mut used = vec![false; function.values.len()];
    walk(&function.body, &mut |inst| {
        inst.op.for_each_operand(|operand| {
            if let Operand::Value(value) = operand {
                used[value.into_raw().into_u32() as usize] = true;
            }
        });
    });
    used
}
