//! The loops of a random kernel that walk the input, in the orders that the vector tier rearranges.

use super::Kind::*;
use super::{Generator, declare};

impl Generator {
    /// A loop with one exit, which steps by the launch, by a few lanes along a row, or along the
    /// thread's own row.
    pub(super) fn walking_loop(&mut self) {
        let bound = self.value(Wide);
        let (base, first, end, step, size) = match self.rng.u8(..3) {
            0 => {
                let end = self.temporary("i64", "mul %n, 25");
                (
                    "%in".to_owned(),
                    "%i".to_owned(),
                    end,
                    "%count".to_owned(),
                    1,
                )
            }
            1 => {
                let lanes = self.one_of(&[4, 8, 16]);
                let row = self.define(Wide, &format!("div.u %i, {lanes}"));
                let lane = self.define(Wide, &format!("rem.u %i, {lanes}"));
                let first = self.temporary("i64", &format!("add {row}, {lane}"));
                let end = self.temporary("i64", &format!("mul {row}, 5"));
                ("%in".to_owned(), first, end, lanes.to_string(), 4)
            }
            _ => {
                let row = self.temporary("i64", &format!("and {bound}, 255"));
                let base = self.temporary("ptr", &format!("offset %in, {row}, 4"));
                (base, "0".to_owned(), "%n".to_owned(), "1".to_owned(), 4)
            }
        };
        let mut results = self.fresh_values();
        results.push((Word, self.name('%')));
        let params = Vec::from_iter(results.iter().map(|&(kind, _)| (kind, self.name('%'))));
        let [done, again] = ['\''; 2].map(|sigil| self.name(sigil));
        let (at, known) = (self.name('%'), self.values.len());
        let (declared, init) = (declare(&results), self.initialise(&params));
        self.line(&format!(
            "{declared} = block {done} {{ loop {again}({at} = {first}{init}) {{"
        ));
        let more = self.temporary("bool", &format!("lt.u {at}, {end}"));
        let carried = Vec::from_iter(params.iter().map(|(_, name)| name.clone()));
        self.line(&format!(
            "if {more} {{}} else {{ break {done}({}) }}",
            carried.join(", ")
        ));
        self.values
            .extend(params.iter().cloned().chain([(Wide, at.clone())]));

        let address = self.temporary("ptr", &format!("offset {base}, {at}, {size}"));
        let mut word = self.temporary(&format!("i{}", 8 * size), &format!("load {address}"));
        if size == 1 {
            word = self.temporary("i32", &format!("extend.u {word}"));
        }
        let scaled = self.temporary("i32", &format!("mul {}, 31", carried[carried.len() - 1]));
        let hash = self.define(Word, &format!("add {scaled}, {word}"));
        let (may_return, has_locals) = (self.may_return, self.has_locals);
        (self.may_return, self.has_locals) = (false, has_locals && self.rng.bool());
        let depth = self.rng.u32(..2);
        self.statements(depth, 3);
        (self.may_return, self.has_locals) = (may_return, has_locals);

        let mut args = vec![self.temporary("i64", &format!("add {at}, {step}"))];
        args.extend(
            params[..params.len() - 1]
                .iter()
                .map(|&(kind, _)| self.value(kind)),
        );
        self.line(&format!(
            "continue {again}({}, {hash}) }} }}",
            args.join(", ")
        ));
        self.values.truncate(known);
        self.values.extend(results);
    }
}
