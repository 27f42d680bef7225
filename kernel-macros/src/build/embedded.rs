//! A crate's source, encoded as the text of a `#[doc]` attribute, which rustc copies into the
//! crate's metadata.
//!
//! `device_library!()` emits this, so that other crates can read the source without cargo's
//! records. The text is a marker, then fields in hexadecimal that each end in a comma, then a full
//! stop. Tools that read documentation find no link or test in that.

use std::collections::BTreeMap;
use std::path::PathBuf;

use kernel_core::{CrateSettings, Remapping};

use super::search::after_each;

const MARKER: &str = "~kernel-device-library-1:";
const DIGITS: &[u8; 16] = b"0123456789abcdef";

/// The settings and source of a crate, which is all that a kernel in another crate needs of it.
#[derive(Debug, PartialEq)]
pub struct EmbeddedLibrary {
    pub settings: CrateSettings,
    /// The file name of each dependency, by the name that the crate uses.
    pub externs: BTreeMap<String, String>,
    pub files: BTreeMap<PathBuf, String>,
    /// The variables that those files read with `env!`.
    pub env: BTreeMap<String, String>,
    /// The artifact that it was found in. This field is not encoded.
    pub artifact: PathBuf,
}

impl EmbeddedLibrary {
    pub fn encode(&self) -> String {
        let mut text = MARKER.to_owned();
        let mut put = |fields: &[&str]| {
            for field in fields {
                for &byte in field.as_bytes() {
                    text.push(DIGITS[byte as usize >> 4] as char);
                    text.push(DIGITS[byte as usize & 15] as char);
                }
                text.push(',');
            }
        };
        let settings = &self.settings;
        let (root, edition) = (settings.root.to_string_lossy(), settings.edition);
        put(&[&settings.name, &settings.identity, &root]);
        put(&[&edition.to_string(), &settings.overflow_checks.to_string()]);
        let Remapping { macros, debuginfo } = &settings.remapping;
        for (scope, prefixes) in [("macros", macros), ("debuginfo", debuginfo)] {
            for (from, to) in &prefixes.0 {
                put(&[scope, &from.to_string_lossy(), &to.to_string_lossy()]);
            }
        }
        if let Some(version) = &settings.version {
            put(&["version", version, ""]);
        }
        for (name, value) in &settings.cfg {
            match value {
                Some(value) => put(&["cfg", name, value]),
                None => put(&["flag", name, ""]),
            }
        }
        for (name, file) in &self.externs {
            put(&["extern", name, file]);
        }
        for (path, source) in &self.files {
            put(&["file", &path.to_string_lossy(), source]);
        }
        for (name, value) in &self.env {
            put(&["env", name, value]);
        }
        text + "."
    }

    /// Reads the library in a crate's metadata, if it has one.
    pub fn find(metadata: &[u8]) -> Option<EmbeddedLibrary> {
        after_each(metadata, MARKER.as_bytes())
            .find_map(|at| EmbeddedLibrary::decode(&metadata[at..]))
    }

    fn decode(mut text: &[u8]) -> Option<EmbeddedLibrary> {
        let settings = CrateSettings {
            name: take_field(&mut text)?,
            identity: take_field(&mut text)?,
            root: take_field(&mut text)?.into(),
            edition: take_field(&mut text)?.parse().ok()?,
            overflow_checks: take_field(&mut text)?.parse().ok()?,
            version: None,
            cfg: Default::default(),
            remapping: Default::default(),
        };
        let mut library = EmbeddedLibrary {
            settings,
            externs: BTreeMap::new(),
            files: BTreeMap::new(),
            env: BTreeMap::new(),
            artifact: PathBuf::new(),
        };
        while !text.starts_with(b".") {
            let mut field = || take_field(&mut text);
            let (kind, key, value) = (field()?, field()?, field()?);
            let remapping = &mut library.settings.remapping;
            match kind.as_str() {
                "macros" => remapping.macros.0.push((key.into(), value.into())),
                "debuginfo" => remapping.debuginfo.0.push((key.into(), value.into())),
                "version" => library.settings.version = Some(key),
                "cfg" => _ = library.settings.cfg.insert((key, Some(value))),
                "flag" => _ = library.settings.cfg.insert((key, None)),
                "extern" => _ = library.externs.insert(key, value),
                "file" => _ = library.files.insert(key.into(), value),
                "env" => _ = library.env.insert(key, value),
                _ => return None,
            }
        }
        Some(library)
    }
}

fn take_field(text: &mut &[u8]) -> Option<String> {
    let digit = |digit: u8| match digit {
        b'0'..=b'9' => Some(digit - b'0'),
        b'a'..=b'f' => Some(digit - b'a' + 10),
        _ => None,
    };
    let mut bytes = Vec::new();
    loop {
        match *text {
            [b',', rest @ ..] => {
                *text = rest;
                return String::from_utf8(bytes).ok();
            }
            [high, low, rest @ ..] => {
                bytes.push(digit(*high)? << 4 | digit(*low)?);
                *text = rest;
            }
            _ => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use kernel_core::MemorySource;

    use super::*;

    #[test]
    fn a_library_is_found_among_other_bytes_and_only_whole() {
        let mut source = MemorySource::new("//! \"π\", ``` and ~\npub fn f() {}");
        source.settings.cfg.extend([
            ("unix".into(), None),
            ("feature".into(), Some(String::new())),
        ]);
        source.settings.version = Some("1.2.3".into());
        source.settings.remapping.macros.0 = vec![("/a".into(), "b".into())];
        let externs = BTreeMap::from([("gpu".into(), "libkernel_rt-1.rmeta".into())]);
        let library = EmbeddedLibrary {
            settings: source.settings,
            externs,
            files: source.files,
            env: BTreeMap::from([("OUT_DIR".into(), "/a b".into())]),
            artifact: PathBuf::new(),
        };
        let text = library.encode();
        assert_eq!(
            EmbeddedLibrary::find(format!("\0~~{MARKER}x{text}\u{c1}~").as_bytes()),
            Some(library)
        );
        for end in 0..text.len() {
            assert_eq!(EmbeddedLibrary::find(&text.as_bytes()[..end]), None);
        }
    }
}
