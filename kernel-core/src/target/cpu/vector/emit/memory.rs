//! Loads, stores and prefetches.

use super::Gang;
use super::values::{Lanes, Line};
use crate::ir::*;
use crate::target::cpu::host::Masks;
use crate::target::cpu::vector::plan::{Cache, MAX_FIELDS, Origin};
use crate::target::llvm::{Odds, Val};
use crate::target::lower::{from_memory, in_memory, operands, to_memory};

const CACHE_LINE: usize = 64;
/// AMD's prefetchers do not follow loads under a vector mask, so these fetch this many bytes ahead.
const MASKED_LOOKAHEAD: u64 = 1024;

/// Where the lanes of a load or store go.
#[derive(Clone, Copy)]
struct Place {
    address: Operand,
    /// As it is in memory.
    ty: Type,
    align: u64,
    origin: Origin,
}

impl Place {
    fn is_contiguous(self, line: Line) -> bool {
        line.stride == self.ty.size() as i64
    }

    /// Whether the cells of lanes that are not running exist, and belong to this gang.
    fn is_private(self) -> bool {
        self.origin.is_interleaved()
    }
}

impl<'c> Gang<'_, 'c> {
    fn place(&self, address: Operand, ty: Type, align: u64) -> Place {
        let (ty, origin) = (in_memory(ty), self.plan.origins.of(address));
        Place {
            address,
            ty,
            align: align.min(ty.size()),
            origin,
        }
    }

    fn has_gather(&self, place: Place) -> bool {
        self.plan.vectors.masks != Masks::None && matches!(place.ty.size(), 4 | 8)
    }

    fn has_masked_access(&self, place: Place) -> bool {
        self.has_gather(place) || self.plan.vectors.masks == Masks::InBits && place.ty.size() < 4
    }

    /// Asks for the memory that the lanes would reach at an `Offset` from their addresses.
    pub(super) fn prefetch(&self, offset: &Op, cache: Cache) {
        let args = operands(offset);
        let (Some(line), Some(step)) = (self.line(args[0]), self.uniform(args[1])) else {
            return;
        };
        let base = self
            .arithmetic
            .compute(offset, &[line.base, step], Type::Ptr);
        self.prefetch_line(Line { base, ..line }, cache);
    }

    fn prefetch_line(&self, line: Line<'c>, cache: Cache) {
        let b = self.b;
        let locality = match cache {
            Cache::First => 3,
            Cache::Second => 2,
        };
        let (to_read, locality, data) = (b.i32(0), b.i32(locality), b.i32(1));
        for bytes in (0..line.stride * i64::from(self.plan.width)).step_by(CACHE_LINE) {
            let address = b.offset(line.base, b.i64(bytes as u64), 1);
            b.intrinsic(
                "llvm.prefetch",
                &[address.get_type()],
                &[address, to_read, locality, data],
            );
        }
    }

    fn every_lane(&self) -> Val<'c> {
        self.b.int(self.vector_ty(Type::Bool), 1)
    }

    /// Loads a vector. Its bits are fixed, even where nothing was written.
    pub(super) fn load(&self, address: Operand, ty: Type, align: u64) -> Val<'c> {
        let (b, place) = (self.b, self.place(address, ty, align));
        let loaded = match self.line(address) {
            Some(line) => b.choose(
                line.holds,
                Odds::Likely,
                || self.load_line(place, line),
                || self.load_lanes(place),
            ),
            None => self.load_scattered(place, || self.vector(address)),
        };
        from_memory(b, b.freeze(loaded), ty)
    }

    fn load_line(&self, place: Place, line: Line<'c>) -> Val<'c> {
        let (b, width, size) = (self.b, self.plan.width, place.ty.size() as i64);
        let load = |address, lanes| {
            let loaded = b.load(b.vector_ty(b.ty(place.ty), lanes), address, place.align);
            if place.origin == Origin::ReadOnly {
                b.annotate(loaded, "invariant.load", &[]);
            }
            loaded
        };
        let if_full = |full: &dyn Fn() -> Val<'c>| {
            b.choose(self.is_full(), Odds::Unknown, full, || {
                self.load_scattered(place, || self.points(line))
            })
        };
        match (line.stride / size, line.stride % size) {
            (0, 0) => b.splat(b.load(b.ty(place.ty), line.base, place.align), width),
            (1, 0) if place.is_private() || self.is_known_full() => load(line.base, width),
            (1, 0) if self.has_masked_access(place) => {
                if place.origin != Origin::Shared {
                    self.prefetch_line(
                        Line {
                            base: b.offset(line.base, b.i64(MASKED_LOOKAHEAD), 1),
                            ..line
                        },
                        Cache::Second,
                    );
                }
                b.load_masked(
                    self.vector_ty(place.ty),
                    line.base,
                    place.align,
                    self.spread(self.mask),
                )
            }
            (1, 0) => if_full(&|| load(line.base, width)),
            (-1, 0) => if_full(&|| b.permute(load(self.last_point(line), width), (0..width).rev())),
            // The cells between two lanes are in the same allocation.
            (spacing @ 2..=MAX_FIELDS, 0) => {
                if_full(&|| self.load_spaced(line, spacing as u32, size, &load))
            }
            // On most processors a gather is slower than its loads, whose addresses cost nothing here.
            _ => if_full(&|| {
                let lanes = (0..width).map(|lane| b.i64(lane.into()));
                lanes.fold(b.undef(self.vector_ty(place.ty)), |vector, lane| {
                    b.insert(
                        vector,
                        b.load(b.ty(place.ty), self.along(line, lane), place.align),
                        lane,
                    )
                })
            }),
        }
    }

    /// Loads whole vectors that cover the lanes, the last of which ends at the last lane.
    fn load_spaced(
        &self,
        line: Line<'c>,
        spacing: u32,
        size: i64,
        load: &dyn Fn(Val<'c>, u32) -> Val<'c>,
    ) -> Val<'c> {
        let (b, width) = (self.b, self.plan.width);
        let half = width * spacing / 2;
        let second_start = half - (spacing - 1);
        let second = b.offset(line.base, b.i64(second_start.into()), size as u64);
        let cell = |lane| match lane * spacing {
            cell if cell < half => cell,
            cell => half + cell - second_start,
        };
        b.permute_pair(
            load(line.base, half),
            load(second, half),
            (0..width).map(cell),
        )
    }

    fn load_scattered(&self, place: Place, addresses: impl Fn() -> Val<'c>) -> Val<'c> {
        let gather = |mask| {
            self.b
                .load_masked(self.vector_ty(place.ty), addresses(), place.align, mask)
        };
        if self.has_gather(place) {
            return gather(self.spread(self.mask));
        }
        self.b.choose(
            self.is_full(),
            Odds::Unknown,
            || gather(self.every_lane()),
            || self.load_lanes(place),
        )
    }

    fn load_lanes(&self, place: Place) -> Val<'c> {
        let load = |_, args: Vec<_>| vec![self.b.load(self.b.ty(place.ty), args[0], place.align)];
        self.each_lane(&[place.address], &[place.ty], load)[0]
    }

    pub(super) fn store(&self, address: Operand, value: Operand, align: u64) {
        let (b, place) = (self.b, self.place(address, self.type_of(value), align));
        let by_lane = || {
            self.each_lane(&[address, value], &[], |_, args| {
                b.store(args[0], to_memory(b, args[1]), place.align);
                Vec::new()
            });
        };
        let vector = || to_memory(b, self.vector(value));
        if let Some(address) = self.uniform(address) {
            let last = b.apply(
                "llvm.ctlz",
                &[b.uresize(self.mask, b.ty(Type::I64)), b.bool(true)],
            );
            return b.store(
                address,
                to_memory(b, self.lane(value, b.xor(last, b.i64(63)))),
                align,
            );
        }
        let Some(line) = self.line(address).filter(|&line| place.is_contiguous(line)) else {
            // So is a scatter.
            let Lanes::Linear(line) = self.lanes(address) else {
                return by_lane();
            };
            let spaced = || {
                let vector = vector();
                for lane in (0..self.plan.width).map(|lane| b.i64(lane.into())) {
                    b.store(self.along(line, lane), b.extract(vector, lane), place.align);
                }
            };
            return b.either(self.is_full(), Odds::Unknown, spaced, by_lane);
        };
        let whole = || b.store(line.base, vector(), place.align);
        let contiguous = || match place.is_private() {
            true if !self.is_known_full() => {
                let old = b.freeze(b.load(self.vector_ty(place.ty), line.base, place.align));
                b.store(
                    line.base,
                    b.select(self.spread(self.mask), vector(), old),
                    place.align,
                );
            }
            _ if self.plan.vectors.masks == Masks::InBits && self.has_masked_access(place) => {
                b.store_masked(line.base, vector(), place.align, self.spread(self.mask))
            }
            // Some processors take many cycles over a masked store.
            _ => b.either(self.is_full(), Odds::Unknown, whole, || {
                match self.has_masked_access(place) {
                    true => {
                        b.store_masked(line.base, vector(), place.align, self.spread(self.mask))
                    }
                    false => by_lane(),
                }
            }),
        };
        b.either(line.holds, Odds::Likely, contiguous, by_lane);
    }
}
