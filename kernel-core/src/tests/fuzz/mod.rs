//! Random programs against rustc, and damaged programs against crashes. See `docs/internals/testing.md`.

mod differential;
mod editions;
mod front_end;
mod generate;
mod loops;
mod macros;
mod mutate;
mod names;
mod oracle;

use std::ops::Range;
use std::path::PathBuf;

use crate::{Config, Inlining, Job, KernelItem, ParamKind};

const MODES: [Inlining; 3] = [Inlining::CostModel, Inlining::Always, Inlining::Force];

/// The seeds to try, `count` of them unless the environment says otherwise.
fn seeds(count: u64) -> Range<u64> {
    let setting = |name| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse::<u64>().expect(name))
    };
    let first = setting("KERNEL_FUZZ_SEED").unwrap_or(0);
    first..first + setting("KERNEL_FUZZ_COUNT").unwrap_or(count)
}

/// The module `p<seed>`, and a kernel `k<seed>` that calls its `case`.
fn mount(seed: u64) -> String {
    format!(
        "mod p{seed};\n\
         fn k{seed}(x: &[u64], out: &mut u64) {{ *out = p{seed}::case(x[kernel_rt::prelude::index()]); }}\n"
    )
}

/// The job for the kernel that `mount` wrote.
fn job(seed: u64, inlining: Inlining) -> Job {
    Job {
        kernel: KernelItem {
            name: format!("k{seed}"),
            position: None,
            body: None,
        },
        generic_args: Vec::new(),
        param_kinds: vec![ParamKind::Slice, ParamKind::Element],
        config: Config {
            inlining,
            host_triple: format!("{}-unknown-linux-gnu", std::env::consts::ARCH),
            symbol_prefix: "test".to_owned(),
            ..Config::default()
        },
    }
}

/// Says what is wrong with the program of `seed`, and keeps its text.
fn report(kind: &str, seed: u64, text: &str, failure: &str) {
    let path = keep(&format!("{kind}_{seed}.rs"), text);
    eprintln!("seed {seed} ({}): {failure}", path.display());
}

/// Writes a program to `target/tmp`, which is three levels above the test's executable.
fn keep(name: &str, text: &str) -> PathBuf {
    let executable = std::env::current_exe().unwrap();
    let folder = executable.ancestors().nth(3).unwrap().join("tmp");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(name), text).unwrap();
    folder.join(name)
}
