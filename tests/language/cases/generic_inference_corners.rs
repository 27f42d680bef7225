//! Types that only later code, a coercion or an operator decides.
#![allow(unused)]
use core::ops::*;
#[derive(Clone, Copy)]
struct V(f32);
impl Mul<V> for f32 {
    type Output = V;
    fn mul(self, v: V) -> V {
        V(self * v.0)
    }
}
impl Mul<f32> for V {
    type Output = V;
    fn mul(self, v: f32) -> V {
        V(self.0 * v)
    }
}
fn d<T: Default>() -> T {
    T::default()
}
pub fn case(x: u64) -> u64 {
    let v = 2.0 * V(x as u8 as f32) * 3.0;
    let mut o = None;
    for i in 0..3 {
        if let Some(p) = o {
            let p: u8 = p;
            o = Some(p + i)
        } else {
            o = Some(1)
        }
    }
    let mut acc = d();
    acc += x as u16 / 2;
    let acc: u16 = acc;
    let r: &[_] = if x > 3 { &[1u8, 2] } else { &[3] };
    let s: Option<&[u8]> = Some(&[1, 2, 3]);
    let t: [&[u8]; 2] = [&[1], &[2, 3]];
    let z = match x {
        0 => return 1,
        _ => &mut 5u64,
    };
    *z += &1;
    let n: u64 = 3u8.into();
    let m = u32::try_from(x).unwrap_or(!0) >> 1 as u8;
    let e = x as _;
    let e: u8 = e;
    let c = |a, b| a + b;
    let k = c(1u8, 2) as u64;
    let neg = -(x as i8 as i32).abs().pow(1) + -2i32.pow(2);
    let w = 1 << (x % 8);
    let w: u8 = w;
    v.0 as u64
        ^ o.unwrap() as u64
        ^ acc as u64
        ^ r.len() as u64
        ^ s.unwrap()[2] as u64
        ^ t[1][1] as u64
        ^ *z
        ^ n
        ^ m as u64
        ^ e as u64
        ^ k
        ^ neg as u64
        ^ w as u64
        ^ x
}
