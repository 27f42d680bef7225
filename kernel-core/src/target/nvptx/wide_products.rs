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

/// The registers are no longer in SSA form, so an extension is trusted only along straight code, and
/// until either of its registers is written again.
fn rewrite(function: &[Line], out: &mut String) {
    let (mut extensions, mut last_write) = (FxHashMap::default(), FxHashMap::default());
    for (at, &line) in function.iter().enumerate() {
        let mut product = None;
        if let Some(Instruction { opcode, operands }) = line.instruction() {
            match (opcode, &Vec::from_iter(operands.splitn(4, ", "))[..]) {
                ("cvt.s64.s32" | "cvt.u64.u32", &[wide, source]) if is_word(source) => {
                    let (ty, line) = (&opcode[8..], at);
                    extensions.insert(wide, Extension { ty, source, line });
                }
                ("shl.b64", &[result, wide, by])
                    if let Some(Extension { ty, source, line }) = extensions.get(wide)
                        && last_write.get(wide) == Some(line)
                        && last_write.get(source) < Some(line)
                        && let Ok(by @ ..31) = by.parse::<u32>() =>
                {
                    let factor = 1 << by;
                    product = Some(format!("\tmul.wide.{ty} \t{result}, {source}, {factor};\n"));
                }
                _ => {}
            }
        } else if line.text.contains(':') {
            extensions.clear();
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
        assert_eq!(products(&format!("{start} $L1: {shift}")), 0);
        assert_eq!(products(&format!("{start} {shift} {change}")), 1);
        assert_eq!(products(&format!("{start} {change} {shift}")), 0);
        assert_eq!(products(&format!("{start} mov.b64 %rd1, 0; {shift}")), 0);
    }
}
