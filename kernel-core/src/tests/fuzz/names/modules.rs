//! Trees of modules in two crates, joined by imports and globs, and blocks that look into them.

use super::*;

/// Names for types, modules, functions and constructors. A type has `ID`, and a call's result `id()`.
const ITEMS: [&str; 4] = ["A", "B", "C", "D"];
const CONSTANTS: [&str; 2] = ["K", "L"];
/// Names for traits, and for private structs that hide them. No two that share a name meet in a
/// module's globs: rustc accepts that, but which trait it keeps depends on its order of work.
const TRAITS: [&str; 4] = ["T", "U", "V", "W"];

/// The names of the modules from a crate's `p<seed>` down to one of them.
type Path = Vec<String>;

/// Within the module that has this many segments of the owner's path; `None` is `pub`.
type Visibility = Option<usize>;

struct Module {
    krate: Crate,
    path: Path,
    text: String,
    /// Each name that it defines or imports, and whether it is a type or a value, if only one.
    names: Vec<(&'static str, Option<Namespace>, Visibility)>,
    /// The modules that it has globs of.
    globs: Vec<usize>,
    /// Its enums, whose variants are called like other items.
    enums: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Namespace {
    Type,
    Value,
}

struct Generator {
    choices: Choices,
    seed: u64,
    /// Whether it has many globs. It then has only traits, as other names would be ambiguous, and no
    /// cycle of globs, as rustc 1.95 can hang on a dense one.
    is_dense: bool,
    modules: Vec<Module>,
    /// Each trait has one method, `m<id>(self)`. Its last resort takes `&self`.
    traits: Vec<u64>,
    /// The library's macros.
    macros: String,
}

pub fn generate(seed: u64) -> Program {
    let mut generator = Generator {
        choices: Choices::new(seed),
        seed,
        is_dense: seed.is_multiple_of(4),
        modules: Vec::new(),
        traits: Vec::new(),
        macros: String::new(),
    };
    let crates = [0, 1].map(|level| generator.choices.krate(level));
    let roots = crates.map(|krate| generator.tree(krate));
    let count = generator.modules.len();
    for _ in 0..generator.choices.random.usize(4..12) {
        let at = generator.choices.random.usize(..count);
        generator.item(at);
    }
    let most_imports = if generator.is_dense { 10 * count } else { 20 };
    for _ in 0..generator.choices.random.usize(4..most_imports) {
        let at = generator.choices.random.usize(..count);
        generator.import(at, generator.modules[at].krate.edition);
    }
    let mut calls = Vec::from_iter((0..count).map(|at| generator.probe_traits(at)));
    calls.extend((0..3).map(|_| generator.probe_blocks()));
    let case = format!("pub fn case(_: u64) -> u64 {{ {} }}", mix(&calls));
    let [library, main] = roots.map(|root| generator.print(root));
    vec![
        (crates[0], library + &generator.macros),
        (crates[1], main + &case),
    ]
}

impl Generator {
    fn add_module(&mut self, krate: Crate, path: Path) -> usize {
        self.modules.push(Module {
            krate,
            path,
            text: String::new(),
            names: Vec::new(),
            globs: Vec::new(),
            enums: Vec::new(),
        });
        self.modules.len() - 1
    }

    fn tree(&mut self, krate: Crate) -> usize {
        let root = self.add_module(krate, vec![format!("p{}", self.seed)]);
        for _ in 0..self.choices.random.usize(..3 + 2 * krate.level as usize) {
            let parent = self.choices.random.usize(root..self.modules.len());
            let mut path = self.modules[parent].path.clone();
            let repeats =
                !self.is_dense && path.len() > 1 && self.children(parent).next().is_none();
            path.push(match repeats && self.choices.one_in(3) {
                true => path[path.len() - 1].clone(),
                false => format!("m{}", self.choices.id()),
            });
            self.add_module(krate, path);
        }
        root
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let parent = &self.modules[parent];
        (0..self.modules.len()).filter(move |&at| {
            let Module { krate, path, .. } = &self.modules[at];
            *krate == parent.krate && path[..path.len() - 1] == parent.path
        })
    }

    fn print(&self, at: usize) -> String {
        let children = self.children(at).map(|child| {
            let name = self.modules[child].path.last().unwrap();
            format!("pub mod {name} {{\n{}}}\n", self.print(child))
        });
        self.modules[at].text.clone() + &String::from_iter(children)
    }

    /// A visibility in module `at` of no more than `limit`, and its text.
    fn visibility(&mut self, at: usize, limit: Visibility) -> (Visibility, String) {
        let path = &self.modules[at].path;
        if limit.is_none() && !self.choices.one_in(3) {
            return (None, "pub".to_owned());
        }
        let kept = match self.choices.one_in(3) {
            true => path.len(),
            false => self.choices.random.usize(limit.unwrap_or(0)..=path.len()),
        };
        let text = match (kept, path.len() - kept) {
            (0, _) => "pub(crate)".to_owned(),
            _ if self.choices.one_in(3) => format!("pub(in crate::{})", path[..kept].join("::")),
            (_, 0) => self.choices.pick(&["", "", "pub(self)"]).to_owned(),
            (_, 1) => "pub(super)".to_owned(),
            (_, up) => format!("pub(in {})", vec!["super"; up].join("::")),
        };
        (Some(kept), text)
    }

    /// Notes that module `at` has `name`, unless that would clash.
    fn claim(&mut self, at: usize, new: (&'static str, Option<Namespace>, Visibility)) -> bool {
        let names = &mut self.modules[at].names;
        let is_free = (names.iter())
            .all(|old| old.0 != new.0 || old.1.zip(new.1).is_some_and(|(a, b)| a != b));
        names.extend(is_free.then_some(new));
        is_free
    }

    fn item(&mut self, at: usize) {
        use Namespace::*;
        let ((visibility, vis), id) = (self.visibility(at, None), self.choices.id());
        let kind = self
            .choices
            .random
            .u32(if self.is_dense { 7..11 } else { 0..11 });
        let name = match (kind, TRAITS.get(self.traits.len())) {
            (0..6, _) => self.choices.pick(&ITEMS),
            (6, _) => self.choices.pick(&CONSTANTS),
            (7, _) if self.children(at).next().is_none() => self.choices.pick(&TRAITS),
            (8.., Some(name)) => name,
            _ => return,
        };
        let visibility = if kind == 7 {
            Some(self.modules[at].path.len())
        } else {
            visibility
        };
        let members = format!("{{ pub const ID: u64 = {id}; pub fn id(&self) -> u64 {{ {id} }} }}");
        let helper = format!("pub struct H{id}; impl H{id} {members}");
        let (namespace, text) = match kind {
            0 => (
                Some(Type),
                format!("{vis} mod {name} {{ pub const ID: u64 = {id}; }}"),
            ),
            1 => (Some(Type), format!("{helper} {vis} type {name} = H{id};")),
            2 | 3 => (
                Some(Value),
                format!("{helper} {vis} fn {name}(_: u8) -> H{id} {{ H{id} }}"),
            ),
            4 => {
                let field = self.visibility(at, None).1;
                let attr = self.choices.pick(&["", "", "#[non_exhaustive]"]);
                (
                    None,
                    format!("{attr} {vis} struct {name}({field} u8); impl {name} {members}"),
                )
            }
            5 => {
                self.modules[at].enums.push(format!("E{id}"));
                self.modules[at].text +=
                    &format!("pub enum E{id} {{ {name}(u8) }} impl E{id} {members}\n");
                return;
            }
            6 => (Some(Value), format!("{vis} const {name}: u64 = {id};")),
            7 => (Some(Type), format!("struct {name} {{}}")),
            _ => {
                self.traits.push(id);
                let method = format!("fn m{id}(self) -> u64");
                (
                    Some(Type),
                    format!(
                        "{vis} trait {name} {{ {method}; }} impl {name} for u8 {{ {method} {{ 1 }} }}"
                    ),
                )
            }
        };
        if self.claim(at, (name, namespace, visibility)) {
            self.modules[at].text += &format!("{text}\n");
        }
    }

    /// A module that code in module `at` can name.
    fn target(&mut self, at: usize) -> usize {
        let level = self.modules[at].krate.level;
        let count = (self.modules).partition_point(|module| module.krate.level <= level);
        self.choices.random.usize(..count)
    }

    /// The path of module `to` in an import of module `at`, in tokens of `edition`.
    fn import_path(&mut self, at: usize, to: usize, edition: Edition) -> String {
        let (from, to) = (&self.modules[at], &self.modules[to]);
        let (whole, is_2015) = (to.path.join("::"), edition == Edition::E2015);
        let colons = self.choices.pick(&["", "::"]);
        if from.krate != to.krate {
            return format!("{colons}{}::{whole}", to.krate);
        }
        let (name, parent) = to.path.split_last().unwrap();
        let is_parent = |module: &Module| module.krate == to.krate && module.path == parent;
        let is_in_scope =
            is_parent(from) || (from.globs.iter()).any(|&glob| is_parent(&self.modules[glob]));
        match self.choices.random.u32(..4) {
            0 | 1 if is_2015 => format!("{colons}{whole}"),
            0 | 1 if is_in_scope => name.clone(),
            2 => format!("crate::{whole}"),
            _ => {
                let shared = (from.path.iter().zip(&to.path))
                    .take_while(|(a, b)| a == b)
                    .count();
                let start = match from.path.len() - shared {
                    0 => vec!["self"],
                    up => vec!["super"; up],
                };
                let rest = to.path[shared..].iter().map(String::as_str);
                Vec::from_iter(start.into_iter().chain(rest)).join("::")
            }
        }
    }

    /// A name of module `to` that module `at` can see, with the most that an import there can expose.
    fn importable(&mut self, at: usize, to: usize) -> Option<(&'static str, Visibility)> {
        // One time in a few it comes through a glob, which may not pass it on.
        let source = match &self.modules[to].globs[..] {
            [.., last] if self.choices.one_in(6) => *last,
            _ => to,
        };
        let (from, source) = (&self.modules[at], &self.modules[source]);
        let is_visible =
            |kept: usize| from.krate == source.krate && from.path.starts_with(&source.path[..kept]);
        let visible = (source.names.iter()).filter(|name| name.2.is_none_or(is_visible));
        let (name, _, limit) = *self.choices.random.choice(Vec::from_iter(visible))?;
        Some((name, limit))
    }

    fn alias(&mut self, name: &'static str) -> &'static str {
        match self.choices.random.u32(..4) {
            0 | 1 if TRAITS.contains(&name) => "_",
            0 if ITEMS.contains(&name) => self.choices.pick(&ITEMS),
            _ => name,
        }
    }

    fn import(&mut self, at: usize, edition: Edition) {
        let to = self.target(at);
        let path = self.import_path(at, to, edition);
        let text = match self.importable(at, to).filter(|_| self.choices.one_in(2)) {
            Some((name, limit)) => {
                let ((visibility, vis), alias) = (self.visibility(at, limit), self.alias(name));
                if alias != "_" && !self.claim(at, (alias, None, visibility)) {
                    return;
                }
                format!("{vis} use {path}::{{{name} as {alias}}};\n")
            }
            None if at == to || self.is_dense && at < to => return,
            None => {
                let vis = self.visibility(at, None).1;
                match self.modules[to].enums.last() {
                    Some(name) if self.choices.one_in(3) => {
                        format!("{vis} use {path}::{name}::*;\n")
                    }
                    _ => {
                        self.modules[at].globs.push(to);
                        format!("{vis} use {path}::*;\n")
                    }
                }
            }
        };
        self.modules[at].text += &text;
    }

    /// Blocks of imports for module `at`, one inside another, around uses of names.
    fn blocks(&mut self, at: usize, edition: Edition) -> String {
        let mut uses = Vec::new();
        for _ in 0..2 {
            let (item, constant) = (self.choices.pick(&ITEMS), self.choices.pick(&CONSTANTS));
            uses.push(match self.choices.random.u32(..5) {
                0 | 1 => format!("{item}::ID"),
                2 | 3 => format!("{item}(0).id()"),
                _ => format!("match 0 {{ {constant} => 0, _ => {constant} }}"),
            });
        }
        let to = self.target(at);
        let path = self.import_path(at, to, edition);
        if let Some((name, _)) = self.importable(at, to)
            && CONSTANTS.contains(&name)
            && (edition != Edition::E2015 || path.starts_with("::"))
        {
            uses.push(format!("{path}::{name}"));
        }
        uses.extend(self.method_calls());
        let mut text = mix(&uses);
        for _ in 0..self.choices.random.usize(1..3) {
            let to = match self.choices.one_in(3) {
                true => at,
                false => self.target(at),
            };
            let path = self.import_path(at, to, edition);
            text = match self.importable(at, to).filter(|_| self.choices.one_in(3)) {
                Some((name, _)) => {
                    format!("{{ use {path}::{name} as {}; {text} }}", self.alias(name))
                }
                None if edition != Edition::E2015 && self.choices.one_in(4) => {
                    let alias = format!("alias{}", self.choices.id());
                    format!("{{ use {alias}::*; use {path}::{{self as {alias}}}; {text} }}")
                }
                None => format!("{{ use {path}::*; {text} }}"),
            };
        }
        text
    }

    fn method_calls(&self) -> impl Iterator<Item = String> {
        self.traits.iter().map(|id| format!("0u8.m{id}()"))
    }

    fn probe_traits(&mut self, at: usize) -> String {
        let calls = mix(&Vec::from_iter(self.method_calls()));
        self.probe(at, &calls)
    }

    fn probe_blocks(&mut self) -> String {
        let (at, id) = (
            self.choices.random.usize(..self.modules.len()),
            self.choices.id(),
        );
        let (krate, library) = (self.modules[at].krate, self.modules[0].krate);
        let blocks = match krate != library && self.choices.one_in(3) {
            true => {
                let (name, blocks) = (
                    format!("look_{}_{id}", self.seed),
                    self.blocks(at, library.edition),
                );
                self.macros +=
                    &format!("#[macro_export] macro_rules! {name} {{ () => {{ {blocks} }} }}\n");
                format!("{name}!()")
            }
            false => self.blocks(at, krate.edition),
        };
        let members = "{ const ID: u64 = 0; fn id(&self) -> u64 { 0 } }";
        let items = ITEMS.map(|name| format!("struct {name}(u8); impl {name} {members}\n"));
        let constants = CONSTANTS.map(|name| format!("const {name}: u64 = 0;\n"));
        self.probe(at, &(items.concat() + &constants.concat() + &blocks))
    }

    /// Adds a function to module `at`, and gives a call of it from the last crate.
    fn probe(&mut self, at: usize, body: &str) -> String {
        let method = |id| format!("fn m{id}(&self) -> u64 {{ 0 }} ");
        let (id, methods) = (
            self.choices.id(),
            String::from_iter(self.traits.iter().map(method)),
        );
        self.modules[at].text += &format!(
            "pub fn probe{id}() -> u64 {{\ntrait Last {{ {methods} }} impl Last for u8 {{}}\n{body} }}\n"
        );
        let Module { krate, path, .. } = &self.modules[at];
        let start = match krate.level {
            0 => format!("::{krate}"),
            _ => "crate".to_owned(),
        };
        format!("{start}::{}::probe{id}()", path.join("::"))
    }
}
