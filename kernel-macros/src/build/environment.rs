//! What the macro reads from its process's environment: the toolchain, and numeric settings.

use std::env;

use kernel_core::Toolchain;

/// The toolchain of this build. The rustc beside the running tool is preferred, as `PATH` may lead
/// to another.
pub fn toolchain() -> Toolchain {
    let name = format!("rustc{}", env::consts::EXE_SUFFIX);
    let beside = env::current_exe().map(|tool| tool.with_file_name(name));
    let named = || env::var_os("RUSTC").unwrap_or("rustc".into()).into();
    let found = beside.ok().filter(|path| path.is_file());
    Toolchain::own(found.unwrap_or_else(named))
}

/// The number in the variable `name`, unless that is unset or empty. The error says that it must be
/// `expected`.
pub fn number(name: &str, expected: &str) -> Result<Option<u64>, String> {
    let text = env::var(name).ok().filter(|text| !text.is_empty());
    let parse = |text: String| {
        (text.parse()).map_err(|_| format!("{name} must be {expected}, and is `{text}`"))
    };
    text.map(parse).transpose()
}
