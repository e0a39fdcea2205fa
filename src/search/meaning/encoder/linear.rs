//! A layer's weights and bias, in the form that the processor multiplies fastest.

use super::Error;
use super::matrix::{Packed, Rows};
#[cfg(target_arch = "x86_64")]
use super::paired::Paired;
use super::simd::{Instructions, Simd};
use super::tensors::Tensors;

pub struct Linear {
    inputs: usize,
    weight: Weight,
    bias: Vec<f32>,
}

enum Weight {
    Packed(Packed),
    #[cfg(target_arch = "x86_64")]
    Paired(Paired),
}

impl Linear {
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub fn load(
        tensors: &Tensors,
        name: &str,
        inputs: usize,
        outputs: usize,
        instructions: Instructions,
    ) -> Result<Self, Error> {
        let values = tensors.whole(&format!("{name}.weight"), &[outputs, inputs])?;
        let bias = tensors.whole(&format!("{name}.bias"), &[outputs])?;
        let value = |input, output| values[output * inputs + input];
        #[cfg(target_arch = "x86_64")]
        if let Some(paired) = Paired::new(instructions, inputs, outputs, value) {
            return Ok(Self { inputs, weight: Weight::Paired(paired), bias });
        }
        let mut packed = Packed::default();
        packed.fill(inputs, outputs, value);
        Ok(Self { inputs, weight: Weight::Packed(packed), bias })
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &[f32], output: &mut Vec<f32>) {
        let rows = Rows { values: input, count: input.len() / self.inputs, stride: self.inputs };
        output.resize(rows.count * self.bias.len(), 0.0);
        match &self.weight {
            Weight::Packed(weight) => weight.multiply(simd, rows, output, self.bias.len()),
            #[cfg(target_arch = "x86_64")]
            Weight::Paired(weight) => weight.multiply(input, output),
        }
        for row in output.chunks_exact_mut(self.bias.len()) {
            for (value, bias) in row.iter_mut().zip(&self.bias) {
                *value += bias;
            }
        }
    }
}
