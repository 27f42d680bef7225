//! Reads the kernel defaults, and the name of the runtime crate, from the crate's `Cargo.toml`.

use std::path::{Path, PathBuf};

use toml::de::DeValue;

use super::toml_tree::{entries, parse_toml, string};

#[derive(Default)]
pub struct Manifest {
    /// The entries of `[package.metadata.kernel]`, each written as an option of the attribute.
    pub defaults: Vec<String>,
    /// The name that the crate gives `kernel-rt`, if it renames it.
    pub runtime_name: Option<String>,
}

impl Manifest {
    /// The path of the manifest, or `None` in a build without cargo.
    pub fn path() -> Option<PathBuf> {
        let folder = std::env::var("CARGO_MANIFEST_DIR").ok()?;
        Some(Path::new(&folder).join("Cargo.toml")).filter(|path| path.is_file())
    }

    pub fn read() -> Result<Manifest, String> {
        let Some(path) = Manifest::path() else {
            return Ok(Manifest::default());
        };
        let text = std::fs::read_to_string(&path).map_err(|error| error.to_string());
        text.and_then(|text| Manifest::parse(&text))
            .map_err(|why| format!("cannot read {}: {why}", path.display()))
    }

    fn parse(text: &str) -> Result<Manifest, String> {
        let root = parse_toml(text)?;
        let defaults = entries(&root, &["package", "metadata", "kernel"])
            .map(|(key, value)| format!("{key} = {}", spell(value)));
        let mut dependencies =
            entries(&root, &["dependencies"]).chain(entries(&root, &["dev-dependencies"]));
        let renamed =
            dependencies.find(|(_, entry)| string(entry, &["package"]) == Some("kernel-rt"));
        Ok(Manifest {
            defaults: defaults.collect(),
            runtime_name: renamed.map(|(name, _)| name.replace('-', "_")),
        })
    }
}

/// Writes a TOML value as Rust. No option takes the other kinds of value, so they become `()` and
/// are refused later.
fn spell(value: &DeValue<'_>) -> String {
    match value {
        DeValue::Boolean(value) => value.to_string(),
        DeValue::Integer(value) => value.to_string(),
        DeValue::String(value) => format!("{value:?}"),
        DeValue::Array(items) => {
            let items = items.iter().map(|item| spell(item.get_ref()) + ",");
            format!("[{}]", String::from_iter(items))
        }
        _ => "()".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_defaults_and_the_renamed_runtime() {
        let text = "[package.metadata.kernel]\nalways_inline = 'force'\nblock = [8, 4]\nfma = true\n\
                    [dependencies]\nrand = '1'\nmy-gpu = { package = 'kernel-rt' }";
        let manifest = Manifest::parse(text).unwrap();
        assert_eq!(
            manifest.defaults,
            ["always_inline = \"force\"", "block = [8,4,]", "fma = true"]
        );
        assert_eq!(manifest.runtime_name.as_deref(), Some("my_gpu"));
    }
}
