//! `core::primitive` reaches a shadowed type, and `cfg` removes a closure's parameter.

#[allow(non_camel_case_types)]
type u8 = u16;

pub fn case(x: u64) -> u64 {
    use std::primitive::u8 as Byte;
    let join = |#[cfg(any())] gone: u64, high: u8, low: Byte| u64::from(high) << 8 | u64::from(low);
    join(x as u8, x as Byte ^ core::primitive::u8::MAX)
}
