//! Format strings.

/// Which argument a placeholder shows.
#[derive(Debug, PartialEq, Eq)]
pub enum Argument {
    Position(usize),
    Named(String),
}

/// A part of a format string.
#[derive(Debug, PartialEq, Eq)]
pub enum Part {
    Text(String),
    /// An argument, and what follows the colon.
    Value(Argument, String),
}

/// The parts of a format string that rustc accepts.
pub fn parse(mut text: &str) -> Vec<Part> {
    let (mut parts, mut next) = (Vec::new(), 0);
    while let Some(at) = text.find(['{', '}']) {
        let (before, from) = text.split_at(at);
        parts.push(Part::Text(before.to_owned()));
        if from.starts_with("{{") || from.starts_with("}}") {
            parts.push(Part::Text(from[..1].to_owned()));
            text = &from[2..];
            continue;
        }
        let Some((inside, after)) = from[1..].split_once('}') else {
            return parts;
        };
        let (argument, spec) = inside.split_once(':').unwrap_or((inside, ""));
        next += usize::from(spec.contains(".*"));
        let argument = match argument.trim() {
            "" => {
                next += 1;
                Argument::Position(next - 1)
            }
            name => name
                .parse()
                .map_or(Argument::Named(name.to_owned()), Argument::Position),
        };
        parts.push(Part::Value(argument, spec.trim_end().to_owned()));
        text = after;
    }
    parts.push(Part::Text(text.to_owned()));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_text_escapes_and_placeholders() {
        let mut parts = parse("{{a{}}} {x:>5.2} {0:?}{}");
        parts.retain(|part| *part != Part::Text(String::new()));
        let text = |text: &str| Part::Text(text.to_owned());
        let at = |index, spec: &str| Part::Value(Argument::Position(index), spec.to_owned());
        let named = Part::Value(Argument::Named("x".to_owned()), ">5.2".to_owned());
        let (open, close) = (text("{"), text("}"));
        let want = [
            open,
            text("a"),
            at(0, ""),
            close,
            text(" "),
            named,
            text(" "),
            at(0, "?"),
            at(1, ""),
        ];
        assert_eq!(parts, want);
    }
}
