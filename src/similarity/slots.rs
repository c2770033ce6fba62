//! Describes each slot of a pattern by what fills it, and by the words that lead to it.
//!
//! Pairs of entities recur too seldom in a corpus of ordinary size. Fillers recur far more, and a
//! word with its link, such as the object of "acquire", pools the fillers of every pattern that
//! has it, however rare.

use compact_str::CompactString;
use foldhash::HashMap;
use rayon::prelude::*;

use super::matrix::{Dense, Sparse, add_scaled, normalise};
use super::mirrored::Mirrored;
use super::numbering::Numbering;
use super::pmi::smoothed_pmi;
use super::svd::truncated_svd;
use super::{BuildError, Input, Observed, Watcher};
use crate::extract::EntityType;

/// Rows are divided by this power of their length, so that the commonest words do not take all
/// the dimensions.
const LENGTH_POWER: f32 = 0.5;
/// Dimensions are divided by this power of their singular value.
const SPECTRUM_POWER: f64 = 0.2;

/// What stands in the slots of each pattern. Row `2p` is the X of pattern `p`, and `2p + 1` its Y.
pub(super) struct Fillers {
    /// Counts by filler, which is an entity's head word.
    single: Sparse,
    /// Counts by this slot's filler together with the other's, where the two recur.
    paired: Sparse,
}

impl Fillers {
    pub fn new(input: &Input) -> Self {
        let mut heads = Numbering::default();
        let mut recurrences = HashMap::<[u32; 2], u32>::default();
        let unordered = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
        let of_pattern = |pattern: &Observed| -> Vec<([u32; 2], f32)> {
            let known = pattern.pairs.iter().filter_map(|&((x, y), count)| {
                let fillers =
                    [input.heads.get(&x)?, input.heads.get(&y)?].map(|&head| heads.number(head));
                *recurrences.entry(unordered(fillers)).or_default() += 1;
                Some((fillers, count as f32))
            });
            known.collect()
        };
        let cells: Vec<_> = input.patterns.iter().map(of_pattern).collect();
        let mut pairs = Numbering::default();
        for &([x, y], _) in
            cells.iter().flatten().filter(|&&(fillers, _)| recurrences[&unordered(fillers)] > 1)
        {
            pairs.number((x, y));
            pairs.number((y, x));
        }
        let slots =
            || (0..2 * cells.len()).into_par_iter().map(|slot| (&cells[slot / 2], slot % 2));
        let single = slots().map(|(cells, side)| {
            cells.iter().map(|&(fillers, count)| (fillers[side], count)).collect()
        });
        let paired = slots().map(|(cells, side)| {
            let known = |&(fillers, count): &([u32; 2], f32)| {
                Some((pairs.get(&(fillers[side], fillers[1 - side]))?, count))
            };
            cells.iter().filter_map(known).collect()
        });
        Self {
            single: Sparse::from_rows(heads.count(), single),
            paired: Sparse::from_rows(pairs.count(), paired),
        }
    }

    /// Each kept pattern's fillers by PMI, at length one. Those of X are the even columns.
    pub fn weighted(&self, kept: usize) -> Sparse {
        let slots = self.single.par_rows().take(2 * kept).map(<[_]>::to_vec);
        let slots = smoothed_pmi(&Sparse::from_rows(self.single.width(), slots)).over_length(1.0);
        let joined = (0..kept).into_par_iter().map(|pattern| {
            let side = |side: usize| {
                slots
                    .row(2 * pattern + side)
                    .iter()
                    .map(move |&(column, value)| (2 * column + side as u32, value))
            };
            side(0).chain(side(1)).collect()
        });
        Sparse::from_rows(2 * slots.width(), joined).over_length(1.0)
    }

    /// The counts of both kinds, summed over the slots that each row of `groups` lists.
    fn pooled(&self, groups: &Sparse) -> Sparse {
        let offset = self.single.width() as u32;
        let cells = |&(slot, _): &(u32, f32)| {
            let paired = self
                .paired
                .row(slot as usize)
                .iter()
                .map(|&(column, count)| (offset + column, count));
            self.single.row(slot as usize).iter().copied().chain(paired)
        };
        groups.map_rows(self.single.width() + self.paired.width(), |slots| {
            slots.iter().flat_map(cells).collect()
        })
    }
}

/// Which word roles lead to each slot. Only the roles of kept patterns are columns.
fn roles_of_slots(input: &Input) -> Sparse {
    let of_pattern = |pattern: &Observed| {
        let roles = pattern.counts.pattern.roles();
        [0, 1].map(|side| {
            roles.iter().map(|role| (role.word.clone(), role.links[side].into())).collect()
        })
    };
    let named: Vec<Vec<(CompactString, CompactString)>> =
        input.patterns.par_iter().flat_map_iter(of_pattern).collect();
    let mut roles = Numbering::default();
    for role in named[..2 * input.kept].iter().flatten() {
        roles.number(role);
    }
    let numbered = named
        .par_iter()
        .map(|slot| slot.iter().filter_map(|role| Some((roles.get(&role)?, 1.0))).collect());
    Sparse::from_rows(roles.count(), numbered)
}

/// A vector for each slot: the sum of those of its word roles, the rarer weighing more.
pub(super) fn role_vectors(
    input: &Input,
    fillers: &Fillers,
    dimensions: usize,
    seed: u64,
    watcher: &dyn Watcher,
) -> Result<Mirrored, BuildError> {
    let roles_of_slots = roles_of_slots(input);
    let slots_of_roles = roles_of_slots.transposed();
    let weights = smoothed_pmi(&fillers.pooled(&slots_of_roles)).over_length(LENGTH_POWER);
    let svd = truncated_svd(&weights, dimensions, seed, watcher)?;
    let scales: Vec<f32> =
        svd.singular_values.iter().map(|value| value.powf(-SPECTRUM_POWER) as f32).collect();
    let mut vectors = svd.scores;
    vectors.par_rows_mut().zip(slots_of_roles.par_rows()).for_each(|(vector, slots)| {
        vector.iter_mut().zip(&scales).for_each(|(value, scale)| *value *= scale);
        let kept_slots = slots.partition_point(|&(slot, _)| (slot as usize) < 2 * input.kept);
        normalise(vector, (2.0 * input.kept as f32 / kept_slots as f32).ln_1p());
    });
    Ok(Mirrored::of_slots(&Dense::from_fn(2 * input.kept, vectors.width(), |slot, sum| {
        roles_of_slots
            .row(slot)
            .iter()
            .for_each(|&(role, _)| add_scaled(sum, 1.0, vectors.row(role as usize)));
        normalise(sum, 1.0);
    })))
}

/// A vector for each slot: the roots of its entity types' shares. Triples have none.
pub(super) fn type_vectors(input: &Input) -> Mirrored {
    Mirrored::of_slots(&Dense::from_fn(2 * input.kept, EntityType::ALL.len(), |slot, shares| {
        for (types, count) in input.patterns[slot / 2].counts.types() {
            shares[types[slot % 2] as usize] += count as f32;
        }
        shares[EntityType::Unknown as usize] = 0.0;
        shares.iter_mut().for_each(|share| *share = share.sqrt());
        normalise(shares, 1.0);
    }))
}
