//! Builds the library of peers from `peers/`.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use crate::error::Result;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[derive(clap::Args)]
#[command(next_help_heading = "Building the peers")]
pub(crate) struct Toolkit {
    /// The CUDA compiler
    #[arg(long, env = "NVCC", default_value = "nvcc")]
    nvcc: PathBuf,
    /// The folder that holds cub/, thrust/ and cuda/ of CCCL 3.5 or later [default: nvcc's own]
    #[arg(long, env = "CCCL_INCLUDE")]
    cccl: Option<PathBuf>,
    /// The GPU's compute capability, without the dot
    #[arg(long, env = "PEERS_ARCH", default_value_t = 90)]
    arch: u32,
}

impl Toolkit {
    /// Compiles the units that are out of date, and returns the library's path.
    pub(crate) fn build(&self) -> Result<PathBuf> {
        let folder = Path::new(CRATE).with_file_name("target").join("peers");
        fs::create_dir_all(&folder)?;
        let target = format!("-gencode=arch=compute_{0},code=sm_{0}", self.arch);
        let flags = [
            "-O3",
            "-std=c++17",
            "-DNDEBUG",
            "-DCCCL_DISABLE_NVTX",
            "-Xcompiler=-fPIC,-fvisibility=hidden",
        ];
        let mut flags: Vec<OsString> =
            flags.into_iter().chain([&*target]).map(Into::into).collect();
        flags.extend(self.cccl.iter().flat_map(|cccl| ["-I".into(), cccl.into()]));

        // Every object depends on this file, which changes when the settings do.
        let (stamp, settings) = (folder.join("settings"), format!("{:?} {flags:?}", self.nvcc));
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&settings) {
            fs::write(&stamp, settings)?;
        }
        let shared = [sources("cuh")?, vec![stamp]].concat();

        let mut objects = Vec::new();
        for unit in sources("cu")? {
            let object = folder.join(unit.file_name().unwrap_or_default()).with_extension("o");
            if is_stale(&object, shared.iter().chain([&unit])) {
                self.make(&object, self.command().arg("-c").args(&flags).arg(&unit))?;
            }
            objects.push(object);
        }
        let library = folder.join("libpeers.so");
        if is_stale(&library, &objects) {
            let mut link = self.command();
            link.args(["-shared", "-cudart=static", "-Xlinker=--strip-all", &target])
                .args(&objects);
            // NVIDIA's Python packages keep the runtime in lib/, where their nvcc does not look.
            link.args(self.root().iter().flat_map(|root| ["-L".into(), root.join("lib")]));
            self.make(&library, &mut link)?;
        }
        Ok(library)
    }

    fn command(&self) -> Command {
        Command::new(&self.nvcc)
    }

    /// The folder that holds the compiler's bin/.
    fn root(&self) -> Option<PathBuf> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let on_path = std::env::split_paths(&path).map(|folder| folder.join(&self.nvcc));
        let nvcc = on_path.chain([self.nvcc.clone()]).find(|nvcc| nvcc.is_file())?;
        Some(nvcc.canonicalize().ok()?.ancestors().nth(2)?.into())
    }

    fn make(&self, output: &Path, command: &mut Command) -> Result<()> {
        eprintln!("building {}", output.display());
        let status = command.arg("-o").arg(output).status().map_err(|error| {
            format!("cannot run {}: {error}; put it on PATH or set NVCC", self.nvcc.display())
        })?;
        if status.success() { Ok(()) } else { Err(format!("nvcc failed: {status}").into()) }
    }
}

fn sources(extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(Path::new(CRATE).join("peers"))? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension() == Some(OsStr::new(extension)));
    paths.sort();
    Ok(paths)
}

fn is_stale<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> bool {
    let modified = |path: &Path| -> Option<SystemTime> { path.metadata().ok()?.modified().ok() };
    let built = modified(output);
    inputs.into_iter().any(|input| modified(input) > built)
}
