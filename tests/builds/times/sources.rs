//! The crates whose builds are timed.

/// A library without its kernels' attributes.
pub fn without_kernels(text: &str) -> String {
    text.replace("#[kernel", "// #[kernel")
}

/// A program that launches one small kernel.
pub const FIRST_PROGRAM: &str = concat!(
    include_str!("../../../benches/kernels/saxpy/kernel.rs"),
    "fn main() -> Result<(), kernel_rt::Error> {
        let device = Device::open()?;
        let (x, mut y) = (device.upload(&[1.0; 1000])?, device.zeros(1000)?);
        saxpy::launch(&device, 1000, 2.0, &x, &mut y)?;
        assert_eq!(y.to_vec()?, [2.0; 1000]);
        Ok(())
    }",
);

/// `count` kernels, each with a helper of its own, then a host function.
pub fn kernels(count: usize) -> String {
    let kernel = |n| {
        format!(
            "
fn weight{n}(x: f32) -> f32 {{
    (x * {n}.5).sqrt() + 1.0
}}

#[kernel(always_inline)]
pub fn smooth{n}(radius: usize, x: &[f32], y: &mut f32) {{
    let mut sum = 0.0;
    for i in index()..x.len().min(index() + radius) {{
        sum += weight{n}(x[i]);
    }}
    *y = sum + 1000.0;
}}
"
        )
    };
    let kernels: String = (0..count).map(kernel).collect();
    format!("use kernel_rt::prelude::*;\n{kernels}\npub fn host() -> u32 {{ 2000 }}\n")
}

/// The dependencies of [`kernels_with_crates`].
pub const CRATES: &str = r#"
glam = "0.30"
nalgebra = "0.34"
rand = { version = "0.9", features = ["small_rng"] }
sha2 = "0.10"
"#;

/// Libraries of one kernel, by what it uses. The host code beside each imports a trait of rand.
pub fn kernels_with_crates() -> impl Iterator<Item = (&'static str, String)> {
    let bodies = [
        ("no crate", "*x = x.to_le_bytes().iter().map(|&byte| u64::from(byte)).sum();"),
        (
            "glam",
            "use glam::{Mat4, Quat, Vec3};
             let turn = Quat::from_xyzw(*x as f32, 0.5, 0.25, 1.0).normalize();
             let matrix = Mat4::from_rotation_translation(turn, Vec3::Z).inverse();
             *x = matrix.transform_point3(turn * Vec3::ONE).length().to_bits().into();",
        ),
        (
            "rand",
            "use rand::{Rng, SeedableRng, rngs::SmallRng};
             let mut random = SmallRng::seed_from_u64(*x);
             *x = random.random_range(10..1000) ^ random.random::<f64>().to_bits();",
        ),
        (
            "SHA-256",
            "use sha2::{Digest, Sha256};
             *x = u64::from_le_bytes(Sha256::digest(x.to_le_bytes())[..8].try_into().unwrap());",
        ),
        (
            "nalgebra",
            "let matrix = nalgebra::Matrix3::new(*x as f32, 1.0, 0.0, 2.0, 3.0, 1.0, 0.5, 0.0, 4.0);
             *x = (matrix.try_inverse().unwrap() * matrix.column(0)).norm().to_bits().into();",
        ),
    ];
    let host = "use rand::RngCore;\npub fn host() -> u32 { rand::rng().next_u32() % 2000 }";
    let library = move |body| format!("#[kernel]\npub fn run(x: &mut u64) {{ {body} }}\n{host}\n");
    (bodies.into_iter()).map(move |(name, body)| {
        let imports = "#![allow(unused_imports)]\nuse kernel_rt::prelude::*;";
        (name, format!("{imports}\n{}", library(body)))
    })
}

/// A module of host code, with the usual mix of imports, types, impls, macro calls and comments.
pub fn host_module(number: usize) -> String {
    let mut text = format!(
        "//! Module {number}.

use std::collections::{{BTreeMap, HashMap}};
use std::fmt;

#[allow(unused_imports)]
use crate::module{}::*;

macro_rules! ensure {{
    ($test:expr, $text:expr) => {{
        if !$test {{
            return Err($text.to_owned());
        }}
    }};
}}
",
        if number == 0 { 1 } else { number / 2 }
    );
    for part in 0..7 {
        text += &HOST_PART.replace("NN", &format!("{number}x{part}"));
    }
    text
}

const HOST_PART: &str = r#"
/// A record of one account, and of what was done to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AccountNN {
    /// Who owns it.
    pub name: String,
    pub balance: i64,
    pub history: Vec<(u32, i64)>,
}

impl AccountNN {
    /// Moves money, unless that would overdraw the account.
    pub fn transfer(&mut self, day: u32, amount: i64) -> Result<i64, String> {
        ensure!(self.balance + amount >= 0, "the balance is too low");
        self.balance += amount;
        self.history.push((day, amount));
        Ok(self.balance)
    }

    pub fn largest(&self) -> Option<i64> {
        let mut best = None;
        for &(_, amount) in &self.history {
            best = match best {
                Some(known) if known >= amount => Some(known),
                _ => Some(amount),
            };
        }
        best
    }
}

impl fmt::Display for AccountNN {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} in {} steps", self.name, self.balance, self.history.len())
    }
}

/// The sum of each day's transfers.
pub fn totals_NN(days: &[(u32, i64)], limits: &HashMap<u32, i64>) -> BTreeMap<u32, i64> {
    let mut totals = BTreeMap::new();
    for &(day, amount) in days {
        // A day with no limit takes any amount.
        let limit = limits.get(&day).copied().unwrap_or(i64::MAX);
        if amount.abs() <= limit {
            *totals.entry(day).or_insert(0) += amount;
        } else {
            eprintln!("day {day}: {amount} is over {limit}");
        }
    }
    totals
}
"#;
