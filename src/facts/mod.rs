//! What do the counts mean? Which of an entity's values hold, given what kind of relation it is.
//!
//! Statuses are a pure function of the evidence, so the order in which it arrived cannot matter.

mod bearing;
mod names;
mod succession;

use serde::{Deserialize, Serialize};

pub use bearing::{Bearing, Wording};
pub use names::merge_spellings;

use crate::count::Standing;
use crate::sentence::Date;

/// A value that is named once is a slip only among this many mentions, and if slips are this rare.
const MENTIONS_TO_TELL_SLIPS: u64 = 24;
const SLIP_SHARE: f64 = 0.12;
/// One of several values lapses after a silence of so many of its usual gaps, if it has a rhythm.
const LAPSE_GAPS: f64 = 4.0;
const DATES_FOR_RHYTHM: usize = 4;

/// Whether a fact holds.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[schema(as = FactStatus)]
pub enum Status {
    /// It holds, as far as the evidence goes.
    Current,
    /// The evidence does not tell.
    Unknown,
    /// It conflicts with a better-supported value.
    Disputed,
    /// A later value replaced it.
    Superseded,
    /// It no longer holds, and nothing replaced it.
    Past,
}

/// What kind of relation it is, seen from the entity. A property in doubt is false for `unique`
/// and `changing`, which keeps every value.
#[derive(Clone, Copy, Debug)]
pub struct Nature {
    /// One value holds at a time.
    pub unique: bool,
    /// The values stay.
    pub permanent: bool,
    /// The values are replaced or lapse.
    pub changing: bool,
    /// It reports happenings, which stay true.
    pub event: bool,
    /// It is known to be no event, so that a silence may end one of its values.
    pub state: bool,
}

impl Nature {
    /// Whether one value can replace or dispute another.
    pub fn has_rivals(self) -> bool {
        self.unique && (self.permanent || self.changing && !self.event)
    }
}

/// Some mentions of one value at one date.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    /// The value, as an index from 0.
    pub value: usize,
    /// When.
    pub date: Option<Date>,
    /// How many.
    pub count: u64,
    /// What their pattern does to the fact.
    pub bearing: Bearing,
    /// What their tense and cues say.
    pub standing: Standing,
}

/// What a report says of its value, for a relation that changes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    NotYet,
    /// In the past tense, which hints at an end.
    Held,
    Holds,
    Begins,
    Over,
}

impl Report {
    fn claim(&self) -> Claim {
        match (self.bearing, self.standing) {
            (Bearing::Ends | Bearing::MayEnd, _) | (_, Standing::Former) => Claim::Over,
            (Bearing::Starts, _) => Claim::Begins,
            (_, Standing::Incoming) => Claim::NotYet,
            (_, Standing::Past) => Claim::Held,
            (_, Standing::Present) => Claim::Holds,
        }
    }
}

/// The status of each of an entity's values, which number `values`.
pub fn judge(
    values: usize,
    mut reports: Vec<Report>,
    nature: Nature,
    at: Option<Date>,
) -> Vec<Status> {
    reports.sort_by_key(|report| (report.date, report.claim(), report.value));
    let mut by_value = vec![Vec::new(); values];
    reports.iter().for_each(|report| by_value[report.value].push(*report));
    let now = at
        .into_iter()
        .chain(reports.last().and_then(|report| report.date))
        .map(Date::day_number)
        .reduce(f64::max);
    let lapses = nature.changing && !nature.event;
    let mut statuses: Vec<Status> =
        by_value.iter().map(|reports| on_its_own(reports, lapses)).collect();
    match (nature.unique, nature.permanent, lapses) {
        (true, true, _) => dispute(&by_value, &mut statuses),
        (true, _, true) => succession::settle(&reports, &mut statuses),
        _ => {
            doubt_slips(&by_value, &mut statuses);
            for (status, reports) in statuses.iter_mut().zip(&by_value) {
                if lapses
                    && nature.state
                    && *status == Status::Current
                    && now.is_some_and(|now| has_lapsed(reports, now))
                {
                    *status = Status::Past;
                }
            }
        }
    }
    statuses
}

/// A value's status if there were no other: what its latest report says.
fn on_its_own(reports: &[Report], lapses: bool) -> Status {
    let telling = reports.iter().rfind(|report| report.claim() != Claim::NotYet);
    match telling.map(Report::claim) {
        None => Status::Unknown,
        Some(Claim::Over) => Status::Past,
        Some(Claim::Held) if lapses => Status::Past,
        Some(_) => Status::Current,
    }
}

fn support(reports: &[Report]) -> u64 {
    reports.iter().fold(0, |sum, report| report.count.saturating_add(sum))
}

/// Of a permanent, unique relation only the best-supported value holds; a tie settles nothing.
fn dispute(by_value: &[Vec<Report>], statuses: &mut [Status]) {
    let rivals: Vec<usize> =
        (0..statuses.len()).filter(|&value| statuses[value] == Status::Current).collect();
    let best = rivals.iter().map(|&value| support(&by_value[value])).max();
    let (leaders, weaker): (Vec<usize>, Vec<usize>) =
        rivals.iter().partition(|&&value| Some(support(&by_value[value])) == best);
    weaker.iter().for_each(|&value| statuses[value] = Status::Disputed);
    if leaders.len() > 1 {
        leaders.iter().for_each(|&value| statuses[value] = Status::Unknown);
    }
}

/// Where an entity's values are repeated again and again, one that is named once is in doubt.
fn doubt_slips(by_value: &[Vec<Report>], statuses: &mut [Status]) {
    let occasions = |reports: &Vec<Report>| {
        if reports.iter().all(|report| report.date.is_some()) { reports.len() as u64 } else { 0 }
    };
    let total: u64 = by_value.iter().map(occasions).sum();
    let latest = by_value.iter().filter_map(|reports| reports.last()?.date).max();
    let single: Vec<usize> = (0..statuses.len())
        .filter(|&value| support(&by_value[value]) == 1 && by_value[value][0].date < latest)
        .collect();
    if total >= MENTIONS_TO_TELL_SLIPS && single.len() as f64 <= SLIP_SHARE * total as f64 {
        single.into_iter().for_each(|value| statuses[value] = statuses[value].max(Status::Unknown));
    }
}

fn has_lapsed(reports: &[Report], now: f64) -> bool {
    let mut days: Vec<f64> =
        reports.iter().filter_map(|report| Some(report.date?.day_number())).collect();
    days.dedup();
    let ([first, .., last], true) = (&days[..], days.len() >= DATES_FOR_RHYTHM) else {
        return false;
    };
    // A burst of reports within days is one story, and no rhythm.
    let usual_gap = ((last - first) / (days.len() - 1) as f64).max(60.0);
    now - last > LAPSE_GAPS * usual_gap
}
