//! Parses a dep-info (`.d`) file, in which rustc lists the files and variables that it read.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// The inputs of one run of rustc.
#[derive(Debug, Default, PartialEq)]
pub struct DepInfo {
    /// The root file, then the others, each as rustc spelled it.
    pub files: Vec<PathBuf>,
    /// The variables that `env!` or `option_env!` found set.
    pub env: BTreeMap<String, String>,
}

impl DepInfo {
    /// Parses the file. Returns `None` if it lists no input.
    pub(super) fn parse(text: &str) -> Option<DepInfo> {
        let mut inputs = DepInfo::default();
        for line in text.lines() {
            if let Some(variable) = line.strip_prefix("# env-dep:") {
                if let Some((name, value)) = variable.split_once('=') {
                    inputs.env.insert(unescape(name)?, unescape(value)?);
                }
            } else if let Some(file) = line.strip_suffix(':') {
                // Each input is also the target of an empty rule.
                inputs.files.push(file.replace("\\ ", " ").into());
            }
        }
        (!inputs.files.is_empty()).then_some(inputs)
    }
}

fn unescape(text: &str) -> Option<String> {
    let (mut plain, mut chars) = (String::new(), text.chars());
    while let Some(next) = chars.next() {
        plain.push(match next {
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                '\\' => '\\',
                _ => return None,
            },
            other => other,
        });
    }
    Some(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_escaped_files_and_variables() {
        let text = "out/a.d: my\\ lib.rs b.rs\n\nmy\\ lib.rs:\nb.rs:\n\n\
                    # env-dep:UNSET\n# env-dep:SET=a=\\\\n\\n:\n";
        let expected = DepInfo {
            files: vec!["my lib.rs".into(), "b.rs".into()],
            env: BTreeMap::from([("SET".into(), "a=\\n\n:".into())]),
        };
        assert_eq!(DepInfo::parse(text), Some(expected));
        assert_eq!(DepInfo::parse(""), None);
        assert_eq!(DepInfo::parse("a.rs:\n# env-dep:A=\\t"), None);
    }
}
