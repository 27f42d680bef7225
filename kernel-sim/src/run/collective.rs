//! Shuffles, votes and the other operations that gather the lanes of a warp.

use super::locate::BlockState;
use super::machine::{Machine, Outcome};
use super::warp::{Group, State, Warp};
use crate::program::{Collective, CollectiveKind, Lanes, Op, Program, Row, Shuffle, WARP_SIZE};
use crate::{Checks, FaultKind};

/// What a group waits at, and for whom.
fn awaited<'a>(program: &'a Program, group: &Group) -> Option<(&'a Collective, Lanes)> {
    match (group.state, &program.code[group.pc as usize].op) {
        (State::AtCollective { members }, Op::Collective(collective)) => {
            Some((collective, members))
        }
        _ => None,
    }
}

impl Warp {
    /// Completes each operation whose members have all arrived or ended. They may have arrived at
    /// different instructions, so long as those are of one kind and have one mask.
    pub fn complete_collectives(&mut self, machine: &mut Machine, block: &BlockState) -> Outcome {
        let program = machine.job.program;
        let key = |group: &Group| {
            awaited(program, group).map(|(collective, members)| (collective.kind, members))
        };
        loop {
            let complete = self
                .groups
                .iter()
                .filter_map(key)
                .find_map(|(kind, members)| {
                    let alike = self
                        .groups
                        .iter()
                        .filter(|group| key(group) == Some((kind, members)));
                    let present = Lanes(alike.fold(0, |present, group| present | group.lanes.0));
                    (present.0 == members.0 & self.live.0).then_some((kind, present))
                });
            let Some((kind, present)) = complete else {
                return Ok(());
            };
            if kind == CollectiveKind::Sync {
                self.meet(&mut machine.order, block.number, present);
            } else {
                self.exchange(machine, block, present)?;
            }
            self.resume(present);
        }
    }

    fn exchange(&mut self, machine: &Machine, block: &BlockState, present: Lanes) -> Outcome {
        let (job, program) = (&machine.job, machine.job.program);
        let groups = self
            .groups
            .iter()
            .filter(|group| present.has(group.lanes.first()));
        let participants: Vec<_> = groups
            .filter_map(|group| Some((*group, awaited(program, group)?.0)))
            .collect();
        let mut values: Row = [0; WARP_SIZE];
        for (group, collective) in &participants {
            let row = self.row(program, group.frame, collective.sources[0]);
            group.lanes.for_each(|lane| values[lane] = row[lane]);
        }
        for (group, collective) in participants {
            let [_, selectors, bounds] = collective
                .sources
                .map(|source| self.row(program, group.frame, source));
            let mut results = [(0, false); WARP_SIZE];
            for lane in group.lanes {
                let (selector, bounds) = (selectors[lane], bounds[lane]);
                results[lane] =
                    match result(collective.kind, &values, present, lane, selector, bounds) {
                        Ok(result) => result,
                        Err(_) if job.checks == Checks::Fatal => (u64::MAX, true),
                        Err(from) => {
                            let why = if self.live.has(from) {
                                "is not in the mask"
                            } else {
                                "has ended or never ran"
                            };
                            let site = self.site(job, "shuffle", block.index, lane, group.pc);
                            let detail = format!("lane {from} {why}");
                            return Err(job.fault(
                                FaultKind::ShuffleFromEndedLane,
                                detail,
                                vec![site],
                            ));
                        }
                    };
            }
            self.write(group.frame, collective.dest, group.lanes, |lane| {
                results[lane].0
            });
            self.write(group.frame, collective.predicate, group.lanes, |lane| {
                results[lane].1.into()
            });
        }
        Ok(())
    }
}

/// One lane's value and predicate, or the absent lane that it wanted to read.
fn result(
    kind: CollectiveKind,
    values: &Row,
    present: Lanes,
    lane: usize,
    selector: u64,
    bounds: u64,
) -> Result<(u64, bool), usize> {
    let true_votes = || present.such_that(|other| values[other] != 0);
    let alike = || present.such_that(|other| values[other] == values[lane]);
    let value = match kind {
        CollectiveKind::Shuffle(shuffle) => {
            let source = shuffle_source(shuffle, lane, selector, bounds);
            let from = source.unwrap_or(lane);
            return if present.has(from) {
                Ok((values[from], source.is_some()))
            } else {
                Err(from)
            };
        }
        CollectiveKind::Vote(tally) => tally.of(true_votes().size(), present.size()),
        CollectiveKind::Ballot => true_votes().0.into(),
        CollectiveKind::MatchAny => alike().0.into(),
        CollectiveKind::MatchAll if alike() == present => return Ok((present.0.into(), true)),
        CollectiveKind::MatchAll | CollectiveKind::Sync => 0,
        CollectiveKind::Reduce(reduction, ty) => present
            .map(|other| values[other])
            .reduce(|a, b| reduction.of(ty, a, b))
            .unwrap_or(0),
    };
    Ok((value, false))
}

/// The lane to read, if it is in range. `bounds` packs a clamp with a mask that cuts the warp into segments.
fn shuffle_source(shuffle: Shuffle, lane: usize, selector: u64, bounds: u64) -> Option<usize> {
    let (selector, clamp, segment) = (
        selector as usize & 31,
        bounds as usize & 31,
        bounds as usize >> 8 & 31,
    );
    let start = lane & segment;
    let limit = start | clamp & !segment;
    let source = match shuffle {
        Shuffle::Up => return lane.checked_sub(selector).filter(|&source| source >= limit),
        Shuffle::Down => lane + selector,
        Shuffle::Butterfly => lane ^ selector,
        Shuffle::Index => start | selector & !segment,
    };
    (source <= limit).then_some(source)
}
