//! Follows a changing, unique relation through time, to find the value that holds at the end.
//!
//! Each report is a vote that fades. With a few reports the newest is believed, since nothing
//! shows that any is wrong. With many, some are slips and some are stale, so a change of value
//! needs more than one, or a silence of the old value first.

use itertools::Itertools;

use super::{Claim, Report, Status};
use crate::count::Standing;

/// From so many dates on, an entity's reports are taken to have errors among them.
const DATES_FOR_CAUTION: f64 = 20.0;
/// The half-life of a vote in usual gaps between dates, without caution and with all of it.
const HALF_LIFE_GAPS: [f64; 2] = [0.4, 3.0];
const LONGEST_HALF_LIFE_DAYS: f64 = 240.0;
/// The holder's votes never fade below this, since silence ends nothing.
const INCUMBENCY: f64 = 0.6;
/// The weight of a report of a value that has been replaced before, under full caution.
const STALE_WEIGHT: f64 = 0.35;

#[derive(Clone, Copy, Default)]
struct Votes {
    weight: f64,
    day: f64,
    /// The dates on which it was reported to hold.
    confirmations: u32,
    replaced: bool,
    called_former: bool,
    has_led: bool,
}

/// Takes reports in the order of time, and statuses that consider each value alone.
pub(super) fn settle(reports: &[Report], statuses: &mut [Status]) {
    let dated = &reports[reports.partition_point(|report| report.date.is_none())..];
    let (holder, votes) = follow(dated, statuses.len());
    let mut last_dates = vec![None; statuses.len()];
    dated.iter().for_each(|report| last_dates[report.value] = report.date);
    let since = holder.and_then(|holder| dated.iter().find(|report| report.value == holder)?.date);
    let undated_rivals = (0..statuses.len())
        .filter(|&value| last_dates[value].is_none() && statuses[value] == Status::Current)
        .count();
    for (value, status) in statuses.iter_mut().enumerate() {
        *status = match *status {
            _ if Some(value) == holder => Status::Current,
            Status::Unknown => Status::Unknown,
            Status::Past if holder.is_some() && last_dates[value].is_some() => Status::Superseded,
            Status::Past => Status::Past,
            // Without dates nothing tells which came later.
            _ if last_dates[value].is_none() => {
                if undated_rivals > 1 || holder.is_some() {
                    Status::Unknown
                } else {
                    Status::Current
                }
            }
            _ if holder.is_none() => Status::Superseded,
            // Two values of one date, and nothing later: neither has replaced the other.
            _ if last_dates[value] == holder.and_then(|holder| last_dates[holder])
                && last_dates[value] == since =>
            {
                Status::Unknown
            }
            _ if votes[value].has_led || last_dates[value] < since => Status::Superseded,
            _ => Status::Disputed,
        };
    }
}

fn follow(reports: &[Report], values: usize) -> (Option<usize>, Vec<Votes>) {
    let days = || reports.iter().filter_map(|report| Some(report.date?.day_number()));
    let gaps = days()
        .dedup()
        .tuple_windows()
        .map(|(earlier, later)| later - earlier)
        .sorted_by(f64::total_cmp)
        .collect_vec();
    let caution = (gaps.len() as f64 / DATES_FOR_CAUTION).min(1.0).powi(2);
    let [bold, careful] = HALF_LIFE_GAPS;
    let usual_gap = gaps.get(gaps.len() / 2).map_or(1.0, |gap| gap.max(0.5));
    let half_life = (usual_gap * (bold + caution * (careful - bold))).min(LONGEST_HALF_LIFE_DAYS);
    let (mut holder, mut votes) = (None::<usize>, vec![Votes::default(); values]);
    for (report, day) in reports.iter().zip(days()) {
        let faded = |value: usize| {
            let weight = votes[value].weight * 0.5f64.powf((day - votes[value].day) / half_life);
            if holder == Some(value) { weight.max(INCUMBENCY) } else { weight }
        };
        let repeats = 1.0 + (0.05 + caution) * (report.count as f64).ln();
        // An obituary often drops the "former" that every earlier report had.
        let trust = match votes[report.value] {
            Votes { called_former: true, .. } if holder != Some(report.value) => STALE_WEIGHT,
            Votes { replaced: true, .. } => 1.0 - caution * (1.0 - STALE_WEIGHT),
            _ => 1.0,
        };
        let (own, held) = (faded(report.value), holder.map_or(0.0, faded));
        // With few reports, a change of value is believed however often the old one was repeated.
        let held = held.min(if day > holder.map_or(day, |holder| votes[holder].day) {
            0.9 / (1.0 - caution)
        } else {
            f64::MAX
        });
        let weight = match report.claim() {
            Claim::NotYet => continue,
            Claim::Holds => own + repeats * trust,
            Claim::Begins => own.max(held) + 2.0 * repeats,
            Claim::Held => own.min(held) - (1.0 - caution),
            Claim::Over => own.min(held) - 1.5 * repeats,
        };
        let vote = &mut votes[report.value];
        (vote.weight, vote.day) = (weight.max(0.0), day);
        if report.claim() == Claim::Held || report.claim() == Claim::Over {
            vote.replaced |= holder != Some(report.value) || weight <= 0.0;
            vote.called_former |= report.standing == Standing::Former;
            holder = holder.filter(|&holder| holder != report.value || weight > 0.0);
            continue;
        }
        vote.confirmations += 1;
        let needed = if holder.is_none() && vote.replaced { INCUMBENCY } else { held };
        if holder != Some(report.value) && weight > needed {
            (vote.has_led, holder) = (true, Some(report.value));
        }
        // Only a successor that is confirmed makes the values before it stale.
        if holder == Some(report.value)
            && vote.confirmations > 1
            && (vote.replaced || vote.confirmations <= 3)
        {
            votes.iter_mut().for_each(|vote| vote.replaced |= vote.has_led);
            votes[report.value].replaced = false;
        }
    }
    (holder, votes)
}
