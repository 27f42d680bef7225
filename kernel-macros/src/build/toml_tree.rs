//! Helpers for navigating a parsed TOML document.

use toml::de::{DeTable, DeValue};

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
    let entries = table.into_iter().flatten();
    entries.map(|(key, value)| (&**key.get_ref(), value.get_ref()))
}

pub fn string<'a>(value: &'a DeValue<'_>, path: &[&str]) -> Option<&'a str> {
    lookup(value, path)?.as_str()
}
