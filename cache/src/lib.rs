//! The disk cache for kernels that upsweep compiles.
//!
//! The cache affects only speed. An entry that is missing, truncated or altered is built again, and
//! a folder that cannot be written serves the entries that it has. Other files in the folder are
//! left alone.
#![forbid(unsafe_code)]

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// The bytes that a cache's entries may take before the oldest are removed.
pub const DEFAULT_CAPACITY: u64 = 512 << 20;

/// An entry's file is named by the hash of its key, in this many hexadecimal digits.
const HASH_DIGITS: usize = 64;
/// What follows the hash in the name of an entry.
const ENTRY_SUFFIX: &str = ".kernel";
/// What ends the name of an entry that is being written, or whose writer was killed.
const PARTIAL_SUFFIX: &str = ".upsweep-partial";

/// Compiled kernels in a folder that any number of processes may share.
#[derive(Clone, Debug)]
pub struct DiskCache {
    folder: Option<PathBuf>,
    capacity: u64,
}

impl DiskCache {
    /// The cache in `UPSWEEP_CACHE_DIR`, or else in `upsweep` under the user's cache folder.
    #[must_use]
    pub fn for_user() -> Self {
        let chosen = std::env::var_os("UPSWEEP_CACHE_DIR").filter(|folder| !folder.is_empty());
        let folder = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("upsweep")));
        Self { folder, capacity: DEFAULT_CAPACITY }
    }

    /// A cache in `folder` that keeps about `capacity` bytes.
    pub fn new(folder: impl Into<PathBuf>, capacity: u64) -> Self {
        Self { folder: Some(folder.into()), capacity }
    }

    /// Whether there is an entry for `key`. The entry is not read, so it may yet prove damaged.
    ///
    /// ```
    /// # let parent = tempfile::tempdir()?;
    /// let cache = upsweep_cache::DiskCache::new(parent.path().join("cache"), 1 << 20);
    /// assert!(!cache.contains(["source"]));
    /// cache.get_or_build(["source"], || std::io::Result::Ok(b"code".to_vec()))?;
    /// assert!(cache.contains(["source"]));
    /// # std::io::Result::Ok(())
    /// ```
    pub fn contains(&self, key: impl IntoIterator<Item: AsRef<[u8]>>) -> bool {
        self.usable_folder().is_some_and(|folder| entry_path(folder, &name_of(key)).is_file())
    }

    /// The bytes stored under `key`, or else those that `build` makes, which are then stored.
    ///
    /// The key must have everything that the bytes depend on: the source, the options, the
    /// compiler's version and the architecture.
    pub fn get_or_build<E>(
        &self,
        key: impl IntoIterator<Item: AsRef<[u8]>>,
        build: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let Some(folder) = self.usable_folder() else { return build() };
        let name = name_of(key);
        let path = entry_path(folder, &name);
        if let Some(bytes) = read_entry(&path, &name) {
            return Ok(bytes);
        }
        let bytes = build()?;
        // A full or read-only disk costs the next process a compile, and nothing else.
        let _ = write_entry(folder, &path, &name, &bytes).and_then(|()| self.evict(folder));
        Ok(bytes)
    }

    fn usable_folder(&self) -> Option<&Path> {
        self.folder.as_deref().filter(|folder| prepare(folder).is_ok())
    }

    /// Removes the oldest entries until the rest fit.
    fn evict(&self, folder: &Path) -> io::Result<()> {
        let mut files: Vec<_> = fs::read_dir(folder)?
            .filter_map(|file| {
                let file = file.ok()?;
                let name = file.file_name().into_string().ok()?;
                split_name(&name)?;
                let about = file.metadata().ok().filter(fs::Metadata::is_file)?;
                Some((about.modified().ok()?, about.len(), name))
            })
            .collect();
        files.sort();
        let mut kept = 0;
        for (_, bytes, name) in files.into_iter().rev() {
            kept += bytes;
            if kept > self.capacity && is_ours(folder, &name) {
                // Another process may have removed it first.
                let _ = fs::remove_file(folder.join(name));
            }
        }
        Ok(())
    }
}

fn entry_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}{ENTRY_SUFFIX}"))
}

/// The hash in a file name and what follows it, if the name is one that the cache gives.
fn split_name(name: &str) -> Option<(&str, &str)> {
    let (hash, rest) = name.split_at_checked(HASH_DIGITS)?;
    let is_hash = hash.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    (is_hash && (rest == ENTRY_SUFFIX || rest.ends_with(PARTIAL_SUFFIX))).then_some((hash, rest))
}

/// Whether the cache wrote this file. Other programs name files by a hash too, so an entry must
/// prove it with its checksum.
fn is_ours(folder: &Path, name: &str) -> bool {
    match split_name(name) {
        Some((hash, ENTRY_SUFFIX)) => read_entry(&folder.join(name), hash).is_some(),
        partial => partial.is_some(),
    }
}

/// Creates `folder` if it is missing. Entries are run as code, so a folder that others can write is
/// refused.
fn prepare(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    {
        // Only root's folder is trusted by other users, so only root's is opened to them.
        let mode = if rustix::process::geteuid().is_root() { 0o755 } else { 0o700 };
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, mode);
    }
    builder.recursive(true).create(folder)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let about = fs::metadata(folder)?;
        if others_can_write(about.mode(), about.uid(), rustix::process::geteuid().as_raw()) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
    }
    Ok(())
}

/// Whether another user can write the folder. Root does not count, so that a container image can be
/// built with a warm cache and run by any user.
#[cfg(unix)]
fn others_can_write(mode: u32, owner: u32, user: u32) -> bool {
    mode & 0o022 != 0 || (owner != user && owner != 0)
}

fn name_of(key: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in key {
        hash.update(part.as_ref().len().to_le_bytes());
        hash.update(part);
    }
    format!("{:x}", hash.finalize())
}

/// The checksum that an entry starts with. It covers the name too, so that one entry cannot pass
/// for another.
fn checksum(name: &str, bytes: &[u8]) -> [u8; 32] {
    Sha256::new().chain_update(name).chain_update(bytes).finalize().into()
}

fn read_entry(path: &Path, name: &str) -> Option<Vec<u8>> {
    let entry = fs::read(path).ok()?;
    let (stored, bytes) = entry.split_first_chunk()?;
    (*stored == checksum(name, bytes)).then(|| bytes.to_vec())
}

/// Writes under another name and then renames, so that no reader sees part of an entry.
fn write_entry(folder: &Path, path: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    let mut file = builder.prefix(name).suffix(PARTIAL_SUFFIX).tempfile_in(folder)?;
    // The folder's own mode decides who may read the cache.
    #[cfg(unix)]
    file.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
    file.write_all(&checksum(name, bytes))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::others_can_write;

    #[test]
    fn the_owner_of_a_folder_can_write_it_whatever_its_mode() {
        let trusted = |mode, owner| !others_can_write(mode, owner, 1000);
        assert!(trusted(0o700, 1000) && trusted(0o755, 1000) && trusted(0o755, 0));
        assert!(!trusted(0o555, 1001) && !trusted(0o775, 1000) && !trusted(0o1777, 0));
    }
}
