//! Replaces loads and stores of pieces by values, which blocks and loops carry.

use rustc_hash::FxHashMap;

use super::accesses::Accesses;
use super::bits;
use super::lifetimes::Lifetimes;
use crate::analysis::exits;
use crate::ir::*;
use crate::opt::edit::{self, Builder};

pub fn rewrite(function: &mut Function, accesses: Accesses) {
    let lifetimes = Lifetimes::survey(function, &accesses);
    let body = std::mem::take(&mut function.body);
    let mut rewriter = Rewriter {
        loaded: vec![None; function.values.len()],
        current: accesses
            .pieces
            .iter()
            .map(|piece| Operand::Undef(piece.ty))
            .collect(),
        undo: Vec::new(),
        carried: FxHashMap::default(),
        position: 0,
        lifetimes,
        accesses,
        function,
    };
    rewriter.function.body = rewriter.region(body);
}

struct Rewriter<'a> {
    function: &'a mut Function,
    accesses: Accesses,
    lifetimes: Lifetimes,
    /// What each removed load gave.
    loaded: Vec<Option<Operand>>,
    /// What each piece holds here.
    current: Vec<Operand>,
    undo: Vec<(usize, Operand)>,
    /// The pieces that a jump to each label passes.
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

    fn set(&mut self, piece: usize, value: Operand) {
        self.undo
            .push((piece, std::mem::replace(&mut self.current[piece], value)));
    }

    /// Deals with an instruction that touches a promoted slot, and says whether it goes.
    fn access(&mut self, inst: &Inst, out: &mut Region) -> bool {
        let (address, stored) = match inst.op {
            Op::Load { address, .. } => (address, None),
            Op::Store { address, value, .. } => (address, Some(self.resolve(value))),
            Op::Offset { base, .. } => {
                return self
                    .accesses
                    .place(base)
                    .is_some_and(|place| !self.accesses.stays(place));
            }
            _ => return false,
        };
        let Some(place) = self.accesses.place(address) else {
            return false;
        };
        let ty = self
            .function
            .type_of(stored.unwrap_or_else(|| inst.results[0].into()));
        let pieces = self.accesses.pieces_at(place, ty.size());
        let site = inst.site;
        if let Some(value) = stored {
            for number in pieces {
                let piece = self.accesses.pieces[number];
                let mut builder = Builder {
                    function: self.function,
                    out,
                    site,
                };
                let part =
                    bits::extract(&mut builder, value, piece.offset - place.offset, piece.ty);
                self.set(number, part);
            }
        } else {
            let part = |number: usize| {
                (
                    self.accesses.pieces[number].offset - place.offset,
                    self.current[number],
                )
            };
            let parts: Vec<_> = pieces.map(part).collect();
            let mut builder = Builder {
                function: self.function,
                out,
                site,
            };
            self.loaded[index(inst.results[0])] = Some(bits::compose(&mut builder, &parts, ty));
        }
        stored.is_none() || !self.accesses.stays(place)
    }

    fn control(&mut self, mut inst: Inst) -> Inst {
        let span = self.lifetimes.span(self.position - 1);
        match &mut inst.op {
            Op::Break { label, args } | Op::Continue { label, args } => {
                args.extend(self.values_of(&self.carried[label]))
            }
            Op::Block { label, body } => {
                let pieces = self.lifetimes.stored_and_live(span.clone(), span.end);
                self.carried.insert(*label, pieces.clone());
                *body = self.arm(std::mem::take(body), *label, &pieces, inst.site);
                inst.results.extend(self.define(&pieces));
            }
            Op::Loop {
                label,
                params,
                init,
                body,
            } => {
                let mut pieces = self.lifetimes.stored_and_live(span.clone(), span.start);
                pieces.retain(|&piece| !self.lifetimes.is_born_after(piece, span.start));
                init.extend(self.values_of(&pieces));
                params.extend(self.define(&pieces));
                self.carried.insert(*label, pieces);
                *body = self.region(std::mem::take(body));
            }
            Op::If {
                then, otherwise, ..
            } => {
                // What an arm stores before it exits travels with its jump, not past the `If`.
                let stays = |arm: &Region| !arm.is_empty() && !exits(arm);
                let pieces = match stays(then) || stays(otherwise) {
                    true => self.lifetimes.stored_and_live(span.clone(), span.end),
                    false => Vec::new(),
                };
                let label = self.function.new_label();
                *then = self.arm(std::mem::take(then), label, &pieces, inst.site);
                *otherwise = self.arm(std::mem::take(otherwise), label, &pieces, inst.site);
                if !pieces.is_empty() {
                    let site = inst.site;
                    return edit::block(label, vec![inst], self.define(&pieces), site);
                }
            }
            _ => {}
        }
        inst
    }

    /// Rewrites a region whose end passes `pieces` to `label`, then forgets its stores.
    fn arm(&mut self, region: Region, label: Label, pieces: &[usize], site: SiteId) -> Region {
        let mark = self.undo.len();
        let mut region = self.region(region);
        if !pieces.is_empty() && falls_through(&region) {
            region.push(edit::break_to(label, self.values_of(pieces), site));
        }
        for (piece, old) in self.undo.drain(mark..).rev() {
            self.current[piece] = old;
        }
        region
    }

    fn values_of(&self, pieces: &[usize]) -> Vec<Operand> {
        pieces.iter().map(|&piece| self.current[piece]).collect()
    }

    /// Gives each piece a new value.
    fn define(&mut self, pieces: &[usize]) -> Vec<Value> {
        let define = |&piece: &usize| {
            let value = self.function.values.alloc(self.accesses.pieces[piece].ty);
            self.set(piece, value.into());
            value
        };
        pieces.iter().map(define).collect()
    }
}
