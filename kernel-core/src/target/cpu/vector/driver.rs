//! Walks a launch in gangs.

use super::emit::{Block, Gang, Start, low_lanes};
use super::plan::{Cut, Hopeful, Phases, Plan};
use crate::ir::WARP_SIZE;
use crate::ir::{Operand, Type};
use crate::target::cpu::body::{self, Inputs};
use crate::target::cpu::coroutine::{MIN_GANG, Members, Team};
use crate::target::cpu::launch::{BlockOrder, Launch, Position};
use crate::target::cpu::machine::CpuThread;
use crate::target::llvm::{FunctionValue, Join, Odds, Val, Variable};
use crate::target::lower::{Exits, ImplicitArgs, ImplicitParam, Program};

/// After this many retreats in a row, the rest of a call goes straight to the careful copy.
const MAX_RETREATS: u64 = 8;

/// Runs the threads of a launch. Blocks that do not suit gangs go to the entry `fallback`.
pub fn run<'c>(
    plan: &Plan,
    program: &Program<'_, 'c>,
    thread: &CpuThread<'_, 'c>,
    launch: &Launch<'_, 'c>,
    fallback: FunctionValue<'c>,
) {
    let (b, layout) = (program.b, launch.layout);
    if layout.cooperates && layout.block.is_none() {
        let row = launch.block_dim[0];
        let is_unfit = match layout.uses_warp {
            true => b.is_nonzero(b.urem(row, b.i64(WARP_SIZE.into()))),
            false => b.ult(row, b.i64(MIN_GANG.into())),
        };
        b.when(is_unfit, Odds::Unlikely, || {
            drop(b.call(fallback, &[launch.header, launch.work]))
        });
        launch.stop_if(is_unfit);
    }
    let order = if plan.locality.runs_down {
        BlockOrder::Strips
    } else {
        BlockOrder::Rows
    };
    let driver = Driver {
        plan,
        program,
        thread,
        launch,
        order,
    };
    match (&plan.phases, &plan.hopeful) {
        (Some(phases), _) => driver.run_phases(phases),
        _ if layout.uses_barrier => driver.run_coroutines(),
        (_, Hopeful::Kernel) => driver.run_hopefully(),
        _ => driver
            .for_each_run(|run| driver.for_each_gang(&run, |start| driver.run_carefully(start))),
    }
}

/// Neighbours along x that no cut divides.
struct Run<'c> {
    first: Position<'c>,
    length: Val<'c>,
    /// The first thread's quotient and remainder for each cut.
    divided: Vec<[Val<'c>; 2]>,
}

impl<'c> Run<'c> {
    fn uncut(first: Position<'c>, length: Val<'c>) -> Run<'c> {
        Run {
            first,
            length,
            divided: Vec::new(),
        }
    }
}

struct Driver<'a, 'c> {
    plan: &'a Plan,
    program: &'a Program<'a, 'c>,
    thread: &'a CpuThread<'a, 'c>,
    launch: &'a Launch<'a, 'c>,
    order: BlockOrder,
}

impl<'c> Driver<'_, 'c> {
    /// The kernel's arguments come first, and the mask last.
    fn inputs(&self, start: Start<'c>) -> Inputs<'c> {
        Inputs {
            args: [&self.launch.args[..], &start.divided, &[start.mask]].concat(),
            implicit: start.implicit,
        }
    }

    fn write(&self, thread: &CpuThread<'_, 'c>, inputs: &Inputs<'c>) -> Exits<'c> {
        let (&mask, args) = inputs.args.split_last().expect("the mask comes last");
        let (args, divided) = args.split_at(self.launch.args.len());
        let start = Start {
            implicit: inputs.implicit.clone(),
            mask,
            divided: divided.to_vec(),
        };
        Gang::new(self.plan, self.program, thread, start).run(args)
    }

    fn run_carefully(&self, start: Start<'c>) {
        let write = |inputs: &Inputs<'c>| self.write(self.thread, inputs);
        body::run(
            self.program,
            self.thread.isa,
            self.launch,
            self.inputs(start),
            write,
        );
    }

    /// Runs full gangs in a loop of the hopeful copy, and any other gang between two such loops.
    fn run_hopefully(&self) {
        let (b, width) = (self.program.b, self.width());
        let retreats = Variable::new(b, b.i64(0));
        self.for_each_run(|run| {
            let length = run.length;
            let whole = b.sub(length, b.urem(length, width));
            b.count(b.i64(0), length, |from| {
                let mut careful = Join::new(b);
                let end = b.select(b.ult(retreats.get(b), b.i64(MAX_RETREATS)), whole, from);
                let (mut again, done) = Join::start_loop(b, &[from]);
                careful.jump_if(b, b.ule(end, done[0]), Odds::Unknown, &done);
                let gang = Gang::new(
                    self.plan,
                    self.program,
                    self.thread,
                    self.start(&run, done[0], self.all_lanes()),
                );
                let (exits, careful) = gang.run_hopefully(&self.launch.args, careful, done.clone());
                self.launch.finish(exits);
                again.jump(b, &[b.add(done[0], width)]);

                let done = careful.land(b).expect("the loop ends")[0];
                let in_vain = b.add(
                    retreats.get(b),
                    b.uresize(b.ult(done, whole), b.ty(Type::I64)),
                );
                retreats.set(b, b.select(b.eq(done, from), in_vain, b.i64(0)));
                b.when(b.ult(done, length), Odds::Unknown, || {
                    let mask = low_lanes(b, b.sub(length, done), self.plan.width);
                    self.run_carefully(self.start(&run, done, mask));
                });
                b.add(done, width)
            });
        });
    }

    fn run_phases(&self, phases: &Phases) {
        let (b, launch) = (self.program.b, self.launch);
        launch.for_each_block(self.order, |block| {
            let each_gang = |visit: &mut dyn FnMut(Start<'c>)| {
                launch.for_each_run_of(block, |first, length| {
                    self.for_each_gang(&Run::uncut(first, length), visit)
                });
            };
            let kept = Block::new(b, phases, &each_gang);
            let start = self.start(
                &Run::uncut(launch.corner(block), self.width()),
                b.i64(0),
                self.all_lanes(),
            );
            let skeleton = Gang::new(self.plan, self.program, self.thread, start);
            launch.finish(skeleton.run_block(&launch.args, &kept));
        });
    }

    fn run_coroutines(&self) {
        let launch = self.launch;
        let team = Team::new(self.program.b, launch, self.thread.isa, Members::Gangs);
        let begin = |start| {
            team.start(self.inputs(start), |member, inputs| {
                self.write(&self.thread.as_member(member), inputs)
            })
        };
        launch.for_each_block(self.order, |block| {
            team.run(|| {
                launch.for_each_run_of(block, |first, length| {
                    self.for_each_gang(&Run::uncut(first, length), begin)
                })
            });
        });
    }

    fn for_each_run(&self, visit: impl FnOnce(Run<'c>)) {
        let b = self.program.b;
        self.launch.for_each_run(self.order, |first, length| {
            if self.plan.cuts.is_empty() {
                return visit(Run::uncut(first, length));
            }
            b.count(b.i64(0), length, |done| {
                let mut run = Run::uncut(first.advanced(b, done), b.sub(length, done));
                for &cut in &self.plan.cuts {
                    let (index, divisor) = (
                        self.launch
                            .implicit_arg(&run.first, ImplicitParam::Query(cut.query)),
                        self.divisor(cut),
                    );
                    let remainder = b.urem(index, divisor);
                    run.length = b.umin(run.length, b.sub(divisor, remainder));
                    run.divided.push([b.udiv(index, divisor), remainder]);
                }
                let next = b.add(done, run.length);
                visit(run);
                next
            });
        });
    }

    /// A kernel never gets to divide by zero, so that cuts nothing.
    fn divisor(&self, cut: Cut) -> Val<'c> {
        let b = self.program.b;
        let divisor = match cut.divisor {
            Operand::Const(ty, bits) => b.constant(ty, bits),
            param => {
                let at = self
                    .plan
                    .function
                    .params
                    .iter()
                    .position(|&value| param == value.into());
                self.launch.args[at.expect("a divisor is a constant or a parameter")]
            }
        };
        b.select(b.is_zero(divisor), b.i64(u64::MAX), divisor)
    }

    fn for_each_gang(&self, run: &Run<'c>, visit: impl FnOnce(Start<'c>)) {
        let (b, length) = (self.program.b, run.length);
        b.count(b.i64(0), length, |done| {
            let mask = match self.plan.whole_gangs {
                true => self.all_lanes(),
                false => low_lanes(b, b.sub(length, done), self.plan.width),
            };
            visit(self.start(run, done, mask));
            b.add(done, self.width())
        });
    }

    /// The gang that begins `done` threads into a run.
    fn start(&self, run: &Run<'c>, done: Val<'c>, mask: Val<'c>) -> Start<'c> {
        let (b, at) = (self.program.b, run.first.advanced(self.program.b, done));
        // No launch has more threads, and knowing so removes the tests for wrapping.
        for index in [at.index, at.global[0]] {
            b.intrinsic(
                "llvm.assume",
                &[],
                &[b.ult(index, b.constant(Type::I64, 1 << 63))],
            );
        }
        let wanted = self
            .program
            .implicit_params(self.program.survey.kernel.entry);
        Start {
            implicit: ImplicitArgs::new(wanted, |name| self.launch.implicit_arg(&at, name)),
            mask,
            divided: run
                .divided
                .iter()
                .flat_map(|&[quotient, remainder]| [quotient, b.add(remainder, done)])
                .collect(),
        }
    }

    fn width(&self) -> Val<'c> {
        self.program.b.i64(self.plan.width.into())
    }

    fn all_lanes(&self) -> Val<'c> {
        let b = self.program.b;
        b.int(b.int_ty(self.plan.width), u128::MAX)
    }
}
