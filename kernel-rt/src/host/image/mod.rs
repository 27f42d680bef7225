//! A compiled kernel as its stub embeds it, and the data that passes to and from its code.

mod choice;
mod code;
mod message;
mod params;
mod version;

pub(crate) use choice::{Choice, Rejection};
pub use code::{Code, Image, Native, Refused, Variant, refuse};
pub use message::MessageArgs;
pub use params::ParamBlock;
pub use version::{PassedOver, Version};
