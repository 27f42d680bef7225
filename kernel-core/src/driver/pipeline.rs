//! The whole compiler, in order.

use super::interface::Interface;
use super::stages::{Lowered, Targets};
use super::{Result, codegen};
use crate::front::FrontEnd;
use crate::target::{Cpu, EntryPoint, Target};
use crate::{Compiled, Format, Job, Processor, Report, Request};

/// Compiles a kernel for its oldest GPU, for the GPUs `newer_archs`, and for the CPU.
/// It also returns the optimised IR, from which PTX modules are linked.
pub fn compile(front: &FrontEnd, job: &Job, newer_archs: &[u32]) -> Result<(Compiled, Targets)> {
    let mut report = Report::new(job.config.keep_stages);
    let lowered = Lowered::kernel(front, job, &mut report)?;
    let mut targets = Targets::optimise(&lowered, newer_archs, &mut report)?;
    let interface = Interface::new(front, job, &lowered, &mut targets)?;
    let code = codegen::generate(&targets, &mut report)?;
    Ok((interface.package(front, lowered, code, report), targets))
}

/// Takes one function through the same stages for one target, and stops at the requested format.
pub fn emit(front: &FrontEnd, request: &Request) -> Result<Vec<u8>> {
    let (lowered, entry) = Lowered::request(front, request)?;
    match request.processor {
        Processor::Ptx => emit_for(lowered.oldest_gpu(), &lowered, entry, request.format),
        Processor::Native => emit_for(Cpu, &lowered, entry, request.format),
    }
}

fn emit_for(
    target: impl Target,
    lowered: &Lowered,
    entry: EntryPoint,
    format: Format,
) -> Result<Vec<u8>> {
    let code = lowered.optimise(target, &mut Report::default())?;
    if format == Format::Ir {
        return Ok(code.kernel.to_string().into_bytes());
    }
    let emitted = code
        .target
        .emit(&code.kernel, &code.settings, entry, format);
    emitted.map_err(|error| vec![error])
}
