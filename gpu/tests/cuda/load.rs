//! What production does to a device: many threads, several processes, and too little memory.

use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use upsweep_gpu::cuda::CudaDriver;
use upsweep_gpu::cuda::cudarc::driver::CudaContext;
use upsweep_gpu::{Gpu, Options};
use upsweep_sim::{Config, Profile, Sim};
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Result};

const MIB: usize = 1 << 20;

/// Tells a copy of this executable which load to run, and on what.
const CHILD: &str = "UPSWEEP_TEST_LOAD";

/// What a load runs on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rig {
    Gpu,
    Sim,
}

impl Rig {
    pub(crate) fn name(self) -> &'static str {
        self.pick("gpu", "sim")
    }

    fn pick<T>(self, on_gpu: T, on_sim: T) -> T {
        if self == Self::Gpu { on_gpu } else { on_sim }
    }

    fn open(self, pool_bytes: usize) -> Gpu {
        let pooled = |limits| Options { pool_bytes, ..Options::for_limits(&limits) };
        let config = Config { profile: Profile::TINY, capacity: 4 * MIB, ..Config::default() };
        match self {
            Self::Gpu => {
                let driver = CudaDriver::new(0).unwrap();
                let options = pooled(driver.limits());
                Gpu::with_options(driver, options)
            }
            Self::Sim => {
                let sim = Sim::new(config).unwrap();
                let options = pooled(sim.limits()).with_small_tiles();
                Gpu::with_options(sim, options)
            }
        }
    }

    fn free_bytes(self) -> usize {
        match self {
            Self::Gpu => CudaContext::new(0).unwrap().mem_get_info().unwrap().0,
            Self::Sim => 4 * MIB,
        }
    }
}

/// In a process of its own, so that the memory it measures is its own, and a hang can be ended.
pub(crate) fn threads_share_a_device(rig: Rig) {
    all_succeed(1, &mut child("threads", rig), rig);
}

pub(crate) fn processes_share_a_card(rig: Rig) {
    all_succeed(4, &mut child("sorts", rig), rig);
}

pub(crate) fn a_cold_damaged_or_missing_cache_changes_no_result(rig: Rig) {
    let parent = tempfile::tempdir().unwrap();
    let (folder, mut command) = (parent.path().join("cache"), child("first calls", rig));
    all_succeed(8, command.env("UPSWEEP_CACHE_DIR", &folder), rig);

    let entries = Vec::from_iter(fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path()));
    assert!(!entries.is_empty());
    for (i, entry) in entries.iter().enumerate() {
        let mut bytes = fs::read(entry).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(entry, if i % 2 == 0 { &bytes } else { &bytes[..middle] }).unwrap();
    }
    all_succeed(1, &mut command, rig);

    // Nobody, not even root, can make a folder inside a file.
    command.env_remove("UPSWEEP_CACHE_DIR").env_remove("XDG_CACHE_HOME").env("HOME", &entries[0]);
    all_succeed(1, &mut command, rig);
}

fn child(load: &str, rig: Rig) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.env(CHILD, format!("{load} on {}", rig.name()));
    command
}

fn all_succeed(count: usize, command: &mut Command, rig: Rig) {
    let mut children: Vec<_> = (0..count).map(|_| command.spawn().unwrap()).collect();
    let deadline = Instant::now() + Duration::from_secs(rig.pick(60, 600));
    let succeeds = |child: &mut Child| {
        while child.try_wait().unwrap().is_none() {
            if Instant::now() > deadline {
                eprintln!("a process hangs");
                child.kill().unwrap();
            }
            thread::sleep(Duration::from_millis(20));
        }
        child.wait().unwrap().success()
    };
    assert_eq!(Vec::from_iter(children.iter_mut().map(succeeds)), vec![true; count]);
}

/// Runs the load that this process was started for, if any.
pub(crate) fn run_as_child() -> bool {
    let Ok(order) = env::var(CHILD) else { return false };
    let (load, rig) = order.split_once(" on ").unwrap();
    let rig = if rig == Rig::Gpu.name() { Rig::Gpu } else { Rig::Sim };
    let load = match load {
        "threads" => mixed_calls,
        "sorts" => long_sorts,
        _ => first_calls,
    };
    load(rig).unwrap();
    true
}

/// One input that all threads read, with what each call must make of it.
struct Input {
    keys: DeviceVec<u32>,
    host: Vec<u32>,
    sorted: Vec<u32>,
    sums: Vec<u32>,
    odd: Vec<u32>,
    runs: (Vec<u32>, Vec<u32>),
}

impl Input {
    const KINDS_OF_CALL: usize = 8;

    fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(len as u64);
        let host = Vec::from_iter((0..len).map(|_| random.u32(..4096)));
        let mut sorted = host.clone();
        sorted.sort_unstable();
        let mut sum = 0u32;
        let add = |&key: &u32| {
            sum = sum.wrapping_add(key);
            sum
        };
        let runs = host.chunk_by(|a, b| a & 1 == b & 1).map(|run| (run[0] & 1, run.len() as u32));
        Ok(Self {
            keys: gpu.upload(&host)?,
            sums: host.iter().map(add).collect(),
            odd: host.iter().copied().filter(|key| key & 1 == 1).collect(),
            runs: runs.unzip(),
            sorted,
            host,
        })
    }

    /// Whether a call of this kind gives the right result.
    fn call(&self, gpu: &Gpu, kind: usize, salt: u32) -> Result<bool> {
        let (keys, len) = (&self.keys, self.host.len());
        Ok(match kind {
            0 => {
                let mut copy = keys.try_clone()?;
                gpu.sort(&mut copy, Ascending)?;
                copy.to_vec()? == self.sorted
            }
            1 => gpu.reduce(keys, salt, Add)? == self.sums[len - 1].wrapping_add(salt),
            2 => gpu.inclusive_scan(keys, Add)?.to_vec()? == self.sums,
            3 => gpu.select(keys, func!(|key: u32| key & 1 == 1))?.to_vec()? == self.odd,
            4 => {
                let parities = keys.map(func!(|key: u32| key & 1));
                let (keys, counts) = gpu.reduce_by_key(parities, Constant::new(1u32, len), Add)?;
                (keys.to_vec()?, counts.to_vec()?) == self.runs
            }
            5 => gpu.collect(&gpu.pack(keys, 4096)?)?.to_vec()? == self.host,
            // A fault belongs to the call that raised it, and to no other thread's.
            6 => {
                let index = u64::from(salt) + len as u64;
                let fault = Error::IndexOutOfRange { index, len: len as u64 };
                gpu.collect(keys.gather(Constant::new(index, 1))).err() == Some(fault)
            }
            _ => HostDeviceVec::from_slice_on(gpu, &self.host)?.host()? == self.host,
        })
    }
}

fn first_calls(rig: Rig) -> Result<()> {
    let gpu = rig.open(MIB);
    let input = Input::new(&gpu, 1_001)?;
    for kind in rig.pick(0..4, 1..2) {
        assert!(input.call(&gpu, kind, 0)?, "kind {kind}");
    }
    Ok(())
}

fn resident_bytes() -> Option<usize> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<usize>().ok()? << 10)
}

/// On a GPU, 16 threads make 5 rounds of 125 calls each: 10,000 in all.
fn mixed_calls(rig: Rig) -> Result<()> {
    let (threads, rounds, calls) = rig.pick((16, 5, 125), (4, 2, 16));
    let lens: &[usize] = rig.pick(&[1, 1_000, 30_011, 200_003], &[1, 1_001]);
    let pool_bytes = rig.pick(16 * MIB, MIB / 64);
    let gpu = &rig.open(pool_bytes);
    let inputs = &lens.iter().map(|&len| Input::new(gpu, len)).collect::<Result<Vec<_>>>()?;
    let held = gpu.memory_use().in_use;

    let mut after_one_round = None;
    for _ in 0..rounds {
        thread::scope(|scope| {
            for thread in 0..threads {
                scope.spawn(move || {
                    for call in thread * 3..thread * 3 + calls {
                        let kind = call % Input::KINDS_OF_CALL;
                        let input = &inputs[call / Input::KINDS_OF_CALL % inputs.len()];
                        let outcome = input.call(gpu, kind, (thread * 1000 + call) as u32);
                        assert_eq!(outcome, Ok(true), "kind {kind} of {} items", input.host.len());
                    }
                });
            }
        });
        assert!(gpu.memory_use().pooled <= pool_bytes);
        after_one_round = after_one_round.or(resident_bytes());
    }

    if let (Some(early), Some(late)) = (after_one_round, resident_bytes()) {
        assert!(late < early + 48 * MIB, "the process grew from {early} to {late} bytes");
    }
    gpu.trim(0);
    let usage = gpu.memory_use();
    // What stays is a word for the faults of each call that ran at once.
    assert!(usage.pooled == 0 && usage.in_use - held <= 4 * threads, "{usage:?} beside {held}");
    Ok(())
}

/// Sorts pairs for a while, so that the card switches processes in the middle of kernels.
fn long_sorts(rig: Rig) -> Result<()> {
    let (len, time) = rig.pick((1 << 24, Duration::from_secs(2)), (1 << 12, Duration::ZERO));
    let gpu = rig.open(usize::MAX);
    let mut start = None;
    for round in 0u32.. {
        // An odd factor permutes the positions, so a key's place in the result is the key itself.
        let (factor, mask) = (0x9e37_79b9 + 2 * round, len as u32 - 1);
        let (positions, key) = (Counting::new(0u32, len), func!(|i: u32| (i * factor) & mask));
        let (mut keys, mut values) = (gpu.transform(positions, key)?, gpu.collect(positions)?);
        gpu.sort_pairs(&mut keys, &mut values, Ascending)?;
        let right = func!(|(i, key, of_value): (u32, u32, u32)| (key == i && of_value == i) as u32);
        let checks = (positions, &keys, values.map(key)).map(right);
        assert_eq!(gpu.reduce(checks, 0, Add)?, len as u32);
        // The first round compiles.
        if start.get_or_insert_with(Instant::now).elapsed() >= time {
            break;
        }
    }
    Ok(())
}

/// Tiles finish in another order each time, which must not show in how their sums are grouped.
pub(crate) fn float_sums_repeat_their_bits(rig: Rig) {
    let (len, runs) = rig.pick((3_000_017, 200), (2_003, 4));
    let gpu = rig.open(usize::MAX);
    let noise = func!(|i: u32| (i * 0x9e37_79b9) as i32 as f32 / 3.0);
    let items = gpu.transform(Counting::new(0u32, len), noise).unwrap();
    let run = len as u32 / 7;
    let keys = Counting::new(0u32, len).map(func!(|i: u32| i / run));
    let bits = |sums: DeviceVec<f32>| gpu.transform(&sums, func!(|x: f32| x.to_bits()))?.to_vec();
    let repeats = |sums: &dyn Fn() -> Result<Vec<u32>>| {
        let first = sums().unwrap();
        (1..runs).for_each(|run| assert!(sums().unwrap() == first, "run {run} differs"));
    };
    thread::scope(|scope| {
        scope.spawn(|| repeats(&|| bits(gpu.inclusive_scan(&items, Add)?)));
        repeats(&|| bits(gpu.reduce_by_key(keys, &items, Add)?.1));
    });
}

/// It leaves a fifth of the free memory alone, for whatever else runs on the card.
pub(crate) fn running_out_of_memory_loses_nothing(rig: Rig) {
    let gpu = rig.open(usize::MAX);
    let fifth = rig.free_bytes() / 5 / size_of::<u64>();
    let falling = Counting::new(0u64, 3 * fifth).rev();
    let mut keys = gpu.collect(falling).unwrap();

    // A sort needs as much again.
    assert!(matches!(gpu.sort(&mut keys, Ascending), Err(Error::OutOfMemory { .. })));
    assert!(matches!(keys.try_clone(), Err(Error::OutOfMemory { .. })));
    let same = (&keys, falling).map(func!(|(key, was): (u64, u64)| (key == was) as usize));
    assert_eq!(gpu.reduce(same, 0, Add), Ok(keys.len()));

    // The pool now holds a block that is too small for the next vector, and in its way.
    drop(keys);
    assert!(gpu.memory_use().pooled >= 3 * fifth * size_of::<u64>());
    let larger = gpu.zeros::<u64>(4 * fifth).unwrap();
    assert_eq!((gpu.memory_use().pooled, larger.get(4 * fifth - 1)), (0, Ok(0)));

    drop(larger);
    gpu.trim(0);
    assert_eq!(gpu.memory_use().pooled, 0);
    let mut few = gpu.upload(&[2u64, 1]).unwrap();
    gpu.sort(&mut few, Ascending).unwrap();
    assert_eq!(few.to_vec().unwrap(), [1, 2]);
}
