//! Finds interleaved access groups, as LLVM's loop vectoriser calls them.
//!
//! The accesses of a group are to neighbouring fields of one struct in each lane. A group is *dense* if
//! the lanes' structs are consecutive and it covers all their fields. A gang whose lanes are all active
//! then does one wide access, and separates or merges the fields by permutations.
//!
//! ```text
//! %x = load points[3 * i]             wide = load points[3 * i .. 3 * (i + width)]
//! %y = load points[3 * i + 1]   =>    x = wide[0, 3, 6, ..]; y = wide[1, 4, 7, ..]
//! %z = load points[3 * i + 2]         z = wide[2, 5, 8, ..]
//! ```
//!
//! Any other group takes one access of 8 to 16 bytes for each lane, and not one for each field.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Plan;
use super::address_steps::Definitions;
use crate::ir::*;

/// The most accesses in a group.
pub const MAX_INTERLEAVE_FACTOR: i64 = 4;
/// The bytes within which vector instructions permute cheaply, and the most that one lane accesses.
pub const CHUNK_BYTES: u64 = 16;

/// One access of a group.
#[derive(Clone)]
pub struct GroupMember {
    /// The value that each access of the group loads or stores, in the order of their addresses.
    pub values: Rc<[Operand]>,
    /// This access's position among them.
    pub position: usize,
    /// Whether the wide access is done here, which is at the first load or at the last store.
    pub is_leader: bool,
    /// Whether the group can only be accessed densely, and so only if all lanes are active.
    pub needs_all_lanes: bool,
}

/// The base, index and stride of an address, without its constant offset.
type Root = (Operand, Operand, u64);

/// An access that may join a group.
#[derive(Clone, Copy)]
struct Candidate {
    offset: i64,
    /// Its place in its region.
    at: usize,
    address: Value,
    value: Operand,
}

/// Finds the members of groups, by the results of their instructions. A store in a group is given a
/// result, only to identify it.
pub fn find(plan: &mut Plan) -> FxHashMap<Value, GroupMember> {
    let mut body = std::mem::take(&mut plan.function.body);
    let mut groups = FxHashMap::default();
    mark(&mut body, plan, &mut groups);
    plan.function.body = body;
    groups
}

fn mark(region: &mut Region, plan: &mut Plan, groups: &mut FxHashMap<Value, GroupMember>) {
    for (at, member) in members(plan, region) {
        let results = &mut region[at].results;
        if results.is_empty() {
            let ty = plan.function.type_of(member.values[0]);
            results.push(plan.function.values.alloc(ty));
        }
        groups.insert(results[0], member);
    }
    for inst in region {
        (inst.op).for_each_region_mut(|nested| mark(nested, plan, groups));
    }
}

/// The members of the groups that are directly in a region, by their places there.
pub fn members(plan: &Plan, region: &[Inst]) -> FxHashMap<usize, GroupMember> {
    // The accesses that others may still join. Only accesses of the same kind may come between them.
    let mut open: FxHashMap<(Root, Type), Vec<Candidate>> = FxHashMap::default();
    let (mut were_stores, mut found) = (false, FxHashMap::default());
    let mut close = |open: &mut FxHashMap<_, _>, are_stores| {
        for (_, candidates) in std::mem::take(open) {
            form_groups(plan, candidates, are_stores, &mut found);
        }
    };
    for (at, inst) in region.iter().enumerate() {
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
                close(&mut open, were_stores);
                continue;
            }
        };
        let ty = plan.function.type_of(value);
        let (root, offset) = split_address(&plan.definitions, address);
        // A store must not move past one that may overlap it.
        let is_apart =
            |other: &Candidate| other.offset.wrapping_sub(offset).unsigned_abs() >= ty.size();
        let can_pass = || (open.get(&(root, ty))).is_some_and(|others| others.iter().all(is_apart));
        if is_store != were_stores || is_store && !can_pass() {
            close(&mut open, were_stores);
        }
        were_stores = is_store;
        if let Operand::Value(address) = address
            && !matches!(ty, Type::Bool | Type::I128)
            && !plan.storage.of(address.into()).is_soa()
            && plan
                .likely_stride(address)
                .is_none_or(|stride| stride.unsigned_abs() > ty.size())
        {
            let candidate = Candidate {
                offset,
                at,
                address,
                value,
            };
            open.entry((root, ty)).or_default().push(candidate);
        }
    }
    close(&mut open, were_stores);
    found
}

/// Divides accesses with one root and type into groups, each as large as it can be.
fn form_groups(
    plan: &Plan,
    mut candidates: Vec<Candidate>,
    are_stores: bool,
    found: &mut FxHashMap<usize, GroupMember>,
) {
    let ty = plan.function.type_of(candidates[0].value);
    let size = ty.size() as i64;
    let dense = (plan.shape(candidates[0].address).stride())
        .filter(|stride| {
            stride % size == 0 && (2..=MAX_INTERLEAVE_FACTOR).contains(&(stride / size))
        })
        .map(|stride| (stride / size) as usize);
    let apart: &[usize] = match ty {
        Type::I32 | Type::F32 => &[4, 3, 2],
        Type::I64 | Type::F64 => &[2],
        _ => &[],
    };
    let counts = if dense.is_some() {
        dense.as_slice()
    } else {
        apart
    };
    candidates.sort_by_key(|member| member.offset);
    for mut run in candidates.chunk_by(|a, b| a.offset.wrapping_add(size) == b.offset) {
        while let Some(&count) = counts.iter().find(|&&count| count <= run.len()) {
            let group = run.split_off(..count).expect("it is long enough");
            let places = group.iter().map(|member| member.at);
            let leader = if are_stores {
                places.max()
            } else {
                places.min()
            };
            let values: Rc<[_]> = group.iter().map(|member| member.value).collect();
            for (position, &Candidate { at, .. }) in group.iter().enumerate() {
                let member = GroupMember {
                    values: values.clone(),
                    position,
                    is_leader: Some(at) == leader,
                    needs_all_lanes: !apart.contains(&count),
                };
                found.insert(at, member);
            }
        }
    }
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
