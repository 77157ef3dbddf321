//! Tests of the CUDA driver and its compiler.
//!
//! Those named `gpu` need a GPU. Without one, those named `fake` put the same code over a stand-in
//! for NVIDIA's library. All need NVRTC, and one that cannot run here shows as ignored.

mod compiler;
mod fake;
mod kernels;
mod memory;
mod templates;

use libtest_mimic::{Arguments, Trial};
use upsweep_gpu::cuda::{Compiler, CudaDriver};

type Test = (&'static str, fn());

macro_rules! tests {
    ($module:ident: $($test:ident),* $(,)?) => {
        [$((stringify!($test), $module::$test as fn())),*]
    };
}

fn main() {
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
    let running = tests![kernels:
        a_kernel_gets_its_arguments_and_all_shared_memory,
        a_new_gpu_stands_in_for_an_old_one,
        work_is_ordered_on_an_adopted_stream,
    ];
    let faking = tests![fake: everything_is_given_back, a_fault_in_a_kernel_loses_the_device];

    let nvrtc = Compiler::new().is_ok();
    let gpu = CudaDriver::new(0).is_ok();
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
    add("templates", nvrtc, &[&one_card]);
    // These are slow, and CI asks for them by name.
    add("templates", false, &[&more_cards]);
    add("gpu", gpu, &[&memory, &loading, &running]);
    add("fake", fake, &[&memory, &loading, &faking]);
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
