//! Turns a program into a shared object with the host's C++ compiler.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, fs, io};

use upsweep_cache::DiskCache;
use upsweep_spec::port::driver::Program;
use upsweep_spec::{Error, Result};

use crate::config::Config;

/// The folder that debug information places every source in.
pub(crate) const SOURCE_ROOT: &str = "/program";
pub(crate) const PORT_NAME: &str = "port.cuh";

const PORT: File = (PORT_NAME, include_bytes!("../port/port.cuh"));
const HOOKS: File = ("hooks.h", include_bytes!("../port/hooks.h"));
const SHIM: File = ("shim.cpp", include_bytes!("../port/shim.cpp"));

const COMMON: &str = "-std=c++17 -pipe -w -fPIC -fvisibility=hidden -fno-exceptions -fno-rtti \
    -fno-strict-aliasing -fno-builtin -fno-omit-frame-pointer -fno-stack-protector \
    -fno-asynchronous-unwind-tables -ffp-contract=off -nostdinc -I. -c -o built.o";
const FOR_SHIM: &str = "-O2 -fomit-frame-pointer shim.cpp";
/// Kernels are not optimised, so that each access in the source is one access in the object, and
/// each barrier has one address.
const FOR_KERNEL: &str = "-O0 -gdwarf-4 -g1";
const LINK: &str = "-shared -z defs -o built.so shim.o built.o";
const CHECKS: &str =
    "-fsanitize=thread,bounds,shift-exponent,integer-divide-by-zero -fno-sanitize-recover=all";
const CLANG_CHECKS: &str = "-fno-sanitize-thread-func-entry-exit \
    -mllvm -tsan-instrument-read-before-write";
const GCC_CHECKS: &str = "-fsanitize=bounds-strict -fno-sanitize-recover=all \
    --param=tsan-instrument-func-entry-exit=0";
const COVERAGE: &str = "-fsanitize-coverage=trace-pc";
/// By default clang leaves out the blocks whose counts follow from those of others.
const CLANG_COVERAGE: &str = "-fsanitize-coverage=trace-pc,no-prune";

type File<'a> = (&'a str, &'a [u8]);

/// A compiler that is known to run.
#[derive(Debug)]
pub(crate) struct Compiler {
    path: PathBuf,
    version: String,
    linker: String,
    libraries: [String; 2],
    shim: Vec<u8>,
}

impl Compiler {
    /// The compiler that `config` asks for. Each is probed once in a process.
    pub(crate) fn find(config: &Config) -> Result<Arc<Self>> {
        static FOUND: Mutex<BTreeMap<Option<PathBuf>, Arc<Compiler>>> = Mutex::new(BTreeMap::new());

        let from_environment = || env::var_os("CXX").filter(|cxx| !cxx.is_empty()).map(Into::into);
        let chosen = config.compiler.clone().or_else(from_environment);
        let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(compiler) = found.get(&chosen) {
            return Ok(compiler.clone());
        }
        let usual = || ["clang++", "g++", "c++"].map(PathBuf::from).to_vec();
        let candidates = chosen.clone().map_or_else(usual, |path| vec![path]);
        let mut compiler =
            candidates.iter().find_map(|path| Self::probe(path)).ok_or_else(|| {
                Error::BadSetting {
                    name: "the simulator's compiler",
                    value: candidates[0].display().to_string(),
                    expected: "an installed clang++ or g++, which CXX can name",
                }
            })?;
        compiler.shim = compiler.build("shim", &[HOOKS, SHIM], FOR_SHIM, None)?;
        Ok(found.entry(chosen).or_insert(Arc::new(compiler)).clone())
    }

    /// Starting clang takes a fifth as long as compiling a kernel, so its answers are kept on disk
    /// for as long as its file is unchanged.
    fn probe(name: &Path) -> Option<Self> {
        let path = locate(name)?;
        let about = fs::metadata(&path).ok()?;
        let identity = format!("{path:?} {} {:?}", about.len(), about.modified().ok()?);
        let ask = |question: &str| {
            let run = || output_of(Command::new(&path).arg(question));
            let answer = DiskCache::for_user().get_or_build([&identity, question], run).ok()?;
            Some(String::from_utf8_lossy(&answer).trim().to_owned())
        };
        Some(Self {
            version: ask("--version")?,
            linker: ask("-print-prog-name=ld")?,
            libraries: [ask("-print-file-name=libm.so.6")?, ask("-print-libgcc-file-name")?],
            shim: Vec::new(),
            path,
        })
    }

    pub(crate) fn is_clang(&self) -> bool {
        self.version.contains("clang")
    }

    /// The bytes of the shared object for `program`.
    pub(crate) fn compile(&self, program: &Program, config: &Config) -> Result<Vec<u8>> {
        let name = program.name;
        let refuse = |log| Err(Error::Compile { kernel: name.into(), log });
        if name.is_empty() || !name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_') {
            return refuse("a kernel's name must be an identifier".into());
        }
        let main = format!("{name}.cu");
        let mut files = vec![PORT, HOOKS, ("shim.o", &self.shim), (&main, program.text.as_bytes())];
        for header in &program.headers {
            let stays_inside = Path::new(header.name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
            if !stays_inside || files.iter().any(|file| file.0 == header.name) {
                return refuse(format!("{:?} is not a relative path of its own", header.name));
            }
            files.push((header.name, header.text.as_bytes()));
        }
        let checks = match (config.checks, self.is_clang()) {
            (false, _) => String::new(),
            (true, true) => format!("{CHECKS} {CLANG_CHECKS}"),
            (true, false) => format!("{CHECKS} {GCC_CHECKS}"),
        };
        let coverage = match (config.coverage, self.is_clang()) {
            (false, _) => "",
            (true, true) => CLANG_COVERAGE,
            (true, false) => COVERAGE,
        };
        let warp = config.warp;
        let options = format!("{FOR_KERNEL} {checks} {coverage} -DSIM_WARP={warp} -x c++ {main}");
        self.build(name, &files, &options, Some(LINK))
    }

    /// Compiles, and then links if there are options for that, unless the cache has the result.
    fn build(
        &self,
        name: &str,
        files: &[File],
        options: &str,
        link: Option<&str>,
    ) -> Result<Vec<u8>> {
        let settings =
            [&self.version, COMMON, options, link.unwrap_or_default()].map(str::as_bytes);
        let sources = files.iter().flat_map(|&(name, bytes)| [name.as_bytes(), bytes]);
        DiskCache::for_user()
            .get_or_build(settings.into_iter().chain(sources), || self.run(files, options, link))
            .map_err(|error| Error::Compile { kernel: name.into(), log: error.to_string() })
    }

    fn run(&self, files: &[File], options: &str, link: Option<&str>) -> io::Result<Vec<u8>> {
        let temporary = tempfile::tempdir()?;
        let folder = temporary.path().canonicalize()?;
        for (name, bytes) in files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&folder))?;
            fs::write(path, bytes)?;
        }
        let mut rename_folder = OsString::from("-fdebug-prefix-map=");
        rename_folder.extend([folder.as_os_str(), "=".as_ref(), SOURCE_ROOT.as_ref()]);
        let options = COMMON.split_whitespace().chain(options.split_whitespace());
        output_of(Command::new(&self.path).current_dir(&folder).args(options).arg(rename_folder))?;
        let Some(link) = link else {
            return fs::read(folder.join("built.o"));
        };
        // The linker is run directly, because clang would start a second copy of itself to link.
        let mut linker = Command::new(&self.linker);
        output_of(linker.current_dir(&folder).args(link.split(' ')).args(&self.libraries))?;
        fs::read(folder.join("built.so"))
    }
}

/// The absolute path of a program, since it will run in another folder.
fn locate(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return std::path::absolute(program).ok();
    }
    let folders = env::var_os("PATH")?;
    let found = env::split_paths(&folders).map(|it| it.join(program)).find(|it| it.is_file());
    std::path::absolute(found?).ok()
}

fn output_of(command: &mut Command) -> io::Result<Vec<u8>> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    Ok(output.stdout)
}
