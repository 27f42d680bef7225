//! `Default`.

pub trait Default: Sized {
    fn default() -> Self;
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl Default for T {
    fn default() -> T {
        0
    }
}

#[each(T in [f32, f64])]
impl Default for T {
    fn default() -> T {
        0.0
    }
}

impl Default for bool {
    fn default() -> bool {
        false
    }
}

impl Default for char {
    fn default() -> char {
        '\0'
    }
}
