//! Patterns, and the expressions that match them.

use super::types::Ty;
use super::{Access, Generator, list};

#[derive(Clone, Copy)]
struct Mode {
    is_refutable: bool,
    /// What its variables allow, if it may have any. Less than `Move` means behind a reference.
    binds: Option<Access>,
}

impl Generator {
    pub fn irrefutable(&mut self, ty: &Ty) -> String {
        self.pattern(
            ty,
            Mode {
                is_refutable: false,
                binds: Some(Access::Move),
            },
        )
    }

    pub fn refutable(&mut self, ty: &Ty) -> String {
        self.pattern(
            ty,
            Mode {
                is_refutable: true,
                binds: Some(Access::Move),
            },
        )
    }

    fn pattern(&mut self, ty: &Ty, mode: Mode) -> String {
        if self.one_in(if mode.is_refutable { 7 } else { 2 }) {
            return self.variable_pattern(ty, mode);
        }
        if mode.is_refutable && self.one_in(8) {
            let mode = Mode {
                binds: None,
                ..mode
            };
            return format!("({} | {})", self.pattern(ty, mode), self.pattern(ty, mode));
        }
        let variants = ty.variants();
        match ty {
            Ty::Tuple(parts) => format!("({})", list(self.patterns(parts, mode))),
            // A kernel refuses some moves out of arrays, where rustc's order of drops is irregular.
            Ty::Array(element, length) if element.is_copy() || mode.binds != Some(Access::Move) => {
                let count = self.below(length + 1);
                let mut parts = self.patterns(&vec![Ty::clone(element); count], mode);
                if count < *length {
                    parts.insert(self.below(count + 1), "..".to_owned());
                }
                format!("[{}]", list(parts))
            }
            _ if variants.len() == 1 || mode.is_refutable && !variants.is_empty() => {
                let variant = self.choose(&variants);
                variant.spell(self.patterns(&variant.fields, mode))
            }
            _ if !mode.is_refutable || self.one_in(2) => self.variable_pattern(ty, mode),
            Ty::Int(name) => match self.below(4) {
                0 => self.integer(name),
                1 => format!("({}..)", self.integer(name)),
                2 => format!("(..={})", self.integer(name)),
                _ => format!("({}..={})", self.below(4), 4 + self.below(100)),
            },
            Ty::Float(_) => self.choose(&["0.0", "(0.0..1e9)", "(..=-1.0)"]).to_owned(),
            Ty::Bool => self.one_in(2).to_string(),
            Ty::Char => "('\\u{2}'..='z')".to_owned(),
            _ => self.variable_pattern(ty, mode),
        }
    }

    fn patterns(&mut self, types: &[Ty], mode: Mode) -> Vec<String> {
        types.iter().map(|ty| self.pattern(ty, mode)).collect()
    }

    fn variable_pattern(&mut self, ty: &Ty, mode: Mode) -> String {
        let Some(access) = mode.binds.filter(|_| !self.one_in(5)) else {
            return "_".to_owned();
        };
        let name = self.name("v");
        let (place, pattern) = match access {
            Access::Move => (name.clone(), format!("mut {name}")),
            _ => (format!("(*{name})"), name),
        };
        self.declare(place, ty.clone(), access);
        pattern
    }

    /// A match on a value, or on a borrow of a variable.
    pub fn match_expr(
        &mut self,
        depth: usize,
        mut body: impl FnMut(&mut Self) -> String,
    ) -> String {
        let access = self.choose(&[Access::Read, Access::Write, Access::Move, Access::Move]);
        let borrowed = self.place(access, |ty| {
            access != Access::Move && !matches!(ty, Ty::Ref(_))
        });
        let (subject, ty, access) = match &borrowed {
            Some((place, ty, _)) if access == Access::Read => {
                (format!("&{place}"), ty.clone(), access)
            }
            Some((place, ty, _)) => (format!("&mut {place}"), ty.clone(), access),
            None => {
                let ty = self.some_type();
                (self.typed(&ty, depth), ty, Access::Move)
            }
        };
        let arms = self.hiding(borrowed.map(|place| place.2), |this| {
            let count = 1 + this.below(2);
            let arm = |at| {
                this.scoped(|this| {
                    let mode = Mode {
                        is_refutable: at < count,
                        binds: Some(access),
                    };
                    let mut head = this.pattern(&ty, mode);
                    if at < count && this.one_in(3) {
                        let guard = this.limited(Access::Read, |this| this.expr(&Ty::Bool, depth));
                        head += &format!(" if {guard}");
                    }
                    format!("{head} => {}", body(this))
                })
            };
            list((0..=count).map(arm))
        });
        format!("match {subject} {{ {arms} }}")
    }

    /// Runs `inside` without the variable at `index`, which is borrowed.
    pub fn hiding<T>(&mut self, index: Option<usize>, inside: impl FnOnce(&mut Self) -> T) -> T {
        let Some(at) = index else { return inside(self) };
        let before = std::mem::replace(&mut self.scope.variables[at].access, Access::None);
        let result = inside(self);
        self.scope.variables[at].access = before;
        result
    }

    /// What follows `if`. It may declare variables.
    pub fn condition(&mut self, depth: usize) -> String {
        let count = self.choose(&[1, 1, 1, 2]);
        let link = |_| {
            if self.one_in(3) {
                let ty = self.some_type();
                let value = self.typed(&ty, depth);
                format!("let {} = {value}", self.refutable(&ty))
            } else {
                self.expr(&Ty::Bool, depth)
            }
        };
        (0..count).map(link).collect::<Vec<_>>().join(" && ")
    }
}
