//! The library's Unicode tables against the toolchain's. `UPDATE_UNICODE=1` writes them again.

#[path = "../../library/core/char/unicode.rs"]
mod lookup;

type Class = (&'static str, fn(char) -> bool);

const CLASSES: [Class; 6] = [
    ("ALPHABETIC", char::is_alphabetic),
    ("LOWERCASE", char::is_lowercase),
    ("UPPERCASE", char::is_uppercase),
    ("NUMERIC", char::is_numeric),
    ("PRINTABLE", is_printable),
    ("COMBINING", |c| {
        c.escape_debug().len() > 1 && is_printable(c)
    }),
];

/// Whether `escape_debug` leaves `c` as it is, after another character.
fn is_printable(c: char) -> bool {
    let mut bytes = *b"a....";
    let len = c.encode_utf8(&mut bytes[1..]).len();
    let text = std::str::from_utf8(&bytes[..=len]).unwrap();
    text.escape_debug().nth(2).is_none()
}

fn encode(numbers: &[u32]) -> String {
    numbers.iter().map(|code| format!("{code:05x} ")).collect()
}

fn declare(name: &str, numbers: &[u32]) -> String {
    let lines: Vec<_> = numbers.chunks(16).map(encode).collect();
    format!(
        "\npub static {name}: &[u8] = b\"\\\n    {}\";\n",
        lines.join("\\\n    ")
    )
}

fn check_file(name: &str, what: &str, items: &str) {
    let path = format!("{}/library/core/char/{name}.rs", env!("CARGO_MANIFEST_DIR"));
    let source = format!(
        "//! Unicode's {what} as the toolchain has them, written by tests/library/unicode.rs.\n{items}"
    );
    if std::env::var_os("UPDATE_UNICODE").is_some() {
        std::fs::write(&path, &source).unwrap();
    }
    let written = std::fs::read_to_string(&path).unwrap();
    assert!(written.lines().eq(source.lines()), "{path} is out of date");
}

/// `c`, and the characters on either side of it.
fn around(c: char) -> impl Iterator<Item = char> {
    ('\0'..c).rev().take(1).chain((c..=char::MAX).take(2))
}

#[test]
fn classes_are_the_toolchains() {
    let mut items = format!(
        "\npub const VERSION: (u8, u8, u8) = {:?};\n",
        char::UNICODE_VERSION
    );
    for (name, member) in CLASSES {
        let mut inside = false;
        let is_change = |&c: &char| std::mem::replace(&mut inside, member(c)) != inside;
        let changes: Vec<_> = ('\0'..=char::MAX).filter(is_change).collect();
        let codes: Vec<_> = changes.iter().map(|&c| c.into()).collect();
        let table = encode(&codes);
        for c in changes.into_iter().chain([char::MAX]).flat_map(around) {
            assert_eq!(
                lookup::listed(table.as_bytes(), c),
                member(c),
                "{name} of {c:?}"
            );
        }
        items += &declare(name, &codes);
    }
    check_file("tables", "classes", &items);
}

/// The two tables that `lookup::mapped` takes for one case.
fn case_tables<I: Iterator<Item = char>>(name: &str, convert: fn(char) -> I) -> String {
    let codes = |c| {
        let mut converted = convert(c);
        [(); 3].map(|()| converted.next().map_or(0, u32::from))
    };
    let changed: Vec<_> = ('\0'..=char::MAX).filter(|&c| convert(c).ne([c])).collect();
    let (mut runs, mut several) = (Vec::<[u32; 4]>::new(), Vec::new());
    for &c in &changed {
        let code = u32::from(c);
        match (codes(c), runs.last_mut()) {
            ([to, 0, 0], Some([first, last, step, target]))
                if to + *first == *target + code
                    && (code - *last == *step || first == last && code - *last == 2) =>
            {
                (*step, *last) = (code - *last, code);
            }
            ([to, 0, 0], _) => runs.push([code, code, 1, to]),
            ([a, b, c], _) => several.push([code, a, b, c]),
        }
    }
    let [runs, several] = [runs, several].map(Vec::into_flattened);
    let tables = [&runs, &several].map(|table| encode(table).into_bytes());
    for c in changed
        .into_iter()
        .chain(['\0', char::MAX])
        .flat_map(around)
    {
        assert_eq!(
            lookup::mapped(&tables[0], &tables[1], c),
            codes(c),
            "{name} of {c:?}"
        );
    }
    declare(&format!("TO_{name}"), &runs) + &declare(&format!("TO_SEVERAL_{name}"), &several)
}

#[test]
fn cases_are_the_toolchains() {
    let items =
        case_tables("LOWER", char::to_lowercase) + &case_tables("UPPER", char::to_uppercase);
    check_file("case_tables", "case mappings", &items);
}
