//! Which kinds of memory each pointer may be in.

use std::ops::BitOr;

use rustc_hash::FxHashMap;

use crate::ir::*;

/// A set of kinds of memory.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Memories {
    /// The stack, of which each lane has its own.
    pub private: bool,
    /// What nobody writes.
    constant: bool,
    /// What all lanes see, and one may write.
    pub common: bool,
}

impl Memories {
    const NONE: Memories = Memories {
        private: false,
        constant: false,
        common: false,
    };
    const PRIVATE: Memories = Memories {
        private: true,
        ..Memories::NONE
    };
    const CONSTANT: Memories = Memories {
        constant: true,
        ..Memories::NONE
    };
    const COMMON: Memories = Memories {
        common: true,
        ..Memories::NONE
    };
    const ANY: Memories = Memories {
        private: true,
        constant: true,
        common: true,
    };
}

impl BitOr for Memories {
    type Output = Memories;
    fn bitor(self, other: Memories) -> Memories {
        Memories {
            private: self.private | other.private,
            constant: self.constant | other.constant,
            common: self.common | other.common,
        }
    }
}

/// The answers for one function.
pub struct Origins(Vec<Memories>);

impl Origins {
    /// For a function that may be passed anything.
    pub fn alone(module: &Module, function: &Function) -> Origins {
        let mut origins = Origins(vec![Memories::NONE; function.values.len()]);
        for &param in &function.params {
            origins.add(param, Memories::ANY);
        }
        origins.settle(module, function);
        origins
    }

    /// For each function of a kernel, given what its callers pass.
    pub fn all(kernel: &Kernel) -> FxHashMap<FuncId, Origins> {
        let functions = &kernel.module.functions;
        let blank = |id: FuncId| {
            (
                id,
                Origins(vec![Memories::NONE; functions[id].values.len()]),
            )
        };
        let mut pending = kernel.module.reachable_functions(kernel.entry);
        let mut all: FxHashMap<_, _> = pending.iter().copied().map(blank).collect();
        let mut passed = Vec::new();
        for (&value, param) in functions[kernel.entry].params.iter().zip(&kernel.params) {
            let memories = match *param {
                KernelParam::Buffer { sharing, .. } if sharing != Sharing::ReadOnly => {
                    Memories::COMMON
                }
                _ => Memories::CONSTANT,
            };
            passed.push((kernel.entry, value, memories));
        }
        pending.reverse();
        loop {
            for (id, param, memories) in passed.drain(..) {
                let grew = all.get_mut(&id).is_some_and(|own| own.add(param, memories));
                pending.extend((grew && !pending.contains(&id)).then_some(id));
            }
            let Some(id) = pending.pop() else { return all };
            let own = all.get_mut(&id).expect("it is reachable");
            own.settle(&kernel.module, &functions[id]);
            walk(&functions[id].body, &mut |inst| {
                if let Op::Call { callee, args } = &inst.op {
                    let params = functions[*callee].params.iter().zip(args);
                    passed.extend(
                        params.map(|(&to, &arg)| (*callee, to, own.of(&kernel.module, arg))),
                    );
                }
            });
        }
    }

    pub fn of(&self, module: &Module, address: Operand) -> Memories {
        match address {
            Operand::Value(value) => self.0[index(value)],
            Operand::Slot(_) => Memories::PRIVATE,
            Operand::Global(global) => match module.globals[global] {
                Global::Constant(_) => Memories::CONSTANT,
                _ => Memories::COMMON,
            },
            _ => Memories::NONE,
        }
    }

    /// Says whether that is news.
    fn add(&mut self, value: Value, memories: Memories) -> bool {
        let own = &mut self.0[index(value)];
        std::mem::replace(own, *own | memories) != *own
    }

    fn settle(&mut self, module: &Module, function: &Function) {
        let mut targets: Vec<&[Value]> = vec![&[]; function.label_count as usize];
        let mut goes_back = true;
        while std::mem::take(&mut goes_back) {
            walk(&function.body, &mut |inst| match &inst.op {
                Op::Block { label, .. } => targets[label.0 as usize] = &inst.results,
                Op::Loop {
                    label, init: args, ..
                }
                | Op::Break { label, args }
                | Op::Continue { label, args } => {
                    if let Op::Loop { params, .. } = &inst.op {
                        targets[label.0 as usize] = params;
                    }
                    for (&value, &arg) in targets[label.0 as usize].iter().zip(args) {
                        let grew = self.add(value, self.of(module, arg));
                        goes_back |= grew && matches!(inst.op, Op::Continue { .. });
                    }
                }
                op => {
                    let memories = match *op {
                        Op::Offset { base, .. } => self.of(module, base),
                        Op::Select(_, a, b) => self.of(module, a) | self.of(module, b),
                        _ => Memories::ANY,
                    };
                    for &result in &inst.results {
                        self.add(result, memories);
                    }
                }
            });
        }
    }
}
