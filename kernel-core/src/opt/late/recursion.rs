//! Makes recursion panic before it can overflow a device's stack.
//!
//! Every function that leads to a recursive one gets a parameter that counts the open recursive
//! calls. A recursive function checks that depth on entry, and checks the stack before each call
//! that can recurse.
//!
//! ```text
//! fn @f(%n: i64) {                  fn @f(%n: i64, %depth: i32) {
//!                                     %too_deep = eq %depth, 256
//!                                     %is_full = stack_is_full
//!                          =>         %deeper = add %depth, 1
//!                                     if %too_deep { panic !depth }
//!   ..                                ..
//!                                     if %is_full { panic !stack }
//!   call @f(%m)                       call @f(%m, %deeper)
//! ```

use crate::analysis::CallGraph;
use crate::ir::*;
use crate::opt::edit::{self, Builder, const_i32};

/// The most calls of recursive functions that a thread may have open at once.
pub const MAX_RECURSION_DEPTH: u32 = 256;

/// Passes a count of open recursive calls to every function that can make one.
pub fn limit_depth(kernel: &mut Kernel) {
    let graph = CallGraph::new(kernel);
    let takes_depth = graph.spread_up(|id| graph.is_recursive(id));
    if !takes_depth[index(kernel.entry)] {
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
    for id in graph.bottom_up().filter(|&id| takes_depth[index(id)]) {
        let function = &mut functions[id];
        let mut depth = match id == kernel.entry {
            true => const_i32(0),
            false => edit::add_param(function, Type::I32),
        };
        if graph.is_recursive(id) {
            let site = sites.alloc(Site {
                location: function.location,
                function: id,
                inlined_at: None,
            });
            depth = add_checks(function, depth, &takes_depth, messages, site);
        }
        walk_mut(&mut function.body, &mut |inst| match &mut inst.op {
            Op::Call { callee, args } if takes_depth[index(*callee)] => args.push(depth),
            _ => {}
        });
    }
}

/// Checks `depth` at the function's start and the stack before its calls, and returns the
/// depth to pass on.
fn add_checks(
    function: &mut Function,
    depth: Operand,
    takes_depth: &[bool],
    [too_deep, too_large]: [MessageId; 2],
    site: SiteId,
) -> Operand {
    let location = function.location;
    let panic_if = |fails, message| edit::panic_if(fails, true, message, location, site);
    let mut start = Region::new();
    let mut builder = Builder::new(function, &mut start, site);
    let is_at_limit = builder.equal(depth, const_i32(MAX_RECURSION_DEPTH));
    let is_full = builder.emit(Op::Query(Query::StackIsFull));
    let deeper = builder.binary(BinaryOp::Add, depth, const_i32(1));
    builder.push(panic_if(is_at_limit, too_deep));
    // The frame that fills the stack still fits, so only a call from it must panic.
    edit::rewrite(function, |builder, inst| {
        if matches!(inst.op, Op::Call { callee, .. } if takes_depth[index(callee)]) {
            builder.push(panic_if(is_full, too_large));
        }
        builder.push(inst);
    });
    function.body.splice(0..0, start);
    deeper
}
