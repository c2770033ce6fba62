//! Vectors as bytes, in which all pairs are compared many times faster than in floats.

use std::ops::Range;
use std::sync::atomic::{AtomicI16, Ordering};

use itertools::Itertools;
use parking_lot::Mutex;
use rayon::prelude::*;
use wide::i16x16;

use super::kernels::{LANES, OFFSET, Quad, Stripe, dots, vectorised};
use super::matrix::Dense;
use super::mirrored::Mirrored;
use super::search::Candidate;
use super::{BuildError, Watcher};

/// The length of a unit vector. Its square, with the rounding, stays within 16 bits.
const SCALE: f32 = 176.0;
/// The standard deviation of a cosine's error, at any number of dimensions: √(2/12) / `SCALE`.
pub(super) const NOISE: f32 = 0.0023;
/// How many dimensions are mixed, so that no single one is too large for a byte.
const MIXED: usize = 64;
/// The rows whose sums fill the registers, and those that stay in the cache during one sweep.
const GROUP: usize = 6;
const BLOCK: usize = 96;

#[derive(Debug)]
pub(super) struct Quantised {
    height: usize,
    halves: [Half; 2],
}

/// Panels of [`LANES`] rows each.
#[derive(Debug)]
struct Half {
    quads: usize,
    stripes: Vec<Stripe>,
}

/// One row's halves, each with what the offset of the stored bytes adds to its products.
struct Query([(Vec<Quad>, i16); 2]);

impl Half {
    fn new(vectors: &Dense) -> Self {
        let width = if vectors.width() == 0 { 0 } else { vectors.width().max(MIXED) };
        let quads = width.div_ceil(4);
        let zero = Stripe([[OFFSET as u8; 4]; LANES]);
        let mut stripes = vec![zero; vectors.height().div_ceil(LANES) * quads];
        let signs = (0..4 * quads as u64).map(|at| {
            if xxhash_rust::xxh3::xxh3_64(&at.to_le_bytes()).is_multiple_of(2) {
                SCALE
            } else {
                -SCALE
            }
        });
        let signs = signs.collect_vec();
        stripes.par_chunks_mut(quads.max(1)).enumerate().for_each(|(panel, stripes)| {
            let mut values = vec![0.0; 4 * quads];
            for (lane, row) in (panel * LANES..vectors.height()).take(LANES).enumerate() {
                let bytes = vectorised(
                    #[inline(always)]
                    || to_bytes(vectors.row(row), &signs, &mut values),
                );
                stripes
                    .iter_mut()
                    .zip(bytes.as_chunks().0)
                    .for_each(|(stripe, &quad)| stripe.0[lane] = quad);
            }
        });
        Self { quads, stripes }
    }

    fn panel(&self, panel: usize) -> &[Stripe] {
        &self.stripes[panel * self.quads..][..self.quads]
    }

    fn query(&self, row: usize) -> (Vec<Quad>, i16) {
        let signed =
            |stripe: &Stripe| stripe.0[row % LANES].map(|byte| (byte as i8).wrapping_sub(OFFSET));
        let quads = self.panel(row / LANES).iter().map(signed).collect_vec();
        let sum: i32 = quads.as_flattened().iter().map(|&value| i32::from(value)).sum();
        (quads, (sum * i32::from(OFFSET)) as i16)
    }
}

/// Scales, rotates and rounds a row. The rotation is random signs, and then Hadamard's.
#[inline(always)]
fn to_bytes(row: &[f32], signs: &[f32], values: &mut [f32]) -> Vec<u8> {
    values.fill(0.0);
    values
        .iter_mut()
        .zip(row.iter().zip(signs))
        .for_each(|(out, (value, sign))| *out = value * sign);
    let last = values.len() - MIXED;
    for start in (0..last).step_by(MIXED).chain([last]) {
        let Some(block) = values[start..].first_chunk_mut::<MIXED>() else { continue };
        for _ in 0..MIXED.ilog2() {
            let old = *block;
            for at in 0..MIXED / 2 {
                block[at] = (old[2 * at] + old[2 * at + 1]) * std::f32::consts::FRAC_1_SQRT_2;
                block[MIXED / 2 + at] =
                    (old[2 * at] - old[2 * at + 1]) * std::f32::consts::FRAC_1_SQRT_2;
            }
        }
    }
    // Adding 2²³ leaves the rounded number in a float's low bits, with no conversion to saturate.
    let (limit, shift) = (f32::from(OFFSET), f32::from(OFFSET) + 8_388_608.0);
    let mut bytes = vec![0; values.len()];
    bytes
        .iter_mut()
        .zip(values)
        .for_each(|(byte, value)| *byte = (value.clamp(-limit, limit) + shift).to_bits() as u8);
    bytes
}

impl Quantised {
    /// The rows must be no longer than one.
    pub fn new(vectors: &Mirrored) -> Self {
        Self { height: vectors.height(), halves: vectors.halves.each_ref().map(Half::new) }
    }

    /// The nearest of one row, in no order.
    pub fn nearest(&self, row: usize, limit: usize) -> Vec<Candidate> {
        let (query, mut best) = (self.query(row), Shortlist::default());
        let mut least = LEAST;
        for panel in 0..self.height.div_ceil(LANES) {
            let [tile] = self.tile([&query], panel);
            for (other, found) in
                tile.reaching(i16x16::splat(least), panel).filter(|&(other, _)| other != row)
            {
                least = best.offer(found.of(other), limit).unwrap_or(least);
            }
        }
        best.finish(limit)
    }

    /// Gives each row's nearest to `finish`. Every two rows are compared once, for both.
    pub fn nearest_of_all<T: Send>(
        &self,
        limit: usize,
        watcher: &dyn Watcher,
        finish: impl Fn(usize, Vec<Candidate>) -> T + Sync,
    ) -> Result<Vec<T>, BuildError> {
        let least =
            (0..self.height.next_multiple_of(LANES)).map(|_| AtomicI16::new(LEAST)).collect();
        let lists = (0..self.height).map(|_| Mutex::default()).collect();
        let all = Shortlists { limit, least, lists };
        (0..self.height).step_by(BLOCK).par_bridge().try_for_each(|start| {
            watcher.check()?;
            let rows = start..self.height.min(start + BLOCK);
            watcher.advance((2 * rows.len() * rows.end) as f64 / (self.height as f64).powi(2));
            self.sweep(rows, &all);
            Ok(())
        })?;
        let lists = all.lists.into_par_iter().enumerate();
        lists
            .map(|(row, list)| {
                watcher.check().map(|()| finish(row, list.into_inner().finish(limit)))
            })
            .collect()
    }

    /// Compares some rows with all the rows before them.
    fn sweep(&self, rows: Range<usize>, all: &Shortlists) {
        let queries = rows.clone().map(|row| self.query(row)).collect_vec();
        let least = |row: usize| all.least[row].load(Ordering::Relaxed);
        for panel in 0..rows.end.div_ceil(LANES) {
            let of_others =
                i16x16::from_array(std::array::from_fn(|lane| least(panel * LANES + lane)));
            for (first, group) in rows.clone().step_by(GROUP).zip(queries.chunks(GROUP)) {
                let tiles = self.tile::<GROUP>(
                    std::array::from_fn(|at| &group[at.min(group.len() - 1)]),
                    panel,
                );
                for (row, tile) in (first..).zip(&tiles[..group.len()]) {
                    let lower = of_others.min(i16x16::splat(least(row)));
                    for (other, found) in
                        tile.reaching(lower, panel).filter(|&(other, _)| other < row)
                    {
                        all.offer(row, other, found);
                        all.offer(other, row, found);
                    }
                }
            }
        }
    }

    fn query(&self, row: usize) -> Query {
        Query(self.halves.each_ref().map(|half| half.query(row)))
    }

    #[inline]
    fn tile<const N: usize>(&self, queries: [&Query; N], panel: usize) -> [Tile; N] {
        let sums = [0, 1].map(|half| {
            dots(queries.map(|query| &query.0[half].0[..]), self.halves[half].panel(panel))
        });
        std::array::from_fn(|at| {
            let [s, a] = [0, 1].map(|half| {
                i16x16::from_array(sums[half][at]) - i16x16::splat(queries[at].0[half].1)
            });
            Tile { best: s.saturating_add(a.abs()), antisymmetric: a }
        })
    }
}

/// The lowest product that shows any likeness.
const LEAST: i16 = 1;

/// One row's products with a panel's: in the better direction, and of the antisymmetric halves.
struct Tile {
    best: i16x16,
    antisymmetric: i16x16,
}

#[derive(Clone, Copy)]
struct Products(i16, i16);

impl Tile {
    #[inline]
    fn reaching(&self, least: i16x16, panel: usize) -> impl Iterator<Item = (usize, Products)> {
        let mut lanes = !least.simd_gt(self.best).to_bitmask() as u16;
        std::iter::from_fn(move || {
            let lane = std::num::NonZero::new(lanes)?.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let products =
                Products(self.best.as_array()[lane], self.antisymmetric.as_array()[lane]);
            Some((panel * LANES + lane, products))
        })
    }
}

impl Products {
    /// A number that is the lower the better the row is, and that breaks ties by the row.
    fn of(self, row: usize) -> u64 {
        u64::from(!self.0 as u16) << 48 | (row as u64) << 16 | u64::from(self.1 as u16)
    }
}

/// The best rows so far, from [`Products::of`].
#[derive(Default)]
struct Shortlist(Vec<u64>);

impl Shortlist {
    /// Tells the product that is needed from now on, if that has risen.
    fn offer(&mut self, found: u64, limit: usize) -> Option<i16> {
        let room = limit + limit / 2 + 8;
        self.0.reserve_exact(room - self.0.len());
        self.0.push(found);
        (self.0.len() == room).then(|| {
            let first_dropped = *self.0.select_nth_unstable(limit).1;
            self.0.truncate(limit);
            !(first_dropped >> 48) as i16
        })
    }

    fn finish(mut self, limit: usize) -> Vec<Candidate> {
        if self.0.len() > limit {
            self.0.select_nth_unstable(limit);
        }
        let candidate = |&found: &u64| {
            let [best, a] =
                [!(found >> 48), found].map(|bits| f32::from(bits as i16) / (SCALE * SCALE));
            let s = best - a.abs();
            Candidate { row: (found >> 16) as u32, cosines: [s + a, s - a] }
        };
        self.0.iter().take(limit).map(candidate).collect()
    }
}

/// Every row's shortlist. Their content does not depend on the order of the offers.
struct Shortlists {
    limit: usize,
    least: Vec<AtomicI16>,
    lists: Vec<Mutex<Shortlist>>,
}

impl Shortlists {
    fn offer(&self, row: usize, other: usize, found: Products) {
        if found.0 >= self.least[row].load(Ordering::Relaxed)
            && let Some(least) = self.lists[row].lock().offer(found.of(other), self.limit)
        {
            self.least[row].store(least, Ordering::Relaxed);
        }
    }
}
