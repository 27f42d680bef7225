//! The tools that the passes share for changing code.

mod builder;
mod copier;

pub use builder::{Builder, const_i32, const_i64};
pub use copier::Copier;

use crate::ir::*;

/// Takes one function out of its module for `change`, which can then use both at once.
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

/// Calls [`with_function`] on each function that the entry reaches.
pub fn each_function(
    kernel: &mut Kernel,
    mut change: impl FnMut(&mut Module, &mut Function, &[KernelParam]),
) {
    for id in kernel.module.reachable_functions(kernel.entry) {
        with_function(kernel, id, &mut change);
    }
}

/// Takes the body out of a function for `change`, which can then add values and labels.
pub fn with_body<T>(
    function: &mut Function,
    change: impl FnOnce(&mut Function, &mut Region) -> T,
) -> T {
    let mut body = std::mem::take(&mut function.body);
    let outcome = change(function, &mut body);
    function.body = body;
    outcome
}

/// Passes each instruction, after those inside it, to `change`, which builds what replaces it.
pub fn rewrite(function: &mut Function, mut change: impl FnMut(&mut Builder, Inst)) {
    with_body(function, |function, body| {
        rewrite_region(function, body, &mut change)
    });
}

fn rewrite_region(
    function: &mut Function,
    region: &mut Region,
    change: &mut impl FnMut(&mut Builder, Inst),
) {
    for mut inst in std::mem::take(region) {
        inst.op
            .for_each_region_mut(|inner| rewrite_region(function, inner, change));
        change(&mut Builder::new(function, region, inst.site), inst);
    }
}

/// Removes each instruction, at any depth, that passes the test. Returns whether there was any.
pub fn remove_if(region: &mut Region, test: &impl Fn(&Op) -> bool) -> bool {
    let length = region.len();
    region.retain(|inst| !test(&inst.op));
    let mut changed = region.len() < length;
    for inst in region {
        inst.op
            .for_each_region_mut(|inner| changed |= remove_if(inner, test));
    }
    changed
}

/// Appends a parameter to a function. The callers are not changed.
pub fn add_param(function: &mut Function, ty: Type) -> Operand {
    let param = function.values.alloc(ty);
    function.params.push(param);
    param.into()
}

/// Calls `change` on each loop, inner ones first, with the code before it, to which it may add.
/// A loop is a terminator, so only the last instruction of a region can be one.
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

/// A `Break` that passes `args` to the block `label`.
pub fn break_to(label: Label, args: Vec<Operand>, site: SiteId) -> Inst {
    statement(Op::Break { label, args }, site)
}

/// A `Block` that defines `results`.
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
    init.push(const_i32(0));
    walk_mut(body, &mut |inst| match &mut inst.op {
        Op::Continue {
            label: target,
            args,
        } if target == label => args.push(count.into()),
        _ => {}
    });
    let increment = Inst {
        op: Op::Binary(BinaryOp::Add, done.into(), const_i32(1)),
        results: vec![count],
        site: own_loop.site,
    };
    body.insert(0, increment);
    count.into()
}

/// Defines `results` as `values`. The IR has no copy instruction, so this is a block that only
/// breaks, which canonicalisation removes.
pub fn bind(
    function: &mut Function,
    results: Vec<Value>,
    values: Vec<Operand>,
    site: SiteId,
) -> Inst {
    let label = function.new_label();
    block(label, vec![break_to(label, values, site)], results, site)
}

/// Turns each back edge in a copy of a loop's body into a break, and returns the new label of
/// those.
pub fn end_iteration(function: &mut Function, own_loop: Label, body: &mut [Inst]) -> Label {
    let end = function.new_label();
    walk_mut(body, &mut |inst| match &mut inst.op {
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

/// The values as operands.
pub fn operands(values: &[Value]) -> Vec<Operand> {
    values.iter().map(|&value| value.into()).collect()
}

/// New values of the same types.
pub fn fresh_values(function: &mut Function, like: &[Value]) -> Vec<Value> {
    like.iter()
        .map(|&value| function.values.alloc(function.values[value]))
        .collect()
}

/// An `Offset` by a constant, in the canonical form that counts bytes.
pub fn byte_offset(base: Operand, bytes: u64, in_bounds: bool) -> Op {
    Op::Offset {
        base,
        index: Operand::usize(bytes),
        stride: 1,
        in_bounds,
    }
}
