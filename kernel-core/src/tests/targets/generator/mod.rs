//! Generates random race-free kernels, whose lanes diverge and reconverge in every way that the IR
//! allows.

mod cooperation;
mod walks;

use fastrand::Rng;

/// Words in the input, and cells of output for each thread.
pub const INPUT_WORDS: u64 = 500;
pub const CELLS: u64 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Wide,
    Word,
    Float,
    Truth,
}
use Kind::*;

impl Kind {
    fn name(self) -> &'static str {
        ["i64", "i32", "f32", "bool"][self as usize]
    }
}

/// Declares the results of a block.
fn declare(values: &[(Kind, String)]) -> String {
    let one = |(kind, name): &(Kind, String)| format!("{name}: {}", kind.name());
    Vec::from_iter(values.iter().map(one)).join(", ")
}

#[derive(Clone)]
struct Target {
    label: String,
    kinds: Vec<Kind>,
    /// A loop's next count, which every `continue` passes first.
    next_count: Option<String>,
}

/// What a kernel may ask of its launch.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Short and without stack slots, like the kernels that get a speculative copy.
    Small,
    Threads,
    Blocks,
    /// Barriers, in blocks of 64 threads.
    Barriers,
    Warps,
}

pub struct Generator {
    rng: Rng,
    text: String,
    names: usize,
    values: Vec<(Kind, String)>,
    targets: Vec<Target>,
    may_return: bool,
    has_locals: bool,
}

const PRELUDE: &str = r#"
    kernel @main(scalar i64, buffer read_only align 4, buffer partitioned align 4, buffer shared align 4)
    global @exchange = shared 256
    message !failed = "{0}" (u i64)
    fn @helper(%p: ptr, %n: i64) -> (i32, bool) {
      %i = index
      %unlucky = eq %n, 7777
      if %unlucky { panic !failed(%i) }
      %old: i32 = load %p
      %mix = xor %i, %n
      %low: i32 = truncate %mix
      %new = add %old, %low
      store %p, %new
      %odd: bool = truncate %new
      return(%old, %odd)
    }
    fn @main(%n: i64, %in: ptr, %out: ptr, %total: ptr) {
      slot $array size 16 align 4
      slot $other size 16 align 4
      slot $lent size 8 align 4
      %i = index
      %count = thread_count
      %x = global_idx.x
      %y = global_idx.y
"#;

const FILL_LOCALS: &str = r#"
      copy $array, %in, 16 align 4
      copy $other, $array, 16 align 4
      store $lent, 5i32
"#;

impl Generator {
    pub fn kernel(seed: u64, style: Style) -> String {
        let mut g = Generator {
            rng: Rng::with_seed(seed),
            text: PRELUDE.to_owned(),
            names: 0,
            values: ["%n", "%y", "%x", "%i"]
                .map(|name| (Wide, name.to_owned()))
                .to_vec(),
            targets: Vec::new(),
            may_return: !matches!(style, Style::Barriers | Style::Warps),
            has_locals: style != Style::Small,
        };
        if g.has_locals {
            g.line(FILL_LOCALS);
        }
        if !matches!(style, Style::Small | Style::Threads) {
            g.define(Wide, "thread_idx.x");
            g.define(Wide, "lane");
        }
        g.define(Word, "truncate %i");
        g.define(Float, "int_to_float.u %x");
        g.define(Truth, "lt.u %x, %n");
        let (parts, depth) = if style == Style::Small {
            (1, 2)
        } else {
            (4, 3)
        };
        for part in 0..parts {
            g.statements(depth, 7);
            if style != Style::Small && g.rng.u8(..4) == 0 {
                g.walking_loop();
            }
            match style {
                Style::Barriers if part == 2 => g.exchange_loop(1),
                Style::Barriers => {
                    g.exchange();
                    // Every cell is written by now, so a thread that ends leaves a number behind.
                    g.may_return = seed % 4 > 1;
                }
                Style::Warps => g.warp_operation(),
                _ => {}
            }
            g.output();
        }
        g.text + "return\n}\n"
    }

    fn line(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }

    fn name(&mut self, sigil: char) -> String {
        self.names += 1;
        format!("{sigil}v{}", self.names)
    }

    fn temporary(&mut self, ty: &str, operation: &str) -> String {
        let name = self.name('%');
        self.line(&format!("{name}: {ty} = {operation}"));
        name
    }

    fn define(&mut self, kind: Kind, operation: &str) -> String {
        let name = self.temporary(kind.name(), operation);
        self.values.push((kind, name.clone()));
        name
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Recent values are likelier, so that chains form.
    fn value(&mut self, kind: Kind) -> String {
        let all: Vec<_> = self
            .values
            .iter()
            .filter(|(other, _)| *other == kind)
            .collect();
        let from = if self.rng.bool() {
            all.len().saturating_sub(3)
        } else {
            0
        };
        all[self.rng.usize(from..all.len())].1.clone()
    }

    fn operand(&mut self, kind: Kind) -> String {
        match kind {
            Wide | Word if self.rng.u8(..5) < 2 => {
                let edge = if kind == Wide {
                    i64::MAX - 20
                } else {
                    i64::from(i32::MAX) - 20
                };
                let number = self.one_of(&[0, 1, 1, 2, 3, -1, -5, 16, 31, 32, 40, 64, 100, edge]);
                format!("{number}{}", kind.name())
            }
            _ => self.value(kind),
        }
    }

    fn arithmetic(&mut self) {
        let kind = self.one_of(&[Wide, Wide, Word]);
        let (a, b, sign) = (
            self.value(kind),
            self.operand(kind),
            self.one_of(&["s", "u"]),
        );
        let (c, d) = if self.rng.u8(..4) == 0 {
            (&b, &a)
        } else {
            (&a, &b)
        };
        let (truth, other, float) = (self.value(Truth), self.value(Truth), self.value(Float));
        let divide = self.one_of(&["div", "rem"]);
        let (result, operation) = match self.rng.u8(..16) {
            0..3 => (
                kind,
                format!(
                    "{} {c}, {d}",
                    self.one_of(&["add", "add", "sub", "mul", "and", "or", "xor"])
                ),
            ),
            3 => (
                kind,
                format!("{}.{sign} {c}, {d}", self.one_of(&["min", "max"])),
            ),
            4 => (
                kind,
                format!("{divide}.{sign} {a}, {}", self.one_of(&[3, 16, 32, 63, 70])),
            ),
            5 => {
                let divisor = self.temporary(kind.name(), &format!("max.s {b}, 1"));
                (kind, format!("{divide}.{sign} {a}, {divisor}"))
            }
            6 => (
                Wide,
                format!("{divide}.u {}, %n", self.one_of(&["%i", "%x"])),
            ),
            7 => (
                kind,
                format!(
                    "{} {a}, {}",
                    self.one_of(&["shl", "shr.u", "shr.s"]),
                    self.rng.u8(..7)
                ),
            ),
            8 if kind == Wide => (Word, format!("truncate {a}")),
            8 => (Wide, format!("extend.{sign} {a}")),
            9 => (kind, format!("select {truth}, {c}, {d}")),
            10..13 => (
                Truth,
                format!(
                    "{} {c}, {d}",
                    self.one_of(&["eq", "ne", "lt.u", "lt.s", "le.u", "le.s"])
                ),
            ),
            13 => (
                Truth,
                format!(
                    "overflows.{}.{sign} {c}, {d}",
                    self.one_of(&["add", "sub", "mul"])
                ),
            ),
            14 => match self.rng.u8(..5) {
                0 => (Truth, format!("xor {truth}, true")),
                1 => (
                    Truth,
                    format!("select {truth}, {other}, {}", self.value(Truth)),
                ),
                _ => (
                    Truth,
                    format!("{} {truth}, {other}", self.one_of(&["and", "or", "xor"])),
                ),
            },
            _ => match self.rng.u8(..3) {
                0 => (Float, format!("int_to_float.{sign} {a}")),
                1 => (
                    Float,
                    format!(
                        "{} {float}, {}",
                        self.one_of(&["fadd", "fmul"]),
                        self.value(Float)
                    ),
                ),
                _ => (kind, format!("float_to_int.{sign} {float}")),
            },
        };
        self.define(result, &operation);
    }

    fn load(&mut self) {
        let (index, result) = (self.value(Wide), self.name('%'));
        let (stride, ty) = self.one_of(&[
            (4, "i32"),
            (4, "i32"),
            (8, "i32"),
            (12, "i32"),
            (1, "i8"),
            (2, "i16"),
        ]);
        let fits = self.temporary(
            "bool",
            &format!("lt.u {index}, {}", INPUT_WORDS * 4 / stride),
        );
        let label = self.name('\'');
        self.line(&format!("{result}: i32 = block {label} {{ if {fits} {{"));
        let address = self.temporary("ptr", &format!("offset %in, {index}, {stride}"));
        let mut loaded = self.temporary(ty, &format!("load {address}"));
        if stride >= 8 && self.rng.bool() {
            let next = self.temporary("ptr", &format!("offset {address}, 4"));
            let field = self.temporary(ty, &format!("load {next}"));
            loaded = self.temporary(ty, &format!("sub {loaded}, {field}"));
        }
        if ty != "i32" {
            loaded = self.temporary("i32", &format!("extend.u {loaded}"));
        }
        self.line(&format!(
            "break {label}({loaded}) }} break {label}(0i32) }}"
        ));
        self.values.push((Word, result));
    }

    fn local(&mut self) {
        let (index, value) = (self.operand(Wide), self.value(Word));
        let index = self.temporary("i64", &format!("and {index}, 3"));
        let base = match self.rng.u8(..3) {
            0 => "$array".to_owned(),
            1 => "$other".to_owned(),
            _ => {
                let truth = self.value(Truth);
                self.temporary("ptr", &format!("select {truth}, $array, $other"))
            }
        };
        let address = self.temporary("ptr", &format!("offset {base}, {index}, 4"));
        self.define(Word, &format!("load {address}"));
        self.line(&format!("store {address}, {value}"));
    }

    /// Folds a value of each kind into one of the thread's cells.
    fn output(&mut self) {
        let row = self.temporary("i64", &format!("mul %count, {}", self.names as u64 % CELLS));
        let row = self.temporary("ptr", &format!("offset %out, {row}, 4"));
        let cell = self.temporary("ptr", &format!("offset {row}, %i, 4"));
        let (wide, truth) = (self.value(Wide), self.value(Truth));
        let high = self.temporary("i64", &format!("shr.u {wide}, 32"));
        let parts = [
            format!("truncate {wide}"),
            format!("truncate {high}"),
            format!("extend.u {truth}"),
        ];
        let mut parts = parts.map(|part| self.temporary("i32", &part)).to_vec();
        parts.push(self.value(Word));
        let mut sum = self.temporary("i32", &format!("load {cell}"));
        for part in parts {
            let scaled = self.temporary("i32", &format!("mul {sum}, 31"));
            sum = self.temporary("i32", &format!("add {scaled}, {part}"));
        }
        self.line(&format!("store {cell}, {sum}"));
    }

    fn effect(&mut self) {
        let (wide, word) = (self.value(Wide), self.value(Word));
        match self.rng.u8(..4) {
            0 if self.has_locals => {
                let (old, odd) = (self.name('%'), self.name('%'));
                self.line(&format!("{old}, {odd} = call @helper($lent, {wide})"));
                self.values.extend([(Word, old), (Truth, odd)]);
            }
            1 => drop(self.temporary("i32", &format!("atomic.add %total, {word}"))),
            _ => {
                let rare = self.one_of(&[170, 251, 1000, 1001, 1002, 1003]);
                let fails = self.temporary("bool", &format!("eq {wide}, {rare}"));
                let shown = self.value(Wide);
                self.line(&format!("if {fails} {{ panic !failed({shown}) }}"));
            }
        }
    }

    fn statements(&mut self, depth: u32, most: u32) {
        for _ in 0..self.rng.u32(1..=most) {
            match self.rng.u8(..if depth == 0 { 14 } else { 19 }) {
                0..8 => self.arithmetic(),
                8..10 => self.load(),
                10 if self.has_locals => self.local(),
                10 => self.load(),
                11 => self.effect(),
                12..14 => self.output(),
                14..17 => self.branch(depth - 1),
                17 => self.labelled(depth - 1, false),
                _ => self.labelled(depth - 1, true),
            }
        }
    }

    fn branch(&mut self, depth: u32) {
        self.arithmetic();
        let (condition, known) = (self.value(Truth), self.values.len());
        let leaving = self.rng.u8(..3);
        for (arm, opening) in [format!("if {condition} {{"), "} else {".to_owned()]
            .iter()
            .enumerate()
        {
            self.line(opening);
            if self.rng.u8(..4) > 0 {
                self.statements(depth, 3);
            }
            if usize::from(leaving) == arm {
                let target = self.rng.usize(..=self.targets.len());
                self.jump(target);
            }
            self.values.truncate(known);
        }
        self.line("}");
    }

    fn jump(&mut self, target: usize) {
        let Some(Target {
            label,
            kinds,
            next_count,
        }) = self.targets.get(target).cloned()
        else {
            return self.line(if self.may_return && self.names.is_multiple_of(2) {
                "return"
            } else {
                ""
            });
        };
        let word = if next_count.is_some() {
            "continue"
        } else {
            "break"
        };
        let args: Vec<_> = next_count
            .into_iter()
            .chain(kinds.iter().map(|&kind| self.operand(kind)))
            .collect();
        self.line(&format!("{word} {label}({})", args.join(", ")));
    }

    fn fresh_values(&mut self) -> Vec<(Kind, String)> {
        let count = self.rng.usize(1..4);
        (0..count)
            .map(|_| {
                (
                    self.one_of(&[Wide, Wide, Word, Float, Truth]),
                    self.name('%'),
                )
            })
            .collect()
    }

    /// Declares further parameters of a loop, each with a random initial value.
    fn initialise(&mut self, params: &[(Kind, String)]) -> String {
        let one = |(kind, name): &(Kind, String)| {
            format!(", {name}: {} = {}", kind.name(), self.operand(*kind))
        };
        params.iter().map(one).collect()
    }

    fn enter(&mut self, values: &[(Kind, String)], next_count: Option<String>) -> String {
        let (label, kinds) = (
            self.name('\''),
            values.iter().map(|(kind, _)| *kind).collect(),
        );
        self.targets.push(Target {
            label: label.clone(),
            kinds,
            next_count,
        });
        label
    }

    fn labelled(&mut self, depth: u32, repeats: bool) {
        let (results, known, outer) = (self.fresh_values(), self.values.len(), self.targets.len());
        let label = self.enter(&results, None);
        self.line(&format!("{} = block {label} {{", declare(&results)));
        if repeats {
            let (params, count, next) = (self.fresh_values(), self.name('%'), self.name('%'));
            let limit = self.operand(Wide);
            // A count from zero, or a stride from a number that may differ between lanes.
            let (first, step, most) = match self.rng.bool() {
                true => ("0".to_owned(), 1, 3),
                false => (self.value(Wide), 37, 127),
            };
            let limit = self.temporary("i64", &format!("and {limit}, {most}"));
            let init = self.initialise(&params);
            let label = self.enter(&params, Some(next.clone()));
            self.line(&format!(
                "loop {label}({count} = {first}{init}) {{ {next} = add {count}, {step}"
            ));
            self.values
                .extend(params.into_iter().chain([(Wide, count.clone())]));
            let done = self.temporary("bool", &format!("lt.u {limit}, {count}"));
            self.line(&format!("if {done} {{"));
            self.jump(outer);
            self.line("}");
        }
        self.statements(depth, 5);
        self.jump(self.targets.len() - 1);
        self.line(if repeats { "} }" } else { "}" });
        self.targets.truncate(outer);
        self.values.truncate(known);
        self.values.extend(results);
    }
}
