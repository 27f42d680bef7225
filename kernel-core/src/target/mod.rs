//! The back ends: from optimised IR, through LLVM, to PTX and to native assembly.
//!
//! `llvm` wraps the library, `lower` translates what all targets share, and `gpu` and `cpu` add
//! the rest.

mod cpu;
mod export;
mod llvm;
mod lower;
mod nvptx;

pub use cpu::{Cpu, Vectorise};
pub use nvptx::Gpu;
pub(crate) use nvptx::Part;

use crate::ir::Kernel;
use crate::{Config, Diagnostic, Job, Properties, Report, opt};

/// A kind of processor that kernels are compiled for.
pub trait Target {
    /// The code for it.
    type Output;

    /// Compiles a kernel that has been through the passes.
    fn compile(
        &self,
        kernel: &Kernel,
        settings: &Settings,
        report: &mut Report,
    ) -> Result<Self::Output, Diagnostic>;
}

/// What a back end needs besides the IR.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The kernel's name: any text.
    pub name: String,
    /// What the kernel needs and does.
    pub properties: Properties,
    /// The block size, if it is fixed.
    pub block: Option<[u32; 3]>,
    /// What a guard has shown of the launch, if this is a guarded version.
    pub small: Option<opt::SmallLaunch>,
    /// The job's options.
    pub config: Config,
}

pub(crate) fn unknown_host(settings: &Settings) -> Diagnostic {
    Diagnostic::new(format!(
        "there is no native code generator for `{}`",
        settings.config.host_triple
    ))
}

impl Settings {
    pub(crate) fn new(job: &Job, properties: Properties, block: Option<[u32; 3]>) -> Settings {
        Settings {
            name: job.kernel.name.clone(),
            properties,
            block,
            small: None,
            config: job.config.clone(),
        }
    }

    /// These settings as they are for the GPU's own threads, which in an explicit-SIMD kernel are lanes.
    pub(crate) fn on_gpu(mut self) -> Settings {
        if let Some(spread) = self.properties.spread() {
            self.properties.uses_warp = true;
            self.block = opt::physical_block(spread, self.block);
        }
        self
    }

    /// Whether threads wait for each other. Such a kernel is launched only in whole blocks.
    fn cooperates(&self) -> bool {
        self.properties.uses_barrier || self.properties.uses_warp
    }
}

fn internal_error(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::internal(format!("code generation failed: {cause}"))
}
