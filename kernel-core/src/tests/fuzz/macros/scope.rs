//! Which macro a name refers to: textual scope, imports, and macros that other macros define or import.

use crate::Edition;

use super::{Generator, TOP};

/// A block may define these again.
const OUTER_NAMES: [&str; 2] = ["first", "second"];

impl Generator {
    pub fn scope_test(&mut self) -> String {
        let mut names = Vec::new();
        for name in OUTER_NAMES {
            let (definition, path) = self.definition(name);
            self.crates[TOP].1 += &definition;
            names.push(path);
        }
        // An import hides a glob even from a call among items, which is expanded as early as it can be.
        let mut body = String::new();
        if self.edition(TOP) > Edition::E2015 && self.one_in(3) {
            let [glob, named] = ["glob", "named"].map(|module| {
                let rule = format!("() => {{ const MADE: u64 = {}; }}", self.number());
                let inside = format!("macro_rules! make {{ {rule} }} pub(crate) use make;");
                let module = format!("mod {module} {{ {} }}\n", self.perhaps_expanded(inside, 2));
                self.perhaps_expanded(module, 4)
            });
            let mut items = [
                &glob,
                &named,
                "use glob::*;\n",
                "use named::make;\n",
                "make!();\n",
            ];
            self.random.shuffle(&mut items);
            self.crates[TOP].1 += &items.concat();
            body += "log.see(MADE);\n";
        }
        body + &self.block_with_macros(names, 2)
    }

    fn logging_rule(&mut self) -> String {
        format!("($log:expr) => {{ $log.see({}) }}", self.number())
    }

    /// The path of a new macro of the lowest crate.
    fn library_macro(&mut self, rules: &str) -> String {
        let name = self.export(0, rules);
        format!("{}::{name}", self.crates[0].0)
    }

    /// `text`, or a call that expands to it.
    fn perhaps_expanded(&mut self, text: String, one_in: u32) -> String {
        if !self.one_in(one_in) {
            return text;
        }
        let rule = "($($all:tt)*) => { $($all)* }";
        let name = match self.random.usize(..=TOP) {
            0 if self.edition(TOP) > Edition::E2015 => self.library_macro(rule),
            level => self.export(level, rule),
        };
        format!("{name}! {{ {text} }}\n")
    }

    /// Items that bring a macro called `name` into scope, and the path to call it by.
    fn definition(&mut self, name: &str) -> (String, String) {
        let (rule, module) = (self.logging_rule(), format!("inner{}", self.number()));
        let rules = format!("macro_rules! {name} {{ {rule} }}");
        let has_paths = self.edition(TOP) > Edition::E2015;
        let mut path = name.to_owned();
        let text = match self.random.u32(..if has_paths { 9 } else { 5 }) {
            0 => rules,
            1 => format!("#[macro_use] mod {module} {{ {rules} }}"),
            2..5 => format!("use {} as {name};", self.library_macro(&rule)),
            5 => format!("macro_rules! {module} {{ {rule} }} use {module} as {name};"),
            choice => {
                let inside = self.perhaps_expanded(format!("{rules} pub(crate) use {name};"), 3);
                let import = match choice {
                    6 => format!("use {module}::{name};"),
                    7 => format!("use {module}::*;"),
                    _ => {
                        path = format!("{module}::{name}");
                        String::new()
                    }
                };
                format!("{import} mod {module} {{ {inside} }}")
            }
        };
        (self.perhaps_expanded(text + "\n", 4), path)
    }

    /// Definitions, and calls of those and of `names`, in any order.
    fn block_with_macros(&mut self, mut names: Vec<String>, depth: u32) -> String {
        let mut statements = Vec::new();
        for _ in 0..self.random.u32(..=depth.max(1)) {
            let name = match self.one_in(2) {
                true => self.pick(&OUTER_NAMES).to_owned(),
                false => format!("new{}", self.number()),
            };
            let (definition, path) = self.definition(&name);
            statements.push(definition);
            names.extend([path.clone(), path]);
        }
        for _ in 0..self.random.u32(1..4) {
            let (name, function) = (self.pick(&names), format!("f{}", self.number()));
            let statement = match self.random.u32(..if depth == 0 { 4 } else { 6 }) {
                0..3 => format!("{name}!(log);\n"),
                3 => format!("let _ = {name}!(log);\n"),
                4 => format!(
                    "{{ {} }}\n",
                    self.block_with_macros(names.clone(), depth - 1)
                ),
                _ => {
                    let body = self.block_with_macros(names.clone(), depth - 1);
                    format!("{function}(log); fn {function}(log: &Log) {{ {body} }}\n")
                }
            };
            let (statement, at) = (
                self.perhaps_expanded(statement, 5),
                self.random.usize(..=statements.len()),
            );
            statements.insert(at, statement);
        }
        statements.concat()
    }
}
