//! Works out a crate's settings. The command line lacks most `cfg`s, so rustc is asked for them.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use kernel_core::{CrateSettings, Edition};

use super::command_line::CommandLine;

/// The `-C` options that can change a `cfg`, besides those for checks.
const CFG_OPTIONS: [&str; 4] = ["panic", "relocation-model", "target-cpu", "target-feature"];

/// Gives the settings, and the target's triple.
pub fn ask_rustc(command: &CommandLine) -> Result<(CrateSettings, String), String> {
    let is_on = |option| {
        let value = command.codegen(option).last();
        value.map(|value| matches!(value, "y" | "yes" | "on" | "true"))
    };
    let is_optimised = command
        .codegen("opt-level")
        .last()
        .is_some_and(|level| level != "0");
    let debug_assertions = is_on("debug-assertions").unwrap_or(!is_optimised);
    let overflow_checks = is_on("overflow-checks").unwrap_or(debug_assertions);

    let mut flags = vec![
        format!("-Cdebug-assertions={debug_assertions}"),
        format!("-Coverflow-checks={overflow_checks}"),
    ];
    for flag in ["--target", "--sysroot", "-Z"] {
        flags.extend(
            command
                .values(flag)
                .flat_map(|value| [flag, value].map(str::to_owned)),
        );
    }
    for option in CFG_OPTIONS {
        flags.extend(
            command
                .codegen(option)
                .map(|value| format!("-C{option}={value}")),
        );
    }
    let printed = print_host_and_cfg(flags)
        .map_err(|why| format!("cannot run `rustc --print cfg`: {why}"))?;
    let (host, cfg) = printed.split_once('\n').unwrap_or((&printed, ""));
    let triple = command
        .values("--target")
        .next_back()
        .unwrap_or(host.trim_end())
        .to_owned();
    let cfg = cfg.lines().map(|line| match line.split_once('=') {
        Some((name, quoted)) => {
            let value = quoted
                .strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'));
            (name.to_owned(), Some(value.unwrap_or(quoted).to_owned()))
        }
        None => (line.to_owned(), None),
    });
    let mut cfg: BTreeSet<_> = cfg.collect();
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
    let name = match command.values("--crate-name").next_back() {
        Some(name) => name.to_owned(),
        None => root
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .replace('-', "_"),
    };
    let settings = CrateSettings {
        identity: command
            .codegen("metadata")
            .fold(name.clone(), |identity, part| identity + "-" + part),
        name,
        root,
        edition: command
            .values("--edition")
            .next_back()
            .map_or(Ok(Edition::E2015), str::parse)?,
        version: None,
        overflow_checks,
        cfg,
        remapping: command.remapping(),
    };
    Ok((settings, triple))
}

/// Reads `name` or `name = "value"`.
fn parse_cfg(text: &str) -> Option<(String, Option<String>)> {
    let (name, value) = match text.split_once('=') {
        Some((name, literal)) => (name, Some(unquote(literal.trim())?)),
        None => (text, None),
    };
    Some((name.trim().trim_start_matches("r#").to_owned(), value))
}

/// This also runs on the compiler's thread, where `syn` cannot make tokens. JSON has the usual escapes.
fn unquote(literal: &str) -> Option<String> {
    jzon::parse(literal).ok()?.take_string()
}

/// Most crates of a build have the same flags, so rustc runs once.
fn print_host_and_cfg(flags: Vec<String>) -> Result<String, String> {
    static PRINTED: Mutex<BTreeMap<Vec<String>, String>> = Mutex::new(BTreeMap::new());
    let mut printed = PRINTED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(text) = printed.get(&flags) {
        return Ok(text.clone());
    }
    let output = tool(rustc_path())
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

/// A command that runs a compiler.
pub fn tool(program: PathBuf) -> Command {
    let mut command = Command::new(program);
    // These name cargo's job server, whose descriptors the child may not inherit.
    command
        .env_remove("CARGO_MAKEFLAGS")
        .env_remove("MAKEFLAGS");
    command
}

/// The rustc beside the running tool is of the same toolchain, whatever the path holds.
pub fn rustc_path() -> PathBuf {
    let beside = env::current_exe()
        .map(|tool| tool.with_file_name(format!("rustc{}", env::consts::EXE_SUFFIX)));
    let named = || {
        env::var_os("RUSTC")
            .unwrap_or_else(|| "rustc".into())
            .into()
    };
    beside
        .ok()
        .filter(|path| path.is_file())
        .unwrap_or_else(named)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(flags: &str) -> CrateSettings {
        let line = format!("rustc my-tool.rs {flags}");
        ask_rustc(&CommandLine::parse(
            line.split_whitespace().map(str::to_owned),
        ))
        .unwrap()
        .0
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
            assert!(
                settings
                    .cfg
                    .contains(&(name.to_owned(), value.map(str::to_owned))),
                "{name}"
            );
        }
    }
}
