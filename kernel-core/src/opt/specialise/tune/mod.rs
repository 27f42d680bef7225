//! Reshapes code for a GPU, once its checks are gone and its indices are narrow.

pub mod align;
pub mod branches;
pub mod pointers;
pub mod share;
pub mod steps;
pub mod unroll;
pub mod widen;
