//! The CPU back end, which compiles a kernel to assembly for the host.
//!
//! There are two ways to run a launch. The *scalar tier* runs one thread at a time, and accepts
//! every kernel. The *vector tier* runs several threads at once in the lanes of vector registers,
//! where that is legal and profitable.
//!
//! | file | job |
//! | --- | --- |
//! | this file | Runs LLVM's optimiser and code generator. |
//! | `isa`, `layout` | Describe the instruction sets, and what the kernel needs from its schedule. |
//! | `variants` | Chooses a tier for each instruction set. |
//! | `entry`, `launch`, `outline` | Emit an entry, its loops over the threads, and the call of a large kernel's body. |
//! | `scalar`, `machine` | The scalar tier, and its hooks for the shared lowering. |
//! | `coroutine` | Barriers and warp operations. |
//! | `vector` | The vector tier. |
//! | `assembly`, `miscompiles` | Make LLVM's output embeddable, and avoid its known bugs. |

mod assembly;
mod coroutine;
mod entry;
mod isa;
mod launch;
mod layout;
mod machine;
mod miscompiles;
mod outline;
mod scalar;
mod variants;
mod vector;

use super::llvm::{Assembly, AttributeLoc, Builder, Codegen, Context, Level};
use super::lower::{Constants, KernelSummary, Program};
use super::{EntryPoint, Settings, Target, export};
use crate::abi::WorkspaceSize;
use crate::ir::{Kernel, TargetInfo};
use crate::{Diagnostic, Format, Native, NativeVariant, Report};
use isa::Host;
use layout::{Layout, min_threads_per_gang};
use machine::{CpuThread, PanicFunctions};
use variants::Variant;
pub use vector::Vectorise;

/// The processor of the program that embeds the kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cpu;

/// LLVM vectorises the loops over a `Simd`'s elements late in its pipeline. These passes then move
/// the vectors from the stack to registers.
const SIMD_PASSES: &str = "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    sroa,gvn,loop-mssa(licm),dse,instcombine<no-verify-fixpoint>,simplifycfg)";
/// The most LLVM instructions of a function that gets every pass of the code generator.
const MAX_SCHEDULED_SIZE: usize = 8000;

/// Code from the vector tier is vectorised already, and its IR was optimised, so it needs little of
/// `default<O2>`.
const GANG_PASSES: &str = "globaldce,coro-early,\
    function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,simplifycfg,\
    loop-mssa(loop-rotate,licm,simple-loop-unswitch),early-cse<memssa>,instcombine<no-verify-fixpoint>,adce,simplifycfg)";

impl Target for Cpu {
    /// `None` if there is no code generator for the host.
    type Output = Option<Native>;

    fn info(&self) -> TargetInfo {
        TargetInfo::default()
    }

    fn compile(
        &self,
        kernel: &Kernel,
        settings: &Settings,
        report: &mut Report,
    ) -> Result<Option<Native>, Diagnostic> {
        self.compile_with(Vectorise::IfProfitable, kernel, settings, report)
    }

    fn emit(
        &self,
        kernel: &Kernel,
        settings: &Settings,
        entry: EntryPoint,
        format: Format,
    ) -> Result<Vec<u8>, Diagnostic> {
        let triple = &settings.config.host_triple;
        let host = Host::find(triple).ok_or_else(|| {
            Diagnostic::new(format!("there is no native code generator for `{triple}`"))
        })?;
        let (summary, context) = (KernelSummary::new(kernel)?, Context::create());
        let layout = Layout::new(&summary, settings);
        let codegen = Codegen::new(&host.architecture)?;
        let b = codegen.builder(&context);
        if let EntryPoint::Function(function) = entry {
            // A plain function is compiled for the architecture's oldest processors.
            let (constants, panics) = (
                Constants::define(&b, &summary, 0),
                PanicFunctions::default(),
            );
            let mut thread =
                CpuThread::new(&kernel.module, &host.instruction_sets[0], &layout, &panics);
            let program = Program::new(&b, &summary, &constants, &mut thread, None, "");
            export::publish(&program, function, settings, &codegen)?;
        } else {
            let policy = Vectorise::IfProfitable;
            let variants =
                variants::define(&b, &host, &summary, &layout, policy, &mut Report::default());
            optimise(&b, &codegen, &variants, settings)?;
        }
        Ok(match (format, entry) {
            (Format::Ir | Format::Llvm, _) => b.module.to_string().into_bytes(),
            (Format::Object, _) => codegen.object(&b)?,
            (Format::Assembly, EntryPoint::Function(_)) => codegen.assemble(&b)?.text.into_bytes(),
            (Format::Assembly, EntryPoint::Kernel) => {
                assemble(&b, &codegen, settings)?.text.into_bytes()
            }
        })
    }
}

impl Cpu {
    /// Like [`Target::compile`], with a choice of when to use the vector tier.
    pub fn compile_with(
        &self,
        policy: Vectorise,
        kernel: &Kernel,
        settings: &Settings,
        report: &mut Report,
    ) -> Result<Option<Native>, Diagnostic> {
        let Some(host) = Host::find(&settings.config.host_triple) else {
            return Ok(None);
        };
        let (summary, context) = (KernelSummary::new(kernel)?, Context::create());
        let layout = Layout::new(&summary, settings);
        let codegen = Codegen::new(&host.architecture)?;
        let b = codegen.builder(&context);
        let variants = variants::define(&b, &host, &summary, &layout, policy, report);
        let best_first = optimise(&b, &codegen, &variants, settings)?;
        report.stage("native.ll", || b.module.to_string());
        let narrowest = variants.iter().filter_map(|variant| variant.width).min();
        let frame = coroutine::largest_frame(&b, narrowest.map_or(1, min_threads_per_gang));
        let blocks = variants
            .iter()
            .map(|variant| variant.blocks)
            .fold(1, u32::max);
        let output = assemble(&b, &codegen, settings)?;
        report.stage("native.s", || output.text.clone());
        Ok(Some(Native {
            stack_bytes: variants::stack_bytes(&summary, &variants, &output.frames),
            assembly: output.text,
            variants: best_first,
            schedule: layout.schedule,
            workspace: WorkspaceSize {
                per_block: layout.static_shared_bytes * u64::from(blocks)
                    + layout.margin
                    + frame.align,
                per_thread: frame.size,
            },
        }))
    }
}

/// Gives the module's symbols their final names and optimises it. Returns its entries, best first.
fn optimise(
    b: &Builder,
    codegen: &Codegen,
    variants: &[Variant],
    settings: &Settings,
) -> Result<Vec<NativeVariant>, Diagnostic> {
    assembly::make_unique(b, &settings.config.symbol_prefix);
    let best_first = variants.iter().rev().map(|variant| NativeVariant {
        symbol: variant.entry.get_name().to_string_lossy().into_owned(),
        features: variant.isa.requires.to_vec(),
    });
    let best_first = best_first.collect();
    if variants.len() > 1 && variants[1..].iter().all(|variant| variant.width.is_some()) {
        codegen.optimise(b, GANG_PASSES)?;
        codegen.split_coroutines(b)?;
    } else {
        codegen.optimise_fully(b, Level::O2)?;
    }
    if settings.properties.explicit_simd {
        codegen.optimise(b, SIMD_PASSES)?;
    }
    Ok(best_first)
}

/// Generates assembly that `global_asm!` can embed.
fn assemble(b: &Builder, codegen: &Codegen, settings: &Settings) -> Result<Assembly, Diagnostic> {
    skip_late_passes_if_large(b);
    let mut output = codegen.assemble(b)?;
    output.text = assembly::embeddable(&output.text, &settings.config.symbol_prefix);
    Ok(output)
}

/// Skips the instruction scheduler and other late passes, which take quadratic time, in very large
/// functions. Their IR has been optimised, and they still get the optimising register allocator.
fn skip_late_passes_if_large(b: &Builder) {
    for function in b.module.get_functions() {
        let blocks = function.get_basic_block_iter();
        if blocks.flat_map(|block| block.get_instructions()).count() > MAX_SCHEDULED_SIZE {
            b.attribute(function, AttributeLoc::Function, "noinline", 0);
            b.attribute(function, AttributeLoc::Function, "optnone", 0);
        }
    }
}
