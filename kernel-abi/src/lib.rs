//! What compiled kernels and the runtime that launches them agree on.
//!
//! The compiler generates code against these definitions, the macro embeds values of these types
//! in a kernel's stub, and the runtime reads them. None of this is stable between releases.
//!
//! | subject | start at |
//! | --- | --- |
//! | The sizes that a launch may have | [`MAX_BLOCK`], [`MAX_GRID`] |
//! | How arguments reach a kernel | [`Header`] |
//! | How a kernel reports a panic | [`PanicHeader`] |
//! | How it prints and allocates | [`ARENA_HEADER_BYTES`], [`OUTPUT_BYTES`] |
//! | How the runtime selects a guarded version | [`GuardStep`] |
//! | How it calls CPU code | [`NativeWork`] |
//! | What the compiler found out about a kernel | [`Properties`], [`BufferUse`], [`Stack`], [`Spread`] |

mod arenas;
mod guard;
mod guard_text;
mod limits;
mod native;
mod panic;
mod params;
mod properties;

pub use arenas::*;
pub use guard::*;
pub use limits::*;
pub use native::*;
pub use panic::*;
pub use params::*;
pub use properties::*;

/// Passes the outlines of the types that a stub embeds to a macro, which can implement a trait for
/// each of them. Such macros match exhaustively, so the list cannot go out of date.
#[macro_export]
macro_rules! embedded_types {
    ($($callback:ident)::+) => { $($callback)::+! {
        struct Properties {
            min_arch: _, shared_bytes: _, uses_dynamic_shared: _, uses_barrier: _, uses_warp: _,
            may_spin: _, explicit_simd: _, may_panic: _
        }
        struct Stack { fixed: _, least: _, most: _ }
        struct WorkspaceSize { per_block: _, per_thread: _ }
        enum BufferUse { Keeps, MayWriteFirst, WritesFirst, Replaces }
        enum Schedule { Threads, Blocks }
        enum Spread { Line, Blocks }
        enum GuardStep {
            Constant(value), Unsigned { offset: _, bytes: _ }, Signed { offset: _, bytes: _ },
            BlockDim(axis), GridDim(axis), DynamicSharedBytes,
            Add(a, b), Sub(a, b), Mul(a, b), Div(a, b), Min(a, b), Max(a, b), Require(a),
            RequireMultiple { offset: _, factor: _ }
        }
    }};
}
