//! The calls that slices, text and enums make of a hasher, and std's own hashers.
#![allow(deprecated)]

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher, SipHasher};

/// Tells apart calls that write the same bytes.
#[derive(Default)]
struct Calls(u64);

impl Hasher for Calls {
    fn finish(&self) -> u64 {
        self.0
    }
    fn write(&mut self, bytes: &[u8]) {
        self.0 = (bytes.iter()).fold(!self.0, |h, &byte| h.rotate_left(7) ^ u64::from(byte));
    }
    fn write_isize(&mut self, i: isize) {
        self.0 = self.0.rotate_left(3) ^ i as u64;
    }
}

#[derive(Hash)]
#[repr(i16)]
enum Tagged {
    Low(u8, bool) = -2,
    High { name: &'static str } = 300,
}

#[derive(Hash)]
enum Lone {
    Only(char),
}

pub fn case(x: u64) -> u64 {
    let (bytes, n) = (x.to_le_bytes(), x as usize % 9);
    let tagged = [Tagged::Low(bytes[1], true), Tagged::High { name: "é!" }];
    let enums = (
        &tagged[n % 2..],
        Lone::Only('a'),
        x.checked_sub(9),
        n.cmp(&4),
    );
    let variant = core::mem::discriminant(&x.checked_mul(3));
    let value = (&bytes[..n], [x as u16, 7], [n > 2], enums, variant, c"é");
    let mut keyed = SipHasher::new_with_keys(x, 5);
    (&bytes[..n], x).hash(&mut &mut keyed);
    let calls = BuildHasherDefault::<Calls>::new().hash_one(&value);
    calls ^ keyed.finish() ^ BuildHasherDefault::<DefaultHasher>::new().hash_one(&bytes[n / 2..])
}
