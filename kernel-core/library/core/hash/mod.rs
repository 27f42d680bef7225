//! Hashing. Each value makes the same calls to its hasher as it does on the host.

#[wanted_by(sip)]
#[no_overflow_checks]
mod sip;

pub use self::sip::{DefaultHasher, SipHasher};
use crate::marker::PhantomData;
use crate::slice;

pub trait Hash {
    fn hash<H: Hasher>(&self, state: &mut H);

    fn hash_slice<H: Hasher>(data: &[Self], state: &mut H)
    where
        Self: Sized,
    {
        for item in data {
            Self::hash(item, state);
        }
    }
}

pub trait Hasher {
    fn finish(&self) -> u64;
    fn write(&mut self, bytes: &[u8]);

    fn write_u8(&mut self, i: u8) {
        self.write(&[i])
    }
    fn write_u16(&mut self, i: u16) {
        self.write(&i.to_ne_bytes())
    }
    fn write_u32(&mut self, i: u32) {
        self.write(&i.to_ne_bytes())
    }
    fn write_u64(&mut self, i: u64) {
        self.write(&i.to_ne_bytes())
    }
    fn write_u128(&mut self, i: u128) {
        self.write(&i.to_ne_bytes())
    }
    fn write_usize(&mut self, i: usize) {
        self.write(&i.to_ne_bytes())
    }
    fn write_i8(&mut self, i: i8) {
        self.write_u8(i as u8)
    }
    fn write_i16(&mut self, i: i16) {
        self.write_u16(i as u16)
    }
    fn write_i32(&mut self, i: i32) {
        self.write_u32(i as u32)
    }
    fn write_i64(&mut self, i: i64) {
        self.write_u64(i as u64)
    }
    fn write_i128(&mut self, i: i128) {
        self.write_u128(i as u128)
    }
    fn write_isize(&mut self, i: isize) {
        self.write_usize(i as usize)
    }
}

pub trait BuildHasher {
    type Hasher: Hasher;

    fn build_hasher(&self) -> Self::Hasher;

    fn hash_one<T: Hash>(&self, value: T) -> u64 {
        let mut state = self.build_hasher();
        T::hash(&value, &mut state);
        state.finish()
    }
}

pub struct BuildHasherDefault<H>(PhantomData<H>);

impl<H> BuildHasherDefault<H> {
    pub fn new() -> Self {
        BuildHasherDefault(PhantomData)
    }
}

impl<H: Default + Hasher> BuildHasher for BuildHasherDefault<H> {
    type Hasher = H;

    fn build_hasher(&self) -> H {
        H::default()
    }
}

impl<H> Clone for BuildHasherDefault<H> {
    fn clone(&self) -> Self {
        Self::new()
    }
}
impl<H> Default for BuildHasherDefault<H> {
    fn default() -> Self {
        Self::new()
    }
}
impl<H> PartialEq for BuildHasherDefault<H> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
impl<H> Eq for BuildHasherDefault<H> {}

macro_rules! integers {
    ($($T:ident $write:ident,)*) => {
        $(impl Hash for $T {
            fn hash<H: Hasher>(&self, state: &mut H) { H::$write(state, *self) }
            fn hash_slice<H: Hasher>(data: &[$T], state: &mut H) {
                H::write(state, slice::from_raw_parts(data.as_ptr() as *const u8, size_of_val(data)))
            }
        })*

        impl<H: Hasher + ?Sized> Hasher for &mut H {
            fn finish(&self) -> u64 { H::finish(&**self) }
            fn write(&mut self, bytes: &[u8]) { H::write(&mut **self, bytes) }
            $(fn $write(&mut self, i: $T) { H::$write(&mut **self, i) })*
        }
    };
}

#[wanted_by(Hash, Hasher)]
integers! {
    u8 write_u8, u16 write_u16, u32 write_u32, u64 write_u64, u128 write_u128, usize write_usize,
    i8 write_i8, i16 write_i16, i32 write_i32, i64 write_i64, i128 write_i128, isize write_isize,
}

#[each((T, As) in [(bool, u8), (char, u32)])]
impl Hash for T {
    fn hash<H: Hasher>(&self, state: &mut H) {
        As::hash(&(*self as As), state)
    }
}

impl<T: Hash + ?Sized> Hash for &T {
    fn hash<H: Hasher>(&self, state: &mut H) {
        T::hash(*self, state)
    }
}

impl<T: Hash + ?Sized> Hash for &mut T {
    fn hash<H: Hasher>(&self, state: &mut H) {
        T::hash(&**self, state)
    }
}

impl<T: ?Sized> Hash for PhantomData<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Hash for str {
    fn hash<H: Hasher>(&self, state: &mut H) {
        H::write(state, self.as_bytes());
        H::write_u8(state, 0xff)
    }
}

impl<T: Hash> Hash for [T] {
    fn hash<H: Hasher>(&self, state: &mut H) {
        H::write_usize(state, self.len());
        T::hash_slice(self, state)
    }
}

impl<T: Hash, const N: usize> Hash for [T; N] {
    fn hash<H: Hasher>(&self, state: &mut H) {
        <[T]>::hash(self, state)
    }
}
