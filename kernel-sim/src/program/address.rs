//! The address map.
//!
//! Every allocation and shared variable lies alone in a large region, and regions are never reused.
//! So an overrun cannot land in a neighbour, and an address tells which object was meant.

use crate::syntax::Space;

const GLOBAL_REGION_BITS: u32 = 36;
/// Just below a multiple of 2^32, which exposes address arithmetic that drops a carry.
const GLOBAL_START: u64 = (1 << 35) - 4096;
pub const MAX_ALLOCATIONS: usize = (1 << 26) - 1;

const SHARED_REGION_BITS: u32 = 20;
const SHARED_START: u64 = 1 << 19;
pub const MAX_SHARED_VARIABLES: usize = 4096;
/// The number of the variable that all `.extern .shared` arrays are aliases of.
pub const DYNAMIC_SHARED: usize = 0;

/// A kernel's parameters and its stack share one space, because `.param` addresses reach both.
pub const KERNEL_PARAMS: u64 = 0x1000;
pub const STACK: u64 = 0x10_0000;

const WINDOW_BITS: u32 = 48;
const SHARED_WINDOW: u64 = 0x7100 << WINDOW_BITS;
const LOCAL_WINDOW: u64 = 0x7200 << WINDOW_BITS;
/// A function's address is this plus its number.
pub const FUNCTIONS: u64 = 0x7300 << WINDOW_BITS;

pub fn allocation(number: usize) -> u64 {
    ((number as u64 + 1) << GLOBAL_REGION_BITS) + GLOBAL_START
}

/// The number of the nearest allocation, and the offset from its start.
#[inline]
pub fn split_global(address: u64) -> (usize, i64) {
    let number = ((address >> GLOBAL_REGION_BITS) as usize).wrapping_sub(1);
    (
        number,
        (address % (1 << GLOBAL_REGION_BITS)) as i64 - GLOBAL_START as i64,
    )
}

pub fn shared_variable(number: usize) -> u64 {
    ((number as u64) << SHARED_REGION_BITS) + SHARED_START
}

/// The number of the nearest shared variable, and the offset from its start.
#[inline]
pub fn split_shared(address: u64) -> (usize, i64) {
    let number = (address >> SHARED_REGION_BITS) as usize;
    (
        number,
        (address % (1 << SHARED_REGION_BITS)) as i64 - SHARED_START as i64,
    )
}

/// What turns an address in `space` into a generic one, when added.
pub fn window(space: Space) -> u64 {
    match space {
        Space::Shared => SHARED_WINDOW,
        Space::Local | Space::Param => LOCAL_WINDOW,
        Space::Global | Space::Const | Space::Register => 0,
    }
}

/// The space that a generic address points into, and the address there. Constants count as global.
#[inline]
pub fn split_generic(address: u64) -> (Space, u64) {
    match address >> WINDOW_BITS << WINDOW_BITS {
        SHARED_WINDOW => (Space::Shared, address - SHARED_WINDOW),
        LOCAL_WINDOW if address - LOCAL_WINDOW < STACK => (Space::Param, address - LOCAL_WINDOW),
        LOCAL_WINDOW => (Space::Local, address - LOCAL_WINDOW),
        _ => (Space::Global, address),
    }
}
