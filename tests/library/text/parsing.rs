//! Parses text that is often valid, and often nearly valid.

use std::ffi::CStr;
use std::fmt::{self, Debug, Display, Write};
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use super::Trial;

fn parse<T: FromStr<Err: Debug + Display> + Debug>(t: &mut Trial, text: &str) -> fmt::Result {
    match text.parse::<T>() {
        Ok(value) => write!(t, "{value:?} {value:>20?}"),
        Err(error) => write!(t, "{error} {error:?}"),
    }
}

pub fn numbers(t: &mut Trial) -> fmt::Result {
    let digits = [
        "0",
        "1",
        "5",
        "9",
        "007",
        "16777217",
        "9007199254740993",
        ".",
        "e-3",
        "E2",
    ];
    let words = ["-", "+", "iNf", "inity", "NaN", "true", "é", "1", "e", "_"];
    let (mut first, mut second) = ([0; 64], [0; 64]);
    let (digits, words) = (
        t.text(&mut first, 4, &digits),
        t.text(&mut second, 2, &words),
    );
    for text in [digits, words] {
        t.note(text.parse().map_or(1, f64::to_bits));
        t.note(text.parse().map_or(1, f32::to_bits).into());
    }
    words
        .parse::<f32>()
        .map_or_else(|error| write!(t, "{error} {error:?}"), |_| Ok(()))?;
    parse::<bool>(t, words)?;
    parse::<char>(t, words)
}

pub fn addresses(t: &mut Trial) -> fmt::Result {
    const VALID: [&str; 8] = [
        "10.0.255.1",
        "1.2.3.4:080",
        "::",
        "1:0:0:4:0:0:0:Ab",
        "1::3:0:0:6:7:8",
        "::ffff:1.2.3.4",
        "[0:2:3:4:5:6:7.8.9.0%31]:65535",
        "[fe80::]:1",
    ];
    let (valid, mut buffer) = (VALID[t.below(VALID.len())].as_bytes(), [0; 32]);
    for _ in 0..4 {
        let text = &mut buffer[..valid.len()];
        text.copy_from_slice(valid);
        if let Some(byte) = text.get_mut(t.below(valid.len() + 4)) {
            *byte = b"0069f:.%+"[t.below(9)];
        }
        let text = std::str::from_utf8(text).unwrap();
        parse::<IpAddr>(t, text)?;
        parse::<SocketAddr>(t, text)?;
    }
    Ok(())
}

pub fn encodings(t: &mut Trial) -> fmt::Result {
    let edges = b"\0a\x80\x80\x8f\x90\x9f\xa0\xbf\xbf\xc1\xc2\xe0\xed\xef\xf0\xf4\xf5";
    let bytes = [(); 12].map(|()| edges[t.below(edges.len())]);
    for chunk in bytes.utf8_chunks() {
        t.note_text(Some(chunk.valid()));
        t.note(chunk.invalid().len() as u64);
    }
    if let Err(error) = std::str::from_utf8(&bytes[..t.below(4)]) {
        write!(t, "{error} {error:?}")?;
    }
    write!(
        t,
        "{:?}",
        CStr::from_bytes_until_nul(&bytes).unwrap_or(c"é\n")
    )?;
    let units = [(); 6].map(|()| [0x41, 0xd7ff, 0xd800, 0xdbff, 0xdc00, 0xdfff][t.below(6)]);
    let mut decoded = char::decode_utf16(units);
    while let Some(next) = decoded.next() {
        let c = next.unwrap_or_else(|error| char::from(error.unpaired_surrogate() as u8));
        c.encode_utf8(&mut [0; 4])
            .encode_utf16()
            .for_each(|unit| t.note(unit.into()));
        write!(t, "{:?}", decoded.size_hint())?;
    }
    Ok(())
}
