//! The text of a GPU's own operations, up to their operands.

use std::fmt;

use super::names::Named;
use super::print::quote;
use crate::ir::{GpuOp, MemoryUse, OperandRole, Space};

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
            OperandRole::Register => "reg".to_owned(),
            OperandRole::Tied(result) => format!("tied {result}"),
            OperandRole::Address(space) => space.name().to_owned(),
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
