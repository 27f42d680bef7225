//! Deals instructions out to the skeleton and the phases, and carries values between them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Phase, is_joint};
use crate::analysis::uniformity::Uniformity;
use crate::ir::*;
use crate::target::cpu::vector::plan::{Plan, is_fatal};

/// The most operations that a phase repeats to get back a value that is not kept.
const MAX_REPEATED_SIZE: u32 = 32;

pub struct Split {
    pub skeleton: Region,
    pub label_count: u32,
    pub phases: FxHashMap<Label, Phase>,
    pub lodgers: FxHashMap<Value, Value>,
}

/// Where a value comes from, unless the skeleton has it.
#[derive(Clone, Copy)]
enum Source<'p> {
    /// The phase with this number.
    Phase(usize),
    /// Arithmetic on the thread's position, which any phase can repeat in `size` operations.
    Repeatable { inst: &'p Inst, size: u32 },
    /// A jump of the skeleton, which leaves it in its home.
    Jump,
}

pub struct Splitter<'p> {
    plan: &'p Plan,
    joint: &'p FxHashSet<Label>,
    common: &'p Uniformity,
    sources: FxHashMap<Value, Source<'p>>,
    targets: FxHashMap<Label, &'p [Value]>,
    /// Each with the skeleton's innermost loop around it.
    phases: Vec<(Phase, Option<Label>)>,
    /// The instructions of the next phase.
    pending: Vec<&'p Inst>,
    loops: Vec<Label>,
    is_thinned: bool,
    /// What each `Continue` passes to each private parameter.
    carried: Vec<(Label, Value, Value)>,
}

impl<'p> Splitter<'p> {
    pub fn run(
        plan: &'p Plan,
        joint: &'p FxHashSet<Label>,
        common: &'p Uniformity,
    ) -> Option<Split> {
        let mut splitter = Splitter {
            plan,
            joint,
            common,
            sources: FxHashMap::default(),
            targets: FxHashMap::default(),
            phases: Vec::new(),
            pending: Vec::new(),
            loops: Vec::new(),
            is_thinned: false,
            carried: Vec::new(),
        };
        let skeleton = splitter.region(&plan.function.body)?;
        let lodgers = splitter.lodge();
        let first = plan.function.label_count;
        let phases = splitter.phases.into_iter().map(|(phase, _)| phase);
        let phases: FxHashMap<_, _> = (first..).map(Label).zip(phases).collect();
        Some(Split {
            skeleton,
            label_count: first + phases.len() as u32,
            phases,
            lodgers,
        })
    }

    fn region(&mut self, region: &'p [Inst]) -> Option<Region> {
        let mut out = Region::new();
        let joints: Vec<bool> = region
            .iter()
            .map(|inst| is_joint(inst, self.joint))
            .collect();
        let last_joint = joints.iter().rposition(|&is_joint| is_joint);
        for (at, inst) in region.iter().enumerate() {
            if joints[at] || Some(at) < last_joint && self.ends_all_or_none(inst) {
                self.control(inst, &mut out)?;
            } else if self.can_run_once(inst) {
                out.push(inst.clone());
            } else {
                self.defer(inst);
            }
        }
        if let Some(last) = region.last() {
            self.flush(Vec::new(), last.site, &mut out);
        }
        Some(out)
    }

    /// Whether it is a guard that returns, which need not cost the later phases a mask.
    fn ends_all_or_none(&self, inst: &Inst) -> bool {
        let Op::If {
            condition,
            then,
            otherwise,
        } = &inst.op
        else {
            return false;
        };
        let leaves = |arm: &Region| !falls_through(arm) && !is_fatal(arm);
        self.common.is_uniform(*condition) && (leaves(then) || leaves(otherwise))
    }

    /// Whether the skeleton can compute it, ahead of the checks in the pending phase.
    fn can_run_once(&self, inst: &Inst) -> bool {
        let mut can = match inst.op {
            Op::Binary(BinaryOp::Div(_) | BinaryOp::Rem(_), _, divisor) => {
                matches!(divisor, Operand::Const(ty, bits) if ty.sign_extend(bits) > 0)
            }
            ref op => op.is_pure(),
        };
        inst.op.for_each_operand(|operand| {
            can &= !matches!(operand, Operand::Value(value) if self.sources.contains_key(value));
        });
        can && self.common.is_uniform(inst.results[0].into())
    }

    fn defer(&mut self, inst: &'p Inst) {
        let mut size = 1;
        inst.op.for_each_operand(|&operand| match operand {
            Operand::Value(value) if !self.common.is_uniform(operand) => match self.sources[&value]
            {
                Source::Repeatable { size: more, .. } => size += more,
                _ => size += MAX_REPEATED_SIZE,
            },
            _ => {}
        });
        for &result in &inst.results {
            let is_cheap =
                matches!(inst.op, Op::Query(_)) || self.plan.likely_stride(result).is_some();
            let repeats = inst.op.is_pure() && is_cheap && size <= MAX_REPEATED_SIZE;
            let source = match repeats && !self.common.is_uniform(result.into()) {
                true => Source::Repeatable { inst, size },
                false => Source::Phase(self.phases.len()),
            };
            self.sources.insert(result, source);
        }
        self.pending.push(inst);
    }

    fn control(&mut self, inst: &'p Inst, out: &mut Region) -> Option<()> {
        let site = inst.site;
        let op = match &inst.op {
            Op::Block { label, body } => {
                self.flush(Vec::new(), site, out);
                self.declare(*label, &inst.results);
                Op::Block {
                    label: *label,
                    body: self.region(body)?,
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
                let first = self.phases.len();
                self.loops.push(*label);
                let body = self.region(body)?;
                self.loops.pop();
                // Threads that end in one round are missing from all of the next.
                for (phase, _) in &mut self.phases[first..] {
                    phase.is_thinned |= self.is_thinned;
                }
                Op::Loop {
                    label: *label,
                    params: self.only_common(params),
                    init,
                    body,
                }
            }
            Op::If {
                condition,
                then,
                otherwise,
            } if self.common.is_uniform(*condition) => {
                self.flush(Vec::new(), site, out);
                self.publish(*condition);
                let (then, otherwise) = (self.region(then)?, self.region(otherwise)?);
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
                        (self.common.is_uniform(param.into()), arg)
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
                self.flush(Vec::new(), site, out);
                return Some(());
            }
            _ => return None,
        };
        out.push(Inst {
            op,
            results: self.only_common(&inst.results),
            site,
        });
        Some(())
    }

    fn only_common(&self, values: &[Value]) -> Vec<Value> {
        let values = values.iter().copied();
        values
            .filter(|&value| self.common.is_uniform(value.into()))
            .collect()
    }

    fn declare(&mut self, label: Label, values: &'p [Value]) {
        self.targets.insert(label, values);
        let private = values
            .iter()
            .filter(|&&value| !self.common.is_uniform(value.into()));
        self.sources
            .extend(private.map(|&value| (value, Source::Jump)));
    }

    /// Ends the pending phase with a jump's private arguments, and gives the common ones.
    fn pass(
        &mut self,
        label: Label,
        args: &[Operand],
        site: SiteId,
        out: &mut Region,
    ) -> Vec<Operand> {
        let pairs = self.targets[&label]
            .iter()
            .copied()
            .zip(args.iter().copied());
        let (common, mut private): (Vec<_>, Vec<_>) =
            pairs.partition(|&(value, _)| self.common.is_uniform(value.into()));
        private.retain(|(_, arg)| !matches!(arg, Operand::Undef(_)));
        self.flush(private, site, out);
        common.iter().for_each(|&(_, arg)| self.publish(arg));
        common.into_iter().map(|(_, arg)| arg).collect()
    }

    /// Lets the skeleton have a common value.
    fn publish(&mut self, operand: Operand) {
        if let Operand::Value(value) = operand
            && let Some(Source::Phase(number)) = self.sources.remove(&value)
        {
            self.phases[number].0.published.push(value);
        }
    }

    /// Makes a phase of the pending instructions.
    fn flush(&mut self, saved: Vec<(Value, Operand)>, site: SiteId, out: &mut Region) {
        let code: Region = self.pending.drain(..).cloned().collect();
        if code.is_empty() && saved.is_empty() {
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
        wanted.extend(saved.iter().map(|&(_, arg)| arg));
        let mut phase = Phase {
            saved,
            thins: returns && falls_through(&code),
            is_thinned: self.is_thinned,
            ..Phase::default()
        };
        let mut body = Region::new();
        for operand in wanted {
            self.fetch(operand, &mut present, &mut phase, &mut body);
        }
        body.extend(code);
        self.is_thinned |= phase.thins;
        let label = Label(self.plan.function.label_count + self.phases.len() as u32);
        self.phases.push((phase, self.loops.last().copied()));
        out.push(Inst {
            op: Op::Block { label, body },
            results: Vec::new(),
            site,
        });
    }

    /// Brings a value into a phase, whose `body` starts with what it repeats.
    fn fetch(
        &mut self,
        operand: Operand,
        present: &mut FxHashSet<Value>,
        phase: &mut Phase,
        body: &mut Region,
    ) {
        let value = match operand {
            Operand::Value(value) if present.insert(value) => value,
            _ => return,
        };
        if self.common.is_uniform(operand) {
            return self.publish(operand);
        }
        match self.sources[&value] {
            Source::Repeatable { inst, .. } => {
                inst.op
                    .for_each_operand(|&operand| self.fetch(operand, present, phase, body));
                return body.push(inst.clone());
            }
            Source::Phase(number) => {
                let saved = &mut self.phases[number].0.saved;
                if !saved.contains(&(value, operand)) {
                    saved.push((value, operand));
                }
            }
            Source::Jump => {}
        }
        phase.restored.push(value);
    }

    /// Finds the values that can replace a parameter in its home at once, as no later phase of the
    /// round reads the parameter. The `Continue` then has nothing to copy.
    fn lodge(&mut self) -> FxHashMap<Value, Value> {
        let (mut lodgers, mut hosts) = (FxHashMap::default(), FxHashSet::default());
        let form = |value| {
            (
                self.plan.shape(value).stride(),
                self.plan.likely_stride(value),
            )
        };
        for &(label, param, value) in &self.carried {
            let Some(&Source::Phase(number)) = self.sources.get(&value) else {
                continue;
            };
            let (own, later) = (&self.phases[number], &self.phases[number + 1..]);
            let is_free = later
                .iter()
                .all(|(phase, _)| !phase.restored.contains(&param));
            let is_kept = own.0.saved.contains(&(value, value.into()));
            let suits = own.1 == Some(label) && form(param) == form(value);
            if is_free && is_kept && suits && !lodgers.contains_key(&value) && hosts.insert(param) {
                lodgers.insert(value, param);
            }
        }
        for (phase, _) in &mut self.phases {
            phase.saved.retain(|&(to, from)| !matches!(from, Operand::Value(from) if lodgers.get(&from) == Some(&to)));
        }
        lodgers
    }
}
