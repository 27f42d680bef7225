//! Approximates where each partition is live, so that `mem2reg` builds pruned SSA. Without this,
//! every jump in a large function would carry all of its short-lived locals.
//!
//! Instructions are numbered in the order of [`walk`], and a live range is one interval of those
//! positions, as in a linear-scan register allocator. A load in a loop extends the range to the end
//! of the loop, unless each iteration stores the partition before it loads it.

use std::ops::Range;

use super::partitions::Partitions;
use crate::ir::*;

#[derive(Clone, Copy, Default)]
struct LiveRange {
    /// The first access, if it is a store that comes before all others on every path.
    dominating_store: Option<usize>,
    /// The number of the region that holds the first access.
    region: Option<usize>,
    /// The last load's position, and the number of the innermost loop around it.
    last_load: Option<(usize, Option<usize>)>,
    /// No load that runs after this position can see the partition.
    end: usize,
}

pub struct Liveness {
    /// For each instruction, the position after all that it contains.
    ends: Vec<usize>,
    /// The position and partition of each store.
    stores: Vec<(usize, usize)>,
    ranges: Vec<LiveRange>,
}

struct Collector<'a> {
    function: &'a Function,
    partitions: &'a Partitions,
    found: Liveness,
    /// For each region, by number, whether it has ended.
    closed: Vec<bool>,
    /// The position of each loop, and the number of the loop around it.
    loops: Vec<(usize, Option<usize>)>,
}

impl Liveness {
    pub fn new(function: &Function, partitions: &Partitions) -> Liveness {
        let ranges = vec![LiveRange::default(); partitions.all.len()];
        let found = Liveness {
            ends: Vec::new(),
            stores: Vec::new(),
            ranges,
        };
        let mut collector = Collector {
            function,
            partitions,
            found,
            closed: Vec::new(),
            loops: Vec::new(),
        };
        collector.region(&function.body, None);
        let Collector {
            mut found, loops, ..
        } = collector;
        for range in &mut found.ranges {
            let Some((position, mut around)) = range.last_load else {
                continue;
            };
            range.end = position;
            // A load in a loop may see a store from anywhere in it, unless each iteration stores
            // first.
            while let Some((start, outer)) = around.map(|number| loops[number])
                && range.dominating_store.is_none_or(|store| store < start)
            {
                range.end = found.ends[start] - 1;
                around = outer;
            }
        }
        found
    }

    /// The positions that the instruction at `position` covers.
    pub fn span(&self, position: usize) -> Range<usize> {
        position..self.ends[position]
    }

    /// The partitions that are stored in `span` and may be loaded after `exit`.
    pub fn stored_and_live(&self, span: Range<usize>, exit: usize) -> Vec<usize> {
        let before = |end: usize| self.stores.partition_point(|&(position, _)| position < end);
        let stored = self.stores[before(span.start)..before(span.end)].iter();
        let mut indices: Vec<usize> = stored
            .map(|&(_, partition)| partition)
            .filter(|&partition| self.ranges[partition].end >= exit)
            .collect();
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// Whether a store after `position` dominates every load of the partition.
    pub fn is_defined_after(&self, partition: usize, position: usize) -> bool {
        self.ranges[partition]
            .dominating_store
            .is_some_and(|store| store > position)
    }
}

impl Collector<'_> {
    fn region(&mut self, region: &Region, around: Option<usize>) {
        let number = self.closed.len();
        self.closed.push(false);
        for inst in region {
            let position = self.found.ends.len();
            self.found.ends.push(0);
            match &inst.op {
                Op::Load { address, .. } => {
                    for partition in self.access(*address, inst.results[0].into(), number, None) {
                        self.found.ranges[partition].last_load = Some((position, around));
                    }
                }
                Op::Store { address, value, .. } => {
                    let indices = self.access(*address, *value, number, Some(position));
                    self.found
                        .stores
                        .extend(indices.map(|partition| (position, partition)));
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

    /// Records a load or store of `value` in a region, and returns the partitions that it covers.
    fn access(
        &mut self,
        address: Operand,
        value: Operand,
        region: usize,
        store: Option<usize>,
    ) -> Range<usize> {
        let Some(place) = self.partitions.place(address) else {
            return 0..0;
        };
        let indices = self
            .partitions
            .indices_at(place, self.function.type_of(value).size());
        for range in &mut self.found.ranges[indices.clone()] {
            match range.region {
                None => (range.region, range.dominating_store) = (Some(region), store),
                Some(first) if self.closed[first] => range.dominating_store = None,
                Some(_) => {}
            }
        }
        indices
    }
}
