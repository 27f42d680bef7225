//! `?Sized` parameters, `AsRef`, `Borrow`, and traits on slices and `str`.

use core::borrow::Borrow;

trait Weigh {
    fn weigh(&self) -> u64;
}

impl Weigh for str {
    fn weigh(&self) -> u64 {
        self.as_bytes().weigh() + 1
    }
}

impl<T: Copy + Into<u64>> Weigh for [T] {
    fn weigh(&self) -> u64 {
        self.iter().fold(0, |h, &v| h.rotate_left(3) ^ v.into())
    }
}

fn both<T: Weigh + ?Sized>(value: &T) -> u64 {
    value.weigh() ^ (size_of_val(value) as u64) << 50
}

fn first(bytes: impl AsRef<[u8]>, fallback: impl Borrow<u8>) -> u64 {
    *bytes.as_ref().first().unwrap_or(fallback.borrow()) as u64
}

pub fn case(x: u64) -> u64 {
    let words = [x as u16, (x >> 16) as u16, 9];
    let some: &[_] = if x & 1 == 0 { &words } else { &[1, 2] };
    let text = &"kernel"[(x % 7) as usize..];
    both(some)
        ^ both::<[u16]>(&words) << 1
        ^ both(text) << 2
        ^ words.weigh() << 9
        ^ first(text, 4)
        ^ first([], &5) << 40
}
