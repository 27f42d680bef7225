//! Programs of `macro_rules!` that call each other across three crates of any editions.
//!
//! Each program tests one of three things: which rule matches, what the output means, or which macro
//! a name refers to. It records what happens in a `Log`. No care is taken that rustc accepts it.

mod evaluation;
mod matching;
mod scope;

use crate::Edition;

use crate::tests::fuzz::front_end::{self, Crate, Program};

/// The level of the kernel's crate.
const TOP: usize = 2;

const SUPPORT: &str = "use std::cell::Cell;
pub struct Log(pub Cell<u64>);
pub struct Logged<'a>(&'a Log, pub u64);
impl Log {
    pub fn new() -> Log { Log(Cell::new(0)) }
    pub fn see(&self, n: u64) -> u64 { self.0.set(self.0.get().wrapping_mul(1009).wrapping_add(n ^ 1)); n }
    pub fn logged(&self, n: u64) -> Logged<'_> { Logged(self, n) }
}
impl Logged<'_> {
    pub fn get(&self) -> u64 { self.1 }
    pub fn odd(&self) -> Option<u64> { if self.1 & 1 == 1 { Some(self.1 & 7) } else { None } }
}
impl Drop for Logged<'_> { fn drop(&mut self) { self.0.see(!self.1); } }
";

struct Generator {
    seed: u64,
    random: fastrand::Rng,
    crates: Program,
    numbers: u64,
}

impl Generator {
    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// A number that nothing else in the program has.
    fn number(&mut self) -> u64 {
        self.numbers += 1;
        self.numbers
    }

    fn edition(&self, level: usize) -> Edition {
        self.crates[level].0.edition
    }

    /// Defines an exported macro in the crate at `level`, and gives its name.
    fn export(&mut self, level: usize, rules: &str) -> String {
        let name = format!("m{1}_{0}", self.number(), self.seed);
        let mut definition = format!("#[macro_export] macro_rules! {name} {{\n{rules}\n}}\n");
        // Sometimes a macro of a lower crate writes the definition, or passes it through.
        if level > 0 && self.one_in(4) {
            let (rule, input) = match definition.contains("$(") || self.one_in(3) {
                true => ("($($all:tt)*) => { $($all)* }".to_owned(), definition),
                false => (format!("() => {{ {definition} }}"), String::new()),
            };
            definition = format!("{}! {{ {input} }}\n", self.export(level - 1, &rule));
        }
        self.crates[level].1 += &definition;
        name
    }
}

fn program(seed: u64) -> Program {
    let mut random = fastrand::Rng::with_seed(seed);
    let empty = |level| {
        let edition = Edition::ALL[random.usize(..4)];
        (Crate { level, edition }, String::new())
    };
    let mut generator = Generator {
        crates: (0..=TOP as u32).map(empty).collect(),
        seed,
        random,
        numbers: 0,
    };
    let body = match seed % 4 {
        0 => generator.scope_test(),
        1 => generator.evaluation_test(),
        _ => generator.matching_test(),
    };
    let mut crates = generator.crates;
    let support = crates[0].0;
    crates[0].1 += SUPPORT;
    crates[TOP].1 += &format!(
        "use {support}::p{seed}::Log;
fn body(log: &Log, mut a: u64) {{\n{body}\n}}
pub fn case(x: u64) -> u64 {{ let log = Log::new(); body(&log, x); log.0.get() }}\n"
    );
    crates
}

#[test]
fn macros_agree_with_rustc() {
    front_end::check("macros", 120, program);
}
