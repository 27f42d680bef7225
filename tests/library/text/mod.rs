//! Formatting, parsing and searching give std's results, on seeded inputs.

mod formats;
mod parsing;
mod searches;

use std::fmt::{self, Write};

use kernel_rt::prelude::*;
use kernel_rt::{Buffer, Error};
use kernel_suite::on_each_device;

const SEEDS: usize = 128;

/// A source of inputs, and a hash of results.
struct Trial {
    state: u64,
    hash: u64,
    /// How many more bytes may be written.
    room: usize,
}

impl Trial {
    fn run(seed: usize, property: impl FnOnce(&mut Trial) -> fmt::Result) -> u64 {
        let room = if seed % 4 == 3 { seed } else { usize::MAX };
        let mut trial = Trial {
            state: seed as u64,
            hash: 0,
            room,
        };
        let result = property(&mut trial);
        trial.note(result.is_ok().into());
        trial.hash
    }

    /// SplitMix64.
    #[inline(never)]
    fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    fn below(&mut self, end: usize) -> usize {
        self.bits() as usize % end
    }

    /// Up to `most` of the `pieces`, one after another in `buffer`.
    #[inline(never)]
    fn text<'a>(&mut self, buffer: &'a mut [u8; 64], most: usize, pieces: &[&str]) -> &'a str {
        let mut len = 0;
        for _ in 0..self.below(most + 1) {
            let piece = pieces[self.below(pieces.len())];
            buffer[len..][..piece.len()].copy_from_slice(piece.as_bytes());
            len += piece.len();
        }
        std::str::from_utf8(&buffer[..len]).unwrap()
    }

    fn note(&mut self, value: u64) {
        self.hash = (self.hash.rotate_left(5) ^ value).wrapping_mul(0x100_0000_01b3);
    }

    #[inline(never)]
    fn note_text(&mut self, text: Option<&str>) {
        self.note(text.map_or(u64::MAX, |text| text.len() as u64));
        text.unwrap_or("")
            .bytes()
            .for_each(|byte| self.note(byte.into()));
    }
}

/// The hash depends on how the text is divided among the calls.
impl Write for Trial {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.room = self.room.checked_sub(text.len()).ok_or(fmt::Error)?;
        self.note_text(Some(text));
        Ok(())
    }

    fn write_char(&mut self, c: char) -> fmt::Result {
        self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
        self.note(c.into());
        Ok(())
    }
}

fn check(
    property: fn(&mut Trial) -> fmt::Result,
    launch: fn(&Device, &mut Buffer<u64>) -> Result<(), Error>,
) {
    on_each_device(|device| {
        let mut out = device.zeros(SEEDS)?;
        launch(device, &mut out)?;
        for (seed, got) in out.to_vec()?.into_iter().enumerate() {
            assert_eq!(
                got,
                Trial::run(seed, property),
                "seed {seed} on {}",
                device.name()
            );
        }
        Ok(())
    });
}

macro_rules! properties {
    ($($file:ident::$name:ident)*) => {$(
        mod $name {
            use super::*;

            #[kernel]
            fn run(out: &mut u64) {
                *out = Trial::run(index(), $file::$name);
            }

            #[test]
            fn are_stds() {
                check($file::$name, |device, out| run::launch(device, SEEDS, out));
            }
        }
    )*};
}

properties! {
    formats::integers
    formats::floats
    formats::characters
    formats::structures
    formats::library_types
    parsing::numbers
    parsing::addresses
    parsing::encodings
    searches::substrings
    searches::predicates
}
