//! PTX for NVIDIA GPUs.

mod atomics;
mod bounds;
mod check;
mod cycles;
mod entry;
mod indices;
mod inline;
mod link;
mod machine;
mod shared;
mod signs;
mod spread;
mod stack;
mod text;

use super::llvm::{Architecture, Builder, Codegen, Context, Level, LineTable};
use super::lower::{Constants, Program, Survey};
use super::{Settings, Target, export};
use crate::abi::OLDEST_ARCH;
use crate::ir::{FuncId, Global, Kernel};
use crate::{Diagnostic, Format, Ptx, Report};
pub(crate) use link::Part;
use machine::{GLOBAL_SPACE, GpuThread};

/// NVIDIA GPUs from sm_75.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gpu;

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
/// The first PTX version whose data can hold a pointer at any offset.
const PACKED_POINTERS_VERSION: u32 = 71;

/// What LLVM writes into a module that has line information.
const EMPTY_SECTION: &str = "\t.section\t.debug_macinfo\t{\t}\n";

impl Target for Gpu {
    type Output = Ptx;

    fn compile(
        &self,
        kernel: &Kernel,
        settings: &Settings,
        report: &mut Report,
    ) -> Result<Ptx, Diagnostic> {
        let survey = Survey::new(kernel)?;
        let codegen = codegen(&survey, settings)?;
        let context = Context::create();
        let b = codegen.builder(&context);

        let function = entry::declare(&b, kernel, settings);
        let constants = Constants::define(&b, &survey, GLOBAL_SPACE);
        cycles::mark(&b, &survey);
        let mut thread = GpuThread::new(&b, &survey, settings);
        let mut lines = LineTable::new(&b, &kernel.module.locations[survey.entry().location]);
        let program = Program::new(&b, &survey, &constants, &mut thread, Some(&mut lines), "");
        entry::define(&program, function, &mut thread, &mut lines, settings);
        drop(lines);
        let entry = function.get_name().to_string_lossy().into_owned();
        let mut symbols = program.symbols();
        symbols.insert(kernel.entry, entry.clone());

        codegen.optimise_fully(&b, Level::O3)?;
        align_shared(&b, &codegen, settings)?;
        shared::define(&b);
        report.stage("opt.ll", || b.module.to_string());
        check::module(&b)?;
        let text = inline::raise_version(assemble(&b, &codegen)?, &survey);
        report.stage("kernel.ptx", || text.clone());
        check::ptx(&text)?;
        Ok(Ptx {
            stack: stack::measure(&text, &symbols, &survey)?,
            text,
            entry,
            moved_shared_bytes: thread.shared.moved_bytes,
            max_block_threads: bounds::max_block_threads(settings),
            spread: settings.properties.spread(),
        })
    }
}

impl Gpu {
    /// One function that the entry calls, alone.
    pub(crate) fn export(
        &self,
        kernel: &Kernel,
        function: FuncId,
        settings: &Settings,
        format: Format,
    ) -> Result<Vec<u8>, Diagnostic> {
        let (survey, context) = (Survey::new(kernel)?, Context::create());
        let codegen = codegen(&survey, settings)?;
        let b = codegen.builder(&context);
        let (constants, mut thread) = (
            Constants::define(&b, &survey, GLOBAL_SPACE),
            GpuThread::new(&b, &survey, settings),
        );
        cycles::mark(&b, &survey);
        let program = Program::new(&b, &survey, &constants, &mut thread, None, "");
        export::publish(&program, function, settings, &codegen)?;
        check::module(&b)?;
        match format {
            Format::Assembly => Ok(assemble(&b, &codegen)?.into_bytes()),
            _ => export::write(&program, &codegen, format),
        }
    }
}

fn assemble(b: &Builder, codegen: &Codegen) -> Result<String, Diagnostic> {
    let has_cycles = cycles::cut(b);
    let text = codegen.assemble(b)?.text.replace(EMPTY_SECTION, "");
    let text = if has_cycles {
        cycles::join(&text)
    } else {
        text
    };
    Ok(signs::keep_nan_bits(&text))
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

fn codegen(survey: &Survey, settings: &Settings) -> Result<Codegen, Diagnostic> {
    let arch = settings.properties.min_arch.max(OLDEST_ARCH);
    let is_packed = |&id| match &survey.kernel.module.globals[id] {
        Global::Constant(data) => data.pointers.iter().any(|(offset, _)| offset % 8 != 0),
        _ => false,
    };
    target(arch, survey.globals.iter().any(is_packed))
}

fn target(arch: u32, packs_pointers: bool) -> Result<Codegen, Diagnostic> {
    let Some(&(_, version)) = PTX_VERSIONS.iter().find(|(known, _)| *known == arch) else {
        let known = PTX_VERSIONS.map(|(arch, _)| format!("sm_{arch}"));
        return Err(Diagnostic {
            help: Some(format!("the known ones are {}", known.join(", "))),
            ..Diagnostic::new(format!("`sm_{arch}` is not a known GPU"))
        });
    };
    let version = match packs_pointers {
        true => version.max(PACKED_POINTERS_VERSION),
        false => version,
    };
    Codegen::new(&Architecture {
        triple: "nvptx64-nvidia-cuda",
        processor: &format!("sm_{arch}"),
        features: &format!("+ptx{version}"),
    })
}
