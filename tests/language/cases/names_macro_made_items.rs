//! Macros that define enums, impls, macros, types and patterns.

macro_rules! operations {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($variant:ident $(= $code:literal)? => |$arg:pat_param| $body:expr),+ $(,)? }) => {
        $(#[$meta])* $vis enum $name { $($variant $(= $code)?),+ }
        impl $name {
            const ALL: [Self; [$(stringify!($variant)),+].len()] = [$(Self::$variant),+];
            fn run(self, input: pair!(u32)) -> u32 {
                match self { $(Self::$variant => { let $arg = input; $body })+ }
            }
        }
    };
}

macro_rules! define_pair {
    ($name:ident) => {
        macro_rules! $name {
            ($t:ty) => {
                ($t, $t)
            };
        }
    };
}

define_pair!(pair);

macro_rules! small {
    () => {
        0..=9 | 100
    };
}

operations! {
    /// What to do with two words.
    #[derive(Clone, Copy)]
    #[repr(i8)]
    pub(super) enum Op { Left = -2 => |(a, _)| a, Mix => |(a, b)| a ^ b >> 3, Low = 9 => |p| p.0.min(p.1), }
}

pub fn case(x: u64) -> u64 {
    let op = Op::ALL[x as usize % Op::ALL.len()];
    let bonus = if let small!() = x {
        concat!("a", 12, true).len()
    } else {
        0
    };
    (op.run((x as u32, (x >> 9) as u32)) as u64) << 16 ^ (op as u8 as u64) << 8 ^ bonus as u64
}
