//! Writes a lane's code.

use crate::ir::*;
use crate::opt::edit::{self, statement};

/// Passes each instruction, after those inside it, to `change`, which writes what takes its place.
pub fn rewrite(function: &mut Function, change: &mut impl FnMut(&mut Code, Inst)) {
    let mut body = std::mem::take(&mut function.body);
    rewrite_region(function, &mut body, change);
    function.body = body;
}

fn rewrite_region(
    function: &mut Function,
    region: &mut Region,
    change: &mut impl FnMut(&mut Code, Inst),
) {
    for mut inst in std::mem::take(region) {
        inst.op
            .for_each_region_mut(|inner| rewrite_region(function, inner, change));
        change(&mut Code::new(function, region, inst.site), inst);
    }
}

/// A `Move` or `Element` as what it is when vectors are plain arrays. Others are unchanged.
pub fn in_memory(inst: Inst) -> Inst {
    let op = match inst.op {
        Op::Simd(SimdOp::Move { align }, args) => Op::Copy {
            to: args[0],
            from: args[1],
            size: args[2],
            align,
        },
        Op::Simd(SimdOp::Element(vector), args) => Op::Offset {
            base: args[0],
            index: args[1],
            stride: vector.element.size(),
            in_bounds: true,
        },
        op => op,
    };
    Inst { op, ..inst }
}

pub fn number(value: u32) -> Operand {
    Operand::usize(value.into())
}

pub fn word(value: u32) -> Operand {
    Operand::Const(Type::I32, value.into())
}

/// The end of a region that is being written.
pub struct Code<'a> {
    pub function: &'a mut Function,
    out: &'a mut Region,
    pub site: SiteId,
}

impl<'a> Code<'a> {
    pub fn new(function: &'a mut Function, out: &'a mut Region, site: SiteId) -> Code<'a> {
        Code {
            function,
            out,
            site,
        }
    }

    pub fn push(&mut self, inst: Inst) {
        self.out.push(inst);
    }

    pub fn perform(&mut self, op: Op) {
        self.push(statement(op, self.site));
    }

    pub fn typed(&mut self, ty: Type, op: Op) -> Operand {
        let result = self.function.values.alloc(ty);
        self.push(Inst {
            op,
            results: vec![result],
            site: self.site,
        });
        result.into()
    }

    /// An operation whose operands decide the type of its result.
    pub fn value(&mut self, op: Op) -> Operand {
        let ty = self.function.implied_result(&op);
        self.typed(ty.expect("the operation has one result"), op)
    }

    /// Makes `results`, which a replaced instruction defined, stand for `value`.
    pub fn define(&mut self, results: Vec<Value>, value: Operand) {
        let binding = edit::bind(self.function, results, vec![value], self.site);
        self.push(binding);
    }

    pub fn region(&mut self, write: impl FnOnce(&mut Code)) -> Region {
        let mut region = Region::new();
        write(&mut Code::new(self.function, &mut region, self.site));
        region
    }

    pub fn branch(
        &mut self,
        condition: Operand,
        then: impl FnOnce(&mut Code),
        otherwise: impl FnOnce(&mut Code),
    ) {
        let (then, otherwise) = (self.region(then), self.region(otherwise));
        self.push(edit::branch(condition, true, then, otherwise, self.site));
    }

    pub fn when(&mut self, condition: Operand, then: impl FnOnce(&mut Code)) {
        self.branch(condition, then, |_| {});
    }

    /// What `then` computes if the condition holds, and else `otherwise`.
    pub fn choose(
        &mut self,
        condition: Operand,
        then: impl FnOnce(&mut Code) -> Operand,
        otherwise: Operand,
    ) -> Operand {
        let label = self.function.new_label();
        let leave = |value| Op::Break {
            label,
            args: vec![value],
        };
        let body = self.region(|code| {
            code.when(condition, |code| {
                let value = then(code);
                code.perform(leave(value));
            });
            code.perform(leave(otherwise));
        });
        self.typed(self.function.type_of(otherwise), Op::Block { label, body })
    }

    /// Runs `visit` for each `I32` below `count`, which is not zero.
    pub fn count_to(&mut self, count: u32, visit: impl FnOnce(&mut Code, Operand)) {
        let (done, label) = (self.function.new_label(), self.function.new_label());
        let counter = self.function.values.alloc(Type::I32);
        let body = self.region(|code| {
            visit(code, counter.into());
            let next = code.binary(BinaryOp::Add, counter.into(), word(1));
            let is_last = code.equal(next, word(count));
            code.when(is_last, |code| {
                code.push(edit::break_to(done, Vec::new(), code.site))
            });
            let args = vec![next];
            code.perform(Op::Continue { label, args });
        });
        let repeat = Op::Loop {
            label,
            params: vec![counter],
            init: vec![word(0)],
            body,
        };
        let body = vec![statement(repeat, self.site)];
        self.perform(Op::Block { label: done, body });
    }

    pub fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        self.value(Op::Binary(op, a, b))
    }

    pub fn equal(&mut self, a: Operand, b: Operand) -> Operand {
        self.value(Op::Compare(Comparison::Equal, a, b))
    }

    pub fn less(&mut self, a: Operand, b: Operand) -> Operand {
        self.value(Op::Compare(Comparison::Less(Sign::Unsigned), a, b))
    }

    /// An integer or `Bool` at another width.
    pub fn resize(&mut self, value: Operand, ty: Type) -> Operand {
        match self.function.type_of(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => {
                self.typed(ty, Op::Cast(Cast::Extend(Sign::Unsigned), value))
            }
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.typed(ty, Op::Cast(Cast::Truncate, value)),
        }
    }

    pub fn element(&mut self, base: Operand, index: Operand, stride: u64) -> Operand {
        self.value(Op::Offset {
            base,
            index,
            stride,
            in_bounds: true,
        })
    }

    pub fn load(&mut self, base: Operand, index: Operand, ty: Type) -> Operand {
        let load = Op::Load {
            address: self.element(base, index, ty.size()),
            align: ty.size(),
            access: Access::Plain,
        };
        self.typed(ty, load)
    }

    pub fn store(&mut self, base: Operand, index: Operand, value: Operand) {
        let size = self.function.type_of(value).size();
        let store = Op::Store {
            address: self.element(base, index, size),
            value,
            align: size,
            access: Access::Plain,
        };
        self.perform(store);
    }

    pub fn lane(&mut self) -> Operand {
        self.value(Op::Query(Query::Lane))
    }

    pub fn is_first_lane(&mut self) -> Operand {
        let lane = self.lane();
        self.equal(lane, number(0))
    }

    /// `32 * row + lane`, which may be past a vector's end.
    pub fn position(&mut self, row: Operand) -> Operand {
        let (start, lane) = (
            self.binary(BinaryOp::Mul, row, number(WARP_SIZE)),
            self.lane(),
        );
        self.binary(BinaryOp::Add, start, lane)
    }

    /// The index of this lane's element in a row.
    pub fn own_index(&mut self, vector: Vector, row: Operand) -> Operand {
        let position = self.position(row);
        if vector.len.is_multiple_of(WARP_SIZE) {
            return position;
        }
        self.binary(
            BinaryOp::Min(Sign::Unsigned),
            position,
            number(vector.len - 1),
        )
    }

    pub fn sync(&mut self) {
        self.perform(Op::Barrier(Scope::Warp));
    }

    /// Shuffles a value of any type, in 32-bit words.
    pub fn shuffle(&mut self, kind: ShuffleKind, value: Operand, lane: Operand) -> Operand {
        let ty = self.function.type_of(value);
        if ty.is_float() || ty == Type::Ptr {
            let integer = Type::integer(ty.size()).expect("an integer has its size");
            let bits = self.typed(integer, Op::Cast(Cast::Bits, value));
            let moved = self.shuffle(kind, bits, lane);
            return self.typed(ty, Op::Cast(Cast::Bits, moved));
        }
        let mut whole = Operand::Const(ty, 0);
        for start in (0..ty.bits()).step_by(32) {
            let distance = Operand::Const(ty, start.into());
            let part = match start {
                0 => value,
                _ => self.binary(BinaryOp::Shr(Sign::Unsigned), value, distance),
            };
            let value = self.resize(part, Type::I32);
            let moved = self.value(Op::Shuffle { kind, value, lane });
            let moved = self.resize(moved, ty);
            whole = match start {
                0 => moved,
                _ => {
                    let placed = self.binary(BinaryOp::Shl, moved, distance);
                    self.binary(BinaryOp::Or, whole, placed)
                }
            };
        }
        whole
    }

    /// Lane 0's value.
    pub fn broadcast(&mut self, value: Operand) -> Operand {
        self.shuffle(ShuffleKind::Index, value, word(0))
    }
}
