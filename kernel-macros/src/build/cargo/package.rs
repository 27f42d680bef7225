//! Reads what a dependency's manifest says about how it is compiled, including what it inherits
//! from its workspace.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use toml::de::DeValue;

use super::{not_understood, read};
use crate::build::toml_tree::{entries, lookup, parse_toml, string};

/// The keys of `[package]` that cargo passes on unchanged as variables. It joins a list with
/// colons.
const TEXT_FIELDS: [&str; 9] = [
    "authors",
    "description",
    "homepage",
    "license",
    "license-file",
    "name",
    "readme",
    "repository",
    "rust-version",
];

pub struct Package {
    pub folder: PathBuf,
    /// The variables that cargo derives from the manifest.
    pub variables: Vec<(String, String)>,
    pub edition: String,
    pub version: Option<String>,
    /// The flags that `[lints]` stands for.
    pub lints: Vec<String>,
}

impl Package {
    /// Reads the manifest of the package `name`, which is in a folder above its `root` file.
    pub fn holding(root: &Path, name: &str) -> Result<Package, String> {
        for path in root.ancestors().map(|folder| folder.join("Cargo.toml")) {
            let Ok(text) = read(&path) else { continue };
            let manifest = parse_toml(&text).map_err(|_| not_understood(&path))?;
            if string(&manifest, &["package", "name"]) == Some(name) {
                let workspace = workspace_text(&path, &manifest).unwrap_or_default();
                let workspace = parse_toml(&workspace).ok();
                return (workspace
                    .and_then(|workspace| Package::parse(&path, &manifest, &workspace)))
                .ok_or_else(|| not_understood(&path));
            }
        }
        Err(format!(
            "no folder above {} has its manifest",
            root.display()
        ))
    }

    fn parse<'text>(
        path: &Path,
        manifest: &DeValue<'text>,
        workspace: &DeValue<'text>,
    ) -> Option<Package> {
        // The outer `None` means that the workspace lacks an inherited value, and the inner one
        // that the key is not set.
        let field = |path: &[&str]| match lookup(manifest, path) {
            Some(value) if value.get("workspace").is_some() => {
                lookup(workspace, &[&["workspace"], path].concat()).map(Some)
            }
            own => Some(own),
        };
        let edition = field(&["lib", "edition"])?.or(field(&["package", "edition"])?);
        let version = field(&["package", "version"])?.and_then(DeValue::as_str);
        let mut variables = version_variables(version.unwrap_or("0.0.0"));
        for key in TEXT_FIELDS {
            let value = field(&["package", key])?;
            let parts = value.and_then(DeValue::as_array).into_iter().flatten();
            let parts = value.into_iter().chain(parts.map(|part| part.get_ref()));
            let text = Vec::from_iter(parts.filter_map(DeValue::as_str)).join(":");
            let name = key.to_uppercase().replace('-', "_");
            variables.push((format!("CARGO_PKG_{name}"), text));
        }
        let folder = path.parent()?;
        let places = [
            ("CARGO_MANIFEST_DIR", folder),
            ("CARGO_MANIFEST_PATH", path),
        ];
        variables.extend(places.map(|(name, path)| (name.into(), path.to_string_lossy().into())));
        Some(Package {
            folder: folder.to_owned(),
            variables,
            edition: edition.map_or(Some("2015"), DeValue::as_str)?.to_owned(),
            version: version.map(str::to_owned),
            lints: field(&["lints"])?.map_or(Some(Vec::new()), lint_flags)?,
        })
    }
}

fn version_variables(version: &str) -> Vec<(String, String)> {
    let release = version.split('+').next().unwrap_or(version);
    let (numbers, pre) = release.split_once('-').unwrap_or((release, ""));
    let numbers = ["_MAJOR", "_MINOR", "_PATCH"]
        .into_iter()
        .zip(numbers.split('.'));
    (numbers.chain([("", version), ("_PRE", pre)]))
        .map(|(part, value)| (format!("CARGO_PKG_VERSION{part}"), value.to_owned()))
        .collect()
}

/// The root manifest of the workspace, if the one at `path` inherits anything.
fn workspace_text(path: &Path, manifest: &DeValue<'_>) -> Option<String> {
    let mut values =
        (entries(manifest, &["package"]).chain(entries(manifest, &[]))).map(|(_, value)| value);
    values.find(|value| lookup(value, &["workspace"]).is_some_and(DeValue::is_bool))?;
    let folder = path.with_file_name(string(manifest, &["package", "workspace"]).unwrap_or("."));
    let mut texts = (folder.ancestors()).filter_map(|folder| read(&folder.join("Cargo.toml")).ok());
    texts.find(|text| parse_toml(text).is_ok_and(|root| root.get("workspace").is_some()))
}

/// The flags for a `[lints]` table. They must have cargo's spelling and order, because it hashes
/// them with the profile.
fn lint_flags(tools: &DeValue<'_>) -> Option<Vec<String>> {
    let mut levels = Vec::new();
    for (tool, lints) in entries(tools, &[]).filter(|(tool, _)| *tool != "cargo") {
        for (name, lint) in entries(lints, &[]) {
            let level = lint.as_str().or(string(lint, &["level"]))?;
            let priority = match lookup(lint, &["priority"]) {
                Some(priority) => priority.as_integer()?.as_str().parse::<i8>().ok()?,
                None => 0,
            };
            let flag = match tool {
                "rust" => format!("--{level}={name}"),
                _ => format!("--{level}={tool}::{name}"),
            };
            levels.push((priority, Reverse(name), flag));
        }
    }
    levels.sort();
    let mut flags: Vec<_> = levels.into_iter().map(|(.., flag)| flag).collect();
    if let Some(cfgs) = lookup(tools, &["rust", "unexpected_cfgs", "check-cfg"]) {
        for cfg in cfgs.as_array()?.iter() {
            flags.extend(["--check-cfg", cfg.get_ref().as_str()?].map(str::to_owned));
        }
    }
    Some(flags)
}
