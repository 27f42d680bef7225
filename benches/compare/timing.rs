//! Checks that peers agree with our kernel, and then times them all.
//!
//! The runs are interleaved, so that a drift in the machine's speed affects each implementation alike.

use std::time::Duration;

use anyhow::{Context, Result};
use bench_kernels::{Loaded, Role, Size};

const REPETITIONS: usize = 21;
/// After this many repetitions, an implementation that has run for [`ENOUGH_TIME`] in all is not run again.
const MIN_REPETITIONS: usize = 3;
const ENOUGH_TIME: Duration = Duration::from_millis(300);

/// One way to run a workload on the buffers that it was made for.
pub struct Implementation<'a> {
    pub name: String,
    pub run: Box<dyn Fn() -> Result<()> + 'a>,
}

/// Gives the time that some work takes on a device, having waited for it.
pub type Clock<'a> = &'a dyn Fn(&mut dyn FnMut() -> Result<()>) -> Result<Duration>;

/// Runs our kernel and then each implementation once, and compares their results.
pub fn check_agreement(loaded: &mut Loaded, implementations: &[Implementation]) -> Result<()> {
    loaded.launch()?;
    let ours = loaded.outputs()?;
    for Implementation { name, run } in implementations {
        loaded.restore(&[Role::Output, Role::Updated])?;
        run().context(name.clone())?;
        let agreement = loaded.workload.agreement.check(&ours, &loaded.outputs()?);
        agreement.context(name.clone())?;
    }
    Ok(())
}

/// The best times of our kernel and of each implementation, which must agree.
pub fn best_times(
    loaded: &mut Loaded,
    implementations: &[Implementation],
    size: Size,
    clock: Clock,
) -> Result<(Duration, Vec<Duration>)> {
    check_agreement(loaded, implementations)?;
    let mut times = vec![Vec::new(); 1 + implementations.len()];
    for repetition in 0..if size == Size::Tiny { 1 } else { REPETITIONS } {
        for (number, times) in times.iter_mut().enumerate() {
            if repetition >= MIN_REPETITIONS && times.iter().sum::<Duration>() > ENOUGH_TIME {
                continue;
            }
            loaded.restore(&[Role::Updated])?;
            times.push(match number.checked_sub(1) {
                None => clock(&mut || Ok(loaded.launch()?))?,
                Some(peer) => clock(&mut || (implementations[peer].run)())?,
            });
        }
    }
    let mut best: Vec<_> = times
        .into_iter()
        .filter_map(|times| times.into_iter().min())
        .collect();
    Ok((best.remove(0), best))
}

pub fn milliseconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64() * 1e3)
}
