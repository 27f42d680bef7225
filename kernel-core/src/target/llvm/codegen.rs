//! Runs LLVM's optimiser and code generators.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, FileType, InitializationConfig, RelocMode};
use inkwell::targets::{Target, TargetMachine, TargetTriple};

use super::{Builder, Context, miscompiles};
use crate::Diagnostic;
use crate::target::internal_error;

/// At its highest level, NVPTX's code generator runs GVN twice more, which takes cubic time on a long
/// series of checked loads. One level lower it runs EarlyCSE instead. A function with more blocks than
/// this gets the lower level on every target.
const MAX_AGGRESSIVE_BLOCKS: u32 = 500;

/// An instruction set, as LLVM names it.
pub struct Architecture<'a> {
    pub triple: &'a str,
    pub processor: &'a str,
    pub features: &'a str,
    /// Rewrites the patterns that this architecture's code generator is known to miscompile.
    pub avoid_miscompiles: fn(&Builder),
}

/// Turns modules into assembly for one architecture.
pub struct Codegen {
    machine: TargetMachine,
    /// For modules with more than [`MAX_AGGRESSIVE_BLOCKS`] in a function.
    machine_for_large: TargetMachine,
    avoid_miscompiles: fn(&Builder),
}

/// What a code generator wrote.
pub struct Assembly {
    pub text: String,
    /// The stack frame of each function that has the attribute `"warn-stack-size"="0"`.
    pub frames: Vec<(String, u64)>,
}

/// What LLVM reports. Without a handler, an error would end the process.
#[derive(Default)]
struct Messages {
    errors: Vec<String>,
    warnings: Vec<String>,
}

impl Codegen {
    pub fn new(architecture: &Architecture) -> Result<Codegen, Diagnostic> {
        static TARGETS: Once = Once::new();
        TARGETS.call_once(|| {
            let config = InitializationConfig::default();
            Target::initialize_nvptx(&config);
            Target::initialize_x86(&config);
            Target::initialize_aarch64(&config);
        });
        let triple = TargetTriple::create(architecture.triple);
        let target = Target::from_triple(&triple).map_err(internal_error)?;
        let machine = |level| {
            let machine = target.create_target_machine(
                &triple,
                architecture.processor,
                architecture.features,
                level,
                RelocMode::PIC,
                CodeModel::Default,
            );
            machine.ok_or_else(|| internal_error("LLVM has no such target"))
        };
        Ok(Codegen {
            machine: machine(OptimizationLevel::Aggressive)?,
            machine_for_large: machine(OptimizationLevel::Default)?,
            avoid_miscompiles: architecture.avoid_miscompiles,
        })
    }

    /// An empty module for this architecture.
    pub fn builder<'c>(&self, context: &'c Context) -> Builder<'c> {
        let b = Builder::new(context);
        b.module.set_triple(&self.machine.get_triple());
        (b.module).set_data_layout(&self.machine.get_target_data().get_data_layout());
        b
    }

    /// Verifies the module, then runs a pipeline in the syntax of `opt -passes`.
    pub fn optimise(&self, b: &Builder, passes: &str) -> Result<(), Diagnostic> {
        b.module
            .verify()
            .map_err(|error| internal_error(error.to_string()))?;
        miscompiles::freeze_masked_loads(b);
        let options = PassBuilderOptions::create();
        options.set_loop_slp_vectorization(true);
        let (outcome, _) = listen(b, || b.module.run_passes(passes, &self.machine, options))?;
        outcome.map_err(internal_error)
    }

    fn machine_for(&self, b: &Builder) -> &TargetMachine {
        let mut sizes = b.module.get_functions().map(|it| it.count_basic_blocks());
        match sizes.any(|blocks| blocks > MAX_AGGRESSIVE_BLOCKS) {
            true => &self.machine_for_large,
            false => &self.machine,
        }
    }

    /// An object file. Generating code changes a module, so this works on a copy.
    pub fn object(&self, b: &Builder) -> Result<Vec<u8>, Diagnostic> {
        miscompiles::before_codegen(b);
        (self.avoid_miscompiles)(b);
        let (buffer, _) = listen(b, || {
            self.machine_for(b)
                .write_to_memory_buffer(&b.module.clone(), FileType::Object)
        })?;
        Ok(buffer.map_err(internal_error)?.as_slice().to_vec())
    }

    pub fn assemble(&self, b: &Builder) -> Result<Assembly, Diagnostic> {
        miscompiles::before_codegen(b);
        (self.avoid_miscompiles)(b);
        let write = || {
            self.machine_for(b)
                .write_to_memory_buffer(&b.module, FileType::Assembly)
        };
        let (buffer, warnings) = listen(b, write)?;
        let buffer = buffer.map_err(internal_error)?;
        let text = String::from_utf8_lossy(buffer.as_slice());
        Ok(Assembly {
            text: text.trim_end_matches('\0').to_owned(),
            frames: warnings.iter().filter_map(|text| frame(text)).collect(),
        })
    }
}

/// Reads `stack frame size (24) exceeds limit (0) in function 'name'`.
fn frame(warning: &str) -> Option<(String, u64)> {
    let (size, rest) = warning
        .split_once("stack frame size (")?
        .1
        .split_once(')')?;
    Some((rest.split('\'').nth(1)?.to_owned(), size.parse().ok()?))
}

/// Runs `work`, and gives its result with LLVM's warnings.
fn listen<T>(b: &Builder, work: impl FnOnce() -> T) -> Result<(T, Vec<String>), Diagnostic> {
    let mut messages = Messages::default();
    let (context, sink) = (b.context.raw(), (&raw mut messages).cast());
    // SAFETY: `record` expects a `Messages`, and `installed` removes the handler before `messages`
    // is dropped, even if `work` unwinds.
    unsafe { llvm::LLVMContextSetDiagnosticHandler(context, Some(record), sink) };
    let installed = InstalledHandler(b.context);
    let result = work();
    drop(installed);
    match messages.errors.first() {
        Some(error) => Err(internal_error(error)),
        None => Ok((result, messages.warnings)),
    }
}

/// Removes the context's diagnostic handler when it is dropped.
struct InstalledHandler<'c>(&'c Context);

impl Drop for InstalledHandler<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is borrowed, and a null handler restores the default.
        unsafe { llvm::LLVMContextSetDiagnosticHandler(self.0.raw(), None, null_mut()) };
    }
}

extern "C" fn record(info: LLVMDiagnosticInfoRef, sink: *mut c_void) {
    // SAFETY: `listen` passes its `Messages`, and removes this handler before it reads them.
    let messages = unsafe { &mut *sink.cast::<Messages>() };
    // SAFETY: LLVM keeps `info` alive while it calls the handler.
    let list = match unsafe { llvm::LLVMGetDiagInfoSeverity(info) } {
        LLVMDiagnosticSeverity::LLVMDSError => &mut messages.errors,
        LLVMDiagnosticSeverity::LLVMDSWarning => &mut messages.warnings,
        _ => return,
    };
    // SAFETY: `info` is alive, and its description is a C string that we own, copy and free once.
    list.push(unsafe {
        let text = llvm::LLVMGetDiagInfoDescription(info);
        let copy = CStr::from_ptr(text).to_string_lossy().into_owned();
        llvm::LLVMDisposeMessage(text);
        copy
    });
}
