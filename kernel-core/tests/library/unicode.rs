//! The library's Unicode tables against the toolchain's. `UPDATE_UNICODE=1` writes them again.

#[path = "../../library/core/char/unicode.rs"]
mod lookup;
#[path = "../../library/core/char/tables.rs"]
mod tables;

type Class = (&'static str, fn(char) -> bool, &'static [u8]);

const CLASSES: [Class; 4] = [
    ("ALPHABETIC", char::is_alphabetic, tables::ALPHABETIC),
    ("LOWERCASE", char::is_lowercase, tables::LOWERCASE),
    ("UPPERCASE", char::is_uppercase, tables::UPPERCASE),
    ("NUMERIC", char::is_numeric, tables::NUMERIC),
];

/// The characters at which membership changes.
fn changes(member: fn(char) -> bool) -> Vec<char> {
    let mut inside = false;
    ('\0'..=char::MAX)
        .filter(|&c| std::mem::replace(&mut inside, member(c)) != inside)
        .collect()
}

fn entries(changes: &[char]) -> String {
    changes
        .iter()
        .map(|&c| format!("{:05x} ", c as u32))
        .collect()
}

#[test]
fn tables_are_the_toolchains() {
    let mut source = String::from(
        "//! Unicode's classes as the toolchain has them, written by tests/library/unicode.rs.\n",
    );
    let found = CLASSES.map(|(_, member, _)| changes(member));
    for ((name, ..), changes) in CLASSES.iter().zip(&found) {
        let lines: Vec<_> = changes.chunks(15).map(entries).collect();
        source += &format!(
            "\npub static {name}: &[u8] = b\"\\\n    {}\";\n",
            lines.join("\\\n    ")
        );
    }
    if std::env::var_os("UPDATE_UNICODE").is_some() {
        return std::fs::write("library/core/char/tables.rs", source).unwrap();
    }
    for ((name, member, table), changes) in CLASSES.into_iter().zip(found) {
        assert!(
            table == entries(&changes).as_bytes(),
            "{name} is out of date"
        );
        for c in changes
            .into_iter()
            .flat_map(|c| ('\0'..=c).rev().take(2))
            .chain([char::MAX])
        {
            assert_eq!(lookup::listed(table, c), member(c), "{name} of {c:?}");
        }
    }
}
