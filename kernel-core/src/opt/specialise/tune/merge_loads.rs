//! Merges two neighbouring words into one load, if only a branch needs one of them.
//!
//! LLVM merges neighbouring loads itself, but only after it has sunk each into the branch that uses
//! it. The key and the value of a table's entry would then take two trips to memory, one after the
//! other.
//!
//! ```text
//! key = load p align 8                    both: i64 = load p align 8
//! value = load p + 4              =>      key = truncate both
//! if key == wanted { use(value) }         value = truncate (both >> 32)
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Definitions, may_leave};
use crate::ir::*;
use crate::opt::edit;

/// `align` must have raised the loads' alignments. `read_only` says whether nothing writes the memory
/// at an address.
pub fn run(function: &mut Function, read_only: impl Fn(Operand) -> bool) {
    let mut pairs = FxHashMap::default();
    find_pairs(
        function,
        &function.body,
        &Definitions::new(function),
        &read_only,
        &mut pairs,
    );
    let mut high_halves = FxHashMap::default();
    edit::rewrite(function, |out, inst| {
        let [result] = inst.results[..] else {
            return out.push(inst);
        };
        let whole = if let Some(&second) = pairs.get(&result) {
            let both = out.value(Type::I64, inst.op);
            let high = out.binary(BinaryOp::Shr(Sign::Unsigned), both, Operand::usize(32));
            high_halves.insert(second, high);
            both
        } else if let Some(&high) = high_halves.get(&result) {
            high
        } else {
            return out.push(inst);
        };
        let op = match out.function.values[result] {
            Type::I32 => Op::Cast(Cast::Truncate, whole),
            _ => Op::Cast(
                Cast::Bits,
                out.value(Type::I32, Op::Cast(Cast::Truncate, whole)),
            ),
        };
        out.push(Inst {
            op,
            results: vec![result],
            site: inst.site,
        });
    });
}

/// Maps the result of each pair's first load to that of its second.
fn find_pairs(
    function: &Function,
    region: &[Inst],
    definitions: &Definitions,
    read_only: &impl Fn(Operand) -> bool,
    pairs: &mut FxHashMap<Value, Value>,
) {
    let mut used_here = FxHashSet::default();
    for inst in region {
        inst.op
            .for_each_operand(|&operand| _ = used_here.insert(operand));
    }
    let mut firsts = FxHashMap::default();
    for inst in region {
        (inst.op)
            .for_each_region(|inner| find_pairs(function, inner, definitions, read_only, pairs));
        match inst.op {
            Op::Load {
                address,
                align,
                access: Access::Plain,
            } if function.values[inst.results[0]].size() == 4 && read_only(address) => {
                let (result, (base, at)) = (inst.results[0], definitions.split_address(address));
                if align >= 8 {
                    firsts.insert((base, at.wrapping_add(4)), result);
                } else if let Some(first) = firsts.remove(&(base, at))
                    && used_here.contains(&first.into()) != used_here.contains(&result.into())
                {
                    pairs.insert(first, result);
                }
            }
            // The second word may be there only if control gets past this.
            _ if !firsts.is_empty() && may_leave(inst) => firsts.clear(),
            _ => {}
        }
    }
}
