//! Instructions that reach memory.

use inkwell::attributes::Attribute;
use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMAtomicRMWBinOp, LLVMGEPFlagInBounds};
use inkwell::types::AsTypeRef;
use inkwell::values::AsValueRef;

use super::builder::{UNNAMED, built};
use super::{AttributeLoc, Builder, Opcode, Ty, Val};
use crate::ir::{AtomicOp, Sign};

const RELAXED: LLVMAtomicOrdering = LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;

/// The threads for which an access is atomic.
#[derive(Clone, Copy)]
pub enum AtomicScope {
    System,
    Device,
}

impl<'c> Builder<'c> {
    /// Stack memory that lasts as long as the current function.
    pub fn stack(&self, ty: Ty<'c>, align: u64) -> Val<'c> {
        let cursor = self.context.create_builder();
        let entry = self.current_function().get_first_basic_block();
        let entry = entry.expect("the cursor is in a block");
        match entry.get_first_instruction() {
            Some(first) => cursor.position_before(&first),
            None => cursor.position_at_end(entry),
        }
        let address = built(cursor.build_alloca(ty, ""));
        // SAFETY: it is an `alloca`, which has an alignment.
        unsafe { llvm::LLVMSetAlignment(address.as_value_ref(), align as u32) };
        address.into()
    }

    fn address(&self, base: Val<'c>, index: Val<'c>, stride: u64, flags: u32) -> Val<'c> {
        let (index, stride) = match u32::try_from(stride) {
            Ok(_) => (index, stride),
            Err(_) => (self.mul(index, self.int_like(index, stride.into())), 1),
        };
        let ty = self.bytes_ty(stride).as_type_ref();
        let [base, mut index] = [base.as_value_ref(), index.as_value_ref()];
        // SAFETY: the cursor is in a block, and the list of indices is the one local.
        self.wrap(unsafe {
            llvm::LLVMBuildGEPWithNoWrapFlags(self.raw(), ty, base, &mut index, 1, UNNAMED, flags)
        })
    }

    /// `base + index * stride`, which may wrap.
    pub fn offset(&self, base: Val<'c>, index: Val<'c>, stride: u64) -> Val<'c> {
        self.address(base, index, stride, 0)
    }

    /// `base + index * stride`, which stays in `base`'s allocation.
    pub fn offset_in_bounds(&self, base: Val<'c>, index: Val<'c>, stride: u64) -> Val<'c> {
        self.address(base, index, stride, LLVMGEPFlagInBounds)
    }

    pub fn field(&self, base: Val<'c>, offset: u64) -> Val<'c> {
        self.offset_in_bounds(base, self.i64(offset), 1)
    }

    pub fn load(&self, ty: Ty<'c>, address: Val<'c>, align: u64) -> Val<'c> {
        let value = built(self.cursor.build_load(ty, address.into_pointer_value(), ""));
        // SAFETY: it is a load, which has an alignment.
        unsafe { llvm::LLVMSetAlignment(value.as_value_ref(), align as u32) };
        value
    }

    pub fn store(&self, address: Val<'c>, value: Val<'c>, align: u64) {
        let store = built(self.cursor.build_store(address.into_pointer_value(), value));
        // SAFETY: it is a store, which has an alignment.
        unsafe { llvm::LLVMSetAlignment(store.as_value_ref(), align as u32) };
    }

    /// Copies bytes between ranges that may overlap.
    pub fn copy(&self, to: Val<'c>, from: Val<'c>, size: Val<'c>, align: u64) {
        let (to, from) = (to.into_pointer_value(), from.into_pointer_value());
        let (size, align) = (size.into_int_value(), align as u32);
        built(self.cursor.build_memmove(to, align, from, align, size));
    }

    /// Loads the lanes in `mask`, from one address or a vector of them. The others are zero.
    pub fn load_masked(&self, ty: Ty<'c>, address: Val<'c>, align: u64, mask: Val<'c>) -> Val<'c> {
        let name = match address {
            Val::VectorValue(_) => "llvm.masked.gather",
            _ => "llvm.masked.load",
        };
        let args = [address, mask, ty.const_zero()];
        let loaded = self.call_masked(name, ty, &args, 0, align);
        loaded.expect("a load has a result")
    }

    /// Stores the lanes in `mask`, to one address or a vector of them.
    pub fn store_masked(&self, address: Val<'c>, value: Val<'c>, align: u64, mask: Val<'c>) {
        let name = match address {
            Val::VectorValue(_) => "llvm.masked.scatter",
            _ => "llvm.masked.store",
        };
        self.call_masked(name, value.get_type(), &[value, address, mask], 1, align);
    }

    fn call_masked(
        &self,
        name: &str,
        ty: Ty<'c>,
        args: &[Val<'c>],
        address: u32,
        align: u64,
    ) -> Option<Val<'c>> {
        let function = self.declare_intrinsic(name, &[ty, args[address as usize].get_type()]);
        let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        let call = built(self.cursor.build_call(function, &args, ""));
        let kind = Attribute::get_named_enum_kind_id("align");
        let align = self.context.create_enum_attribute(kind, align);
        call.add_attribute(AttributeLoc::Param(address), align);
        call.try_as_basic_value().basic()
    }

    fn scope_id(&self, scope: AtomicScope) -> u32 {
        let name = match scope {
            AtomicScope::System => "",
            AtomicScope::Device => "device",
        };
        let context = self.context.raw();
        // SAFETY: the context is live, and the name comes with its length.
        unsafe { llvm::LLVMGetSyncScopeID(context, name.as_ptr().cast(), name.len()) }
    }

    /// Makes the load or store that was just built a relaxed atomic one.
    pub fn make_atomic(&self, scope: AtomicScope) {
        let last = self.current_block().get_last_instruction();
        let access = last.expect("an access was just built");
        assert!(matches!(access.get_opcode(), Opcode::Load | Opcode::Store));
        // SAFETY: it is a load or a store, as asserted, and both have an ordering and a scope.
        unsafe {
            llvm::LLVMSetOrdering(access.as_value_ref(), RELAXED);
            llvm::LLVMSetAtomicSyncScopeID(access.as_value_ref(), self.scope_id(scope));
        }
    }

    /// A relaxed read-modify-write; gives the old value.
    pub fn atomic(&self, op: AtomicOp, at: Val<'c>, value: Val<'c>, scope: AtomicScope) -> Val<'c> {
        use LLVMAtomicRMWBinOp::*;
        let op = match op {
            AtomicOp::Add if value.is_float_value() => LLVMAtomicRMWBinOpFAdd,
            AtomicOp::Add => LLVMAtomicRMWBinOpAdd,
            AtomicOp::Min(Sign::Signed) => LLVMAtomicRMWBinOpMin,
            AtomicOp::Min(Sign::Unsigned) => LLVMAtomicRMWBinOpUMin,
            AtomicOp::Max(Sign::Signed) => LLVMAtomicRMWBinOpMax,
            AtomicOp::Max(Sign::Unsigned) => LLVMAtomicRMWBinOpUMax,
            AtomicOp::And => LLVMAtomicRMWBinOpAnd,
            AtomicOp::Or => LLVMAtomicRMWBinOpOr,
            AtomicOp::Xor => LLVMAtomicRMWBinOpXor,
            AtomicOp::Swap => LLVMAtomicRMWBinOpXchg,
        };
        let (at, value, scope) = (
            at.as_value_ref(),
            value.as_value_ref(),
            self.scope_id(scope),
        );
        // SAFETY: the cursor is in a block, `at` is a pointer, and `op` suits the type of `value`.
        self.wrap(unsafe {
            llvm::LLVMBuildAtomicRMWSyncScope(self.raw(), op, at, value, RELAXED, scope)
        })
    }

    /// A relaxed compare-and-swap; gives the old value.
    pub fn compare_exchange(
        &self,
        address: Val<'c>,
        expected: Val<'c>,
        new: Val<'c>,
        scope: AtomicScope,
    ) -> Val<'c> {
        let [at, old, new] = [address, expected, new].map(|value| value.as_value_ref());
        let (cursor, scope) = (self.raw(), self.scope_id(scope));
        // SAFETY: the cursor is in a block, `at` is a pointer, and the two values have one type.
        let pair = self.wrap(unsafe {
            llvm::LLVMBuildAtomicCmpXchgSyncScope(cursor, at, old, new, RELAXED, RELAXED, scope)
        });
        self.unpack(Some(pair))[0]
    }

    /// A sequentially consistent fence.
    pub fn fence(&self) {
        let ordering = inkwell::AtomicOrdering::SequentiallyConsistent;
        built(self.cursor.build_fence(ordering, false, ""));
    }
}
