//! One name as a type, a value, a macro, a label, a field and a lifetime at once.

#![allow(non_camel_case_types)]

struct r#it<'it> {
    it: &'it u64,
}

impl it<'_> {
    fn it(&self) -> u64 {
        self.it % 97
    }
}

fn it<'it>(it: &'it u64) -> it<'it> {
    it { it }
}

macro_rules! it {
    ($it:ident) => {
        self::it(&$it).it()
    };
}

mod u8 {
    pub const MAX: u64 = 77;
}

pub fn case(x: u64) -> u64 {
    let (union, r#match, u64, raw) = (x >> 3, x & 7, 5u64, 2);
    let it = 'it: {
        if r#match == 3 {
            break 'it it(&union).it();
        }
        it!(x)
    };
    let nested = ((1, (u64, &raw)), 3);
    it << 16
        ^ it!(it)
        ^ u8::MAX << 8
        ^ <u8>::MAX as u64
        ^ (nested.0.1.0 + nested.0.1.1) << 30
        ^ (u8::BITS as u64) << 40
}
