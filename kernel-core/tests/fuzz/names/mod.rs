//! Generates programs whose results depend on what each name and method resolves to.
//!
//! The generator resolves nothing itself. Every item has a number of its own, items of one name are
//! used alike, and each use has a last resort. So rustc accepts most programs whichever item it picks.

mod methods;
mod modules;

use fastrand::Rng;
use kernel_core::Edition;

use crate::front_end::{self, Crate, Program};

#[test]
fn names_resolve_as_in_rustc() {
    front_end::check("names", 150, |seed| {
        let mut program = match seed % 2 {
            0 => modules::generate(seed),
            _ => methods::generate(seed),
        };
        // A kernel's own crate cannot have every edition.
        let (last, edition) = (program[1].0, Edition::E2024);
        let kernels = Crate { level: 2, edition };
        program.push((kernels, format!("pub use {last}::p{seed}::case;")));
        program
    });
}

/// Random choices, and numbers for items.
struct Choices {
    random: Rng,
    items: u64,
}

impl Choices {
    fn new(seed: u64) -> Choices {
        Choices {
            random: Rng::with_seed(seed),
            items: 0,
        }
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    /// A number that no other item has.
    fn id(&mut self) -> u64 {
        self.items += 1;
        self.items
    }

    fn krate(&mut self, level: u32) -> Crate {
        let edition = self.pick(&Edition::ALL);
        Crate { level, edition }
    }
}

/// An expression that depends on each of `values`.
fn mix(values: &[String]) -> String {
    let step = |value| format!("\n.wrapping_mul(1009).wrapping_add({value})");
    format!("1u64{}", String::from_iter(values.iter().map(step)))
}
