//! Writes kernels whose loops read and write a thread's own elements under conditions.
//!
//! They never panic, and no two threads share an element. Floats are never divided or taken apart,
//! so the sign of a zero and the payload of a NaN, which Rust leaves open, reach no other value.

use crate::ParamKind;
use fastrand::Rng;

/// A type of element.
#[derive(Clone, Copy, PartialEq)]
pub struct Number {
    pub name: &'static str,
    pub size: u64,
}

impl Number {
    pub fn is_float(self) -> bool {
        self.name.starts_with('f')
    }
}

const fn number(name: &'static str, size: u64) -> Number {
    Number { name, size }
}

const NUMBERS: [Number; 10] = [
    number("u8", 1),
    number("i8", 1),
    number("u16", 2),
    number("i16", 2),
    number("u32", 4),
    number("i32", 4),
    number("u64", 8),
    number("i64", 8),
    number("f32", 4),
    number("f64", 8),
];

/// How a buffer is shared out. Each thread has `n` elements of it, or one of a `Total`.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Chunk,
    Strided,
    /// `&[T]`, in which each thread reads one row.
    Rows,
    /// `&[T]`, in which each thread reads one column.
    Columns,
    /// `&[Slot<T>]`, in which each thread has one row.
    Slots,
    /// `&mut T`, which a variable stands for during the loops.
    Total,
}

/// A parameter. The one at position `k` is called `b<k>`.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub kind: Kind,
    pub ty: Number,
}

impl Buffer {
    pub fn param_kind(self) -> ParamKind {
        match self.kind {
            Kind::Chunk => ParamKind::Chunk,
            Kind::Strided => ParamKind::Strided,
            Kind::Rows | Kind::Columns => ParamKind::Slice,
            Kind::Slots => ParamKind::Slots,
            Kind::Total => ParamKind::Element,
        }
    }
}

pub struct Program {
    /// The function `k<seed>`.
    pub text: String,
    pub buffers: Vec<Buffer>,
    /// The value of `n`, if the text fixes it.
    pub length: Option<u64>,
}

pub fn program(seed: u64) -> Program {
    use Kind::*;
    let mut random = Rng::with_seed(seed);
    let usual = NUMBERS[random
        .usize(..NUMBERS.len())
        .max(random.usize(..NUMBERS.len() - 1))];
    // Rows suit LLVM's vectorisers, and columns suit the vector tier.
    let kinds: &[Kind] = match random.u32(..8) {
        0 => &[Strided, Strided, Columns],
        1 => &[Chunk, Strided, Rows, Columns, Slots],
        2 => &[Chunk, Rows, Slots],
        _ => &[Chunk, Chunk, Rows],
    };
    let mut g = Generator {
        random,
        usual,
        buffers: Vec::new(),
        places: Vec::new(),
        names: 0,
        may_leave: false,
    };
    let (arrays, totals) = (g.random.usize(2..5), g.random.usize(..3));
    for at in 0..arrays + totals {
        let kind = match at {
            0 => kinds[0],
            _ if at < arrays => g.pick(kinds),
            _ => Total,
        };
        let ty = g.ty();
        g.buffers.push(Buffer { kind, ty });
    }
    let length = g
        .one_in(4)
        .then(|| g.pick(&[2, 3, 4, 7, 8, 12, 16, 17, 32, 48, 64]));
    let n = length.map_or("b0.len()".to_owned(), |n| n.to_string());
    let (mut params, mut start, mut end) = (
        String::new(),
        format!("let n: usize = {n};\n"),
        String::new(),
    );
    for (at, Buffer { kind, ty }) in g.buffers.iter().enumerate() {
        let (b, ty) = (format!("b{at}"), ty.name);
        params += &match kind {
            Chunk => format!("mut {b}: Chunk<{ty}>, "),
            Strided => format!("mut {b}: Strided<{ty}>, "),
            Rows | Columns => format!("{b}: &[{ty}], "),
            Slots => format!("{b}: &[Slot<{ty}>], "),
            Total => format!("{b}: &mut {ty}, "),
        };
        match kind {
            Chunk => start += &format!("let {b} = &mut {b}[..n];\n"),
            Rows | Slots => start += &format!("let {b} = &{b}[index() * n..][..n];\n"),
            Strided | Columns => {}
            Total => {
                start += &format!("let mut t{at} = *{b};\n");
                end += &format!("*{b} = t{at};\n");
            }
        }
    }
    let loops: String = (0..1 + usize::from(g.one_in(6)))
        .map(|_| g.for_loop())
        .collect();
    Program {
        text: format!("fn k{seed}({params}) {{\n{start}{loops}{end}}}\n"),
        buffers: g.buffers,
        length,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
    Slot,
}

#[derive(Clone)]
struct Place {
    text: String,
    ty: Number,
    access: Access,
    /// The buffer that it is in. Two places of one buffer cannot be borrowed at once.
    buffer: Option<usize>,
}

struct Generator {
    random: Rng,
    /// The type of most values.
    usual: Number,
    buffers: Vec<Buffer>,
    /// What the statement being written can reach, besides `i` and `n`.
    places: Vec<Place>,
    names: usize,
    may_leave: bool,
}

impl Generator {
    fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(..odds) == 0
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn ty(&mut self) -> Number {
        if self.one_in(4) {
            self.pick(&NUMBERS)
        } else {
            self.usual
        }
    }

    fn place(&mut self, suits: impl Fn(&Place) -> bool) -> Option<Place> {
        let places: Vec<_> = self.places.iter().filter(|place| suits(place)).collect();
        self.random.choice(places).cloned()
    }

    fn add_place(&mut self, buffer: usize, text: String) {
        let Buffer { kind, ty } = self.buffers[buffer];
        let access = match kind {
            Kind::Rows | Kind::Columns => Access::Read,
            Kind::Slots => Access::Slot,
            Kind::Chunk | Kind::Strided | Kind::Total => Access::Write,
        };
        self.places.push(Place {
            text,
            ty,
            access,
            buffer: Some(buffer),
        });
    }

    fn for_loop(&mut self) -> String {
        self.places.clear();
        self.may_leave = self.one_in(5);
        let mut header = if self.random.bool() {
            self.zipped()
        } else {
            self.indexed()
        };
        for at in 0..self.buffers.len() {
            if self.buffers[at].kind == Kind::Total {
                self.add_place(at, format!("t{at}"));
            }
        }
        if self.one_in(6) {
            let (ty, sign) = (self.pick(&NUMBERS[2..8]), self.pick(&["+", "-"]));
            let start = format!("let mut counter = (index() as {} & 7) + 5000;", ty.name);
            header = format!(
                "{start}\nlet step = counter & 15;\n{header}\nlet c = counter;\ncounter {sign}= step;"
            );
            self.places.push(Place {
                text: "c".to_owned(),
                ty,
                access: Access::Read,
                buffer: None,
            });
        }
        // LLVM vectorises few long bodies.
        let (count, depth) = self.pick(&[(1, 0), (1, 1), (2, 0), (2, 1), (2, 2), (3, 2)]);
        format!("{header}\n{}}}\n", self.block(count, depth))
    }

    /// A loop over references to the elements of every buffer.
    fn zipped(&mut self) -> String {
        let (mut pattern, mut items) = ("i".to_owned(), "(0..n)".to_owned());
        for (at, Buffer { kind, .. }) in self.buffers.clone().into_iter().enumerate() {
            let elements = match kind {
                Kind::Chunk | Kind::Strided => format!("b{at}.iter_mut()"),
                Kind::Rows | Kind::Slots => format!("b{at}.iter()"),
                Kind::Columns => format!("(0..n).map(|k| &b{at}[k * thread_count() + index()])"),
                Kind::Total => continue,
            };
            let order = if self.one_in(10) { ".rev()" } else { "" };
            pattern = format!("({pattern}, e{at})");
            items += &format!(".zip({elements}{order})");
            self.add_place(at, format!("(*e{at})"));
        }
        let adapter = self.pick(&["", "", "", "", "", "", ".rev()", ".skip(1)"]);
        format!("for {pattern} in {items}{adapter} {{")
    }

    /// A loop over indices, in which an iteration may touch what another one does.
    fn indexed(&mut self) -> String {
        let distance = self.pick(&[1, 1, 2, 3, 4, 8, 9, 16]);
        let (range, indices) = match self.random.u32(..8) {
            0 => (
                format!("{distance}..n"),
                vec!["i".to_owned(), format!("i - {distance}")],
            ),
            1 => (
                format!("0..n.saturating_sub({distance})"),
                vec!["i".to_owned(), format!("i + {distance}")],
            ),
            2 => {
                let fields = self.random.usize(2..5);
                let indices = (0..fields).map(|field| format!("{fields} * i + {field}"));
                (format!("0..n / {fields}"), indices.collect())
            }
            3 | 4 => {
                let other = self.pick(&[
                    "n - 1 - i",
                    "i / 2",
                    "0",
                    "i % 4",
                    "i & 15",
                    "i as u8 as usize",
                    "(i * 5 + 1) % n",
                ]);
                ("0..n".to_owned(), vec!["i".to_owned(), other.to_owned()])
            }
            _ => ("0..n".to_owned(), vec!["i".to_owned()]),
        };
        for (at, Buffer { kind, .. }) in self.buffers.clone().into_iter().enumerate() {
            for index in &indices {
                match kind {
                    Kind::Total => {}
                    Kind::Columns => {
                        self.add_place(at, format!("b{at}[({index}) * thread_count() + index()]"))
                    }
                    _ => self.add_place(at, format!("b{at}[{index}]")),
                }
            }
        }
        if range == "0..n" && self.one_in(3) {
            return "let mut next = 0u32;\nwhile (next as usize) < n {\nlet i = next as usize;\nnext = next.wrapping_add(1);".to_owned();
        }
        let adapter = self.pick(&["", "", "", "", "", "", ".rev()", ".step_by(2)"]);
        format!("for i in ({range}){adapter} {{")
    }

    fn block(&mut self, statements: usize, depth: u32) -> String {
        let outer = self.places.len();
        let text = (0..statements)
            .map(|_| self.statement(depth) + "\n")
            .collect();
        self.places.truncate(outer);
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        let target = self.place(|place| place.access != Access::Read);
        let target = target.expect("the first buffer is writable");
        let (text, ty) = (&target.text, target.ty);
        match self.random.u32(..15) {
            0..3 if depth > 0 => {
                let (condition, count) = (self.condition(1), self.random.usize(1..3));
                let (then, count) = (self.block(count, depth - 1), self.random.usize(..2));
                format!(
                    "if {condition} {{\n{then}}} else {{\n{}}}",
                    self.block(count, depth - 1)
                )
            }
            3 | 4 if self.may_leave => {
                let exit = self.pick(&["break", "break", "continue", "return"]);
                format!("if {} {{ {exit}; }}", self.condition(1))
            }
            5 => {
                self.names += 1;
                let (text, value) = (format!("v{}", self.names), self.value(ty, 2));
                let statement = format!("let {text} = {value};");
                self.places.push(Place {
                    text,
                    ty,
                    access: Access::Read,
                    buffer: None,
                });
                statement
            }
            6 if target.access == Access::Write => {
                let suits = |other: &Place| {
                    other.access == Access::Write && other.ty == ty && other.buffer != target.buffer
                };
                match self.place(suits) {
                    Some(other) => format!(
                        "if {} {{ swap(&mut {text}, &mut {}); }}",
                        self.condition(1),
                        other.text
                    ),
                    None => self.statement(depth),
                }
            }
            // On a total, this is a reduction.
            7 | 8 => {
                let operand = self.value(ty, 1);
                write(&target, &self.binary(ty, &read(&target, ty), &operand))
            }
            9 => write(&target, &self.choice(ty, 2)),
            10..13 => {
                let (condition, old, otherwise) =
                    (self.condition(0), self.exchange(ty, 0), self.value(ty, 0));
                write(
                    &target,
                    &format!("if {condition} {{ {old} }} else {{ {otherwise} }}"),
                )
            }
            _ => write(&target, &self.value(ty, 2)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let place = self.place(|_| true).expect("there is a buffer");
        let (ty, left) = (place.ty, read(&place, place.ty));
        let comparison = self.pick(&["==", "!=", "<", "<=", ">", ">="]);
        match self.random.u32(..10) {
            0 if depth > 0 => {
                let (first, second) = (self.condition(0), self.condition(0));
                format!(
                    "(({first}) {} ({second}))",
                    self.pick(&["&&", "||", "&", "|", "^"])
                )
            }
            1 => format!(
                "i {} {comparison} {}",
                self.pick(&["", "% 2", "% 3", "& 4"]),
                self.random.u32(..5)
            ),
            2 if !ty.is_float() => format!("{left} & {} == 0", 1 << self.random.u32(..3)),
            3..6 => format!("{left} {comparison} {}", self.value(ty, depth)),
            _ => format!("{left} {comparison} {}{}", self.random.u32(..5), ty.name),
        }
    }

    fn value(&mut self, ty: Number, depth: u32) -> String {
        let name = ty.name;
        match self.random.u32(..if depth == 0 { 9 } else { 18 }) {
            0 => format!("{}{name}", self.pick(&[0, 0, 1, 2, 3, 7, 100, 127])),
            1 if self.one_in(3) => format!("{name}::{}", self.pick(&["MIN", "MAX"])),
            1 => format!("(i as {name})"),
            2 => self.exchange(ty, depth),
            3..9 => read(&self.place(|_| true).expect("there is a buffer"), ty),
            9..12 => self.choice(ty, depth),
            12 => {
                let other = self.pick(&NUMBERS);
                format!("({} as {name})", self.value(other, depth - 1))
            }
            13 => {
                let methods: &[&str] = match ty.is_float() {
                    true => &["abs()", "floor()", "trunc()", "sqrt()", "clamp(-2.0, 3.0)"],
                    false => &[
                        "wrapping_neg()",
                        "swap_bytes()",
                        "rotate_left(3)",
                        "wrapping_div(3)",
                        "wrapping_rem(7)",
                        "clamp(2, 100)",
                        "count_ones()",
                        "leading_zeros()",
                        "trailing_zeros()",
                    ],
                };
                format!(
                    "({}.{} as {name})",
                    self.value(ty, depth - 1),
                    self.pick(methods)
                )
            }
            _ => {
                let (left, right) = (self.value(ty, depth - 1), self.value(ty, depth - 1));
                self.binary(ty, &left, &right)
            }
        }
    }

    /// The old value of a place that gets a new one.
    fn exchange(&mut self, ty: Number, depth: u32) -> String {
        let place = self.place(|place| place.access == Access::Write);
        let Place { text, ty: own, .. } = place.expect("the first buffer is writable");
        if self.random.bool() {
            return format!("(take(&mut {text}) as {})", ty.name);
        }
        let new = self.value(own, depth.saturating_sub(1));
        format!(
            "({{ let new = {new}; replace(&mut {text}, new) }} as {})",
            ty.name
        )
    }

    fn choice(&mut self, ty: Number, depth: u32) -> String {
        let condition = self.condition(depth - 1);
        let [then, otherwise] = [(); 2].map(|()| {
            let depth = self.random.u32(..depth);
            self.value(ty, depth)
        });
        format!("(if {condition} {{ {then} }} else {{ {otherwise} }})")
    }

    fn binary(&mut self, ty: Number, left: &str, right: &str) -> String {
        let name = ty.name;
        let mut method = |methods: &[&str]| format!("{left}.{}({right})", self.pick(methods));
        let (extreme, wrapping) = (
            method(&["min", "max"]),
            method(&[
                "wrapping_add",
                "wrapping_add",
                "wrapping_sub",
                "wrapping_mul",
            ]),
        );
        let saturating = method(&["saturating_add", "saturating_sub"]);
        match self.random.u32(..14) {
            0..2 => extreme,
            _ if ty.is_float() => format!("({left} {} {right})", self.pick(&["+", "+", "-", "*"])),
            2..5 => format!("({left} {} {right})", self.pick(&["&", "|", "^"])),
            5 => saturating,
            6 => format!(
                "{left}.wrapping_{}({right} as u32)",
                self.pick(&["shl", "shr"])
            ),
            7 => match self.random.u32(..3) {
                0 => format!("({left}.abs_diff({right}) as {name})"),
                _ => format!(
                    "{left}.checked_{}({right}).unwrap_or(1)",
                    self.pick(&["add", "sub", "mul", "div", "rem"])
                ),
            },
            8 => {
                let shift = self.random.u32(1..40);
                format!("((({left} as i64).wrapping_mul({right} as i64) >> {shift}) as {name})")
            }
            9 => format!(
                "({left} & {mask} | {right} & !{mask})",
                mask = self.random.u32(1..128)
            ),
            _ => wrapping,
        }
    }
}

fn read(place: &Place, ty: Number) -> String {
    let get = if place.access == Access::Slot {
        ".get()"
    } else {
        ""
    };
    match place.ty == ty {
        true => format!("{}{get}", place.text),
        false => format!("({}{get} as {})", place.text, ty.name),
    }
}

fn write(place: &Place, value: &str) -> String {
    match place.access {
        Access::Slot => format!("{}.set({value});", place.text),
        Access::Read | Access::Write => format!("{} = {value};", place.text),
    }
}
