//! Reads the PTX that LLVM writes, which has one statement on a line.

/// A line with its line break.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Whether it is inline PTX, which may have any form.
    pub is_inline: bool,
}

pub struct Instruction<'a> {
    pub opcode: &'a str,
    pub operands: &'a str,
}

impl<'a> Line<'a> {
    /// Its parts, if LLVM wrote a statement there.
    pub fn instruction(self) -> Option<Instruction<'a>> {
        let (statement, _) = self.text.split_once(';').filter(|_| !self.is_inline)?;
        let (opcode, operands) = statement.trim().split_once(char::is_whitespace)?;
        let operands = operands.trim_start();
        Some(Instruction { opcode, operands })
    }

    /// Its registers, symbols and other words.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || "%_$".contains(c);
        (self.text.split(move |c| !is_in_word(c))).filter(|word| !word.is_empty())
    }
}

/// All of a module's lines, cut after each function.
pub fn functions(module: &str) -> Vec<Vec<Line<'_>>> {
    let mut is_inline = false;
    let lines = module.split_inclusive('\n').map(|text| {
        match text.trim() {
            "// begin inline asm" => is_inline = true,
            "// end inline asm" => is_inline = false,
            _ => {}
        }
        Line { text, is_inline }
    });
    let ends_function = |line: &Line| !line.is_inline && line.text.starts_with('}');
    (Vec::from_iter(lines).split_inclusive(ends_function))
        .map(<[Line]>::to_vec)
        .collect()
}
