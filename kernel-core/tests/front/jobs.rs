//! Each artefact of a kernel or a plain function.

use std::process::Command;

use kernel_core::{Format, Processor, Request, Role};

use super::*;

const ITEMS: &str = "fn blend<T: Into<f64>>(a: T, b: f64) -> f64 { halve(a.into()) + b } fn halve(x: f64) -> f64 { x / 2.0 }
    fn pick(all: &[u64], at: usize) -> u64 { all[at] }";

fn emit(
    compiler: &Compiler,
    function: &str,
    processor: Processor,
    format: Format,
) -> Result<Vec<u8>, Vec<Diagnostic>> {
    compiler.emit(Request {
        function: function.to_owned(),
        generic_args: Vec::from_iter((function == "blend").then(|| "u32".to_owned())),
        role: if function == "k" {
            Role::Kernel(job("k").param_kinds)
        } else {
            Role::Function
        },
        processor,
        format,
        config: Config {
            host_triple: format!("{}-unknown-linux-gnu", std::env::consts::ARCH),
            ..Config::default()
        },
    })
}

#[test]
fn each_stage_comes_out() {
    let compiler = Compiler::new(Arc::new(source(ITEMS, "*out = x ^ 12345;")));
    for (function, processor, format, expected) in [
        ("k", Processor::Ptx, Format::Ir, "12345"),
        ("k", Processor::Ptx, Format::Llvm, "ptx_kernel void @k("),
        ("k", Processor::Ptx, Format::Assembly, ".visible .entry k("),
        ("k", Processor::Native, Format::Llvm, "unknown-linux-gnu"),
        ("k", Processor::Native, Format::Assembly, "12345"),
        ("k", Processor::Native, Format::Object, "\u{7f}ELF"),
        ("blend", Processor::Ptx, Format::Llvm, "double @blend(i32"),
        ("blend", Processor::Ptx, Format::Assembly, ".visible .func"),
        ("blend", Processor::Native, Format::Assembly, "blend:"),
    ] {
        let bytes = emit(&compiler, function, processor, format).unwrap();
        assert!(
            String::from_utf8_lossy(&bytes).contains(expected),
            "{function} {processor:?} {format:?}"
        );
    }
    assert!(emit(&compiler, "k", Processor::Ptx, Format::Object).is_err());
    assert!(
        emit(&compiler, "pick", Processor::Native, Format::Assembly).unwrap_err()[0]
            .message
            .contains("needs a launch")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_plain_functions_object_file_links_and_runs() {
    let compiler = Compiler::new(Arc::new(source(ITEMS, "")));
    let folder = tempfile::tempdir().unwrap();
    let (object, library) = (
        folder.path().join("blend.o"),
        folder.path().join("blend.so"),
    );
    std::fs::write(
        &object,
        emit(&compiler, "blend", Processor::Native, Format::Object).unwrap(),
    )
    .unwrap();
    assert!(
        Command::new("cc")
            .args(["-shared", "-o"])
            .args([&library, &object])
            .status()
            .unwrap()
            .success()
    );
    // SAFETY: the library has no initialisers, and the function has this signature.
    let result = unsafe {
        let library = libloading::Library::new(&library).unwrap();
        library
            .get::<extern "C" fn(u32, f64) -> f64>(b"blend")
            .unwrap()(7, 1.0)
    };
    assert_eq!(result, 4.5);
}
