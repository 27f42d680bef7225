//! A module's own variables, such as a kernel's constant tables, from the data sections of nvdisasm's text.

use anyhow::{Context, Result, bail};

use crate::decode::literal;
use crate::listing::Listing;
use crate::memory::{self, Memory};

/// Where the variables in global memory go, far from any buffer.
const GLOBAL_BASE: u64 = 0x7e00 << 48;

/// Maps the variables. Constant bank 3 holds `__constant__` ones, and bank 4 the addresses of the global ones.
pub fn map(listing: &Listing, constants: &mut Memory, global: &mut Memory) -> Result<()> {
    let mut symbols = Vec::new();
    let bytes = assemble(
        listing.section(".nv.global.init"),
        GLOBAL_BASE,
        &mut symbols,
    )?;
    global.map(GLOBAL_BASE, bytes);
    for bank in [3, 4] {
        let lines = listing.section(&format!(".nv.constant{bank}"));
        constants.map(
            memory::constant_address(bank, 0),
            assemble(lines, 0, &mut symbols)?,
        );
    }
    Ok(())
}

/// The bytes that `lines` spell out. Their labels are added to `symbols`, with addresses from `base`.
fn assemble<'a>(
    lines: &[&'a str],
    base: u64,
    symbols: &mut Vec<(&'a str, u64)>,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for line in lines {
        if let Some(label) = line.strip_suffix(':') {
            symbols.push((label, base + bytes.len() as u64));
            continue;
        }
        let line = line.split_once("*/").map_or(*line, |(_offset, rest)| rest);
        let mut words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        match words.next() {
            Some(".byte") => {
                for word in words {
                    bytes.push(
                        literal(word).with_context(|| format!("unknown byte `{word}`"))? as u8,
                    );
                }
            }
            Some(".zero") => bytes.resize(
                bytes.len() + words.next().unwrap_or_default().parse::<usize>()?,
                0,
            ),
            Some(".dword") => {
                // A symbol that is defined elsewhere gets address zero, so that an access to it is an error.
                let name = words.next();
                let symbol = symbols.iter().find(|(symbol, _)| Some(*symbol) == name);
                bytes.extend(symbol.map_or(0, |&(_, address)| address).to_le_bytes());
            }
            None | Some(".align" | ".type" | ".size" | ".global" | ".weak") => {}
            Some(directive) => bail!("unknown directive `{directive}`"),
        }
    }
    Ok(bytes)
}
