//! The simulator's tests. Those for a compiler that is not installed show as ignored.

mod host;
mod planted;
mod polling;
mod port;
mod schedule;

use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};
use upsweep_sim::{Config, Sim};
use upsweep_spec::driver::{Driver, Kernel, Program};
use upsweep_spec::{Address, Memory, Result};

/// The words in each of the two buffers that a test kernel gets.
const WORDS: usize = 512;
const BYTES: usize = 4 * WORDS;

/// What comes before a test kernel's body, on one line so that the body's lines count from 2.
const PREAMBLE: &str = "struct Args { u32* data; u32* fresh; u64 bug; }; \
    struct Pair { u32 low, high; }; \
    struct Shared { alignas(16) u32 tile[128]; union { u32 words[128]; u8 bytes[512]; Pair pairs[64]; }; }; \
    KERNEL(test, Args, Shared, 128, 1) { \
    u32 t = thread_index(), b = block_index(), *data = args.data, *fresh = args.fresh; bool bug = args.bug;";

/// A test with its name.
type Test = (&'static str, fn());
/// The same for a test that runs once with each compiler, and is given the compiler's name.
type CompilerTest = (&'static str, fn(&str));

/// Pairs each function with its name as a test.
macro_rules! named {
    ($($test:ident),* $(,)?) => {
        &[$((concat!(module_path!(), "::", stringify!($test)), $test)),*]
    };
}
use named;

fn main() -> ExitCode {
    fn trial(name: &str, test: impl FnOnce() + Send + 'static) -> Trial {
        Trial::test(name.trim_start_matches("sim::"), || {
            test();
            Ok(())
        })
    }
    let tests = [host::TESTS, polling::TESTS, port::TESTS, schedule::TESTS].concat();
    let mut trials = Vec::from_iter(tests.into_iter().map(|(name, test)| trial(name, test)));
    for compiler in ["clang++", "g++"] {
        let missing = Command::new(compiler).arg("--version").output().is_err();
        let tests = [planted::COMPILER_TESTS, port::COMPILER_TESTS, schedule::COMPILER_TESTS];
        for (name, test) in tests.concat() {
            let trial = trial(&format!("{name}::{compiler}"), move || test(compiler));
            trials.push(trial.with_ignored_flag(missing));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn program(body: &str) -> Program {
    let text = format!("#include \"port.cuh\"\n{PREAMBLE}{body}\n}}");
    Program { name: "test", text, headers: Vec::new() }
}

fn sim(config: Config) -> Sim {
    Sim::new(config).unwrap()
}

fn with_compiler(compiler: &str) -> Config {
    Config { compiler: Some(compiler.into()), ..Config::default() }
}

fn launch(sim: &Sim, kernel: &Kernel, blocks: u32, arguments: [u64; 3]) -> Result<()> {
    // SAFETY: the simulator stops a kernel before it strays.
    unsafe { sim.launch(kernel, blocks, arguments.map(u64::to_ne_bytes).as_flattened()) }
}

fn zeros(sim: &Sim) -> Address {
    let address = sim.allocate(BYTES).unwrap();
    // SAFETY: the range is the allocation.
    unsafe { sim.zero(address, BYTES) }.unwrap();
    address
}

fn read(sim: &Sim, address: Address) -> Result<Vec<u32>> {
    let mut words = vec![0; WORDS];
    // SAFETY: the vector has the length of a buffer, and outlives the wait.
    unsafe { sim.download(words.as_mut_ptr().cast(), address, BYTES) }?;
    sim.wait().map(|()| words)
}

/// Runs `body` in blocks of 128 threads, with `data` zeroed and `fresh` not, and returns `data`.
fn run(sim: &Sim, body: &str, blocks: u32, bug: bool) -> Result<Vec<u32>> {
    let kernel = sim.compile(&program(body))?;
    let (data, fresh) = (zeros(sim), sim.allocate(BYTES)?);
    launch(sim, &kernel, blocks, [data, fresh, bug.into()])?;
    read(sim, data)
}
