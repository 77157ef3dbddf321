//! Finds ROCm's libraries.

use std::env;
use std::error::Error as _;

use libloading::Library;
use upsweep_spec::{Error, Result};

use crate::driver::folders::library_folders;

/// Loads the library called `stem`, for good, and gives it to `bind`. `majors` are the versions
/// that will do, best first. It is sought where the system looks for libraries, and then in an
/// installation of ROCm.
pub(super) fn load<T>(
    stem: &str,
    majors: &[u32],
    bind: impl Fn(&Library) -> Result<T, libloading::Error>,
) -> Result<T> {
    let named = ["ROCM_PATH", "HIP_PATH", "CONDA_PREFIX"].into_iter().filter_map(env::var_os);
    let folders = library_folders(named.chain(["/opt/rocm".into()]), &["lib", "lib64"]);
    let names = Vec::from_iter(majors.iter().map(|major| format!("{stem}.so.{major}")));

    let mut first_problem = None;
    for file in folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))) {
        // SAFETY: loading runs only the library's own set-up.
        let library = unsafe { Library::new(&file) };
        let exists = library.is_ok() || (file.is_absolute() && file.exists());
        match library.and_then(|library| bind(Box::leak(Box::new(library)))) {
            Ok(bound) => return Ok(bound),
            // The file is there, but it lacks a call or a library that it needs.
            Err(error) if exists => {
                let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
                first_problem.get_or_insert(format!("{} cannot be used: {cause}", file.display()));
            }
            Err(_) => {}
        }
    }
    let reason = first_problem.unwrap_or_else(|| {
        let names = names.join(" or ");
        format!(
            "{names} was not found: install ROCm 6 or 7 for Linux, or set ROCM_PATH to its folder"
        )
    });
    Err(Error::NoHip { reason })
}
