//! Small tools for changing code.

use rustc_hash::FxHashMap;

use crate::ir::*;

/// Changes one function while reading the rest of its module, where it is absent meanwhile.
/// `change` also gets the kernel's parameters if this is the entry, and otherwise none.
pub fn with_function<T>(
    kernel: &mut Kernel,
    id: FuncId,
    change: impl FnOnce(&mut Module, &mut Function, &[KernelParam]) -> T,
) -> T {
    let Kernel {
        module,
        entry,
        params,
    } = kernel;
    let absent = Function::new(String::new(), module.functions[id].location);
    let mut function = std::mem::replace(&mut module.functions[id], absent);
    let outcome = change(
        module,
        &mut function,
        if id == *entry { params } else { &[] },
    );
    module.functions[id] = function;
    outcome
}

/// Calls `change` on each loop, inner ones first, with the code before it, to which it may add.
pub fn each_loop(region: &mut Region, change: &mut impl FnMut(&mut Region, &mut Inst)) {
    for inst in region.iter_mut() {
        inst.op
            .for_each_region_mut(|inner| each_loop(inner, change));
    }
    if let Some(mut last) = region.pop_if(|last| matches!(last.op, Op::Loop { .. })) {
        change(region, &mut last);
        region.push(last);
    }
}

/// An instruction without results.
pub fn statement(op: Op, site: SiteId) -> Inst {
    Inst {
        op,
        results: Vec::new(),
        site,
    }
}

pub fn break_to(label: Label, args: Vec<Operand>, site: SiteId) -> Inst {
    statement(Op::Break { label, args }, site)
}

pub fn block(label: Label, body: Region, results: Vec<Value>, site: SiteId) -> Inst {
    Inst {
        op: Op::Block { label, body },
        results,
        site,
    }
}

/// An `If` that runs `taken` when the condition is `truth`, and `other` when it is not.
pub fn branch(condition: Operand, truth: bool, taken: Region, other: Region, site: SiteId) -> Inst {
    let (then, otherwise) = if truth {
        (taken, other)
    } else {
        (other, taken)
    };
    statement(
        Op::If {
            condition,
            then,
            otherwise,
        },
        site,
    )
}

/// Panics with a message that has no arguments when the condition is `truth`.
pub fn panic_if(
    condition: Operand,
    truth: bool,
    message: MessageId,
    at: LocationId,
    site: SiteId,
) -> Inst {
    let panic = Op::Panic {
        message,
        location: Operand::Location(at),
        args: Vec::new(),
    };
    branch(
        condition,
        truth,
        vec![statement(panic, site)],
        Region::new(),
        site,
    )
}

/// Gives a loop an `I32` that counts its iterations from one, and wraps. Its body's first
/// instruction defines it.
pub fn count_iterations(function: &mut Function, own_loop: &mut Inst) -> Operand {
    let Op::Loop {
        label,
        params,
        init,
        body,
    } = &mut own_loop.op
    else {
        unreachable!("only a loop has iterations");
    };
    let [done, count] = [(); 2].map(|()| function.values.alloc(Type::I32));
    params.push(done);
    init.push(Operand::Const(Type::I32, 0));
    walk_mut(body, &mut |inst| match &mut inst.op {
        Op::Continue {
            label: target,
            args,
        } if target == label => args.push(count.into()),
        _ => {}
    });
    let increment = Inst {
        op: Op::Binary(BinaryOp::Add, done.into(), Operand::Const(Type::I32, 1)),
        results: vec![count],
        site: own_loop.site,
    };
    body.insert(0, increment);
    count.into()
}

/// Defines `results` as `values`, in a form that `simplify` dissolves.
pub fn bind(
    function: &mut Function,
    results: Vec<Value>,
    values: Vec<Operand>,
    site: SiteId,
) -> Inst {
    let label = function.new_label();
    block(label, vec![break_to(label, values, site)], results, site)
}

/// Makes a copy of a loop's body break, where it restarted the loop, to the label that this gives.
pub fn end_iteration(function: &mut Function, own_loop: Label, turn: &mut [Inst]) -> Label {
    let end = function.new_label();
    walk_mut(turn, &mut |inst| match &mut inst.op {
        Op::Continue { label, args } if *label == own_loop => {
            inst.op = Op::Break {
                label: end,
                args: std::mem::take(args),
            }
        }
        _ => {}
    });
    end
}

pub fn operands(values: &[Value]) -> Vec<Operand> {
    values.iter().map(|&value| value.into()).collect()
}

/// New values of the same types.
pub fn fresh_values(function: &mut Function, like: &[Value]) -> Vec<Value> {
    like.iter()
        .map(|&value| function.values.alloc(function.values[value]))
        .collect()
}

/// Appends instructions that have one result.
pub struct Builder<'a> {
    pub function: &'a mut Function,
    pub out: &'a mut Region,
    pub site: SiteId,
}

impl Builder<'_> {
    pub fn value(&mut self, ty: Type, op: Op) -> Operand {
        let result = self.function.values.alloc(ty);
        self.out.push(Inst {
            op,
            results: vec![result],
            site: self.site,
        });
        result.into()
    }

    pub fn offset(&mut self, base: Operand, bytes: u64) -> Operand {
        if bytes == 0 {
            base
        } else {
            self.value(Type::Ptr, byte_offset(base, bytes, true))
        }
    }
}

pub fn byte_offset(base: Operand, bytes: u64, in_bounds: bool) -> Op {
    Op::Offset {
        base,
        index: Operand::usize(bytes),
        stride: 1,
        in_bounds,
    }
}

/// Copies code, giving new names to what it defines.
#[derive(Default)]
pub struct Copier {
    values: FxHashMap<Value, Operand>,
    labels: FxHashMap<Label, Label>,
    slots: FxHashMap<SlotId, SlotId>,
}

impl Copier {
    /// A copier that writes `to` in place of `from`.
    pub fn replacing(from: &[Value], to: &[Operand]) -> Copier {
        let values = from.iter().copied().zip(to.iter().copied()).collect();
        Copier {
            values,
            ..Copier::default()
        }
    }

    pub fn operand(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) => self.values.get(&value).copied().unwrap_or(operand),
            _ => operand,
        }
    }

    /// Makes existing code use the copies.
    pub fn redirect(&self, code: &mut [Inst]) {
        walk_mut(code, &mut |inst| {
            inst.op
                .for_each_operand_mut(|operand| *operand = self.operand(*operand))
        });
    }

    /// Copies code of `function`.
    pub fn copy(&mut self, function: &mut Function, code: &[Inst]) -> Region {
        self.copy_from(None, function, code)
    }

    /// Copies code into `function`. If it comes from another, `source`, its slots are copied too.
    pub fn copy_from(
        &mut self,
        source: Option<&Function>,
        function: &mut Function,
        code: &[Inst],
    ) -> Region {
        let mut copy = code.to_vec();
        walk_mut(&mut copy, &mut |inst| {
            inst.op.for_each_operand_mut(|operand| {
                *operand = match (*operand, source) {
                    (Operand::Slot(slot), Some(source)) => {
                        let add = || function.slots.alloc(source.slots[slot]);
                        Operand::Slot(*self.slots.entry(slot).or_insert_with(add))
                    }
                    (operand, _) => self.operand(operand),
                }
            });
            self.rename(source, function, &mut inst.results);
            if let Op::Loop { params, .. } = &mut inst.op {
                self.rename(source, function, params);
            }
            match &mut inst.op {
                Op::Block { label, .. } | Op::Loop { label, .. } => {
                    let old = std::mem::replace(label, function.new_label());
                    self.labels.insert(old, *label);
                }
                Op::Break { label, .. } | Op::Continue { label, .. } => {
                    *label = self.labels.get(label).copied().unwrap_or(*label);
                }
                _ => {}
            }
        });
        copy
    }

    fn rename(&mut self, source: Option<&Function>, function: &mut Function, values: &mut [Value]) {
        for value in values {
            let ty = source.unwrap_or(function).values[*value];
            let old = std::mem::replace(value, function.values.alloc(ty));
            self.values.insert(old, (*value).into());
        }
    }
}
