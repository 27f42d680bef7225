//! Joins the extension and the scaling of a 32-bit index into one `mul.wide`.
//!
//! ptxas makes one instruction of a `mul.wide` and the addition of a base, but three if the product
//! is written as an extension and a shift. LLVM selects `mul.wide` only within a block, and first
//! moves an extension up to its load, which may be above the index's check. So this works on the
//! finished PTX, and leaves the extension for ptxas to delete:
//!
//! ```text
//! cvt.s64.s32 %rd4, %r20;             cvt.s64.s32 %rd4, %r20;
//! shl.b64 %rd22, %rd4, 2;       =>    mul.wide.s32 %rd22, %r20, 4;
//! ```

use rustc_hash::FxHashMap;

use super::text::{self, Instruction, Line};

/// A module's text, with `mul.wide` wherever an extended register is shifted by a constant.
pub fn select(module: &str) -> String {
    let mut out = String::with_capacity(module.len());
    // Each function numbers its registers anew.
    for function in text::functions(module) {
        rewrite(&function, &mut out);
    }
    out
}

/// A `cvt` from 32 to 64 bits.
struct Extension<'a> {
    /// `s32` or `u32`.
    ty: &'a str,
    source: &'a str,
    line: usize,
}

fn rewrite(function: &[Line], out: &mut String) {
    let mut writes = FxHashMap::<&str, usize>::default();
    for register in function.iter().flat_map(|&line| written(line)) {
        *writes.entry(register).or_default() += 1;
    }
    let (mut extensions, mut last_write) = (FxHashMap::default(), FxHashMap::default());
    let mut last_label = 0;
    for (at, &line) in function.iter().enumerate() {
        // A register that is written once is an SSA value, so it cannot change between the
        // extension and a use of that. Any other must keep its value along straight code.
        let is_current = |it: &&Extension| {
            writes.get(it.source) == Some(&1)
                || last_label < it.line && last_write.get(it.source) < Some(&it.line)
        };
        let mut product = None;
        if let Some(Instruction { opcode, operands }) = line.instruction() {
            match (opcode, &Vec::from_iter(operands.split(", "))[..]) {
                ("cvt.s64.s32" | "cvt.u64.u32", &[wide, source])
                    if writes.get(wide) == Some(&1) && is_word(source) =>
                {
                    let (ty, line) = (&opcode[8..], at);
                    extensions.insert(wide, Extension { ty, source, line });
                }
                ("shl.b64", &[result, wide, by])
                    if let Some(Extension { ty, source, .. }) =
                        extensions.get(wide).filter(is_current)
                        && let Ok(by @ ..31) = by.parse::<u32>() =>
                {
                    let factor = 1 << by;
                    product = Some(format!("\tmul.wide.{ty} \t{result}, {source}, {factor};\n"));
                }
                _ => {}
            }
        } else if line.text.contains(':') {
            last_label = at;
        }
        last_write.extend(written(line).map(|register| (register, at)));
        out.push_str(product.as_deref().unwrap_or(line.text));
    }
}

/// Whether it is one of LLVM's 32-bit registers. A `cvt` may also read the low half of a wider one.
fn is_word(register: &str) -> bool {
    register.starts_with("%r") && register[2..].starts_with(|c: char| c.is_ascii_digit())
}

/// The registers that a line may write.
fn written(line: Line<'_>) -> impl Iterator<Item = &str> {
    let text = match line.instruction() {
        Some(Instruction { operands, .. }) if operands.starts_with('[') => "",
        Some(Instruction { opcode, operands })
            if !opcode.starts_with('@') && !operands.starts_with('{') =>
        {
            operands.split(',').next().unwrap_or_default()
        }
        _ => line.text,
    };
    (Line { text, ..line }.words()).filter(|word| word.starts_with('%'))
}

#[cfg(test)]
mod tests {
    use super::select;

    fn products(statements: &str) -> usize {
        let lines = statements.split_inclusive(&[';', ':']).map(str::trim);
        select(&Vec::from_iter(lines).join("\n"))
            .matches("mul.wide")
            .count()
    }

    #[test]
    fn a_shift_uses_the_source_only_while_that_is_unchanged() {
        let (start, shift) = (
            "mov.b32 %r1, 0; cvt.s64.s32 %rd1, %r1;",
            "shl.b64 %rd2, %rd1, 2;",
        );
        let change = "add.s32 %r1, %r1, 1;";
        assert_eq!(products(&format!("{start} $L1: {shift}")), 1);
        assert_eq!(products(&format!("{start} {shift} {change}")), 1);
        assert_eq!(products(&format!("{start} {change} {shift}")), 0);
        assert_eq!(
            products(&format!("{start} $L1: {shift} {change} bra $L1;")),
            0
        );
        assert_eq!(products(&format!("{start} mov.b64 %rd1, 0; {shift}")), 0);
    }
}
