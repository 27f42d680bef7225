//! SSA construction (mem2reg): replaces the loads and stores of partitions by values.
//!
//! Structured control flow needs no dominance frontiers. One forward walk keeps the current value
//! of each partition. A block gets a result, and a loop a parameter, for each partition that is
//! stored inside it and is live where its jumps arrive. These are the phi nodes.

use rustc_hash::FxHashMap;

use super::bits;
use super::liveness::Liveness;
use super::partitions::Partitions;
use crate::analysis::exits;
use crate::ir::*;
use crate::opt::edit::{self, Builder};

pub fn rewrite(function: &mut Function, partitions: Partitions) {
    let liveness = Liveness::new(function, &partitions);
    let body = std::mem::take(&mut function.body);
    let mut rewriter = Rewriter {
        loaded: vec![None; function.values.len()],
        current: partitions
            .all
            .iter()
            .map(|partition| Operand::Undef(partition.ty))
            .collect(),
        undo: Vec::new(),
        carried: FxHashMap::default(),
        position: 0,
        liveness,
        partitions,
        function,
    };
    rewriter.function.body = rewriter.region(body);
}

struct Rewriter<'a> {
    function: &'a mut Function,
    partitions: Partitions,
    liveness: Liveness,
    /// The value that replaces each removed load.
    loaded: Vec<Option<Operand>>,
    /// What each partition holds here.
    current: Vec<Operand>,
    /// The earlier contents of `current`, to restore when a region ends.
    undo: Vec<(usize, Operand)>,
    /// The partitions that a jump to each label passes.
    carried: FxHashMap<Label, Vec<usize>>,
    position: usize,
}

impl Rewriter<'_> {
    fn region(&mut self, region: Region) -> Region {
        let mut out = Region::with_capacity(region.len());
        for mut inst in region {
            self.position += 1;
            if self.access(&inst, &mut out) {
                continue;
            }
            inst.op
                .for_each_operand_mut(|operand| *operand = self.resolve(*operand));
            let inst = self.control(inst);
            out.push(inst);
        }
        out
    }

    fn resolve(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) => self.loaded[index(value)].unwrap_or(operand),
            _ => operand,
        }
    }

    /// Handles an instruction that uses a promoted stack slot, and returns whether to remove it.
    fn access(&mut self, inst: &Inst, out: &mut Region) -> bool {
        let (address, stored) = match inst.op {
            Op::Load { address, .. } => (address, None),
            Op::Store { address, value, .. } => (address, Some(self.resolve(value))),
            Op::Offset { base, .. } => {
                return self
                    .partitions
                    .place(base)
                    .is_some_and(|place| !self.partitions.keeps_stores(place));
            }
            _ => return false,
        };
        let Some(place) = self.partitions.place(address) else {
            return false;
        };
        let ty = self
            .function
            .type_of(stored.unwrap_or_else(|| inst.results[0].into()));
        let indices = self.partitions.indices_at(place, ty.size());
        let mut builder = Builder::new(self.function, out, inst.site);
        let offset = |number: usize| self.partitions.all[number].offset - place.offset;
        if let Some(value) = stored {
            for number in indices {
                let ty = self.partitions.all[number].ty;
                let part = bits::extract(&mut builder, value, offset(number), ty);
                let old = std::mem::replace(&mut self.current[number], part);
                self.undo.push((number, old));
            }
        } else {
            let parts: Vec<_> = indices
                .map(|number| (offset(number), self.current[number]))
                .collect();
            self.loaded[index(inst.results[0])] = Some(bits::compose(&mut builder, &parts, ty));
        }
        stored.is_none() || !self.partitions.keeps_stores(place)
    }

    /// Adds the block results, loop parameters and jump arguments that carry partitions.
    fn control(&mut self, mut inst: Inst) -> Inst {
        let span = self.liveness.span(self.position - 1);
        match &mut inst.op {
            Op::Break { label, args } | Op::Continue { label, args } => {
                args.extend(self.values_of(&self.carried[label]))
            }
            Op::Block { label, body } => {
                let indices = self.liveness.stored_and_live(span.clone(), span.end);
                self.carried.insert(*label, indices.clone());
                *body = self.arm(std::mem::take(body), *label, &indices, inst.site);
                inst.results.extend(self.define(&indices));
            }
            Op::Loop {
                label,
                params,
                init,
                body,
            } => {
                let mut indices = self.liveness.stored_and_live(span.clone(), span.start);
                indices.retain(|&partition| !self.liveness.is_defined_after(partition, span.start));
                init.extend(self.values_of(&indices));
                params.extend(self.define(&indices));
                self.carried.insert(*label, indices);
                *body = self.region(std::mem::take(body));
            }
            Op::If {
                then, otherwise, ..
            } => {
                // What an arm stores before it exits travels with its jump, not past the `If`.
                let stays = |arm: &Region| !arm.is_empty() && !exits(arm);
                let indices = match stays(then) || stays(otherwise) {
                    true => self.liveness.stored_and_live(span.clone(), span.end),
                    false => Vec::new(),
                };
                let label = self.function.new_label();
                *then = self.arm(std::mem::take(then), label, &indices, inst.site);
                *otherwise = self.arm(std::mem::take(otherwise), label, &indices, inst.site);
                if !indices.is_empty() {
                    let site = inst.site;
                    return edit::block(label, vec![inst], self.define(&indices), site);
                }
            }
            _ => {}
        }
        inst
    }

    /// Rewrites a region whose end passes some partitions to `label`, then forgets its stores.
    fn arm(&mut self, region: Region, label: Label, indices: &[usize], site: SiteId) -> Region {
        let mark = self.undo.len();
        let mut region = self.region(region);
        if !indices.is_empty() && falls_through(&region) {
            region.push(edit::break_to(label, self.values_of(indices), site));
        }
        for (partition, old) in self.undo.drain(mark..).rev() {
            self.current[partition] = old;
        }
        region
    }

    fn values_of(&self, indices: &[usize]) -> Vec<Operand> {
        indices
            .iter()
            .map(|&partition| self.current[partition])
            .collect()
    }

    /// Gives each partition a new value.
    fn define(&mut self, indices: &[usize]) -> Vec<Value> {
        let define = |&partition: &usize| {
            let value = self
                .function
                .values
                .alloc(self.partitions.all[partition].ty);
            let old = std::mem::replace(&mut self.current[partition], value.into());
            self.undo.push((partition, old));
            value
        };
        indices.iter().map(define).collect()
    }
}
