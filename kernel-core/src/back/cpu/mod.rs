//! Native code for the host, as assembly.
//!
//! Each instruction set gets an entry. The complete tier runs one thread at a time and takes every
//! kernel; the fast tier, in `vector`, runs a gang of threads in the lanes of vectors.

mod assembly;
mod coroutine;
mod entry;
mod host;
mod launch;
mod machine;
mod scalar;

use super::llvm::{Codegen, Context};
use super::lower::{Constants, Program, Survey};
use super::{Settings, Target};
use crate::ir::Kernel;
use crate::{Diagnostic, Native, NativeVariant, Report};
use host::Host;
use launch::Layout;
use machine::{CpuThread, PanicFunctions};

/// The processor of the program that embeds the kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cpu;

/// Stack for return addresses, red zones and the C library.
const SPARE_STACK_BYTES: u64 = 8192;

impl Target for Cpu {
    /// `None` if there is no code generator for the host.
    type Output = Option<Native>;

    fn compile(
        &self,
        kernel: &Kernel,
        settings: &Settings,
        report: &mut Report,
    ) -> Result<Option<Native>, Diagnostic> {
        let Some(host) = Host::find(&settings.config.host_triple) else {
            return Ok(None);
        };
        let survey = Survey::new(kernel)?;
        let layout = Layout::new(&survey, settings);
        let codegen = Codegen::new(&host.architecture)?;
        let context = Context::create();
        let b = codegen.builder(&context);
        let constants = Constants::define(&b, &survey, 0);
        let panics = PanicFunctions::default();

        let (mut variants, mut symbols) = (Vec::new(), Vec::new());
        for isa in host.instruction_sets {
            let mut thread = CpuThread::new(&kernel.module, isa, &layout, &panics);
            let suffix = format!("_{}", isa.name);
            let program = Program::new(&b, &survey, &constants, &mut thread, None, &suffix);
            let callees = survey.functions[1..].iter();
            symbols.extend(callees.map(|&id| (id, program.symbol(id))));
            let entry = entry::define(&program, &thread, |launch| {
                scalar::run(&program, &thread, launch);
            });
            variants.push((entry, isa));
        }

        assembly::make_unique(&b, &settings.config.symbol_prefix);
        let variants = variants.iter().rev().map(|(entry, isa)| NativeVariant {
            symbol: entry.get_name().to_string_lossy().into_owned(),
            features: isa.requires.to_vec(),
        });
        let variants = variants.collect();
        codegen.optimise(&b, "default<O2>")?;
        report.stage("native.ll", || b.module.to_string());
        let frame = coroutine::largest_frame(&b);
        let output = codegen.assemble(&b)?;
        let assembly = assembly::embeddable(&output.text, &settings.config.symbol_prefix);
        report.stage("native.s", || assembly.clone());

        let frame_of = |function| {
            let own = symbols.iter().filter(|(id, _)| *id == function);
            let sizes = own.flat_map(|(_, symbol)| {
                let named = |(name, _): &&(String, u64)| name.ends_with(symbol.as_str());
                output.frames.iter().filter(named).map(|&(_, size)| size)
            });
            sizes.max().unwrap_or(0) + 16
        };
        let every_frame: u64 = output.frames.iter().map(|(_, size)| size).sum();
        Ok(Some(Native {
            assembly,
            variants,
            schedule: layout.schedule,
            scratch_per_block: layout.static_shared_bytes + frame.align,
            scratch_per_thread: frame.size,
            stack_bytes: every_frame + survey.stack_bytes(frame_of) + SPARE_STACK_BYTES,
        }))
    }
}
