//! The types of generated programs.

use std::fmt;
use std::rc::Rc;

use super::{Generator, list};

pub const INTEGERS: [&str; 12] = [
    "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "u128", "i128",
];
pub const U8: Ty = Ty::Int("u8");
pub const U32: Ty = Ty::Int("u32");
pub const U64: Ty = Ty::Int("u64");
pub const USIZE: Ty = Ty::Int("usize");

#[derive(Clone, PartialEq)]
pub enum Ty {
    Int(&'static str),
    Float(&'static str),
    Bool,
    Char,
    /// Has a destructor that writes to the log.
    Logged,
    /// The type parameter of the function being written.
    Param,
    Tuple(Vec<Ty>),
    Array(Rc<Ty>, usize),
    /// A `'static` reference to a constant.
    Ref(Rc<Ty>),
    Option(Rc<Ty>),
    Result(Rc<Ty>, Rc<Ty>),
    Declared(Rc<Declared>),
}

/// A struct, which has one variant whose path is its name, or an enum.
#[derive(PartialEq)]
pub struct Declared {
    pub name: String,
    pub variants: Vec<Variant>,
}

#[derive(Clone, PartialEq)]
pub struct Variant {
    pub path: String,
    pub fields: Vec<Ty>,
    /// Whether the fields are `f0`, `f1` and so on, and not numbers.
    pub is_named: bool,
}

impl Variant {
    pub fn member(&self, index: usize) -> String {
        format!("{}{index}", if self.is_named { "f" } else { "" })
    }

    /// A declaration, expression or pattern with `parts` for the fields.
    pub fn spell(&self, parts: impl IntoIterator<Item = String>) -> String {
        let parts = parts.into_iter().enumerate();
        match (self.fields.len(), self.is_named) {
            (0, _) => self.path.clone(),
            (_, false) => format!("{}({})", self.path, list(parts.map(|part| part.1))),
            (_, true) => {
                let fields = list(parts.map(|(at, part)| format!("f{at}: {part}")));
                format!("{} {{ {fields} }}", self.path)
            }
        }
    }
}

impl Ty {
    pub fn option(&self) -> Ty {
        Ty::Option(Rc::new(self.clone()))
    }

    pub fn variants(&self) -> Vec<Variant> {
        let variant = |path: &str, fields: &[&Ty]| Variant {
            path: path.to_owned(),
            fields: fields.iter().copied().cloned().collect(),
            is_named: false,
        };
        match self {
            Ty::Option(some) => vec![variant("Some", &[some]), variant("None", &[])],
            Ty::Result(ok, error) => vec![variant("Ok", &[ok]), variant("Err", &[error])],
            Ty::Declared(declared) => declared.variants.clone(),
            _ => Vec::new(),
        }
    }

    /// The parts that can be named with a dot.
    pub fn fields(&self) -> Vec<(String, Ty)> {
        match self {
            Ty::Tuple(parts) => (0..)
                .map(|at: u8| at.to_string())
                .zip(parts.clone())
                .collect(),
            Ty::Declared(declared) if declared.variants[0].path == declared.name => {
                let only = &declared.variants[0];
                (0..)
                    .map(|at| only.member(at))
                    .zip(only.fields.clone())
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn contains(&self, leaf: &Ty) -> bool {
        let any = |parts: &[Ty]| parts.iter().any(|part| part.contains(leaf));
        match self {
            Ty::Tuple(parts) => any(parts),
            Ty::Array(inner, _) | Ty::Ref(inner) => inner.contains(leaf),
            _ => self == leaf || self.variants().iter().any(|variant| any(&variant.fields)),
        }
    }

    pub fn is_copy(&self) -> bool {
        !self.contains(&Ty::Logged) && !self.contains(&Ty::Param)
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int(name) | Ty::Float(name) => f.write_str(name),
            Ty::Bool => f.write_str("bool"),
            Ty::Char => f.write_str("char"),
            Ty::Logged => f.write_str("Logged"),
            Ty::Param => f.write_str("T"),
            Ty::Tuple(parts) => write!(f, "({})", list(parts)),
            Ty::Array(element, length) => write!(f, "[{element}; {length}]"),
            Ty::Ref(target) => write!(f, "&'static {target}"),
            Ty::Option(some) => write!(f, "Option<{some}>"),
            Ty::Result(ok, error) => write!(f, "Result<{ok}, {error}>"),
            Ty::Declared(declared) => f.write_str(&declared.name),
        }
    }
}

impl Generator {
    pub fn integer_type(&mut self) -> Ty {
        Ty::Int(self.choose(&INTEGERS))
    }

    pub fn number_type(&mut self) -> Ty {
        match self.below(5) {
            0 => Ty::Float(self.choose(&["f32", "f64"])),
            _ => self.integer_type(),
        }
    }

    pub fn fresh_type(&mut self, depth: usize) -> Ty {
        let inner = |this: &mut Self| Rc::new(this.fresh_type(depth - 1));
        match self.below(if depth == 0 { 9 } else { 19 }) {
            0..5 => self.number_type(),
            5 => self.choose(&[Ty::Bool, Ty::Bool, Ty::Char]),
            6 | 7 => Ty::Logged,
            8 => Ty::Ref(Rc::new(self.number_type())),
            9 | 10 => Ty::Tuple(
                (0..self.below(4))
                    .map(|_| self.fresh_type(depth - 1))
                    .collect(),
            ),
            11 | 12 => Ty::Array(inner(self), 1 + self.below(3)),
            13 | 14 => Ty::Option(inner(self)),
            15 => Ty::Result(inner(self), inner(self)),
            _ => self.declare_type(depth - 1),
        }
    }

    /// Often that of a variable, so that variables get used. It never mentions `T`.
    pub fn some_type(&mut self) -> Ty {
        let at = self.below(self.scope.variables.len() * 2 + 1);
        match self.scope.variables.get(at) {
            Some(variable) if !variable.ty.contains(&Ty::Param) => variable.ty.clone(),
            _ => {
                let depth = self.choose(&[0, 1, 1, 2]);
                self.fresh_type(depth)
            }
        }
    }

    fn declare_type(&mut self, depth: usize) -> Ty {
        let (name, is_enum) = (self.name("D"), self.one_in(2));
        let count = if is_enum { 2 + self.below(3) } else { 1 };
        let mut variants: Vec<_> = (0..count)
            .map(|at| Variant {
                path: if is_enum {
                    format!("V{at}")
                } else {
                    name.clone()
                },
                fields: (0..self.below(3) + usize::from(!is_enum))
                    .map(|_| self.fresh_type(depth))
                    .collect(),
                is_named: self.one_in(2),
            })
            .collect();
        let spell = |variant: &Variant| variant.spell(variant.fields.iter().map(Ty::to_string));
        let item = if is_enum {
            let repr = self.choose(&["", "", "", "#[repr(u8)]", "#[repr(C)]", "#[repr(i32)]"]);
            let item = format!(
                "{repr} enum {name} {{ {} }}",
                list(variants.iter().map(spell))
            );
            variants
                .iter_mut()
                .for_each(|variant| variant.path = format!("{name}::{}", variant.path));
            item
        } else {
            let repr = self.choose(&["", "", "#[repr(C)]", "#[repr(align(16))]"]);
            let end = if variants[0].is_named { "" } else { ";" };
            format!("{repr} struct {}{end}", spell(&variants[0]))
        };
        let arms = list(variants.iter().enumerate().map(|(at, variant)| {
            let names = (0..variant.fields.len()).map(|at| format!("a{at}"));
            let sum = names.clone().fold(at.to_string(), |sum, name| {
                format!("join({sum}, {name}.digest())")
            });
            format!("{} => {sum}", variant.spell(names))
        }));
        let ty = Ty::Declared(Rc::new(Declared { name, variants }));
        let copy = if ty.is_copy() { "Copy" } else { "" };
        self.items += &format!(
            "#[derive(Clone, PartialEq, PartialOrd, {copy})] {item}\n\
             impl Digest for {ty} {{ fn digest(&self) -> u64 {{ match self {{ {arms} }} }} }}\n"
        );
        ty
    }

    /// A type that is only measured, so it can be one that has no values to hand.
    pub fn measured_type(&mut self, depth: usize) -> String {
        let some = |this: &mut Self, most: usize| {
            list(
                (0..this.below(most + 1))
                    .map(|_| this.measured_type(depth - 1))
                    .collect::<Vec<_>>(),
            )
        };
        match self.below(if depth == 0 { 4 } else { 14 }) {
            0 | 1 => self.number_type().to_string(),
            2 | 3 => self
                .choose(&[
                    "bool",
                    "char",
                    "()",
                    "Ordering",
                    "&'static u8",
                    "&'static [u16]",
                    "&'static str",
                    "*const u8",
                    "NonZero<u8>",
                    "NonZero<i32>",
                    "NonZero<u128>",
                    "core::convert::Infallible",
                    "core::marker::PhantomData<u64>",
                    "core::ptr::NonNull<u8>",
                ])
                .to_owned(),
            4 => format!("({})", some(self, 4)),
            5 => format!("[{}; {}]", self.measured_type(depth - 1), self.below(4)),
            6 | 7 => format!("Option<{}>", self.measured_type(depth - 1)),
            8 => format!(
                "Result<{}, {}>",
                self.measured_type(depth - 1),
                self.measured_type(depth - 1)
            ),
            9 => {
                let wrapper = self.choose(&[
                    "core::cell::Cell",
                    "core::cell::UnsafeCell",
                    "ManuallyDrop",
                    "MaybeUninit",
                    "core::ops::RangeInclusive",
                    "core::ops::Bound",
                ]);
                format!("{wrapper}<{}>", self.measured_type(depth - 1))
            }
            10 => {
                let (name, fields) = (self.name("M"), some(self, 4));
                let repr =
                    self.choose(&["Rust", "Rust", "C", "packed", "packed(2)", "C, packed(4)"]);
                self.items += &format!("#[repr({repr})] struct {name}({fields});\n");
                name
            }
            _ => {
                let variants: Vec<_> = (0..=self.below(4))
                    .map(|at| format!("V{at}({})", some(self, 3)))
                    .collect();
                let repr = self.choose(&["Rust", "Rust", "Rust", "Rust", "C", "u8", "i64"]);
                let name = self.name("M");
                self.items += &format!("#[repr({repr})] enum {name} {{ {} }}\n", list(variants));
                name
            }
        }
    }
}
