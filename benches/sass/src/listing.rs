//! Parses the text that nvdisasm prints.

/// The instructions and labels of a kernel and its subroutines.
pub struct Listing<'a> {
    /// In the order of their addresses, with the padding after the last.
    pub instructions: Vec<Instruction<'a>>,
    /// Each label, with the index of the instruction that follows it.
    pub labels: Vec<(&'a str, usize)>,
    /// The name and the lines of each section that is not code.
    sections: Vec<(&'a str, Vec<&'a str>)>,
}

/// One line of code, such as `@!P0 IADD3.X R3, R6, UR7, RZ, P0, !PT`.
pub struct Instruction<'a> {
    /// The whole line.
    pub text: &'a str,
    /// What follows the `@`, or `PT`, which is always true.
    pub predicate: &'a str,
    /// The opcode, without its modifiers.
    pub opcode: &'a str,
    /// What follows each dot after the opcode.
    pub modifiers: Vec<&'a str>,
    /// Destinations come first.
    pub operands: Vec<&'a str>,
}

impl<'a> Listing<'a> {
    /// Skips the directives and comments in the code. Text before any section is taken as code.
    pub fn parse(text: &'a str) -> Listing<'a> {
        let (mut instructions, mut labels) = (Vec::new(), Vec::new());
        let (mut sections, mut is_code) = (Vec::new(), true);
        for line in text.lines().map(str::trim) {
            if let Some(header) = line
                .strip_prefix(".section")
                .filter(|rest| rest.starts_with('\t'))
            {
                let name = header.trim().split(',').next().unwrap_or_default();
                is_code = name.starts_with(".text");
                sections.extend((!is_code).then_some((name, Vec::new())));
            } else if line.starts_with("//") {
                continue;
            } else if let Some((_, lines)) = sections.last_mut().filter(|_| !is_code) {
                lines.push(line);
            } else if let Some(label) = line.strip_suffix(':') {
                labels.push((label, instructions.len()));
            } else if let Some(line) = line.strip_suffix(';') {
                let text = line.split_once("*/").map_or(line, |(_address, text)| text);
                instructions.push(Instruction::parse(text.trim()));
            }
        }
        Listing {
            instructions,
            labels,
            sections,
        }
    }

    /// The lines of a section that is not code. There are none if it is absent.
    pub(crate) fn section(&self, name: &str) -> &[&'a str] {
        let found = self.sections.iter().find(|(other, _)| *other == name);
        found.map_or(&[], |(_, lines)| lines)
    }

    /// The index of the instruction that an operand such as `` `(.L_x_3) `` names.
    pub fn target(&self, operand: &str) -> Option<usize> {
        let name = operand.strip_prefix("`(")?.strip_suffix(')')?;
        let found = self.labels.iter().find(|(label, _)| *label == name);
        found.map(|&(_, index)| index)
    }
}

impl Instruction<'_> {
    fn parse(text: &str) -> Instruction<'_> {
        let mut words = text.split([' ', ',']).filter(|word| !word.is_empty());
        let predicate = match text.starts_with('@') {
            true => words.next().map_or("", |word| &word[1..]),
            false => "PT",
        };
        let mut mnemonic = words.next().unwrap_or_default().split('.');
        Instruction {
            text,
            predicate,
            opcode: mnemonic.next().unwrap_or_default(),
            modifiers: mnemonic.collect(),
            // `.reuse` is a hint to the operand cache.
            operands: words.map(|word| word.trim_end_matches(".reuse")).collect(),
        }
    }
}
