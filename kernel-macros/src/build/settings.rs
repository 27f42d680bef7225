//! Works out a crate's settings from its command line. That lacks most `cfg` options, so rustc is
//! asked to print them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use kernel_core::CrateSettings;

use super::command_line::CommandLine;
use super::environment::toolchain;

/// The `-C` options that can change a `cfg`, besides `debug-assertions` and `overflow-checks`.
const CFG_OPTIONS: [&str; 4] = ["panic", "relocation-model", "target-cpu", "target-feature"];

/// Returns the settings of the crate that `command` compiles, and the target's triple.
pub fn ask_rustc(command: &CommandLine) -> Result<(CrateSettings, String), String> {
    let is_on = |option| {
        let value = command.codegen(option).last();
        value.map(|value| matches!(value, "y" | "yes" | "on" | "true"))
    };
    let is_optimised = command.codegen("opt-level").last().unwrap_or("0") != "0";
    let debug_assertions = is_on("debug-assertions").unwrap_or(!is_optimised);
    let overflow_checks = is_on("overflow-checks").unwrap_or(debug_assertions);

    let mut flags = vec![
        format!("-Cdebug-assertions={debug_assertions}"),
        format!("-Coverflow-checks={overflow_checks}"),
    ];
    for flag in ["--target", "--sysroot", "-Z"] {
        let values = command.values(flag);
        flags.extend(values.flat_map(|value| [flag, value].map(str::to_owned)));
    }
    for option in CFG_OPTIONS {
        let values = command.codegen(option);
        flags.extend(values.map(|value| format!("-C{option}={value}")));
    }
    let printed = print_host_and_cfg(flags)
        .map_err(|why| format!("cannot run `rustc --print cfg`: {why}"))?;
    let (host, cfg) = printed.split_once('\n').unwrap_or((&printed, ""));
    let triple = command.last("--target").unwrap_or(host.trim_end());
    let mut cfg = BTreeSet::from_iter(cfg.lines().filter_map(parse_cfg));
    for text in command.values("--cfg") {
        cfg.insert(parse_cfg(text).ok_or_else(|| format!("cannot read `--cfg {text}`"))?);
    }
    if command.flags.iter().any(|(flag, _)| flag == "--test") {
        cfg.insert(("test".to_owned(), None));
    }
    if command.tool == "clippy-driver" {
        cfg.insert(("clippy".to_owned(), None));
    }
    let holds = |name: &str, value: &str| cfg.contains(&(name.to_owned(), Some(value.to_owned())));
    if !holds("target_pointer_width", "64") || !holds("target_endian", "little") {
        return Err(format!(
            "kernels need a 64-bit little-endian target, which {triple} is not"
        ));
    }

    let root = command.input.clone().unwrap_or_default();
    let stem = root.file_stem().unwrap_or_default().to_string_lossy();
    let name = (command.last("--crate-name")).map_or_else(|| stem.replace('-', "_"), str::to_owned);
    let settings = CrateSettings {
        identity: (command.codegen("metadata"))
            .fold(name.clone(), |identity, part| identity + "-" + part),
        name,
        root,
        edition: command.last("--edition").unwrap_or("2015").parse()?,
        version: None,
        overflow_checks,
        cfg,
        remapping: command.remapping(),
    };
    Ok((settings, triple.to_owned()))
}

/// Reads `name` or `name = "value"`.
fn parse_cfg(text: &str) -> Option<(String, Option<String>)> {
    let (name, value) = match text.split_once('=') {
        Some((name, literal)) => (name, Some(unquote(literal.trim())?)),
        None => (text, None),
    };
    Some((name.trim().trim_start_matches("r#").to_owned(), value))
}

/// Parses a string literal as JSON, which has the usual escapes. This also runs on the compiler's
/// thread, where `syn` cannot make tokens.
fn unquote(literal: &str) -> Option<String> {
    jzon::parse(literal).ok()?.take_string()
}

/// Runs `rustc --print`. Most crates of a build have the same flags, so the output is memoised.
fn print_host_and_cfg(flags: Vec<String>) -> Result<String, String> {
    static PRINTED: Mutex<BTreeMap<Vec<String>, String>> = Mutex::new(BTreeMap::new());
    let mut printed = PRINTED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(text) = printed.get(&flags) {
        return Ok(text.clone());
    }
    let output = (toolchain().command())
        .args(["--print", "host-tuple", "--print", "cfg"])
        .args(&flags)
        .output();
    let output = output.map_err(|error| error.to_string())?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into_owned());
    }
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    Ok(printed.entry(flags).or_insert(text).clone())
}

#[cfg(test)]
mod tests {
    use kernel_core::Edition;

    use super::*;

    fn settings(flags: &str) -> CrateSettings {
        let line = format!("rustc my-tool.rs {flags}");
        let command = CommandLine::parse(line.split_whitespace().map(str::to_owned));
        ask_rustc(&command).unwrap().0
    }

    #[test]
    fn overflow_checks_follow_the_profile() {
        assert!(settings("").overflow_checks);
        assert!(!settings("-O").overflow_checks);
        assert!(settings("-C opt-level=3 -C debug-assertions=on").overflow_checks);
        assert!(settings("-C opt-level=3 -C overflow-checks").overflow_checks);
        assert!(!settings("-C overflow-checks=off").overflow_checks);
    }

    #[test]
    fn cfgs_come_from_the_flags_and_the_target() {
        let settings = settings("--test --cfg feature=\"fast\" --edition 2021");
        assert_eq!(
            (settings.name.as_str(), settings.edition),
            ("my_tool", Edition::E2021)
        );
        for (name, value) in [
            ("test", None),
            ("feature", Some("fast")),
            ("target_endian", Some("little")),
        ] {
            let option = (name.to_owned(), value.map(str::to_owned));
            assert!(settings.cfg.contains(&option), "{name}");
        }
    }
}
