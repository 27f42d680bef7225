//! Parses the template and the options of `ptx!`, much as `rustc_builtin_macros::asm` does for
//! `asm!`.

use super::format::{self, Argument, Part, Spec};
use crate::ir::{InlinePtx, MemoryUse};

const ADVICE: &str = "write PTX's own braces as `{{` and `}}`";

/// The error is a message for the user.
pub type Read<T> = Result<T, String>;

/// An operand, as the template can refer to it.
pub struct Placeholder<'a> {
    pub name: Option<&'a str>,
    /// What stands for it in [`InlinePtx::text`].
    pub text: String,
}

/// Builds the [`InlinePtx::text`] of a template. The text is put in braces, so that the names it
/// declares stay local.
pub fn fill(template: &str, operands: &[Placeholder]) -> Read<String> {
    let mut missing = None;
    let parts = format::parse(template, |argument| {
        let (found, otherwise) = match argument {
            Argument::Position(at) => ((at < operands.len()).then_some(at), at.to_string()),
            Argument::Named(name) => (
                operands.iter().position(|one| one.name == Some(name)),
                format!("`{name}`; {ADVICE}"),
            ),
        };
        missing = found.is_none().then_some(otherwise);
        found
    });
    let parts = parts.ok_or_else(|| match missing {
        Some(operand) => format!("has no operand {operand}"),
        None => format!("has a lone brace; {ADVICE}"),
    })?;
    let (mut text, mut used) = (String::new(), vec![false; operands.len()]);
    for part in parts {
        let at = match part {
            Part::Text(part) => {
                text += &part.replace('$', "$$");
                continue;
            }
            Part::Value(at, spec) if spec == Spec::default() => at,
            Part::Value(at, spec) => {
                return Err(format!(
                    "cannot format an operand as in `{}`",
                    spec.placeholder(at)
                ));
            }
        };
        used[at] = true;
        text += &operands[at].text;
    }
    match used.iter().position(|&used| !used) {
        Some(at) => Err(format!("never uses its operand {at}")),
        None => Ok(format!("{{\n\t{}\n\t}}", contained(&text)?)),
    }
}

/// Checks that the braces, comments and strings in `text` are closed, so that it cannot affect the
/// code around it. ptxas accepts only ASCII, even in a comment, so other characters in comments are
/// escaped.
fn contained(text: &str) -> Read<String> {
    let is_plain = |c: char| c.is_ascii_graphic() || matches!(c, ' ' | '\t' | '\n');
    let (mut out, mut depth, mut rest) = (String::new(), 0usize, text);
    while let Some(first) = rest.chars().next() {
        let ending = |skip: usize, end: &str| Some(skip + rest[skip..].find(end)? + end.len());
        let is_comment = rest.starts_with("//") || rest.starts_with("/*");
        let length = match first {
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if is_comment => ending(2, "*/").ok_or("never closes a comment")?,
            '"' => ending(1, "\"").ok_or("never closes a string")?,
            '{' => {
                depth += 1;
                1
            }
            '}' => {
                depth = depth.checked_sub(1).ok_or("closes a brace too many")?;
                1
            }
            _ => first.len_utf8(),
        };
        for c in rest[..length].chars() {
            match c {
                '\n' => out += "\n\t",
                _ if is_plain(c) => out.push(c),
                _ if is_comment => out += &format!("U+{:04X}", u32::from(c)),
                _ => return Err(format!("has {c:?} outside a comment, and PTX is ASCII")),
            }
        }
        rest = &rest[length..];
    }
    match depth {
        0 => Ok(out),
        _ => Err("never closes a brace".to_owned()),
    }
}

/// Parses the contents of `options(..)`.
pub fn options(text: &str) -> Read<InlinePtx> {
    let mut ptx = InlinePtx::default();
    let text: String = text.split_whitespace().collect();
    for option in text.split_terminator(',') {
        let quoted = |key| option.strip_prefix(key)?.strip_suffix('"');
        let arch = || quoted("arch=\"sm_")?.parse().ok();
        let version = || {
            let (major, minor) = quoted("version=\"")?.split_once('.')?;
            let (major, minor) = (major.parse::<u8>().ok()?, minor.parse::<u8>().ok()?);
            (minor < 10).then_some(10 * u32::from(major) + u32::from(minor))
        };
        match option {
            "pure" => ptx.is_pure = true,
            "convergent" => ptx.is_convergent = true,
            "nomem" if ptx.memory == MemoryUse::Writes => ptx.memory = MemoryUse::None,
            "readonly" if ptx.memory == MemoryUse::Writes => ptx.memory = MemoryUse::Reads,
            "nomem" | "readonly" => return Err("takes one of `nomem` and `readonly`".to_owned()),
            _ if let Some(arch) = arch() => ptx.min_arch = arch,
            _ if let Some(version) = version() => ptx.min_version = version,
            _ => {
                return Err(format!(
                    "has no option `{option}`; it has `pure`, `nomem`, `readonly`, `convergent`, \
                     `arch = \"sm_80\"` and `version = \"7.0\"`"
                ));
            }
        }
    }
    if ptx.is_pure && ptx.memory == MemoryUse::Writes {
        return Err("needs `nomem` or `readonly` beside `pure`".to_owned());
    }
    Ok(ptx)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(template: &str) -> Read<String> {
        let text = "${0}".to_owned();
        let name = Some("x");
        fill(template, &[Placeholder { name, text }])
    }

    #[test]
    fn text_stays_text() {
        let got = filled("mov.b64 {{%a, $b}}, {x}; // é }} $1");
        let want = "{\n\tmov.b64 {%a, $$b}, ${0}; // U+00E9 } $$1\n\t}";
        assert_eq!(got.as_deref(), Ok(want));
    }

    #[test]
    fn a_template_cannot_reach_the_code_around_it() {
        for (template, complaint) in [
            ("{} {", "lone brace"),
            ("{} }", "lone brace"),
            ("{} }} {{", "a brace too many"),
            ("{} {{", "never closes a brace"),
            ("{} /* ", "never closes a comment"),
            ("{} \"", "never closes a string"),
            ("{} é", "PTX is ASCII"),
            ("{} \0", "PTX is ASCII"),
            ("{} {}", "no operand 1"),
            ("{%a, %b}", "no operand `%a, %b`"),
            ("{:x}", "cannot format"),
            ("trap;", "never uses"),
        ] {
            let error = filled(template).unwrap_err();
            assert!(error.contains(complaint), "{template}: {error}");
        }
    }

    #[test]
    fn options_are_checked() {
        let ptx = options("pure, nomem, arch = \"sm_90\", version = \"8.1\",").unwrap();
        assert_eq!((ptx.min_arch, ptx.min_version), (90, 81));
        for wrong in ["pure", "nomem, readonly", "arch = 80", "version = \"8.10\""] {
            assert!(options(wrong).is_err(), "{wrong}");
        }
    }
}
