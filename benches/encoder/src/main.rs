//! Munin's encoder beside the same model in untuned candle, each on one thread.
//!
//! `cargo run --release --manifest-path benches/encoder/Cargo.toml -- MODEL_DIR [TEXT_FILE…]`
//!
//! Every paragraph of the text files is also embedded by both, to compare tokens and vectors.

#[allow(dead_code, reason = "the search uses the rest")]
#[path = "../../../src/search/meaning/encoder/mod.rs"]
mod encoder;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Error, Result, ensure};
use candle_core::{DType, Device, IndexOp, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::xlm_roberta::XLMRobertaModel;
use encoder::{Encoder, Instructions};
use tokenizers::{Tokenizer, TruncationParams};

const QUESTION: &str = "Wie bringen wir den neuen Code am Freitag live?";
const PROSE: &str = "A release starts with a tag on the main branch. Die Pipeline baut daraus ein \
    Abbild, prüft es und rollt es schrittweise auf drei Knoten aus.";
const ROUNDS: usize = 15;

struct Baseline {
    tokenizer: Tokenizer,
    model: XLMRobertaModel,
}

impl Baseline {
    fn load(folder: &Path) -> Result<Self> {
        let config = serde_json::from_slice(&std::fs::read(folder.join("config.json"))?)?;
        let weights = std::fs::read(folder.join("model.safetensors"))?;
        let weights = VarBuilder::from_buffered_safetensors(weights, DType::F32, &Device::Cpu)?;
        let mut tokenizer =
            Tokenizer::from_file(folder.join("tokenizer.json")).map_err(Error::msg)?;
        tokenizer.with_truncation(Some(TruncationParams::default())).map_err(Error::msg)?;
        Ok(Self { tokenizer, model: XLMRobertaModel::new(&config, weights)? })
    }

    fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode(text, true).map_err(Error::msg)?.get_ids().to_vec())
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let ids = Tensor::new(self.tokens(text)?, &Device::Cpu)?.unsqueeze(0)?;
        let states =
            self.model.forward(&ids, &ids.ones_like()?, &ids.zeros_like()?, None, None, None)?;
        Ok(states.i((0, 0))?.to_vec1()?)
    }
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

fn timed(
    embed: impl FnOnce() -> Result<Vec<f32>>,
    milliseconds: &mut Vec<f64>,
) -> Result<Vec<f32>> {
    let start = Instant::now();
    let vector = embed()?;
    milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
    Ok(vector)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn compare_speed(folder: &Path, baseline: &Baseline) -> Result<()> {
    println!("| Instructions | Tokens | candle, ms | Munin, ms | Speed-up | Cosine |");
    println!("|---|--:|--:|--:|--:|--:|");
    for instructions in Instructions::available() {
        let encoder = Encoder::load(folder, instructions)?;
        for text in
            [QUESTION.to_owned(), [PROSE; 3].join(" "), [PROSE; 7].join(" "), [PROSE; 20].join(" ")]
        {
            let (mut theirs, mut ours, mut agreement) = (Vec::new(), Vec::new(), 0.0);
            // Taking turns spreads any other load evenly.
            for _ in 0..ROUNDS {
                let expected = timed(|| baseline.embed(&text), &mut theirs)?;
                agreement = cosine(&expected, &timed(|| Ok(encoder.embed(&text)?), &mut ours)?);
            }
            let (theirs, ours) = (median(theirs), median(ours));
            let (name, tokens) = (instructions.name(), encoder.tokens(&text).len());
            println!(
                "| {name} | {tokens} | {theirs:.1} | {ours:.1} | {:.1}× | {agreement:.5} |",
                theirs / ours
            );
            ensure!(agreement >= 0.99, "the vectors differ");
        }
    }
    Ok(())
}

fn compare_vectors(encoder: &Encoder, baseline: &Baseline, file: &Path) -> Result<()> {
    let text =
        std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let (mut count, mut same_tokens, mut lowest) = (0, 0, 1_f32);
    for paragraph in text.split("\n\n").map(str::trim).filter(|paragraph| !paragraph.is_empty()) {
        count += 1;
        same_tokens += usize::from(baseline.tokens(paragraph)? == encoder.tokens(paragraph));
        lowest = lowest.min(cosine(&baseline.embed(paragraph)?, &encoder.embed(paragraph)?));
    }
    println!(
        "{}: {same_tokens} of {count} paragraphs have the same tokens, lowest cosine {lowest:.5}",
        file.display()
    );
    Ok(())
}

fn main() -> Result<()> {
    // SAFETY: no other thread runs yet.
    unsafe { std::env::set_var("RAYON_NUM_THREADS", "1") };
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let folder = arguments.next().context("usage: encoder-benchmark MODEL_DIR [TEXT_FILE…]")?;
    let encoder = Encoder::load(&folder, Instructions::best())?;
    let baseline = Baseline::load(&folder)?;
    compare_speed(&folder, &baseline)?;
    arguments.try_for_each(|file| compare_vectors(&encoder, &baseline, &file))
}
