//! The compiler as a library, for tests that look at its errors and its output.

use std::sync::Arc;

use kernel_core::{Compiler, Config, Job, KernelItem, MemorySource, ParamKind};

/// A compiler for a crate of `items`, which start on line 1.
pub fn compiler(items: &str) -> Compiler {
    let text = format!("use kernel_rt::prelude::*; {items}");
    Compiler::new(Arc::new(MemorySource::new(text)))
}

/// The job for `fn name(out: &mut u32)`, for the GPU alone.
pub fn job(name: &str) -> Job {
    Job {
        kernel: KernelItem {
            name: name.to_owned(),
            position: None,
            body: None,
        },
        generic_args: Vec::new(),
        param_kinds: vec![ParamKind::Element],
        config: Config::default(),
    }
}

/// The text of one stage of a job, such as `opt.ll`.
pub fn stage(compiler: &Compiler, mut job: Job, name: &str) -> String {
    job.config.keep_stages = true;
    let mut stages = compiler.compile(job).unwrap().stages.into_iter();
    stages.find(|stage| stage.0 == name).unwrap().1
}
