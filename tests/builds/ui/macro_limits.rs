#![recursion_limit = "2048"]

use kernel_rt::prelude::*;

/// Gives the tokens after the semicolon, 1,100 levels deep.
macro_rules! deep {
    ($($result:tt)*) => { descend! { [x x x x x x x x x x x] [] []; $($result)* } };
}

macro_rules! descend {
    ([] [] []; $($result:tt)*) => { $($result)* };
    ([x $($a:tt)*] [] []; $($r:tt)*) => { descend! { [$($a)*] [x x x x x x x x x] []; $($r)* } };
    ($a:tt [x $($b:tt)*] []; $($r:tt)*) => { descend! { $a [$($b)*] [x x x x x x x x x x]; $($r)* } };
    ($a:tt $b:tt [x $($c:tt)*]; $($r:tt)*) => { descend! { $a $b [$($c)*]; $($r)* } };
}

#[kernel]
fn expression(out: &mut u32) {
    *out = deep!(1);
}

#[kernel]
fn a_type(out: &mut u32) {
    *out = size_of::<deep!(u8)>() as u32;
}

mod items {
    deep! { pub fn one() -> u32 { 1 } }
}

#[kernel]
fn item(out: &mut u32) {
    *out = items::one();
}

struct Holder;

impl Holder {
    deep! { fn one() -> u32 { 1 } }
}

#[kernel]
fn member(out: &mut u32) {
    *out = Holder::one();
}

mod impls {
    pub struct Unit;
    deep! { impl From<Unit> for u32 { fn from(_: Unit) -> u32 { 1 } } }
}

#[kernel]
fn an_impl(out: &mut u32) {
    *out = u32::from(impls::Unit);
}

fn main() {}
