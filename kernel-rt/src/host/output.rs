//! Prints what a launch left in its output arena.

use std::collections::BTreeMap;

use kernel_abi::{ARENA_HEADER_BYTES, OUTPUT_BYTES, TAG_CONTINUED, TAG_STDERR, TAG_TEXT};

use super::buffer::Buffer;
use super::error::Error;
use super::image::{Code, MessageArgs};

fn write(tag: u32, text: &str) {
    if tag & TAG_STDERR == 0 {
        print!("{text}")
    } else {
        eprint!("{text}")
    }
}

pub(crate) fn print(arena: &Buffer<u8>, code: &Code) -> Result<(), Error> {
    let mut count = [0; size_of::<u64>()];
    arena.slice(..count.len()).copy_to(&mut count)?;
    let requested = u64::from_le_bytes(count);
    let written = requested.min(OUTPUT_BYTES as u64) as usize;
    let records = arena
        .slice(ARENA_HEADER_BYTES..ARENA_HEADER_BYTES + written)
        .to_vec()?;
    let mut records = MessageArgs(&records);
    // A print of several records is collected first, so that it does not mix with another thread's.
    let mut unfinished = BTreeMap::<u32, String>::new();
    // The first record that did not fit is still zero.
    while let Some([head, tag @ (1..)]) = records.number::<[u32; 2]>()
        && let Some(text) = match tag & TAG_TEXT {
            0 => (code.describe)(head, &mut records),
            _ => records.padded_text(head as usize),
        }
    {
        let owner = tag & !(TAG_CONTINUED | TAG_TEXT);
        let text = unfinished.remove(&owner).unwrap_or_default() + &text;
        if tag & TAG_CONTINUED == 0 {
            write(owner, &text);
        } else {
            unfinished.insert(owner, text);
        }
    }
    for (owner, text) in unfinished {
        write(owner, &text);
    }
    if requested > OUTPUT_BYTES as u64 {
        eprintln!(
            "kernel `{}` printed more than a launch can hold; the rest is lost",
            code.name
        );
    }
    Ok(())
}
