//! The choices that make one simulated device differ from another.

use std::path::PathBuf;

use upsweep_spec::port::driver::Limits;
use upsweep_spec::{Error, Result};

/// The settings of a [`Sim`](crate::Sim). The same settings and calls give the same run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    /// Decides every choice that the policy leaves open. The default is 0.
    pub seed: u64,
    /// How blocks, warps and lanes take turns.
    pub policy: Policy,
    /// Lanes in a warp: 32, the default, or 64.
    pub warp: u32,
    /// The size of blocks and multiprocessors. The default is [`Profile::LARGE`].
    pub profile: Profile,
    /// The bytes of device memory. The default is 1 GiB.
    pub capacity: usize,
    /// Whether kernels' accesses are checked, as they are by default. Without checks a kernel runs
    /// faster, and a stray access harms the process.
    pub checks: bool,
    /// Whether kernels count the branches that they take, for
    /// [`Sim::coverage`](crate::Sim::coverage). The default is off.
    pub coverage: bool,
    /// The C++ compiler. The default is `CXX`, or else the first of `clang++`, `g++` and `c++`.
    pub compiler: Option<PathBuf>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            seed: 0,
            policy: Policy::Random,
            warp: 32,
            profile: Profile::LARGE,
            capacity: 1 << 30,
            checks: true,
            coverage: false,
            compiler: None,
        }
    }
}

impl Config {
    pub(crate) fn limits(&self) -> Limits {
        Limits {
            warp: self.warp,
            threads_per_block: self.profile.threads_per_block,
            shared_per_block: self.profile.shared_per_block,
            shared_per_multiprocessor: self.profile.shared_per_processor,
            reserved_shared_per_block: 1 << 10,
            registers_per_multiprocessor: 64 << 10,
            register_step: 8,
            threads_per_multiprocessor: 1024,
            cache_line_bytes: 128,
            multiprocessors: self.profile.processors,
            memory: self.capacity,
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let bad = |name, value: u32, expected| {
            Err(Error::BadSetting { name, value: value.to_string(), expected })
        };
        let Profile { threads_per_block, processors, .. } = self.profile;
        if !matches!(self.warp, 32 | 64) {
            return bad("warp", self.warp, "32 or 64");
        }
        if !(self.warp..=1024).contains(&threads_per_block) {
            return bad("threads_per_block", threads_per_block, "from one warp to 1024");
        }
        if !(1..=1024).contains(&processors) {
            return bad("processors", processors, "from 1 to 1024");
        }
        Ok(())
    }
}

/// The resources that bound the shapes of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    /// The most threads in a block, up to 1024.
    pub threads_per_block: u32,
    /// The most bytes of shared memory that a block can have.
    pub shared_per_block: usize,
    /// The bytes of shared memory that the blocks on one multiprocessor divide among them.
    pub shared_per_processor: usize,
    /// How many multiprocessors run blocks side by side.
    pub processors: u32,
}

impl Profile {
    /// Three multiprocessors of an H100.
    pub const LARGE: Self = Self {
        threads_per_block: 1024,
        shared_per_block: 227 << 10,
        shared_per_processor: 228 << 10,
        processors: 3,
    };

    /// Three multiprocessors with 64 KB each, the least that an NVIDIA card has.
    pub const SMALL: Self =
        Self { shared_per_block: 64 << 10, shared_per_processor: 64 << 10, ..Self::LARGE };

    /// Three compute units of an AMD card, as the HIP driver reports them. Their warps have 64 lanes
    /// on gfx942 and 32 on gfx1100.
    pub const AMD: Self = Self { shared_per_block: 63 << 10, ..Self::SMALL };

    /// Smaller than any card: just enough for the tiles of `Options::with_small_tiles`.
    pub const TINY: Self = Self {
        threads_per_block: 256,
        shared_per_block: 16 << 10,
        shared_per_processor: 16 << 10,
        processors: 3,
    };
}

/// How blocks, warps and lanes take turns. A correct kernel gives the same result under all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// Blocks start, and warps and lanes run, in a seeded order.
    Random,
    /// What hardware tends to do: blocks start in order, and lanes reach each atomic in order.
    InOrder,
    /// The last block starts first.
    ReverseStart,
    /// One block runs at a time.
    OneBlock,
    /// One resident block runs only while all the others wait.
    StarvedBlock,
    /// Lanes are shuffled afresh, and only some of them run, at every step.
    ShuffledLanes,
}

impl Policy {
    /// Every policy.
    pub const ALL: [Self; 6] = [
        Self::Random,
        Self::InOrder,
        Self::ReverseStart,
        Self::OneBlock,
        Self::StarvedBlock,
        Self::ShuffledLanes,
    ];
}
