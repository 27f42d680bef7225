//! Dead-code elimination (DCE), by mark and sweep.
//!
//! Every value starts dead. The operands of instructions with effects are marked live, and then all
//! that a live value is computed from. A jump's argument is live only if the block result or loop
//! parameter that receives it is, so a cycle that only feeds itself is removed.
//!
//! ```text
//! loop 'next(%i = 0, %unused = 0) {          loop 'next(%i = 0) {
//!   %more = add %unused, %i                    store %out, %i
//!   store %out, %i                     =>      %j = add %i, 1
//!   %j = add %i, 1                             continue 'next(%j)
//!   continue 'next(%j, %more)                }
//! }
//! ```

use crate::analysis::is_removable;
use crate::ir::*;

/// Returns whether a branch, block result or loop parameter went, which may let `simplify` do more.
pub fn run(function: &mut Function) -> bool {
    let mut marker = Marker {
        first_edge: vec![NONE; function.values.len()],
        edges: Vec::new(),
        pending: Vec::new(),
        targets: vec![&[]; function.label_count as usize],
    };
    walk(&function.body, &mut |inst| marker.visit(inst));
    let mut sweeper = Sweeper {
        live: marker.finish(),
        kept: vec![Vec::new(); function.label_count as usize],
        changed_control_flow: false,
    };
    sweeper.region(&mut function.body);
    sweeper.changed_control_flow
}

const NONE: usize = usize::MAX;

struct Marker<'a> {
    /// For each value, the head of its list in `edges`.
    first_edge: Vec<usize>,
    /// Linked lists of the values that each value is computed from: an operand, and the next entry.
    /// They share one vector, because this pass runs often and a vector for each value is slow.
    edges: Vec<(usize, usize)>,
    /// The worklist of live values.
    pending: Vec<usize>,
    /// The results or parameters that a jump to each label sets.
    targets: Vec<&'a [Value]>,
}

impl<'a> Marker<'a> {
    fn visit(&mut self, inst: &'a Inst) {
        match &inst.op {
            Op::Block { label, .. } => self.targets[label.0 as usize] = &inst.results,
            Op::Loop {
                label,
                params,
                init,
                ..
            } => {
                self.targets[label.0 as usize] = params;
                self.visit_jump(*label, init);
            }
            Op::Break { label, args } | Op::Continue { label, args } => {
                self.visit_jump(*label, args)
            }
            op if is_removable(op) => {
                op.for_each_operand(|operand| self.add_edge(inst.results[0], operand))
            }
            op => op.for_each_operand(|operand| {
                if let Operand::Value(value) = *operand {
                    self.pending.push(index(value));
                }
            }),
        }
    }

    fn visit_jump(&mut self, label: Label, args: &[Operand]) {
        for (&value, arg) in self.targets[label.0 as usize].iter().zip(args) {
            self.add_edge(value, arg);
        }
    }

    fn add_edge(&mut self, user: Value, operand: &Operand) {
        if let Operand::Value(value) = *operand {
            let next = std::mem::replace(&mut self.first_edge[index(user)], self.edges.len());
            self.edges.push((index(value), next));
        }
    }

    fn finish(mut self) -> Vec<bool> {
        let mut live = vec![false; self.first_edge.len()];
        while let Some(value) = self.pending.pop() {
            live[value] = true;
            let mut entry = std::mem::replace(&mut self.first_edge[value], NONE);
            while let Some(&(operand, next)) = self.edges.get(entry) {
                self.pending.push(operand);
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
    changed_control_flow: bool,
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
                self.changed_control_flow |= empty;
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
            self.changed_control_flow = true;
        }
    }

    fn prune_args(&self, label: Label, args: &mut Vec<Operand>) {
        let mut kept = self.kept[label.0 as usize].iter();
        args.retain(|_| kept.next() != Some(&false));
    }
}
