//! Finds the profile that a dependency was built with, which decides its overflow checks and debug
//! assertions.
//!
//! Manifests, config files, variables and cargo's own arguments can all set a profile, separately
//! for each package, and a macro cannot see all of them. The only record of the outcome is a 64-bit
//! hash in the fingerprint. So this module tries profiles until one has that hash, which proves it
//! right.
//!
//! The search starts from the profile of the crate being built, and from cargo's `dev` and
//! `release`. It changes no field, then each single field, then each pair, and so on. A dependency
//! from a registry usually differs from the crate being built only in not being incremental, and is
//! found within a hundred tries. If two changes are not enough, the search also starts from the
//! profiles that manifests and config files spell out.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use rustc_stable_hash::StableSipHasher128;
use toml::de::DeValue;

use super::package::Package;
use crate::build::command_line::CommandLine;
use crate::build::toml_tree::{entries, parse_toml};

/// In how many fields a profile may differ from the nearest starting point.
const MAX_CHANGES: usize = 4;

/// The fields that cargo hashes before the lints, in its order. The types only need to hash as
/// cargo's do.
#[derive(Clone, Copy, PartialEq, Hash)]
struct Profile {
    opt_level: &'static str,
    lto: Lto,
    codegen_backend: Option<()>,
    codegen_units: Option<u32>,
    debuginfo: DebugInfo,
    split_debuginfo: Option<&'static str>,
    debug_assertions: bool,
    overflow_checks: bool,
    rpath: bool,
    incremental: bool,
    panic: Panic,
    strip: Option<&'static str>,
    rustflags: &'static [()],
    trim_paths: Option<()>,
    mode: Mode,
    extra_args: Option<()>,
    emits: Emits,
}

#[derive(Clone, Copy, PartialEq, Hash)]
enum Lto {
    Off,
    Bool(bool),
    Named(&'static str),
}

#[derive(Clone, Copy, PartialEq, Hash)]
enum DebugInfo {
    None,
    LineDirectivesOnly,
    LineTablesOnly,
    Limited,
    Full,
}

impl DebugInfo {
    fn named(level: Option<&str>) -> DebugInfo {
        match level {
            Some("line-directives-only") => DebugInfo::LineDirectivesOnly,
            Some("line-tables-only") => DebugInfo::LineTablesOnly,
            Some("1" | "limited") => DebugInfo::Limited,
            Some("2" | "full") => DebugInfo::Full,
            _ => DebugInfo::None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Hash)]
enum Panic {
    Unwind,
    Abort,
}

#[derive(Clone, Copy, PartialEq, Hash)]
enum Mode {
    _Test,
    Build,
    Check { test: bool },
}

/// What link-time optimisation needs of a library.
#[derive(Clone, Copy, PartialEq, Hash)]
enum Emits {
    _Linked,
    NoLto,
    ObjectAndBitcode,
    OnlyBitcode,
    OnlyObject,
}

const DEV: Profile = Profile {
    opt_level: "0",
    lto: Lto::Bool(false),
    codegen_backend: None,
    codegen_units: None,
    debuginfo: DebugInfo::Full,
    split_debuginfo: None,
    debug_assertions: true,
    overflow_checks: true,
    rpath: false,
    incremental: false,
    panic: Panic::Unwind,
    strip: None,
    rustflags: &[],
    trim_paths: None,
    mode: Mode::Build,
    extra_args: None,
    emits: Emits::OnlyObject,
};

const RELEASE: Profile = Profile {
    opt_level: "3",
    debuginfo: DebugInfo::None,
    debug_assertions: false,
    overflow_checks: false,
    strip: Some("debuginfo"),
    ..DEV
};

/// For each field that can be set, a function that returns a profile with each of that field's
/// values.
const FIELDS: [fn(Profile) -> Vec<Profile>; 12] = {
    macro_rules! values {
        ($($field:ident),+ in $values:expr) => {
            |profile| $values.map(|($($field,)+)| Profile { $($field,)+ ..profile }).to_vec()
        };
        ($field:ident: $values:expr) => { values!($field in $values.map(|value| (value,))) };
    }
    use {DebugInfo as D, Emits as E};
    [
        values!(incremental: [false, true]),
        values!(debug_assertions: [false, true]),
        values!(overflow_checks: [false, true]),
        values!(mode: [Mode::Build, Mode::Check { test: false }]),
        values!(opt_level: ["0", "1", "2", "3", "s", "z"]),
        values!(debuginfo: [D::None, D::LineDirectivesOnly, D::LineTablesOnly, D::Limited, D::Full]),
        values!(strip: [None, Some("debuginfo"), Some("symbols")]),
        values!(panic: [Panic::Unwind, Panic::Abort]),
        values!(rpath: [false, true]),
        values!(split_debuginfo: [None, Some("off"), Some("packed"), Some("unpacked")]),
        values!(codegen_units: [0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512].map(|n| (n > 0).then_some(n))),
        values!(lto, emits in [
            (Lto::Off, E::NoLto),
            (Lto::Bool(false), E::OnlyObject),
            (Lto::Bool(true), E::OnlyBitcode),
            (Lto::Bool(true), E::ObjectAndBitcode),
            (Lto::Bool(true), E::OnlyObject),
            (Lto::Named("thin"), E::OnlyBitcode),
            (Lto::Named("thin"), E::ObjectAndBitcode),
            (Lto::Named("thin"), E::OnlyObject),
            (Lto::Named("fat"), E::OnlyBitcode),
            (Lto::Named("fat"), E::ObjectAndBitcode),
            (Lto::Named("fat"), E::OnlyObject),
        ]),
    ]
};

impl Profile {
    /// Guesses the profile of the crate being built. Cargo's flags come before the user's, so the
    /// first value of each counts.
    fn of(command: &'static CommandLine) -> Profile {
        let value = |option| command.codegen(option).next();
        let is_on = |option| value(option).map(|value| value != "off");
        let opt_level = value("opt-level").unwrap_or("0");
        let debug_assertions = is_on("debug-assertions").unwrap_or(opt_level == "0");
        Profile {
            opt_level,
            codegen_units: value("codegen-units").and_then(|count| count.parse().ok()),
            debuginfo: DebugInfo::named(value("debuginfo")),
            split_debuginfo: value("split-debuginfo"),
            debug_assertions,
            overflow_checks: is_on("overflow-checks").unwrap_or(debug_assertions),
            rpath: value("rpath").is_some(),
            panic: value("panic").map_or(Panic::Unwind, |_| Panic::Abort),
            strip: value("strip"),
            mode: match command.only_checks() {
                true => Mode::Check { test: false },
                false => Mode::Build,
            },
            ..DEV
        }
    }

    /// This profile with the most common settings of a table such as `[profile.dev]` applied.
    fn with(mut self, table: &DeValue<'_>) -> Profile {
        for (key, value) in entries(table, &[]) {
            let number = value.as_integer().map(|number| number.as_str());
            let (text, is_on) = (value.as_str().or(number), value.as_bool() == Some(true));
            match key {
                "opt-level" => self.opt_level = text.unwrap_or("0").to_owned().leak(),
                "codegen-units" => self.codegen_units = text.and_then(|count| count.parse().ok()),
                "debug" => self.debuginfo = DebugInfo::named(text.or(is_on.then_some("2"))),
                "debug-assertions" => self.debug_assertions = is_on,
                "overflow-checks" => self.overflow_checks = is_on,
                _ => {}
            }
        }
        self
    }

    /// Finds a profile that passes `test`, and differs from this one in exactly `changes` of the
    /// `fields`.
    fn nearby(
        self,
        changes: usize,
        fields: &[fn(Profile) -> Vec<Profile>],
        test: &impl Fn(Profile) -> bool,
    ) -> Option<Profile> {
        if changes == 0 {
            return test(self).then_some(self);
        }
        fields.iter().enumerate().find_map(|(index, values)| {
            let mut changed = values(self).into_iter().filter(|other| *other != self);
            changed.find_map(|other| other.nearby(changes - 1, &fields[index + 1..], test))
        })
    }

    /// The flags for rustc. Like cargo, this omits rustc's defaults, so that the rustflags after
    /// them have the same effect.
    fn flags(self) -> Vec<String> {
        let mut flags = vec![format!("-Copt-level={}", self.opt_level)];
        if self.debug_assertions != (self.opt_level == "0") {
            flags.push(format!("-Cdebug-assertions={}", self.debug_assertions));
        }
        if self.overflow_checks != self.debug_assertions {
            flags.push(format!("-Coverflow-checks={}", self.overflow_checks));
        }
        if self.panic == Panic::Abort {
            flags.push("-Cpanic=abort".to_owned());
        }
        flags
    }
}

/// Applies to each of `bases` every profile and override in the manifests and config files that can
/// affect the package in `folder`.
fn written_profiles(bases: &[Profile], folder: &Path) -> Vec<Profile> {
    let current = env::current_dir().unwrap_or_default();
    let in_home = env::var_os("CARGO_HOME").map(|home| PathBuf::from(home).join("config.toml"));
    let paths = (current.ancestors().chain(folder.ancestors()))
        .flat_map(|folder| ["Cargo.toml", ".cargo/config.toml"].map(|name| folder.join(name)));
    let mut profiles = Vec::new();
    for text in paths.chain(in_home).flat_map(fs::read_to_string) {
        let Ok(file) = parse_toml(&text) else {
            continue;
        };
        for (_, table) in entries(&file, &["profile"]) {
            let overrides = entries(table, &["package"]).map(|(_, own)| own);
            for own in overrides.chain([table]) {
                for profile in bases.iter().map(|base| base.with(table).with(own)) {
                    if !profiles.contains(&profile) {
                        profiles.push(profile);
                    }
                }
            }
        }
    }
    profiles
}

/// The flags for the profile that, together with the lints of `package`, has this `hash`.
pub fn flags(
    hash: u64,
    package: &Package,
    local: &'static CommandLine,
) -> Result<Vec<String>, String> {
    // Dependencies tend to be alike, so each answer is a starting point for the next.
    static FOUND: Mutex<Vec<Profile>> = Mutex::new(Vec::new());
    let mut starts = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
    if starts.is_empty() {
        starts.extend([Profile::of(local), DEV, RELEASE]);
        starts.dedup();
    }
    let has_hash = |profile: Profile| {
        let mut hasher = StableSipHasher128::new();
        (profile, &package.lints).hash(&mut hasher);
        Hasher::finish(&hasher) == hash
    };
    let search = |starts: &[Profile], mut distances: RangeInclusive<usize>| {
        distances.find_map(|changes| {
            (starts.iter()).find_map(|start| start.nearby(changes, &FIELDS, &has_hash))
        })
    };
    // Cargo's own arguments leave no trace, and may set any number of codegen units.
    let with_any_units = || {
        let units = (1..=64).map(Some).map(|codegen_units| Profile {
            codegen_units,
            ..Profile::of(local)
        });
        Vec::from_iter(units)
    };
    let found = search(&starts, 0..=2)
        .or_else(|| search(&written_profiles(&starts, &package.folder), 0..=2))
        .or_else(|| search(&starts, 3..=MAX_CHANGES))
        .or_else(|| search(&with_any_units(), 0..=2));
    let profile = found.ok_or(
        "its profile, which says whether overflow panics, is not recognised; \
         set that in the workspace's manifest, and not by `--config` or `cargo rustc`",
    )?;
    if !starts.contains(&profile) {
        starts.insert(0, profile);
    }
    Ok(profile.flags())
}
