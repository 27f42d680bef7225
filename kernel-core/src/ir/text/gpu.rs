//! The text of a GPU's own operations, up to their operands.

use std::fmt;
use std::sync::Arc;

use super::names::Named;
use super::tokens::{Parsed, Tokens, quote};
use crate::ir::{GpuOp, InlinePtx, MemoryUse, Role, Space};

impl Named for Space {
    const NAMES: &[(&str, Space)] = &[("global", Space::Global), ("shared", Space::Shared)];
}

impl Named for MemoryUse {
    const NAMES: &[(&str, MemoryUse)] = &[
        ("nomem", MemoryUse::None),
        ("reads", MemoryUse::Reads),
        ("writes", MemoryUse::Writes),
    ];
}

impl fmt::Display for GpuOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ptx = match self {
            GpuOp::WholeWarp => return f.write_str("whole_warp"),
            GpuOp::MatchAny => return f.write_str("match_any"),
            GpuOp::InSpace(space) => return write!(f, "in_space {}", space.name()),
            GpuOp::Inline(ptx) => ptx,
        };
        let roles = ptx.roles.iter().map(|role| match role {
            Role::Register => "reg".to_owned(),
            Role::Tied(result) => format!("tied {result}"),
            Role::Address(space) => space.name().to_owned(),
        });
        write!(
            f,
            "ptx {} [{}] arch {} version {} {}{}{}",
            quote(&ptx.text),
            roles.collect::<Vec<_>>().join(", "),
            ptx.min_arch,
            ptx.min_version,
            ptx.memory.name(),
            if ptx.is_pure { " pure" } else { "" },
            if ptx.is_convergent { " convergent" } else { "" },
        )
    }
}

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
            Role::Register
        } else if tokens.eat("tied") {
            Role::Tied(tokens.number()? as usize)
        } else {
            Role::Address(tokens.named()?)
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
