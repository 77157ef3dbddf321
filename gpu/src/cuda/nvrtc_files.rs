//! What NVRTC's files are called on each operating system, and where they are installed.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::driver::folders::library_folders;

/// An operating system. It is a value instead of a `cfg`, so that both sets of rules are tested on
/// any machine.
#[derive(Clone, Copy, Debug)]
pub(super) enum System {
    Linux,
    Windows,
}

impl System {
    pub(super) const THIS: Self = if cfg!(windows) { Self::Windows } else { Self::Linux };

    /// The file of NVRTC itself.
    pub(super) fn library(self, major: u32) -> String {
        match self {
            Self::Linux => format!("libnvrtc.so.{major}"),
            Self::Windows => format!("nvrtc64_{major}0_0.dll"),
        }
    }

    /// The file of built-in headers that NVRTC loads when it first compiles.
    pub(super) fn builtins(self, (major, minor): (u32, u32)) -> String {
        match self {
            Self::Linux => format!("libnvrtc-builtins.so.{major}.{minor}"),
            Self::Windows => format!("nvrtc-builtins64_{major}{minor}.dll"),
        }
    }

    /// The folders to try, best first, given a way to read environment variables. The first is
    /// empty, which leaves the search to the system.
    pub(super) fn folders(self, variable: impl Fn(&str) -> Option<OsString>) -> Vec<PathBuf> {
        let (usual_root, within): (_, &[&str]) = match self {
            Self::Linux => (Some("/usr/local/cuda".into()), &["lib64", "lib"]),
            // CUDA 13 moved its DLLs to `bin\x64`, and conda puts a toolkit under `Library`.
            Self::Windows => (None, &["bin/x64", "bin", "Library/bin/x64", "Library/bin"]),
        };
        let named = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].into_iter().filter_map(variable);
        library_folders(named.chain(usual_root), within)
    }

    /// What to tell a user who has none of these major versions.
    pub(super) fn advice(self, majors: &[u32]) -> String {
        let names = Vec::from_iter(majors.iter().map(|&major| self.library(major))).join(" or ");
        let package =
            if majors.contains(&13) { "nvidia-cuda-nvrtc" } else { "nvidia-cuda-nvrtc-cu12" };
        let last_step = match self {
            Self::Linux => "put its lib folder on LD_LIBRARY_PATH",
            Self::Windows => "put the folder of its DLLs on PATH",
        };
        format!(
            "{names} was not found: install the CUDA toolkit, or conda's cuda-nvrtc, or \
             `pip install {package}` and {last_step}"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `folder` is searched within the root that `name` is set to.
    fn searches(system: System, name: &str, folder: &str) -> bool {
        let root = std::env::temp_dir();
        let folders = system.folders(|asked| (asked == name).then(|| root.clone().into()));
        folders.contains(&root.join(folder))
    }

    #[test]
    fn toolkits_and_conda_environments_are_searched() {
        assert!(searches(System::Linux, "CUDA_HOME", "lib64"));
        assert!(searches(System::Linux, "CONDA_PREFIX", "lib"));
        assert!(searches(System::Windows, "CUDA_PATH", "bin"));
        assert!(searches(System::Windows, "CUDA_PATH", "bin/x64"));
        assert!(searches(System::Windows, "CONDA_PREFIX", "Library/bin"));
    }

    #[test]
    fn a_relative_root_is_not_searched() {
        assert_eq!(System::Windows.folders(|_| Some("here".into())), [PathBuf::new()]);
    }

    #[test]
    fn names_and_advice_are_the_systems_own() {
        assert_eq!(System::Windows.builtins((13, 0)), "nvrtc-builtins64_130.dll");
        assert_eq!(System::Linux.builtins((12, 8)), "libnvrtc-builtins.so.12.8");
        let (windows, linux) = (System::Windows.advice(&[13, 12]), System::Linux.advice(&[12]));
        assert!(windows.starts_with("nvrtc64_130_0.dll or nvrtc64_120_0.dll was not found"));
        assert!(windows.ends_with("on PATH"));
        assert!(linux.starts_with("libnvrtc.so.12 was not found") && linux.contains("nvrtc-cu12"));
        assert!(linux.ends_with("on LD_LIBRARY_PATH"));
    }
}
