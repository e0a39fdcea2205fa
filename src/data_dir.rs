//! The data folder and what lies in it.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

/// Held by the one server of a data folder. The system releases it when the process ends.
#[derive(Debug)]
pub struct ServerLock {
    _file: File,
}

impl DataDir {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("munin.db")
    }

    pub fn index(&self) -> PathBuf {
        self.0.join("index")
    }

    /// Makes the folder and an empty database, where they are missing.
    pub fn create(&self) -> Result<()> {
        // Closing a second handle on an open database would drop SQLite's locks.
        let create = || {
            create_private_dir(&self.0)?;
            if self.database().exists() {
                Ok(())
            } else {
                open_private_file(&self.database()).map(drop)
            }
        };
        create().map_err(|cause| self.unusable(format_args!("cannot be created: {cause}")))
    }

    pub fn require(&self) -> Result<()> {
        match self.database().try_exists() {
            Ok(true) => Ok(()),
            Ok(false) => Err(self.unusable("holds no munin.db (`munin project create` makes one)")),
            Err(cause) => Err(self.unusable(format_args!("cannot be read: {cause}"))),
        }
    }

    /// `None` while a server runs on this folder.
    pub fn try_lock(&self) -> Result<Option<ServerLock>> {
        let file = open_private_file(&self.0.join("server.lock"))
            .map_err(|cause| self.unusable(format_args!("cannot be written: {cause}")))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(ServerLock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause.into()),
        }
    }

    fn unusable(&self, why: impl std::fmt::Display) -> Error {
        let path = self.0.display();
        Error::misuse(
            "--data",
            format!(
                "names the folder {path}, which {why}. Name another with --data or MUNIN_DATA."
            ),
        )
    }
}

/// Creates a folder and its parents, for their owner alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file for writing without emptying it; a new one is for its owner alone.
pub fn open_private_file(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}
