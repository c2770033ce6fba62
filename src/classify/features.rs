//! Turns a profile into the named features of a linear model.

use compact_str::format_compact;

use super::linear::{BIAS, Features};
use super::windows::WIDTHS;
use super::{Profile, Series};
use crate::count::Side;
use crate::extract::Cues;

const SLOT_CUES: [(&str, [Cues; 2]); 2] = [
    ("coordinated", [Cues::X_COORDINATED, Cues::Y_COORDINATED]),
    ("plural", [Cues::X_PLURAL, Cues::Y_PLURAL]),
];

/// The features of a pattern when the entity in one slot is fixed and the other is asked about.
pub fn of(profile: &Profile, fixed: Side) -> Features {
    let mut features = vec![(BIAS.into(), 1.0)];
    let slots = [("fixed", fixed as usize), ("asked", 1 - fixed as usize)];
    let counts = &profile.counts;
    // Takaku's thresholds are counts, which every frequent pattern passes; rates are not.
    let rate = |count: u64| (count as f32 / (counts.count as f32 + 1.0)).sqrt();
    for (name, cue) in Cues::all().iter_names().filter(|(name, _)| !name.starts_with(['X', 'Y'])) {
        features.push((
            format_compact!("cue {}", name.to_ascii_lowercase()),
            rate(counts.with_cue(cue)),
        ));
    }
    for (slot, at) in slots {
        for (name, cues) in SLOT_CUES {
            features.push((format_compact!("cue {slot} {name}"), rate(counts.with_cue(cues[at]))));
        }
        for (types, count) in counts.types() {
            features.push((
                format_compact!("type {slot} {:?}", types[at]),
                count as f32 / counts.count as f32,
            ));
        }
        add_agreement(&profile.series[at], slot, &mut features);
    }
    add_windows(&profile.series[fixed as usize], &mut features);
    features.retain(|&(_, value)| value != 0.0);
    features
}

/// Each is zero where there is no evidence.
fn add_agreement(series: &Series, slot: &str, features: &mut Features) {
    let overall = series.agreement.shrunk(0.5, 2.0);
    features.push((format_compact!("agreement {slot}"), 4.0 * (overall - 0.5)));
    for (gap, share) in ["near", "between", "far"].iter().zip(series.agreement_by_gap) {
        features.push((
            format_compact!("agreement {slot} {gap}"),
            4.0 * (share.shrunk(overall, 2.0) - overall),
        ));
    }
    features
        .push((format_compact!("returns {slot}"), 4.0 * (series.returns.shrunk(0.15, 2.0) - 0.15)));
}

fn add_windows(series: &Series, features: &mut Features) {
    for (width, windows) in WIDTHS.iter().zip(&series.windows) {
        let distinct = windows.distinct.map(|spread| spread.map(f32::ln));
        for (name, spread) in
            [("cosine", windows.cosine), ("runner-up", windows.runner_up), ("distinct", distinct)]
        {
            for (statistic, value) in
                ["max", "min", "mean"].iter().zip(spread.into_iter().flatten())
            {
                features.push((format_compact!("{name} {statistic} {width}"), value / 2.0));
            }
        }
    }
}
