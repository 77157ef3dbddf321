//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, ValueEnum};
use upsweep_conformance::{Suite, Tier};
use upsweep_conformance_cli::{Adapter, Card, Simulation, Tiles, cpu, reference};
use upsweep_gpu::cuda::CudaOptions;
use upsweep_sim::{Policy, Profile};
use upsweep_spec::port::Mode;
use upsweep_wgpu::wgpu::Features;

const SIMULATOR: &str = "Simulator (by default, a case's name picks its warp, policy and seed)";

/// Checks a backend of upsweep against the contract.
///
/// Exits with 1 if a case fails or a known failure is stale, and with 2 if it cannot run.
#[derive(Parser)]
#[command(name = "upsweep-conformance", version)]
pub(crate) struct Arguments {
    /// Cases to run: a whole name, a clause such as sort.stable, or parts of names in order, such
    /// as sort_pairs/key=u64. A part may end in *
    pub(crate) filters: Vec<String>,
    /// Leave out the cases that this filter matches
    #[arg(long, value_name = "FILTER")]
    pub(crate) skip: Vec<String>,
    /// The backend to check [default: cuda if there is a GPU, and otherwise cpu]
    #[arg(long, short)]
    backend: Option<Backend>,
    /// Make each call of a case as it is, in a deferred scope, or in a recording that is replayed
    #[arg(long, short, default_value = "plain")]
    #[arg(value_parser = one_of(&Mode::ALL, |mode| mode.name().into()))]
    mode: Mode,
    /// The tiers to run. The basic cases are a small part of the ordinary ones
    #[arg(long, short, value_delimiter = ',', default_value = "ordinary")]
    #[arg(value_parser = one_of(&Tier::ALL, |tier| tier.name().into()))]
    pub(crate) tier: Vec<Tier>,
    /// In the place of tiers, a few inputs of each family that cross several tiles of a real card
    /// and are still short enough to simulate
    #[arg(long, conflicts_with = "tier")]
    pub(crate) across_tiles: bool,
    /// How many cases run at once [default: one for each core]. Large ones always run alone
    #[arg(long, short)]
    jobs: Option<NonZeroUsize>,
    /// End the run, as a failure, when one case has taken this long
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    timeout: u64,
    /// A file of filters, one a line, for cases that are known to fail. # starts a comment
    #[arg(long, value_name = "FILE")]
    pub(crate) known_failures: Option<PathBuf>,
    /// Write a report as JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) json: Option<PathBuf>,
    /// List the cases with their tiers and clauses, and run none
    #[arg(long)]
    pub(crate) list: bool,

    /// The number of the GPU, or of wgpu's adapter
    #[arg(long, default_value_t = 0)]
    gpu: usize,
    /// Make each buffer an allocation of its exact size, as a memory checker needs
    #[arg(long, help_heading = "CUDA and HIP")]
    no_pool: bool,
    /// Build kernels for an older GPU: 75 stands for compute_75
    #[arg(long, help_heading = "CUDA", value_parser = clap::value_parser!(u32).range(75..))]
    architecture: Option<u32>,
    /// Use at most this much shared memory, as an older GPU must: compute_75 has 65536
    #[arg(long, help_heading = "CUDA", value_name = "BYTES")]
    shared_bytes: Option<usize>,

    /// Do without these features, as some devices must
    #[arg(long, help_heading = "wgpu", value_delimiter = ',')]
    without: Vec<Feature>,
    /// Afterwards, translate each shader to MSL and HLSL. Metal has neither f64 nor atomics64
    #[arg(long, help_heading = "wgpu")]
    pub(crate) translate: bool,

    /// Run each case at both warp widths and under every policy
    #[arg(long, help_heading = SIMULATOR, conflicts_with_all = ["warp", "policy"])]
    matrix: bool,
    /// Lanes in a warp
    #[arg(long, help_heading = SIMULATOR, value_delimiter = ',')]
    #[arg(value_parser = one_of(&Simulation::WARPS, |warp| warp.to_string()))]
    warp: Vec<u32>,
    /// How blocks, warps and lanes take turns
    #[arg(long, help_heading = SIMULATOR, value_delimiter = ',')]
    #[arg(value_parser = one_of(&Policy::ALL, |policy| format!("{policy:?}")))]
    policy: Vec<Policy>,
    /// The seed of the scheduler
    #[arg(long, help_heading = SIMULATOR)]
    seed: Option<u64>,
    /// The size of the device, and so of tiles
    #[arg(long, help_heading = SIMULATOR, default_value = "tiny")]
    profile: Size,
}

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    Reference,
    Cpu,
    Sim,
    Cuda,
    Hip,
    Wgpu,
}

#[derive(Clone, Copy, ValueEnum)]
enum Feature {
    F64,
    Atomics64,
    Immediates,
}

#[derive(Clone, Copy, ValueEnum)]
enum Size {
    Tiny,
    Small,
    Amd,
    Large,
}

fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(&T) -> String,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|one| &*name(one).leak()))
        .try_map(move |given| all.iter().copied().find(|one| name(one) == given).ok_or(given))
}

impl Arguments {
    pub(crate) fn suite(&self, wgpu: &Adapter) -> Result<Suite> {
        let all = CudaOptions::default();
        let options = CudaOptions {
            architecture: self.architecture.unwrap_or(all.architecture),
            shared_bytes: self.shared_bytes.unwrap_or(all.shared_bytes),
            // Many cases launch a kernel only once, and so would test only its draft.
            background_compile: false,
        };
        let cuda = Card::cuda(self.gpu, !self.no_pool, options);
        let hip = Card::hip(self.gpu, !self.no_pool);
        let best = || if cuda.open().is_ok() { Backend::Cuda } else { Backend::Cpu };
        Ok(match self.backend.unwrap_or_else(best) {
            Backend::Reference => reference(self.mode),
            Backend::Cpu => cpu(self.mode),
            Backend::Sim => self.simulation().suite(),
            Backend::Cuda => cuda.open().map(|_| cuda.suite(self.mode))?,
            Backend::Hip => hip.open().map(|_| hip.suite(self.mode))?,
            Backend::Wgpu => wgpu.open().map(|_| wgpu.clone().suite(self.mode))?,
        })
    }

    pub(crate) fn adapter(&self) -> Adapter {
        let features = self.without.iter().map(|feature| match feature {
            Feature::F64 => Features::SHADER_F64,
            Feature::Atomics64 => Features::SHADER_INT64_ATOMIC_ALL_OPS,
            Feature::Immediates => Features::IMMEDIATES,
        });
        Adapter::new(self.gpu, features.fold(Features::empty(), Features::union))
    }

    pub(crate) fn jobs(&self) -> usize {
        self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }

    fn simulation(&self) -> Simulation {
        Simulation {
            warps: if self.matrix { Simulation::WARPS.to_vec() } else { self.warp.clone() },
            policies: if self.matrix { Policy::ALL.to_vec() } else { self.policy.clone() },
            profile: match self.profile {
                Size::Tiny => Profile::TINY,
                Size::Small => Profile::SMALL,
                Size::Amd => Profile::AMD,
                Size::Large => Profile::LARGE,
            },
            tiles: if matches!(self.profile, Size::Tiny) { Tiles::Small } else { Tiles::Real },
            seed: self.seed,
            mode: self.mode,
        }
    }
}
