//! Uniformity analysis: which values are the same in all threads of a group, and where the threads
//! of the group take different paths.
//!
//! A value is *uniform* if all threads that compute it together get the same result, and
//! *divergent* otherwise. As in LLVM's `UniformityAnalysis`, divergence starts at some sources, such
//! as the thread's index, and spreads in three ways:
//!
//! ```text
//! %t = thread_idx.x
//! %low = lt.u %t, 16                  ; Data dependence: an operand is divergent.
//! %a = block 'join {                  ; Sync dependence: a divergent branch chooses between
//!   if %low { break 'join(1) }        ; two uniform values.
//!   break 'join(2)
//! }
//! %b = block 'exit {                  ; Temporal divergence: %i is uniform inside the loop,
//!   loop 'next(%i = 0) {              ; but threads leave in different iterations.
//!     %done = eq %i, %t
//!     if %done { break 'exit(%i) }
//!     %j = add %i, 1
//!     continue 'next(%j)
//!   }
//! }
//! ```
//!
//! # Algorithm
//!
//! The IR is structured: a `Break` goes to the end of a block and defines its results, and a
//! `Continue` goes to the end of a loop's iteration and defines its next parameters. Threads leave a
//! loop only by jumping further out, and a value leaves a region only as the argument of a jump. So
//! the analysis is an abstract interpretation of the group running in lockstep. It starts
//! optimistically, and walks the function until nothing changes.
//!
//! A *construct* is a block, a loop's iteration, an arm of an `If`, or the function. Along each path
//! the analysis tracks the enclosing constructs at whose ends some threads may be *parked*,
//! waiting for the running threads to reconverge with them. There are three rules:
//!
//! 1. While an arm of a divergent `If` runs, the other threads are parked at its end.
//! 2. If threads are parked inside the target of a jump, then only a part of the group takes the
//!    jump, and that part is parked at the target.
//! 3. When a jump finds threads already parked at its target, a value there becomes divergent unless
//!    they all brought the same one.
//!
//! Threads that a loop parked are still parked in its next iteration, so the third rule also gives
//! temporal divergence.
//!
//! # Clients
//!
//! A [`Client`] chooses the group (a gang, a warp or a block) by naming the sources, and may use a
//! richer [`Lattice`] than "uniform or not". [`Uniformity::from_sources`] serves those that need
//! neither that nor anything else.

use std::collections::BTreeMap;
use std::mem::{replace, take};

use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

/// What the analysis knows about a value.
pub trait Lattice: Copy + PartialEq {
    /// Describes a value that is the same in all threads.
    const UNIFORM: Self;

    fn is_uniform(self) -> bool {
        self == Self::UNIFORM
    }

    /// Describes a value that all threads take from the same one of two values.
    fn join(self, other: Self) -> Self;

    /// Describes a value that depends on which way a branch on `condition` went.
    fn chosen_by(condition: Self) -> Self {
        condition
    }
}

/// The parts of the analysis that depend on what it is used for.
pub trait Client {
    type Fact: Lattice;

    /// Whether the client needs "must diverge", as for an error, and not "may diverge". The analysis
    /// then assumes that threads which restart a loop from different places bring equal values,
    /// since each place usually has its own copy of `i + 1`.
    const NEEDS_CERTAINTY: bool = false;

    /// Whether a thread that passes `Undef` to a label counts as agreeing with all others. That suits
    /// a client that keeps one copy of a uniform value, and writes it only if it is defined.
    const SKIPS_UNDEF: bool = false;

    /// Describes an operand that is not a value.
    fn constant(&self, operand: Operand) -> Self::Fact;

    /// The transfer function of an instruction that is not control flow. `args` describe its
    /// operands, and `results` start as the previous walk left them.
    fn transfer(&mut self, at: &Point<Self::Fact>, args: &[Self::Fact], results: &mut [Self::Fact]);

    /// Whether to treat an `If` or a jump as if the whole group took it the same way. That is sound
    /// if the threads that go one of the ways never matter again, for example because they panic.
    /// `rest` is the code that follows it in its region.
    fn ignores(&self, inst: &Inst, rest: &[Inst]) -> bool;

    /// Whether a thread that returns has ended, so that the others never reconverge with it.
    fn return_ends_thread(&self) -> bool {
        true
    }
}

/// An instruction, and what is known about the threads that reach it.
pub struct Point<'f, F> {
    pub inst: &'f Inst,
    /// The code that follows it in its region.
    pub rest: &'f [Inst],
    /// The outermost branch that may keep a part of the group elsewhere.
    pub divergence: Option<Branch<F>>,
}

/// A divergent branch.
#[derive(Clone, Copy)]
pub struct Branch<F> {
    pub site: SiteId,
    pub condition: F,
}

/// The result of the analysis for one function. In the default lattice, `true` means divergent.
pub struct Uniformity<F = bool> {
    facts: ArenaMap<Value, F>,
    /// The keys in `facts` of the function's results, which have no values in the IR. They are the
    /// next unused ids, and get facts only if returning does not end the thread. A client for which
    /// that is so must not add values to the function.
    results: Vec<Value>,
    /// The labels at which threads may be parked.
    divergent_joins: FxHashSet<Label>,
    /// The labels whose constructs threads may leave while others are parked in them.
    divergent_exits: FxHashSet<Label>,
    /// The values for which a jump may find that parked threads have already brought an argument.
    merged_apart: FxHashSet<Value>,
}

impl<F: Lattice> Uniformity<F> {
    /// Analyses `function`. `assumed` gives facts about parameters, of the function or of its loops
    /// and blocks; the function's other parameters are uniform.
    pub fn new(
        function: &Function,
        assumed: impl IntoIterator<Item = (Value, F)>,
        client: &mut impl Client<Fact = F>,
    ) -> Uniformity<F> {
        let unused_ids = (function.values.len() as u32..).map(|id| Value::from_raw(id.into()));
        let results = Vec::from_iter(unused_ids.take(function.results.len()));
        let mut walker = Walker {
            client,
            found: Uniformity {
                facts: assumed.into_iter().collect(),
                results: results.clone(),
                divergent_joins: FxHashSet::default(),
                divergent_exits: FxHashSet::default(),
                merged_apart: FxHashSet::default(),
            },
            constructs: Vec::new(),
            parked: Parked::new(),
            back_edges: FxHashMap::default(),
            brought: FxHashMap::default(),
            depths: vec![0; function.values.len()],
            changed: true,
        };
        while take(&mut walker.changed) {
            walker.construct(Kind::Function, &results, &function.body);
        }
        walker.found
    }

    pub fn get(&self, value: Value) -> F {
        self.facts.get(value).copied().unwrap_or(F::UNIFORM)
    }

    /// Describes a value that was added to the function after the analysis.
    pub fn set(&mut self, value: Value, fact: F) {
        self.facts.insert(value, fact);
    }

    /// The address of a stack slot is not uniform, as each thread has its own.
    pub fn is_uniform(&self, operand: Operand) -> bool {
        match operand {
            Operand::Value(value) => self.get(value).is_uniform(),
            _ => !matches!(operand, Operand::StackSlot(_)),
        }
    }

    /// Describes what the function returns, if returning does not end the thread.
    pub fn results(&self) -> Vec<F> {
        self.results.iter().map(|&value| self.get(value)).collect()
    }

    /// Whether threads may jump to `label` at different times, so that the early ones wait there.
    pub fn is_divergent_join(&self, label: Label) -> bool {
        self.divergent_joins.contains(&label)
    }

    /// Whether some threads may jump or return out of a block or loop while others stay inside.
    pub fn has_divergent_exit(&self, label: Label) -> bool {
        self.divergent_exits.contains(&label)
    }

    /// Whether threads may bring a block's result or a loop's parameter at different times.
    pub fn is_merged_apart(&self, value: Value) -> bool {
        self.merged_apart.contains(&value)
    }
}

/// For each construct at whose end threads may be parked, by its depth: the branch that caused it.
type Parked<F> = BTreeMap<usize, Branch<F>>;

/// Adds `more` to `parked`, and says whether that changed it.
fn unite<F: Copy>(parked: &mut Parked<F>, more: &Parked<F>) -> bool {
    let before = parked.len();
    for (&depth, &branch) in more {
        parked.entry(depth).or_insert(branch);
    }
    parked.len() > before
}

#[derive(Clone, Copy)]
enum Kind {
    Function,
    Arm,
    Block(Label),
    Loop(Label),
}

/// A region that encloses the instruction being visited.
struct Construct<'f, F> {
    kind: Kind,
    /// What a jump to it defines.
    values: &'f [Value],
    /// Where other threads may be parked when those at its end resume.
    on_resume: Parked<F>,
}

impl<F> Construct<'_, F> {
    fn label(&self) -> Option<Label> {
        match self.kind {
            Kind::Block(label) | Kind::Loop(label) => Some(label),
            Kind::Function | Kind::Arm => None,
        }
    }
}

struct Walker<'f, C: Client> {
    client: &'f mut C,
    found: Uniformity<C::Fact>,
    /// Outermost first, so that a construct's index is its depth.
    constructs: Vec<Construct<'f, C::Fact>>,
    /// Where threads may be parked while the current path runs. A path that ends clears this, so that
    /// it adds nothing where paths meet.
    parked: Parked<C::Fact>,
    /// For each loop, the state at the start of its later iterations.
    back_edges: FxHashMap<Label, Parked<C::Fact>>,
    /// The operand that parked threads have brought for a value, or `None` if they may differ.
    brought: FxHashMap<Value, Option<Operand>>,
    /// By index, how many constructs enclose each value's definition.
    depths: Vec<usize>,
    changed: bool,
}

impl<'f, F: Lattice, C: Client<Fact = F>> Walker<'f, C> {
    fn fact(&self, operand: Operand) -> F {
        match operand {
            Operand::Value(value) => self.found.get(value),
            _ => self.client.constant(operand),
        }
    }

    fn skips(arg: Operand) -> bool {
        C::SKIPS_UNDEF && matches!(arg, Operand::Undef(_))
    }

    fn merge(&mut self, value: Value, fact: F) {
        let old = self.found.facts.get(value).copied();
        let new = old.map_or(fact, |old| old.join(fact));
        self.changed |= old != Some(new);
        self.found.set(value, new);
    }

    /// Walks a construct's body. Returns the state with which threads resume after jumping to it.
    fn construct(&mut self, kind: Kind, values: &'f [Value], body: &'f [Inst]) -> Parked<F> {
        let (depth, on_resume) = (self.constructs.len(), Parked::new());
        self.constructs.push(Construct {
            kind,
            values,
            on_resume,
        });
        for (position, inst) in body.iter().enumerate() {
            self.inst(inst, &body[position + 1..]);
        }
        let mut resumed = self.constructs.remove(depth).on_resume;
        resumed.remove(&depth);
        self.parked.remove(&depth);
        resumed
    }

    fn inst(&mut self, inst: &'f Inst, rest: &'f [Inst]) {
        let depth = self.constructs.len();
        for &result in &inst.results {
            self.depths[index(result)] = depth;
        }
        match &inst.op {
            Op::Block { label, body } => {
                let resumed = self.construct(Kind::Block(*label), &inst.results, body);
                unite(&mut self.parked, &resumed);
            }
            Op::Loop {
                label,
                params,
                init,
                body,
            } => {
                for (&param, &arg) in params.iter().zip(init) {
                    self.depths[index(param)] = depth + 1;
                    if !Self::skips(arg) {
                        self.merge(param, self.fact(arg));
                    }
                }
                unite(&mut self.parked, self.back_edges.entry(*label).or_default());
                let resumed = self.construct(Kind::Loop(*label), params, body);
                self.changed |= unite(self.back_edges.entry(*label).or_default(), &resumed);
            }
            Op::If {
                condition,
                then,
                otherwise,
            } => match self.fact(*condition) {
                condition if condition.is_uniform() || self.client.ignores(inst, rest) => {
                    let entered = self.parked.clone();
                    self.construct(Kind::Arm, &[], then);
                    let after_then = replace(&mut self.parked, entered);
                    self.construct(Kind::Arm, &[], otherwise);
                    unite(&mut self.parked, &after_then);
                }
                condition => {
                    // An arm that parks threads further out records that in its `on_resume`,
                    // whichever way it ends. So only that is carried into the next arm and beyond.
                    let (site, mut outside) = (inst.site, take(&mut self.parked));
                    for arm in [then, otherwise] {
                        self.parked = outside.clone();
                        self.parked.insert(depth, Branch { site, condition });
                        unite(&mut outside, &self.construct(Kind::Arm, &[], arm));
                    }
                    match falls_through(std::slice::from_ref(inst)) {
                        true => self.parked = outside,
                        false => self.parked.clear(),
                    }
                }
            },
            Op::Break { label, args } | Op::Continue { label, args } => {
                if self.client.ignores(inst, rest) {
                    // With no thread parked, the jump counts as one of the whole group.
                    self.parked.clear();
                }
                let is_target = |construct: &Construct<F>| construct.label() == Some(*label);
                let target = self.constructs.iter().rposition(is_target);
                self.jump(target.expect("a jump is inside its label"), args);
            }
            // Threads that have ended are parked nowhere, and the rest count as the whole group.
            Op::Return(_) if self.client.return_ends_thread() => _ = self.leave(0),
            Op::Return(args) => self.jump(0, args),
            Op::Panic { .. } | Op::Unreachable => self.parked.clear(),
            op => {
                let mut args = Vec::new();
                op.for_each_operand(|&operand| args.push(self.fact(operand)));
                let mut results = Vec::new();
                for &result in &inst.results {
                    results.push(self.found.get(result));
                }
                let at = Point {
                    inst,
                    rest,
                    divergence: self.parked.first_key_value().map(|(_, &branch)| branch),
                };
                self.client.transfer(&at, &args, &mut results);
                for (position, &fact) in results.iter().enumerate() {
                    self.found.set(inst.results[position], fact);
                }
            }
        }
    }

    /// Ends the current path by leaving all constructs inside `target`, and returns its state.
    fn leave(&mut self, target: usize) -> Parked<F> {
        let parked = take(&mut self.parked);
        if let Some((&innermost, _)) = parked.last_key_value() {
            let left = self.constructs[..=innermost].iter().skip(target + 1);
            (self.found.divergent_exits).extend(left.filter_map(Construct::label));
        }
        parked
    }

    /// Ends the current path with a jump to the construct at depth `target`.
    fn jump(&mut self, target: usize, args: &[Operand]) {
        // Threads that are parked `inside` the target still have code to run before they reach it.
        // Those `outside` wait at the target itself or further out.
        let mut outside = self.leave(target);
        let inside = outside.split_off(&(target + 1));
        let Construct { kind, values, .. } = self.constructs[target];
        let assumes_equal = C::NEEDS_CERTAINTY && matches!(kind, Kind::Loop(_));
        let parked_at_target = outside.get(&target).copied().filter(|_| !assumes_equal);
        for (&value, &arg) in values.iter().zip(args) {
            if Self::skips(arg) {
                continue;
            }
            let mut fact = self.fact(arg);
            if let (Some(branch), Some(&brought)) = (parked_at_target, self.brought.get(&value)) {
                self.found.merged_apart.insert(value);
                if brought != Some(arg) {
                    fact = fact.join(F::chosen_by(branch.condition));
                }
            }
            self.merge(value, fact);
            if !inside.is_empty() {
                self.bring(value, arg, target);
            }
        }
        unite(&mut self.constructs[target].on_resume, &outside);

        // The jumping threads park at the target, and those inside it resume, innermost first. Each
        // of those finds threads parked at the target, and at every such construct around its own.
        if let Some((_, &cause)) = inside.first_key_value() {
            (self.found.divergent_joins).extend(self.constructs[target].label());
            outside.entry(target).or_insert(cause);
            for (&depth, &branch) in &inside {
                unite(&mut self.constructs[depth].on_resume, &outside);
                outside.insert(depth, branch);
            }
        }
    }

    /// Records that threads park at `target` with `arg` for `value`. An operand that is defined in a
    /// loop which they leave may have another value when later threads bring it.
    fn bring(&mut self, value: Value, arg: Operand, target: usize) {
        let depth = match arg {
            Operand::Value(arg) => self.depths[index(arg)],
            _ => 0,
        };
        let mut left = self.constructs[..depth].iter().skip(target + 1);
        let is_invariant = !left.any(|construct| matches!(construct.kind, Kind::Loop(_)));
        let old = self.brought.get(&value).copied();
        let new = Some(arg).filter(|_| is_invariant && old.is_none_or(|old| old == Some(arg)));
        self.changed |= old != Some(new);
        self.brought.insert(value, new);
    }
}

impl Lattice for bool {
    const UNIFORM: bool = false;

    fn join(self, other: bool) -> bool {
        self || other
    }
}

impl Uniformity {
    /// Finds the values that may diverge. `diverges` says whether an instruction's results do, given
    /// whether any of its operands does. `assumed` diverge too. For `ignores`, see [`Client::ignores`].
    pub fn from_sources(
        function: &Function,
        assumed: &[Value],
        diverges: impl Fn(&Inst, bool) -> bool,
        ignores: impl Fn(&Inst) -> bool,
    ) -> Uniformity {
        let assumed = assumed.iter().map(|&value| (value, true));
        Uniformity::new(function, assumed, &mut Sources { diverges, ignores })
    }
}

struct Sources<D, I> {
    diverges: D,
    ignores: I,
}

impl<D: Fn(&Inst, bool) -> bool, I: Fn(&Inst) -> bool> Client for Sources<D, I> {
    type Fact = bool;

    fn constant(&self, operand: Operand) -> bool {
        matches!(operand, Operand::StackSlot(_))
    }

    fn transfer(&mut self, at: &Point<bool>, args: &[bool], results: &mut [bool]) {
        if !results.is_empty() {
            results.fill((self.diverges)(at.inst, args.contains(&true)));
        }
    }

    fn ignores(&self, inst: &Inst, _: &[Inst]) -> bool {
        (self.ignores)(inst)
    }
}

/// Whether an operation asks for the thread's position, which is what first differs in a block.
pub fn is_thread_id(op: &Op) -> bool {
    use Query::{GlobalIdx, Index, Lane, ThreadIdx};
    matches!(op, Op::Query(ThreadIdx(_) | GlobalIdx(_) | Index | Lane))
}
