//! Compares the front end with rustc on generated programs of several crates and editions.
//!
//! Many programs share each run of rustc: those whose `n`th crates have one edition are modules of
//! one crate. Our answers come from the IR evaluator, as no back end is under test.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use std::sync::Arc;

use crate::eval::{Argument, run_thread};
use crate::{
    Compiler, Config, Dependency, Edition, Format, MemorySource, ParamKind, Processor, Request,
    Role, ir,
};

use crate::tests::fuzz::{oracle, report, seeds};

const PROGRAMS_PER_BATCH: usize = 200;
const INPUTS: [u64; 3] = [0, 1, 0x1234_5678_9abc_def2];

/// One of the crates that programs share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crate {
    /// It depends on every crate of a lower level, through `#[macro_use] extern crate`.
    pub level: u32,
    pub edition: Edition,
}

/// Writes the name that other crates know it by.
impl std::fmt::Display for Crate {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "c{}_{}", self.level, self.edition)
    }
}

/// The text of the module `p<seed>` in each crate, by rising level. The last is the kernel's own
/// crate, and has a `pub fn case(x: u64) -> u64` that does not panic. The name of an exported macro
/// must hold the seed.
pub type Program = Vec<(Crate, String)>;

/// Programs by their seeds.
struct Batch(BTreeMap<u64, Program>);

impl Batch {
    fn crates(&self) -> BTreeSet<Crate> {
        self.0.values().flatten().map(|part| part.0).collect()
    }

    /// The source of `krate`. Those of lower levels are among `built`.
    fn source(&self, krate: Crate, built: &BTreeMap<Crate, MemorySource>) -> MemorySource {
        let (mut source, mut root) = (MemorySource::new(""), String::new());
        for (other, library) in built.iter().filter(|other| other.0.level < krate.level) {
            root += &format!("#[macro_use] extern crate {other};\n");
            let library = Dependency::Library(Arc::new(library.clone()));
            source.dependencies.insert(other.to_string(), library);
        }
        source.files.clear();
        for (seed, program) in &self.0 {
            if let Some((_, text)) = program.iter().find(|part| part.0 == krate) {
                root += &format!("pub mod p{seed};\n");
                if kernel_crate(program) == krate {
                    let call = format!("*out = p{seed}::case(x)");
                    root += &format!("pub fn k{seed}(x: u64, out: &mut u64) {{ {call} }}\n");
                }
                let path = format!("{krate}/p{seed}.rs");
                source.files.insert(path.into(), text.clone());
            }
        }
        let settings = &mut source.settings;
        (settings.name, settings.identity) = (krate.to_string(), krate.to_string());
        (settings.root, settings.edition) = (format!("{krate}/lib.rs").into(), krate.edition);
        source.files.insert(settings.root.clone(), root);
        source
    }

    /// Builds each crate in `folder`, and forgets the programs that rustc rejects.
    fn build(&mut self, folder: &Path) {
        let mut built = BTreeMap::new();
        for krate in self.crates() {
            std::fs::create_dir(folder.join(krate.to_string())).unwrap();
            loop {
                let source = self.source(krate, &built);
                oracle::write_files(folder, &source);
                let arguments = format!(
                    "--crate-type=lib --crate-name={krate} --edition={} {krate}/lib.rs",
                    krate.edition
                );
                let Err(errors) = oracle::rustc(folder, &arguments) else {
                    built.insert(krate, source);
                    break;
                };
                if std::env::var_os("KERNEL_FUZZ_REJECTIONS").is_some() {
                    eprint!("{errors}");
                }
                let count = self.0.len();
                self.0
                    .retain(|seed, _| !errors.contains(&format!("/p{seed}.rs:")));
                assert!(self.0.len() < count, "no program is blamed:\n{errors}");
            }
        }
    }

    /// rustc's answer to each input, for each program that it accepts.
    fn oracle(&mut self) -> Vec<Vec<u64>> {
        let folder = tempfile::tempdir().unwrap();
        self.build(folder.path());
        let externs = (self.crates().into_iter()).map(|krate| format!("extern crate {krate};"));
        let case = |(seed, program)| format!("{}::p{seed}::case", kernel_crate(program));
        let (externs, cases) = (
            String::from_iter(externs),
            Vec::from_iter(self.0.iter().map(case)),
        );
        oracle::answers(folder.path(), "--edition=2024", &externs, &cases, &INPUTS)
    }

    /// How many of the programs that rustc accepts go wrong.
    fn failures(&mut self, kind: &str) -> usize {
        let expected = self.oracle();
        let mut sources = BTreeMap::new();
        for krate in self.crates() {
            sources.insert(krate, self.source(krate, &sources));
        }
        let start = |(krate, source)| (krate, Compiler::new(Arc::new(source)));
        let compilers: BTreeMap<Crate, Compiler> = sources.into_iter().map(start).collect();
        let (mut failures, mut has_met_ambiguity) = (0, false);
        for ((&seed, program), expected) in self.0.iter().zip(expected) {
            let failure = match evaluate(&compilers[&kernel_crate(program)], seed) {
                Ok(answers) if answers == expected => continue,
                Ok(answers) => format!("it gives {answers:x?}, and rustc {expected:x?}"),
                // rustc overlooks a few ambiguous names, which we refuse. Two in a batch is suspect.
                Err(error) if error.contains("several globs import") && !has_met_ambiguity => {
                    has_met_ambiguity = true;
                    continue;
                }
                Err(error) => error,
            };
            let part = |(krate, text): &(Crate, String)| format!("// {krate}\n{text}\n");
            let text = String::from_iter(program.iter().map(part));
            report(kind, seed, &text, &failure);
            failures += 1;
        }
        failures
    }
}

fn kernel_crate(program: &Program) -> Crate {
    program.last().expect("a program has a crate").0
}

/// Our answer to each input.
fn evaluate(compiler: &Compiler, seed: u64) -> Result<Vec<u64>, String> {
    let text = compiler.emit(Request {
        function: format!("k{seed}"),
        generic_args: Vec::new(),
        role: Role::Kernel(vec![ParamKind::Value, ParamKind::Element]),
        processor: Processor::Ptx,
        format: Format::Ir,
        config: Config::default(),
    });
    let text = text.map_err(|errors| errors[0].to_string())?;
    let kernel = ir::parse(&String::from_utf8(text).unwrap()).unwrap();
    let answer = |x: u64| {
        let out = Argument::Memory(vec![0; 8]);
        let mut args = [Argument::Scalar(x.into()), out, Argument::Scalar(1)];
        run_thread(&kernel, &mut args, &|_| Some(0)).map_err(|error| format!("{error:?}"))?;
        let Argument::Memory(bytes) = &args[1] else {
            unreachable!("memory stays memory")
        };
        Ok(u64::from_le_bytes(bytes[..].try_into().unwrap()))
    };
    INPUTS.into_iter().map(answer).collect()
}

/// Tries the programs that `generate` makes of `count` seeds. rustc may reject up to two thirds, and
/// each of the others must compile and give its answers. `kind` names the file of one that does not.
pub fn check(kind: &str, count: u64, generate: impl Fn(u64) -> Program) {
    let seeds: Vec<u64> = seeds(count).collect();
    let (mut accepted, mut failures) = (0, 0);
    for seeds in seeds.chunks(PROGRAMS_PER_BATCH) {
        let mut batch = Batch(seeds.iter().map(|&seed| (seed, generate(seed))).collect());
        failures += batch.failures(kind);
        accepted += batch.0.len();
        let last = seeds[seeds.len() - 1];
        eprintln!("{kind} up to seed {last}: rustc accepts {accepted}, {failures} failures");
    }
    assert_eq!(failures, 0);
    assert!(3 * accepted >= seeds.len(), "rustc rejects too many");
}

/// Tries fixed programs, each of which rustc must accept. A program's seed is its index.
pub fn check_all(kind: &str, programs: Vec<Program>) {
    let count = programs.len();
    let mut batch = Batch((0..).zip(programs).collect());
    assert_eq!(batch.failures(kind), 0);
    assert_eq!(batch.0.len(), count, "rustc rejects some");
}
