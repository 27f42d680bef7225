//! Takes an instruction's modifiers and operands, one by one.

use anyhow::{Context, Result, bail, ensure};

use super::integer::split;
use crate::listing::{Instruction, Listing};
use crate::memory::{Memory, constant_address};
use crate::registers::{Modifier, Register, SIGN_BIT, Source, WARP_SIZE};

pub struct Reader<'a> {
    /// Without the `U` of the uniform datapath's opcodes, which differ only in their registers.
    pub opcode: &'a str,
    modifiers: Vec<&'a str>,
    operands: &'a [&'a str],
    listing: &'a Listing<'a>,
    constants: &'a Memory,
}

impl<'a> Reader<'a> {
    pub fn new(instruction: &'a Instruction, listing: &'a Listing, constants: &'a Memory) -> Self {
        Reader {
            opcode: instruction.opcode.trim_start_matches('U'),
            modifiers: instruction.modifiers.clone(),
            operands: &instruction.operands,
            listing,
            constants,
        }
    }

    /// Refuses whatever was not taken.
    pub fn finish(self) -> Result<()> {
        match (self.modifiers.first(), self.operands.first()) {
            (Some(modifier), _) => bail!("unknown modifier `.{modifier}`"),
            (_, Some(operand)) => bail!("unexpected operand `{operand}`"),
            _ => Ok(()),
        }
    }

    /// Takes a modifier, if it is there.
    pub fn has(&mut self, modifier: &str) -> bool {
        let position = self.modifiers.iter().position(|&other| other == modifier);
        position.map(|at| self.modifiers.remove(at)).is_some()
    }

    /// Takes a modifier without which the instruction means something unknown.
    pub fn require(&mut self, modifier: &str) -> Result<()> {
        ensure!(self.has(modifier), "known only with `.{modifier}`");
        Ok(())
    }

    /// Takes modifiers that change no result here.
    pub fn ignore(&mut self, modifiers: &[&str]) {
        self.modifiers.retain(|other| !modifiers.contains(other));
    }

    /// Takes the first modifier that is one of some alternatives, for its meaning.
    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        let choice = |modifier: &&str| choices.iter().find(|(name, _)| name == modifier);
        let found = self.modifiers.iter().find_map(choice);
        let &(modifier, meaning) = found.context("no known modifier says what it does")?;
        self.has(modifier);
        Ok(meaning)
    }

    pub fn operand(&mut self) -> Result<&'a str> {
        let first = self.operands.split_off_first();
        first.copied().context("an operand is missing")
    }

    pub fn register(&mut self) -> Result<Register> {
        let text = self.operand()?;
        Register::parse(text).with_context(|| format!("`{text}` is not a register"))
    }

    fn is_at_predicate(&self) -> bool {
        let next = self.operands.first();
        next.and_then(|text| Register::parse(text.trim_start_matches('!')))
            .is_some_and(Register::is_predicate)
    }

    /// A predicate to write, which nvdisasm leaves out if it is `PT`.
    pub fn optional_dest(&mut self) -> Result<Register> {
        match self.is_at_predicate() {
            true => self.register(),
            false => Ok(Register::True),
        }
    }

    /// A predicate to read, which nvdisasm leaves out if it is always `default`.
    pub fn optional_predicate(&mut self, default: bool) -> Result<Source> {
        match self.is_at_predicate() {
            true => self.source(),
            false => Ok(Source::Immediate(default.into())),
        }
    }

    pub fn source(&mut self) -> Result<Source> {
        let text = self.operand()?;
        self.parse_source(text)
    }

    pub fn sources<const N: usize>(&mut self) -> Result<[Source; N]> {
        let mut sources = [Source::Immediate(0); N];
        for source in &mut sources {
            *source = self.source()?;
        }
        Ok(sources)
    }

    /// The low and high words of a 64-bit operand.
    pub fn wide_source(&mut self) -> Result<[Source; 2]> {
        let low = self.register()?;
        Ok([low, low.word(1)].map(|word| Source::Register(word, Modifier::None)))
    }

    /// The low and high words of a double, whose sign and magnitude modifiers apply to the high one.
    pub fn double_source(&mut self) -> Result<[Source; 2]> {
        let text = self.operand()?;
        if let Ok(value) = text.parse::<f64>() {
            return Ok(split(value.to_bits()).map(Source::Immediate));
        }
        let Source::Register(low, modifier) = self.parse_source(text)? else {
            bail!("unknown double `{text}`");
        };
        Ok([
            Source::Register(low, Modifier::None),
            Source::Register(low.word(1), modifier),
        ])
    }

    pub fn immediate(&mut self) -> Result<u32> {
        match self.source()? {
            Source::Immediate(value) => Ok(value),
            _ => bail!("an operand is not a constant"),
        }
    }

    /// The index of the instruction that a label names.
    pub fn target(&mut self) -> Result<usize> {
        let text = self.operand()?;
        (self.listing.target(text)).with_context(|| format!("unknown label {text}"))
    }

    pub fn parse_source(&self, text: &str) -> Result<Source> {
        if let Some(source) = literal(text).map(Source::Immediate).or(special(text)) {
            return Ok(source);
        }
        let is_float = self.opcode.starts_with(['F', 'D', 'H']) || self.opcode == "MUFU";
        let name = text.trim_start_matches(['-', '|', '~', '!']);
        let modifier = match &text[..text.len() - name.len()] {
            "" => Modifier::None,
            "!" => Modifier::Not,
            "~" => Modifier::Complement,
            "-" if is_float => Modifier::FlipSign,
            "-" => Modifier::Negate,
            "|" => Modifier::ClearSign,
            "-|" => Modifier::SetSign,
            _ => bail!("unknown operand `{text}`"),
        };
        let name = name.trim_end_matches('|');
        if let Some(address) = constant(name) {
            let value = self.constants.read(address)?;
            return Ok(Source::Immediate(modifier.apply([value; WARP_SIZE])[0]));
        }
        let register = Register::parse(name);
        let register = register.with_context(|| format!("unknown operand `{text}`"))?;
        Ok(Source::Register(register, modifier))
    }
}

/// The address of an operand such as `c[0x0][0x210]`.
fn constant(text: &str) -> Option<u64> {
    let (prefix, offset) = text.strip_suffix(']')?.rsplit_once('[')?;
    Some(constant_address(constant_bank(prefix)?, literal(offset)?))
}

/// The number in a prefix such as `c[0x3]`.
pub fn constant_bank(prefix: &str) -> Option<u32> {
    literal(prefix.strip_prefix("c[")?.strip_suffix(']')?)
}

/// The bits of a number. nvdisasm prints integers in hexadecimal and floats in decimal.
pub fn literal(text: &str) -> Option<u32> {
    let is_negative = text.starts_with('-');
    let magnitude = text.trim_start_matches(['-', '+']);
    if let Some(digits) = magnitude.strip_prefix("0x") {
        let value = u32::from_str_radix(digits, 16).ok()?;
        return Some(if is_negative {
            value.wrapping_neg()
        } else {
            value
        });
    }
    let value = match magnitude {
        "QNAN" => f32::NAN,
        _ => magnitude.parse().ok()?,
    };
    Some(value.to_bits() | if is_negative { SIGN_BIT } else { 0 })
}

fn special(text: &str) -> Option<Source> {
    let axis = |name| ["X", "Y", "Z"].iter().position(|&axis| axis == name);
    match text.split_once('.').unwrap_or((text, "")) {
        ("SR_TID", name) => axis(name).map(Source::ThreadIndex),
        ("SR_CTAID", name) => axis(name).map(Source::BlockIndex),
        ("SR_LANEID", "") => Some(Source::Lane),
        ("SR_LTMASK", "") => Some(Source::LowerLanes),
        // The block's rank in its cluster, which has only the one.
        ("SR_CgaCtaId", "") => Some(Source::Immediate(0)),
        _ => None,
    }
}
