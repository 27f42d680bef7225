//! A chain of `Deref` types, and many items of one name that a call on it could mean.

use super::*;

const RECEIVERS: [(&str, &str); 3] = [("self", ""), ("&self", "&"), ("&mut self", "&mut ")];
const BORROWS: [&str; 8] = ["", "", "", "&", "&mut ", "&mut ", "&&", "&mut &mut "];

/// A type of the chain.
#[derive(Clone)]
struct Link {
    ty: String,
    value: String,
}

/// A trait with a method `m` and maybe a constant `K`.
#[derive(Clone)]
struct Trait {
    name: String,
    /// The type that it is implemented for, besides any references to it.
    implementor: String,
}

struct Generator {
    choices: Choices,
    /// Each dereferences to the one before it.
    chain: Vec<Link>,
    /// Those that implement `Marked`, which some impls ask for.
    marked: Vec<String>,
    traits: Vec<Trait>,
    /// The types of `self` that a trait has taken. A second would be ambiguous.
    taken: Vec<String>,
    /// The text of the module `items`.
    items: String,
}

pub fn generate(seed: u64) -> Program {
    let mut generator = Generator {
        choices: Choices::new(seed),
        chain: Vec::new(),
        marked: Vec::new(),
        traits: Vec::new(),
        taken: Vec::new(),
        items: "use std::ops::{Deref, DerefMut};\npub trait Marked {}\n".to_owned(),
    };
    generator.first_link();
    for _ in 0..generator.choices.random.usize(1..4) {
        generator.link();
    }
    for _ in 0..generator.choices.random.usize(1..6) {
        generator.add_trait();
    }
    let [library, main] = [0, 1].map(|level| generator.choices.krate(level));
    let (mut outside, mut calls) = (String::new(), Vec::new());
    for _ in 0..3 {
        let (id, body) = (generator.choices.id(), generator.probe());
        let function = format!("pub fn probe{id}() -> u64 {{ {body} }}\n");
        if generator.choices.one_in(4) {
            generator.items +=
                &format!("pub mod inside{id} {{ use super::super::items; {function} }}\n");
            calls.push(format!("items::inside{id}::probe{id}()"));
        } else {
            outside += &function;
            calls.push(format!("probe{id}()"));
        }
    }
    calls.extend([
        format!("by_edition_{seed}!(into_iter)"),
        BY_EDITION.replace('$', ""),
    ]);
    let items = format!("pub mod items {{\n{}}}\n", generator.items);
    let (library_items, main_items) = match generator.choices.one_in(3) {
        true => (items, format!("use {library}::p{seed}::items;\n")),
        false => (String::new(), items),
    };
    let by_edition = format!(
        "#[macro_export] macro_rules! by_edition_{seed} {{ ($into_iter:ident) => {{ {BY_EDITION} }} }}"
    );
    let case = format!("pub fn case(_: u64) -> u64 {{ {} }}", mix(&calls));
    vec![
        (library, library_items + &by_edition),
        (main, main_items + &outside + &case),
    ]
}

/// Calls that depend on the edition of a token, and on that of the crate.
const BY_EDITION: &str = "{
    trait Narrow { fn try_into(&self) -> Result<u8, ()> { Ok(0) } } impl Narrow for u32 {}
    let narrowed: Result<u8, _> = 1u32.try_into();
    let sizes = size_of_val(&[0u8].into_iter().next()) * 100 + size_of_val(&[0u8].$into_iter().next());
    sizes as u64 * 10 + narrowed.ok().unwrap() as u64
}";

impl Generator {
    fn visibility(&mut self) -> &'static str {
        self.choices.pick(&["pub", "pub", "pub(crate)", ""])
    }

    /// The end of the chain, which holds the last resorts.
    fn first_link(&mut self) {
        let (ty, value, owner) = self.choices.pick(&[
            ("items::End", "items::End { f: 0 }", "items::End"),
            ("items::End", "items::End { f: 0 }", "items::End"),
            ("u32", "0u32", "u32"),
            ("[u8; 2]", "[0u8; 2]", "[u8]"),
        ]);
        self.items += &format!(
            "use super::items;
             #[derive(Clone, Copy)] pub struct End {{ pub f: u64 }}
             pub trait Last {{ fn m(&self) -> u64 {{ 0 }} }} impl Last for {owner} {{}}\n"
        );
        self.taken.push(format!("&{owner}"));
        let (ty, value) = (ty.to_owned(), value.to_owned());
        self.chain.push(Link { ty, value });
    }

    fn link(&mut self) {
        let (inner, id) = (self.chain[self.chain.len() - 1].clone(), self.choices.id());
        let (name, vis, field) = (
            format!("S{id}"),
            self.visibility(),
            self.choices.pick(&["f", "g"]),
        );
        self.items += &format!(
            "#[derive(Clone, Copy)] pub struct {name}<T> {{ inner: T, {vis} {field}: u64 }}
             pub fn make{id}<T>(inner: T) -> {name}<T> {{ {name} {{ inner, {field}: {id} }} }}
             impl<T> Deref for {name}<T> {{ type Target = T; fn deref(&self) -> &T {{ &self.inner }} }}
             impl<T> DerefMut for {name}<T> {{ fn deref_mut(&mut self) -> &mut T {{ &mut self.inner }} }}\n"
        );
        let link = Link {
            ty: format!("items::{name}<{}>", inner.ty),
            value: format!("items::make{id}({})", inner.value),
        };
        if self.choices.one_in(3) {
            self.items += &format!("impl Marked for {} {{}}\n", link.ty);
            self.marked.push(link.ty.clone());
        }
        if self.choices.one_in(2) {
            let header = self.choices.pick(&[
                format!("<T> {name}<T>"),
                format!("<T: Marked> {name}<T>"),
                format!(" {name}<i8>"),
                format!(" {}", link.ty),
            ]);
            let (vis, id) = (self.visibility(), self.choices.id());
            let receiver = self
                .choices
                .pick(&["self", "&self", "&mut self", "self: &&Self", ""]);
            self.items += &format!(
                "impl{header} {{ {vis} const K: u64 = {id}; {vis} fn m({receiver}) -> u64 {{ {id} }} }}\n"
            );
        }
        self.chain.push(link);
    }

    fn add_trait(&mut self) {
        let (id, (receiver, borrow)) = (self.choices.id(), self.choices.pick(&RECEIVERS));
        let implementor = self.choices.pick(&self.chain).ty;
        let (name, mut impls) = (format!("T{id}"), String::new());
        let is_lent = self.choices.one_in(2);
        for outer in ["", "&", "&mut "] {
            let taken = format!("{borrow}{outer}{implementor}");
            if outer.is_empty() && self.taken.contains(&taken) {
                return;
            }
            if self.taken.contains(&taken)
                || !outer.is_empty() && (!is_lent || self.choices.one_in(3))
            {
                continue;
            }
            self.taken.push(taken);
            let header = match self.choices.random.u32(..8) {
                0..4 if !outer.is_empty() => format!("<T: {name}> {name} for {outer}T"),
                0..4 if self.marked.contains(&implementor) && !is_lent => {
                    format!("<T: Marked> {name} for T")
                }
                _ => format!(" {name} for {outer}{implementor}"),
            };
            let id = self.choices.id();
            impls += &format!("impl{header} {{ const ID: u64 = {id}; }}\n");
        }
        let constant = self.choices.pick(&["const K: u64 = Self::ID;", "", ""]);
        // Only a bound can lead to the methods of the supertrait, and only where it is visible.
        let vis = self.visibility();
        self.items += &format!(
            "{vis} trait Super{id}: Sized {{ const ID: u64; {constant} fn m({receiver}) -> u64 {{ Self::ID }} }}
             pub trait {name}: Super{id} {{}} impl<T: Super{id}> {name} for T {{}}
             pub mod in{id} {{ {} }}\n{}",
            match vis {
                "pub" => format!("pub use super::Super{id};"),
                _ => String::new(),
            },
            impls.replace(&name, &format!("Super{id}")),
        );
        self.traits.push(Trait { name, implementor });
    }

    /// The body of a function that looks for `m`, `K` or `f`.
    fn probe(&mut self) -> String {
        let mut imports = "use self::items::Last as _;".to_owned();
        for Trait { name, .. } in &self.traits {
            if !self.choices.one_in(3) {
                imports += &format!(" use self::items::in{}::*;", &name[1..]);
            }
        }
        let at = self.choices.random.usize(1..self.chain.len());
        let (Link { ty, value }, target) = (self.chain[at].clone(), self.chain[at - 1].ty.clone());
        let is_generic = self.choices.one_in(2);
        let lookup = match self.choices.random.u32(..8) {
            0 if self.chain[0].ty.ends_with("End") => "v.f".to_owned(),
            1 => {
                let owner = if is_generic { "G" } else { &ty };
                format!(
                    "{{ trait Any {{ const K: u64 = 0; }} impl<T: ?Sized> Any for T {{}} <{owner}>::K }}"
                )
            }
            _ => format!("({}v).m()", self.choices.pick(&BORROWS)),
        };
        if !is_generic {
            return format!("{imports} let mut v = {value}; {lookup}");
        }
        let mut bounds = format!("Copy + ::std::ops::DerefMut<Target = {target}>");
        for Trait { name, implementor } in &self.traits {
            if *implementor == ty && !self.choices.one_in(3) {
                bounds += &format!(" + items::{name}");
            }
        }
        if self.marked.contains(&ty) {
            bounds += " + items::Marked";
        }
        if self.choices.one_in(3) {
            let bounds = bounds.replace("Copy", "?Sized");
            let function = format!("fn generic<G: {bounds}>(mut v: &mut G) -> u64 {{ {lookup} }}");
            return format!("{imports} {function} generic(&mut {value})");
        }
        let head = self.choices.pick(&[
            format!("<G: {bounds}>(mut v: G) -> u64"),
            format!("<G>(mut v: G) -> u64 where G: {bounds}"),
        ]);
        format!("{imports} fn generic{head} {{ {lookup} }} generic({value})")
    }
}
