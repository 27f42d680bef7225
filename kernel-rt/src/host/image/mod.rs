//! A compiled kernel as its stub embeds it, and the data that passes to and from its code.

mod code;
mod last_launch;
mod message;
mod params;
mod version;

pub use code::{Code, Image, Native, Refused, Variant, refuse};
pub(crate) use last_launch::Rejection;
pub use last_launch::{LastLaunch, PassedOver};
pub use message::MessageArgs;
pub use params::ParamBlock;
pub use version::Version;
