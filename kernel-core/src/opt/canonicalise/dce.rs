//! Removes what no effect depends on, including results of blocks and parameters of loops.

use crate::analysis::is_removable;
use crate::ir::*;

/// Says whether the shape of the code changed, which may let `simplify` do more.
pub fn run(function: &mut Function) -> bool {
    let mut marker = Marker {
        newest_need: vec![NONE; function.values.len()],
        needs: Vec::new(),
        pending: Vec::new(),
        targets: vec![&[]; function.label_count as usize],
    };
    walk(&function.body, &mut |inst| marker.note(inst));
    let mut sweeper = Sweeper {
        live: marker.finish(),
        kept: vec![Vec::new(); function.label_count as usize],
        reshaped: false,
    };
    sweeper.region(&mut function.body);
    sweeper.reshaped
}

const NONE: usize = usize::MAX;

struct Marker<'a> {
    /// For each value, the head of its list in `needs`.
    newest_need: Vec<usize>,
    /// A value that is needed, and the next entry of the list.
    needs: Vec<(usize, usize)>,
    /// Values that effects use.
    pending: Vec<usize>,
    /// The results or parameters that a jump to each label sets.
    targets: Vec<&'a [Value]>,
}

impl<'a> Marker<'a> {
    fn note(&mut self, inst: &'a Inst) {
        match &inst.op {
            Op::Block { label, .. } => self.targets[label.0 as usize] = &inst.results,
            Op::Loop {
                label,
                params,
                init,
                ..
            } => {
                self.targets[label.0 as usize] = params;
                self.pass(*label, init);
            }
            Op::Break { label, args } | Op::Continue { label, args } => self.pass(*label, args),
            op if is_removable(op) => {
                op.for_each_operand(|operand| self.need(inst.results[0], operand))
            }
            op => op.for_each_operand(|operand| {
                if let Operand::Value(value) = *operand {
                    self.pending.push(index(value));
                }
            }),
        }
    }

    fn pass(&mut self, label: Label, args: &[Operand]) {
        for (&value, arg) in self.targets[label.0 as usize].iter().zip(args) {
            self.need(value, arg);
        }
    }

    fn need(&mut self, user: Value, operand: &Operand) {
        if let Operand::Value(value) = *operand {
            let next = std::mem::replace(&mut self.newest_need[index(user)], self.needs.len());
            self.needs.push((index(value), next));
        }
    }

    fn finish(mut self) -> Vec<bool> {
        let mut live = vec![false; self.newest_need.len()];
        while let Some(value) = self.pending.pop() {
            live[value] = true;
            let mut entry = std::mem::replace(&mut self.newest_need[value], NONE);
            while let Some(&(needed, next)) = self.needs.get(entry) {
                self.pending.push(needed);
                entry = next;
            }
        }
        live
    }
}

struct Sweeper {
    live: Vec<bool>,
    /// For each label, which arguments of a jump stay; empty if all do.
    kept: Vec<Vec<bool>>,
    reshaped: bool,
}

impl Sweeper {
    fn region(&mut self, region: &mut Region) {
        region.retain_mut(|inst| match &mut inst.op {
            Op::Block { label, body } => {
                self.prune(*label, &mut inst.results);
                self.region(body);
                true
            }
            Op::Loop {
                label,
                params,
                init,
                body,
            } => {
                self.prune(*label, params);
                self.prune_args(*label, init);
                self.region(body);
                true
            }
            Op::Break { label, args } | Op::Continue { label, args } => {
                self.prune_args(*label, args);
                true
            }
            Op::If {
                then, otherwise, ..
            } => {
                self.region(then);
                self.region(otherwise);
                let empty = then.is_empty() && otherwise.is_empty();
                self.reshaped |= empty;
                !empty
            }
            op => !is_removable(op) || self.live[index(inst.results[0])],
        });
    }

    fn prune(&mut self, label: Label, values: &mut Vec<Value>) {
        let kept: Vec<bool> = values
            .iter()
            .map(|&value| self.live[index(value)])
            .collect();
        if kept.contains(&false) {
            values.retain(|&value| self.live[index(value)]);
            self.kept[label.0 as usize] = kept;
            self.reshaped = true;
        }
    }

    fn prune_args(&self, label: Label, args: &mut Vec<Operand>) {
        let mut kept = self.kept[label.0 as usize].iter();
        args.retain(|_| kept.next() != Some(&false));
    }
}
