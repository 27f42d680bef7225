//! `Layout`, `align_offset` and `align_to`, at addresses that are known.

use core::alloc::Layout;
use core::ptr::{self, NonNull};

#[repr(align(16))]
struct Aligned([u16; 20]);

fn digest(layout: Layout, offset: usize) -> usize {
    layout.size().wrapping_mul(31) ^ layout.align().rotate_left(9) ^ offset.rotate_left(20)
}

pub fn case(x: u64) -> u64 {
    let n = x as usize;
    let address = ptr::without_provenance::<u8>(n >> 6);
    let align = 1 << (n % 64);
    let offsets = address.align_offset(align)
        ^ address
            .cast::<[u16; 3]>()
            .align_offset(align)
            .rotate_left(1)
        ^ address.cast::<()>().align_offset(align).rotate_left(2);

    let mut room = Aligned(core::array::from_fn(|i| (x >> i) as u16));
    // SAFETY: any bits are integers.
    let (front, middle, back) = unsafe { room.0[n % 5..n % 13 + 7].align_to_mut::<[u32; 3]>() };
    let parts =
        front.len() << 8 | back.len() << 4 | middle.last().map_or(0, |m| m[2] as usize) << 12;
    let place = room.0[2..9].element_offset(&room.0[n % 20]).unwrap_or(11);
    let moved = NonNull::<u32>::dangling()
        .map_addr(|address| address | n)
        .addr()
        .get();

    let layouts = Layout::from_size_align(n >> (n % 61), 1 << (n % 7) | n >> 9 & 1).map(|layout| {
        let padded = layout.align_to(align).map(|layout| layout.pad_to_align());
        let repeated = layout
            .repeat(n % 5)
            .map_or(1, |(all, stride)| digest(all, stride));
        let extended = Layout::array::<u16>(n).and_then(|array| array.extend(layout));
        repeated
            ^ extended.map_or(2, |(both, at)| digest(both, at))
            ^ padded.map_or(3, |it| digest(it, 0))
    });
    (offsets ^ parts ^ place << 50 ^ moved ^ layouts.unwrap_or(4)) as u64
}
