//! Rewrites a thread's queries about its launch, since the hardware runs a whole warp for each
//! thread. [`Spread`] says how the host launches the warps. With [`Spread::Blocks`]:
//!
//! ```text
//! %x = thread_idx.x        =>       %hardware = thread_idx.x
//!                                   %x = shr.u %hardware, 5
//! ```

use crate::abi::Spread;
use crate::analysis::CallGraph;
use crate::ir::*;
use crate::opt::edit::{self, Builder, const_i64};

/// The hardware's block size, if it is fixed, for a kernel whose own is `block`.
pub fn physical_block(spread: Spread, block: Option<[u32; 3]>) -> Option<[u32; 3]> {
    match spread {
        Spread::Line => Some([Spread::LINE_BLOCK, 1, 1]),
        Spread::Blocks => block.map(|[x, y, z]| [x * WARP_SIZE, y, z]),
    }
}

/// Appends the parameters that hold the launch's own `block_dim()`.
pub fn add_block_params(kernel: &mut Kernel) -> [Operand; 3] {
    let entry = &mut kernel.module.functions[kernel.entry];
    std::array::from_fn(|_| {
        kernel.params.push(KernelParam::Scalar(Type::I64));
        edit::add_param(entry, Type::I64)
    })
}

/// The query that an operation makes, if the hardware's answer would be wrong.
fn query_to_rewrite(op: &Op) -> Option<Query> {
    match *op {
        Op::Query(Query::Lane | Query::DynamicSharedBytes) => None,
        // The header of the parameters has the launch's own counts.
        Op::Query(Query::GlobalDim(_) | Query::ThreadCount) => None,
        Op::Query(query) => Some(query),
        _ => None,
    }
}

/// The entry works out every answer first, and passes them all to each function that needs one.
pub fn run(kernel: &mut Kernel, spread: Spread, block: Option<[u32; 3]>) {
    let graph = CallGraph::new(kernel);
    let has_queries = graph.reaching(&kernel.module, |op| query_to_rewrite(op).is_some());
    let mut queries = Vec::new();
    for id in graph.bottom_up() {
        walk(&kernel.module.functions[id].body, &mut |inst| {
            queries.extend(query_to_rewrite(&inst.op).filter(|query| !queries.contains(query)));
        });
    }
    let launched = (spread == Spread::Line).then(|| add_block_params(kernel));
    for id in graph
        .bottom_up()
        .filter(|&id| id == kernel.entry || has_queries[index(id)])
    {
        let function = &mut kernel.module.functions[id];
        let (mut start, site) = (Region::new(), function.body[0].site);
        let mut code = Builder::new(function, &mut start, site);
        let answers: Vec<Operand> = match launched {
            _ if id != kernel.entry => queries
                .iter()
                .map(|_| edit::add_param(code.function, Type::I64))
                .collect(),
            None => queries
                .iter()
                .map(|&query| in_blocks(&mut code, query))
                .collect(),
            Some(launched) => {
                let line = Line::enter(&mut code, launched, block);
                queries
                    .iter()
                    .map(|&query| line.answer(&mut code, query))
                    .collect()
            }
        };
        edit::rewrite(function, |code, mut inst| {
            if let Some(position) = queries
                .iter()
                .position(|&query| inst.op == Op::Query(query))
            {
                return code.bind(inst.results, answers[position]);
            }
            if let Op::Call { callee, args } = &mut inst.op
                && has_queries[index(*callee)]
            {
                args.extend(&answers);
            }
            code.push(inst);
        });
        function.body.splice(0..0, start);
    }
}

/// The hardware's answer, with the lanes of a warp counted as one thread.
fn in_warps(code: &mut Builder, query: Query) -> Operand {
    let threads = code.emit(Op::Query(query));
    match query {
        Query::ThreadIdx(Axis::X) | Query::BlockDim(Axis::X) => code.binary(
            BinaryOp::Shr(Sign::Unsigned),
            threads,
            const_i64(WARP_SIZE.ilog2()),
        ),
        _ => threads,
    }
}

fn multiply_add(code: &mut Builder, [a, b, c]: [Operand; 3]) -> Operand {
    let product = code.binary(BinaryOp::Mul, a, b);
    code.binary(BinaryOp::Add, product, c)
}

/// The answer under [`Spread::Blocks`].
fn in_blocks(code: &mut Builder, query: Query) -> Operand {
    match query {
        Query::GlobalIdx(axis) => {
            let parts = [Query::BlockIdx, Query::BlockDim, Query::ThreadIdx];
            let parts = parts.map(|part| in_warps(code, part(axis)));
            multiply_add(code, parts)
        }
        Query::Index => {
            [Axis::Z, Axis::Y, Axis::X]
                .into_iter()
                .fold(const_i64(0), |outer, axis| {
                    let count = code.emit(Op::Query(Query::GlobalDim(axis)));
                    let own = in_blocks(code, Query::GlobalIdx(axis));
                    multiply_add(code, [outer, count, own])
                })
        }
        _ => in_warps(code, query),
    }
}

/// A thread under [`Spread::Line`], whose indices are all recovered from its flat index.
struct Line {
    index: Operand,
    global: [Operand; 3],
    block: [Operand; 3],
}

impl Line {
    /// Also ends the warps past the launch's last thread.
    fn enter(code: &mut Builder, launched: [Operand; 3], block: Option<[u32; 3]>) -> Line {
        let index = in_blocks(code, Query::GlobalIdx(Axis::X));
        let count = code.emit(Op::Query(Query::ThreadCount));
        let runs = code.less(Sign::Unsigned, index, count);
        code.if_else(runs, |_| {}, |code| code.statement(Op::Return(Vec::new())));
        Line {
            index,
            global: Axis::ALL.map(|axis| code.emit(Op::Query(Query::GlobalDim(axis)))),
            block: block.map_or(launched, |block| block.map(const_i64)),
        }
    }

    /// Most launches have one axis, and then nothing is divided.
    fn global_index(&self, code: &mut Builder, axis: Axis) -> Operand {
        let [width, height, _] = self.global;
        let is_past_first_row =
            Op::Compare(Comparison::LessEqual(Sign::Unsigned), width, self.index);
        let is_past_first_row = code.emit(is_past_first_row);
        let divide = |code: &mut Builder| {
            let row = code.binary(DIV, self.index, width);
            match axis {
                Axis::X => code.binary(REM, self.index, width),
                Axis::Y => code.binary(REM, row, height),
                Axis::Z => code.binary(DIV, row, height),
            }
        };
        let in_first_row = if axis == Axis::X {
            self.index
        } else {
            const_i64(0)
        };
        code.if_value(is_past_first_row, divide, in_first_row)
    }

    fn answer(&self, code: &mut Builder, query: Query) -> Operand {
        let mut by_block = |op, axis: Axis| {
            let index = self.global_index(code, axis);
            code.binary(op, index, self.block[axis as usize])
        };
        match query {
            Query::ThreadIdx(axis) => by_block(REM, axis),
            Query::BlockIdx(axis) => by_block(DIV, axis),
            Query::BlockDim(axis) => self.block[axis as usize],
            Query::GridDim(axis) => {
                let last = code.binary(BinaryOp::Sub, self.global[axis as usize], const_i64(1));
                let last = code.binary(DIV, last, self.block[axis as usize]);
                code.binary(BinaryOp::Add, last, const_i64(1))
            }
            Query::GlobalIdx(axis) => self.global_index(code, axis),
            Query::Index => self.index,
            _ => unreachable!("`{query:?}` is folded or left to the GPU"),
        }
    }
}

const DIV: BinaryOp = BinaryOp::Div(Sign::Unsigned);
const REM: BinaryOp = BinaryOp::Rem(Sign::Unsigned);
