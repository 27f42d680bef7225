//! How the host passes a kernel's parameters.

use crate::stored::Stored;

/// How a parameter is passed. This depends on its type as written, with aliases unresolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// A plain value, which is copied.
    Value,
    /// `&[T]`.
    Slice,
    /// `&mut T`.
    Element,
    /// `Option<&mut T>`.
    OptionalElement,
    /// `Chunk<T>`.
    Chunk,
    /// `Strided<T>`.
    Strided,
    /// `&[Slot<T>]`.
    Slots,
    /// `&mut [T]`.
    SliceMut,
    /// `*const T`.
    ConstPointer,
    /// `*mut T`.
    MutPointer,
}

/// Where a parameter goes in the parameter block.
#[derive(Clone, Debug, Stored)]
pub enum Param {
    /// A value, written from `offset`. `parts` has the distance from there to each of its fields, and
    /// the field's path, such as `.sizes[1]`.
    #[allow(missing_docs)]
    Value {
        offset: u64,
        packing: Packing,
        parts: Vec<(u64, String)>,
    },
    /// Two `u64`s from `offset`: the address, and the length in elements. For a `Chunk` the length
    /// is the number of elements that each thread has.
    #[allow(missing_docs)]
    Buffer { offset: u64, element: Shape },
}

/// The size and alignment that the compiler gave a type, for rustc to confirm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Stored)]
#[allow(missing_docs)]
pub struct Shape {
    pub size: u64,
    pub align: u64,
}

/// How the host writes a value. Offsets count from the value's start.
#[derive(Clone, Debug, Stored)]
pub enum Packing {
    /// Its layout is fixed, so its bytes are copied, padding and all.
    Bytes(Shape),
    /// Each field, by name or number, at its offset.
    Fields(Vec<(String, u64, Packing)>),
    /// Each element of an array, `stride` bytes apart.
    #[allow(missing_docs)]
    Elements { stride: u64, element: Box<Packing> },
    /// An `Option`.
    Option {
        /// The offset and bytes that mark `None`.
        none: (u64, Vec<u8>),
        /// The offset and bytes, maybe none, that mark `Some`.
        some: (u64, Vec<u8>),
        /// The offset and packing of what `Some` holds.
        payload: (u64, Box<Packing>),
    },
}
