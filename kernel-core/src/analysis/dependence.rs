//! Finds the values and branches that may depend on some sources, by data or by control.

use rustc_hash::FxHashSet;

use super::Flow;
use crate::ir::*;

/// The `If` nodes whose condition may depend on a source. The address of a local counts as one.
///
/// `depends` says whether an instruction's results do, given whether any of its operands does.
/// Paths through nodes that are not `relevant` are left out.
pub fn dependent_branches(
    flow: &Flow,
    relevant: &[bool],
    depends: impl Fn(&Inst, bool) -> bool,
) -> Vec<usize> {
    let mut values = Values(FxHashSet::default());
    let mut branches = FxHashSet::default();
    let mut known = None;
    while known.replace(values.0.len()) != Some(values.0.len()) {
        for (at, node) in flow.nodes.iter().enumerate() {
            for inst in node
                .before
                .iter()
                .chain((!node.is_end).then_some(node.inst))
            {
                match &inst.op {
                    Op::Block { .. } => {}
                    Op::If { condition, .. } => {
                        if values.has(*condition) && branches.insert(at) {
                            values.mark_merges(flow, at, relevant);
                        }
                    }
                    Op::Loop { params, init, .. } => values.pass(init, params),
                    Op::Break { label, args } | Op::Continue { label, args } => {
                        values.pass(args, targets(flow, *label))
                    }
                    op => {
                        let mut any = false;
                        op.for_each_operand(|&operand| any |= values.has(operand));
                        if depends(inst, any) {
                            values.0.extend(&inst.results);
                        }
                    }
                }
            }
        }
    }
    let mut branches = Vec::from_iter(branches);
    branches.sort_unstable();
    branches
}

/// What a jump to the label sets.
fn targets<'a>(flow: &Flow<'a>, label: Label) -> &'a [Value] {
    let inst = flow.nodes[flow.extent(label).start].inst;
    match &inst.op {
        Op::Loop { params, .. } => params,
        _ => &inst.results,
    }
}

/// The values that depend on a source.
struct Values(FxHashSet<Value>);

impl Values {
    fn has(&self, operand: Operand) -> bool {
        match operand {
            Operand::Value(value) => self.0.contains(&value),
            Operand::Slot(_) => true,
            _ => false,
        }
    }

    fn pass(&mut self, args: &[Operand], to: &[Value]) {
        for (&arg, &value) in args.iter().zip(to) {
            if self.has(arg) {
                self.0.insert(value);
            }
        }
    }

    /// Marks the values that tell which side of `branch` was taken.
    fn mark_merges(&mut self, flow: &Flow, branch: usize, relevant: &[bool]) {
        let mut continues: Vec<(Label, &[Operand])> = Vec::new();
        for node in flow.divergent_region(branch, relevant) {
            match flow.op(node) {
                Op::Break { label, .. } if flow.extent(*label).contains(&branch) => {
                    self.0.extend(targets(flow, *label))
                }
                // A counter that every `Continue` passes alike stays independent.
                Op::Continue { label, args } if flow.extent(*label).contains(&branch) => {
                    let Some(&(_, first)) = continues.iter().find(|(own, _)| own == label) else {
                        continues.push((*label, args));
                        continue;
                    };
                    let params = targets(flow, *label).iter().zip(args.iter().zip(first));
                    (self.0).extend(params.filter_map(|(param, (a, b))| (a != b).then_some(param)));
                }
                _ => {}
            }
        }
    }
}
