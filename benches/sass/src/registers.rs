//! A warp's registers, and the operands that read them.

use std::array;

pub const WARP_SIZE: usize = 32;
pub const SIGN_BIT: u32 = 1 << 31;

/// A value for each lane.
pub type Row = [u32; WARP_SIZE];

/// A bit for each lane.
pub type Mask = u32;

pub fn lanes(mask: Mask) -> impl Iterator<Item = usize> {
    (0..WARP_SIZE).filter(move |lane| mask >> lane & 1 == 1)
}

/// The lanes whose value is not zero.
pub fn ballot(row: Row) -> Mask {
    (0..WARP_SIZE).fold(0, |mask, lane| mask | Mask::from(row[lane] != 0) << lane)
}

/// Every index within `extents`, with x changing fastest.
pub fn indices(extents: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    let [x, y, z] = extents;
    (0..x * y * z).map(move |flat| [flat % x, flat / x % y, flat / x / y])
}

/// Something that an instruction can write. A predicate holds 0 or 1.
#[derive(Clone, Copy, PartialEq)]
pub enum Register {
    General(u8),
    Predicate(u8),
    /// One value for the whole warp.
    Uniform(u8),
    UniformPredicate(u8),
    /// `RZ` or `URZ`, which ignores writes.
    Zero,
    /// `PT` or `UPT`, which ignores writes.
    True,
}

impl Register {
    pub fn parse(text: &str) -> Option<Register> {
        let numbered = |prefix, count| {
            let number = text.strip_prefix(prefix)?.parse().ok();
            number.filter(|&number| number < count)
        };
        match text {
            "RZ" | "URZ" | "SRZ" => Some(Register::Zero),
            "PT" | "UPT" => Some(Register::True),
            _ => (numbered("R", 255).map(Register::General))
                .or(numbered("P", 7).map(Register::Predicate))
                .or(numbered("UR", 63).map(Register::Uniform))
                .or(numbered("UP", 7).map(Register::UniformPredicate)),
        }
    }

    pub fn is_predicate(self) -> bool {
        use Register::*;
        matches!(self, Predicate(_) | UniformPredicate(_) | True)
    }

    /// A later word of the wide value that starts here.
    pub fn word(self, index: usize) -> Register {
        match self {
            Register::General(number) => Register::General(number + index as u8),
            Register::Uniform(number) => Register::Uniform(number + index as u8),
            other => other,
        }
    }
}

/// An operand that is read.
#[derive(Clone, Copy)]
pub enum Source {
    Register(Register, Modifier),
    Immediate(u32),
    /// `SR_TID`, along an axis.
    ThreadIndex(usize),
    /// `SR_CTAID`, along an axis.
    BlockIndex(usize),
    Lane,
    /// The mask of the lanes below this one.
    LowerLanes,
}

/// What is done to an operand as it is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Modifier {
    None,
    /// `!P0`
    Not,
    /// `~R0`
    Complement,
    /// `-R0`, of an integer.
    Negate,
    /// `-R0`, of a float.
    FlipSign,
    /// `|R0|`
    ClearSign,
    /// `-|R0|`
    SetSign,
}

impl Modifier {
    pub fn apply(self, row: Row) -> Row {
        match self {
            Modifier::None => row,
            Modifier::Not => row.map(|value| value ^ 1),
            Modifier::Complement => row.map(|value| !value),
            Modifier::Negate => row.map(u32::wrapping_neg),
            Modifier::FlipSign => row.map(|value| value ^ SIGN_BIT),
            Modifier::ClearSign => row.map(|value| value & !SIGN_BIT),
            Modifier::SetSign => row.map(|value| value | SIGN_BIT),
        }
    }
}

pub struct Registers {
    general: Vec<Row>,
    predicates: [Row; 7],
    uniform: [u32; 63],
    uniform_predicates: [u32; 7],
    thread_index: [Row; 3],
    block_index: [u32; 3],
}

impl Registers {
    /// The initial registers of the warp that has these threads.
    pub fn new(threads: &[[u32; 3]], block_index: [u32; 3]) -> Registers {
        let along = |axis: usize| array::from_fn(|lane| threads.get(lane).map_or(0, |id| id[axis]));
        // The registers do not start as zero, so that a missing write shows in the results.
        let unwritten = u32::MAX;
        Registers {
            general: vec![[unwritten; WARP_SIZE]; 255],
            predicates: Default::default(),
            uniform: [unwritten; _],
            uniform_predicates: Default::default(),
            thread_index: array::from_fn(along),
            block_index,
        }
    }

    pub fn get(&self, register: Register) -> Row {
        match register {
            Register::General(number) => self.general[usize::from(number)],
            Register::Predicate(number) => self.predicates[usize::from(number)],
            Register::Uniform(number) => [self.uniform[usize::from(number)]; _],
            Register::UniformPredicate(number) => [self.uniform_predicates[usize::from(number)]; _],
            Register::Zero => [0; _],
            Register::True => [1; _],
        }
    }

    pub fn read(&self, source: Source) -> Row {
        match source {
            Source::Register(register, modifier) => modifier.apply(self.get(register)),
            Source::Immediate(value) => [value; _],
            Source::ThreadIndex(axis) => self.thread_index[axis],
            Source::BlockIndex(axis) => [self.block_index[axis]; _],
            Source::Lane => array::from_fn(|lane| lane as u32),
            Source::LowerLanes => array::from_fn(|lane| (1 << lane) - 1),
        }
    }

    /// Writes the `active` lanes, of which there must be one. A uniform register takes the first.
    pub fn set(&mut self, register: Register, active: Mask, values: Row) {
        let merge = |row: &mut Row| lanes(active).for_each(|lane| row[lane] = values[lane]);
        let first = values[active.trailing_zeros() as usize];
        match register {
            Register::General(number) => merge(&mut self.general[usize::from(number)]),
            Register::Predicate(number) => merge(&mut self.predicates[usize::from(number)]),
            Register::Uniform(number) => self.uniform[usize::from(number)] = first,
            Register::UniformPredicate(number) => {
                self.uniform_predicates[usize::from(number)] = first;
            }
            Register::Zero | Register::True => {}
        }
    }
}
