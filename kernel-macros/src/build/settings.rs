//! Works out a crate's settings. The command line lacks most `cfg`s, so rustc is asked for them.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;
use std::process::Command;

use kernel_core::{CrateSettings, Edition};

use super::command_line::CommandLine;

/// The flags that can change a `cfg`.
const CFG_FLAGS: [&str; 7] = ["--cfg", "--test", "--target", "--sysroot", "-C", "-O", "-Z"];

/// Gives the settings, and the target's triple.
pub fn ask_rustc(command: &CommandLine) -> Result<(CrateSettings, String), String> {
    let printed = print_host_and_cfg(command)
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
        overflow_checks: match command.codegen("overflow-checks").last() {
            Some(value) => matches!(value, "y" | "yes" | "on" | "true"),
            None => cfg.contains(&("debug_assertions".to_owned(), None)),
        },
        cfg,
        remapping: command.remapping(),
    };
    Ok((settings, triple))
}

fn print_host_and_cfg(command: &CommandLine) -> Result<String, String> {
    let mut rustc = Command::new(rustc_path());
    rustc.args(["--print", "host-tuple", "--print", "cfg"]);
    for (flag, value) in command
        .flags
        .iter()
        .filter(|(flag, _)| CFG_FLAGS.contains(&flag.as_str()))
    {
        rustc.arg(flag).args(value);
    }
    // These name cargo's job server, whose descriptors the child may not inherit.
    let output = rustc
        .env_remove("CARGO_MAKEFLAGS")
        .env_remove("MAKEFLAGS")
        .output();
    let output = output.map_err(|error| error.to_string())?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
    }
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
