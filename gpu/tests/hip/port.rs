//! Runs the logic of the port header on the simulator, with a model of each instruction under it.
//!
//! Most of the header only renames an instruction. This part builds the operations that AMD's
//! hardware lacks, and must give what the simulator's own port gives.

use upsweep_sim::{Config, Policy, Sim};
use upsweep_spec::Memory;
use upsweep_spec::driver::{Driver, Program};

const HEADER: &str = include_str!("../../kernels/port/hip.cuh");

/// The instructions, as AMD's manuals define them.
const INSTRUCTIONS: &str = r#"
    #include "port.cuh"
    #if SIM_WARP == 64
    #define __GFX9__
    #endif
    constexpr u32 THREADS = 5 * WARP;
    constexpr struct { u32 x; } blockDim = {THREADS};
    #define __shared__ static
    #define __syncthreads ::sync_block
    #define __builtin_amdgcn_ds_bpermute(offset, value) ::shuffle(value, (offset) / 4)
    #define __builtin_amdgcn_readlane(value, lane) int(::shuffle(value, lane))
    #define __builtin_amdgcn_ballot_w32(flag) u32(::ballot(flag))
    #define __builtin_amdgcn_ballot_w64(flag) u64(::ballot(flag))
    #define __builtin_amdgcn_fence(order, scope)
    #define __builtin_amdgcn_wave_barrier ::sync_warp
    #define __builtin_amdgcn_s_sleep(cycles)
"#;

/// Counts the comparisons that it makes, and those that differ.
const KERNEL: &str = r#"
    struct Args { u32* counts; };
    struct Shared {};
    #define COMPARE(call) atomic_add(args.counts + (amd::call != ::call), 1u)
    KERNEL(compare, Args, Shared, THREADS, 1) {
        u32 thread = thread_index();
        for (u32 round = 0; round < WARP; round++) {
            u32 value = (thread + 1) * (round + 1) * 0x9e3779b9u;
            COMPARE(shuffle(value, value >> 20));
            COMPARE(shuffle_up(value, round));
            COMPARE(ballot(value >> 31));
            COMPARE(match_any(value >> round % 32));
            COMPARE(warp_max(value));
            COMPARE(warp_sum(value));
            // Two votes follow each other, so that a warp can run ahead from one into the next.
            bool one = amd::sync_block_any(thread == round * 5), none = amd::sync_block_any(false);
            atomic_add(args.counts + (!one || none), 1u);
        }
    }
"#;

pub(crate) fn warp_operations_and_votes_agree_with_the_simulators() {
    let [start, end] =
        ["// ---- Warp operations", "// ---- Bits"].map(|it| HEADER.find(it).unwrap());
    let text = format!("{INSTRUCTIONS}\nnamespace amd {{\n{}}}\n{KERNEL}", &HEADER[start..end]);
    let program = Program { name: "compare", text, headers: Vec::new() };
    for warp in [32, 64] {
        // The checker would not know the header's own shared memory.
        let config = Config { warp, policy: Policy::Random, checks: false, ..Config::default() };
        let sim = Sim::new(config).unwrap();
        let kernel = sim.compile(&program).unwrap_or_else(|error| panic!("{error}"));
        let (address, mut counts) = (sim.allocate(8).unwrap(), [0u32; 2]);
        // SAFETY: the kernel and the transfers use the eight bytes, which are freed after the wait.
        unsafe {
            sim.zero(address, 8).unwrap();
            sim.launch(&kernel, 1, &address.to_ne_bytes()).unwrap();
            sim.download(counts.as_mut_ptr().cast(), address, 8).unwrap();
            sim.wait().unwrap();
            sim.free(address, 8);
        }
        assert_eq!(counts, [7 * 5 * warp * warp, 0], "{warp} lanes");
    }
}
