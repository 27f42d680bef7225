//! Numbers and tuples feed a user's hasher, and `TypeId` tells types apart.

use core::any::TypeId;
use core::hash::{Hash, Hasher};

struct Fnv(u64);

impl Hasher for Fnv {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        for &b in bytes {
            self.0 = (self.0 ^ u64::from(b)).wrapping_mul(0x100_0000_01b3);
        }
    }
}

fn is_word<T: 'static>(_: T) -> bool {
    TypeId::of::<T>() == TypeId::of::<u64>()
}

pub fn case(x: u64) -> u64 {
    let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
    (x as i16, &x, 'é', is_word(x), is_word(x as usize)).hash(&mut hasher);
    hasher.finish()
}
