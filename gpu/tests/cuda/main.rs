//! Tests of the CUDA driver and its compiler.
//!
//! Those named `gpu` need a GPU. Without one, those named `fake` put the same code over a stand-in
//! for NVIDIA's library, and those named `sim` put the same load, scaled down, on the simulator.
//! One that cannot run here shows as ignored. The `gpu` tests need nothing but this executable.

mod compiler;
mod fake;
mod interop;
mod kernels;
mod load;
mod memory;
mod templates;
mod trace;

use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use load::Rig;
use upsweep_gpu::cuda::{Compiler, CudaDriver};
use upsweep_sim::{Config, Sim};

type Test = (&'static str, fn());

macro_rules! tests {
    ($module:ident: $($test:ident),* $(,)?) => {
        [$((stringify!($test), $module::$test as fn())),*]
    };
    ($module:ident on a rig: $($test:ident),* $(,)?) => {
        [$((stringify!($test), $module::$test as fn(Rig))),*]
    };
}

fn main() {
    if load::run_as_child() {
        return;
    }
    let compiler = tests![compiler:
        every_architecture_gives_a_cubin_and_its_shape,
        the_cache_tells_headers_apart,
        bad_source_is_an_error,
    ];
    let one_card = tests![templates: sm_75];
    let more_cards = tests![templates: sm_80, sm_89, sm_90, sm_120];
    let memory = tests![memory:
        transfers_of_every_size_arrive_whole,
        parts_of_a_pinned_range_arrive_whole,
        threads_share_the_staging_buffers,
        pinning_is_bounded,
        running_out_of_memory_is_not_final,
        the_callers_context_stays_current,
    ];
    let loading = tests![kernels: what_does_not_fit_is_refused];
    let tracing = tests![trace: compiles_launches_and_transfers_are_events];
    let running = tests![kernels:
        a_kernel_gets_its_arguments_and_all_shared_memory,
        a_new_gpu_stands_in_for_an_old_one,
    ];
    let sharing = tests![interop:
        their_buffers_are_used_in_order,
        our_vectors_are_used_in_order,
        a_raw_pointer_is_used_in_order,
        what_cannot_be_shared_is_refused,
    ];
    let embedded = tests![interop: their_buffers_are_sources_sinks_and_targets];
    let loads = tests![load on a rig:
        threads_share_a_device,
        processes_share_a_card,
        a_cold_damaged_or_missing_cache_changes_no_result,
        float_sums_repeat_their_bits,
        running_out_of_memory_loses_nothing,
    ];
    let faking = tests![fake: everything_is_given_back, a_fault_in_a_kernel_loses_the_device];

    let nvrtc = Compiler::new().is_ok();
    let gpu = CudaDriver::new(0).is_ok();
    let sim = Sim::new(Config::default()).is_ok();
    let fake = nvrtc && fake::can_stand_in();
    let mut trials = Vec::new();
    let mut add = |group: &'static str, able: bool, tests: &[&[Test]]| {
        for (name, test) in tests.concat() {
            let trial = Trial::test(format!("{group}::{name}"), move || {
                if group == "fake" {
                    fake::install();
                }
                test();
                Ok(())
            });
            trials.push(trial.with_ignored_flag(!able));
        }
    };
    add("nvrtc", nvrtc, &[&compiler]);
    add("templates", nvrtc && sim && Path::new(templates::FOLDER).is_dir(), &[&one_card]);
    // These are slow, and CI asks for them by name.
    add("templates", false, &[&more_cards]);
    add("gpu", gpu, &[&memory, &loading, &tracing, &sharing, &running, &embedded]);
    add("fake", fake, &[&memory, &loading, &tracing, &sharing, &faking]);
    for (rig, able) in [(Rig::Gpu, gpu), (Rig::Sim, sim)] {
        for (name, test) in loads {
            let trial = Trial::test(format!("{}::{name}", rig.name()), move || {
                test(rig);
                Ok(())
            });
            trials.push(trial.with_ignored_flag(!able));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
