//! Finds interleaved access groups, as LLVM's loop vectoriser calls them.
//!
//! In a group, each access has a stride of two to four elements, and together they cover every
//! field of an array of structs. A gang whose lanes are all active then does one wide access, and
//! separates or merges the fields by permutations.
//!
//! ```text
//! %x = load points[3 * i]             wide = load points[3 * i .. 3 * (i + width)]
//! %y = load points[3 * i + 1]   =>    x = wide[0, 3, 6, ..]; y = wide[1, 4, 7, ..]
//! %z = load points[3 * i + 2]         z = wide[2, 5, 8, ..]
//! ```

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Plan;
use super::address_steps::Definitions;
use crate::ir::*;

/// The most accesses in a group.
pub const MAX_INTERLEAVE_FACTOR: i64 = 4;

/// One access of a group.
#[derive(Clone)]
pub struct GroupMember {
    /// The value that each access of the group loads or stores, in the order of their addresses.
    pub values: Rc<[Operand]>,
    /// This access's position among them.
    pub position: usize,
    /// Whether the wide access is done here, which is at the first load or at the last store.
    pub is_leader: bool,
}

/// The base, index and stride of an address, without its constant offset.
type Root = (Operand, Operand, u64);

/// An access that may join a group.
struct Candidate {
    offset: i64,
    /// Its place in its region.
    at: usize,
    value: Operand,
}

/// Finds the members of groups, by the results of their instructions. A store in a group is given a
/// result, only to identify it.
pub fn find(plan: &mut Plan, definitions: &Definitions) -> FxHashMap<Value, GroupMember> {
    let mut body = std::mem::take(&mut plan.function.body);
    let mut groups = FxHashMap::default();
    search(&mut body, plan, definitions, &mut groups);
    plan.function.body = body;
    groups
}

fn search(
    region: &mut Region,
    plan: &mut Plan,
    definitions: &Definitions,
    groups: &mut FxHashMap<Value, GroupMember>,
) {
    // The groups that are still incomplete. Only accesses of the same kind may come between their
    // members.
    let mut open: FxHashMap<(Root, Type), Vec<Candidate>> = FxHashMap::default();
    let mut were_stores = false;
    for at in 0..region.len() {
        let inst = &mut region[at];
        inst.op
            .for_each_region_mut(|nested| search(nested, plan, definitions, groups));
        let (address, value, is_store) = match inst.op {
            Op::Load {
                address, access, ..
            } if access != Access::Atomic => (address, inst.results[0].into(), false),
            Op::Store {
                address,
                value,
                access,
                ..
            } if access != Access::Atomic => (address, value, true),
            ref op if op.is_pure() => continue,
            _ => {
                open.clear();
                continue;
            }
        };
        let ty = plan.function.type_of(value);
        let (root, offset) = split_address(definitions, address);
        // A store must not move past one that may overlap it.
        if is_store != std::mem::replace(&mut were_stores, is_store)
            || is_store && !open.contains_key(&(root, ty))
        {
            open.clear();
        }
        let Some(count) = interleave_factor(plan, address, ty) else {
            continue;
        };
        let candidates = open.entry((root, ty)).or_default();
        candidates.push(Candidate { offset, at, value });
        if candidates.len() < count {
            continue;
        }
        let mut candidates = std::mem::take(candidates);
        let leader = if is_store { at } else { candidates[0].at };
        candidates.sort_unstable_by_key(|member| member.offset);
        if candidates
            .windows(2)
            .all(|pair| pair[0].offset.wrapping_add(ty.size() as i64) == pair[1].offset)
        {
            let values: Rc<[_]> = candidates.iter().map(|member| member.value).collect();
            for (position, &Candidate { at, .. }) in candidates.iter().enumerate() {
                let results = &mut region[at].results;
                results.extend(is_store.then(|| plan.function.values.alloc(ty)));
                let member = GroupMember {
                    values: values.clone(),
                    position,
                    is_leader: at == leader,
                };
                groups.insert(results[0], member);
            }
        }
    }
}

/// How many accesses a group with this one would need.
fn interleave_factor(plan: &Plan, address: Operand, ty: Type) -> Option<usize> {
    let Operand::Value(value) = address else {
        return None;
    };
    let (stride, size) = (plan.shape(value).stride()?, ty.size() as i64);
    let is_plain = !matches!(ty, Type::Bool | Type::I128) && !plan.storage.of(address).is_soa();
    (is_plain && stride % size == 0 && (2..=MAX_INTERLEAVE_FACTOR).contains(&(stride / size)))
        .then_some((stride / size) as usize)
}

/// Splits an address into its root and a constant number of bytes.
fn split_address(definitions: &Definitions, address: Operand) -> (Root, i64) {
    let definition = |operand| match operand {
        Operand::Value(value) => definitions.pure.get(&value),
        _ => None,
    };
    let bytes = |count: u128, stride: u64| (count as i64).wrapping_mul(stride as i64);
    let Some(&Op::Offset {
        base,
        index,
        stride,
        ..
    }) = definition(address)
    else {
        return ((address, Operand::usize(0), 0), 0);
    };
    match (index, definition(index)) {
        (Operand::Const(_, count), _) => {
            let (root, offset) = split_address(definitions, base);
            (root, offset.wrapping_add(bytes(count, stride)))
        }
        (_, Some(&Op::Binary(BinaryOp::Add, index, Operand::Const(_, count)))) => {
            ((base, index, stride), bytes(count, stride))
        }
        _ => ((base, index, stride), 0),
    }
}
