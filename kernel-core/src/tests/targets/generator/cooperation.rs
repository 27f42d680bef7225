//! The parts of a random kernel in which threads wait for each other.

use super::Kind::*;
use super::{Generator, declare};

impl Generator {
    /// A loop that the whole block follows, with exchanges inside it and values that it carries.
    pub(super) fn exchange_loop(&mut self, depth: u32) {
        let (results, known) = (self.fresh_values(), self.values.len());
        let params: Vec<_> = results
            .iter()
            .map(|&(kind, _)| (kind, self.name('%')))
            .collect();
        let [done, again] = ['\''; 2].map(|sigil| self.name(sigil));
        let [count, next] = ['%'; 2].map(|sigil| self.name(sigil));
        let limit = self.uniform_number();
        let (declared, init) = (declare(&results), self.initialise(&params));
        self.line(&format!("{declared} = block {done} {{ loop {again}({count} = 0{init}) {{ {next} = add {count}, 1"));
        self.values
            .extend(params.iter().cloned().chain([(Wide, count.clone())]));
        let jump = |g: &mut Generator, start: &str| {
            let args = Vec::from_iter(params.iter().map(|&(kind, _)| g.value(kind)));
            g.line(&format!("{start}{})", args.join(", ")));
        };
        let exit = self.rng.u8(..3);
        for step in 0..3 {
            if step == exit {
                let is_done = self.temporary("bool", &format!("lt.u {limit}, {count}"));
                self.line(&format!("if {is_done} {{"));
                jump(self, &format!("break {done}("));
                self.line("}");
            }
            self.statements(1, 4);
            match self.rng.u8(..5) {
                0 if depth > 0 => self.exchange_loop(depth - 1),
                1 => self.conditional_exchange(&count),
                2 => {}
                _ => self.exchange(),
            }
        }
        jump(self, &format!("continue {again}({next}, "));
        self.line("} }");
        self.values.truncate(known);
        self.values.extend(results);
    }

    /// A number below 3 that is uniform in the block.
    fn uniform_number(&mut self) -> String {
        let source = match self.rng.u8(..3) {
            0 => "%n".to_owned(),
            1 => self.temporary("i64", "block_idx.x"),
            _ => {
                let word = self.temporary("i32", "load %in");
                self.temporary("i64", &format!("extend.u {word}"))
            }
        };
        self.temporary("i64", &format!("rem.u {source}, 3"))
    }

    fn conditional_exchange(&mut self, count: &str) {
        let (number, known) = (self.uniform_number(), self.values.len());
        let condition = self.temporary("bool", &format!("ne {number}, {count}"));
        self.line(&format!("if {condition} {{"));
        self.exchange();
        self.output();
        let otherwise = if self.may_return && self.rng.u8(..4) == 0 {
            "return"
        } else {
            ""
        };
        self.line(&format!("}} else {{ {otherwise} }}"));
        self.values.truncate(known);
    }

    pub(super) fn exchange(&mut self) {
        let [x, y, width] = ["thread_idx.x", "thread_idx.y", "block_dim.x"]
            .map(|query| self.temporary("i64", query));
        let row = self.temporary("i64", &format!("mul {y}, {width}"));
        let own = self.temporary("i64", &format!("add {row}, {x}"));
        let (value, other) = (self.value(Word), self.value(Wide));
        let other = self.temporary("i64", &format!("and {other}, 63"));
        let [own, other] =
            [own, other].map(|at| self.temporary("ptr", &format!("offset @exchange, {at}, 4")));
        self.line(&format!(
            "barrier.block\nstore {own}, {value} racy\nbarrier.block"
        ));
        self.define(Word, &format!("load {other} racy"));
    }

    pub(super) fn warp_operation(&mut self) {
        let (value, truth, by) = (self.value(Word), self.value(Truth), self.value(Word));
        let by = match self.rng.bool() {
            true => self.rng.u8(..=32).to_string(),
            false => self.temporary("i32", &format!("rem.u {by}, 33")),
        };
        let kind = self.one_of(&["index", "up", "down", "xor"]);
        self.define(Word, &format!("ballot {truth}"));
        self.define(Word, &format!("shuffle.{kind} {value}, {by}"));
    }
}
