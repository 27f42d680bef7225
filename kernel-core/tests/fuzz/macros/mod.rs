//! Programs of `macro_rules!` that call each other across crates and editions.

use kernel_core::Edition;

use crate::front_end::{self, Crate, Program};

fn program(seed: u64) -> Program {
    let mut random = fastrand::Rng::with_seed(seed);
    let [library, main] = [0, 1].map(|level| Crate {
        level,
        edition: Edition::ALL[random.usize(2..4)],
    });
    let factor = random.u64(..);
    let definition = format!(
        "#[macro_export] macro_rules! m{seed} {{ ($x:expr) => {{ $x.wrapping_mul({factor}) }} }}"
    );
    let case = format!("pub fn case(x: u64) -> u64 {{ m{seed}!(x ^ 1) }}");
    vec![(library, definition), (main, case)]
}

#[test]
fn macros_agree_with_rustc() {
    front_end::check("macros", 20, program);
}
