//! What the host needs in order to word a panic or a line of output.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::front::FrontEnd;
use crate::ir::{FuncId, Kernel, Message, MessageId, Module, Op, Operand, SiteId, walk_mut};
use crate::{Frame, Position};

const MOST_FRAMES: usize = 32;

/// The messages, locations and backtraces that compiled code can name, by index.
#[derive(Default)]
pub struct Tables {
    pub messages: BTreeMap<u32, Message>,
    pub locations: BTreeMap<u32, Position>,
    pub backtraces: BTreeMap<u32, Vec<Frame>>,
}

/// The user's functions that `site` was inlined through, innermost first.
fn backtrace(front: &FrontEnd, module: &Module, site: SiteId, entry: FuncId) -> Vec<Frame> {
    let frames = module
        .user_sites(site)
        .filter(|site| site.function != entry)
        .map(|site| Frame {
            function: module.functions[site.function].name.clone(),
            position: front.panic_position(&module.locations[site.location]),
            dependency: None,
        });
    frames.take(MOST_FRAMES).collect()
}

impl Tables {
    pub fn add_messages(&mut self, module: &Module, ids: &BTreeSet<MessageId>) {
        self.messages.extend(
            ids.iter()
                .map(|&id| (id.into_raw().into_u32(), module.messages[id].clone())),
        );
    }

    /// Lists the panics that remain in `kernel`. In a debug build, each chain of inlined calls
    /// gets a message index of its own, so that a device records nothing more.
    pub fn add_panics(&mut self, front: &FrontEnd, kernel: &mut Kernel) {
        let backtraces = front.has_debug_assertions();
        let module = &mut kernel.module;
        // The indices must not meet those of another target's copy of the kernel.
        while self
            .messages
            .keys()
            .any(|&index| index as usize >= module.messages.len())
        {
            module.messages.alloc(Message {
                template: String::new(),
                args: Vec::new(),
            });
        }
        let mut numbered = FxHashMap::default();
        for function in module.reachable_functions(kernel.entry) {
            let mut body = std::mem::take(&mut module.functions[function].body);
            walk_mut(&mut body, &mut |inst| {
                inst.op.for_each_operand(|operand| {
                    if let Operand::Location(location) = *operand {
                        let position = || front.panic_position(&module.locations[location]);
                        self.locations
                            .entry(location.into_raw().into_u32())
                            .or_insert_with(position);
                    }
                });
                let Op::Panic { message, .. } = &mut inst.op else {
                    return;
                };
                let frames = Some(inst.site)
                    .filter(|_| backtraces)
                    .map(|site| backtrace(front, module, site, kernel.entry));
                // One frame says no more than the location.
                let frames = frames.filter(|frames| frames.len() > 1);
                let original = module.messages[*message].clone();
                *message = *numbered
                    .entry((*message, frames.clone()))
                    .or_insert_with(|| module.messages.alloc(original.clone()));
                let index = message.into_raw().into_u32();
                self.messages.insert(index, original);
                self.backtraces.extend(frames.map(|frames| (index, frames)));
            });
            module.functions[function].body = body;
        }
    }
}
