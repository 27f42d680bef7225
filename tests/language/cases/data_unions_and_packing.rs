//! Packed structs, unions, unwritten memory and transmutes.
#![allow(unused)]
use core::mem::{ManuallyDrop, MaybeUninit, transmute};
#[repr(C, packed)]
#[derive(Clone, Copy)]
struct P {
    a: u8,
    b: u64,
    c: u16,
}
#[repr(C)]
union U {
    w: u64,
    h: [u16; 4],
    f: f64,
    p: (u8, u32),
}
pub fn case(x: u64) -> u64 {
    let mut p = P { a: 1, b: x, c: 2 };
    p.b ^= 5;
    let b = unsafe { (&raw const p.b).read_unaligned() };
    let mut u = U { w: x };
    unsafe {
        u.h[1] ^= 7;
        let h = match u {
            U { h: [0, v, ..] } => v,
            U { w } => w as u16,
        };
        let mut a: [MaybeUninit<u32>; 40] = [const { MaybeUninit::uninit() }; 40];
        for (i, s) in a.iter_mut().enumerate() {
            s.write(i as u32 ^ x as u32);
        }
        let a: [u32; 40] = transmute(a);
        let s = core::slice::from_raw_parts(a.as_ptr().add(3) as *const u8, 5);
        let q = &a as *const _ as *const u64;
        let m = ManuallyDrop::new(x);
        let o: Option<&u32> = transmute(a.as_ptr());
        b ^ h as u64
            ^ s[4] as u64
            ^ q.read_unaligned()
            ^ *m << 1
            ^ { p.c } as u64
            ^ p.a as u64
            ^ *o.unwrap() as u64
    }
}
