//! Where a block's shared arrays lie.

use inkwell::AddressSpace;
use inkwell::module::Linkage;
use rustc_hash::FxHashMap;

use super::machine::SHARED_SPACE;
use crate::ir::{Global, GlobalId, SHARED_ALIGN};
use crate::target::llvm::{Builder, Val};
use crate::target::lower::KernelSummary;

/// The most that PTX may declare. A GPU gives a block more only as dynamic shared memory.
const MAX_STATIC_BYTES: u64 = 48 << 10;

/// The shared memory of a kernel.
pub struct SharedMemory<'c> {
    addresses: FxHashMap<GlobalId, Val<'c>>,
    /// If the arrays are too large to declare, they take so much at the start of dynamic shared memory.
    pub moved_bytes: u64,
}

impl<'c> SharedMemory<'c> {
    pub fn declare(b: &Builder<'c>, summary: &KernelSummary) -> SharedMemory<'c> {
        let globals =
            || (summary.globals.iter()).map(|&id| (id, &summary.kernel.module.globals[id]));
        let room = |global: &Global| match *global {
            Global::Shared { size } => size.next_multiple_of(SHARED_ALIGN),
            _ => 0,
        };
        let total = globals().map(|(_, global)| room(global)).sum();
        let is_moved = total > MAX_STATIC_BYTES;
        let moved_bytes = if is_moved { total } else { 0 };

        let add = |name: &str, size| {
            let space = Some(AddressSpace::from(SHARED_SPACE));
            let variable = b.module.add_global(b.bytes_ty(size), space, name);
            variable.set_alignment(SHARED_ALIGN as u32);
            variable
        };
        let dynamic = |offset| {
            let name = "shared$dynamic";
            let variable = b.module.get_global(name).unwrap_or_else(|| add(name, 0));
            b.constant_offset(b.address_of(variable), offset)
        };
        let (mut addresses, mut end) = (FxHashMap::default(), 0);
        for (id, global) in globals() {
            let address = match *global {
                Global::Constant(_) | Global::Symbol => continue,
                Global::DynamicShared => dynamic(moved_bytes),
                // An empty array is never accessed, and must not add to a block that is full.
                Global::Shared { size } if is_moved || size == 0 => dynamic(end),
                Global::Shared { size } => {
                    let variable = add(&format!("shared${}", id.into_raw()), size);
                    // Until `define`. LLVM reads early from a variable that it knows to exist, and
                    // sanitizers then report races and unwritten reads that are not in the source.
                    variable.set_linkage(Linkage::ExternalWeak);
                    b.address_of(variable)
                }
            };
            addresses.insert(id, address);
            end += if is_moved { room(global) } else { 0 };
        }
        SharedMemory {
            addresses,
            moved_bytes,
        }
    }

    pub fn address(&self, global: GlobalId) -> Val<'c> {
        self.addresses[&global]
    }
}

/// Gives the shared variables their definitions, once the module is optimised.
pub fn define(b: &Builder) {
    for variable in b.module.get_globals() {
        if variable.get_linkage() == Linkage::ExternalWeak {
            variable.set_linkage(Linkage::Internal);
            variable.set_initializer(&variable.get_value_type().into_array_type().get_undef());
        }
    }
}
