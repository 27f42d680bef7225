//! Finds block barriers that a condition on the thread's index keeps some running threads from.
//!
//! An error must be sure, so this follows what does depend on the index, and takes all else, such
//! as loaded data, to be alike in a block. A back end must assume the opposite.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Diagnostic;
use crate::analysis::{
    CallGraph, as_conditional_exit, contains, exits, frames_along, is_library, user_position,
};
use crate::ir::*;

pub fn check(kernel: &Kernel, graph: &CallGraph, block: Option<[u32; 3]>) -> Vec<Diagnostic> {
    let waits = graph.reaching(&kernel.module, |op| *op == Op::Barrier(Scope::Block));
    if !waits[index(kernel.entry)] {
        return Vec::new();
    }
    let mut checker = Checker {
        kernel,
        block,
        waits,
        results: FxHashMap::default(),
        calls: Vec::new(),
        reported: FxHashSet::default(),
        errors: Vec::new(),
    };
    checker.function(kernel.entry, vec![None; kernel.params.len()], true);
    checker.errors
}

/// The index that a value depends on, if it does.
type Source = Option<Query>;

/// A branch that threads of one block take differently.
#[derive(Clone, Copy)]
struct Split {
    /// The condition, or the call into the library that holds it.
    site: SiteId,
    source: Query,
}

struct Checker<'a> {
    kernel: &'a Kernel,
    block: Option<[u32; 3]>,
    /// By index, whether a function can reach a barrier.
    waits: Vec<bool>,
    /// For a function, its arguments and whether returning from it ends the thread.
    results: FxHashMap<(FuncId, Vec<Source>, bool), Vec<Source>>,
    calls: Vec<SiteId>,
    reported: FxHashSet<SiteId>,
    errors: Vec<Diagnostic>,
}

/// A block, loop or branch around the code at hand, or the function itself.
struct Open<'a> {
    label: Option<Label>,
    /// What a jump to it sets.
    values: &'a [Value],
    /// Why only some threads run the rest of it.
    split: Option<Split>,
    /// Whether all that enter it leave for one place, whichever ways they take inside.
    gathers: bool,
}

struct Body<'a> {
    id: FuncId,
    return_ends_thread: bool,
    sources: Vec<Source>,
    results: Vec<Source>,
    open: Vec<Open<'a>>,
    /// The loops that some threads leave before others.
    uneven_loops: FxHashMap<Label, Split>,
    learned: bool,
}

impl Body<'_> {
    fn source(&self, operand: Operand) -> Source {
        match operand {
            Operand::Value(value) => self.sources[index(value)],
            _ => None,
        }
    }

    fn mark(&mut self, value: Value, source: Source) {
        if source.is_some() && self.sources[index(value)].is_none() {
            self.sources[index(value)] = source;
            self.learned = true;
        }
    }

    /// Notes a jump to `open[target]`, and gives the source that choosing it depends on.
    fn jump(&mut self, target: usize) -> Source {
        let first_split = |opens: &[Open]| opens.iter().find_map(|open| open.split);
        let (outside, left) = self.open.split_at_mut(target + 1);
        let choice = first_split(left)?;
        // A split inside a branch that gathers its threads leaves nobody behind outside that branch.
        let (around, inside) = left.split_at(
            left.iter()
                .position(|open| open.gathers)
                .map_or(left.len(), |at| at + 1),
        );
        let parting = first_split(around);
        outside[target].split = outside[target].split.or(parting);
        for (opens, split) in [(around, parting), (inside, Some(choice))] {
            for (label, split) in opens.iter().filter_map(|open| open.label.zip(split)) {
                self.learned |= self.uneven_loops.insert(label, split).is_none();
            }
        }
        Some(choice.source)
    }
}

impl<'a> Checker<'a> {
    fn function(&mut self, id: FuncId, args: Vec<Source>, return_ends_thread: bool) -> Vec<Source> {
        let function = &self.kernel.module.functions[id];
        let key = (id, args, return_ends_thread);
        if let Some(results) = self.results.get(&key) {
            return results.clone();
        }
        let mut body = Body {
            id,
            return_ends_thread,
            sources: vec![None; function.values.len()],
            results: vec![None; function.results.len()],
            open: Vec::new(),
            uneven_loops: FxHashMap::default(),
            learned: true,
        };
        self.results.insert(key.clone(), body.results.clone());
        function
            .params
            .iter()
            .zip(&key.1)
            .for_each(|(&param, &source)| body.mark(param, source));
        while std::mem::take(&mut body.learned) {
            self.inside(
                &mut body,
                Open {
                    label: None,
                    values: &[],
                    split: None,
                    gathers: false,
                },
                &function.body,
            );
        }
        self.results.insert(key, body.results.clone());
        body.results
    }

    fn inside(&mut self, body: &mut Body<'a>, open: Open<'a>, region: &'a [Inst]) {
        body.open.push(open);
        for (position, inst) in region.iter().enumerate() {
            self.inst(body, inst, &region[position + 1..]);
        }
        body.open.pop();
    }

    fn inst(&mut self, body: &mut Body<'a>, inst: &'a Inst, rest: &[Inst]) {
        if self.is_wait(&inst.op)
            && let Some(split) = body.open.iter().find_map(|open| open.split)
        {
            self.report(inst, split);
        }
        match &inst.op {
            Op::Block {
                label,
                body: region,
            } => self.inside(
                body,
                Open {
                    label: Some(*label),
                    values: &inst.results,
                    split: None,
                    gathers: false,
                },
                region,
            ),
            Op::Loop {
                label,
                params,
                init,
                body: region,
            } => {
                params
                    .iter()
                    .zip(init)
                    .for_each(|(&param, &init)| body.mark(param, body.source(init)));
                let split = body.uneven_loops.get(label).copied();
                self.inside(
                    body,
                    Open {
                        label: Some(*label),
                        values: params,
                        split,
                        gathers: false,
                    },
                    region,
                );
            }
            Op::If {
                condition,
                then,
                otherwise,
            } => {
                let others_end = |arm| self.ends_without_waiting(body, arm);
                let waits_alone = || {
                    as_conditional_exit(&inst.op)
                        .is_some_and(|guard| self.contains_wait(guard.arm) && others_end(rest))
                };
                let source = body
                    .source(*condition)
                    .filter(|_| !(others_end(then) || others_end(otherwise) || waits_alone()));
                let split = source.map(|source| Split {
                    site: self.visible_site(inst.site),
                    source,
                });
                for arm in [then, otherwise] {
                    self.inside(
                        body,
                        Open {
                            label: None,
                            values: &[],
                            split,
                            gathers: has_one_way_out(body, arm),
                        },
                        arm,
                    );
                }
            }
            Op::Break { label, args } | Op::Continue { label, args } => {
                let target = body
                    .open
                    .iter()
                    .rposition(|open| open.label == Some(*label));
                let target = target.expect("an enclosing label");
                let choice = body.jump(target);
                for (&value, &arg) in body.open[target].values.iter().zip(args) {
                    // Threads that meet again at the head of a loop mostly bring the same counter.
                    let chosen = choice.filter(|_| matches!(inst.op, Op::Break { .. }));
                    body.mark(value, body.source(arg).or(chosen));
                }
            }
            Op::Return(_) if body.return_ends_thread => {}
            Op::Return(args) => {
                let choice = body.jump(0);
                for (position, &arg) in args.iter().enumerate() {
                    body.results[position] = body.results[position].or(body.source(arg)).or(choice);
                }
            }
            Op::Call { callee, args } => {
                let is_last = matches!(
                    rest,
                    [Inst {
                        op: Op::Return(_),
                        ..
                    }]
                );
                let ends = inst.results.is_empty()
                    && (body.id == self.kernel.entry || body.return_ends_thread && is_last);
                self.calls.push(inst.site);
                let results = self.function(
                    *callee,
                    args.iter().map(|&arg| body.source(arg)).collect(),
                    ends,
                );
                self.calls.pop();
                inst.results
                    .iter()
                    .zip(results)
                    .for_each(|(&result, source)| body.mark(result, source));
            }
            op if op.is_pure() => body.mark(inst.results[0], self.result_source(body, op)),
            _ => {}
        }
    }

    fn result_source(&self, body: &Body, op: &Op) -> Source {
        let (dividend, divisor) = match *op {
            Op::Query(query @ (Query::ThreadIdx(axis) | Query::GlobalIdx(axis))) => {
                return self
                    .block
                    .is_none_or(|block| block[axis as usize] > 1)
                    .then_some(query);
            }
            Op::Query(query @ (Query::Index | Query::Lane)) => return Some(query),
            // As in `global_idx().x - thread_idx().x`.
            Op::Binary(BinaryOp::Sub, a, b)
                if body.source(a).is_some() && body.source(b).is_some() =>
            {
                return None;
            }
            Op::Binary(BinaryOp::Div(_), a, Operand::Const(_, divisor)) => (a, Some(divisor)),
            Op::Binary(BinaryOp::Div(_), a, _) => (a, None),
            Op::Binary(BinaryOp::Shr(_), a, Operand::Const(_, shift)) => {
                (a, Some(1 << (shift % 128)))
            }
            Op::Binary(BinaryOp::And, a, Operand::Const(_, mask)) => {
                (a, Some(mask & mask.wrapping_neg()))
            }
            _ => {
                let mut source = None;
                op.for_each_operand(|&operand| source = source.or(body.source(operand)));
                return source;
            }
        };
        // Dividing a global index by a multiple of the block's width gives one number to a block.
        let source = body.source(dividend)?;
        let width = |axis: Axis| {
            self.block
                .map_or(MIN_LIKELY_BLOCK, |block| block[axis as usize])
        };
        let hides = |axis| divisor.is_none_or(|divisor| divisor.is_multiple_of(width(axis).into()));
        match source {
            Query::Index if hides(Axis::X) => None,
            Query::GlobalIdx(axis) if hides(axis) => None,
            _ => Some(source),
        }
    }

    /// The site, or else the innermost open call, that has a frame in users' code.
    fn visible_site(&self, site: SiteId) -> SiteId {
        let mut sites = std::iter::once(site).chain(self.calls.iter().rev().copied());
        sites
            .find(|&site| self.kernel.module.user_sites(site).next().is_some())
            .unwrap_or(site)
    }

    fn is_wait(&self, op: &Op) -> bool {
        match *op {
            Op::Call { callee, .. } => self.waits[index(callee)],
            _ => matches!(op, Op::Barrier(Scope::Block)),
        }
    }

    fn contains_wait(&self, region: &[Inst]) -> bool {
        contains(region, &|op| self.is_wait(op))
    }

    /// Whether every thread that enters the region ends there, and so counts as arrived.
    fn ends_without_waiting(&self, body: &Body, region: &[Inst]) -> bool {
        let leaves = |op: &Op| match op {
            Op::Break { label, .. } | Op::Continue { label, .. } => {
                body.open.iter().any(|open| open.label == Some(*label))
            }
            Op::Return(_) => !body.return_ends_thread,
            op => self.is_wait(op),
        };
        exits(region) && !contains(region, &leaves)
    }

    fn report(&mut self, wait: &Inst, split: Split) {
        let (module, site) = (&self.kernel.module, wait.site);
        if !self.reported.insert(site) {
            return;
        }
        let source = match split.source {
            Query::ThreadIdx(along) => format!("thread_idx().{}", along.letter()),
            Query::GlobalIdx(along) => format!("global_idx().{}", along.letter()),
            Query::Lane => "warp::lane()".to_owned(),
            _ => "index()".to_owned(),
        };
        let condition = user_position(&self.kernel.module, split.site)
            .map_or("a condition".to_owned(), |at| {
                format!("the condition at {at}")
            });
        let call = match wait.op {
            Op::Call { callee, .. } if is_library(module, &module.functions[callee]) => "this call",
            _ => "`sync_threads()`",
        };
        self.errors.push(Diagnostic {
            help: Some(format!("move {call} out of the branch or loop, or let the other threads return")),
            frames: frames_along(self.kernel, &[&self.calls[..], &[site]].concat()),
            ..Diagnostic::new(format!("only some threads of a block reach this barrier, because {condition} depends on `{source}`"))
        });
    }
}

/// Whether control leaves the region only by jumping, and always to the same place.
fn has_one_way_out(body: &Body, region: &[Inst]) -> bool {
    let first = std::cell::OnceCell::new();
    let goes_elsewhere = |op: &Op| {
        let place = match op {
            Op::Break { label, .. } | Op::Continue { label, .. }
                if body.open.iter().any(|open| open.label == Some(*label)) =>
            {
                Some(*label)
            }
            Op::Return(_) if !body.return_ends_thread => None,
            _ => return false,
        };
        *first.get_or_init(|| place) != place
    };
    !falls_through(region) && !contains(region, &goes_elsewhere)
}

/// Stands in for the width of a block that the launch chooses.
const MIN_LIKELY_BLOCK: u32 = 4;
