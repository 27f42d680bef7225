//! Rust's editions.

use std::fmt;
use std::str::FromStr;

/// An edition of Rust. Later ones compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Edition {
    /// Rust 2015.
    E2015 = 2015,
    /// Rust 2018.
    E2018 = 2018,
    /// Rust 2021.
    E2021 = 2021,
    /// Rust 2024.
    E2024 = 2024,
}

impl Edition {
    /// Every edition, oldest first.
    pub const ALL: [Edition; 4] = [Self::E2015, Self::E2018, Self::E2021, Self::E2024];
}

/// Writes its year.
impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", *self as u32)
    }
}

/// Reads a year.
impl FromStr for Edition {
    type Err = String;

    fn from_str(year: &str) -> Result<Edition, String> {
        (Edition::ALL.into_iter())
            .find(|edition| edition.to_string() == year)
            .ok_or_else(|| format!("the kernel compiler does not know the edition `{year}`"))
    }
}
