//! Where a vendor's libraries are sought.

use std::ffi::OsString;
use std::path::PathBuf;

/// The folders to try, best first: each of `within`, under each root of an installation. The first
/// is empty, which leaves the search to the system.
pub(crate) fn library_folders(
    roots: impl Iterator<Item = OsString>,
    within: &[&str],
) -> Vec<PathBuf> {
    // A relative root would load code from wherever the program happens to be started.
    let roots = roots.map(PathBuf::from).filter(|root| root.is_absolute());
    let folders = roots.flat_map(|root| {
        within.iter().map(move |folder| root.join(PathBuf::from_iter(folder.split('/'))))
    });
    [PathBuf::new()].into_iter().chain(folders).collect()
}
