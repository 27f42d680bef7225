//! What a macro's output means: precedence, the hygiene of variables and labels, and the order of
//! drops, which depends on the edition of each block, `if` and closure.

use crate::Edition;

use super::{Generator, TOP};

/// What the code being written can mention: each is a token or a metavariable.
#[derive(Clone, Default)]
struct Scope {
    /// The level of its crate.
    level: usize,
    is_in_macro: bool,
    log: String,
    /// Of type `u64`, and mutable.
    variables: Vec<String>,
    /// Of blocks whose type is `u64`.
    labels: Vec<String>,
    exprs: Vec<String>,
    blocks: Vec<String>,
    statements: Vec<String>,
    patterns: Vec<String>,
    types: Vec<String>,
    functions: Vec<String>,
}

impl Generator {
    pub fn evaluation_test(&mut self) -> String {
        let mut scope = Scope {
            level: TOP,
            log: "log".to_owned(),
            variables: vec!["a".to_owned()],
            ..Scope::default()
        };
        let statements: String = (0..3)
            .map(|_| self.statement(&mut scope, 3) + "\n\t/* 広 */ ")
            .collect();
        format!("{statements} log.see({});", self.call(&scope, 3, false))
    }

    /// One of the metavariables in `given`, or else one of `plain`.
    fn given_or(&mut self, given: &[String], plain: &[&str]) -> String {
        match given.is_empty() || self.one_in(4) {
            true => self.pick(plain).to_owned(),
            false => self.pick(given),
        }
    }

    /// A name to bind, which probably hides another.
    fn binder(&mut self, scope: &mut Scope) -> String {
        let names = [
            "a", "a", "a", "b", "b", "raw", "union", "gen", "async", "dyn", "try",
        ];
        let count = match self.edition(scope.level) {
            Edition::E2015 => names.len(),
            Edition::E2024 => 7,
            _ => 8,
        };
        let name = match self.one_in(3) {
            true => self.given_or(&scope.variables, &["a"]),
            false => self.pick(&names[..count]).to_owned(),
        };
        scope.variables.push(name.clone());
        name
    }

    fn pattern(&mut self, scope: &Scope) -> String {
        let old = self.edition(scope.level) < Edition::E2021;
        let range = if old { "1...3" } else { "1..=3" };
        self.given_or(&scope.patterns, &["1", "3 | 5", "_", range])
    }

    fn block(&mut self, scope: &Scope, depth: u32) -> String {
        if !scope.blocks.is_empty() && self.one_in(3) {
            return self.pick(&scope.blocks);
        }
        let (mut scope, count) = (scope.clone(), self.random.u32(..3));
        let statements: String = (0..count)
            .map(|_| self.statement(&mut scope, depth))
            .collect();
        format!("{{ {statements} {} }}", self.expr(&scope, depth))
    }

    fn expr(&mut self, scope: &Scope, depth: u32) -> String {
        let (log, less) = (&scope.log, depth.saturating_sub(1));
        match self.random.u32(..if depth == 0 { 6 } else { 19 }) {
            0 => format!("{}u64", self.number()),
            1 | 2 => self.given_or(
                &scope.variables,
                &["(line!() as u64)", "(column!() as u64)"],
            ),
            3 | 4 => self.given_or(&scope.exprs, &["6u64 ^ 3"]),
            5 | 6 => format!("{log}.logged({}).get()", self.expr(scope, less)),
            7 | 8 => {
                let (left, operator) = (self.expr(scope, 0), self.pick(&['&', '|', '^']));
                format!("{left} {operator} {}", self.expr(scope, less))
            }
            9 => format!("{log}.see({})", self.expr(scope, less)),
            10 => self.block(scope, less),
            11 => {
                let (value, mut inner) = (self.expr(scope, less), scope.clone());
                let (name, pattern) = (self.binder(&mut inner), self.pattern(scope));
                let pattern = if pattern.contains('|') { "7" } else { &pattern };
                let [then, otherwise] = [&inner, scope].map(|scope| self.block(scope, less));
                format!(
                    "if let Some(mut {name} @ {pattern}) = {log}.logged({value}).odd() {then} else {otherwise}"
                )
            }
            12 => {
                let (label, mut inner) =
                    (self.given_or(&scope.labels, &["'a", "'b"]), scope.clone());
                inner.labels.push(label.clone());
                let [first, last] = [(); 2].map(|()| self.call(&inner, less, false));
                format!("({label}: {{ {log}.see({first}); {log}.see({last}) }})")
            }
            13 => self.closure(scope, less),
            14 => {
                let (function, ty) = (
                    self.function(scope),
                    self.given_or(&scope.types, &["u8", "u16"]),
                );
                format!("{function}(({}) as {ty} as u64)", self.expr(scope, less))
            }
            15 if !scope.labels.is_empty() => {
                let (label, value) = (self.pick(&scope.labels), self.expr(scope, 0));
                format!(
                    "{{ if {log}.0.get() & 2 == 0 {{ break {label} {log}.see({value}) }} 5u64 }}"
                )
            }
            _ => self.call(scope, less, false),
        }
    }

    fn function(&mut self, scope: &Scope) -> String {
        self.given_or(&scope.functions, &["u64::swap_bytes", "Into::<u64>::into"])
    }

    /// A closure that uses some parts of two variables, and is called or only dropped.
    fn closure(&mut self, scope: &Scope, depth: u32) -> String {
        let log = &scope.log;
        let [a, b, c, d] = [(); 4].map(|()| format!("{log}.logged({})", self.number()));
        let uses = [
            "drop(p.0);",
            "q.1.get();",
            "let _ = p;",
            "let _ = q.0;",
            "drop(q.0);",
            "p.1 = q.1;",
            "p.0.1 ^= q.0.1;",
            "",
        ];
        let [first, second] = [(); 2].map(|()| self.pick(&uses));
        let (mode, call) = (
            self.pick(&["", "move"]),
            self.pick(&["f();", "drop(f);", ""]),
        );
        let value = self.expr(scope, depth);
        format!(
            "{{ let (mut p, q) = (({a}, {b}), ({c}, {d})); \
             {{ let mut f = {mode} || {{ {first} {second} }}; {call} }} {log}.see({value}) }}"
        )
    }

    fn statement(&mut self, scope: &mut Scope, depth: u32) -> String {
        let (log, less) = (scope.log.clone(), depth.saturating_sub(1));
        match self.random.u32(..if depth == 0 { 6 } else { 10 }) {
            0 | 1 => {
                let value = self.expr(scope, less);
                format!("let mut {} = {value};", self.binder(scope))
            }
            2 => format!("let held = {log}.logged({});", self.expr(scope, less)),
            3 if !scope.variables.is_empty() => {
                format!(
                    "{} ^= {};",
                    self.pick(&scope.variables),
                    self.expr(scope, less)
                )
            }
            4 if !scope.statements.is_empty() => self.pick(&scope.statements),
            3..6 => format!("{log}.see({});", self.expr(scope, less)),
            6 | 7 => self.call(scope, less, true) + ";",
            // It sees the variables at its definition, whatever hides them later.
            _ => {
                let (name, is_statement) = (format!("local{}", self.number()), self.one_in(2));
                let (mut inner, mut outer) = (scope.clone(), scope.clone());
                inner.is_in_macro = true;
                let between = self.statement(&mut outer, 0);
                let (rule, input) = self.rule(&outer, inner, less, is_statement);
                *scope = outer;
                let call = match is_statement {
                    true => format!("{name}!({input});"),
                    false => format!("{log}.see({name}!({input}));"),
                };
                format!("macro_rules! {name} {{ {rule} }} {between} {call}")
            }
        }
    }

    /// A call of a new macro of this crate or a lower one.
    fn call(&mut self, scope: &Scope, depth: u32, is_statement: bool) -> String {
        let inner = Scope {
            level: self.random.usize(..=scope.level),
            ..Scope::default()
        };
        let level = inner.level;
        let (rule, input) = self.rule(scope, inner, depth, is_statement);
        format!("{}!({input})", self.export(level, &rule))
    }

    /// A rule whose template is written in `inner`, and an input for it that is written in `outer`.
    fn rule(
        &mut self,
        outer: &Scope,
        mut inner: Scope,
        depth: u32,
        is_statement: bool,
    ) -> (String, String) {
        inner.log = format!("$log{}", self.number());
        let (mut matcher, mut input) = (format!("{}:ident", inner.log), outer.log.clone());
        // A macro cannot write a repetition into one that it defines.
        let may_repeat = !(inner.is_in_macro && outer.is_in_macro);
        for _ in 0..self.random.u32(1..5) {
            let name = format!("$f{}", self.number());
            let (kind, argument, list) = match self.random.u32(..11) {
                0 | 1 if !outer.variables.is_empty() => (
                    self.pick(&["ident", "tt"]),
                    self.pick(&outer.variables),
                    &mut inner.variables,
                ),
                2 if !outer.labels.is_empty() => {
                    ("lifetime", self.pick(&outer.labels), &mut inner.labels)
                }
                3 => (
                    self.pick(&["block", "tt"]),
                    self.block(outer, depth),
                    &mut inner.blocks,
                ),
                4 if self.edition(inner.level) >= Edition::E2021 => {
                    ("pat", self.pattern(outer), &mut inner.patterns)
                }
                4 => (
                    "pat",
                    self.pattern(outer).replace("3 | 5", "(3 | 5)"),
                    &mut inner.patterns,
                ),
                5 => (
                    "ty",
                    self.given_or(&outer.types, &["u8", "i8"]),
                    &mut inner.types,
                ),
                6 => (
                    "path",
                    self.function(outer).replace("::<", "<"),
                    &mut inner.functions,
                ),
                7 => {
                    let (value, binder) =
                        (self.expr(outer, depth), self.binder(&mut outer.clone()));
                    let statement = match self.one_in(2) {
                        true => format!("let mut {binder} = {value}"),
                        false => format!("{}.see({value})", outer.log),
                    };
                    (matcher, input) = (
                        format!("{matcher}, {name}:stmt"),
                        format!("{input}, {statement}"),
                    );
                    inner.statements.push(format!("{name};"));
                    continue;
                }
                8 if may_repeat => {
                    let values =
                        Vec::from_iter((0..self.random.u32(..3)).map(|_| self.expr(outer, 0)));
                    matcher += &format!(", [$({name}:expr),*]");
                    input += &format!(", [{}]", values.join(", "));
                    inner.exprs.push(format!("1u64 $(^ {name} & 5)*"));
                    continue;
                }
                _ => ("expr", self.expr(outer, depth), &mut inner.exprs),
            };
            list.push(name.clone());
            matcher += &format!(", {name}:{kind}");
            input += &format!(", {argument}");
        }
        inner.is_in_macro = true;
        let template = match is_statement {
            true => (0..3).map(|_| self.statement(&mut inner, depth)).collect(),
            false if self.one_in(2) => self.block(&inner, depth),
            false => self.expr(&inner, depth + 1),
        };
        (format!("({matcher}) => {{ {template} }}"), input)
    }
}
