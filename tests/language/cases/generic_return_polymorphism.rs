//! The wanted type picks the impl, through `?`, `Default`, `into` and constructors used as functions.

struct Reader(u64);
struct Short;
struct Fault(u64);

impl From<Short> for Fault {
    fn from(Short: Short) -> Self {
        Self(0xdead)
    }
}

trait Read: Sized {
    fn read(from: &mut Reader) -> Result<Self, Short>;
}

impl Read for u8 {
    fn read(from: &mut Reader) -> Result<u8, Short> {
        let byte = from.0 as _;
        from.0 >>= 4;
        if byte == 0 { Err(Short) } else { Ok(byte) }
    }
}

impl<A: Read, B: Read + Default> Read for (A, B) {
    fn read(from: &mut Reader) -> Result<Self, Short> {
        Ok((Read::read(from)?, <_>::read(from).unwrap_or_default()))
    }
}

fn parse(mut from: Reader) -> Result<u64, Fault> {
    let (a, (b, c)) = Read::read(&mut from)?;
    let word = u32::from_le_bytes([a, b, c, Default::default()]);
    Some(word.into())
        .filter(|w| w % 5 != 0)
        .ok_or(from.0)
        .map_err(Fault)
}

pub fn case(x: u64) -> u64 {
    parse(Reader(x)).unwrap_or_else(|Fault(code)| !code)
}
