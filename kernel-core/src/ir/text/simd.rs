//! The words for SIMD operations, which follow `simd.`: `mark`, `move.4`, `row.f32.32`.

use super::names::Named;
use crate::ir::*;

const PLAIN: [(&str, SimdOp); 7] = [
    ("mark", SimdOp::Mark),
    ("speculate", SimdOp::Speculate),
    ("lane", SimdOp::Lane),
    ("ballot", SimdOp::Ballot),
    ("store", SimdOp::Store),
    ("scatter", SimdOp::Scatter),
    ("sync", SimdOp::Sync),
];

pub(super) fn name(op: SimdOp) -> String {
    let typed = |head, vector: Vector| format!("{head}.{}.{}", vector.element, vector.len);
    match op {
        SimdOp::Move { align } => format!("move.{align}"),
        SimdOp::Lanewise(count) => format!("lanewise.{count}"),
        SimdOp::Load { align } => format!("load.{align}"),
        SimdOp::Shuffle(kind) => format!("shuffle.{}", kind.name()),
        SimdOp::Element(vector) => typed("element", vector),
        SimdOp::Extract(vector) => typed("extract", vector),
        SimdOp::Insert(vector) => typed("insert", vector),
        SimdOp::Row(vector) => typed("row", vector),
        SimdOp::SetRow(vector) => typed("set_row", vector),
        _ => {
            let entry = PLAIN.iter().find(|(_, plain)| *plain == op);
            entry.expect("every operation has a name").0.to_owned()
        }
    }
}

#[cfg(test)]
pub(super) fn named(word: &str) -> Option<SimdOp> {
    let Some((head, tail)) = word.split_once('.') else {
        return Some(PLAIN.iter().find(|(name, _)| *name == word)?.1);
    };
    let vector = || {
        let (element, len) = tail.split_once('.')?;
        Some(Vector {
            element: Type::named(element)?,
            len: len.parse().ok().filter(|&len| len > 0)?,
        })
    };
    let align = || tail.parse().ok();
    Some(match head {
        "move" => SimdOp::Move { align: align()? },
        "lanewise" => SimdOp::Lanewise(tail.parse().ok()?),
        "load" => SimdOp::Load { align: align()? },
        "shuffle" => SimdOp::Shuffle(ShuffleKind::named(tail)?),
        "element" => SimdOp::Element(vector()?),
        "extract" => SimdOp::Extract(vector()?),
        "insert" => SimdOp::Insert(vector()?),
        "row" => SimdOp::Row(vector()?),
        "set_row" => SimdOp::SetRow(vector()?),
        _ => return None,
    })
}
