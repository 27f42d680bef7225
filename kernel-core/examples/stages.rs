//! Prints each stage of one function of a Rust file, for the GPU and for this machine.
//!
//! `cargo run -p kernel-core --example stages -- FILE FUNCTION [KIND ..]`
//!
//! With a kind for each parameter (`value`, `slice`, `element` or `slots`) the function is compiled
//! as a kernel; with none, as a plain function.

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;

use kernel_core::{Compiler, Config, Format, MemorySource, ParamKind, Processor, Request, Role};

fn kind(word: &str) -> Result<ParamKind, String> {
    Ok(match word {
        "value" => ParamKind::Value,
        "slice" => ParamKind::Slice,
        "element" => ParamKind::Element,
        "slots" => ParamKind::Slots,
        _ => {
            return Err(format!(
                "`{word}` is not `value`, `slice`, `element` or `slots`"
            ));
        }
    })
}

fn run() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, function, kinds @ ..] = &arguments[..] else {
        return Err("usage: stages FILE FUNCTION [KIND ..]".into());
    };
    let kinds = kinds
        .iter()
        .map(|word| kind(word))
        .collect::<Result<Vec<_>, _>>()?;
    let role = if kinds.is_empty() {
        Role::Function
    } else {
        Role::Kernel(kinds)
    };

    let text =
        std::fs::read_to_string(file).map_err(|error| format!("cannot read {file}: {error}"))?;
    let mut source = MemorySource::new("");
    source.files = [(file.into(), text)].into();
    (source.settings.root, source.settings.overflow_checks) = (file.into(), false);
    let compiler = Compiler::new(Arc::new(source));
    let config = Config {
        host_triple: format!("{}-unknown-linux-gnu", std::env::consts::ARCH),
        ..Config::default()
    };

    for processor in [Processor::Ptx, Processor::Native] {
        for format in [Format::Ir, Format::Llvm, Format::Assembly] {
            let (function, role, config) = (function.clone(), role.clone(), config.clone());
            let request = Request {
                function,
                generic_args: Vec::new(),
                role,
                processor,
                format,
                config,
            };
            let errors = |errors: Vec<_>| {
                errors
                    .iter()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join("\n")
            };
            println!(
                "==== {format:?} for {processor:?}\n{}",
                String::from_utf8(compiler.emit(request).map_err(errors)?)?
            );
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
