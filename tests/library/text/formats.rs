//! Formats values of each type, with each kind of option.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::{self, Debug, Formatter, Write};
use std::mem::ManuallyDrop;
use std::num::{NonZero, Wrapping};
use std::time::Duration;

use super::Trial;

/// Shows a value with options that the trial picks, through whichever trait `show` calls.
#[inline(never)]
fn with_options(t: &mut Trial, show: &dyn Fn(&mut Formatter) -> fmt::Result) -> fmt::Result {
    let (v, w, p) = (fmt::from_fn(show), t.below(30), t.below(7).pow(2) / 2);
    match t.below(12) {
        0 => write!(t, "{v:+}"),
        1 => write!(t, "{v:#}"),
        2 => write!(t, "{v:w$}"),
        3 => write!(t, "{v:é^#w$}"),
        4 => write!(t, "{v:<+#0w$}"),
        5 => write!(t, "{v:.p$}"),
        6 => write!(t, "{v:}>-1$.*}", p, w),
        7 => write!(t, "{v:0w$.p$}"),
        8 => write!(t, "{v:#x?}"),
        9 => write!(t, "{v:04.90X?}"),
        _ => write!(t, "{v}"),
    }
}

macro_rules! show {
    ($t:ident, $value:expr, $($Trait:ident)*) => {{
        let value = $value;
        with_options($t, &|f| {
            $(fmt::$Trait::fmt(&value, f)?;)*
            Ok(())
        })?
    }};
}

#[allow(clippy::write_literal, reason = "rustc treats literals specially")]
pub fn integers(t: &mut Trial) -> fmt::Result {
    let (bits, ending) = (t.bits(), [0, 5, 50, 995, 9_999][t.below(5)]);
    let wide = (u128::from(bits) << 64 | u128::from(t.bits())) >> t.below(128);
    show!(t, bits as i8, Debug Binary Octal UpperHex);
    show!(t, (bits as i64 >> t.below(64)) / 10_000 * 10_000 + ending, Display LowerExp);
    show!(t, ending as u16, UpperExp);
    show!(t, wide, Display LowerHex UpperExp);
    show!(t, !wide as i128, Debug);
    show!(
        t,
        std::ptr::without_provenance::<u8>(wide as usize),
        Pointer
    );
    // rustc merges these into the format string.
    write!(t, "a{}{}{{{}", "b", 1, format_args!("c{}{ending}", 0x10u8))?;
    writeln!(t, "{}{}{}{:1}", -1, b'a', 3_000_000_000u32, "d")
}

pub fn floats(t: &mut Trial) -> fmt::Result {
    const SPECIAL: [f64; 12] = [
        0.0,
        -0.0,
        f64::NAN,
        -1.0 / 0.0,
        5e-324,
        f64::MAX,
        1e16,
        1e-4,
        0.5,
        9.5,
        0.095,
        999.9996,
    ];
    let x = match t.below(8) {
        0 => f64::from_bits(t.bits()),
        1..=3 => SPECIAL[t.below(SPECIAL.len())],
        4 | 5 => t.below(4000) as f64 / -16.0,
        _ => t.bits() as f64 / (t.bits() >> t.below(64)) as f64 / 1e6,
    };
    show!(t, x, Display LowerExp);
    show!(t, x, Debug);
    show!(t, x as f32, Debug UpperExp);
    Ok(())
}

pub fn characters(t: &mut Trial) -> fmt::Result {
    let pieces = [
        "a",
        "'",
        "\"",
        "\\",
        "\n",
        "\0",
        "\x7f",
        "é",
        "\u{301}",
        "\u{ad}",
        "😀",
        "\u{10ffff}",
    ];
    let mut buffer = [0; 64];
    let text = t.text(&mut buffer, 5, &pieces);
    let end = [0x80, 0x600, 0x2200, 0x1_1000][t.below(4)];
    let c = char::from_u32(t.below(end) as u32).unwrap_or('ΐ');
    show!(t, text, Display Debug);
    show!(t, c, Display Debug);
    show!(t, text.is_empty(), Debug);
    write!(
        t,
        "{}{}{}",
        text.escape_debug(),
        text.escape_default(),
        text.as_bytes().escape_ascii()
    )?;
    write!(
        t,
        "{}{}{}",
        c.escape_unicode(),
        c.to_lowercase(),
        c.to_uppercase()
    )
}

#[derive(Debug)]
#[allow(dead_code, reason = "the fields are only shown")]
enum Shape<'a, T> {
    Unit,
    Empty {},
    Tuple(T, (T,), ()),
    Named { r#type: &'a [T], packed: Packed },
}

#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
struct Packed(u8, u32);

/// Uses each builder: how many entries each has, and whether they are all that there are.
struct Built(usize, bool);

impl Debug for Built {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        macro_rules! build {
            ($builder:expr, |$it:ident, $n:ident| $add:expr) => {
                let mut $it = $builder;
                (0..self.0).for_each(|$n| _ = $add);
                if self.1 {
                    $it.finish()
                } else {
                    $it.finish_non_exhaustive()
                }?;
            };
        }
        build!(f.debug_struct("S"), |it, n| it.field("n", &n));
        build!(f.debug_tuple(""), |it, n| it.field(&Lines(n)));
        build!(f.debug_set(), |it, n| it.entry(&n));
        build!(f.debug_map(), |it, n| it.key(&Some(n)).value(&Lines(n)));
        Ok(())
    }
}

struct Lines(usize);

impl Debug for Lines {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let options = (
            f.width(),
            f.precision(),
            f.fill(),
            f.align(),
            f.sign_minus(),
        );
        write!(f, "{:\n<3}\n\n{options:?}", self.0)
    }
}

pub fn structures(t: &mut Trial) -> fmt::Result {
    let numbers = [t.bits() as i16, 10, -1];
    let shape = match t.below(4) {
        0 => Shape::Unit,
        1 => Shape::Empty {},
        2 => Shape::Tuple(numbers[0], (7,), ()),
        _ => Shape::Named {
            r#type: &numbers[t.below(4)..],
            packed: Packed(1, 2),
        },
    };
    let (count, is_closed) = (t.below(3), t.below(2) == 0);
    show!(t, [(shape, Built(count, is_closed))], Debug);
    write!(t, "{:#?}", Some(Built(count, !is_closed)))
}

pub fn library_types(t: &mut Trial) -> fmt::Result {
    let n = t.bits() >> t.below(64);
    let duration = [
        Duration::from_nanos(n),
        Duration::from_micros(n / 500 * 500),
        Duration::MAX,
    ];
    show!(t, duration[t.below(3)], Debug);
    show!(t, Wrapping(n), Display Binary);
    show!(t, std::mem::discriminant(&(n % 3).cmp(&1)), Debug);
    let (cell, once, mut range) = (RefCell::new(n), OnceCell::new(), 1..=n % 3);
    let _held = (n.is_multiple_of(2)).then(|| (once.set(n), cell.borrow_mut(), range.next()));
    show!(
        t,
        (
            &cell,
            &once,
            Cell::new(n),
            range,
            n..,
            ..n,
            ..,
            NonZero::new(n),
            ManuallyDrop::new(n)
        ),
        Debug
    );
    u8::try_from(n).map_or_else(|error| write!(t, "{error:.20} {error:?}"), |_| Ok(()))
}
