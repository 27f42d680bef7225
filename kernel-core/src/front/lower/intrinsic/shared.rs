//! The intrinsics that allocate a block's shared memory.
//!
//! Each call of `shared` in the source gets one global, however often it runs.

use rustc_hash::FxHashMap;

use crate::front::error::DeferredError;
use crate::front::infer::ExprId;
use crate::front::lower::{Builder, Lowered, Value};
use crate::front::names::DefId;
use crate::front::syntax::files::Pos;
use crate::front::types::{Args, Head, Ty};
use crate::ir::{BinaryOp, Global, GlobalId, Op, Operand, Query, Sign, Type};

const ALIGN: u64 = 16;

/// One call of `shared`: the function instance, and the expression in it.
type Call = (DefId, Args, ExprId);

#[derive(Default)]
pub struct SharedMemory {
    /// The fixed allocations, keyed by source position and type. The host implementation of
    /// `shared` can tell calls apart only by those.
    fixed: FxHashMap<(Pos, Args), (Call, GlobalId)>,
    dynamic: FxHashMap<Ty, GlobalId>,
}

impl Builder<'_, '_> {
    fn shared_size(&mut self, ty: Ty) -> Lowered<u64> {
        let layout = self.layout(ty)?;
        if layout.align > ALIGN {
            let message = format!(
                "shared memory is aligned to {ALIGN} bytes, and `{}` needs {}",
                self.program.show(ty),
                layout.align
            );
            return Err(self.fail(DeferredError::limit(message)));
        }
        Ok(layout.size)
    }

    /// The memory of the call `expr` of `shared::<T, N>`.
    pub fn shared(&mut self, expr: ExprId, args: Args) -> Lowered<Value> {
        let size = self.shared_size(Ty::new(Head::Array, args))?;
        if size == 0 {
            return Ok(self.stack_slot(0, ALIGN).into());
        }
        let (call, module) = ((self.owner, self.args, expr), &mut *self.module);
        let allocate = || (call, module.module.globals.alloc(Global::Shared { size }));
        let (first, global) = *module
            .shared
            .fixed
            .entry((self.pos, args))
            .or_insert_with(allocate);
        let moves_with_caller = self.caller.is_some() && !self.is_in_library();
        if first != call || moves_with_caller {
            let message = "two uses of `shared` have one source position and one type, so they cannot be told apart";
            let help = "write each call out, outside macros and `#[track_caller]` functions, or pass the memory in";
            return self.refuse(message, help);
        }
        Ok(Operand::Global(global).into())
    }

    pub fn dynamic_shared(&mut self, ty: Ty) -> Lowered<Value> {
        let size = self.shared_size(ty)?;
        let module = &mut *self.module;
        let global = *module
            .shared
            .dynamic
            .entry(ty)
            .or_insert_with(|| module.module.globals.alloc(Global::DynamicShared));
        let bytes = self.compute(Op::Query(Query::DynamicSharedBytes), Type::I64);
        let length = if size == 0 {
            Operand::usize(0)
        } else {
            self.binary(BinaryOp::Div(Sign::Unsigned), bytes, Operand::usize(size))
        };
        Ok(Value::Scalars(vec![Operand::Global(global), length]))
    }
}
