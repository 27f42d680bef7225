//! Futures written by hand, their wakers, `?` on `Poll`, and `LazyCell`.

use core::cell::{Cell, LazyCell};
use core::future::{pending, poll_fn, ready};
use core::pin::pin;
use core::task::{self, Context, Poll, RawWaker, RawWakerVTable, Waker};

unsafe fn note<const EVENT: u64>(log: *const ()) {
    // SAFETY: each waker of `VTABLE` points to a live cell.
    unsafe { &*log.cast::<Cell<u64>>() }.update(|all| all.rotate_left(2) ^ EVENT);
}

static VTABLE: RawWakerVTable = RawWakerVTable::new(
    |log| RawWaker::new(log, &VTABLE),
    note::<1>,
    note::<2>,
    note::<3>,
);

fn halve(context: &mut Context, n: u64) -> Poll<Result<u64, u64>> {
    let checked = pin!(ready(u16::try_from(n % 70_000).map_err(|_| 5u8))).poll(context)?;
    if n % 3 == 0 {
        context.waker().wake_by_ref();
        task::ready!(pin!(pending::<()>()).poll(context));
    }
    checked.map(|n| Ok(u64::from(n) / 2))
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(x >> 8);
    let lazy = LazyCell::new(|| log.get() ^ 0x55);
    // SAFETY: the cell outlives the waker.
    let waker = unsafe { Waker::new((&raw const log).cast(), &VTABLE) };
    let mut context = Context::from_waker([&waker, Waker::noop()][x as usize >> 2 & 1]);
    let polled = pin!(poll_fn(|context| halve(context, x)).into_future()).poll(&mut context);
    let early = LazyCell::get(&lazy)
        .copied()
        .unwrap_or_else(|| x & 1 & *lazy);
    context.waker().clone().wake();
    drop(waker);
    match polled.map_ok(|n| n + 1) {
        Poll::Ready(Ok(n) | Err(n)) => n << 40 ^ log.get() ^ early,
        Poll::Pending => log.get() ^ *lazy << 1,
    }
}
