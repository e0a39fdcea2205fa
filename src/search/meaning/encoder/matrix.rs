//! Matrix multiplication, which is nine tenths of the work.
//!
//! The right-hand matrix is packed once, as bf16, in the order in which the kernel reads it. A short
//! question is bound by reading the weights from memory, so half the bytes are twice the speed.

use super::simd::{PANEL, PANEL_WORDS, PanelRow, Simd};

/// Input rows that stay in the second-level cache while all panels pass by.
pub const ROW_BLOCK: usize = 96;

/// A right-hand matrix, cut into panels of [`PANEL`] columns and padded with zeros.
#[derive(Default)]
pub struct Packed {
    depth: usize,
    panels: Vec<PanelRow>,
}

impl Packed {
    /// Becomes the `depth` × `columns` matrix whose values are `value(row, column)`.
    #[inline(always)]
    pub fn fill(&mut self, depth: usize, columns: usize, value: impl Fn(usize, usize) -> f32) {
        self.depth = depth;
        self.panels.clear();
        for first in (0..columns).step_by(PANEL) {
            for row in 0..depth {
                let half = |column| if column < columns { to_bf16(value(row, column)) } else { 0 };
                let mut words = PanelRow::default();
                for (i, word) in words.0.iter_mut().enumerate() {
                    *word = half(first + i) | half(first + i + PANEL_WORDS) << 16;
                }
                self.panels.push(words);
            }
        }
    }

    /// Writes `input × self` to the start of each row of `output`, padding included.
    #[inline(always)]
    pub fn multiply<S: Simd>(
        &self,
        simd: S,
        input: Rows<'_>,
        output: &mut [f32],
        output_stride: usize,
    ) {
        for block in (0..input.count).step_by(ROW_BLOCK) {
            let end = input.count.min(block + ROW_BLOCK);
            let tiles = (end - block).div_ceil(if S::MANY_REGISTERS { 8 } else { 6 });
            for (index, panel) in self.panels.chunks_exact(self.depth).enumerate() {
                let mut row = block;
                let ahead = &mut Ahead::behind(panel, tiles * PANEL_WORDS / S::LANES);
                while row < end {
                    let rest = Rows {
                        values: &input.values[row * input.stride..],
                        count: end - row,
                        ..input
                    };
                    let target = &mut output[row * output_stride + index * PANEL..];
                    // The tallest tile whose sums fit in the registers.
                    row += match rest.count {
                        7.. if S::MANY_REGISTERS => {
                            tile::<S, 8>(simd, rest, panel, ahead, target, output_stride)
                        }
                        5.. => tile::<S, 6>(simd, rest, panel, ahead, target, output_stride),
                        _ => tile::<S, 4>(simd, rest, panel, ahead, target, output_stride),
                    };
                }
            }
        }
    }
}

/// A left-hand matrix: `count` rows that start `stride` values apart.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub values: &'a [f32],
    pub count: usize,
    pub stride: usize,
}

/// The next panel, which is fetched at an even pace while all tiles pass over this one.
pub struct Ahead {
    address: *const u8,
    /// Bytes for each row that a tile reads.
    step: usize,
}

impl Ahead {
    #[inline(always)]
    pub fn behind<Row>(panel: &[Row], passes: usize) -> Self {
        Self { address: panel.as_ptr_range().end.cast(), step: size_of::<Row>().div_ceil(passes) }
    }

    /// Asks for the `lines` cache lines that are due while this pass reads `row`.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub fn fetch(&self, row: usize, lines: usize) {
        #[cfg(target_arch = "x86_64")]
        for line in 0..lines {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            let address = self.address.wrapping_add(row * self.step + line * size_of::<PanelRow>());
            // SAFETY: every x86-64 has the instruction, and any address will do.
            unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
        }
    }

    #[inline(always)]
    pub fn pass(&mut self, rows: usize) {
        self.address = self.address.wrapping_add(rows * self.step);
    }
}

/// Multiplies up to `HEIGHT` rows with one panel and returns how many it did.
#[inline(always)]
fn tile<S: Simd, const HEIGHT: usize>(
    simd: S,
    input: Rows<'_>,
    panel: &[PanelRow],
    ahead: &mut Ahead,
    output: &mut [f32],
    output_stride: usize,
) -> usize {
    let height = input.count.min(HEIGHT);
    // Missing rows repeat the last one, which keeps the inner loop free of branches.
    let mut rows = [input.values; HEIGHT];
    for (i, row) in rows.iter_mut().enumerate() {
        *row = &input.values[i.min(height - 1) * input.stride..][..panel.len()];
    }
    for lane in (0..PANEL_WORDS).step_by(S::LANES) {
        let mut sums = [[simd.splat(0.0); 2]; HEIGHT];
        for (k, words) in panel.iter().enumerate() {
            ahead.fetch(k, 1);
            let [low, high] = simd.widen(&words.0[lane..]);
            for i in 0..HEIGHT {
                // SAFETY: every row was cut to the panel's length above.
                let factor = simd.splat(unsafe { *rows[i].get_unchecked(k) });
                sums[i] =
                    [simd.mul_add(factor, low, sums[i][0]), simd.mul_add(factor, high, sums[i][1])];
            }
        }
        ahead.pass(panel.len());
        for (i, [low, high]) in sums.into_iter().enumerate() {
            if i < height {
                let target = &mut output[i * output_stride + lane..];
                simd.store(low, target);
                simd.store(high, &mut target[PANEL_WORDS..]);
            }
        }
    }
    height
}

/// Rounds to the nearest bf16, returned in the low half.
#[inline(always)]
pub fn to_bf16(value: f32) -> u32 {
    value.to_bits().wrapping_add(0x8000) >> 16
}

#[cfg(test)]
mod tests {
    use super::super::simd::{Instructions, Job};
    use super::*;

    struct Multiply<'a>(&'a Packed, Rows<'a>, &'a mut [f32], usize);

    impl Job for Multiply<'_> {
        type Output = ();

        #[inline(always)]
        fn run<S: Simd>(self, simd: S) {
            self.0.multiply(simd, self.1, self.2, self.3);
        }
    }

    #[test]
    fn every_instruction_set_multiplies_every_shape_exactly() {
        // Small integers are exact in bf16, so no tolerance can hide a slip.
        let right = |row: usize, column: usize| ((row * 7 + column * 3) % 11) as f32 - 5.0;
        for instructions in Instructions::available() {
            for count in (1..=26).chain([ROW_BLOCK + 1]) {
                for (depth, columns) in [(1, 1), (5, 32), (33, 70_usize)] {
                    let stride = depth + 3;
                    let values: Vec<f32> =
                        (0..count * stride).map(|i| (i % 13) as f32 - 6.0).collect();
                    let mut packed = Packed::default();
                    packed.fill(depth, columns, right);
                    let width = columns.next_multiple_of(PANEL);
                    let mut output = vec![f32::NAN; count * width];
                    instructions.run(Multiply(
                        &packed,
                        Rows { values: &values, count, stride },
                        &mut output,
                        width,
                    ));
                    for row in 0..count {
                        for column in 0..columns {
                            let expected: f32 = (0..depth)
                                .map(|k| values[row * stride + k] * right(k, column))
                                .sum();
                            assert_eq!(
                                output[row * width + column],
                                expected,
                                "{instructions:?}, {count}×{depth}×{columns}"
                            );
                        }
                    }
                }
            }
        }
    }
}
