//! Each kind of macro fragment, and macros that define macros.
#![allow(unused)]
macro_rules! def { ($($(#[$m:meta])* $v:vis struct $n:ident<$($l:lifetime),*> { $($f:ident : $t:ty = $e:expr),* $(,)? })*) => { $($(#[$m])* $v struct $n<$($l),*> { $($f: $t),* } impl<$($l),*> $n<$($l),*> { fn new() -> Self { Self { $($f: $e),* } } })* } }
def! { #[derive(Clone)] pub struct A<'a> { a: u64 = 1 + 2, s: &'a str = "x{y}", } struct B<> { b: [u8; 2] = [1, 2] } }
macro_rules! mk {
    ($n:ident, $k:literal) => {
        macro_rules! $n {
            ($x:expr) => {
                $x * $k
            };
        }
    };
}
mk!(triple, 3);
macro_rules! ops { ($a:expr, $($op:tt $b:expr),*) => { { let mut r = $a; $(r $op $b;)* r } } }
macro_rules! st { ([$($s:stmt);*] => $e:expr) => {{ $($s)* $e }} }
macro_rules! pat {
    ($p:pat, $e:expr) => {
        matches!($e, $p)
    };
}
macro_rules! p2 {
    () => {
        1 | 2
    };
}
macro_rules! call {
    ($p:path, $b:block) => {
        $p($b)
    };
}
macro_rules! lab {
    ($e:expr) => {
        'a: loop {
            $e;
            break 'a;
        }
    };
}
macro_rules! ty {
    ($t:ty) => {
        <$t>::MAX as $t
    };
}
macro_rules! m {
    () => {
        fn k(&self) -> u64 {
            4
        }
    };
}
impl B {
    m!();
}
macro_rules! neg {
    (-$l:literal) => {
        1
    };
    ($l:literal) => {
        2
    };
    ($e:expr) => {
        3
    };
}
pub fn case(x: u64) -> u64 {
    let mut n = 0;
    'a: for _ in 0..3 {
        lab!(if n == 1 {
            break 'a;
        });
        n += 1;
    }
    A::new().clone().a
        ^ A::new().s.len() as u64
        ^ B::new().b[1] as u64
        ^ triple!(x % 7 + 1)
        ^ ops!(x, ^= 3, >>= 1, |= 8)
        ^ st!([let q = 2; let r = q + 1] => r)
        ^ pat!(3 | 4, x) as u64
        ^ matches!(x, p2!()) as u64
        ^ call!(u64::swap_bytes, { x })
        ^ n
        ^ ty!(u8) as u64
        ^ B::new().k()
        ^ neg!(-1) + neg!(1) * 4 + neg!(x) * 16
}
