//! A compiled kernel as its stub embeds it, and the data that passes to and from its code.

mod code;
mod message;
mod params;
mod version;

pub use code::{Code, Image, Native, Refused, Variant, refuse};
pub use message::MessageArgs;
pub use params::ParamBlock;
pub use version::Version;
