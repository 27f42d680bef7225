//! Tells LLVM whether to unroll or vectorise a loop.

use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::debuginfo;
use inkwell::values::{AsValueRef, BasicMetadataValueEnum, MetadataValue};

use super::{BasicBlock, Builder};
use crate::ir::LoopRequest;

/// The metadata of one loop, which each jump back to its start must carry.
#[derive(Clone, Copy)]
pub struct LoopHint<'c>(MetadataValue<'c>);

impl<'c> Builder<'c> {
    pub fn loop_hint(&self, request: LoopRequest) -> LoopHint<'c> {
        let node = |name: &str, values: &[BasicMetadataValueEnum<'c>]| {
            let name = self.context.metadata_string(&format!("llvm.loop.{name}"));
            self.context
                .metadata_node(&[&[name.into()], values].concat())
        };
        let number = |number| [self.i32(number).into()];
        let unroll = |is_whole| {
            node(
                if is_whole {
                    "unroll.full"
                } else {
                    "unroll.disable"
                },
                &[],
            )
        };
        let requests = match request {
            LoopRequest::NoUnroll | LoopRequest::UnrollBy(_) => vec![unroll(false)],
            LoopRequest::FullUnroll | LoopRequest::MustUnroll => vec![unroll(true)],
            LoopRequest::Vectorise { width, is_whole } => vec![
                unroll(false),
                node("vectorize.width", &number(width)),
                node("interleave.count", &number(1)),
                node(
                    "vectorize.followup_all",
                    &[
                        node("isvectorized", &number(1)).into(),
                        unroll(is_whole).into(),
                    ],
                ),
            ],
        };
        let requests = (requests.iter())
            // SAFETY: each value wraps a metadata node.
            .map(|node| unsafe { llvm::LLVMValueAsMetadata(node.as_value_ref()) });
        let context = self.context.raw();
        // A loop's node starts with itself, which makes it unique.
        // SAFETY: each list of operands comes with its length. Replacing the temporary node frees
        // it, and it is not used afterwards.
        unsafe {
            let itself = debuginfo::LLVMTemporaryMDNode(context, std::ptr::null_mut(), 0);
            let mut parts: Vec<_> = [itself].into_iter().chain(requests).collect();
            let node = llvm::LLVMMDNodeInContext2(context, parts.as_mut_ptr(), parts.len());
            debuginfo::LLVMMetadataReplaceAllUsesWith(itself, node);
            LoopHint(MetadataValue::new(llvm::LLVMMetadataAsValue(context, node)))
        }
    }

    /// Puts a hint on the jump that ends `latch`.
    pub fn hint_loop(&self, latch: BasicBlock<'c>, hint: LoopHint<'c>) {
        let jump = latch.get_terminator().expect("it ends in a jump");
        let attached = jump.set_metadata(hint.0, self.context.get_kind_id("llvm.loop"));
        attached.expect("it is a node");
    }
}
