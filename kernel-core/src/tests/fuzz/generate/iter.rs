//! Generates chains of iterator adapters. Their closures are all alive at the same time, so they
//! only read variables.

use super::types::{Ty, USIZE};
use super::{Access, Generator};

pub struct Chain {
    pub text: String,
    pub item: Ty,
    is_double_ended: bool,
    is_exact: bool,
}

impl Generator {
    fn source(&mut self, depth: usize) -> Chain {
        let mut item = self.some_type();
        let array = Ty::Array(item.clone().into(), 1 + self.below(4));
        let text = match self.below(5) {
            0 => format!("{}.into_iter()", self.typed(&array, depth)),
            1 => format!("{}.iter().cloned()", self.typed(&array, depth)),
            2 => format!("{}.into_iter()", self.typed(&item.option(), depth)),
            _ => {
                item = Ty::Int(self.choose(&["u8", "i8", "u16", "i16"]));
                format!(
                    "({}{}{} as {item} + 2)",
                    self.below(3),
                    self.choose(&["..", "..="]),
                    self.small(depth)
                )
            }
        };
        Chain {
            text,
            item,
            is_double_ended: true,
            is_exact: true,
        }
    }

    /// A closure that tests an item, which it is lent.
    fn predicate(&mut self, item: &Ty, depth: usize) -> String {
        self.closure_after(&Ty::Bool, Access::Read, depth, |this| {
            let name = this.name("v");
            this.declare(format!("(*{name})"), item.clone(), Access::Read);
            name
        })
    }

    pub fn chain(&mut self, depth: usize) -> Chain {
        let mut chain = self.source(depth);
        for _ in 0..self.below(4) {
            self.adapt(&mut chain, depth.min(1));
        }
        chain
    }

    fn adapt(&mut self, chain: &mut Chain, depth: usize) {
        let from = [chain.item.clone()];
        let call = match self.below(12) {
            0 | 1 => {
                chain.item = self.some_type();
                format!(
                    "map({})",
                    self.closure(&from, &chain.item, Access::Read, depth)
                )
            }
            2 => {
                let method = self.choose(&["filter", "filter", "take_while", "skip_while"]);
                chain.is_double_ended &= method == "filter";
                chain.is_exact = false;
                format!("{method}({})", self.predicate(&chain.item, depth))
            }
            3 => {
                (chain.item, chain.is_exact) = (self.some_type(), false);
                let method = self.choose(&["filter_map", "flat_map"]);
                format!(
                    "{method}({})",
                    self.closure(&from, &chain.item.option(), Access::Read, depth)
                )
            }
            4 | 5 => {
                chain.is_double_ended &= chain.is_exact;
                let (method, least) = self.choose(&[("skip", 0), ("take", 0), ("step_by", 1)]);
                format!("{method}({} + {least})", self.small(0))
            }
            6 => {
                chain.is_double_ended &= chain.is_exact;
                chain.item = Ty::Tuple(vec![USIZE, chain.item.clone()]);
                "enumerate()".to_owned()
            }
            7 => {
                let other = self.source(0);
                chain.is_double_ended &= chain.is_exact;
                chain.item = Ty::Tuple(vec![chain.item.clone(), other.item]);
                format!("zip({})", other.text)
            }
            8 => {
                chain.is_exact = false;
                format!(
                    "chain({})",
                    self.typed(&Ty::Array(chain.item.clone().into(), 2), 0)
                )
            }
            9 | 10 if chain.is_double_ended => "rev()".to_owned(),
            _ => self
                .choose(&["peekable()", "fuse()", "inspect(|item| log.see(item))"])
                .to_owned(),
        };
        chain.text += &format!(".{call}");
    }

    /// A value of `ty` from a chain.
    pub fn consume(&mut self, ty: &Ty, depth: usize) -> String {
        self.limited(Access::Read, |this| {
            let Chain {
                text,
                item,
                is_double_ended,
                ..
            } = this.chain(depth);
            match ty {
                Ty::Int(_) if this.one_in(4) => format!("({text}.count() as {ty})"),
                Ty::Bool => format!(
                    "{text}.{}({})",
                    this.choose(&["any", "all"]),
                    this.closure(&[item], ty, Access::Read, depth)
                ),
                _ => {
                    let method = if is_double_ended && this.one_in(3) {
                        "rfold"
                    } else {
                        "fold"
                    };
                    let start = this.expr(ty, 0);
                    format!(
                        "{text}.{method}({start}, {})",
                        this.closure(&[ty.clone(), item], ty, Access::Read, depth)
                    )
                }
            }
        })
    }

    /// An `Option` of `ty` from a chain.
    pub fn search(&mut self, ty: &Ty, depth: usize) -> String {
        self.limited(Access::Read, |this| {
            let chain = this.chain(depth);
            let map = this.closure(&[chain.item], ty, Access::Read, 0);
            let call = match this.below(4) {
                0 => "last()".to_owned(),
                1 => format!("nth({})", this.small(0)),
                2 => format!("find({})", this.predicate(ty, depth)),
                _ => format!("{}_by_key(Digest::digest)", this.choose(&["min", "max"])),
            };
            format!("{}.map({map}).{call}", chain.text)
        })
    }
}
