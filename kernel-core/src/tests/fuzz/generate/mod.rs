//! Generates well-typed programs that never panic and rely on nothing unspecified.
//!
//! Code is generated in the order in which it runs. So the borrow checker is satisfied by tracking
//! what access each variable still allows, and a moved variable is simply never used again.

mod expr;
mod iter;
mod numbers;
mod pattern;
mod statement;
mod types;

use std::fmt::Display;

use types::{Ty, U64};

/// The module `support`, which every program imports.
pub const SUPPORT: &str = include_str!("support.txt");

/// A module that has `pub fn case(x: u64) -> u64`. It may overflow unless `overflow_checks`.
pub fn program(seed: u64, overflow_checks: bool) -> String {
    let mut generator = Generator {
        random: fastrand::Rng::with_seed(seed),
        overflow_checks,
        items: String::new(),
        names: 0,
        scope: Scope::returning(U64),
    };
    let mut body = String::new();
    for _ in 0..2 {
        body += &generator.binding(1);
    }
    for _ in 0..3 {
        body += &generator.statement(3);
    }
    body += &generator.see_all(0);
    let (measured, items) = (generator.measured_type(3), generator.items);
    format!(
        "use super::support::*;\n{items}\
         fn body(log: Log, x: u64) -> u64 {{\n{body} x }}\n\
         type Measured = {measured};\n\
         pub fn case(x: u64) -> u64 {{ Log::record(x, body) ^ (size_of::<Measured>() << 8 | align_of::<Measured>()) as u64 }}\n"
    )
}

/// Each item with a comma after it.
fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| format!("{item}, ")).collect()
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Access {
    /// Moved away, or borrowed mutably.
    None,
    Read,
    Write,
    Move,
}

#[derive(Clone)]
struct Variable {
    /// A name, or a dereference of one.
    place: String,
    ty: Ty,
    access: Access,
}

/// What the code being written can reach. `log` and `x` always can be.
struct Scope {
    variables: Vec<Variable>,
    /// The variables before this index are borrowed.
    first_writable: usize,
    /// Those before this one are outside a loop or a closure that runs again.
    first_movable: usize,
    exits: Exits,
}

/// Where control can jump to.
#[derive(Default)]
struct Exits {
    returns: Option<Ty>,
    loops: Vec<String>,
    blocks: Vec<(String, Ty)>,
}

impl Scope {
    fn returning(ty: Ty) -> Scope {
        Scope {
            variables: Vec::new(),
            first_writable: 0,
            first_movable: 0,
            exits: Exits {
                returns: Some(ty),
                ..Exits::default()
            },
        }
    }

    fn allows(&self, at: usize, access: Access) -> bool {
        self.variables[at].access >= access
            && (access < Access::Write || at >= self.first_writable)
            && (access < Access::Move || at >= self.first_movable)
    }
}

struct Generator {
    random: fastrand::Rng,
    overflow_checks: bool,
    items: String,
    names: usize,
    scope: Scope,
}

impl Generator {
    fn below(&mut self, end: usize) -> usize {
        self.random.usize(..end)
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn choose<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn declare(&mut self, place: String, ty: Ty, access: Access) {
        self.scope.variables.push(Variable { place, ty, access });
    }

    /// Runs `inside` with at most `access` to the existing variables, and then forgets the
    /// variables that it declared.
    fn limited<T>(&mut self, access: Access, inside: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.scope.variables.len();
        let before = (self.scope.first_writable, self.scope.first_movable);
        if access < Access::Write {
            self.scope.first_writable = count;
        }
        if access < Access::Move {
            self.scope.first_movable = count;
        }
        let result = inside(self);
        (self.scope.first_writable, self.scope.first_movable) = before;
        self.scope.variables.truncate(count);
        result
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.limited(Access::Move, inside)
    }

    /// A variable or a field of one whose type is `wanted`, and the variable's index.
    fn place(
        &mut self,
        access: Access,
        wanted: impl Fn(&Ty) -> bool,
    ) -> Option<(String, Ty, usize)> {
        let variables = self.scope.variables.iter().enumerate();
        let mut open: Vec<_> = variables
            .filter(|&(at, _)| self.scope.allows(at, access))
            .map(|(at, variable)| (variable.place.clone(), variable.ty.clone(), at))
            .collect();
        let mut found = Vec::new();
        while let Some((place, ty, at)) = open.pop() {
            let fields = ty.fields().into_iter();
            open.extend(fields.map(|(member, ty)| (format!("{place}.{member}"), ty, at)));
            match &ty {
                Ty::Array(element, length) if access != Access::Move => {
                    let index = format!("(x >> {}) as usize % {length}", self.below(9));
                    open.push((format!("{place}[{index}]"), Ty::clone(element), at));
                }
                Ty::Ref(target) if access == Access::Read => {
                    open.push((format!("(*{place})"), Ty::clone(target), at));
                }
                _ => {}
            }
            if wanted(&ty) {
                found.push((place, ty, at));
            }
        }
        self.random.choice(found)
    }
}
