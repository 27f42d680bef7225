//! Which rule matches: fragments, repetitions, and fragments that are passed on to other macros.

use super::{Generator, TOP};

/// Each kind of fragment, and inputs with `~` between them. Most are of that kind.
const SAMPLES: &[(&str, &str)] = &[
    ("block", "{} ~ { 1 } ~ { let a = 1; a }"),
    (
        "expr",
        "a ~ 1 ~ -1 ~ - -1 ~ true ~ a + 1 ~ a::b ~ _ ~ const { 1 } ~ { 1 } ~ f(a) ~ (a) ~ [a] ~ a!() ~ \
              |a, b| a ~ a as u8 ~ if a { 1 } else { 2 } ~ A { a: 1 } ~ ..=2 ~ &a ~ async ~ dyn::a ~ try ~ gen ~ \
              'a: loop {} ~ f::<A, B>() ~ let a = 1 ~ a -> b ~ c\"a\" ~ 1 + 2 + 3 + 4 + 5 + 6 + 7",
    ),
    (
        "expr_2021",
        "a ~ \"a\" ~ _ ~ const { 1 } ~ _ = a ~ return ~ <A>::B ~ !a ~ a? ~ a = 1 ~ await",
    ),
    (
        "ident",
        "a ~ r#a ~ fn ~ r#fn ~ self ~ crate ~ _ ~ true ~ async ~ union",
    ),
    (
        "item",
        "struct A; ~ pub fn f() {} ~ #[a] use a::b; ~ a!{} ~ a!(); ~ const A: u8 = 1; ~ \
              union A { a: u8 } ~ impl<A, B> C for D<A, B> where A: E, {} ~ trait A { fn f(u8, &Self); }",
    ),
    ("lifetime", "'a ~ 'static ~ '_ ~ 'r#a"),
    (
        "literal",
        "1 ~ -1 ~ 1.5 ~ \"a\" ~ true ~ b'a' ~ 'a' ~ c\"a\" ~ cr#\"a\"#",
    ),
    ("meta", "a ~ a::b ~ a = 1 ~ a(b, c) ~ a[b] ~ unsafe(a)"),
    (
        "pat",
        "a ~ _ ~ 1 ~ -1 ~ 1 | 2 ~ | 1 ~ a @ 1 ~ A(b) ~ &a ~ (a, b) ~ 1..=2 ~ ..=2 ~ .. ~ mut a ~ A { .. }",
    ),
    (
        "pat_param",
        "a ~ 1 | 2 ~ (1 | 2) ~ ref a ~ [a, ..] ~ 1.. ~ a::b ~ 1...2",
    ),
    (
        "path",
        "a ~ a::b ~ ::a ~ A<u8> ~ A::<u8>::b ~ self::a ~ a::{b} ~ a::* ~ Fn(u8) -> u8 ~ A<B<u8>>",
    ),
    (
        "stmt",
        "a ~ 1 ~ let a = 1 ~ let a: u8 ~ #[a] let a = 1 ~ struct A; ~ a!() ~ a::b!{} ~ {} ~ a += 1 ~ ; ~ \
              let A = a else { return } ~ if a {} - 1",
    ),
    (
        "tt",
        "a ~ 1 ~ => ~ :: ~ <<= ~ 'a ~ (a) ~ {} ~ [] ~ # ~ /** a */ ~ && ~ ...",
    ),
    (
        "ty",
        "a ~ a::b ~ A<u8> ~ &a ~ () ~ [a; 1] ~ _ ~ fn(a) -> b ~ impl A + B ~ *const dyn A ~ A(b) ~ \
            <A as B>::C ~ a!() ~ *const a ~ A<B, C, D, E, F, G>",
    ),
    ("vis", " ~ pub ~ pub(crate) ~ pub(in a) ~ pub (a)"),
];

/// Every kind of fragment may be followed by the first.
const TOKENS: &[&str] = &[",", ",", ";", "=>", "a", "r#a", "1", "=", "::", "<", "-"];

/// A part of a rule's left side.
enum Piece {
    Token(&'static str),
    /// Its name, and its index in `SAMPLES`.
    Fragment(String, usize),
    Group(Vec<Piece>),
    /// With its separator and its operator.
    Repeat(Vec<Piece>, &'static str, char),
}

fn spelling(pieces: &[Piece]) -> String {
    let spell = |piece: &Piece| match piece {
        Piece::Token(token) => format!("{token} "),
        Piece::Fragment(name, kind) => format!("{name}:{} ", SAMPLES[*kind].0),
        Piece::Group(inside) => format!("[{}] ", spelling(inside)),
        Piece::Repeat(body, separator, operator) => {
            format!("$({}){separator} {operator} ", spelling(body))
        }
    };
    pieces.iter().map(spell).collect()
}

impl Generator {
    pub fn matching_test(&mut self) -> String {
        let (level, depth) = (self.random.usize(..=TOP), self.random.u32(..3));
        let matchers: Vec<_> = (0..=depth).map(|_| self.pieces(depth)).collect();
        let mut rules = String::new();
        for matcher in &matchers {
            let (number, steps) = (self.number(), self.steps(matcher, level));
            rules += &format!(
                "($log:ident {}) => {{ $log.see({number}); {steps} }};\n",
                spelling(matcher)
            );
        }
        let name = self.export(level, &(rules + "($($rest:tt)*) => {}"));
        let call = |matcher: &Vec<Piece>| format!("{name}!(log {});\n", self.input(matcher));
        matchers.iter().map(call).collect()
    }

    fn pieces(&mut self, depth: u32) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for _ in 0..self.random.u32(1..=depth.clamp(1, 2)) {
            if matches!(pieces.last(), Some(Piece::Fragment(..) | Piece::Repeat(..))) {
                pieces.push(Piece::Token(self.pick(&TOKENS[..3])));
            }
            pieces.push(match self.random.u32(..if depth == 0 { 3 } else { 9 }) {
                0..3 => Piece::Fragment(
                    format!("$f{}", self.number()),
                    self.random.usize(..SAMPLES.len()),
                ),
                3 | 4 => Piece::Token(self.pick(TOKENS)),
                5 => Piece::Group(self.pieces(depth - 1)),
                _ => match self.pick(&['*', '+', '?']) {
                    '?' => Piece::Repeat(self.pieces(depth - 1), "", '?'),
                    operator => Piece::Repeat(
                        self.pieces(depth - 1),
                        self.pick(&["", ",", ",", ";"]),
                        operator,
                    ),
                },
            });
        }
        pieces
    }

    fn sample(&mut self, kind: usize) -> String {
        self.pick(&Vec::from_iter(SAMPLES[kind].1.split('~')))
            .to_owned()
    }

    /// `kind`, or sometimes another.
    fn or_other(&mut self, kind: usize, one_in: u32) -> usize {
        match self.one_in(one_in) {
            true => self.random.usize(..SAMPLES.len()),
            false => kind,
        }
    }

    /// Tokens that probably match.
    fn input(&mut self, pieces: &[Piece]) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Token(_) if self.one_in(10) => self.pick(TOKENS).to_owned(),
            Piece::Token(token) => token.to_string(),
            Piece::Fragment(_, kind) => {
                let kind = self.or_other(*kind, 6);
                self.sample(kind)
            }
            Piece::Group(inside) => format!("[{}]", self.input(inside)),
            Piece::Repeat(body, separator, operator) => {
                let repeats = self.random.u32(..if *operator == '?' { 2 } else { 4 });
                Vec::from_iter((0..repeats).map(|_| self.input(body)))
                    .join(&format!(" {separator} "))
            }
        };
        Vec::from_iter(pieces.iter().map(text)).join(" ")
    }

    /// Statements that log each iteration of a repetition, and what another macro makes of each fragment.
    fn steps(&mut self, pieces: &[Piece], level: usize) -> String {
        let step = |piece: &Piece| match piece {
            Piece::Token(_) => String::new(),
            Piece::Fragment(name, kind) => {
                format!("$log.see({}); ", self.classify(name, *kind, level, 2))
            }
            Piece::Group(inside) => self.steps(inside, level),
            Piece::Repeat(body, ..) => match self.steps(body, level) {
                steps if steps.is_empty() => steps,
                steps => format!("$({steps})* $log.see({}); ", self.number()),
            },
        };
        pieces.iter().map(step).collect()
    }

    /// A call that passes the fragment `name` on, and whose value says which rule took it.
    fn classify(&mut self, name: &str, kind: usize, level: usize, depth: u32) -> String {
        let (level, mut rules) = (self.random.usize(..=level), String::new());
        for _ in 0..self.random.u32(1..=depth + 1) {
            let (other, number) = (self.or_other(kind, 2), self.number());
            let specifier = SAMPLES[other].0;
            rules += &match self.random.u32(..6) {
                0 => format!("({} $($rest:tt)*) => {{ {number} }};\n", self.sample(kind)),
                1 => format!("($x:{specifier}, $($rest:tt)*) => {{ {number} }};\n"),
                2 | 3 if depth > 0 => {
                    let next = self.classify("$x", other, level, depth - 1);
                    format!("($x:{specifier}) => {{ {number} + 100 * {next} }};\n")
                }
                _ => format!("($x:{specifier}) => {{ {number} }};\n"),
            };
        }
        rules += "($one:tt) => { 98 }; ($($rest:tt)*) => { 99 }";
        let contexts = [
            "X",
            "X",
            "X",
            "X",
            "X",
            "X,",
            "X + a",
            "X { }",
            "X (a)",
            "- X",
            "& X",
            "{ X }",
            "X struct A;",
            "#[a] X",
        ];
        let input = self.pick(&contexts).replace('X', name);
        format!("{}!({input})", self.export(level, &rules))
    }
}
