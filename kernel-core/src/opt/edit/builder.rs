//! Appends instructions to a region, like LLVM's `IRBuilder`.

use super::{bind, branch, break_to, byte_offset, statement};
use crate::ir::*;

/// An `I64` constant.
pub fn const_i64(value: u32) -> Operand {
    Operand::usize(value.into())
}

/// An `I32` constant.
pub fn const_i32(value: u32) -> Operand {
    Operand::Const(Type::I32, value.into())
}

/// Appends instructions to `out`, a region of `function`, all at one site.
pub struct Builder<'a> {
    pub function: &'a mut Function,
    pub out: &'a mut Region,
    pub site: SiteId,
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a mut Function, out: &'a mut Region, site: SiteId) -> Builder<'a> {
        Builder {
            function,
            out,
            site,
        }
    }

    pub fn push(&mut self, inst: Inst) {
        self.out.push(inst);
    }

    /// An operation without results.
    pub fn statement(&mut self, op: Op) {
        self.push(statement(op, self.site));
    }

    /// An operation with one result of type `ty`.
    pub fn value(&mut self, ty: Type, op: Op) -> Operand {
        let result = self.function.values.alloc(ty);
        self.push(Inst {
            op,
            results: vec![result],
            site: self.site,
        });
        result.into()
    }

    /// An operation whose operands decide the type of its result.
    pub fn emit(&mut self, op: Op) -> Operand {
        let ty = self.function.implied_result(&op);
        self.value(ty.expect("the operation has one result"), op)
    }

    /// Makes `results`, which a replaced instruction defined, stand for `value`.
    pub fn bind(&mut self, results: Vec<Value>, value: Operand) {
        let binding = bind(self.function, results, vec![value], self.site);
        self.push(binding);
    }

    /// Builds a new region with `write`, and returns it.
    pub fn region(&mut self, write: impl FnOnce(&mut Builder)) -> Region {
        let mut region = Region::new();
        write(&mut Builder::new(self.function, &mut region, self.site));
        region
    }

    pub fn if_else(
        &mut self,
        condition: Operand,
        then: impl FnOnce(&mut Builder),
        otherwise: impl FnOnce(&mut Builder),
    ) {
        let (then, otherwise) = (self.region(then), self.region(otherwise));
        self.push(branch(condition, true, then, otherwise, self.site));
    }

    pub fn if_then(&mut self, condition: Operand, then: impl FnOnce(&mut Builder)) {
        self.if_else(condition, then, |_| {});
    }

    /// What `then` computes if the condition holds, and else `otherwise`.
    pub fn if_value(
        &mut self,
        condition: Operand,
        then: impl FnOnce(&mut Builder) -> Operand,
        otherwise: Operand,
    ) -> Operand {
        let label = self.function.new_label();
        let leave = |value| Op::Break {
            label,
            args: vec![value],
        };
        let body = self.region(|code| {
            code.if_then(condition, |code| {
                let value = then(code);
                code.statement(leave(value));
            });
            code.statement(leave(otherwise));
        });
        self.value(self.function.type_of(otherwise), Op::Block { label, body })
    }

    /// Runs `visit` for each `I32` below `count`, which is not zero.
    pub fn counted_loop(&mut self, count: u32, visit: impl FnOnce(&mut Builder, Operand)) {
        let (done, label) = (self.function.new_label(), self.function.new_label());
        let counter = self.function.values.alloc(Type::I32);
        let body = self.region(|code| {
            visit(code, counter.into());
            let next = code.binary(BinaryOp::Add, counter.into(), const_i32(1));
            let is_last = code.equal(next, const_i32(count));
            code.if_then(is_last, |code| {
                code.push(break_to(done, Vec::new(), code.site))
            });
            let args = vec![next];
            code.statement(Op::Continue { label, args });
        });
        let own_loop = Op::Loop {
            label,
            params: vec![counter],
            init: vec![const_i32(0)],
            body,
        };
        let body = vec![statement(own_loop, self.site)];
        self.statement(Op::Block { label: done, body });
    }

    pub fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        self.emit(Op::Binary(op, a, b))
    }

    pub fn equal(&mut self, a: Operand, b: Operand) -> Operand {
        self.emit(Op::Compare(Comparison::Equal, a, b))
    }

    pub fn less(&mut self, sign: Sign, a: Operand, b: Operand) -> Operand {
        self.emit(Op::Compare(Comparison::Less(sign), a, b))
    }

    /// Zero-extends or truncates an integer or `Bool`.
    pub fn resize(&mut self, value: Operand, ty: Type) -> Operand {
        match self.function.type_of(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => {
                self.value(ty, Op::Cast(Cast::Extend(Sign::Unsigned), value))
            }
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.value(ty, Op::Cast(Cast::Truncate, value)),
        }
    }

    /// The address of an array's element, which is in bounds.
    pub fn element(&mut self, base: Operand, index: Operand, stride: u64) -> Operand {
        self.emit(Op::Offset {
            base,
            index,
            stride,
            in_bounds: true,
        })
    }

    /// Loads an element of a naturally aligned array.
    pub fn load(&mut self, base: Operand, index: Operand, ty: Type) -> Operand {
        let load = Op::Load {
            address: self.element(base, index, ty.size()),
            align: ty.size(),
            access: Access::Plain,
        };
        self.value(ty, load)
    }

    /// Stores an element of a naturally aligned array.
    pub fn store(&mut self, base: Operand, index: Operand, value: Operand) {
        let size = self.function.type_of(value).size();
        let store = Op::Store {
            address: self.element(base, index, size),
            value,
            align: size,
            access: Access::Plain,
        };
        self.statement(store);
    }

    /// The address `bytes` past `base`, in the same allocation.
    pub fn offset(&mut self, base: Operand, bytes: u64) -> Operand {
        match bytes {
            0 => base,
            _ => self.value(Type::Ptr, byte_offset(base, bytes, true)),
        }
    }
}
