//! Measures how long builds take.
//!
//! Arguments choose among `cold`, `new`, `unchanged`, `scaling`, `growth`, `large` and `crates`; the default is all.

mod growth;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../project.rs"]
mod project;
mod sources;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fmt, fs};

use crate::growth::DIMENSIONS;
use crate::project::{DEPENDENCIES, Project, checkout};
use crate::sources::{
    CRATES, FIRST_PROGRAM, host_module, kernels, kernels_with_crates, without_kernels,
};

const REPETITIONS: usize = 3;

/// What a command and its children took.
#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    /// The most memory of any one process.
    megabytes: f64,
}

impl Cost {
    #[expect(
        clippy::zombie_processes,
        reason = "`wait4` waits, and gives the usage"
    )]
    fn of(command: &mut Command) -> Cost {
        let (start, mut status) = (Instant::now(), 0);
        let child = command.spawn().expect("the command starts");
        // SAFETY: zero is a valid `rusage`, and both pointers are to live variables.
        let usage = unsafe {
            let mut usage = std::mem::zeroed();
            libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
            usage
        };
        assert_eq!(status, 0, "{command:?} failed");
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        Cost {
            seconds: start.elapsed().as_secs_f64(),
            cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
            megabytes: usage.ru_maxrss as f64 / 1e3,
        }
    }

    fn combine(self, other: Cost, by: impl Fn(f64, f64) -> f64) -> Cost {
        Cost {
            seconds: by(self.seconds, other.seconds),
            cpu_seconds: by(self.cpu_seconds, other.cpu_seconds),
            megabytes: by(self.megabytes, other.megabytes),
        }
    }

    fn best(repetition: impl FnMut(usize) -> Cost) -> Cost {
        let repetitions = (0..REPETITIONS).map(repetition);
        repetitions.reduce(|a, b| a.combine(b, f64::min)).unwrap()
    }

    fn less(self, other: Cost) -> Cost {
        self.combine(other, |a, b| a - b)
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:.3} s ({:.3} s of CPU)",
            self.seconds, self.cpu_seconds
        )
    }
}

fn target() -> PathBuf {
    Project::target().with_file_name("timed")
}

struct Bench(Project);

impl Bench {
    fn new(name: &str) -> Bench {
        Bench(Project::with_default_profile(name, DEPENDENCIES))
    }

    fn build(&self) -> Cost {
        let mut cargo = self.0.command("build");
        Cost::of(
            cargo
                .env("CARGO_TARGET_DIR", target())
                .env_remove("CARGO_INCREMENTAL"),
        )
    }

    fn build_library(&self, text: &str) -> Cost {
        self.0.write("src/lib.rs", text);
        self.build()
    }

    /// What the kernels add to a build in which none has been seen before.
    fn new_kernels(&self, text: &str) -> Cost {
        added_by_kernels(text, |text, _| {
            let _ = fs::remove_dir_all(target().join("debug/deps/kernel-cache"));
            self.build_library(text)
        })
    }

    /// What the kernels add to a rebuild after `number` has been changed in the text.
    fn rebuild(&self, text: &str, number: u32) -> Cost {
        added_by_kernels(text, |text, repetition| {
            self.build_library(text);
            // The process's number keeps an earlier run's cache from having the answer.
            let fresh = format!("{}{repetition}", std::process::id());
            self.build_library(&text.replace(&number.to_string(), &fresh))
        })
    }
}

/// The two texts are built alternately, so that a machine whose speed drifts treats them alike.
fn added_by_kernels(text: &str, build: impl Fn(&str, usize) -> Cost) -> Cost {
    let mut without = Vec::new();
    let with = Cost::best(|repetition| {
        without.push(build(&without_kernels(text), repetition));
        build(text, repetition)
    });
    with.less(Cost::best(|repetition| without[repetition]))
}

fn cold() {
    let bench = Bench::new("cold");
    bench.0.write("src/main.rs", FIRST_PROGRAM);
    bench.0.cargo("fetch");
    let _ = fs::remove_dir_all(target());
    println!("first program, from cold: {}", bench.build());
}

fn new() {
    let dependencies =
        format!("{DEPENDENCIES}\nbytemuck = {{ version = \"1\", features = [\"derive\"] }}");
    let bench = Bench(Project::with_default_profile("new", &dependencies));
    let tools = env::var_os("CUDA_TOOLS").expect("CUDA_TOOLS names a CUDA toolkit");
    let folders = fs::read_dir(checkout().join("benches/kernels")).unwrap();
    let mut folders: Vec<_> = folders.map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    for folder in folders {
        let Ok(kernel) = fs::read_to_string(folder.join("kernel.rs")) else {
            continue;
        };
        let ours = bench.new_kernels(&format!("#![allow(warnings)]\n{kernel}"));
        let [object, ptx] = ["-c", "-ptx"].map(|stage| {
            let mut nvcc = Command::new(Path::new(&tools).join("bin/nvcc"));
            nvcc.args([stage, "-o", "baseline.out"])
                .arg(folder.join("baseline.cu"));
            Cost::best(|_| Cost::of(nvcc.current_dir(&bench.0.folder))).seconds
        });
        println!(
            "new kernel, {:18} {ours}: {:.2} of nvcc -c ({object:.2} s), {:.2} of nvcc -ptx ({ptx:.2} s)",
            folder.file_name().unwrap().to_string_lossy(),
            ours.seconds / object,
            ours.seconds / ptx,
        );
    }
}

fn unchanged() {
    let added = Bench::new("unchanged").rebuild(&kernels(100), 2000);
    println!(
        "100 unchanged kernels: {added}, or {:.1} ms each",
        added.seconds * 10.0
    );
}

fn scaling() {
    let bench = Bench::new("scaling");
    let [few, many] = [10, 100].map(|count| bench.new_kernels(&kernels(count)));
    println!(
        "10 new kernels: {few}, and {:.0} MB more memory",
        few.megabytes
    );
    println!(
        "100 new kernels: {many}, and {:.0} MB more memory",
        many.megabytes
    );
    println!(
        "ten times the kernels take {:.1} times as long",
        many.seconds / few.seconds
    );
}

fn growth() {
    let bench = Bench::new("growth");
    for dimension in DIMENSIONS {
        let (name, sizes) = (dimension.name, [dimension.size, 10 * dimension.size]);
        let [small, large] = sizes.map(|size| bench.new_kernels(&(dimension.library)(size)));
        println!(
            "{name:18} {sizes:?}: {:.2} and {:.2} s of CPU, {:.1} times; {:.0} and {:.0} MB, {:.1} times",
            small.cpu_seconds,
            large.cpu_seconds,
            large.cpu_seconds / small.cpu_seconds,
            small.megabytes,
            large.megabytes,
            large.megabytes / small.megabytes,
        );
    }
}

fn large() {
    let (bench, mut root, mut lines) = (Bench::new("large"), kernels(1), 0);
    for number in 0.. {
        let module = host_module(number);
        bench.0.write(&format!("src/module{number}.rs"), &module);
        root += &format!("pub mod module{number};\n");
        lines += module.lines().count();
        if lines >= 100_000 {
            break;
        }
    }
    let root = format!("#![allow(warnings)]\n{root}");
    for (edited, number) in [("host code", 2000), ("the kernel", 1000)] {
        let added = bench.rebuild(&root, number);
        println!(
            "{lines} lines, {edited} edited: {added}, and {:.0} MB more memory",
            added.megabytes
        );
    }
}

fn crates() {
    let bench = Bench(Project::with_default_profile(
        "crates",
        &format!("{DEPENDENCIES}\n{CRATES}"),
    ));
    for (name, text) in kernels_with_crates() {
        let [new, unchanged] = [bench.new_kernels(&text), bench.rebuild(&text, 2000)];
        println!("a kernel that uses {name}: {new}, or {unchanged} if unchanged");
    }
}

fn main() {
    let parts: [(&str, fn()); 7] = [
        ("cold", cold),
        ("new", new),
        ("unchanged", unchanged),
        ("scaling", scaling),
        ("growth", growth),
        ("large", large),
        ("crates", crates),
    ];
    let wanted: Vec<_> = env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    for word in &wanted {
        assert!(
            parts.iter().any(|(name, _)| name == word),
            "there is no part `{word}`"
        );
    }
    for (name, part) in parts {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            part();
        }
    }
}
