//! Assigns each instruction to the outer code or to a barrier region, and carries values between
//! them.
//!
//! It makes one pass over the function. Instructions collect in a pending region, which ends at the
//! next barrier or control flow of the outer code. When a region ends, each operand that it does
//! not define is traced to its [`Source`], and is exported, rematerialised or spilled from there.
//!
//! In this file, *uniform* and *divergent* are about the whole block and not one gang, and *region*
//! means a barrier region. The type [`Region`] is only the IR's list of instructions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BarrierRegion, is_outer};
use crate::analysis::is_speculatable;
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;
use crate::target::cpu::vector::plan::{Plan, exit_condition};

/// The most operations that a region repeats to rematerialise a value.
const MAX_REMATERIALISED_SIZE: u32 = 32;

/// The rewritten body, and what the emitter needs to know about its regions.
pub struct Outcome {
    pub outer_code: Region,
    pub label_count: u32,
    pub regions: FxHashMap<Label, BarrierRegion>,
    pub coalesced: FxHashMap<Value, Value>,
}

/// Where a value is defined, if the outer code does not have it.
#[derive(Clone, Copy)]
enum Source<'p> {
    /// In the region with this number.
    Region(usize),
    /// By arithmetic on the thread's index, which any region can repeat in `size` operations.
    Rematerialised { inst: &'p Inst, size: u32 },
    /// By a jump of the outer code, which leaves it in its spill slot.
    Jump,
}

pub struct Splitter<'p> {
    plan: &'p Plan,
    outer: &'p FxHashSet<Label>,
    uniformity: &'p Uniformity,
    sources: FxHashMap<Value, Source<'p>>,
    targets: FxHashMap<Label, &'p [Value]>,
    /// The finished regions, by number.
    regions: Vec<BarrierRegion>,
    /// For each of those, the innermost loop of the outer code around it.
    enclosing_loops: Vec<Option<Label>>,
    /// The instructions of the pending region.
    pending: Vec<&'p Inst>,
    loops: Vec<Label>,
    may_lack_threads: bool,
    /// Each divergent parameter of an outer loop, and the value that a `Continue` passes to it.
    carried: Vec<(Label, Value, Value)>,
}

impl<'p> Splitter<'p> {
    pub fn run(
        plan: &'p Plan,
        outer: &'p FxHashSet<Label>,
        uniformity: &'p Uniformity,
    ) -> Option<Outcome> {
        let mut splitter = Splitter {
            plan,
            outer,
            uniformity,
            sources: FxHashMap::default(),
            targets: FxHashMap::default(),
            regions: Vec::new(),
            enclosing_loops: Vec::new(),
            pending: Vec::new(),
            loops: Vec::new(),
            may_lack_threads: false,
            carried: Vec::new(),
        };
        let outer_code = splitter.outer_code(&plan.function.body)?;
        let coalesced = splitter.coalesce();
        let first = plan.function.label_count;
        let regions: FxHashMap<_, _> = (first..).map(Label).zip(splitter.regions).collect();
        Some(Outcome {
            outer_code,
            label_count: first + regions.len() as u32,
            regions,
            coalesced,
        })
    }

    /// Returns the outer code for a list of instructions, or `None` if fission fails.
    fn outer_code(&mut self, code: &'p [Inst]) -> Option<Region> {
        let mut out = Region::new();
        let are_outer = Vec::from_iter(code.iter().map(|inst| is_outer(inst, self.outer)));
        let last_outer = are_outer.iter().rposition(|&is_outer| is_outer);
        for (at, inst) in code.iter().enumerate() {
            if are_outer[at] || Some(at) < last_outer && self.ends_all_or_none(inst) {
                self.control(inst, &mut out)?;
            } else if self.can_run_once(inst) {
                out.push(inst.clone());
            } else {
                self.add_pending(inst);
            }
        }
        if let Some(last) = code.last() {
            self.end_region(Vec::new(), last.site, &mut out);
        }
        Some(out)
    }

    /// Whether it is an exit that the whole block takes or skips. In the outer code, such a return
    /// saves the later regions from keeping masks.
    fn ends_all_or_none(&self, inst: &Inst) -> bool {
        exit_condition(&inst.op).is_some_and(|condition| self.uniformity.is_uniform(condition))
    }

    /// Whether the outer code can compute it, which moves it before the checks of the pending region.
    fn can_run_once(&self, inst: &Inst) -> bool {
        let mut can = is_speculatable(&inst.op);
        inst.op.for_each_operand(|operand| {
            can &= !matches!(operand, Operand::Value(value) if self.sources.contains_key(value));
        });
        can && self.uniformity.is_uniform(inst.results[0].into())
    }

    /// Adds an instruction to the pending region.
    fn add_pending(&mut self, inst: &'p Inst) {
        let mut size = 1;
        inst.op.for_each_operand(|&operand| match operand {
            Operand::Value(value) if !self.uniformity.is_uniform(operand) => {
                match self.sources[&value] {
                    Source::Rematerialised { size: more, .. } => size += more,
                    _ => size += MAX_REMATERIALISED_SIZE,
                }
            }
            _ => {}
        });
        for &result in &inst.results {
            let is_cheap =
                matches!(inst.op, Op::Query(_)) || self.plan.likely_stride(result).is_some();
            // It is cheaper to spill an index than the wider value that is made from it.
            let widens = match inst.op {
                Op::Offset { base, .. } => {
                    !matches!(base, Operand::Value(base) if self.sources.contains_key(&base))
                }
                ref op => matches!(op, Op::Cast(Cast::Extend(_), _)),
            };
            let repeats = inst.op.is_pure()
                && (is_cheap && size <= MAX_REMATERIALISED_SIZE || widens && !is_cheap);
            let source = match repeats && !self.uniformity.is_uniform(result.into()) {
                true => Source::Rematerialised { inst, size },
                false => Source::Region(self.regions.len()),
            };
            self.sources.insert(result, source);
        }
        self.pending.push(inst);
    }

    /// Adds control flow or a barrier to the outer code. Only uniform values remain as its
    /// arguments and results.
    fn control(&mut self, inst: &'p Inst, out: &mut Region) -> Option<()> {
        let site = inst.site;
        let op = match &inst.op {
            Op::Block { label, body } => {
                self.end_region(Vec::new(), site, out);
                self.declare(*label, &inst.results);
                Op::Block {
                    label: *label,
                    body: self.outer_code(body)?,
                }
            }
            Op::Loop {
                label,
                params,
                init,
                body,
            } => {
                self.declare(*label, params);
                let init = self.pass(*label, init, site, out);
                let first = self.regions.len();
                self.loops.push(*label);
                let body = self.outer_code(body)?;
                self.loops.pop();
                // Threads that return in one iteration are missing from every region of the next.
                for region in &mut self.regions[first..] {
                    region.may_lack_threads |= self.may_lack_threads;
                }
                Op::Loop {
                    label: *label,
                    params: self.only_uniform(params),
                    init,
                    body,
                }
            }
            Op::If {
                condition,
                then,
                otherwise,
            } if self.uniformity.is_uniform(*condition) => {
                self.end_region(Vec::new(), site, out);
                self.export(*condition);
                let (then, otherwise) = (self.outer_code(then)?, self.outer_code(otherwise)?);
                Op::If {
                    condition: *condition,
                    then,
                    otherwise,
                }
            }
            Op::Break { label, args } => Op::Break {
                label: *label,
                args: self.pass(*label, args, site, out),
            },
            Op::Continue { label, args } => {
                for (&param, arg) in self.targets[label].iter().zip(args) {
                    if let (false, &Operand::Value(value)) =
                        (self.uniformity.is_uniform(param.into()), arg)
                    {
                        self.carried.push((*label, param, value));
                    }
                }
                Op::Continue {
                    label: *label,
                    args: self.pass(*label, args, site, out),
                }
            }
            Op::Barrier(_) => {
                self.end_region(Vec::new(), site, out);
                return Some(());
            }
            _ => return None,
        };
        let results = self.only_uniform(&inst.results);
        out.push(Inst { op, results, site });
        Some(())
    }

    fn only_uniform(&self, values: &[Value]) -> Vec<Value> {
        let is_uniform = |&value: &Value| self.uniformity.is_uniform(value.into());
        values.iter().copied().filter(is_uniform).collect()
    }

    /// Records the values that a jump to an outer label defines.
    fn declare(&mut self, label: Label, values: &'p [Value]) {
        self.targets.insert(label, values);
        let divergent = (values.iter()).filter(|&&value| !self.uniformity.is_uniform(value.into()));
        self.sources
            .extend(divergent.map(|&value| (value, Source::Jump)));
    }

    /// Ends the pending region, which spills the divergent arguments of a jump. Returns the uniform
    /// ones.
    fn pass(
        &mut self,
        label: Label,
        args: &[Operand],
        site: SiteId,
        out: &mut Region,
    ) -> Vec<Operand> {
        let pairs = (self.targets[&label].iter().copied()).zip(args.iter().copied());
        let (uniform, mut divergent): (Vec<_>, Vec<_>) =
            pairs.partition(|&(value, _)| self.uniformity.is_uniform(value.into()));
        divergent.retain(|(_, arg)| !matches!(arg, Operand::Undef(_)));
        self.end_region(divergent, site, out);
        uniform.iter().for_each(|&(_, arg)| self.export(arg));
        uniform.into_iter().map(|(_, arg)| arg).collect()
    }

    /// Makes a uniform value available to the outer code, after which it has no [`Source`].
    fn export(&mut self, operand: Operand) {
        if let Operand::Value(value) = operand
            && let Some(Source::Region(number)) = self.sources.remove(&value)
        {
            self.regions[number].exported.push(value);
        }
    }

    /// Ends the pending region, which also spills `spilled`.
    fn end_region(&mut self, spilled: Vec<(Value, Operand)>, site: SiteId, out: &mut Region) {
        let code: Region = self.pending.drain(..).cloned().collect();
        if code.is_empty() && spilled.is_empty() {
            return;
        }
        let (mut present, mut wanted, mut returns) = (FxHashSet::default(), Vec::new(), false);
        walk(&code, &mut |inst| {
            present.extend(&inst.results);
            if let Op::Loop { params, .. } = &inst.op {
                present.extend(params);
            }
            returns |= matches!(inst.op, Op::Return(_));
            inst.op.for_each_operand(|&operand| wanted.push(operand));
        });
        wanted.extend(spilled.iter().map(|&(_, arg)| arg));
        let mut region = BarrierRegion {
            spilled,
            may_lose_threads: returns && falls_through(&code),
            may_lack_threads: self.may_lack_threads,
            ..BarrierRegion::default()
        };
        let mut body = Region::new();
        for operand in wanted {
            self.fetch(operand, &mut present, &mut region, &mut body);
        }
        body.extend(code);
        self.may_lack_threads |= region.may_lose_threads;
        let label = Label(self.plan.function.label_count + self.regions.len() as u32);
        self.regions.push(region);
        self.enclosing_loops.push(self.loops.last().copied());
        let (op, results) = (Op::Block { label, body }, Vec::new());
        out.push(Inst { op, results, site });
    }

    /// Makes an operand available in a region. Rematerialised instructions are appended to `body`.
    fn fetch(
        &mut self,
        operand: Operand,
        present: &mut FxHashSet<Value>,
        region: &mut BarrierRegion,
        body: &mut Region,
    ) {
        let value = match operand {
            Operand::Value(value) if present.insert(value) => value,
            _ => return,
        };
        if self.uniformity.is_uniform(operand) {
            return self.export(operand);
        }
        match self.sources[&value] {
            Source::Rematerialised { inst, .. } => {
                inst.op
                    .for_each_operand(|&operand| self.fetch(operand, present, region, body));
                return body.push(inst.clone());
            }
            Source::Region(number) => {
                let spilled = &mut self.regions[number].spilled;
                if !spilled.contains(&(value, operand)) {
                    spilled.push((value, operand));
                }
            }
            Source::Jump => {}
        }
        region.reloaded.push(value);
    }

    /// Coalesces spill slots. A value can overwrite the loop parameter that it becomes, if no later
    /// region of the iteration reads that parameter. The `Continue` then has nothing to copy. The
    /// value must be defined directly in that loop, because in an inner loop an earlier region could
    /// read the parameter again.
    fn coalesce(&mut self) -> FxHashMap<Value, Value> {
        let (mut coalesced, mut owners) = (FxHashMap::default(), FxHashSet::default());
        let plan = self.plan;
        let form = |value| (plan.shape(value).stride(), plan.likely_stride(value));
        for &(label, param, value) in &self.carried {
            let Some(&Source::Region(number)) = self.sources.get(&value) else {
                continue;
            };
            let (own, later) = (&self.regions[number], &self.regions[number + 1..]);
            let can_share = (later.iter()).all(|region| !region.reloaded.contains(&param))
                && own.spilled.contains(&(value, value.into()))
                && self.enclosing_loops[number] == Some(label)
                && form(param) == form(value);
            if can_share && !coalesced.contains_key(&value) && owners.insert(param) {
                coalesced.insert(value, param);
            }
        }
        for region in &mut self.regions {
            region.spilled.retain(|&(to, from)| match from {
                Operand::Value(from) => coalesced.get(&from) != Some(&to),
                _ => true,
            });
        }
        coalesced
    }
}
