//! Maps an operation back to its source lines.

use crate::SourceLine;
use crate::syntax::Position;
use std::collections::HashMap;

#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub ptx_line: u32,
    /// An index into [`Lines`].
    pub location: Option<usize>,
}

/// Every `.loc`, with the one that it was inlined at.
#[derive(Default)]
pub struct Lines {
    files: HashMap<u32, String>,
    locations: Vec<(Position, Option<usize>)>,
    /// `inlined_at` gives only a position, which means the latest `.loc` there.
    latest: HashMap<Position, usize>,
}

impl Lines {
    pub fn new(files: HashMap<u32, String>) -> Lines {
        Lines {
            files,
            ..Lines::default()
        }
    }

    pub fn add(&mut self, at: Position, inlined_at: Option<Position>) -> usize {
        let caller = inlined_at.map(|caller| match self.latest.get(&caller) {
            Some(&known) => known,
            None => self.add(caller, None),
        });
        self.latest.insert(at, self.locations.len());
        self.locations.push((at, caller));
        self.locations.len() - 1
    }

    /// The position and then those that it was inlined at. Line 0 means "unknown" and is left out.
    pub fn source(&self, origin: Origin) -> Vec<SourceLine> {
        let chain = std::iter::successors(origin.location, |&index| self.locations[index].1);
        let known = chain.filter_map(|index| {
            let Position { file, line, column } = self.locations[index].0;
            let file = self.files.get(&file).filter(|_| line != 0)?.clone();
            Some(SourceLine { file, line, column })
        });
        known.collect()
    }
}
