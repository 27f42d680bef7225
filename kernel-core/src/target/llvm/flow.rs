//! Branches, loops and the values that meet after them.

use inkwell::llvm_sys::core as llvm;
use inkwell::types::AsTypeRef;
use inkwell::values::{AsValueRef, PhiValue};

use super::builder::{UNNAMED, built};
use super::{BasicBlock, Builder, FunctionValue, Ty, Val};

/// How often a condition holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likelihood {
    Unknown,
    Likely,
    Unlikely,
}

/// A place that several paths jump to, each with its own values.
pub struct Join<'c> {
    block: BasicBlock<'c>,
    arrivals: Vec<(BasicBlock<'c>, Vec<Val<'c>>)>,
    phis: Vec<PhiValue<'c>>,
}

/// A value that can be assigned. LLVM keeps it in registers.
#[derive(Clone, Copy)]
pub struct Variable<'c> {
    address: Val<'c>,
    ty: Ty<'c>,
}

impl<'c> Join<'c> {
    pub fn new(b: &Builder<'c>) -> Join<'c> {
        Join {
            block: b.block(),
            arrivals: Vec::new(),
            phis: Vec::new(),
        }
    }

    /// Starts a loop with the values `init`, and gives those of the current iteration.
    pub fn start_loop(b: &Builder<'c>, init: &[Val<'c>]) -> (Join<'c>, Vec<Val<'c>>) {
        let mut join = Join::new(b);
        join.jump(b, init);
        b.enter(join.block);
        join.phis = (0..init.len()).map(|at| join.phi(b, at)).collect();
        let values = join.phis.iter().map(|phi| phi.as_basic_value()).collect();
        (join, values)
    }

    /// Ends the current block with a jump here.
    pub fn jump(&mut self, b: &Builder<'c>, values: &[Val<'c>]) {
        self.arrive(b, values);
        b.jump(self.block);
    }

    /// Jumps here if `condition` holds, and otherwise goes on.
    pub fn jump_if(
        &mut self,
        b: &Builder<'c>,
        condition: Val<'c>,
        likelihood: Likelihood,
        values: &[Val<'c>],
    ) {
        self.arrive(b, values);
        let rest = b.block();
        b.branch(condition, likelihood, self.block, rest);
        b.enter(rest);
    }

    fn arrive(&mut self, b: &Builder<'c>, values: &[Val<'c>]) {
        let from = b.current_block();
        for (phi, value) in self.phis.iter().zip(values) {
            phi.add_incoming(&[(value, from)]);
        }
        self.arrivals.push((from, values.to_vec()));
    }

    fn phi(&self, b: &Builder<'c>, at: usize) -> PhiValue<'c> {
        let phi = built(b.cursor.build_phi(self.arrivals[0].1[at].get_type(), ""));
        for (from, values) in &self.arrivals {
            phi.add_incoming(&[(&values[at], *from)]);
        }
        phi
    }

    /// Goes on from here with the merged values, unless nothing jumped here.
    pub fn land(self, b: &Builder<'c>) -> Option<Vec<Val<'c>>> {
        let Some((_, first)) = self.arrivals.first() else {
            // SAFETY: nothing jumps to the block, and its only handle is consumed here.
            unsafe { self.block.delete() }.expect("the block is in a function");
            return None;
        };
        b.enter(self.block);
        let merge = |(at, &value): (usize, &Val<'c>)| {
            let agree = self.arrivals.iter().all(|(_, other)| other[at] == value);
            if agree {
                value
            } else {
                self.phi(b, at).as_basic_value()
            }
        };
        Some(first.iter().enumerate().map(merge).collect())
    }
}

impl<'c> Variable<'c> {
    pub fn new(b: &Builder<'c>, init: Val<'c>) -> Variable<'c> {
        let ty = init.get_type();
        let address = b.stack(ty, 8);
        b.store(address, init, 8);
        Variable { address, ty }
    }

    pub fn get(self, b: &Builder<'c>) -> Val<'c> {
        b.load(self.ty, self.address, 8)
    }

    pub fn set(self, b: &Builder<'c>, value: Val<'c>) {
        b.store(self.address, value, 8);
    }
}

impl<'c> Builder<'c> {
    /// Starts the body of a function, and gives its parameters.
    pub fn define(&self, function: FunctionValue<'c>) -> Vec<Val<'c>> {
        let entry = self.context.append_basic_block(function, "");
        self.cursor.position_at_end(entry);
        self.cursor.unset_current_debug_location();
        function.get_params()
    }

    /// Lets `work` define another function, then comes back.
    pub fn aside<T>(&self, work: impl FnOnce() -> T) -> T {
        let here = self.current_block();
        let location = self.cursor.get_current_debug_location();
        let result = work();
        self.cursor.position_at_end(here);
        if let Some(location) = location {
            self.cursor.set_current_debug_location(location);
        }
        result
    }

    pub fn current_block(&self) -> BasicBlock<'c> {
        let block = self.cursor.get_insert_block();
        block.expect("the cursor is in a block")
    }

    pub fn current_function(&self) -> FunctionValue<'c> {
        let function = self.current_block().get_parent();
        function.expect("the block is in a function")
    }

    pub fn block(&self) -> BasicBlock<'c> {
        self.context.append_basic_block(self.current_function(), "")
    }

    /// Goes on in `block`, which is placed next so that dumps read in order.
    pub fn enter(&self, block: BasicBlock<'c>) {
        let placed = block.move_after(self.current_block());
        placed.expect("both blocks are in a function");
        self.cursor.position_at_end(block);
    }

    pub fn jump(&self, target: BasicBlock<'c>) {
        built(self.cursor.build_unconditional_branch(target));
    }

    pub fn branch(
        &self,
        condition: Val<'c>,
        likelihood: Likelihood,
        yes: BasicBlock<'c>,
        no: BasicBlock<'c>,
    ) {
        let condition = condition.into_int_value();
        let branch = built(self.cursor.build_conditional_branch(condition, yes, no));
        let (yes, no) = match likelihood {
            Likelihood::Unknown => return,
            Likelihood::Likely => (2000, 1),
            Likelihood::Unlikely => (1, 2000),
        };
        let name = self.context.metadata_string("branch_weights");
        let weights = [name.into(), self.i32(yes).into(), self.i32(no).into()];
        let node = self.context.metadata_node(&weights);
        let attached = branch.set_metadata(node, self.context.get_kind_id("prof"));
        attached.expect("it is a node");
    }

    pub fn unreachable(&self) {
        built(self.cursor.build_unreachable());
    }

    /// Runs `then` if `condition` holds.
    pub fn when(&self, condition: Val<'c>, likelihood: Likelihood, then: impl FnOnce()) {
        self.either(condition, likelihood, then, || ());
    }

    /// Runs one of two pieces of code.
    pub fn either(
        &self,
        condition: Val<'c>,
        likelihood: Likelihood,
        yes: impl FnOnce(),
        no: impl FnOnce(),
    ) {
        fn then<T>(work: impl FnOnce(), value: T) -> T {
            work();
            value
        }
        let unused = self.bool(false);
        self.choose(
            condition,
            likelihood,
            || then(yes, unused),
            || then(no, unused),
        );
    }

    /// Runs one of two pieces of code, and gives its value.
    pub fn choose(
        &self,
        condition: Val<'c>,
        likelihood: Likelihood,
        yes: impl FnOnce() -> Val<'c>,
        no: impl FnOnce() -> Val<'c>,
    ) -> Val<'c> {
        if let Some(truth) = self.known(condition) {
            return if truth == 1 { yes() } else { no() };
        }
        let (first, second, mut after) = (self.block(), self.block(), Join::new(self));
        self.branch(condition, likelihood, first, second);
        self.enter(first);
        after.jump(self, &[yes()]);
        self.enter(second);
        after.jump(self, &[no()]);
        after.land(self).expect("both sides arrive")[0]
    }

    /// Runs `body` while a counter from `start` is below `end`. It gives the counter's next value.
    pub fn count(&self, start: Val<'c>, end: Val<'c>, body: impl FnOnce(Val<'c>) -> Val<'c>) {
        let mut after = Join::new(self);
        // The test is at the bottom. LLVM would move it there, but at a cost for each loop that
        // grows with the size of the outermost one.
        after.jump_if(self, self.ule(end, start), Likelihood::Unknown, &[]);
        let (mut again, counter) = Join::start_loop(self, &[start]);
        let next = body(counter[0]);
        again.jump_if(self, self.ult(next, end), Likelihood::Unknown, &[next]);
        after.jump(self, &[]);
        after.land(self);
    }

    /// Runs `body` for each number in `start..end`.
    pub fn for_each(&self, start: Val<'c>, end: Val<'c>, body: impl FnOnce(Val<'c>)) {
        self.count(start, end, |counter| {
            body(counter);
            self.add(counter, self.int_like(counter, 1))
        });
    }

    /// Runs `body`, and again as long as it gives true.
    pub fn repeat(&self, body: impl FnOnce() -> Val<'c>) {
        let (mut again, _) = Join::start_loop(self, &[]);
        again.jump_if(self, body(), Likelihood::Unknown, &[]);
    }

    /// Makes the current function a coroutine, and gives its handle. `place` gets the size and
    /// alignment of a frame, and says where this one goes.
    pub fn start_coroutine(&self, place: impl FnOnce(Val<'c>, Val<'c>) -> Val<'c>) -> Val<'c> {
        let word = self.int_ty(64);
        let size = self.intrinsic("llvm.coro.size", &[word], &[])[0];
        let frame = place(size, self.intrinsic("llvm.coro.align", &[word], &[])[0]);
        let null = self.pointer_ty(0).const_zero();
        let id_args = [self.i32(0), null, null, null].map(|arg| arg.as_value_ref());
        let id = self.call_with_tokens("llvm.coro.id", &id_args);
        self.wrap(self.call_with_tokens("llvm.coro.begin", &[id, frame.as_value_ref()]))
    }

    /// Suspends the coroutine by way of `exit`, and goes on where it is resumed.
    pub fn suspend(&self, exit: BasicBlock<'c>) {
        let args = [self.no_token(), self.bool(false).as_value_ref()];
        let outcome = self.wrap(self.call_with_tokens("llvm.coro.suspend", &args));
        // Frames own nothing, so none is ever destroyed.
        let (resumed, destroyed) = (self.block(), self.block());
        let case = |number| self.int_like(outcome, number).into_int_value();
        let cases = [(case(0), resumed), (case(1), destroyed)];
        built((self.cursor).build_switch(outcome.into_int_value(), exit, &cases));
        self.enter(destroyed);
        self.unreachable();
        self.enter(resumed);
    }

    /// Returns to whoever started or resumed the coroutine.
    pub fn leave_coroutine(&self, handle: Val<'c>) {
        let args = [handle, self.bool(false)].map(|arg| arg.as_value_ref());
        self.call_with_tokens("llvm.coro.end", &[args[0], args[1], self.no_token()]);
        self.ret(&[]);
    }

    fn no_token(&self) -> RawValue {
        // SAFETY: the context is live, and the token type's null constant is `none`.
        unsafe { llvm::LLVMConstNull(llvm::LLVMTokenTypeInContext(self.context.raw())) }
    }

    /// inkwell has no token type.
    fn call_with_tokens(&self, name: &str, args: &[RawValue]) -> RawValue {
        let function = self.declare_intrinsic(name, &[]);
        let (ty, callee) = (function.get_type().as_type_ref(), function.as_value_ref());
        let (args, count) = (args.as_ptr().cast_mut(), args.len() as u32);
        // SAFETY: the cursor is in a block, and the type is the callee's own. LLVM only reads the
        // arguments, which come with their count.
        unsafe { llvm::LLVMBuildCall2(self.raw(), ty, callee, args, count, UNNAMED) }
    }
}

type RawValue = inkwell::llvm_sys::prelude::LLVMValueRef;
