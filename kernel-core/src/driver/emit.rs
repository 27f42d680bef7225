//! Answers a [`Request`]: the pipeline for one target, stopped at one stage.

use crate::abi::OLDEST_ARCH;
use crate::front::Program;
use crate::target::{self, Cpu, Gpu, Target};
use crate::{Diagnostic, Format, Inlining, Job, KernelItem, Processor, Report, Request, Role, opt};

pub fn emit(program: &Program, request: Request) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let Request {
        function,
        generic_args,
        role,
        processor,
        format,
        config,
    } = request;
    let refuse = |message: &str| vec![Diagnostic::new(message)];
    if (processor, format) == (Processor::Ptx, Format::Object) {
        return Err(refuse(
            "PTX has no object file: the driver or ptxas assembles it",
        ));
    }
    if role == Role::Function && config.inlining == Inlining::Force {
        return Err(refuse(
            "forced inlining would leave nothing of a plain function",
        ));
    }
    let kernel = KernelItem {
        name: function,
        position: None,
        body: None,
    };
    let mut job = Job {
        kernel,
        generic_args,
        param_kinds: Vec::new(),
        config,
    };
    let (entry, block) = match role.clone() {
        Role::Function => (program.lower_function(&job)?, None),
        Role::Kernel(kinds) => {
            job.param_kinds = kinds;
            program.lower(&job)?
        }
    };
    let (mut kernel, mut report) = (entry.kernel, Report::default());
    let settings = |arch| opt::Settings {
        arch,
        block,
        inlining: job.config.inlining,
    };
    let arch = if processor == Processor::Ptx {
        (job.config.arch).unwrap_or_else(|| opt::lowest_arch(&kernel, settings(OLDEST_ARCH)))
    } else {
        0
    };
    let properties = opt::run(&mut kernel, &settings(arch), &mut report)?;
    if format == Format::Ir {
        return Ok(kernel.to_string().into_bytes());
    }
    let mut settings = target::Settings::new(&job, properties, block);
    if processor == Processor::Ptx {
        settings = settings.on_gpu();
    }
    let artefact = match (entry.function.filter(|_| role == Role::Function), processor) {
        (Some(_), _) if !entry.implicit.is_empty() => {
            return Err(refuse(
                "a plain function cannot print or use scratch memory",
            ));
        }
        (Some(function), Processor::Ptx) => Gpu.export(&kernel, function, &settings, format),
        (Some(function), Processor::Native) => Cpu.export(&kernel, function, &settings, format),
        (None, Processor::Ptx) => stage(&Gpu, &kernel, &settings, format, ["opt.ll", "kernel.ptx"]),
        (None, Processor::Native) => {
            stage(&Cpu, &kernel, &settings, format, ["native.ll", "native.s"])
        }
    };
    artefact.map_err(|error| vec![error])
}

/// Compiles a kernel, and picks one stage: `llvm`, `assembly` or the object file.
fn stage(
    target: &impl Target,
    kernel: &crate::ir::Kernel,
    settings: &target::Settings,
    format: Format,
    [llvm, assembly]: [&str; 2],
) -> Result<Vec<u8>, Diagnostic> {
    let mut report = Report {
        stages: Some(Vec::new()),
        object: (format == Format::Object).then(Vec::new),
        ..Report::default()
    };
    target.compile(kernel, settings, &mut report)?;
    let wanted = if format == Format::Llvm {
        llvm
    } else {
        assembly
    };
    let found = report
        .stages
        .into_iter()
        .flatten()
        .find(|(name, _)| name == wanted);
    let (_, text) = found.ok_or_else(|| target::unknown_host(settings))?;
    Ok(report.object.unwrap_or(text.into_bytes()))
}
