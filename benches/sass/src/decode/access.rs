//! Loads, stores and atomics.

use std::array;

use anyhow::{Context, Result, bail};

use super::float::add_flushing;
use super::integer::{CONNECTIVES, Connective, join};
use super::reader::{constant_bank, literal};
use super::{Effect, Machine, Reader};
use crate::memory::{Memory, constant_address};
use crate::registers::{Register, Registers, Source, WARP_SIZE, lanes};

/// Modifiers for caching and ordering, which do not matter where each access is done at once.
const HINTS: &[&str] = &[
    "E", "CONSTANT", "STRONG", "SM", "GPU", "SYS", "BYPASS", "LTC128B", "LU",
];

pub fn decode(reader: &mut Reader) -> Result<Option<Effect>> {
    let decode = match reader.opcode {
        "LDG" | "LDS" | "LDL" | "LDC" => load,
        "STG" | "STS" | "STL" => store,
        "ATOMG" | "ATOMS" | "REDG" => atomic,
        "LDGSTS" => copy,
        // These wait for copies, which are already done.
        "DEPBAR" | "LDGDEPBAR" | "NOP" => nothing,
        // A hint to the scheduler.
        "YIELD" => nothing,
        _ => return Ok(None),
    };
    reader.ignore(HINTS);
    decode(reader).map(Some)
}

#[derive(Clone, Copy, PartialEq)]
enum Space {
    Global,
    Shared,
    Local,
    Constant,
}

impl Space {
    fn of(reader: &Reader) -> Space {
        match reader.opcode.chars().last() {
            Some('G') => Space::Global,
            Some('L') => Space::Local,
            Some('C') => Space::Constant,
            _ => Space::Shared,
        }
    }

    fn writable<'a>(self, machine: &'a mut Machine, lane: usize) -> &'a mut Memory {
        match self {
            Space::Global => machine.global,
            Space::Local => machine.stacks.of(lane),
            _ => machine.shared,
        }
    }
}

/// An operand such as `[R3+UR5+0x40]`, `desc[UR4][R2.64+0x10]` or `c[0x0][R2+0x210]`.
pub struct Address {
    space: Space,
    /// The start of a constant bank, or zero.
    base: u64,
    registers: Vec<Register>,
    offset: i32,
}

impl Address {
    pub fn shared(reader: &mut Reader) -> Result<Address> {
        Address::parse(reader, Space::Shared)
    }

    fn parse(reader: &mut Reader, space: Space) -> Result<Address> {
        let text = reader.operand()?;
        let unknown = || format!("unknown address `{text}`");
        let (prefix, terms) = text.rsplit_once('[').with_context(unknown)?;
        let base = match space {
            Space::Constant => constant_address(constant_bank(prefix).with_context(unknown)?, 0),
            _ => 0,
        };
        let (mut registers, mut offset) = (Vec::new(), 0);
        for term in terms.trim_end_matches(']').split('+') {
            match (Register::parse(term.trim_end_matches(".64")), literal(term)) {
                (Some(register), _) => registers.push(register),
                (_, Some(number)) => offset = number as i32,
                _ => bail!(unknown()),
            }
        }
        Ok(Address {
            space,
            base,
            registers,
            offset,
        })
    }

    /// The address in each lane. Only global addresses have 64 bits.
    pub fn resolve(&self, registers: &Registers) -> [u64; WARP_SIZE] {
        let mut sums = [self.offset as u64; WARP_SIZE];
        for &register in &self.registers {
            let (low, high) = match self.space {
                Space::Global => (registers.get(register), registers.get(register.word(1))),
                _ => (registers.get(register), [0; _]),
            };
            sums = array::from_fn(|lane| sums[lane].wrapping_add(join(low[lane], high[lane])));
        }
        match self.space {
            Space::Global => sums,
            _ => sums.map(|sum| self.base | sum & u64::from(u32::MAX)),
        }
    }
}

/// The bytes that each lane accesses.
fn width(reader: &mut Reader) -> usize {
    let widths = [("U8", 1), ("U16", 2), ("64", 8), ("128", 16)];
    reader.choice(&widths).unwrap_or(4)
}

fn load(reader: &mut Reader) -> Result<Effect> {
    let (space, width) = (Space::of(reader), width(reader));
    let (dest, address) = (reader.register()?, Address::parse(reader, space)?);
    Ok(Box::new(move |machine| {
        let addresses = address.resolve(machine.registers);
        let mut loaded = [[[0; 4]; 4]; WARP_SIZE];
        for lane in lanes(machine.active) {
            let memory = match space {
                Space::Constant => machine.constants,
                _ => space.writable(machine, lane),
            };
            let bytes = memory.bytes(addresses[lane], width)?;
            loaded[lane].as_flattened_mut()[..width].copy_from_slice(bytes);
        }
        for word in 0..width.div_ceil(4) {
            let row = loaded.map(|words| u32::from_le_bytes(words[word]));
            machine.set(dest.word(word), row);
        }
        Ok(())
    }))
}

fn store(reader: &mut Reader) -> Result<Effect> {
    let (space, width) = (Space::of(reader), width(reader));
    let (address, source) = (Address::parse(reader, space)?, reader.register()?);
    Ok(Box::new(move |machine| {
        let addresses = address.resolve(machine.registers);
        for word in 0..width.div_ceil(4) {
            let row = machine.registers.get(source.word(word));
            for lane in lanes(machine.active) {
                let bytes = &row[lane].to_le_bytes()[..width.min(4)];
                let address = addresses[lane] + 4 * word as u64;
                space.writable(machine, lane).write(address, bytes)?;
            }
        }
        Ok(())
    }))
}

/// Atomics on 32 bits, lane by lane. A reduction is one that does not return the old value.
fn atomic(reader: &mut Reader) -> Result<Effect> {
    let space = Space::of(reader);
    reader.optional_dest()?;
    let dest = match reader.opcode {
        "REDG" => Register::Zero,
        _ => reader.register()?,
    };
    let address = Address::parse(reader, space)?;
    let expected = reader.has("CAS").then(|| reader.source()).transpose()?;
    let (update, operand): (Connective, _) = if reader.has("POPC") {
        reader.require("INC")?;
        reader.require("32")?;
        (u32::wrapping_add, Source::Immediate(1))
    } else if reader.has("F32") {
        for modifier in ["ADD", "FTZ", "RN"] {
            reader.require(modifier)?;
        }
        (add_flushing, reader.source()?)
    } else if expected.is_some() || reader.has("EXCH") {
        (|_, new| new, reader.source()?)
    } else {
        let arithmetic: [(_, Connective); _] = [
            ("ADD", u32::wrapping_add),
            ("MIN", u32::min),
            ("MAX", u32::max),
        ];
        let update = reader.choice(&[arithmetic, CONNECTIVES].concat())?;
        (update, reader.source()?)
    };
    Ok(Box::new(move |machine| {
        let addresses = address.resolve(machine.registers);
        let operands = machine.registers.read(operand);
        let expected = expected.map(|source| machine.registers.read(source));
        let mut old = [0; WARP_SIZE];
        for lane in lanes(machine.active) {
            let memory = space.writable(machine, lane);
            old[lane] = memory.read(addresses[lane])?;
            if expected.is_none_or(|row| row[lane] == old[lane]) {
                let new = update(old[lane], operands[lane]);
                memory.write(addresses[lane], &new.to_le_bytes())?;
            }
        }
        machine.set(dest, old);
        Ok(())
    }))
}

/// `LDGSTS shared, global, [p]` copies, or writes zeros where `p` is false.
fn copy(reader: &mut Reader) -> Result<Effect> {
    let width = width(reader);
    let to = Address::shared(reader)?;
    let from = Address::parse(reader, Space::Global)?;
    let reads = reader.optional_predicate(true)?;
    Ok(Box::new(move |machine| {
        let [to, from] = [&to, &from].map(|address| address.resolve(machine.registers));
        let reads = machine.registers.read(reads);
        for lane in lanes(machine.active) {
            let bytes = match reads[lane] {
                0 => &[0; 16][..width],
                _ => machine.global.bytes(from[lane], width)?,
            };
            machine.shared.write(to[lane], bytes)?;
        }
        Ok(())
    }))
}

fn nothing(reader: &mut Reader) -> Result<Effect> {
    reader.ignore(&["LE"]);
    while reader.operand().is_ok() {}
    Ok(Box::new(|_| Ok(())))
}
