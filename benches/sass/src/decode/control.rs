//! Branches and barriers.

use anyhow::{Context, Result, ensure};

use super::Reader;
use crate::registers::{Mask, Register, Source};

/// An instruction that decides where lanes go next, or with which others.
#[derive(Clone, Copy)]
pub enum Control {
    Branch {
        condition: Source,
        target: usize,
    },
    /// Taken if a lane of `mask` is in another group.
    BranchIfDivergent {
        mask: Source,
        target: usize,
    },
    /// To a number of bytes after the instruction `base`.
    Return {
        offset: Register,
        base: usize,
    },
    Exit,
    SetBarrier(usize),
    Break {
        condition: Source,
        barrier: usize,
    },
    SyncBarrier(usize),
    SyncLanes(Source),
    SyncBlock,
}

pub fn decode(reader: &mut Reader) -> Result<Option<Control>> {
    let opcode = reader.opcode;
    Ok(Some(match opcode {
        "BRA" if reader.has("DIV") => Control::BranchIfDivergent {
            mask: reader.source()?,
            target: reader.target()?,
        },
        // A caller puts the return address in a register itself, so a call is only a branch.
        "BRA" | "CALL" => {
            reader.ignore(&["REL", "NOINC"]);
            Control::Branch {
                condition: reader.optional_predicate(true)?,
                target: reader.target()?,
            }
        }
        "RET" => {
            reader.ignore(&["REL", "NODEC"]);
            Control::Return {
                offset: reader.register()?,
                base: reader.target()?,
            }
        }
        "EXIT" => Control::Exit,
        "BSSY" => {
            let barrier = convergence_barrier(reader)?;
            // The label is the line after the `BSYNC`, where lanes go on anyway.
            reader.target()?;
            Control::SetBarrier(barrier)
        }
        "BREAK" => Control::Break {
            condition: reader.optional_predicate(true)?,
            barrier: convergence_barrier(reader)?,
        },
        "BSYNC" => Control::SyncBarrier(convergence_barrier(reader)?),
        "WARPSYNC" => Control::SyncLanes(match reader.has("ALL") {
            true => Source::Immediate(Mask::MAX),
            false => reader.source()?,
        }),
        "BAR" => {
            reader.require("SYNC")?;
            reader.ignore(&["DEFER_BLOCKING"]);
            ensure!(reader.immediate()? == 0, "only barrier 0 is known");
            Control::SyncBlock
        }
        _ => return Ok(None),
    }))
}

fn convergence_barrier(reader: &mut Reader) -> Result<usize> {
    let text = reader.operand()?;
    let number = text.strip_prefix('B').and_then(|n| n.parse().ok());
    number.with_context(|| format!("`{text}` is not a convergence barrier"))
}
