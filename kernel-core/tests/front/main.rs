//! Tests of what the front end refuses. What it accepts is compared with rustc in the workspace's
//! `tests/language`.

mod arch;
// Other hosts have no cache.
#[cfg(unix)]
mod cache;
mod dependencies;
mod errors;
mod growth;
mod indirect;
mod jobs;
mod limits;
mod overlays;
mod proc_macros;
mod sources;
// These wrap rustc in shell scripts.
#[cfg(unix)]
mod toolchain;
mod unavailable;
mod unroll;

use std::sync::Arc;

use kernel_core::{
    Compiled, Compiler, Config, Dependency, Diagnostic, Job, KernelItem, MemorySource, ParamKind,
};

/// The job for `fn name(x: u64, out: &mut u64)`, for the GPU alone.
fn job(name: &str) -> Job {
    Job {
        kernel: KernelItem {
            name: name.to_owned(),
            position: None,
            body: None,
        },
        generic_args: Vec::new(),
        param_kinds: vec![ParamKind::Value, ParamKind::Element],
        config: Config::default(),
    }
}

/// A crate with `items`, and a kernel `k` whose body is `body` on line 2.
fn source(items: &str, body: &str) -> MemorySource {
    MemorySource::new(format!(
        "use kernel_rt::prelude::*; fn k(x: u64, out: &mut u64) {{\n{body}\n}}\n{items}"
    ))
}

/// A crate like that of [`source`] that also depends on `other`, whose source cannot be read.
fn beside_other(items: &str, body: &str) -> MemorySource {
    let mut source = source(items, body);
    let other = Dependency::Unreadable {
        reason: "cargo did not build it".to_owned(),
        rustc_flags: Vec::new(),
    };
    source.dependencies.insert("other".to_owned(), other);
    source
}

fn compile(source: MemorySource) -> Result<Compiled, Vec<Diagnostic>> {
    Compiler::new(Arc::new(source)).compile(job("k"))
}

#[track_caller]
fn accepted(source: MemorySource) -> Compiled {
    compile(source).unwrap_or_else(|errors| panic!("{errors:#?}"))
}

/// The one error of `source`, whose message must have `text`.
#[track_caller]
fn refused(source: MemorySource, text: &str) -> Diagnostic {
    let Err(mut errors) = compile(source) else {
        panic!("it compiles, and should say `{text}`")
    };
    assert!(
        errors.len() == 1 && errors[0].message.contains(text),
        "expected `{text}`, got {errors:#?}"
    );
    errors.remove(0)
}
