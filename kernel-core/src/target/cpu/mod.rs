//! Native code for the host, as assembly.
//!
//! Each instruction set gets an entry. The complete tier runs one thread at a time and takes every
//! kernel; the fast tier, in `vector`, runs a gang of threads in the lanes of vectors.

mod assembly;
mod body;
mod coroutine;
mod entry;
mod host;
mod launch;
mod machine;
mod miscompiles;
mod scalar;
mod vector;

use rustc_hash::FxHashMap;

use super::llvm::{Assembly, Builder, Codegen, Context, FunctionValue, Level, Place};
use super::lower::{Constants, Program, Survey};
use super::{EntryPoint, Settings, Target, export};
use crate::abi::WorkspaceSize;
use crate::ir::{FuncId, Kernel, TargetInfo};
use crate::opt::MAX_RECURSION_DEPTH;
use crate::{Diagnostic, Format, Native, NativeVariant, Remark, Report};
use host::{Host, InstructionSet};
use launch::Layout;
use machine::{CpuThread, PanicFunctions};
pub use vector::Vectorise;
use vector::{Declined, Plan};

/// The processor of the program that embeds the kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cpu;

/// The loops over a `Simd`'s elements become vectors late. These take them off the stack.
const SIMD_PASSES: &str = "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    sroa,gvn,loop-mssa(licm),dse,instcombine<no-verify-fixpoint>,simplifycfg)";
/// Stack for return addresses, red zones and the C library.
const SPARE_STACK_BYTES: u64 = 8192;
/// The most LLVM instructions of a function that gets every pass of the code generator.
const MAX_SCHEDULED_SIZE: usize = 8000;

/// Gangs are vectorised already, and their IR was optimised, so they need little of `default<O2>`.
const GANG_PASSES: &str = "globaldce,coro-early,\
    function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,simplifycfg,\
    loop-mssa(loop-rotate,licm,simple-loop-unswitch),early-cse<memssa>,instcombine<no-verify-fixpoint>,adce,simplifycfg),\
    cgscc(coro-split),coro-cleanup";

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
        self.compile_with(Vectorise::WhereItPays, kernel, settings, report)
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
        let (survey, context) = (Survey::new(kernel)?, Context::create());
        let (layout, codegen) = (
            Layout::new(&survey, settings),
            Codegen::new(&host.architecture)?,
        );
        let b = codegen.builder(&context);
        if let EntryPoint::Function(function) = entry {
            // A plain function is compiled for the architecture's oldest processors.
            let (constants, panics) =
                (Constants::define(&b, &survey, 0), PanicFunctions::default());
            let mut thread =
                CpuThread::new(&kernel.module, &host.instruction_sets[0], &layout, &panics);
            let program = Program::new(&b, &survey, &constants, &mut thread, None, "");
            export::publish(&program, function, settings, &codegen)?;
        } else {
            let policy = Vectorise::WhereItPays;
            let variants =
                define_variants(&b, &host, &survey, &layout, policy, &mut Report::default());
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
        let (survey, context) = (Survey::new(kernel)?, Context::create());
        let (layout, codegen) = (
            Layout::new(&survey, settings),
            Codegen::new(&host.architecture)?,
        );
        let b = codegen.builder(&context);
        let variants = define_variants(&b, &host, &survey, &layout, policy, report);
        let best_first = optimise(&b, &codegen, &variants, settings)?;
        report.stage("native.ll", || b.module.to_string());
        let frame = coroutine::largest_frame(&b);
        let output = assemble(&b, &codegen, settings)?;
        report.stage("native.s", || output.text.clone());
        Ok(Some(Native {
            stack_bytes: stack_bytes(&survey, &variants, &output.frames),
            assembly: output.text,
            variants: best_first,
            schedule: layout.schedule,
            workspace: WorkspaceSize {
                per_block: layout.static_shared_bytes + frame.align,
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
    if variants.len() > 1 && variants[1..].iter().all(|variant| variant.has_gangs) {
        codegen.optimise(b, GANG_PASSES)?;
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
    hurry_large_functions(b);
    let mut output = codegen.assemble(b)?;
    output.text = assembly::embeddable(&output.text, &settings.config.symbol_prefix);
    Ok(output)
}

/// Skips the instruction scheduler and other late passes, which take quadratic time, in very large
/// functions. Their IR is optimised by now, and registers are still allocated with care.
fn hurry_large_functions(b: &Builder) {
    for function in b.module.get_functions() {
        let blocks = function.get_basic_block_iter();
        if blocks.flat_map(|block| block.get_instructions()).count() > MAX_SCHEDULED_SIZE {
            b.attribute(function, Place::Function, "noinline", 0);
            b.attribute(function, Place::Function, "optnone", 0);
        }
    }
}

/// The code for one instruction set.
struct Variant<'c> {
    isa: &'static InstructionSet,
    entry: FunctionValue<'c>,
    has_gangs: bool,
    /// How the symbol of each called function ends.
    symbols: FxHashMap<FuncId, String>,
}

fn define_variants<'c>(
    b: &Builder<'c>,
    host: &Host,
    survey: &Survey,
    layout: &Layout,
    policy: Vectorise,
    report: &mut Report,
) -> Vec<Variant<'c>> {
    let (constants, panics) = (Constants::define(b, survey, 0), PanicFunctions::default());
    let (mut variants, mut outcomes): (Vec<Variant>, _) = (Vec::new(), Vec::new());
    for isa in host.instruction_sets {
        let plan = isa
            .vectors
            .map(|vectors| Plan::new(survey, layout, vectors, policy));
        let outcome = plan.as_ref().map(|plan| {
            plan.as_ref()
                .map(|plan| plan.width)
                .map_err(|reason| *reason)
        });
        outcomes.extend(outcome.map(|outcome| (isa, outcome)));
        let plan = plan.and_then(Result::ok);
        // One thread gains from a fused multiply-add, and from wider vectors only if it has its own.
        let adds_nothing = |last: &Variant| {
            last.isa.requires == isa.requires
                || last.isa.lowering.fusion == isa.lowering.fusion && !layout.explicit_simd
        };
        if plan.is_none() && variants.last().is_some_and(adds_nothing) {
            continue;
        }
        let mut thread = CpuThread::new(&survey.kernel.module, isa, layout, &panics);
        let program = Program::new(
            b,
            survey,
            &constants,
            &mut thread,
            None,
            &format!("_{}", isa.name),
        );
        let entry = entry::define(&program, &thread, |launch| match &plan {
            Some(plan) => vector::run(plan, &program, &thread, launch, variants[0].entry),
            None => scalar::run(&program, &thread, launch),
        });
        variants.push(Variant {
            isa,
            entry,
            has_gangs: plan.is_some(),
            symbols: program.symbols(),
        });
    }
    report.remarks.extend(remark(&outcomes));
    variants
}

/// Says how the first instruction set with vectors runs the kernel, and how later ones differ.
fn remark(outcomes: &[(&InstructionSet, Result<u32, Declined>)]) -> Option<Remark> {
    let describe = |outcome: &Result<u32, Declined>| match outcome {
        Ok(width) => format!("{width} threads at a time"),
        Err(reason) => format!("one thread at a time, as {reason}"),
    };
    let ((_, first), later) = outcomes.split_first()?;
    let mut message = format!("the CPU runs {}", describe(first));
    for (isa, outcome) in later.iter().filter(|(_, outcome)| outcome != first) {
        message += &format!("; with {}, {}", isa.name, describe(outcome));
    }
    Some(Remark {
        pass: "vectorise",
        position: None,
        message,
    })
}

fn stack_bytes(survey: &Survey, variants: &[Variant], frames: &[(String, u64)]) -> u64 {
    let frame = |id| {
        let is_its = |name: &str| {
            variants
                .iter()
                .any(|variant| name.ends_with(&variant.symbols[&id]))
        };
        let sizes = frames.iter().filter(|(name, _)| is_its(name));
        sizes.map(|&(_, size)| size).max().unwrap_or(0) + 16
    };
    let each_once: u64 = frames.iter().map(|(_, size)| size).sum();
    let largest = survey.recursive_functions().into_iter().map(frame).max();
    let linkage = 16 * frames.len() as u64;
    each_once + linkage + largest.unwrap_or(0) * u64::from(MAX_RECURSION_DEPTH) + SPARE_STACK_BYTES
}
