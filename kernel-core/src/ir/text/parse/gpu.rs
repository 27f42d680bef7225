//! Reads the operations that only a GPU has, up to their operands.

use std::sync::Arc;

use super::tokens::{Parsed, Tokens};
use crate::ir::{GpuOp, InlinePtx, OperandRole};

pub(super) fn parse(tokens: &mut Tokens) -> Parsed<GpuOp> {
    if tokens.eat("whole_warp") {
        return Ok(GpuOp::WholeWarp);
    }
    if tokens.eat("match_any") {
        return Ok(GpuOp::MatchAny);
    }
    if tokens.eat("in_space") {
        return tokens.named().map(GpuOp::InSpace);
    }
    tokens.expect("ptx")?;
    let (text, mut roles) = (tokens.string()?, Vec::new());
    tokens.expect("[")?;
    while tokens.more("]") {
        roles.push(if tokens.eat("reg") {
            OperandRole::Register
        } else if tokens.eat("tied") {
            OperandRole::Tied(tokens.number()? as usize)
        } else {
            OperandRole::Address(tokens.named()?)
        });
    }
    Ok(GpuOp::Inline(Arc::new(InlinePtx {
        text,
        roles,
        min_arch: tokens.field("arch")? as u32,
        min_version: tokens.field("version")? as u32,
        memory: tokens.named()?,
        is_pure: tokens.eat("pure"),
        is_convergent: tokens.eat("convergent"),
    })))
}
