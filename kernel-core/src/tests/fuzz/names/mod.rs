//! Generates programs whose results depend on what each name and method resolves to.
//!
//! The generator resolves nothing itself. Every item returns a unique number, items with the same
//! name can be used in the same way, and every use has a fallback item. So rustc accepts most
//! programs, whichever item it picks, and the result shows which that was.

mod methods;
mod modules;

use crate::Edition;
use fastrand::Rng;

use crate::tests::fuzz::front_end::{self, Crate, Program};

#[test]
fn names_resolve_as_in_rustc() {
    front_end::check("names", 150, |seed| match seed % 2 {
        0 => modules::generate(seed),
        _ => methods::generate(seed),
    });
}

/// In Rust 2015 an import, and a path with `::` before it, start at the root of the crate. What
/// counts is the edition of the first token, and the root of the crate that a macro is called in.
#[test]
fn paths_of_2015_start_at_the_root() {
    let in_library = "
        mod numbers { pub const BASE: u64 = 7; }
        mod sums {
            use p0::numbers::BASE;
            use {::p0::numbers::BASE as AGAIN, {::std::cmp::max}};
            mod p0 { pub mod numbers { pub const BASE: u64 = 100; } }
            pub fn case(x: u64) -> u64 { max(x, BASE) + AGAIN + ::p0::numbers::BASE + p0::numbers::BASE }
        }
        pub use p0::sums::case;";
    let macros = "#[macro_export] macro_rules! bases_1 { ($first:ident) => {
        [{ use p1::BASE; BASE }, { use $first::BASE; BASE }, { use ::$first::BASE; BASE }, ::$first::BASE]
    } }";
    let caller = "
        const BASE: u64 = 1;
        mod p1 { pub const BASE: u64 = 2; }
        pub fn case(_: u64) -> u64 { bases_1!(p1).iter().fold(0, |all, base| all * 10 + base) }";
    let part = |level, edition, text: &str| (Crate { level, edition }, text.to_owned());
    let programs = vec![
        vec![
            part(0, Edition::E2015, in_library),
            part(1, Edition::E2024, "pub use c0_2015::p0::case;"),
        ],
        vec![
            part(0, Edition::E2015, macros),
            part(1, Edition::E2024, caller),
        ],
    ];
    front_end::check_all("paths", programs);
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
