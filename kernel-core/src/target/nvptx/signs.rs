//! Keeps the bits of a NaN through negation and absolute value.
//!
//! In Rust, `-x` and `x.abs()` change only the sign bit. PTX's `neg` and `abs` give an unspecified
//! NaN, and LLVM also makes them of integer masks, as late as instruction selection. So this works
//! on the finished PTX, and turns them into `xor` and `and` wherever the result's bits can be seen.
//!
//! Arithmetic hides a NaN's bits, as Rust leaves those of its result open. There they stay, since
//! ptxas folds them into the instruction that uses them:
//!
//! ```text
//! neg.f32 %r2, %r1;                  stays: only `mul` reads %r2
//! mul.rn.f32 %r3, %r2, %r1;
//! abs.f32 %r4, %r3;                  becomes and.b32 %r4, %r3, 0x7fffffff;
//! selp.f32 %r5, %r4, %r1, %p1;       passes the bits on
//! st.global.b32 [%rd1], %r5;         shows them
//! ```

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::text::{self, Instruction, Line};

/// Given float operands, these depend only on whether one is a NaN, not on which NaN it is.
const ARITHMETIC: [&str; 18] = [
    "add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos",
    "min", "max", "cvt", "setp", "testp",
];

/// A module's text, with integer instructions wherever `neg` or `abs` could show a changed NaN.
pub fn keep_nan_bits(module: &str) -> String {
    let mut out = String::with_capacity(module.len());
    // Each function numbers its registers anew.
    for function in text::functions(module) {
        rewrite(&function, &mut out);
    }
    out
}

fn rewrite(function: &[Line], out: &mut String) {
    let observed = LazyCell::new(|| observed_registers(function));
    for &line in function {
        let exact = line
            .instruction()
            .and_then(|Instruction { opcode, operands }| {
                let (opcode, mask) = match opcode {
                    "neg.f32" => ("xor.b32", "0x80000000"),
                    "abs.f32" => ("and.b32", "0x7fffffff"),
                    "neg.f64" => ("xor.b64", "0x8000000000000000"),
                    "abs.f64" => ("and.b64", "0x7fffffffffffffff"),
                    _ => return None,
                };
                (observed.contains(registers(line).next()?))
                    .then(|| format!("\t{opcode} \t{operands}, {mask};\n"))
            });
        out.push_str(exact.as_deref().unwrap_or(line.text));
    }
}

/// The registers whose exact bits may affect what the function does.
fn observed_registers<'a>(function: &[Line<'a>]) -> FxHashSet<&'a str> {
    // For each register, those whose bits are copied to it.
    let mut sources = FxHashMap::<_, Vec<_>>::default();
    let mut pending = Vec::new();
    for &line in function {
        let Some(Instruction { opcode, operands }) = line.instruction() else {
            pending.extend(registers(line));
            continue;
        };
        let (name, modifiers) = opcode.split_once('.').unwrap_or((opcode, ""));
        let takes_floats = modifiers.ends_with("f32") || modifiers.ends_with("f64");
        let mut used = registers(line);
        match name {
            _ if takes_floats && ARITHMETIC.contains(&name) => {}
            "mov" | "selp" if !operands.contains('{') => {
                sources.entry(used.next()).or_default().extend(used)
            }
            "neg" | "abs" if takes_floats => sources.entry(used.next()).or_default().extend(used),
            _ => pending.extend(used),
        }
    }
    let mut observed = FxHashSet::default();
    while let Some(register) = pending.pop() {
        if observed.insert(register) {
            pending.extend(sources.get(&Some(register)).into_iter().flatten());
        }
    }
    observed
}

fn registers(line: Line<'_>) -> impl Iterator<Item = &str> {
    line.words().filter(|word| word.starts_with('%'))
}
