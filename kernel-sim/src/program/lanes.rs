//! Values and operations that are a warp wide.

pub const WARP_SIZE: usize = 32;

/// One register of every lane. The bits above the register's width are zero.
pub type Row = [u64; WARP_SIZE];

/// A set of lanes, which iterates from the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lanes(pub u32);

impl Lanes {
    pub const ALL: Lanes = Lanes(u32::MAX);

    pub fn only(lane: usize) -> Lanes {
        Lanes(1 << lane)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn size(self) -> u32 {
        self.0.count_ones()
    }

    pub fn has(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    /// The lowest lane of a set that is not empty.
    pub fn first(self) -> usize {
        self.0.trailing_zeros() as usize % WARP_SIZE
    }

    pub fn without(self, other: Lanes) -> Lanes {
        Lanes(self.0 & !other.0)
    }

    #[inline]
    pub fn such_that(self, mut test: impl FnMut(usize) -> bool) -> Lanes {
        Lanes(self.fold(0, |found, lane| found | u32::from(test(lane)) << lane))
    }
}

impl Iterator for Lanes {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.is_empty() {
            return None;
        }
        let lane = self.first();
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

/// Arithmetic on rows, so that an instruction costs one indirect call for the whole warp.
pub trait LaneFunction: Send + Sync {
    fn apply(&self, sources: [&Row; 4], lanes: Lanes, out: &mut Row);
}

impl<F: Fn([u64; 4]) -> u64 + Send + Sync> LaneFunction for F {
    fn apply(&self, [a, b, c, d]: [&Row; 4], lanes: Lanes, out: &mut Row) {
        if lanes == Lanes::ALL {
            for lane in 0..WARP_SIZE {
                out[lane] = self([a[lane], b[lane], c[lane], d[lane]]);
            }
        } else {
            for lane in lanes {
                out[lane] = self([a[lane], b[lane], c[lane], d[lane]]);
            }
        }
    }
}
