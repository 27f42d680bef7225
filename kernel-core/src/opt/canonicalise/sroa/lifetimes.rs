//! Decides which pieces a block, branch or loop must carry, so that the many short-lived locals of
//! a large function cost nothing at its jumps.
//!
//! Instructions are numbered in the order of [`walk`].

use std::ops::Range;

use super::accesses::Accesses;
use crate::ir::*;

#[derive(Clone, Copy, Default)]
struct Life {
    /// The first access, if it is a store that comes before all others on every path.
    birth: Option<usize>,
    /// The number of the region that holds the first access.
    region: Option<usize>,
    /// Its position, and the number of the innermost loop around it.
    last_load: Option<(usize, Option<usize>)>,
    /// No load that runs after this position can see the piece.
    end: usize,
}

pub struct Lifetimes {
    /// For each instruction, the position after all that it contains.
    ends: Vec<usize>,
    /// The position and piece of each store.
    stores: Vec<(usize, usize)>,
    lives: Vec<Life>,
}

struct Survey<'a> {
    function: &'a Function,
    accesses: &'a Accesses,
    found: Lifetimes,
    /// For each region, by number, whether it has ended.
    closed: Vec<bool>,
    /// The position of each loop, and the number of the loop around it.
    loops: Vec<(usize, Option<usize>)>,
}

impl Lifetimes {
    pub fn survey(function: &Function, accesses: &Accesses) -> Lifetimes {
        let lives = vec![Life::default(); accesses.pieces.len()];
        let found = Lifetimes {
            ends: Vec::new(),
            stores: Vec::new(),
            lives,
        };
        let mut survey = Survey {
            function,
            accesses,
            found,
            closed: Vec::new(),
            loops: Vec::new(),
        };
        survey.region(&function.body, None);
        let Survey {
            mut found, loops, ..
        } = survey;
        for life in &mut found.lives {
            let Some((position, mut around)) = life.last_load else {
                continue;
            };
            life.end = position;
            // A load in a loop may see a store from anywhere in it, unless each turn stores first.
            while let Some((start, outer)) = around.map(|number| loops[number])
                && life.birth.is_none_or(|birth| birth < start)
            {
                life.end = found.ends[start] - 1;
                around = outer;
            }
        }
        found
    }

    /// The positions that the instruction at `position` covers.
    pub fn span(&self, position: usize) -> Range<usize> {
        position..self.ends[position]
    }

    /// The pieces that are stored in `span` and may be loaded after `exit`.
    pub fn stored_and_live(&self, span: Range<usize>, exit: usize) -> Vec<usize> {
        let before = |end: usize| self.stores.partition_point(|&(position, _)| position < end);
        let stored = self.stores[before(span.start)..before(span.end)].iter();
        let mut pieces: Vec<usize> = stored
            .map(|&(_, piece)| piece)
            .filter(|&piece| self.lives[piece].end >= exit)
            .collect();
        pieces.sort_unstable();
        pieces.dedup();
        pieces
    }

    /// Whether the piece is set afresh, after `position`, before anything reads it.
    pub fn is_born_after(&self, piece: usize, position: usize) -> bool {
        self.lives[piece]
            .birth
            .is_some_and(|birth| birth > position)
    }
}

impl Survey<'_> {
    fn region(&mut self, region: &Region, around: Option<usize>) {
        let number = self.closed.len();
        self.closed.push(false);
        for inst in region {
            let position = self.found.ends.len();
            self.found.ends.push(0);
            match &inst.op {
                Op::Load { address, .. } => {
                    for piece in self.touch(*address, inst.results[0].into(), number, None) {
                        self.found.lives[piece].last_load = Some((position, around));
                    }
                }
                Op::Store { address, value, .. } => {
                    let pieces = self.touch(*address, *value, number, Some(position));
                    self.found
                        .stores
                        .extend(pieces.map(|piece| (position, piece)));
                }
                Op::Loop { body, .. } => {
                    self.loops.push((position, around));
                    self.region(body, Some(self.loops.len() - 1));
                }
                op => op.for_each_region(|inner| self.region(inner, around)),
            }
            self.found.ends[position] = self.found.ends.len();
        }
        self.closed[number] = true;
    }

    /// Notes an access of `value` in a region, and gives its pieces.
    fn touch(
        &mut self,
        address: Operand,
        value: Operand,
        region: usize,
        store: Option<usize>,
    ) -> Range<usize> {
        let Some(place) = self.accesses.place(address) else {
            return 0..0;
        };
        let pieces = self
            .accesses
            .pieces_at(place, self.function.type_of(value).size());
        for life in &mut self.found.lives[pieces.clone()] {
            match life.region {
                None => (life.region, life.birth) = (Some(region), store),
                Some(home) if self.closed[home] => life.birth = None,
                Some(_) => {}
            }
        }
        pieces
    }
}
