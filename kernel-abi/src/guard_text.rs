//! Writes a guard's conditions as text, such as `x.len() >= threads.x + 1`.

use crate::{GuardStep, HEADER_BYTES, THREAD_COUNTS_OFFSET};

/// A step can be used many times, so its text could double in length at each step. A longer one
/// than this is left out.
const MAX_TEXT: usize = 1000;

/// The text of a step's value.
#[derive(Clone, Default)]
struct Text {
    /// The terms that are added, and those that are subtracted.
    added: Vec<String>,
    subtracted: Vec<String>,
    /// For a minimum or maximum, what it means that the value is not negative.
    condition: Option<String>,
}

impl Text {
    fn term(text: String) -> Text {
        let text = if text.len() > MAX_TEXT {
            "..".to_owned()
        } else {
            text
        };
        Text {
            added: vec![text],
            ..Text::default()
        }
    }

    fn sum(added: [&[String]; 2], subtracted: [&[String]; 2]) -> Text {
        let sum = Text {
            added: added.concat(),
            subtracted: subtracted.concat(),
            condition: None,
        };
        match sum.value() {
            text if text.len() > MAX_TEXT => Text::term(text),
            _ => sum,
        }
    }

    fn value(&self) -> String {
        let subtracted = self.subtracted.iter().map(|term| format!(" - {term}"));
        self.added.join(" + ") + &String::from_iter(subtracted)
    }

    fn factor(&self) -> String {
        match self.added.len() + self.subtracted.len() {
            1 => self.value(),
            _ => format!("({})", self.value()),
        }
    }

    fn is_not_negative(&self) -> String {
        match &self.condition {
            Some(condition) => condition.clone(),
            None if matches!(&self.added[..], [only] if only.parse::<i64>().is_ok())
                && !self.subtracted.is_empty() =>
            {
                format!("{} <= {}", self.subtracted.join(" + "), self.added[0])
            }
            None if self.subtracted.is_empty() => format!("{} >= 0", self.value()),
            None => format!(
                "{} >= {}",
                self.added.join(" + "),
                self.subtracted.join(" + ")
            ),
        }
    }

    /// A call of `min` or `max`, whose sign is that of `condition`.
    fn extreme(function: &str, a: &Text, b: &Text, condition: String) -> Text {
        Text {
            condition: Text::term(condition).added.pop(),
            ..Text::term(format!("{function}({}, {})", a.value(), b.value()))
        }
    }
}

impl GuardStep {
    /// The text of each condition of a guard.
    ///
    /// `names` lists the offsets and names of the parameter block's parts, in order. Without names,
    /// `[40]` is the integer at offset 40.
    pub fn describe(guard: &[GuardStep], names: &[(u16, &str)]) -> Vec<String> {
        let (mut texts, mut conditions) = (Vec::<Text>::new(), Vec::new());
        let along = |what, axis: u8| format!("{what}.{}", ['x', 'y', 'z'][usize::from(axis)]);
        let name = |offset: u16| match names.iter().rfind(|part| part.0 <= offset) {
            _ if u64::from(offset) < HEADER_BYTES => {
                along("threads", ((offset - THREAD_COUNTS_OFFSET) / 8) as u8)
            }
            Some(&(start, name)) if start == offset => name.to_owned(),
            Some(&(start, name)) => format!("({name} at byte {})", offset - start),
            None => format!("[{offset}]"),
        };
        for &step in guard {
            let of = |step: u8| &texts[usize::from(step)];
            let either = |a, joint, b| {
                let [a, b] = [a, b].map(|side| of(side).is_not_negative());
                format!("{a} {joint} {b}")
            };
            let text = match step {
                GuardStep::Constant(value) => Text::term(value.to_string()),
                GuardStep::Unsigned { offset, .. } | GuardStep::Signed { offset, .. } => {
                    Text::term(name(offset))
                }
                GuardStep::BlockDim(axis) => Text::term(along("block", axis)),
                GuardStep::GridDim(axis) => Text::term(along("grid", axis)),
                GuardStep::DynamicSharedBytes => Text::term("shared_bytes".to_owned()),
                GuardStep::Add(a, b) => Text::sum(
                    [&of(a).added, &of(b).added],
                    [&of(a).subtracted, &of(b).subtracted],
                ),
                GuardStep::Sub(a, b) => Text::sum(
                    [&of(a).added, &of(b).subtracted],
                    [&of(a).subtracted, &of(b).added],
                ),
                GuardStep::Mul(a, b) => {
                    Text::term(format!("{} * {}", of(a).factor(), of(b).factor()))
                }
                GuardStep::Div(a, b) => {
                    let (dividend, divisor) = (of(a).factor(), of(b).value());
                    Text::term(match divisor.contains(' ') {
                        true => format!("floor({dividend} / ({divisor}))"),
                        false => format!("floor({dividend} / {divisor})"),
                    })
                }
                GuardStep::Min(a, b) => {
                    Text::extreme("min", of(a), of(b), format!("({})", either(a, "and", b)))
                }
                GuardStep::Max(a, b) => {
                    Text::extreme("max", of(a), of(b), format!("({})", either(a, "or", b)))
                }
                GuardStep::Require(a) => {
                    conditions.push(of(a).is_not_negative());
                    Text::default()
                }
                GuardStep::RequireMultiple { offset, factor } => {
                    conditions.push(format!("{} % {factor} == 0", name(offset)));
                    Text::default()
                }
            };
            texts.push(text);
        }
        conditions
    }
}
