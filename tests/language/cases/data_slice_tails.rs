//! Structs that end in a slice or `str`, made by coercion and by pointer casts.

use std::cell::Cell;

#[repr(transparent)]
struct Name(str);
struct Storage<T: ?Sized>(T);
struct Stack<S: ?Sized> {
    flag: u8,
    len: u32,
    items: S,
}
trait Backing {
    type Items: ?Sized;
}
impl Backing for u8 {
    type Items = [u16];
}
#[repr(C)]
struct Projected<B: Backing>(u8, B::Items);

fn push(stack: &mut Stack<Storage<[u16]>>, item: u16) {
    if let Some(slot) = stack.items.0.get_mut(stack.len as usize) {
        (*slot, stack.len) = (item, stack.len + 1);
    }
}

pub fn case(x: u64) -> u64 {
    let (flag, len, items) = (x as u8, 0, Storage([0; 3]));
    let mut stack = Stack { flag, len, items };
    (0..x % 5).for_each(|i| push(&mut stack, (x >> i) as u16));
    let view: &Stack<Storage<[u16]>> = &stack;
    let Storage([first, rest @ ..]) = &view.items else {
        return 0;
    };
    let text = &"unsized"[x as usize % 7..];
    // SAFETY: `Name` is transparent.
    let name = unsafe { &*(text as *const str as *const Name) };
    let words = [x as u16, 2, 3, (x >> 16) as u16];
    let raw = std::ptr::slice_from_raw_parts(words.as_ptr(), 3);
    // SAFETY: the header takes one word, and three follow it.
    let projected = unsafe { &*(raw as *const Projected<u8>) };
    let cells: &Cell<[u64]> = &Cell::new([x, 7]);
    cells.as_slice_of_cells()[1].set(u64::from(projected.0) + u64::from(projected.1[2]));
    let sizes = [size_of_val(view), size_of_val(name), size_of_val(projected)];
    let hash = u64::from(first ^ rest[1]) << 24 ^ cells.as_slice_of_cells()[1].get();
    let hash = hash ^ u64::from(view.flag ^ name.0.as_bytes()[0]) << 40;
    (sizes.iter()).fold(hash, |hash, &size| hash.rotate_left(8) ^ size as u64)
}
