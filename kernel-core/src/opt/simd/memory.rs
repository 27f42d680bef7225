//! Makes a warp's accesses to memory behave as those of one thread, and lowers the last SIMD
//! operations.
//!
//! *Local* memory is the stack, of which every lane writes its own copy. Any other memory that can
//! be written is *non-local*. Only lane 0 writes that, between barriers of the warp: one before, if
//! a lane may still be reading, and one after, for the reads that follow. A value that a race could
//! make differ between lanes is broadcast from lane 0, so that the lanes never diverge.
//!
//! ```text
//! %x: i32 = load %out                   %x: i32 = load %out
//! %y = add %x, 1                        %y = add %x, 1
//! store %out, %y               =>       barrier.warp
//!                                       %lane = lane
//!                                       %is_first = eq %lane, 0
//!                                       if %is_first { store %out, %y }
//!                                       barrier.warp
//! ```
//!
//! Provenance says which kind of memory an address is in. If it may be either, a run-time test
//! decides.

use super::in_memory;
use crate::analysis::{Memory, MemorySet, Provenance, contains};
use crate::ir::*;
use crate::opt::edit::{self, Builder, const_i32, const_i64, with_function};
use crate::opt::remarks::Remarks;

/// Lowers every function that the entry reaches.
pub fn run(kernel: &mut Kernel, remarks: &mut Remarks) {
    let (all, entry) = (Provenance::of_kernel(kernel), kernel.entry);
    for id in kernel.module.reachable_functions(kernel.entry) {
        with_function(kernel, id, |module, function, _| {
            let mut warp = Warp {
                module,
                provenance: &all[&id],
                remarks,
                is_reading: id != entry,
            };
            edit::with_body(function, |function, body| warp.region(function, body));
            function.is_lockstep = true;
        });
    }
    // Lanes see each other's writes to what was one thread's own.
    for param in &mut kernel.params {
        if let KernelParam::Buffer { sharing, .. } = param
            && *sharing == Sharing::Partitioned
        {
            *sharing = Sharing::Shared;
        }
    }
}

struct Warp<'a> {
    module: &'a Module,
    provenance: &'a Provenance,
    remarks: &'a mut Remarks,
    /// Whether non-local memory may have been read since the last barrier.
    is_reading: bool,
}

impl Warp<'_> {
    fn may_be_nonlocal(&self, address: Operand) -> bool {
        self.provenance
            .memory(address)
            .intersects(MemorySet::WRITABLE_OFF_STACK)
    }

    fn may_be_local(&self, address: Operand) -> bool {
        self.provenance.memory(address).intersects(Memory::Stack)
    }

    fn reads(&self, op: &Op) -> bool {
        let address = match op {
            Op::Call { .. } => return true,
            Op::Load { address, .. } | Op::Copy { from: address, .. } => *address,
            Op::Simd(SimdOp::Move { .. }, args) => args[1],
            Op::Simd(SimdOp::Extract(_) | SimdOp::Row(_) | SimdOp::Load { .. }, args) => args[0],
            _ => return false,
        };
        self.may_be_nonlocal(address)
    }

    fn region(&mut self, function: &mut Function, region: &mut Region) {
        for mut inst in std::mem::take(region) {
            if !matches!(inst.op, Op::Block { .. } | Op::Loop { .. } | Op::If { .. }) {
                self.is_reading |= self.reads(&inst.op);
                self.inst(
                    &mut Builder::new(function, region, inst.site),
                    in_memory(inst),
                );
                continue;
            }
            let before = self.is_reading;
            let after = before || contains(std::slice::from_ref(&inst), &|op| self.reads(op));
            let is_loop = matches!(inst.op, Op::Loop { .. });
            inst.op.for_each_region_mut(|inner| {
                self.is_reading = if is_loop { after } else { before };
                self.region(function, inner);
            });
            self.is_reading = after;
            region.push(inst);
        }
    }

    fn inst(&mut self, code: &mut Builder, inst: Inst) {
        match inst.op {
            Op::Simd(op, args) => {
                let ty = inst
                    .results
                    .first()
                    .map(|&value| code.function.values[value]);
                if let Some(value) = self.simd(code, op, &args, ty) {
                    code.bind(inst.results, value);
                }
            }
            Op::Load {
                address, access, ..
            } if access != Access::Plain && self.may_be_nonlocal(address) => {
                let own = code.value(code.function.values[inst.results[0]], inst.op);
                let value = code.broadcast(own);
                code.bind(inst.results, value);
            }
            Op::Store { address: to, .. } | Op::Copy { to, .. } => {
                self.write_once(code, to, |code| code.statement(inst.op.clone()))
            }
            Op::Atomic { .. } | Op::CompareExchange { .. } => {
                let (ty, is_first) = (code.function.values[inst.results[0]], code.is_first_lane());
                self.finish_reads(code);
                let own = code.if_value(is_first, |code| code.emit(inst.op), Operand::Const(ty, 0));
                code.sync();
                let value = code.broadcast(own);
                code.bind(inst.results, value);
            }
            // Lane 0 has made the atomic accesses that the fence orders, and all lanes the others.
            Op::Fence => {
                code.sync();
                code.push(inst);
                code.sync();
                self.is_reading = false;
            }
            _ => {
                self.is_reading &= !matches!(inst.op, Op::Barrier(_));
                code.push(inst);
            }
        }
    }

    /// Waits for the lanes that may still be reading non-local memory.
    fn finish_reads(&mut self, code: &mut Builder) {
        if std::mem::take(&mut self.is_reading) {
            code.sync();
        }
    }

    /// Writes in the way that suits the memory at `address`. If that is not known, it is tested.
    fn write(
        &mut self,
        code: &mut Builder,
        address: Operand,
        local: impl FnOnce(&mut Builder),
        nonlocal: impl FnOnce(&mut Builder),
    ) {
        if !self.may_be_nonlocal(address) {
            return local(code);
        }
        if !self.may_be_local(address) {
            self.finish_reads(code);
            return nonlocal(code);
        }
        let [is_global, is_shared] = [Space::Global, Space::Shared].map(|space| {
            let (op, args) = (GpuOp::InSpace(space), vec![address]);
            code.emit(Op::Gpu { op, args })
        });
        let is_nonlocal = code.binary(BinaryOp::Or, is_global, is_shared);
        let nonlocal = |code: &mut Builder| {
            if self.is_reading {
                code.sync();
            }
            nonlocal(code)
        };
        code.if_else(is_nonlocal, nonlocal, local);
    }

    /// Makes a write that all lanes agree on.
    fn write_once(&mut self, code: &mut Builder, address: Operand, write: impl Fn(&mut Builder)) {
        self.write(code, address, &write, |code| {
            let is_first = code.is_first_lane();
            code.if_then(is_first, &write);
            code.sync();
        });
    }

    /// Makes each active lane write one element. On the stack every lane needs all of those writes,
    /// which `serially` makes.
    fn write_each(
        &mut self,
        code: &mut Builder,
        [base, index, value, active]: [Operand; 4],
        may_conflict: bool,
        serially: impl FnOnce(&mut Builder),
    ) {
        if self.may_be_local(base) && !self.may_be_nonlocal(base) {
            let message = "a GPU keeps this vector in every lane's memory, which is slow to write";
            self.remarks
                .note(self.module, "simd", code.site, message.to_owned());
        }
        self.write(code, base, serially, |code| {
            let writes = match may_conflict {
                true => is_last_writer(code, index, active),
                false => active,
            };
            code.if_then(writes, |code| code.store(base, index, value));
        });
    }

    fn set_row(&mut self, code: &mut Builder, vector: Vector, [base, row, value]: [Operand; 3]) {
        let exists = |code: &mut Builder, index| match vector.len % WARP_SIZE {
            0 => Operand::bool(true),
            _ => code.less(Sign::Unsigned, index, const_i64(vector.len)),
        };
        let serially = |code: &mut Builder| {
            let start = code.binary(BinaryOp::Mul, row, const_i64(WARP_SIZE));
            code.counted_loop(vector.len.min(WARP_SIZE), |code, lane| {
                let value = code.shuffle(ShuffleKind::Index, value, lane);
                let lane = code.resize(lane, Type::I64);
                let index = code.binary(BinaryOp::Add, start, lane);
                let active = exists(code, index);
                code.if_then(active, |code| code.store(base, index, value));
            })
        };
        let index = code.position(row);
        let active = exists(code, index);
        self.write_each(code, [base, index, value, active], false, serially);
        if self.may_be_nonlocal(base) {
            code.sync();
        }
    }

    fn scatter(&mut self, code: &mut Builder, args: [Operand; 4], may_conflict: bool) {
        let [base, index, value, active] = args;
        self.write_each(code, args, may_conflict, |code| {
            // No stack is large enough to need more.
            let index = code.resize(index, Type::I32);
            code.counted_loop(WARP_SIZE, |code, lane| {
                let [index, value, active] =
                    [index, value, active].map(|own| code.shuffle(ShuffleKind::Index, own, lane));
                let index = code.resize(index, Type::I64);
                code.if_then(active, |code| code.store(base, index, value));
            })
        });
    }

    fn simd(
        &mut self,
        code: &mut Builder,
        op: SimdOp,
        args: &[Operand],
        ty: Option<Type>,
    ) -> Option<Operand> {
        match op {
            SimdOp::Extract(vector) => return Some(code.load(args[0], args[1], vector.element)),
            SimdOp::Row(vector) => {
                let index = code.own_index(vector, args[1]);
                return Some(code.load(args[0], index, vector.element));
            }
            SimdOp::Shuffle(kind) => return Some(code.shuffle(kind, args[0], args[1])),
            SimdOp::Ballot => return Some(code.emit(Op::Ballot(args[0]))),
            SimdOp::Load { align } => {
                let load = Op::Load {
                    address: args[0],
                    align,
                    access: Access::Racy,
                };
                return Some(code.value(ty?, load));
            }
            SimdOp::Insert(_) => {
                self.write_once(code, args[0], |code| code.store(args[0], args[1], args[2]))
            }
            SimdOp::SetRow(vector) => self.set_row(code, vector, [args[0], args[1], args[2]]),
            SimdOp::Store | SimdOp::Scatter => {
                let args = [args[0], args[1], args[2], args[3]];
                self.scatter(code, args, op == SimdOp::Scatter);
            }
            SimdOp::Sync => {
                code.sync();
                self.is_reading = false;
            }
            SimdOp::Mark
            | SimdOp::Lanewise(_)
            | SimdOp::Move { .. }
            | SimdOp::Element(_)
            | SimdOp::Speculate
            | SimdOp::Lane => {
                unreachable!("`{op:?}` is lowered earlier")
            }
        }
        None
    }
}

/// Whether this lane is active, and no higher active lane has its index.
fn is_last_writer(code: &mut Builder, index: Operand, active: Operand) -> Operand {
    let (op, args) = (GpuOp::MatchAny, vec![index]);
    let (peers, writers) = (
        code.emit(Op::Gpu { op, args }),
        code.emit(Op::Ballot(active)),
    );
    let conflicts = code.binary(BinaryOp::And, peers, writers);
    let lane = code.lane();
    let lane = code.resize(lane, Type::I32);
    let from_here = code.binary(BinaryOp::Shr(Sign::Unsigned), conflicts, lane);
    code.equal(from_here, const_i32(1))
}
