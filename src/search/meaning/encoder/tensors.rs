//! Reads bf16 tensors from a safetensors file, whole or row by row.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Error;

const MAX_HEADER_BYTES: u64 = 1 << 20;

/// Defaults let the header's `__metadata__` pass as a tensor that nobody asks for.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Description {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

pub struct Tensors {
    path: PathBuf,
    file: File,
    descriptions: HashMap<String, Description>,
    data_start: u64,
}

impl Tensors {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let unreadable = |cause| Error::unreadable(path, cause);
        let mut file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        let mut length = [0; 8];
        file.read_exact(&mut length).map_err(unreadable)?;
        let length = u64::from_le_bytes(length);
        if length > MAX_HEADER_BYTES {
            return Err(Error::unusable(path, "it is not a safetensors file"));
        }
        let mut header = vec![0; length as usize];
        file.read_exact(&mut header).map_err(unreadable)?;
        let descriptions: HashMap<String, Description> =
            serde_json::from_slice(&header).map_err(|error| Error::unusable(path, error))?;
        let data_start = 8 + length;
        if descriptions
            .values()
            .any(|tensor| tensor.data_offsets[1] > size.saturating_sub(data_start))
        {
            return Err(Error::unusable(path, "it is cut short"));
        }
        Ok(Self { path: path.to_owned(), file, descriptions, data_start })
    }

    /// Where in the file the tensor starts, if it has this shape.
    pub fn locate(&self, name: &str, shape: &[usize]) -> Result<u64, Error> {
        let bytes = shape.iter().try_fold(2_u64, |bytes, &size| bytes.checked_mul(size as u64));
        match self.descriptions.get(name) {
            Some(Description { dtype, shape: found, data_offsets: [start, end] })
                if dtype == "BF16"
                    && found == shape
                    && end.checked_sub(*start).is_some_and(|n| Some(n) == bytes) =>
            {
                Ok(self.data_start + start)
            }
            _ => Err(Error::unusable(
                &self.path,
                format!("it has no bf16 tensor {name} of shape {shape:?}"),
            )),
        }
    }

    pub fn whole(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
        let start = self.locate(name, shape)?;
        let mut values = vec![0.0; shape.iter().product()];
        self.read(start, &mut values)?;
        Ok(values)
    }

    pub fn read(&self, offset: u64, values: &mut [f32]) -> Result<(), Error> {
        let mut bytes = vec![0; values.len() * 2];
        read_at(&self.file, &mut bytes, offset)
            .map_err(|cause| Error::unreadable(&self.path, cause))?;
        for (value, pair) in values.iter_mut().zip(bytes.as_chunks().0) {
            *value = f32::from_bits(u32::from(u16::from_le_bytes(*pair)) << 16);
        }
        Ok(())
    }
}

/// Needs no lock, which a thread of low priority could hold while a search waits.
#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    let read = std::os::windows::fs::FileExt::seek_read(file, bytes, offset)?;
    if read == bytes.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
