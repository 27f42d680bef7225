//! Loads, stores and prefetches.
//!
//! The stride of the address chooses the instruction:
//!
//! | stride, in elements | load | store |
//! | --- | --- | --- |
//! | 0 | a scalar load | a scalar store of the last active lane |
//! | 1 | a vector load, masked if need be | a vector store, masked if need be |
//! | -1, or 2 to 4 | vector loads and a permutation | a scalar store for each lane |
//! | any other | a scalar load for each lane | a scalar store for each lane |
//! | varying | a gather, unless `plan/index_patterns` knows better | a loop over the active lanes |
//!
//! An inactive lane's address may be invalid, so the forms without a mask apply only if all lanes
//! are active. Otherwise a load is a gather, and a store is a loop over the active lanes. A stride
//! that is only speculated is tested first.

use super::Emitter;
use super::values::{Affine, Repr};
use crate::ir::*;
use crate::target::cpu::isa::Masks;
use crate::target::cpu::layout::{CACHE_LINE, SHARED_MARGIN};
use crate::target::cpu::vector::plan::{Cache, MAX_INTERLEAVE_FACTOR, Storage};
use crate::target::llvm::{Likelihood, Val};
use crate::target::lower::{from_memory, in_memory, operands, to_memory};

/// AMD's hardware prefetchers do not follow loads under a vector mask, so such a load prefetches
/// this many bytes ahead.
const MASKED_LOOKAHEAD: u64 = 1024;

/// The memory that a load or store accesses.
#[derive(Clone, Copy)]
struct MemoryRef {
    address: Operand,
    /// The type as it is stored, in which a `Bool` is a byte.
    ty: Type,
    align: u64,
    storage: Storage,
}

impl MemoryRef {
    fn is_contiguous(self, affine: Affine) -> bool {
        affine.stride == self.ty.size() as i64
    }

    /// Whether the elements of inactive lanes exist and belong to this host thread, so that they can be
    /// loaded and stored back. Shared memory has margins for this.
    fn is_private(self) -> bool {
        let fits_margin = self.ty.size() * u64::from(WARP_SIZE) <= SHARED_MARGIN;
        self.storage.is_soa() || self.storage == Storage::Shared && fits_margin
    }
}

impl<'c> Emitter<'_, 'c> {
    fn memory(&self, address: Operand, ty: Type, align: u64) -> MemoryRef {
        let (ty, storage) = (in_memory(ty), self.plan.storage.of(address));
        MemoryRef {
            address,
            ty,
            align: align.min(ty.size()),
            storage,
        }
    }

    fn has_gather(&self, memory: MemoryRef) -> bool {
        self.plan.vectors.masks != Masks::None && matches!(memory.ty.size(), 4 | 8)
    }

    /// Masked loads and stores exist for every size that has a gather, and with mask registers for
    /// smaller sizes too.
    fn has_masked_access(&self, memory: MemoryRef) -> bool {
        self.has_gather(memory) || self.plan.vectors.masks == Masks::InBits && memory.ty.size() < 4
    }

    /// Prefetches the result of an `Offset` that `plan/prefetch` has inserted.
    pub(super) fn prefetch(&self, offset: &Op, cache: Cache) {
        let args = operands(offset);
        let (Some(affine), Some(step)) = (self.affine(args[0]), self.uniform(args[1])) else {
            return;
        };
        let base = self
            .arithmetic
            .compute(offset, &[affine.base, step], Type::Ptr);
        self.prefetch_affine(Affine { base, ..affine }, cache);
    }

    fn prefetch_affine(&self, affine: Affine<'c>, cache: Cache) {
        let b = self.b;
        let locality = match cache {
            Cache::L1 => 3,
            Cache::L2 => 2,
        };
        let (to_read, locality, data) = (b.i32(0), b.i32(locality), b.i32(1));
        for bytes in (0..affine.stride * i64::from(self.plan.width)).step_by(CACHE_LINE as usize) {
            let address = b.offset(affine.base, b.i64(bytes as u64), 1);
            let args = [address, to_read, locality, data];
            b.intrinsic("llvm.prefetch", &[address.get_type()], &args);
        }
    }

    pub(super) fn every_lane(&self) -> Val<'c> {
        self.b.int(self.vector_ty(Type::Bool), 1)
    }

    /// Loads a vector. It is frozen, so that memory which was never written does not give poison.
    pub(super) fn load(&self, address: Operand, ty: Type, align: u64) -> Val<'c> {
        let (b, memory) = (self.b, self.memory(address, ty, align));
        let loaded = match self.affine(address) {
            _ if let Some(loaded) = self.load_fixed_pattern(memory) => loaded,
            Some(affine) => b.choose(
                affine.holds,
                Likelihood::Likely,
                || self.load_affine(memory, affine),
                || self.load_scalarised(memory),
            ),
            None => self.load_varying(memory),
        };
        from_memory(b, b.freeze(loaded), ty)
    }

    /// Loads each lane by itself if the indices are constants, as `lane().min(7)` is in a whole warp. LLVM
    /// then merges the loads.
    fn load_fixed_pattern(&self, memory: MemoryRef) -> Option<Val<'c>> {
        let Repr::Lazy {
            op: op @ &Op::Offset { base, index, .. },
            ..
        } = self.repr(memory.address)
        else {
            return None;
        };
        let is_fixed = self.plan.width == WARP_SIZE
            && self.is_known_full()
            && self.plan.depends_only_on_lane(index);
        let (base, indices) = (self.uniform(base).filter(|_| is_fixed)?, self.vector(index));
        let address = |lane| self.compute(op, &[base, self.b.extract(indices, lane)], Type::Ptr);
        Some(self.load_each(memory, self.lane_numbers().map(address)))
    }

    /// Runs of lanes often share an element, as in `scales[i / 4]`. If a test confirms that, the load is a
    /// short vector and a permutation.
    fn load_varying(&self, memory: MemoryRef) -> Val<'c> {
        let (b, width) = (self.b, self.plan.width);
        let gather = || self.gather_load(memory, || self.gather_addresses(memory));
        if let Repr::Lazy {
            op:
                op @ &Op::Offset {
                    base,
                    index,
                    stride,
                    ..
                },
            ..
        } = self.repr(memory.address)
            && let Some(base) = self.uniform(base)
            && let Some(run) = self
                .plan
                .likely_run(index)
                .filter(|_| stride == memory.ty.size())
        {
            let (indices, elements) = (self.vector(index), (0..width).map(|lane| lane / run));
            let first = b.extract(indices, b.i64(0));
            let expected = b.add(
                b.splat(first, width),
                b.constant_vector(elements.clone().map(|at| b.i64(at.into()))),
            );
            let agree = b.and(self.vector_to_mask(b.eq(indices, expected)), self.mask);
            let in_runs = || {
                let (ty, start) = (
                    b.vector_ty(b.ty(memory.ty), width / run),
                    self.compute(op, &[base, first], Type::Ptr),
                );
                b.permute(b.load(ty, start, memory.align), elements)
            };
            return b.choose(b.is_zero(b.not(agree)), Likelihood::Likely, in_runs, gather);
        }
        gather()
    }

    fn load_affine(&self, memory: MemoryRef, affine: Affine<'c>) -> Val<'c> {
        let (b, width, size) = (self.b, self.plan.width, memory.ty.size() as i64);
        let load = |address, lanes| {
            let loaded = b.load(b.vector_ty(b.ty(memory.ty), lanes), address, memory.align);
            if memory.storage == Storage::ReadOnly {
                b.annotate(loaded, "invariant.load", &[]);
            }
            loaded
        };
        let if_full = |full: &dyn Fn() -> Val<'c>| {
            b.choose(self.is_full(), Likelihood::Unknown, full, || {
                self.gather_load(memory, || self.expand(affine))
            })
        };
        match (affine.stride / size, affine.stride % size) {
            (0, 0) => b.splat(b.load(b.ty(memory.ty), affine.base, memory.align), width),
            (1, 0) if memory.is_private() || self.is_known_full() => load(affine.base, width),
            (1, 0) if self.has_masked_access(memory) => {
                let base = b.offset(affine.base, b.i64(MASKED_LOOKAHEAD), 1);
                self.prefetch_affine(Affine { base, ..affine }, Cache::L2);
                let mask = self.mask_to_vector(self.mask);
                b.load_masked(self.vector_ty(memory.ty), affine.base, memory.align, mask)
            }
            (1, 0) => if_full(&|| load(affine.base, width)),
            (-1, 0) => {
                if_full(&|| b.permute(load(self.at_last_lane(affine), width), (0..width).rev()))
            }
            // The elements between two lanes are in the same allocation, so they can be loaded too.
            (spacing @ 2..=MAX_INTERLEAVE_FACTOR, 0) => {
                if_full(&|| self.load_strided(affine, spacing as u32, size, &load))
            }
            // On most processors a gather is slower than separate loads, whose addresses are free
            // here.
            _ => if_full(&|| {
                self.load_each(
                    memory,
                    self.lane_numbers().map(|lane| self.at_lane(affine, lane)),
                )
            }),
        }
    }

    fn load_each(
        &self,
        memory: MemoryRef,
        addresses: impl IntoIterator<Item = Val<'c>>,
    ) -> Val<'c> {
        let (b, empty) = (self.b, self.b.undef(self.vector_ty(memory.ty)));
        (self.lane_numbers().zip(addresses)).fold(empty, |vector, (lane, address)| {
            b.insert(vector, b.load(b.ty(memory.ty), address, memory.align), lane)
        })
    }

    /// The addresses of a gather, if possible with the signed 32-bit indices that make one twice as wide.
    fn gather_addresses(&self, memory: MemoryRef) -> Val<'c> {
        let b = self.b;
        if let Repr::Lazy {
            op:
                &Op::Offset {
                    base,
                    index,
                    stride,
                    ..
                },
            ..
        } = self.repr(memory.address)
            && let Some(base) = self.uniform(base)
            && let Some(index) = self
                .narrowed(index)
                .filter(|&index| self.type_of(index) == Type::I32)
        {
            let (index, half) = (self.vector(index), 1 << 31);
            // The index is unsigned. Flipping its top bit subtracts 2^31, which the base makes up for.
            let middle = b.offset(base, b.i64(half), stride);
            let signed = b.xor(index, b.int_like(index, half.into()));
            let signed = b.resize(signed, Sign::Signed, self.vector_ty(Type::I64));
            return b.offset(middle, signed, stride);
        }
        self.vector(memory.address)
    }

    /// Loads two vectors that cover all lanes, and picks the lanes out of them. The second ends at
    /// the last lane, so that nothing beyond it is read.
    fn load_strided(
        &self,
        affine: Affine<'c>,
        spacing: u32,
        size: i64,
        load: &dyn Fn(Val<'c>, u32) -> Val<'c>,
    ) -> Val<'c> {
        let (b, width) = (self.b, self.plan.width);
        let half = width * spacing / 2;
        let second_start = half - (spacing - 1);
        let second = b.offset(affine.base, b.i64(second_start.into()), size as u64);
        let element = |lane| match lane * spacing {
            element if element < half => element,
            element => half + element - second_start,
        };
        let (first, second) = (load(affine.base, half), load(second, half));
        b.permute_pair(first, second, (0..width).map(element))
    }

    fn gather_load(&self, memory: MemoryRef, addresses: impl Fn() -> Val<'c>) -> Val<'c> {
        let gather = |mask| {
            self.b
                .load_masked(self.vector_ty(memory.ty), addresses(), memory.align, mask)
        };
        if self.has_gather(memory) {
            return gather(self.mask_to_vector(self.mask));
        }
        self.b.choose(
            self.is_full(),
            Likelihood::Unknown,
            || gather(self.every_lane()),
            || self.load_scalarised(memory),
        )
    }

    fn load_scalarised(&self, memory: MemoryRef) -> Val<'c> {
        let load = |_, args: Vec<_>| vec![self.b.load(self.b.ty(memory.ty), args[0], memory.align)];
        self.scalarise(&[memory.address], &[memory.ty], load)[0]
    }

    pub(super) fn store(&self, address: Operand, value: Operand, align: u64) {
        let (b, memory) = (self.b, self.memory(address, self.type_of(value), align));
        let scalarised = || {
            self.scalarise(&[address, value], &[], |_, args| {
                b.store(args[0], to_memory(b, args[1]), memory.align);
                Vec::new()
            });
        };
        let vector = || to_memory(b, self.vector(value));
        if let Some(address) = self.uniform(address) {
            let mask = b.uresize(self.mask, b.ty(Type::I64));
            let last = b.xor(b.apply("llvm.ctlz", &[mask, b.bool(true)]), b.i64(63));
            return b.store(address, to_memory(b, self.lane(value, last)), align);
        }
        let Some(affine) = self
            .affine(address)
            .filter(|&affine| memory.is_contiguous(affine))
        else {
            // On most processors a scatter is slower than separate stores.
            let Repr::Affine(affine) = self.repr(address) else {
                return scalarised();
            };
            let spaced = || {
                let vector = vector();
                for lane in self.lane_numbers() {
                    b.store(
                        self.at_lane(affine, lane),
                        b.extract(vector, lane),
                        memory.align,
                    );
                }
            };
            return b.either(self.is_full(), Likelihood::Unknown, spaced, scalarised);
        };
        let unmasked = || b.store(affine.base, vector(), memory.align);
        let masked = || {
            b.store_masked(
                affine.base,
                vector(),
                memory.align,
                self.mask_to_vector(self.mask),
            )
        };
        let contiguous = || match memory.is_private() {
            true if !self.is_known_full()
                && (memory.storage.is_soa() || self.plan.vectors.masks != Masks::InBits) =>
            {
                let old = b.freeze(b.load(self.vector_ty(memory.ty), affine.base, memory.align));
                let blended = b.select(self.mask_to_vector(self.mask), vector(), old);
                b.store(affine.base, blended, memory.align);
            }
            _ if self.plan.vectors.masks == Masks::InBits && self.has_masked_access(memory) => {
                masked()
            }
            // Some processors take many cycles over a masked store.
            _ => b.either(self.is_full(), Likelihood::Unknown, unmasked, || match self
                .has_masked_access(memory)
            {
                true => masked(),
                false => scalarised(),
            }),
        };
        b.either(affine.holds, Likelihood::Likely, contiguous, scalarised);
    }
}
