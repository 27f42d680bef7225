//! Sinks the update of each induction variable to the end of its loop's body.
//!
//! Until the variable's last use, its old and new values are both live, so they need two registers
//! and a copy on the back edge. After this pass the new value can overwrite the old one.
//!
//! ```text
//! loop (i = 0) {                      loop (i = 0) {
//!     next = i + 1                        use(i)
//!     use(i)                  =>          next = i + 1
//!     continue (next)                     continue (next)
//! }                                   }
//! ```

use rustc_hash::FxHashSet;

use crate::analysis::Stride;
use crate::ir::*;

pub fn run(function: &mut Function) {
    walk_mut(&mut function.body, &mut |inst| {
        let Op::Loop { params, body, .. } = &mut inst.op else {
            return;
        };
        let Some(back_edge) = body.pop_if(|last| matches!(last.op, Op::Continue { .. })) else {
            return;
        };
        let mut used = FxHashSet::default();
        walk(body, &mut |inst| {
            inst.op
                .for_each_operand(|&operand| _ = used.insert(operand))
        });
        let is_update = |inst: &mut Inst| {
            let updates = |&param: &Value| match inst.op {
                Op::Offset { base, .. } => base == param.into(),
                _ => Stride::of_update(param, &inst.op).is_some(),
            };
            params.iter().any(updates) && !used.contains(&inst.results[0].into())
        };
        let updates: Vec<_> = body.extract_if(.., is_update).collect();
        body.extend(updates);
        body.push(back_edge);
    });
}
