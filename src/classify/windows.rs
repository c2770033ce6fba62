//! Takaku's time-series features (§4.1.1 and §4.2.1): how the values of the most frequent
//! entities spread within sliding windows, and how they change from window to window.

use itertools::{EitherOrBoth, Itertools};
use serde::{Deserialize, Serialize};

use super::Point;
use crate::extract::EntityId;

/// The widths of the windows, in months.
pub const WIDTHS: [u32; 4] = [1, 3, 6, 12];
/// The paper's `n`.
pub const TOP_ENTITIES: usize = 5;

/// Past about 30 years of windows, the extremes are sought among an even sample of their pairs.
const MAX_COMPARISONS: usize = 130_000;

/// The greatest, least and mean value of a statistic. The first two are means over the entities
/// (equations 2, 3, 5 and 6); the mean is over all their windows (4 and 7).
pub type Spread = Option<[f32; 3]>;

/// The features for one width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Windows {
    /// The cosine between the values of two windows. Nothing if no entity has two.
    pub cosine: Spread,
    /// The second value's count over the first's.
    pub runner_up: Spread,
    /// The number of distinct values.
    pub distinct: Spread,
}

/// The values' counts in so many consecutive windows that are alike.
struct Window {
    counts: Vec<(EntityId, f64)>,
    length: f64,
    repeats: f64,
}

#[derive(Default)]
struct Summary {
    entities: f64,
    greatest: f64,
    least: f64,
    sum: f64,
    weight: f64,
}

impl Summary {
    fn add(&mut self, [greatest, least]: [f64; 2], sum: f64, weight: f64) {
        if weight > 0.0 {
            self.entities += 1.0;
            self.greatest += greatest;
            self.least += least;
            self.sum += sum;
            self.weight += weight;
        }
    }

    fn add_each(&mut self, windows: &[Window], statistic: impl Fn(&Window) -> f64) {
        let (mut extremes, mut sum, mut weight) = ([f64::MIN, f64::MAX], 0.0, 0.0);
        for window in windows {
            let value = statistic(window);
            extremes = [extremes[0].max(value), extremes[1].min(value)];
            (sum, weight) = (sum + value * window.repeats, weight + window.repeats);
        }
        self.add(extremes, sum, weight);
    }

    fn spread(&self) -> Spread {
        let means =
            [self.greatest / self.entities, self.least / self.entities, self.sum / self.weight];
        (self.entities > 0.0).then(|| means.map(|mean| mean as f32))
    }
}

impl Windows {
    /// Measures the timelines of some entities, each in the order of its values.
    pub fn measure(timelines: &[&[Point]], width: u32) -> Self {
        let [mut cosine, mut runner_up, mut distinct] = <[Summary; 3]>::default();
        for timeline in timelines {
            let windows = slide(timeline, width);
            add_cosines(&windows, &mut cosine);
            distinct.add_each(&windows, |window| window.counts.len() as f64);
            runner_up.add_each(&windows, |window| {
                let counts = window.counts.iter().map(|&(_, count)| count);
                let [first, second] =
                    counts.fold([0.0f64; 2], |[a, b], c| [a.max(c), b.max(a.min(c))]);
                second / first
            });
        }
        Self { cosine: cosine.spread(), runner_up: runner_up.spread(), distinct: distinct.spread() }
    }
}

/// The windows that hold a mention, moving a month at a time.
fn slide(timeline: &[Point], width: u32) -> Vec<Window> {
    let mut dated: Vec<_> =
        timeline.iter().filter_map(|p| Some((p.date?.month_number(), p.value, p.count))).collect();
    dated.sort_unstable();
    // A window is named by its last month, and changes only where a month enters or leaves.
    let changes = dated
        .iter()
        .map(|&(month, ..)| month)
        .merge(dated.iter().map(|&(month, ..)| month + width));
    let window = |(last, next): (u32, u32)| {
        let within = dated.partition_point(|&(month, ..)| month + width <= last)
            ..dated.partition_point(|&(month, ..)| month <= last);
        let counts = summed(dated[within].iter().map(|&(_, value, count)| (value, count as f64)));
        let length = counts.iter().map(|(_, count)| count * count).sum::<f64>().sqrt();
        (length > 0.0).then(|| Window { counts, length, repeats: f64::from(next - last) })
    };
    changes.dedup().tuple_windows().filter_map(window).collect()
}

fn summed(counts: impl Iterator<Item = (EntityId, f64)>) -> Vec<(EntityId, f64)> {
    let sorted = counts.sorted_by_key(|&(value, _)| value);
    sorted.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) }).collect()
}

fn add_cosines(windows: &[Window], summary: &mut Summary) {
    // The cosines of all pairs add up to half of (|sum of unit vectors|² - their number).
    let units = windows
        .iter()
        .flat_map(|w| w.counts.iter().map(|&(value, c)| (value, c * w.repeats / w.length)));
    let square: f64 = summed(units).iter().map(|(_, sum)| sum * sum).sum();
    let count: f64 = windows.iter().map(|window| window.repeats).sum();
    let repeated = windows.iter().any(|window| window.repeats > 1.0);
    let [mut greatest, mut least] = [if repeated { 1.0f64 } else { 0.0 }, 1.0f64];
    // The search ends once both extremes are at their bounds; distant windows are tried first.
    'search: for (at, first) in windows.iter().enumerate() {
        let later = &windows[at + 1..];
        let stride = (windows.len() * later.len()).div_ceil(MAX_COMPARISONS).max(1);
        for second in later.iter().rev().step_by(stride).chain(later.first()) {
            let shared = first.counts.iter().merge_join_by(&second.counts, |a, b| a.0.cmp(&b.0));
            let dot: f64 = shared.filter_map(EitherOrBoth::both).map(|(a, b)| a.1 * b.1).sum();
            let cosine = dot / (first.length * second.length);
            (greatest, least) = (greatest.max(cosine), least.min(cosine));
            if least == 0.0 && greatest > 0.999_999 {
                break 'search;
            }
        }
    }
    summary.add([greatest, least], (square - count).max(0.0) / 2.0, count * (count - 1.0) / 2.0);
}
