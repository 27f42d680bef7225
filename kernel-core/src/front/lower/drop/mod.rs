//! Drop scopes, which decide when each variable and temporary is dropped.
//!
//! This mirrors `rustc_mir_build::builder::scope`. The builder keeps a stack of scopes, each a list
//! of places. Declaring a variable or a temporary schedules its drop in one scope. When control
//! leaves scopes, by falling out or by a jump, their places are dropped in reverse order. A panic
//! ends the thread, so there are no unwinding paths.
//!
//! A drop is emitted whether or not the value may have been moved, and tests a flag at run time:
//!
//! ```text
//! {                         flag = false
//!     let a = make();       a = make(); flag = true
//!     if c { take(a) }      if c { flag = false; take(a) }
//! }                         if flag { drop_glue(&a) }
//! ```
//!
//! There are three kinds of scope. A plain scope drops variables. A temporary scope, such as a
//! statement or a match arm, also drops the temporaries that are created inside it. An operand
//! scope covers the operands of one operation: in `f(make(), return)`, it drops the first argument.
//!
//! - `temporaries` decides which scope drops a temporary.
//! - `flags` tracks moves, and emits the conditional drops.
//! - `glue` generates the function that drops a type.
//! - `shared_exits` lets the early exits from a long block share their drops.
//! - `array_moves` reproduces rustc's drop order for an array that is partly moved.

mod array_moves;
mod flags;
mod glue;
mod shared_exits;
mod temporaries;

pub use self::flags::DropFlags;
use super::{Builder, Lowered, Place, Value};
use crate::front::types::Ty;

impl Builder<'_, '_> {
    /// Emits the drops of the scopes from `depth` inward, for a path that leaves them.
    pub fn drop_scopes_to(&mut self, depth: usize) {
        if !self.is_reachable {
            return;
        }
        for place in self.scopes[depth..].concat().iter().rev() {
            self.drop_place(place);
        }
    }

    /// Runs `inside`, which evaluates operands, in a new operand scope. A jump out of it drops the
    /// operands so far, before any temporary. If it ends normally, the caller owns them.
    pub fn in_operand_scope<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Vec::new());
        let result = inside(self);
        self.scopes.pop();
        result
    }

    /// Schedules the drop of an operand in the innermost scope, which must be an operand scope.
    pub fn schedule_operand_drop(&mut self, value: &Value, ty: Ty) -> Lowered<()> {
        if self.layout(ty)?.needs_drop && !self.is_constant {
            let place = self.materialize(value.clone(), ty)?;
            let innermost = self.scopes.len() - 1;
            self.scopes[innermost].push(place);
        }
        Ok(())
    }

    /// Runs `inside` in a new scope for variables.
    pub fn in_scope<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Vec::new());
        let result = inside(self);
        self.drop_scopes_to(self.scopes.len() - 1);
        self.scopes.pop();
        result
    }

    /// Runs `inside` in a new scope that also drops the temporaries created in it.
    pub fn in_temporary_scope<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.temporary_scope, self.scopes.len());
        let result = self.in_scope(inside);
        self.temporary_scope = outer;
        result
    }

    /// Gives `place` drop flags, all cleared, and schedules its drop at the end of `scope`.
    pub fn schedule_drop(&mut self, mut place: Place, scope: usize) -> Lowered<Place> {
        if place.layout.needs_drop && !self.is_constant {
            place.flags = self.new_flags(place.ty, 0)?;
            self.scopes[scope].push(place.clone());
        }
        Ok(place)
    }
}
