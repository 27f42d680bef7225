//! Points in a stream's work, to wait for and to time.

use std::fmt;
use std::time::{Duration, Instant};

use super::Device;
use crate::host::backend::gpu::{Gpu, Marker};
use crate::host::error::Error;

/// A point in a stream's work. It happens once all that was queued before it has ended.
pub struct Event {
    device: Device,
    point: Point,
}

enum Point {
    Queued(Marker),
    /// The CPU devices end their work before its call returns.
    Past(Instant),
}

impl Device {
    /// Marks the end of this stream's work so far.
    pub fn record(&self) -> Result<Event, Error> {
        let point = match self.gpu() {
            Some((gpu, queue)) => Point::Queued(gpu.record(queue)?),
            None => Point::Past(Instant::now()),
        };
        let device = self.clone();
        Ok(Event { device, point })
    }

    /// Makes this stream's later work wait for an event. The host waits only for another device's.
    pub fn wait(&self, event: &Event) -> Result<(), Error> {
        match (self.gpu(), &event.point) {
            (Some((gpu, queue)), Point::Queued(marker)) if event.device == *self => {
                gpu.follow_marker(queue, marker)
            }
            _ => event.synchronize(),
        }
    }

    /// Calls `work`, waits for what that queued on this stream, and gives the time that it took there.
    pub fn time(&self, work: impl FnOnce() -> Result<(), Error>) -> Result<Duration, Error> {
        let start = self.record()?;
        work()?;
        self.record()?.elapsed_since(&start)
    }
}

impl Event {
    fn queued(&self) -> Option<(&Gpu, &Marker)> {
        match &self.point {
            Point::Queued(marker) => Some((self.device.gpu()?.0, marker)),
            Point::Past(_) => None,
        }
    }

    /// Whether it has happened. This neither waits nor reports a panic.
    pub fn is_done(&self) -> Result<bool, Error> {
        (self.queued()).map_or(Ok(true), |(gpu, marker)| gpu.has_happened(marker))
    }

    /// Waits for it, and returns a panic before it as [`Device::synchronize`] does.
    pub fn synchronize(&self) -> Result<(), Error> {
        (self.queued()).map_or(Ok(()), |(gpu, marker)| gpu.synchronize_marker(marker))
    }

    /// Waits for both events, and gives the time from `start` to this one; zero if this came first.
    ///
    /// A GPU measures it to about half a microsecond. The other devices use the host's clock.
    /// It is an error if the events are of different devices.
    pub fn elapsed_since(&self, start: &Event) -> Result<Duration, Error> {
        let is_comparable = self.device == start.device;
        match (self.queued(), &self.point, &start.point) {
            (Some((gpu, end)), _, Point::Queued(start)) if is_comparable => {
                gpu.synchronize_marker(end)?;
                gpu.synchronize_marker(start)?;
                gpu.elapsed(start, end)
            }
            (_, Point::Past(end), Point::Past(start)) if is_comparable => Ok(*end - *start),
            _ => Err(Error::unsupported(
                "two devices have no common clock; time each with its own events",
            )),
        }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if let Some((gpu, marker)) = self.queued() {
            gpu.destroy_marker(marker);
        }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Event").field(&self.device.name()).finish()
    }
}
