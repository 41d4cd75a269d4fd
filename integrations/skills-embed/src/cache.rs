//! Vectors on disk, each in a file that is named after its model and its text.

use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// A file ends with this much of its own digest, so that a damaged one is made again.
const CHECK_BYTES: usize = 8;

pub(crate) struct Cache(PathBuf);

pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    data_encoding::HEXLOWER.encode(&Sha256::digest(bytes)[..16])
}

impl Cache {
    pub fn new(folder: &Path, identity: &str) -> Self {
        Self(folder.join("vectors").join(digest(identity)))
    }

    pub fn get(&self, text: &str) -> Option<Vec<f32>> {
        let bytes = std::fs::read(self.0.join(digest(text))).ok()?;
        let (numbers, check) = bytes.split_last_chunk::<CHECK_BYTES>()?;
        Sha256::digest(numbers)
            .starts_with(check)
            .then(|| numbers.as_chunks().0.iter().map(|number| f32::from_le_bytes(*number)).collect())
    }

    pub fn put(&self, text: &str, vector: &[f32]) -> io::Result<()> {
        let numbers: Vec<_> = vector.iter().flat_map(|number| number.to_le_bytes()).collect();
        std::fs::create_dir_all(&self.0)?;
        std::fs::write(
            self.0.join(digest(text)),
            [&numbers, &Sha256::digest(&numbers)[..CHECK_BYTES]].concat(),
        )
    }
}
