//! Parses rustc's command line, as `rustc_session::config` does.
//!
//! A macro runs inside rustc, so the arguments of this process say how the crate is being built.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use kernel_core::{Prefixes, Remapping};

/// rustc's flags that take a value, in any of the forms `-Cx`, `-C x`, `--cfg=x` and `--cfg x`.
const VALUE_FLAGS: &str = "-A -C -D -F -L -W -Z -l -o --allow --cap-lints --cfg --check-cfg --codegen --color \
    --crate-name --crate-type --deny --diagnostic-width --edition --emit --env-set --error-format --extern \
    --forbid --force-warn --json --out-dir --print --remap-path-prefix --remap-path-scope --sysroot --target --warn";

#[derive(Default)]
pub struct CommandLine {
    /// The tool's name, such as `rustc` or `clippy-driver`.
    pub tool: String,
    /// The crate's root file, or `-`.
    pub input: Option<PathBuf>,
    /// Each flag in order, with its value if it takes one.
    pub flags: Vec<(String, Option<String>)>,
}

impl CommandLine {
    pub fn current() -> &'static CommandLine {
        static CURRENT: OnceLock<CommandLine> = OnceLock::new();
        CURRENT.get_or_init(|| {
            CommandLine::parse(std::env::args_os().map(|arg| arg.to_string_lossy().into_owned()))
        })
    }

    pub fn parse(args: impl IntoIterator<Item = String>) -> CommandLine {
        let mut args = args.into_iter().flat_map(expand_argument_file);
        let program = PathBuf::from(args.next().unwrap_or_default());
        let tool = program.file_stem().unwrap_or_default();
        let mut command = CommandLine {
            tool: tool.to_string_lossy().into_owned(),
            ..CommandLine::default()
        };
        while let Some(arg) = args.next() {
            if arg == "-" || !arg.starts_with('-') {
                // Wrappers such as clippy's put rustc's own path first.
                command.input = Some(arg.into());
                continue;
            }
            let parts = match arg.starts_with("--") {
                true => arg.split_once('='),
                false => arg.split_at_checked(2).filter(|parts| !parts.1.is_empty()),
            };
            let (flag, attached) = parts.map_or((&*arg, None), |(flag, value)| (flag, Some(value)));
            let takes_value = VALUE_FLAGS.split_whitespace().any(|known| known == flag);
            let value = takes_value
                .then(|| attached.map(str::to_owned).or_else(|| args.next()))
                .flatten();
            command.flags.push(match flag {
                "--codegen" => ("-C".to_owned(), value),
                "-O" => ("-C".to_owned(), Some("opt-level=3".to_owned())),
                _ => (flag.to_owned(), value),
            });
        }
        command
    }

    /// Whether this process checks or builds a crate.
    pub fn compiles(&self) -> bool {
        self.tool != "rustdoc"
            && (self.reads_stdin() || self.input.as_deref().is_some_and(Path::is_file))
    }

    /// Whether it generates no code, as under `cargo check`.
    pub fn only_checks(&self) -> bool {
        self.values("--emit").any(|kinds| !kinds.contains("link"))
    }

    pub fn reads_stdin(&self) -> bool {
        self.input.as_deref() == Some(Path::new("-"))
    }

    pub fn values<'a>(&'a self, flag: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.flags
            .iter()
            .filter(move |(name, _)| name == flag)
            .filter_map(|(_, value)| value.as_deref())
    }

    /// The value of the last occurrence of `flag`, which is the one that rustc uses.
    pub fn last<'a>(&'a self, flag: &'a str) -> Option<&'a str> {
        self.values(flag).next_back()
    }

    /// The values of one `-C` option, in order. An option without a value gives `yes`.
    pub fn codegen<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        self.values("-C").filter_map(move |setting| {
            let (name, value) = setting.split_once('=').unwrap_or((setting, "yes"));
            (name.replace('_', "-") == option).then_some(value)
        })
    }

    /// The file name of each dependency, by the name that the crate uses.
    pub fn externs(&self) -> BTreeMap<String, String> {
        let entries = self.values("--extern").map(|entry| {
            let (name, path) = entry.split_once('=').unwrap_or((entry, ""));
            let name = name.rsplit(':').next().unwrap_or(name);
            let file = Path::new(path).file_name().and_then(|file| file.to_str());
            let file = file.map_or_else(|| format!("lib{name}.rlib"), str::to_owned);
            (name.to_owned(), file)
        });
        entries.collect()
    }

    /// The folders that hold the crate's dependencies, direct or not.
    pub fn library_folders(&self) -> Vec<&Path> {
        let beside_externs = self
            .values("--extern")
            .filter_map(|entry| Path::new(entry.split_once('=')?.1).parent());
        let searched = self.values("-L").map(|entry| match entry.split_once('=') {
            Some(("dependency" | "crate" | "all" | "native" | "framework", folder)) => {
                Path::new(folder)
            }
            _ => Path::new(entry),
        });
        beside_externs.chain(searched).collect()
    }

    /// The flags with which another run of rustc loads the crate in `artifact` as `name`.
    pub fn flags_to_load(&self, name: &str, artifact: &Path) -> Vec<String> {
        let folders = self.library_folders().into_iter();
        let targets = self.values("--target");
        (folders.map(|folder| format!("-Ldependency={}", Path::new(".").join(folder).display())))
            .chain(targets.map(|to| format!("--target={to}")))
            .chain([format!("--extern={name}={}", artifact.display())])
            .collect()
    }

    /// How rustc rewrites the source paths that it puts into the program.
    pub fn remapping(&self) -> Remapping {
        let scopes = self.last("--remap-path-scope");
        let prefixes = |scope| {
            let covers = |named| [scope, "object", "all"].contains(&named);
            let mappings = (self.values("--remap-path-prefix"))
                .filter(|_| scopes.is_none_or(|scopes| scopes.split(',').any(covers)))
                .filter_map(|mapping| mapping.rsplit_once('='));
            let mappings = mappings.map(|(from, to)| (from.into(), to.into()));
            Prefixes(mappings.collect())
        };
        Remapping {
            macros: prefixes("macro"),
            debuginfo: prefixes("debuginfo"),
        }
    }
}

/// Replaces an argument `@path` by the lines of that file.
fn expand_argument_file(arg: String) -> Vec<String> {
    let path = arg.strip_prefix('@');
    match path.and_then(|path| std::fs::read_to_string(path).ok()) {
        Some(text) => text.lines().map(str::to_owned).collect(),
        None => vec![arg],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> CommandLine {
        CommandLine::parse(line.split(' ').map(str::to_owned))
    }

    #[test]
    fn reads_every_spelling_of_a_flag() {
        let command = parse(
            "/bin/clippy-driver /bin/rustc --crate-name a src/lib.rs --edition=2021 -Coverflow_checks --test \
             --codegen overflow-checks=off -o out --extern priv:gpu=/t/libkernel_rt-1.rmeta --extern plain -L dependency=/d",
        );
        assert_eq!(command.tool, "clippy-driver");
        assert_eq!(command.input, Some("src/lib.rs".into()));
        assert_eq!(command.values("--edition").collect::<Vec<_>>(), ["2021"]);
        assert_eq!(
            command.codegen("overflow-checks").collect::<Vec<_>>(),
            ["yes", "off"]
        );
        assert_eq!(command.externs()["gpu"], "libkernel_rt-1.rmeta");
        assert_eq!(command.externs()["plain"], "libplain.rlib");
        assert_eq!(
            command.library_folders(),
            [Path::new("/t"), Path::new("/d")]
        );
    }

    #[test]
    fn reads_argument_files() {
        let path = std::env::temp_dir().join(format!("kernel-macros-args-{}", std::process::id()));
        std::fs::write(&path, "--cfg\nfeature=\"a b\"\n-\n").unwrap();
        let command = CommandLine::parse(["rustc".to_owned(), format!("@{}", path.display())]);
        std::fs::remove_file(path).unwrap();
        assert_eq!(
            command.values("--cfg").collect::<Vec<_>>(),
            ["feature=\"a b\""]
        );
        assert!(command.reads_stdin() && command.compiles());
    }

    #[test]
    fn editors_and_rustdoc_compile_nothing() {
        assert!(!parse("rust-analyzer-proc-macro-srv --format json").compiles());
        assert!(!parse("rustdoc src/lib.rs").compiles());
        assert!(parse("rustc src/lib.rs").compiles());
    }

    #[test]
    fn the_last_matching_prefix_is_remapped() {
        let command = parse("rustc --remap-path-prefix /a=/x --remap-path-prefix=/a/b=/y");
        let prefixes = command.remapping().macros;
        assert_eq!(prefixes.apply("/a/b/c.rs"), "/y/c.rs");
        assert_eq!(prefixes.apply("/a/c.rs"), "/x/c.rs");
        assert_eq!(prefixes.apply("/ab/c.rs"), "/ab/c.rs");
    }

    #[test]
    fn a_scope_limits_the_remapping() {
        for (scope, paths) in [
            ("macro", ["/x/c.rs", "/a/c.rs"]),
            ("diagnostics,debuginfo", ["/a/c.rs", "/x/c.rs"]),
            ("object", ["/x/c.rs", "/x/c.rs"]),
        ] {
            let command = parse(&format!(
                "rustc --remap-path-prefix /a=/x --remap-path-scope={scope}"
            ));
            let Remapping { macros, debuginfo } = command.remapping();
            assert_eq!(
                [macros, debuginfo].map(|prefixes| prefixes.apply("/a/c.rs")),
                paths
            );
        }
    }
}
