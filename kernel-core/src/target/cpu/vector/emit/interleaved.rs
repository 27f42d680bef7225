//! Emits an interleaved access group as wide accesses and permutations. See `plan/interleaved`.
//!
//! Structs that lie apart are loaded into the 16-byte *chunks* of as many vectors as they have fields.
//! Taking the even and the odd elements of each pair of chunks then separates the fields:
//!
//! ```text
//! x0 y0 x1 y1 | x4 y4 x5 y5    =>    x0 x1 x2 x3 | x4 x5 x6 x7
//! x2 y2 x3 y3 | x6 y6 x7 y7          y0 y1 y2 y3 | y4 y5 y6 y7
//! ```

use super::Emitter;
use super::values::Repr;
use crate::ir::*;
use crate::target::cpu::isa::Masks;
use crate::target::cpu::vector::plan::{CHUNK_BYTES, GroupMember};
use crate::target::llvm::{Join, Likelihood, Val};

/// The structs that a group accesses.
#[derive(Clone, Copy)]
struct Structs {
    /// The address of the leader's field, which is `position` fields from the start.
    address: Operand,
    position: usize,
    fields: u32,
    ty: Type,
    align: u64,
}

impl<'c> Emitter<'_, 'c> {
    /// Emits all loads or stores of a group if this member is its leader, and otherwise nothing.
    pub(super) fn access_group(&mut self, op: &Op, member: &GroupMember) {
        let (Op::Load { address, align, .. } | Op::Store { address, align, .. }) = *op else {
            unreachable!("{op:?} is no access")
        };
        if !member.is_leader {
            return;
        }
        let (b, ty) = (self.b, self.type_of(member.values[0]));
        let structs = Structs {
            address,
            position: member.position,
            fields: member.values.len() as u32,
            ty,
            align: align.min(ty.size()),
        };
        let is_store = matches!(op, Op::Store { .. });
        let stored = is_store.then(|| self.interleave(&member.values));
        let stride = i64::from(structs.fields) * ty.size() as i64;
        let dense = self
            .affine(address)
            .filter(|affine| affine.stride == stride);
        let is_dense = dense.map_or(b.bool(false), |dense| {
            self.both(dense.holds, self.is_full())
        });
        let access = |is_dense| {
            let start = dense
                .filter(|_| is_dense)
                .map(|dense| self.start_of(structs, dense.base));
            match (stored, start) {
                (None, Some(start)) => return self.load_dense(structs, start),
                (None, None) => {
                    let fields = self.load_apart(structs, &self.lane_addresses(address));
                    // LLVM would otherwise sink the permutations below later checks, and keep every
                    // lane's struct in a register of its own until then.
                    for &field in &fields {
                        self.store_on_stack(field);
                        self.make_volatile();
                    }
                    return fields;
                }
                (Some(wide), Some(start)) => b.store(start, wide, structs.align),
                (Some(wide), None) => self.store_apart(structs, wide),
            }
            Vec::new()
        };
        let loaded = if let Some(known) = b.known(is_dense) {
            access(known == 1)
        } else {
            let (blocks, mut after) = ([b.block(), b.block()], Join::new(b));
            b.branch(is_dense, Likelihood::Likely, blocks[0], blocks[1]);
            for (block, is_dense) in blocks.into_iter().zip([true, false]) {
                b.enter(block);
                after.jump(b, &access(is_dense));
            }
            after.land(b).expect("both sides arrive")
        };
        for (&value, lanes) in member.values.iter().zip(loaded) {
            if let Operand::Value(value) = value {
                let (vector, speculated) = (b.freeze(lanes), None);
                self.values
                    .insert(value, Repr::Vector { vector, speculated });
            }
        }
    }

    /// The address of a struct, given that of the leader's field in it.
    fn start_of(&self, structs: Structs, own: Val<'c>) -> Val<'c> {
        let back = self.b.i64((structs.position as u64).wrapping_neg());
        self.b.offset(own, back, structs.ty.size())
    }

    /// One vector that holds each lane's struct in turn.
    fn interleave(&self, values: &[Operand]) -> Val<'c> {
        let (b, width, count) = (self.b, self.plan.width, values.len() as u32);
        let vector = |at: usize| self.vector(values[at.min(values.len() - 1)]);
        let pair = |at| b.permute_pair(vector(at), vector(at + 1), 0..2 * width);
        let order = (0..count * width).map(|at| at % count * width + at / count);
        b.permute_pair(pair(0), pair(2), order)
    }

    fn store_apart(&self, structs: Structs, wide: Val<'c>) {
        let (b, array) = (self.b, self.store_on_stack(wide));
        let (ty, size) = (
            b.vector_ty(b.ty(structs.ty), structs.fields),
            structs.ty.size(),
        );
        self.scalarise(&[structs.address], &[], |lane, args| {
            let own = b.offset_in_bounds(array, lane, u64::from(structs.fields) * size);
            b.store(
                self.start_of(structs, args[0]),
                b.load(ty, own, size),
                structs.align,
            );
            Vec::new()
        });
    }

    fn load_dense(&self, structs: Structs, start: Val<'c>) -> Vec<Val<'c>> {
        let (b, width, Structs { fields, ty, .. }) = (self.b, self.plan.width, structs);
        // Only AVX-512 can permute across whole registers cheaply.
        if self.plan.vectors.masks != Masks::InBits && (fields, ty.size()) == (4, 4) {
            let of_lane = |lane| b.offset(start, b.i64(lane), CHUNK_BYTES);
            return self.load_apart(
                Structs {
                    position: 0,
                    ..structs
                },
                &of_lane,
            );
        }
        let wide = b.load(b.vector_ty(b.ty(ty), fields * width), start, structs.align);
        let field = |position| b.permute(wide, (0..width).map(|lane| lane * fields + position));
        (0..fields).map(field).collect()
    }

    /// Loads each lane's struct by itself, and returns a vector for each field.
    fn load_apart(&self, structs: Structs, address: &dyn Fn(u64) -> Val<'c>) -> Vec<Val<'c>> {
        let (b, fields) = (self.b, u64::from(structs.fields).next_power_of_two());
        let in_chunk = CHUNK_BYTES / structs.ty.size();
        let ty = b.vector_ty(b.ty(structs.ty), structs.fields);
        let row = |number| {
            let lanes = (0..self.plan.width.into())
                .filter(|lane| lane % in_chunk * fields / in_chunk == number);
            let load = |lane| {
                let own = b.load(ty, self.start_of(structs, address(lane)), structs.align);
                // Three fields are padded to four.
                b.permute(
                    own,
                    (0..fields as u32).map(|field| field.min(structs.fields - 1)),
                )
            };
            self.concatenate(&Vec::from_iter(lanes.map(load)))
        };
        let mut loaded = self.separate(&Vec::from_iter((0..fields).map(row)), in_chunk as u32);
        loaded.truncate(structs.fields as usize);
        loaded
    }

    /// Gives the address in a lane. An inactive lane has that of an active one, so all can be read.
    fn lane_addresses(&self, address: Operand) -> Box<dyn Fn(u64) -> Val<'c> + '_> {
        let b = self.b;
        match self.repr(address) {
            Repr::Affine(affine) if self.is_known_full() => {
                Box::new(move |lane| self.at_lane(affine, b.i64(lane)))
            }
            // Indices are narrower than addresses, and the loads can add the base.
            Repr::Lazy {
                op: op @ &Op::Offset { base, index, .. },
                ..
            } if let Some(base) = self.uniform(base) => {
                let index = self.active_lanes(self.narrowed(index).unwrap_or(index));
                let wide = move |lane| b.uresize(index(lane), b.ty(Type::I64));
                Box::new(move |lane| self.compute(op, &[base, wide(lane)], Type::Ptr))
            }
            Repr::Lazy {
                op: op @ &Op::Offset { base, index, .. },
                ..
            } if let Some(index) = self.uniform(index) => {
                let base = self.lane_addresses(base);
                Box::new(move |lane| self.compute(op, &[base(lane), index], Type::Ptr))
            }
            _ => Box::new(self.active_lanes(address)),
        }
    }

    /// Gives a value in a lane, or in the first active lane if that one is inactive.
    fn active_lanes(&self, operand: Operand) -> impl Fn(u64) -> Val<'c> + '_ {
        let (b, ty, vector) = (self.b, self.type_of(operand), self.vector(operand));
        let replaced = || {
            let first = b.extract(vector, self.first_lane(self.mask));
            b.select(
                self.mask_to_vector(self.mask),
                vector,
                b.splat(first, self.plan.width),
            )
        };
        let array =
            self.store_on_stack(b.choose(self.is_full(), Likelihood::Unknown, || vector, replaced));
        move |lane| {
            let loaded = b.load(
                b.ty(ty),
                b.offset_in_bounds(array, b.i64(lane), ty.size()),
                ty.size(),
            );
            // LLVM would otherwise extract each lane from its register, which is slower than a load.
            self.make_volatile();
            loaded
        }
    }

    /// Makes the load or store that was just emitted volatile.
    fn make_volatile(&self) {
        let access = self.b.current_block().get_last_instruction();
        let done = access.and_then(|access| access.set_volatile(true).ok());
        done.expect("an access was just emitted");
    }

    fn concatenate(&self, pieces: &[Val<'c>]) -> Val<'c> {
        if let [only] = pieces {
            return *only;
        }
        let (low, high) = pieces.split_at(pieces.len() / 2);
        let (low, high) = (self.concatenate(low), self.concatenate(high));
        let lanes = low.into_vector_value().get_type().get_size();
        self.b.permute_pair(low, high, 0..2 * lanes)
    }

    /// Turns vectors whose chunks hold structs into one vector for each field.
    fn separate(&self, rows: &[Val<'c>], in_chunk: u32) -> Vec<Val<'c>> {
        if rows.len() == 1 {
            return rows.to_vec();
        }
        let width = self.plan.width;
        let [even, odd] = [0, 1].map(|parity| {
            let source = |lane| {
                let at = lane % in_chunk * 2 + parity;
                at / in_chunk * width + lane / in_chunk * in_chunk + at % in_chunk
            };
            let pick = |pair: &[Val<'c>]| {
                self.b
                    .permute_pair(pair[0], pair[1], (0..width).map(source))
            };
            self.separate(&Vec::from_iter(rows.chunks(2).map(pick)), in_chunk)
        });
        even.into_iter().zip(odd).flat_map(<[_; 2]>::from).collect()
    }
}
