//! A dependency's names count in the crate that imports them, and that crate's impls do not count in it.

use kernel_crates::upstream::*;

struct Colour(u64);

impl AsRef<Colour> for [u64; 3] {
    fn as_ref(&self) -> &Colour {
        &Colour(7)
    }
}

fn glob_hides_the_prelude(x: u64) -> u64 {
    x / size_of::<u16>() as u64
}

fn later_impl(x: u64) -> u64 {
    let table = [x; 3];
    // Only the next line names the type, and so makes the impls of this crate matter.
    let borrowed = table.as_ref();
    let colour: &Colour = borrowed;
    colour.0 + length_and_first(x)
}

kernel_crates::agree!(glob_hides_the_prelude, later_impl);
