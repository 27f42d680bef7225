//! Read-only data.

use inkwell::AddressSpace;
use inkwell::module::Linkage;
use inkwell::values::UnnamedAddress;
use rustc_hash::FxHashMap;

use super::KernelSummary;
use crate::ir::{Data, Global, GlobalId};
use crate::target::llvm::{Builder, Val};

/// The generic address of each constant.
pub struct Constants<'c>(FxHashMap<GlobalId, Val<'c>>);

impl<'c> Constants<'c> {
    /// Defines every constant that the kernel reaches, in the address space `space`.
    pub fn define(b: &Builder<'c>, summary: &KernelSummary, space: u16) -> Constants<'c> {
        let mut constants = Constants(FxHashMap::default());
        let mut declared = Vec::new();
        for &id in &summary.globals {
            if let Global::Constant(data) = &summary.kernel.module.globals[id] {
                let layout = contents(b, data, |_, _| b.pointer_ty(0).const_zero());
                let name = Constants::name(id);
                let space = Some(AddressSpace::from(space));
                let global = b.module.add_global(layout.get_type(), space, &name);
                global.set_linkage(Linkage::Private);
                global.set_unnamed_address(UnnamedAddress::Global);
                global.set_constant(true);
                global.set_alignment(data.align as u32);
                constants.0.insert(id, b.address_of(global));
                declared.push((global, data));
            }
        }
        for (global, data) in declared {
            let pointer = |target, distance| b.constant_offset(constants.0[&target], distance);
            global.set_initializer(&contents(b, data, pointer));
        }
        constants
    }

    pub fn name(global: GlobalId) -> String {
        format!("data${}", global.into_raw())
    }

    pub fn get(&self, global: GlobalId) -> Option<Val<'c>> {
        self.0.get(&global).copied()
    }
}

fn contents<'c>(
    b: &Builder<'c>,
    data: &Data,
    pointer: impl Fn(GlobalId, u64) -> Val<'c>,
) -> Val<'c> {
    let run = |bytes: &[u8]| Val::from(b.context.const_string(bytes, false));
    let (mut pieces, mut done) = (Vec::new(), 0);
    for &(offset, target) in &data.pointers {
        let (before, rest) = data.bytes.split_at(offset as usize);
        let distance = rest.first_chunk().expect("a pointer lies inside its data");
        pieces.extend((done < before.len()).then(|| run(&before[done..])));
        pieces.push(pointer(target, u64::from_le_bytes(*distance)));
        done = before.len() + 8;
    }
    // PTX has no empty variable, and writes data that holds pointers as whole words.
    let unit = if pieces.is_empty() { 1 } else { 8 };
    let mut tail = data.bytes[done..].to_vec();
    tail.resize(data.bytes.len().max(1).next_multiple_of(unit) - done, 0);
    pieces.extend((!tail.is_empty()).then(|| run(&tail)));
    b.context.const_struct(&pieces, true).into()
}
