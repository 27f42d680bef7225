//! Makes a warp's accesses to memory those of one thread, and removes the last SIMD operations.
//!
//! Every lane writes its own stack. Common memory is written by one lane, between barriers of the
//! warp: one before if a lane may still be reading, and one after for those that read next. A number
//! that a race could make differ among the lanes is taken from lane 0, so that they never part.

use super::code::{Code, in_memory, number, word};
use crate::analysis::{Memory, MemorySet, Provenance, contains};
use crate::ir::*;
use crate::opt::edit::with_function;
use crate::opt::remarks::Remarks;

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
            let mut body = std::mem::take(&mut function.body);
            warp.region(function, &mut body);
            (function.body, function.is_lockstep) = (body, true);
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
    /// Whether common memory may have been read since the last barrier.
    is_reading: bool,
}

impl Warp<'_> {
    fn may_be_common(&self, address: Operand) -> bool {
        self.provenance
            .memory(address)
            .intersects(MemorySet::WRITABLE_OFF_STACK)
    }

    fn may_be_private(&self, address: Operand) -> bool {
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
        self.may_be_common(address)
    }

    fn region(&mut self, function: &mut Function, region: &mut Region) {
        for mut inst in std::mem::take(region) {
            if !matches!(inst.op, Op::Block { .. } | Op::Loop { .. } | Op::If { .. }) {
                self.is_reading |= self.reads(&inst.op);
                self.inst(&mut Code::new(function, region, inst.site), in_memory(inst));
                continue;
            }
            let before = self.is_reading;
            let after = before || contains(std::slice::from_ref(&inst), &|op| self.reads(op));
            let repeats = matches!(inst.op, Op::Loop { .. });
            inst.op.for_each_region_mut(|inner| {
                self.is_reading = if repeats { after } else { before };
                self.region(function, inner);
            });
            self.is_reading = after;
            region.push(inst);
        }
    }

    fn inst(&mut self, code: &mut Code, inst: Inst) {
        match inst.op {
            Op::Simd(op, args) => {
                let ty = inst
                    .results
                    .first()
                    .map(|&value| code.function.values[value]);
                if let Some(value) = self.simd(code, op, &args, ty) {
                    code.define(inst.results, value);
                }
            }
            Op::Load {
                address, access, ..
            } if access != Access::Plain && self.may_be_common(address) => {
                let own = code.typed(code.function.values[inst.results[0]], inst.op);
                let value = code.broadcast(own);
                code.define(inst.results, value);
            }
            Op::Store { address: to, .. } | Op::Copy { to, .. } => {
                self.write_once(code, to, |code| code.perform(inst.op.clone()))
            }
            Op::Atomic { .. } | Op::CompareExchange { .. } => {
                let (ty, is_first) = (code.function.values[inst.results[0]], code.is_first_lane());
                self.finish_reads(code);
                let own = code.choose(is_first, |code| code.value(inst.op), Operand::Const(ty, 0));
                code.sync();
                let value = code.broadcast(own);
                code.define(inst.results, value);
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

    fn finish_reads(&mut self, code: &mut Code) {
        if std::mem::take(&mut self.is_reading) {
            code.sync();
        }
    }

    /// Writes in the way that suits the memory at `address`. If that is not known, each run asks.
    fn write(
        &mut self,
        code: &mut Code,
        address: Operand,
        private: impl FnOnce(&mut Code),
        common: impl FnOnce(&mut Code),
    ) {
        if !self.may_be_common(address) {
            return private(code);
        }
        if !self.may_be_private(address) {
            self.finish_reads(code);
            return common(code);
        }
        let [is_global, is_shared] = [Space::Global, Space::Shared].map(|space| {
            let (op, args) = (GpuOp::InSpace(space), vec![address]);
            code.value(Op::Gpu { op, args })
        });
        let is_common = code.binary(BinaryOp::Or, is_global, is_shared);
        let common = |code: &mut Code| {
            if self.is_reading {
                code.sync();
            }
            common(code)
        };
        code.branch(is_common, common, private);
    }

    fn write_once(&mut self, code: &mut Code, address: Operand, write: impl Fn(&mut Code)) {
        self.write(code, address, &write, |code| {
            let is_first = code.is_first_lane();
            code.when(is_first, &write);
            code.sync();
        });
    }

    /// Each active lane's write of one element. On the stack, `in_turn` makes them all in each lane.
    fn write_each(
        &mut self,
        code: &mut Code,
        [base, index, value, active]: [Operand; 4],
        may_clash: bool,
        in_turn: impl FnOnce(&mut Code),
    ) {
        if self.may_be_private(base) && !self.may_be_common(base) {
            let message = "a GPU keeps this vector in every lane's memory, which is slow to write";
            self.remarks
                .note(self.module, "simd", code.site, message.to_owned());
        }
        self.write(code, base, in_turn, |code| {
            let writes = match may_clash {
                true => is_last_writer(code, index, active),
                false => active,
            };
            code.when(writes, |code| code.store(base, index, value));
        });
    }

    fn set_row(&mut self, code: &mut Code, vector: Vector, [base, row, value]: [Operand; 3]) {
        let exists = |code: &mut Code, index| match vector.len % WARP_SIZE {
            0 => Operand::bool(true),
            _ => code.less(index, number(vector.len)),
        };
        let in_turn = |code: &mut Code| {
            let start = code.binary(BinaryOp::Mul, row, number(WARP_SIZE));
            code.count_to(vector.len.min(WARP_SIZE), |code, lane| {
                let value = code.shuffle(ShuffleKind::Index, value, lane);
                let lane = code.resize(lane, Type::I64);
                let index = code.binary(BinaryOp::Add, start, lane);
                let active = exists(code, index);
                code.when(active, |code| code.store(base, index, value));
            })
        };
        let index = code.position(row);
        let active = exists(code, index);
        self.write_each(code, [base, index, value, active], false, in_turn);
        if self.may_be_common(base) {
            code.sync();
        }
    }

    fn scatter(&mut self, code: &mut Code, args: [Operand; 4], may_clash: bool) {
        let [base, index, value, active] = args;
        self.write_each(code, args, may_clash, |code| {
            // No stack is large enough to need more.
            let index = code.resize(index, Type::I32);
            code.count_to(WARP_SIZE, |code, lane| {
                let [index, value, active] =
                    [index, value, active].map(|own| code.shuffle(ShuffleKind::Index, own, lane));
                let index = code.resize(index, Type::I64);
                code.when(active, |code| code.store(base, index, value));
            })
        });
    }

    fn simd(
        &mut self,
        code: &mut Code,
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
            SimdOp::Ballot => return Some(code.value(Op::Ballot(args[0]))),
            SimdOp::Load { align } => {
                let load = Op::Load {
                    address: args[0],
                    align,
                    access: Access::Racy,
                };
                return Some(code.typed(ty?, load));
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
            | SimdOp::Attempt
            | SimdOp::Lane => {
                unreachable!("`{op:?}` has been dealt with")
            }
        }
        None
    }
}

/// Whether this lane is active, and no higher active lane has its index.
fn is_last_writer(code: &mut Code, index: Operand, active: Operand) -> Operand {
    let (op, args) = (GpuOp::MatchAny, vec![index]);
    let (peers, writers) = (
        code.value(Op::Gpu { op, args }),
        code.value(Op::Ballot(active)),
    );
    let rivals = code.binary(BinaryOp::And, peers, writers);
    let lane = code.lane();
    let lane = code.resize(lane, Type::I32);
    let from_here = code.binary(BinaryOp::Shr(Sign::Unsigned), rivals, lane);
    code.equal(from_here, word(1))
}
