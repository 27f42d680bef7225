//! The operations that the library's `Simd` is written over. `opt::simd` removes them all.
//!
//! In memory a vector is an array. On a GPU a thread is a warp, which works on a vector one *row*
//! of 32 elements at a time. A lane's element of a row is the one at `32 * row + lane`, or the
//! vector's last if there is none.

use super::{Operand, ShuffleKind, Type, WARP_SIZE};

/// The type of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Vector {
    pub element: Type,
    pub len: u32,
}

impl Vector {
    /// Its bytes in memory.
    pub fn size(self) -> u64 {
        self.element.size() * u64::from(self.len)
    }

    /// How many of its elements a lane holds.
    pub fn rows(self) -> u32 {
        self.len.div_ceil(WARP_SIZE)
    }
}

/// An operation, with its operands in brackets. Only a GPU's code has those from `Extract` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum SimdOp {
    /// Makes a kernel that reaches it explicit-SIMD. Only a constant's evaluation may run it.
    Mark,
    /// Stands in a loop over so many elements, which no pass then unrolls. A GPU ignores it.
    Lanewise(u32),
    /// `(to, from, size)`: a `Copy` of a value that holds vectors, which no pass cuts into scalars.
    Move { align: u64 },
    /// `(vector, index)`: the address of an element.
    Element(Vector),
    /// `(vector, index)`: an element.
    Extract(Vector),
    /// `(vector, index, value)`: sets an element.
    Insert(Vector),
    /// `(vector, row)`: each lane's element.
    Row(Vector),
    /// `(vector, row, value)`: sets each lane's element.
    SetRow(Vector),
    /// Starts a function that each lane runs by itself, and that returns this `Bool` last. It is
    /// false if the function has an effect or a lane would panic, and then nothing has happened.
    Speculate,
    /// The lane, as an `I64`.
    Lane,
    /// `(value, lane)`: like [`Op::Shuffle`](super::Op::Shuffle), for a value of any type.
    Shuffle(ShuffleKind),
    /// `(vote)`: like [`Op::Ballot`](super::Op::Ballot).
    Ballot,
    /// `(address)`: a racy load of each lane's own.
    Load { align: u64 },
    /// `(base, index, value, active)`: each active lane writes an element of its own.
    Store,
    /// The same, where lanes may name one element. The highest lane's value stays.
    Scatter,
    /// Makes the lanes' writes so far visible to the whole warp.
    Sync,
}

impl SimdOp {
    /// The types of its operands, with `None` for any.
    pub fn operand_types(self) -> Vec<Option<Type>> {
        let [ptr, index, bool] = [Type::Ptr, Type::I64, Type::Bool].map(Some);
        match self {
            SimdOp::Mark
            | SimdOp::Lanewise(_)
            | SimdOp::Speculate
            | SimdOp::Lane
            | SimdOp::Sync => Vec::new(),
            SimdOp::Move { .. } => vec![ptr, ptr, index],
            SimdOp::Element(_) | SimdOp::Extract(_) | SimdOp::Row(_) => vec![ptr, index],
            SimdOp::Insert(vector) | SimdOp::SetRow(vector) => {
                vec![ptr, index, Some(vector.element)]
            }
            SimdOp::Shuffle(_) => vec![None, Some(Type::I32)],
            SimdOp::Ballot => vec![bool],
            SimdOp::Load { .. } => vec![ptr],
            SimdOp::Store | SimdOp::Scatter => vec![ptr, index, None, bool],
        }
    }

    /// Whether operands of these types fit it.
    pub fn takes(self, types: &[Type]) -> bool {
        let wanted = self.operand_types();
        let fits = |(wanted, &ty): (&Option<Type>, &Type)| wanted.is_none_or(|wanted| wanted == ty);
        wanted.len() == types.len() && wanted.iter().zip(types).all(fits)
    }

    /// The type of its one result, where it and its operands decide that.
    pub fn result_type(self, args: &[Operand], type_of: impl Fn(Operand) -> Type) -> Option<Type> {
        Some(match self {
            SimdOp::Element(_) => Type::Ptr,
            SimdOp::Extract(vector) | SimdOp::Row(vector) => vector.element,
            SimdOp::Speculate => Type::Bool,
            SimdOp::Lane => Type::I64,
            SimdOp::Shuffle(_) => type_of(*args.first()?),
            SimdOp::Ballot => Type::I32,
            _ => return None,
        })
    }
}
