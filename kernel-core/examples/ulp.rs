//! Prints the error table of docs/reference/language.md.
//!
//! `cargo run --release -p kernel-core --example ulp -- STRIDE SINGLES DOUBLES [FUNCTION..]` sweeps every `STRIDE`th
//! `f32` for the functions of one argument, and takes that many random `f32` and `f64` arguments for all.

#[path = "../tests/device_library/accuracy/mod.rs"]
#[allow(dead_code)]
mod accuracy;
#[path = "../tests/device_library/intrinsics.rs"]
#[allow(dead_code)]
mod intrinsics;
#[path = "../library/core/float/math/mod.rs"]
#[allow(clippy::duplicate_mod, clippy::unnecessary_cast)] // One text serves both formats.
#[allow(clippy::approx_constant, clippy::excessive_precision)]
mod math;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [stride, singles, doubles, names @ ..] = &arguments[..] else {
        return Err("expected STRIDE SINGLES DOUBLES [FUNCTION..]".into());
    };
    let stride: std::num::NonZeroUsize = stride.parse()?;
    println!("| function | `f32` | at | `f64` | at |\n| --- | --- | --- | --- | --- |");
    for function in accuracy::FUNCTIONS {
        if !names.is_empty() && !names.iter().any(|name| name == function.name) {
            continue;
        }
        let swept = accuracy::sweep_single(function, stride.get());
        let sampled = accuracy::sample_single(function, singles.parse()?);
        let single = if swept.ulps > sampled.ulps {
            swept
        } else {
            sampled
        };
        let double = accuracy::sample_double(function, doubles.parse()?);
        println!(
            "| `{}` | {:.2} | {:?} | {:.2} | {:?} |",
            function.name, single.ulps, single.at, double.ulps, double.at
        );
    }
    Ok(())
}
