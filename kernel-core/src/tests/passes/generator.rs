//! Writes random kernels that end and have no undefined behaviour, shaped like a front end's.

use std::fmt::Write;

/// The size of each of the kernel's two buffers, and of each stack slot.
pub const BYTES: u64 = 32;

const INTEGERS: [&str; 6] = ["i64", "i64", "i64", "i32", "i8", "i16"];
const STORED: [&str; 9] = [
    "i64", "i64", "i32", "i32", "i16", "i8", "i128", "f32", "f64",
];
const EDGES: [i64; 14] = [0, 0, 1, 1, 2, 3, 4, 8, -1, -2, 127, 255, i64::MAX, i64::MIN];

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(fastrand::Rng::with_seed(seed))
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.0.u64(..limit)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize].clone()
    }

    /// Mostly a number that is small or at an edge.
    pub fn number(&mut self) -> i64 {
        if self.below(8) == 0 {
            self.0.i64(..)
        } else {
            self.pick(&EDGES)
        }
    }
}

fn size(ty: &str) -> u64 {
    ty[1..].parse::<u64>().unwrap() / 8
}

pub fn kernel(seed: u64) -> String {
    let mut generator = Generator {
        random: Random::new(seed),
        integers: [&INTEGERS[..], &["i64"], &["i8"]][seed as usize % 3],
        text: String::new(),
        names: 0,
        values: Vec::new(),
        blocks: Vec::new(),
        loops: Vec::new(),
        callees: 0,
        is_entry: false,
    };
    generator.line("kernel @main(buffer partitioned align 16, buffer read_only align 16, scalar i64, scalar i64)");
    generator.line("message !check = \"{0}\" (u i64)");
    for helper in 0..generator.random.below(4) {
        let hint = generator.random.pick(&["none", "none", "never", "always"]);
        generator.function(
            &format!("f{helper}"),
            &format!("-> (i64, i64) inline {hint}"),
        );
        generator.callees += 1;
    }
    generator.is_entry = true;
    generator.function("main", "");
    generator.text
}

struct Generator {
    random: Random,
    /// The types of arithmetic. With only one, more tests are about related values.
    integers: &'static [&'static str],
    text: String,
    names: u32,
    values: Vec<(String, &'static str)>,
    /// The label of each enclosing block, and whether it gives a tag and a payload.
    blocks: Vec<(String, bool)>,
    /// The label of each enclosing loop, with its next counter and pointer.
    loops: Vec<(String, String)>,
    callees: u64,
    is_entry: bool,
}

impl Generator {
    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn name(&mut self, sigil: char) -> String {
        self.names += 1;
        format!("{sigil}n{}", self.names)
    }

    fn define(&mut self, ty: &'static str, op: &str) -> String {
        let name = self.name('%');
        self.line(&format!("{name}: {ty} = {op}"));
        self.values.push((name.clone(), ty));
        name
    }

    fn function(&mut self, name: &str, results: &str) {
        self.line(&format!(
            "fn @{name}(%out: ptr, %in: ptr, %a: i64, %b: i64) {results} {{"
        ));
        self.values = vec![("%a".to_owned(), "i64"), ("%b".to_owned(), "i64")];
        for slot in ["$x", "$y", "$z"] {
            self.line(&format!("slot {slot} size {BYTES} align 16"));
            if self.random.below(2) == 0 {
                self.line(&format!("copy {slot}, %in, {BYTES} align 8"));
                continue;
            }
            for word in 0..BYTES / 8 {
                let (at, value) = (
                    self.define("ptr", &format!("offset {slot}, {word}, 8")),
                    self.random.number(),
                );
                self.line(&format!("store {at}, {value}"));
            }
        }
        self.statements(3);
        self.statements(2);
        self.observe();
        self.finish();
        self.line("}");
    }

    fn finish(&mut self) {
        let (a, b) = (self.tag(), self.operand("i64"));
        self.line(&if self.is_entry {
            "return".to_owned()
        } else {
            format!("return({a}, {b})")
        });
    }

    /// Mostly a recent value.
    fn operand(&mut self, ty: &'static str) -> String {
        let recent: Vec<_> = self
            .values
            .iter()
            .rev()
            .filter(|value| value.1 == ty)
            .take(5)
            .cloned()
            .collect();
        match (self.random.below(8), ty) {
            (2.., _) if !recent.is_empty() => self.random.pick(&recent).0,
            (2.., "i8" | "i16" | "i32") => {
                let wide = self.operand("i64");
                self.define(ty, &format!("truncate {wide}"))
            }
            (_, "bool") => self.condition(),
            _ => format!("{}{ty}", self.random.number()),
        }
    }

    fn tag(&mut self) -> String {
        if self.random.below(4) == 0 {
            self.operand("i64")
        } else {
            self.random.below(3).to_string()
        }
    }

    fn condition(&mut self) -> String {
        let ty = self.random.pick(self.integers);
        let test = self.random.pick(&[
            "eq",
            "ne",
            "lt.u",
            "lt.u",
            "le.u",
            "lt.s",
            "le.s",
            "overflows.add.u",
            "overflows.add.s",
            "overflows.sub.u",
            "overflows.sub.s",
            "overflows.mul.u",
            "overflows.mul.s",
        ]);
        let (a, b) = (self.operand(ty), self.operand(ty));
        let result = self.define("bool", &format!("{test} {a}, {b}"));
        if let Some(op) = test.strip_prefix("overflows.") {
            self.define(ty, &format!("{} {a}, {b}", &op[..3]));
        }
        result
    }

    /// An address with room for `size` bytes.
    fn address(&mut self, size: u64, writable: bool) -> String {
        let bases = ["$x", "$x", "$y", "$z", "%out", "%in"];
        let base = self
            .random
            .pick(&bases[..bases.len() - usize::from(writable)]);
        let mut index = self.random.below(BYTES / size).to_string();
        if base != "$x" && self.random.below(3) == 0 {
            let number = self.operand("i64");
            index = self.define("i64", &format!("rem.u {number}, {}", BYTES / size));
        }
        self.define("ptr", &format!("offset {base}, {index}, {size}"))
    }

    /// Mixes a value into the output.
    fn observe(&mut self) {
        let (flag, narrow) = (self.operand("bool"), self.random.pick(&INTEGERS[3..]));
        let (part, sign) = (self.operand(narrow), self.random.pick(&["s", "u"]));
        let (a, b) = (
            self.operand("i64"),
            self.define("i64", &format!("extend.{sign} {part}")),
        );
        let value = self.define("i64", &format!("select {flag}, {a}, {b}"));
        let n = self.name('%');
        self.line(&format!(
            "{n}o: i64 = load %out\n{n}m = mul {n}o, 31\n{n}s = add {n}m, {value}\nstore %out, {n}s"
        ));
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..1 + self.random.below(7) {
            match self.random.below(if depth == 0 { 10 } else { 16 }) {
                4..=6 if self.integers.len() == 1 => self.conditional_exit(),
                0..=3 => self.arithmetic(),
                4..=6 => self.memory(),
                7 | 8 => self.observe(),
                9 => self.conditional_exit(),
                10 | 11 => {
                    let condition = self.operand("bool");
                    self.branch(&condition, depth);
                }
                12 | 13 => self.block(depth),
                14 => self.counted_loop(depth),
                _ => self.call(depth),
            }
        }
    }

    fn arithmetic(&mut self) {
        if self.random.below(8) == 0 {
            let narrow = self.random.pick(&["i8", "i32"]);
            let (value, sign) = (self.operand(narrow), self.random.pick(&["s", "u"]));
            self.define("i64", &format!("extend.{sign} {value}"));
        }
        let ty = self.random.pick(self.integers);
        let (a, b, sign) = (
            self.operand(ty),
            self.operand(ty),
            self.random.pick(&["s", "u"]),
        );
        let op = match self.random.below(10) {
            0..=4 => format!(
                "{} {a}, {b}",
                self.random.pick(&[
                    "add", "add", "add", "sub", "sub", "mul", "and", "or", "xor", "min.s", "min.u",
                    "max.s", "max.u"
                ])
            ),
            5 => format!(
                "{} {a}, {}",
                self.random.pick(&["shl", "shr.s", "shr.u"]),
                self.random.below(size(ty) * 8)
            ),
            6 => {
                let low = self.define(ty, &format!("and {b}, {}", self.names % 8));
                let divisor = self.define(ty, &format!("add {low}, 1"));
                format!(
                    "{}.{sign} {a}, {divisor}",
                    self.random.pick(&["div", "rem"])
                )
            }
            7 => format!("select {}, {a}, {b}", self.operand("bool")),
            8 => format!("extend.{sign} {}", self.operand("bool")),
            _ => {
                let (p, q, op) = (
                    self.operand("bool"),
                    self.operand("bool"),
                    self.random.pick(&["and", "or", "xor"]),
                );
                let both = self.define("bool", &format!("{op} {p}, {q}"));
                self.define("bool", &format!("xor {both}, true"));
                format!(
                    "{} {a}",
                    self.random
                        .pick(&["count_ones", "leading_zeros", "swap_bytes"])
                )
            }
        };
        self.define(ty, &op);
    }

    fn memory(&mut self) {
        let ty = self.random.pick(&STORED);
        match self.random.below(7) {
            0..=2 => {
                let at = self.address(size(ty), false);
                self.define(ty, &format!("load {at}"));
            }
            3..=5 => {
                let (value, at) = (self.operand(ty), self.address(size(ty), true));
                self.line(&format!("store {at}, {value}"));
            }
            _ => {
                let (to, from, bytes) = (
                    self.address(8, true),
                    self.address(16, false),
                    self.random.below(9),
                );
                self.line(&format!("copy {to}, {from}, {bytes} align 8"));
            }
        }
    }

    fn conditional_exit(&mut self) {
        let condition = self.condition();
        let otherwise = self.random.pick(&["", "{} else"]);
        self.line(&format!("if {condition} {otherwise} {{"));
        let scope = self.values.len();
        self.jump();
        self.values.truncate(scope);
        self.line("}");
    }

    fn jump(&mut self) {
        match self.random.below(12) {
            0..=7 if !self.blocks.is_empty() => {
                let innermost = self.blocks.len().saturating_sub(2);
                let block = self.random.pick(&self.blocks[innermost..]);
                self.leave(block);
            }
            8 | 9 if !self.loops.is_empty() => {
                let target = self.random.pick(&self.loops);
                self.back_edge(target);
            }
            10 => {
                let value = self.operand("i64");
                self.line(&format!("panic !check({value})"));
            }
            _ => self.finish(),
        }
    }

    fn leave(&mut self, (label, has_results): (String, bool)) {
        let args = if has_results {
            format!("({}, {})", self.tag(), self.operand("i64"))
        } else {
            String::new()
        };
        self.line(&format!("break {label}{args}"));
    }

    fn back_edge(&mut self, (label, next): (String, String)) {
        let carried = self.operand("i64");
        self.line(&format!("continue {label}({next}, {carried})"));
    }

    fn branch(&mut self, condition: &str, depth: u32) {
        for opening in [&format!("if {condition} {{"), "} else {"] {
            self.line(opening);
            let scope = self.values.len();
            if self.random.below(4) > 0 {
                self.statements(depth - 1);
            }
            if self.random.below(4) == 0 {
                self.jump();
            }
            self.values.truncate(scope);
        }
        self.line("}");
    }

    /// Opens a block, fills it, and then mostly tests its tag.
    fn in_block(&mut self, depth: u32, fill: impl FnOnce(&mut Generator, (String, bool))) {
        let block = (self.name('\''), self.random.below(3) > 0);
        let (tag, payload) = (self.name('%'), self.name('%'));
        let results = if block.1 {
            format!("{tag}: i64, {payload}: i64 = ")
        } else {
            String::new()
        };
        self.line(&format!("{results}block {} {{", block.0));
        let scope = self.values.len();
        self.blocks.push(block.clone());
        fill(self, block.clone());
        self.blocks.pop();
        self.values.truncate(scope);
        self.line("}");
        if block.1 {
            self.test_tag(tag, payload, depth);
        }
    }

    fn test_tag(&mut self, tag: String, payload: String, depth: u32) {
        self.values.extend([(tag.clone(), "i64"), (payload, "i64")]);
        match self.random.below(6) {
            0 => self.memory(),
            1 => self.arithmetic(),
            _ => {}
        }
        let variant = self.random.below(3);
        let test = self.define("bool", &format!("eq {tag}, {variant}"));
        match self.random.below(4) {
            0 => {}
            1 => self.in_block(depth, |generator, block| {
                generator.branch(&test, depth);
                generator.leave(block);
            }),
            _ => self.branch(&test, depth),
        }
    }

    fn block(&mut self, depth: u32) {
        self.in_block(depth, |generator, block| {
            generator.conditional_exit();
            generator.statements(depth - 1);
            generator.leave(block);
        });
    }

    /// A counter that rises or falls for a few iterations, beside a pointer that walks an array.
    fn counted_loop(&mut self, depth: u32) {
        let mut count = self.random.below(5).to_string();
        if self.random.below(2) == 0 {
            let number = self.operand("i64");
            count = self.define("i64", &format!("and {number}, 3"));
        }
        let (carried, array) = (
            self.operand("i64"),
            self.random.pick(&["$y", "$z", "%in", "%out"]),
        );
        let (init, end, step) = self.random.pick(&[
            ("0", format!("lt.u @, {count}"), 1),
            ("1", format!("lt.s @, {count}"), 2),
            (&count, "ne @, 0".to_owned(), -1),
        ]);
        self.in_block(depth, |generator, block| {
            let (label, i) = (generator.name('\''), generator.name('%'));
            generator.line(&format!(
                "loop {label}({i} = {init}, {i}p = {array}, {i}c = {carried}) {{"
            ));
            generator
                .values
                .extend([(format!("{i}c"), "i64"), (i.clone(), "i64")]);
            let more = generator.define("bool", &end.replace('@', &i));
            generator.line(&format!("if {more} {{}} else {{"));
            let scope = generator.values.len();
            generator.leave(block);
            generator.values.truncate(scope);
            generator.line(&format!("}}\n{i}q = offset {i}p, 1, 8"));
            generator.define("i64", &format!("load {i}p"));
            let next = generator.define("i64", &format!("add {i}, {step}"));
            let target = (label, format!("{next}, {i}q"));
            generator.loops.push(target.clone());
            generator.statements(depth - 1);
            generator.loops.pop();
            generator.back_edge(target);
            generator.line("}");
        });
    }

    fn call(&mut self, depth: u32) {
        if self.callees == 0 {
            return self.conditional_exit();
        }
        let (callee, out) = (
            self.random.below(self.callees),
            self.random.pick(&["%out", "%out", "$y"]),
        );
        let input = self.random.pick(&["%in", "%in", "$y", "%out"]);
        let (a, b, tag, payload) = (
            self.operand("i64"),
            self.operand("i64"),
            self.name('%'),
            self.name('%'),
        );
        self.line(&format!(
            "{tag}, {payload} = call @f{callee}({out}, {input}, {a}, {b})"
        ));
        self.test_tag(tag, payload, depth);
    }
}
