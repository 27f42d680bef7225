//! The meaning of each instruction.
//!
//! Each family of opcodes has a `decode`, which gives `None` for the opcodes of other families. It
//! takes the modifiers and operands that it understands from a [`Reader`], and any that are left
//! over make the instruction unknown.

mod access;
mod collective;
mod control;
mod convert;
mod double;
mod float;
mod integer;
mod reader;

use std::array;

use anyhow::{Result, bail};

pub use self::control::Control;
use self::reader::Reader;
pub use self::reader::literal;
use crate::listing::{Instruction, Listing};
use crate::memory::{Memory, Stacks};
use crate::registers::{Mask, Register, Registers, Row, Source, WARP_SIZE};

/// Each instruction's text and meaning. An unknown one is an error only if it is reached.
pub type Program<'a> = Vec<(&'a str, Result<Decoded>)>;

pub struct Decoded {
    pub predicate: Source,
    pub operation: Operation,
}

pub enum Operation {
    Control(Control),
    Data(Effect),
}

/// What an instruction does to registers and memory.
pub type Effect = Box<dyn Fn(&mut Machine) -> Result<()>>;

/// All that an [`Effect`] can reach.
pub struct Machine<'a> {
    /// The lanes whose predicate holds. There is at least one.
    pub active: Mask,
    pub registers: &'a mut Registers,
    pub stacks: &'a mut Stacks,
    pub constants: &'a Memory,
    pub global: &'a mut Memory,
    pub shared: &'a mut Memory,
}

impl Machine<'_> {
    fn set(&mut self, register: Register, values: Row) {
        self.registers.set(register, self.active, values);
    }
}

pub fn program<'a>(listing: &Listing<'a>, constants: &Memory) -> Program<'a> {
    let decode = |instruction: &Instruction| {
        let mut reader = Reader::new(instruction, listing, constants);
        let decoded = Decoded {
            predicate: reader.parse_source(instruction.predicate)?,
            operation: operation(&mut reader)?,
        };
        reader.finish().map(|()| decoded)
    };
    (listing.instructions.iter())
        .map(|instruction| (instruction.text, decode(instruction)))
        .collect()
}

fn operation(reader: &mut Reader) -> Result<Operation> {
    if let Some(control) = control::decode(reader)? {
        return Ok(Operation::Control(control));
    }
    let families = [
        integer::decode,
        float::decode,
        double::decode,
        convert::decode,
        access::decode,
        collective::decode,
    ];
    for decode in families {
        if let Some(effect) = decode(reader)? {
            return Ok(Operation::Data(effect));
        }
    }
    bail!("unknown opcode `{}`", reader.opcode)
}

/// An instruction in which each lane computes its destinations from its own sources.
fn lanewise<const D: usize, const S: usize>(
    dests: [Register; D],
    sources: [Source; S],
    compute: impl Fn([u32; S]) -> [u32; D] + 'static,
) -> Effect {
    Box::new(move |machine| {
        let sources = sources.map(|source| machine.registers.read(source));
        let mut results = [[0; WARP_SIZE]; D];
        for lane in 0..WARP_SIZE {
            let values = compute(array::from_fn(|source| sources[source][lane]));
            for (row, value) in results.iter_mut().zip(values) {
                row[lane] = value;
            }
        }
        for (dest, row) in dests.into_iter().zip(results) {
            machine.set(dest, row);
        }
        Ok(())
    })
}

/// As above, for the usual form: a destination, then `S` sources.
fn simple<const S: usize>(
    reader: &mut Reader,
    compute: impl Fn([u32; S]) -> u32 + 'static,
) -> Result<Effect> {
    let (dest, sources) = (reader.register()?, reader.sources()?);
    Ok(lanewise([dest], sources, move |values| [compute(values)]))
}
