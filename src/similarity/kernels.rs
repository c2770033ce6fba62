//! The inner loops, in the widest vector instructions that the processor has. All `unsafe` is here.
#![allow(unsafe_code)]

/// How many rows a panel interleaves.
pub(super) const LANES: usize = 16;
/// Bytes are stored with this added. No value is further from zero, so that two products add up
/// within 16 bits.
pub(super) const OFFSET: i8 = 90;

/// Four dimensions of each of a panel's rows.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Stripe(pub [[u8; 4]; LANES]);

/// Four dimensions of one row.
pub(super) type Quad = [i8; 4];

/// Runs float loops compiled for the processor at hand. The closure must be `#[inline(always)]`.
#[inline(always)]
pub(super) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// The dot products of some rows with each of a panel's, modulo 2¹⁶.
pub(super) fn dots<const N: usize>(rows: [&[Quad]; N], panel: &[Stripe]) -> [[i16; LANES]; N] {
    #[cfg(target_arch = "x86_64")]
    if let Some(dots) = x86::with_vnni(rows, panel).or_else(|| x86::with_avx2(rows, panel)) {
        return dots;
    }
    portable(rows, panel)
}

fn portable<const N: usize>(rows: [&[Quad]; N], panel: &[Stripe]) -> [[i16; LANES]; N] {
    rows.map(|row| {
        let mut sums = [[0i16; 4]; LANES];
        for (quad, stripe) in row.iter().zip(panel) {
            for (sums, bytes) in sums.iter_mut().zip(stripe.0) {
                let add =
                    |at: usize| sums[at].wrapping_add(i16::from(bytes[at]) * i16::from(quad[at]));
                *sums = std::array::from_fn(add);
            }
        }
        sums.map(|sums| sums.into_iter().fold(0, i16::wrapping_add))
    })
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{LANES, Quad, Stripe};

    type Dots<const N: usize> = [[i16; LANES]; N];

    pub fn with_vnni<const N: usize>(rows: [&[Quad]; N], panel: &[Stripe]) -> Option<Dots<N>> {
        let able = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
        // SAFETY: the processor has the features that the function is compiled for.
        able.then(|| unsafe { vnni(rows, panel) })
    }

    pub fn with_avx2<const N: usize>(rows: [&[Quad]; N], panel: &[Stripe]) -> Option<Dots<N>> {
        // SAFETY: as above.
        is_x86_feature_detected!("avx2").then(|| unsafe { avx2(rows, panel) })
    }

    #[target_feature(enable = "avx512f,avx512vnni")]
    fn vnni<const N: usize>(mut rows: [&[Quad]; N], panel: &[Stripe]) -> Dots<N> {
        rows.iter_mut().for_each(|row| *row = &row[..panel.len()]);
        let mut sums = [_mm512_setzero_si512(); N];
        for (at, stripe) in panel.iter().enumerate() {
            for (sum, row) in sums.iter_mut().zip(&rows) {
                *sum = _mm512_dpbusd_epi32(*sum, cast(stripe.0), _mm512_set1_epi32(cast(row[at])));
            }
        }
        let mut dots = [[0; LANES]; N];
        for (dots, sum) in dots.iter_mut().zip(sums) {
            *dots = cast(_mm512_cvtepi32_epi16(sum));
        }
        dots
    }

    /// Sums that may wrap need no widening, which would take as long again as the products.
    #[target_feature(enable = "avx2")]
    fn avx2<const N: usize>(mut rows: [&[Quad]; N], panel: &[Stripe]) -> Dots<N> {
        rows.iter_mut().for_each(|row| *row = &row[..panel.len()]);
        let mut sums = [[_mm256_setzero_si256(); 2]; N];
        for (at, stripe) in panel.iter().enumerate() {
            let [low, high]: [__m256i; 2] = cast(stripe.0);
            for (sums, row) in sums.iter_mut().zip(&rows) {
                let quad = _mm256_set1_epi32(cast(row[at]));
                sums[0] = _mm256_add_epi16(sums[0], _mm256_maddubs_epi16(low, quad));
                sums[1] = _mm256_add_epi16(sums[1], _mm256_maddubs_epi16(high, quad));
            }
        }
        let mut dots = [[0; LANES]; N];
        for (dots, [low, high]) in dots.iter_mut().zip(sums) {
            *dots = cast(_mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_hadd_epi16(low, high)));
        }
        dots
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn every_kernel_that_can_run_here_gives_the_plain_sums() {
        let mut random = StdRng::seed_from_u64(1);
        for (quads, extreme) in [(0, false), (1, false), (37, false), (300, false), (300, true)] {
            let mut value = || match extreme {
                true => [-OFFSET, OFFSET][usize::from(random.random_bool(0.9))],
                false => random.random_range(-OFFSET..=OFFSET),
            };
            let mut row = || (0..quads).map(|_| [(); 4].map(|()| value())).collect::<Vec<Quad>>();
            let (rows, lanes) = ([(); 6].map(|()| row()), [(); LANES].map(|()| row()));
            let stored = |quad: Quad| quad.map(|value| value.wrapping_add(OFFSET) as u8);
            let stripe = |at: usize| Stripe(lanes.each_ref().map(|lane| stored(lane[at])));
            let panel: Vec<Stripe> = (0..quads).map(stripe).collect();
            let plain = |row: &[Quad], lane: &[Quad]| {
                let pairs = row.as_flattened().iter().zip(lane.as_flattened());
                pairs.map(|(&a, &b)| i64::from(a) * (i64::from(b) + 90)).sum::<i64>() as i16
            };
            let rows = rows.each_ref().map(Vec::as_slice);
            let expected = rows.map(|row| lanes.each_ref().map(|lane| plain(row, lane)));
            assert_eq!(portable(rows, &panel), expected);
            assert_eq!(dots([rows[0]], &panel), [expected[0]]);
            #[cfg(target_arch = "x86_64")]
            for found in [x86::with_vnni(rows, &panel), x86::with_avx2(rows, &panel)] {
                assert_eq!(found.unwrap_or(expected), expected);
            }
        }
    }
}
