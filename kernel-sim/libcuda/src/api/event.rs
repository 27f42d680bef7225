//! Events.

use super::{Out, give};
use crate::context::{Context, Event, Point};
use crate::driver::{Handle, new_handle, with_context};
use crate::status::{Outcome, Status, require};
use crate::work::Work;
use std::sync::Arc;
use std::time::Instant;

const DISABLE_TIMING: u32 = 2;
const ALL_FLAGS: u32 = 7;

/// An event that was never recorded has no work to wait for.
fn with_point(event: Handle, call: impl FnOnce(&mut Context, Point) -> Outcome) -> Outcome {
    with_context(|context| match context.event(event)?.record {
        Some((point, _)) => call(context, point),
        None => Ok(()),
    })
}

fn time(context: &mut Context, event: Handle) -> Outcome<Instant> {
    let event = context.event(event)?;
    let record = event.record.as_ref().filter(|_| event.is_timed);
    let (_, time) = record.ok_or(Status::InvalidHandle)?;
    time.get().copied().ok_or(Status::NotReady)
}

exports! {
    fn cuEventCreate(event: Out<Handle>, flags: u32) {
        with_context(|context| {
            require(flags <= ALL_FLAGS, Status::InvalidValue)?;
            let handle = new_handle();
            give(event, handle)?;
            context.events.insert(handle, Event { is_timed: flags & DISABLE_TIMING == 0, record: None });
            Ok(())
        })
    }

    fn cuEventRecord(event: Handle, stream: Handle) {
        with_context(|context| {
            context.event(event)?;
            let time = Arc::default();
            context.enqueue(stream, Work::Record(Arc::clone(&time)))?;
            context.event(event)?.record = Some((context.end(stream)?, time));
            Ok(())
        })
    }

    fn cuStreamWaitEvent(stream: Handle, event: Handle, flags: u32) {
        require(flags == 0, Status::InvalidValue)?;
        with_point(event, |context, point| context.follow(stream, point))
    }

    fn cuEventSynchronize(event: Handle) {
        with_point(event, Context::reach)
    }

    fn cuEventQuery(event: Handle) {
        with_point(event, Context::query)
    }

    fn cuEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) {
        with_context(|context| {
            let (start, end) = (time(context, start)?, time(context, end)?);
            give(milliseconds, 1e3 * ((end - start).as_secs_f32() - (start - end).as_secs_f32()))
        })
    }

    fn cuEventDestroy_v2(event: Handle) {
        with_context(|context| context.events.remove(&event).map(drop).ok_or(Status::InvalidHandle))
    }
}
