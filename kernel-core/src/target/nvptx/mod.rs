//! PTX for NVIDIA GPUs.

mod arithmetic;
mod atomics;
mod bounds;
mod check;
mod cycles;
mod entry;
mod indices;
mod inline;
mod local;
mod machine;
mod miscompiles;
mod panics;
mod shared;
mod signs;
mod spread;
mod stack;
mod text;
mod wide_products;

use rustc_hash::FxHashMap;

use super::llvm::{Architecture, Builder, Codegen, Context, Level, LineTable};
use super::lower::{Constants, KernelSummary, Program};
use super::{EntryPoint, Settings, Target, export, internal_error};
use crate::abi::OLDEST_ARCH;
use crate::analysis::{Flat, Memory, Provenance};
use crate::ir::{Capability, FuncId, Global, Kernel, KernelParam, Query, TargetInfo};
use crate::{Diagnostic, Format, Ptx, Report};
use machine::{GLOBAL_SPACE, GpuThread};

/// An NVIDIA GPU, and all that are newer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nvptx {
    /// Its compute capability, as 80 for `sm_80`.
    pub arch: u32,
}

/// Each GPU, and the first PTX version that has it.
const PTX_VERSIONS: [(u32, u32); 12] = [
    (75, 63),
    (80, 70),
    (86, 71),
    (87, 74),
    (88, 90),
    (89, 78),
    (90, 78),
    (100, 86),
    (103, 88),
    (110, 90),
    (120, 87),
    (121, 88),
];
/// The first PTX version that can say that a function never returns.
const NO_RETURN_VERSION: u32 = 64;
/// The first PTX version whose data can hold a pointer at any offset.
const PACKED_POINTERS_VERSION: u32 = 71;
/// The first in which a pointer can point to a parameter. Before it, LLVM copies the parameter to
/// local memory.
const PARAM_POINTERS_VERSION: u32 = 77;

/// What LLVM writes into a module that has line information.
const EMPTY_SECTION: &str = "\t.section\t.debug_macinfo\t{\t}\n";

impl Target for Nvptx {
    type Output = Ptx;

    fn info(&self) -> TargetInfo {
        TargetInfo {
            capabilities: &[
                Capability::HardwareWarps,
                Capability::AddressSpaces,
                Capability::ApproximateMath,
                Capability::CommutativeFloats,
            ],
            ptx_arch: Some(self.arch),
            vector_access_bytes: Some(16),
        }
    }

    fn compile(
        &self,
        kernel: &Kernel,
        settings: &Settings,
        report: &mut Report,
    ) -> Result<Ptx, Diagnostic> {
        let (summary, context) = (KernelSummary::new(kernel)?, Context::create());
        let codegen = self.codegen(&[&summary], settings.small.is_some())?;
        let b = codegen.builder(&context);
        let mut defined = self.define_kernel(&b, &codegen, &summary, settings)?;
        report.stage("opt.ll", || b.module.to_string());
        let text = assemble(&b, &codegen, &[&summary])?;
        report.stage("kernel.ptx", || text.clone());
        report.remarks.extend(local::remarks(&b, kernel, &text));
        Ok(Ptx {
            stack: stack::measure(&text, &defined.symbols, &summary)?,
            text,
            entry: defined
                .symbols
                .remove(&kernel.entry)
                .expect("the entry has a symbol"),
            moved_shared_bytes: defined.moved_shared_bytes,
            max_block_threads: bounds::max_block_threads(*self, settings),
            spread: settings.properties.spread(),
            ignores_shape: !settings.cooperates()
                && !inline::names_registers(&summary)
                && summary.needs(kernel.entry).queries.iter().all(|query| {
                    use Query::*;
                    matches!(query, Index | ThreadCount | Target(_) | StackIsFull)
                }),
        })
    }

    fn emit(
        &self,
        kernel: &Kernel,
        settings: &Settings,
        entry: EntryPoint,
        format: Format,
    ) -> Result<Vec<u8>, Diagnostic> {
        let (summary, context) = (KernelSummary::new(kernel)?, Context::create());
        let codegen = self.codegen(&[&summary], settings.small.is_some())?;
        let b = codegen.builder(&context);
        if let EntryPoint::Function(function) = entry {
            let constants = Constants::define(&b, &summary, GLOBAL_SPACE);
            cycles::mark(&b, &summary);
            let mut thread = GpuThread::new(&b, &summary, settings);
            let program = Program::new(&b, &summary, &constants, &mut thread, None, "");
            export::publish(&program, function, settings, &codegen)?;
        } else {
            self.define_kernel(&b, &codegen, &summary, settings)?;
        }
        match format {
            Format::Ir | Format::Llvm => {
                check::module(&b).map(|()| b.module.to_string().into_bytes())
            }
            Format::Assembly => Ok(assemble(&b, &codegen, &[&summary])?.into_bytes()),
            Format::Object => Err(Diagnostic::new(
                "PTX has no object file: the driver or ptxas assembles it",
            )),
        }
    }
}

/// What the host needs to know of a kernel's LLVM module.
struct DefinedKernel {
    symbols: FxHashMap<FuncId, String>,
    moved_shared_bytes: u64,
}

impl Nvptx {
    /// The oldest GPU that code is made for.
    pub const OLDEST: Nvptx = Nvptx { arch: OLDEST_ARCH };

    /// One PTX module with an entry for each kernel. Each is optimised by itself, and LLVM's linker
    /// renames their private symbols apart.
    pub(crate) fn link(&self, kernels: &[(&Kernel, Settings)]) -> Result<String, Diagnostic> {
        let summaries = kernels.iter().map(|(kernel, _)| KernelSummary::new(kernel));
        let summaries = summaries.collect::<Result<Vec<_>, _>>()?;
        let summaries = Vec::from_iter(&summaries);
        let (codegen, context) = (self.codegen(&summaries, false)?, Context::create());
        let linked = codegen.builder(&context);
        for (summary, (_, settings)) in summaries.iter().zip(kernels) {
            let b = codegen.builder(&context);
            self.define_kernel(&b, &codegen, summary, settings)?;
            (linked.module.link_in_module(b.module)).map_err(internal_error)?;
        }
        assemble(&linked, &codegen, &summaries)
    }

    /// Lowers a kernel into the empty module of `b`, and optimises it.
    fn define_kernel(
        self,
        b: &Builder,
        codegen: &Codegen,
        summary: &KernelSummary,
        settings: &Settings,
    ) -> Result<DefinedKernel, Diagnostic> {
        let kernel = summary.kernel;
        let function = entry::declare(self, b, kernel, settings);
        let constants = Constants::define(b, summary, GLOBAL_SPACE);
        cycles::mark(b, summary);
        let mut thread = GpuThread::new(b, summary, settings);
        let mut lines = LineTable::new(b, &kernel.module.locations[summary.entry().location]);
        let program = Program::new(b, summary, &constants, &mut thread, Some(&mut lines), "");
        entry::define(self, &program, function, &mut thread, &mut lines, settings);
        drop(lines);
        let mut symbols = program.symbols();
        symbols.insert(
            kernel.entry,
            function.get_name().to_string_lossy().into_owned(),
        );

        codegen.optimise_fully(b, Level::O3)?;
        align_shared(b, codegen, settings)?;
        shared::define(b);
        Ok(DefinedKernel {
            symbols,
            moved_shared_bytes: thread.shared.moved_bytes,
        })
    }

    /// A code generator for the first PTX version that has this GPU and all that the kernels use.
    fn codegen(self, kernels: &[&KernelSummary], is_guarded: bool) -> Result<Codegen, Diagnostic> {
        let arch = self.arch;
        let Some(&(_, mut version)) = PTX_VERSIONS.iter().find(|(known, _)| *known == arch) else {
            let known = PTX_VERSIONS.map(|(arch, _)| format!("sm_{arch}"));
            return Err(Diagnostic {
                help: Some(format!("the known ones are {}", known.join(", "))),
                ..Diagnostic::new(format!("`sm_{arch}` is not a known GPU"))
            });
        };
        if is_guarded {
            version = version.max(NO_RETURN_VERSION);
        }
        if kernels
            .iter()
            .any(|summary| has_unaligned_pointers(summary))
        {
            version = version.max(PACKED_POINTERS_VERSION);
        }
        if kernels
            .iter()
            .any(|summary| chooses_between_arguments(summary.kernel))
        {
            version = version.max(PARAM_POINTERS_VERSION);
        }
        Codegen::new(&Architecture {
            triple: "nvptx64-nvidia-cuda",
            processor: &format!("sm_{arch}"),
            features: &format!("+ptx{version}"),
            avoid_miscompiles: miscompiles::avoid,
        })
    }
}

fn has_unaligned_pointers(summary: &KernelSummary) -> bool {
    (summary.globals.iter()).any(|&id| match &summary.kernel.module.globals[id] {
        Global::Constant(data) => data.pointers.iter().any(|(offset, _)| offset % 8 != 0),
        _ => false,
    })
}

/// Whether a pointer may be into either a parameter that is passed by value or something else.
fn chooses_between_arguments(kernel: &Kernel) -> bool {
    let is_by_value = |param: &KernelParam| matches!(param, KernelParam::Bytes { .. });
    kernel.params.iter().any(is_by_value) && {
        let entry = &kernel.module.functions[kernel.entry];
        let provenance = Provenance::new(&kernel.module, entry, &kernel.params);
        provenance.derivations().iter().any(|&(to, from)| {
            provenance.object(to.into()) == Flat::Several
                && provenance.memory(from).is_within(Memory::ByValue)
        })
    }
}

/// Generates the PTX of an optimised module, mends what LLVM gets wrong in it, and checks it.
fn assemble(
    b: &Builder,
    codegen: &Codegen,
    kernels: &[&KernelSummary],
) -> Result<String, Diagnostic> {
    check::module(b)?;
    let has_cycles = cycles::cut(b);
    let mut text = codegen.assemble(b)?.text.replace(EMPTY_SECTION, "");
    if has_cycles {
        text = cycles::join(&text);
    }
    let text = wide_products::select(&signs::keep_nan_bits(&text));
    let text = inline::raise_version(text, kernels);
    check::ptx(&text)?;
    Ok(text)
}

/// LLVM sees the alignment of shared memory, and so widens accesses, only once it knows their space.
fn align_shared(b: &Builder, codegen: &Codegen, settings: &Settings) -> Result<(), Diagnostic> {
    let properties = settings.properties;
    // Its code generator silently drops a `memmove` between two spaces.
    let moves = (b.module.get_functions())
        .any(|function| function.get_name().to_bytes().starts_with(b"llvm.memmove"));
    if moves || properties.shared_bytes == 0 && !properties.uses_dynamic_shared {
        return Ok(());
    }
    codegen.optimise(b, "function(infer-address-spaces,infer-alignment)")
}
