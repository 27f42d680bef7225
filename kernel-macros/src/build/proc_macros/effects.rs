//! Infers from a macro library's symbols which effects its macros may have: reading positions or
//! the clock, and keeping state.

use crate::build::search::contains;
use crate::build::shared_library::SharedLibrary;

/// The mangled endings of the methods of `proc_macro::Span` that return positions or source text.
const POSITION_SYMBOLS: [&str; 5] = [
    "4Span4line",
    "4Span6column",
    "4Span4file",
    "4Span10local_file",
    "4Span11source_text",
];
/// The mangled names of the crates whose statics carry nothing from one invocation of a macro to
/// the next.
const STATELESS_CRATES: [&str; 9] = [
    "3std",
    "4core",
    "5alloc",
    "10std_detect",
    "12panic_unwind",
    "10proc_macro",
    "11proc_macro2",
    "6memchr",
    "3syn",
];

pub struct Effects {
    pub reads_positions: bool,
    pub reads_clock: bool,
    pub has_state: bool,
    /// Its read-only data, which has the strings that it may compare tokens with.
    pub constants: Vec<u8>,
}

/// Whether `symbol` is a Rust static of a crate that is not known to be stateless.
fn is_state(symbol: &str) -> bool {
    let path = match symbol.split_at_checked(2) {
        Some(("_Z", rest)) => rest.trim_start_matches('N'),
        // In the v0 mangling, a crate's name follows its hash.
        Some(("_R", rest)) => rest
            .split_once("Cs")
            .and_then(|(_, hash)| hash.split_once('_'))
            .map_or(rest, |(_, path)| path),
        _ => return false,
    };
    !STATELESS_CRATES.iter().any(|name| path.starts_with(name))
}

impl Effects {
    /// Inspects a library. If it is stripped, it is assumed to do everything, except call a C
    /// function that it does not import.
    pub fn of(library: &SharedLibrary) -> Result<Effects, String> {
        let constants = library.section(".rodata")?;
        Ok(match library.symbol_names() {
            Some(names) => Effects {
                reads_positions: POSITION_SYMBOLS.iter().any(|end| contains(&names, end)),
                reads_clock: contains(&names, "10SystemTime3now"),
                has_state: library.variables(&names)?.iter().any(|name| is_state(name)),
                constants,
            },
            None => Effects {
                reads_positions: true,
                reads_clock: contains(&library.section(".dynstr")?, "clock_gettime"),
                has_state: true,
                constants,
            },
        })
    }
}
