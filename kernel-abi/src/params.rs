//! The parameter block, which carries a launch's arguments.

use std::mem::offset_of;

/// The start of the parameter block.
///
/// The kernel's parameters follow it, each at the next offset that suits its alignment. A PTX
/// entry declares the header as five `u64`s and then the parameters one by one. CPU code takes
/// the address of the block.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    /// The address of the launch's panic record.
    pub panic_record: u64,
    /// On a GPU, the stack that recursion may take beyond [`Stack::fixed`](crate::Stack::fixed).
    pub recursion_bytes: u32,
    /// Zero unless the grid is *folded*, because it has more blocks along y than a GPU allows.
    ///
    /// Such a grid is cut along y into `2^fold_bits` bands, and the low `fold_bits` bits of a
    /// block's z say which band it is in. Only code with no guard, no fixed block size, no barrier
    /// and no warp operation is launched on a folded grid.
    pub fold_bits: u32,
    /// The exact number of threads along x, y and z. Threads past these do not run the body.
    ///
    /// Where a count is 1, the grid has one block along that axis, and the block has one thread
    /// unless its size is fixed. A kernel with barriers or warp operations is launched only in
    /// whole blocks.
    pub thread_counts: [u64; 3],
}

impl Header {
    /// The header as it lies in the parameter block.
    pub fn to_bytes(self) -> [u8; HEADER_BYTES as usize] {
        // SAFETY: the fields are integers with no padding between them.
        unsafe { std::mem::transmute(self) }
    }
}

/// The size of the header.
pub const HEADER_BYTES: u64 = size_of::<Header>() as u64;
/// The offset of [`Header::thread_counts`].
pub const THREAD_COUNTS_OFFSET: u16 = offset_of!(Header, thread_counts) as u16;
/// The largest parameter block, header included.
pub const MAX_PARAM_BYTES: u64 = 4096;
