//! Makes recursion panic before it can overflow a device's stack, or wait for ever on a CPU.

use crate::analysis::{CallGraph, Waiting, waiting_loops};
use crate::ir::*;
use crate::opt::edit::{self, Builder};

/// The most calls of recursive functions that a thread may have open at once.
pub const MAX_RECURSION_DEPTH: u32 = 256;

/// Passes a count of open recursive calls to every function that can make one.
pub fn limit_depth(kernel: &mut Kernel) {
    let graph = CallGraph::new(kernel);
    let counts = graph.spread_up(|id| graph.is_recursive(id));
    if !counts[index(kernel.entry)] {
        return;
    }
    let Module {
        functions,
        sites,
        messages,
        ..
    } = &mut kernel.module;
    let too_deep =
        format!("recursion is deeper than the device's limit of {MAX_RECURSION_DEPTH} calls");
    let too_large = "recursion has used up the stack that this GPU can give each thread; \
                     make its locals smaller, or use a loop"
        .to_owned();
    let messages = [too_deep, too_large].map(|template| {
        let args = Vec::new();
        messages.alloc(Message { template, args })
    });
    for id in graph.bottom_up().filter(|&id| counts[index(id)]) {
        let function = &mut functions[id];
        let mut depth = Operand::Const(Type::I32, 0);
        if id != kernel.entry {
            let param = function.values.alloc(Type::I32);
            function.params.push(param);
            depth = param.into();
        }
        if graph.is_recursive(id) {
            let site = sites.alloc(Site {
                location: function.location,
                function: id,
                inlined_at: None,
            });
            depth = add_checks(function, depth, &counts, messages, site);
        }
        walk_mut(&mut function.body, &mut |inst| match &mut inst.op {
            Op::Call { callee, args } if counts[index(*callee)] => args.push(depth),
            _ => {}
        });
    }
}

/// Checks `depth` at the function's start and the stack before its calls, and gives its callees' depth.
fn add_checks(
    function: &mut Function,
    depth: Operand,
    counts: &[bool],
    [too_deep, too_large]: [MessageId; 2],
    site: SiteId,
) -> Operand {
    let location = function.location;
    let panic_if = |fails, message| edit::panic_if(fails, true, message, location, site);
    let mut start = Region::new();
    let mut builder = Builder {
        function,
        out: &mut start,
        site,
    };
    let [one, limit] = [1, MAX_RECURSION_DEPTH].map(|n| Operand::Const(Type::I32, n.into()));
    let is_at_limit = builder.value(Type::Bool, Op::Compare(Comparison::Equal, depth, limit));
    let is_full = builder.value(Type::Bool, Op::Query(Query::StackIsFull));
    let deeper = builder.value(Type::I32, Op::Binary(BinaryOp::Add, depth, one));
    start.push(panic_if(is_at_limit, too_deep));
    // The frame that fills the stack still fits, so only a call from it must panic.
    check_calls(&mut function.body, counts, &panic_if(is_full, too_large));
    function.body.splice(0..0, start);
    deeper
}

/// Puts `check` before each call of a function that `counts`.
fn check_calls(region: &mut Region, counts: &[bool], check: &Inst) {
    for mut inst in std::mem::take(region) {
        (inst.op).for_each_region_mut(|inner| check_calls(inner, counts, check));
        if matches!(inst.op, Op::Call { callee, .. } if counts[index(callee)]) {
            region.push(check.clone());
        }
        region.push(inst);
    }
}

/// Bounds each spin loop outside the entry, where only recursion keeps one. A CPU cannot suspend a
/// thread in a called function, so a later thread of its block would never get to end the wait.
pub fn limit_spinning(kernel: &mut Kernel) {
    let mut loops = waiting_loops(kernel, &CallGraph::new(kernel));
    loops.remove(&kernel.entry);
    for (id, loops) in loops {
        edit::with_function(kernel, id, |module, function, _| {
            let message = module.messages.alloc(Message {
                template:
                    "a loop in a recursive function has waited 2^32 times for another thread; \
                           wait outside the recursion, where other threads can run meanwhile"
                        .to_owned(),
                args: Vec::new(),
            });
            let mut body = std::mem::take(&mut function.body);
            walk_mut(&mut body, &mut |inst| {
                if !matches!(inst.op, Op::Loop { label, .. } if loops.get(&label) == Some(&Waiting::Spinning))
                {
                    return;
                }
                let (count, site, mut check) = (
                    edit::count_iterations(function, inst),
                    inst.site,
                    Region::new(),
                );
                let location = (module.user_sites(site).next())
                    .map_or(function.location, |site| site.location);
                let is_zero = Op::Compare(Comparison::Equal, count, Operand::Const(Type::I32, 0));
                let out = &mut check;
                let has_wrapped = Builder {
                    function,
                    out,
                    site,
                }
                .value(Type::Bool, is_zero);
                check.push(edit::panic_if(has_wrapped, true, message, location, site));
                // The body's first instruction defines the count.
                (inst.op).for_each_region_mut(|body| drop(body.splice(1..1, check.drain(..))));
            });
            function.body = body;
        });
    }
}
