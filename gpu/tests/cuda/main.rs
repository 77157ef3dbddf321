//! Tests of the CUDA driver and its compiler.
//!
//! Those named `gpu` need a GPU. Without one, those named `fake` put the same code over a stand-in
//! for NVIDIA's library, and those named `sim` put the same load, scaled down, on the simulator.
//! One that cannot run here shows as ignored. The `gpu` tests need nothing but this executable.

mod altered_sim;
mod background;
mod capture;
mod compiler;
mod drafts;
#[path = "../drivers/mod.rs"]
mod drivers;
mod fake;
mod interop;
mod kernels;
mod load;
mod loans;
mod memory;
mod recordings;
mod templates;
mod trace;

use std::env;
use std::fs::File;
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

/// Waits until no other test is using the device, in any process. A capture, a full card and a wait
/// for the whole context each affect all who share it.
fn take_turn() -> File {
    let executable = File::open(env::current_exe().unwrap()).unwrap();
    executable.lock().unwrap();
    executable
}

fn main() {
    if load::run_as_child() || background::run_as_child() {
        return;
    }
    let compiler = tests![compiler:
        every_architecture_gives_a_cubin_and_its_shape,
        the_cache_tells_headers_apart,
        bad_source_is_an_error,
    ];
    let one_card = tests![templates: sm_75, integers_of_128_bits_on_sm_75];
    let more_cards = tests![templates: sm_80, sm_89, sm_90, sm_120];
    let memory = tests![memory:
        transfers_of_every_size_arrive_whole,
        parts_of_a_mirror_arrive_whole,
        threads_share_the_staging_buffers,
        cudarc_can_copy_to_a_mirror,
        memory_that_the_user_pinned_arrives_whole,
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
        a_vector_that_is_given_away_is_used_in_order,
        what_is_given_away_outlives_its_device,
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
    let filling = tests![memory: the_pool_makes_room_for_local_memory];
    let lending = tests![loans:
        leaked_imports_keep_their_order,
        leaked_exports_keep_their_order,
        every_reader_of_an_export_is_waited_for,
        every_reader_of_an_import_is_waited_for,
        without_event_tracking_a_buffers_own_stream_is_in_order,
    ];
    let capturing = tests![capture:
        calls_under_a_capture_are_refused,
        drops_leave_a_capture_valid,
        a_capture_of_another_stream_stays_valid,
        sharing_beside_a_third_streams_capture_is_an_error,
        a_capture_of_a_buffers_stream_is_refused,
    ];
    let joining = tests![recordings: only_an_opt_in_joins_a_capture];
    let replaying = tests![recordings:
        a_users_graph_replays_with_new_contents,
        a_long_chain_sees_each_result_before_it,
        queued_chains_of_several_threads_see_their_own_results,
    ];
    let interrupted = tests![capture: a_refused_wait_leaves_no_fault_for_the_next_call, a_refused_wait_leaves_no_fault_for_the_next_replay];
    let faking = tests![fake:
        everything_is_given_back,
        what_is_given_away_is_freed_once,
        what_is_dropped_under_a_capture_is_given_back_later,
        work_that_another_thread_captures_is_an_error,
        sharing_makes_the_host_wait_only_on_an_old_driver,
        the_pool_makes_room_to_load_and_to_launch_a_kernel,
        work_is_flushed_before_it_is_polled_for,
        a_fault_in_a_kernel_loses_the_device,
    ];

    let compiling = tests![background:
        an_exit_waits_for_the_optimised_build_of_a_draft,
        a_precompiled_cache_serves_every_length_when_it_is_read_only,
        a_bad_setting_is_an_error,
    ];

    let drafting = tests![drafts:
        drafts_select_what_the_reference_does,
        a_draft_groups_a_float_sum_as_the_optimised_build_does,
    ];

    let speculating = tests![background:
        a_first_long_sort_does_not_wait_for_its_levels,
        other_lengths_are_compiled_unasked,
        an_exit_in_the_middle_of_a_compile_is_clean,
    ];

    let nvrtc = Compiler::new().is_ok();
    let can_speculate = Compiler::new().is_ok_and(|compiler| compiler.version() >= (12, 8));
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
                let _turn = matches!(group, "gpu" | "fake").then(take_turn);
                test();
                Ok(())
            });
            trials.push(trial.with_ignored_flag(!able));
        }
    };
    add("nvrtc", nvrtc, &[&compiler]);
    add("templates", nvrtc && sim && Path::new(drivers::templates::FOLDER).is_dir(), &[&one_card]);
    // These are slow, and CI asks for them by name.
    add("templates", false, &[&more_cards]);
    let on_both =
        [&memory[..], &loading, &tracing, &sharing, &lending, &capturing, &joining, &compiling]
            .concat();
    add("gpu", gpu, &[&on_both, &running, &embedded, &filling, &replaying]);
    add("fake", fake, &[&on_both, &faking]);
    add("gpu", gpu && can_speculate, &[&speculating]);
    add("fake", fake && can_speculate, &[&speculating]);
    add("sim", sim, &[&interrupted, &drafting]);
    for (rig, able) in [(Rig::Gpu, gpu), (Rig::Sim, sim)] {
        for (name, test) in loads {
            let trial = Trial::test(format!("{}::{name}", rig.name()), move || {
                let _turn = (rig == Rig::Gpu).then(take_turn);
                test(rig);
                Ok(())
            });
            trials.push(trial.with_ignored_flag(!able));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
