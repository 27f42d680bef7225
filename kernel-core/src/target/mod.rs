//! The back ends: from optimised IR, through LLVM, to PTX and to native assembly.
//!
//! | folder | job |
//! | --- | --- |
//! | `llvm` | Wraps LLVM's builder, optimiser and code generators. |
//! | `lower` | Translates one thread's arithmetic, memory and control flow, for every target. |
//! | `nvptx`, `cpu` | One [`Target`] each. |
//!
//! A target describes itself three times, to three readers. A [`TargetInfo`] tells the passes and the
//! device library what it can do. A `lower::LoweringInfo` tells the shared lowering which instructions
//! to choose. A `lower::Machine` lowers what no two targets share: block memory, barriers and panics.

mod cpu;
mod export;
mod llvm;
mod lower;
mod nvptx;

pub use cpu::Cpu;
#[cfg(test)]
pub use cpu::Vectorise;
pub use nvptx::Nvptx;

use crate::ir::{FuncId, Kernel, TargetInfo};
use crate::{Config, Diagnostic, Format, Properties, Report, opt};

/// A kind of processor that kernels are compiled for.
pub trait Target {
    /// Its machine code, with all that the runtime needs in order to launch it.
    type Output;

    /// What the passes and the device library may assume.
    fn info(&self) -> TargetInfo;

    /// Compiles a kernel that has been through the passes.
    fn compile(
        &self,
        kernel: &Kernel,
        settings: &Settings,
        report: &mut Report,
    ) -> Result<Self::Output, Diagnostic>;

    /// Compiles `entry` as far as `format`, and returns the text or the object file.
    fn emit(
        &self,
        kernel: &Kernel,
        settings: &Settings,
        entry: EntryPoint,
        format: Format,
    ) -> Result<Vec<u8>, Diagnostic>;
}

/// What a module makes public.
#[derive(Clone, Copy, Debug)]
pub enum EntryPoint {
    /// The kernel, which a launch calls.
    Kernel,
    /// One function, under its own name, which other code calls.
    Function(FuncId),
}

/// What a back end needs besides the IR.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The kernel's name: any text.
    pub name: String,
    /// What the kernel needs and does.
    pub properties: Properties,
    /// The block size in the target's own threads, if it is fixed.
    pub block: Option<[u32; 3]>,
    /// What a guard has shown of the launch, if this is a guarded version.
    pub small: Option<opt::SmallLaunch>,
    /// The job's options.
    pub config: Config,
}

impl Settings {
    /// Whether threads wait for each other. Such a kernel is launched only in whole blocks.
    fn cooperates(&self) -> bool {
        self.properties.uses_barrier || self.properties.uses_warp
    }
}

fn internal_error(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::internal(format!("code generation failed: {cause}"))
}
