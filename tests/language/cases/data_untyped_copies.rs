//! Untyped operations keep padding and invalid values, and `ManuallyDrop` gives up what it holds.

use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr::{self, NonNull};

#[derive(Clone, Copy)]
#[repr(C)]
struct Gappy(u8, u32);

struct Owned(u64);

impl Drop for Owned {
    fn drop(&mut self) {}
}

#[inline(never)]
fn pass<T>(value: T) -> T {
    value
}

pub fn case(x: u64) -> u64 {
    let mut words: [u64; 6] = core::array::from_fn(|i| x.rotate_left(i as u32 * 9) ^ !(i as u64));
    let start = words.as_mut_ptr();
    let at = |index| start.wrapping_add(index);
    // SAFETY: every access lies inside `words`, is aligned, and needs no valid value of its type.
    let kept = unsafe {
        ptr::swap(at(0).cast::<Gappy>(), at(1).cast());
        ptr::swap(at(1).cast::<[bool; 8]>(), at(2).cast());
        at(2).cast::<Option<u32>>().swap(at(3).cast());
        ptr::swap(at(0).cast::<[f32; 3]>(), at(1).cast());
        NonNull::new_unchecked(at(3).cast::<&u8>()).swap(NonNull::new_unchecked(at(4).cast()));
        ptr::swap_nonoverlapping(at(0).cast::<(u8, u16)>(), at(3).cast(), 5);
        ptr::copy(at(2).cast::<Gappy>(), at(3).cast(), 2);
        ptr::copy_nonoverlapping(at(5).cast::<Gappy>(), at(2).cast(), 1);
        let flag = pass(at(1).cast::<MaybeUninit<bool>>().read());
        let mut partial = [MaybeUninit::<u32>::uninit(); 2];
        partial[0].as_mut_ptr().cast::<u8>().write(x as u8);
        ptr::swap(
            partial.as_mut_ptr().cast::<u32>(),
            partial.as_mut_ptr().add(1).cast(),
        );
        let moved = pass(partial[1]);
        [
            flag.as_ptr().cast::<u8>().read(),
            moved.as_ptr().cast::<u8>().read(),
        ]
    };
    let owned = ManuallyDrop::into_inner(ManuallyDrop::new(Owned(u16::from_le_bytes(kept).into())));
    words
        .iter()
        .fold(owned.0, |hash, word| hash.wrapping_mul(31) ^ word)
}
