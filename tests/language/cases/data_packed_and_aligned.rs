//! `repr(C)`, `packed`, `align` and `transparent`, with offsets.

use core::mem::{align_of_val, offset_of};

#[repr(C, packed)]
#[derive(Clone, Copy)]
struct Header {
    tag: u8,
    length: u32,
    check: u16,
}

#[repr(C, align(32))]
struct Line(u8, Header, f64);

#[repr(transparent)]
struct Metres(f32);

pub fn case(x: u64) -> u64 {
    let mut headers = [Header {
        tag: x as u8,
        length: (x >> 8) as u32,
        check: 7,
    }; 3];
    let chosen = (x % 3) as usize;
    headers[chosen].length ^= 0xabcd_ef01;
    headers[1].check += headers[chosen].tag as u16;
    let line = Line(3, headers[1], Metres(2.5).0.into());
    let layout = size_of_val(&headers)
        | offset_of!(Line, 2) << 8
        | offset_of!(Line, 1.check) << 12
        | align_of_val(&line) << 16;
    let Header { length, check, .. } = line.1;
    (length as u64) << 32 ^ (check as u64) << 22 ^ layout as u64 ^ (line.2 * line.0 as f64) as u64
}
