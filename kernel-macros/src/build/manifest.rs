//! What the crate's `Cargo.toml` says to the macros.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

#[derive(Default)]
pub struct Manifest {
    /// The entries of `[package.metadata.kernel]`, each as the attribute would spell it.
    pub defaults: Vec<String>,
    /// The name that the crate gives `kernel-rt`, if it renames it.
    pub runtime_name: Option<String>,
}

impl Manifest {
    /// `None` in a build without cargo.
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
        let renamed = dependencies.find(|(_, entry)| {
            lookup(entry, &["package"]).and_then(DeValue::as_str) == Some("kernel-rt")
        });
        Ok(Manifest {
            defaults: defaults.collect(),
            runtime_name: renamed.map(|(name, _)| name.replace('-', "_")),
        })
    }
}

pub fn parse_toml(text: &str) -> Result<DeValue<'_>, String> {
    let table = DeTable::parse(text).map_err(|error| error.to_string())?;
    Ok(DeValue::Table(table.into_inner()))
}

pub fn lookup<'a, 'text>(value: &'a DeValue<'text>, path: &[&str]) -> Option<&'a DeValue<'text>> {
    path.iter()
        .try_fold(value, |value, key| Some(value.get(*key)?.get_ref()))
}

pub fn entries<'a, 'text>(
    value: &'a DeValue<'text>,
    path: &[&str],
) -> impl Iterator<Item = (&'a str, &'a DeValue<'text>)> + use<'a, 'text> {
    let table = lookup(value, path).and_then(DeValue::as_table);
    table
        .into_iter()
        .flatten()
        .map(|(key, value)| (&**key.get_ref(), value.get_ref()))
}

/// A value as Rust. No option takes the other kinds, so they all become `()` and are refused later.
fn spell(value: &DeValue<'_>) -> String {
    match value {
        DeValue::Boolean(value) => value.to_string(),
        DeValue::Integer(value) => value.to_string(),
        DeValue::String(value) => format!("{value:?}"),
        DeValue::Array(items) => format!(
            "[{}]",
            items
                .iter()
                .map(|item| spell(item.get_ref()) + ",")
                .collect::<String>()
        ),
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
