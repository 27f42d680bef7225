//! Clones code, with fresh values and labels.

use rustc_hash::FxHashMap;

use crate::ir::*;

/// Clones code and remembers the new name of each definition, like LLVM's `ValueToValueMap`.
#[derive(Default)]
pub struct Copier {
    values: FxHashMap<Value, Operand>,
    labels: FxHashMap<Label, Label>,
    slots: FxHashMap<StackSlotId, StackSlotId>,
}

impl Copier {
    /// A copier that writes `to` in place of `from`.
    pub fn replacing(from: &[Value], to: &[Operand]) -> Copier {
        let values = from.iter().copied().zip(to.iter().copied()).collect();
        Copier {
            values,
            ..Copier::default()
        }
    }

    pub fn operand(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) => self.values.get(&value).copied().unwrap_or(operand),
            _ => operand,
        }
    }

    /// Makes existing code use the copies.
    pub fn redirect(&self, code: &mut [Inst]) {
        walk_mut(code, &mut |inst| {
            inst.op
                .for_each_operand_mut(|operand| *operand = self.operand(*operand))
        });
    }

    /// Copies code of `function`.
    pub fn copy(&mut self, function: &mut Function, code: &[Inst]) -> Region {
        self.copy_from(None, function, code)
    }

    /// Copies code into `function`. If it comes from another, `source`, its stack slots are copied
    /// too.
    pub fn copy_from(
        &mut self,
        source: Option<&Function>,
        function: &mut Function,
        code: &[Inst],
    ) -> Region {
        let mut copy = code.to_vec();
        walk_mut(&mut copy, &mut |inst| {
            inst.op.for_each_operand_mut(|operand| {
                *operand = match (*operand, source) {
                    (Operand::StackSlot(slot), Some(source)) => {
                        let add = || function.slots.alloc(source.slots[slot]);
                        Operand::StackSlot(*self.slots.entry(slot).or_insert_with(add))
                    }
                    (operand, _) => self.operand(operand),
                }
            });
            self.rename(source, function, &mut inst.results);
            if let Op::Loop { params, .. } = &mut inst.op {
                self.rename(source, function, params);
            }
            match &mut inst.op {
                Op::Block { label, .. } | Op::Loop { label, .. } => {
                    let old = std::mem::replace(label, function.new_label());
                    self.labels.insert(old, *label);
                    let request = source.unwrap_or(function).loop_request(old);
                    (function.loop_requests).extend(request.map(|request| (*label, request)));
                }
                Op::Break { label, .. } | Op::Continue { label, .. } => {
                    *label = self.labels.get(label).copied().unwrap_or(*label);
                }
                _ => {}
            }
        });
        copy
    }

    fn rename(&mut self, source: Option<&Function>, function: &mut Function, values: &mut [Value]) {
        for value in values {
            let ty = source.unwrap_or(function).values[*value];
            let old = std::mem::replace(value, function.values.alloc(ty));
            self.values.insert(old, (*value).into());
        }
    }
}
