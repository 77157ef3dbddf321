//! Drafts, compiles in the background and a cache that is shipped. Each program runs in a process
//! of its own, with an empty cache, since what happens at its exit matters.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tracing::Level;
use upsweep_gpu::Gpu;
use upsweep_gpu::cuda::{Compiler, CudaDriver};
use upsweep_spec::Result;
use upsweep_spec::prelude::*;

use crate::fake;

/// Tells a copy of this executable which program to run.
const CHILD: &str = "UPSWEEP_TEST_BACKGROUND";
/// Tells it where the stand-in for NVIDIA's library is, if it needs one.
const FAKE: &str = "UPSWEEP_TEST_FAKE";
const SETTING: &str = "UPSWEEP_BACKGROUND_COMPILE";

/// A short input takes the first kernel, and a long one the other two.
const SORT_KERNELS: [&str; 3] = ["sort_enumeration", "sort_fill", "sort_histogram"];
const LONG: usize = 1 << 20;

/// The events of one run of a program.
struct Log(String);

impl Log {
    fn of(program: &str, background: &str, cache: &Path) -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.env(CHILD, program).env(SETTING, background).env("UPSWEEP_CACHE_DIR", cache);
        if let Some(image) = fake::IMAGE.get() {
            let file = cache.with_file_name("libcuda.so");
            fs::write(&file, image).unwrap();
            command.env(FAKE, file);
        }
        let output = command.output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        Self(String::from_utf8(output.stdout).unwrap())
    }

    /// The kernels of the events that have all of these words, in alphabetical order.
    fn kernels(&self, words: &[&str]) -> Vec<&str> {
        let events = self.0.lines().filter(|line| words.iter().all(|word| line.contains(word)));
        let mut kernels = Vec::from_iter(events.filter_map(|line| line.split('"').nth(1)));
        kernels.sort_unstable();
        kernels
    }

    fn compiled(&self) -> Vec<&str> {
        self.kernels(&["compile kernel", "cached=false"])
    }

    fn drafted(&self) -> Vec<&str> {
        self.kernels(&["draft kernel"])
    }
}

fn entries(cache: &Path) -> usize {
    let files = fs::read_dir(cache).unwrap().map(|file| file.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "kernel")).count()
}

fn with_empty_cache(test: impl FnOnce(&Path)) {
    let parent = tempfile::tempdir().unwrap();
    test(&parent.path().join("cache"));
}

pub(crate) fn an_exit_waits_for_the_optimised_build_of_a_draft() {
    with_empty_cache(|cache| {
        let has_drafts = Compiler::new().unwrap().version() >= (12, 9);
        let cold = Log::of("scan once", "1", cache);
        assert_eq!(cold.drafted(), if has_drafts { &["scan"][..] } else { &[] });
        assert_eq!((cold.compiled(), entries(cache)), (vec!["scan"], 1));

        let warm = Log::of("scan once", "1", cache);
        assert!(warm.drafted().is_empty() && warm.compiled().is_empty(), "{}", warm.0);
    });
}

pub(crate) fn a_first_long_sort_does_not_wait_for_its_levels() {
    with_empty_cache(|cache| {
        let cold = Log::of("sort once", "1", cache);
        assert!(cold.drafted().is_empty(), "{}", cold.0);
        let compiled = cold.compiled();
        assert!(
            compiled.contains(&"sort_merge") && compiled.contains(&"sort_levels"),
            "{}",
            cold.0
        );

        let warm = Log::of("sort once", "1", cache);
        assert!(!warm.0.contains("sort_merge"), "{}", warm.0);
    });
}

pub(crate) fn other_lengths_are_compiled_unasked() {
    with_empty_cache(|cache| {
        let log = Log::of("grow", "1", cache);
        assert_eq!(log.compiled(), SORT_KERNELS);
        assert!(log.drafted().iter().all(|&kernel| kernel == SORT_KERNELS[0]), "{}", log.0);
    });
}

/// Whether or not the compile has begun by then, the process must end well and damage nothing. In
/// the second run, that compile is NVRTC's first, and so registers exit handlers.
pub(crate) fn an_exit_in_the_middle_of_a_compile_is_clean() {
    with_empty_cache(|cache| {
        let mut compiled = 0;
        for _ in 0..2 {
            compiled += Log::of("leave early", "1", cache).compiled().len();
            assert!(compiled > 0);
            assert_eq!(fs::read_dir(cache).unwrap().count(), compiled);
        }
    });
}

pub(crate) fn a_precompiled_cache_serves_every_length_when_it_is_read_only() {
    with_empty_cache(|cache| {
        assert_eq!(Log::of("precompile", "0", cache).compiled(), SORT_KERNELS);

        let shipped = cache.with_file_name("shipped");
        fs::rename(cache, &shipped).unwrap();
        let writable = fs::metadata(&shipped).unwrap().permissions();
        let mut read_only = writable.clone();
        read_only.set_readonly(true);
        fs::set_permissions(&shipped, read_only).unwrap();
        let log = Log::of("grow", "1", &shipped);
        fs::set_permissions(&shipped, writable).unwrap();

        assert_eq!(log.kernels(&["compile kernel", "cached=true"]), SORT_KERNELS);
        assert!(log.drafted().is_empty() && log.compiled().is_empty(), "{}", log.0);
    });
}

pub(crate) fn a_bad_setting_is_an_error() {
    with_empty_cache(|cache| {
        let message = format!("{SETTING} is \"yes\", but must be 0 or 1\n");
        assert_eq!(Log::of("scan once", "yes", cache).0.split_once("error: ").unwrap().1, message);
    });
}

/// Runs the program that this process was started for, if any.
pub(crate) fn run_as_child() -> bool {
    let Ok(program) = env::var(CHILD) else { return false };
    let fake = env::var_os(FAKE).map(|file| fake::load(file.as_ref()));
    let is_fake = std::mem::ManuallyDrop::new(fake).is_some();
    tracing_subscriber::fmt().with_max_level(Level::DEBUG).with_ansi(false).init();
    if let Err(error) = run(&program, is_fake) {
        println!("error: {error}");
    }
    true
}

fn run(program: &str, is_fake: bool) -> Result<()> {
    let gpu = Gpu::new(CudaDriver::new(0)?);
    // The stand-in runs no kernel, so only a GPU has results to check.
    let sort = |len: usize| {
        let mut keys = gpu.upload(&Vec::from_iter((0..len).map(|i| !i as u8)))?;
        gpu.sort(&mut keys, Ascending)?;
        assert!(is_fake || keys.to_vec()?.is_sorted());
        Ok(())
    };
    match program {
        "scan once" => {
            let sums = gpu.inclusive_scan(Constant::new(1u32, LONG), Add)?;
            assert!(is_fake || sums.get(LONG - 1)? == LONG as u32);
            Ok(())
        }
        "sort once" => {
            let mut keys = gpu.upload(&Vec::from_iter((0..20_000u32).rev()))?;
            gpu.sort(&mut keys, Ascending)?;
            assert!(is_fake || keys.to_vec()?.into_iter().eq(0..20_000));
            Ok(())
        }
        "precompile" => gpu.precompile(|_| sort(2)),
        "grow" => {
            // The second launch takes the optimised build, which is compiled only once.
            sort(2)?;
            sort(2)?;
            wait_for_entries(SORT_KERNELS.len());
            sort(LONG)
        }
        _ => {
            gpu.sort(&mut gpu.zeros::<u32>(2)?, Ascending)?;
            thread::sleep(Duration::from_millis(600));
            std::process::exit(0)
        }
    }
}

fn wait_for_entries(count: usize) {
    let (cache, start) = (env::var_os("UPSWEEP_CACHE_DIR").unwrap(), Instant::now());
    while entries(cache.as_ref()) < count {
        assert!(start.elapsed() < Duration::from_secs(600), "nothing is being compiled");
        thread::sleep(Duration::from_millis(10));
    }
}
