//! The kernel attribute and its companions.
