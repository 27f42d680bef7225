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
