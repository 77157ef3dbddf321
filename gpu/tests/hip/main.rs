//! Tests of the HIP driver. None needs an AMD GPU, and none runs a kernel on one.
//!
//! Those named `fake` and `templates` put the driver over a stand-in for HIP's runtime, with the
//! real hipRTC. Without ROCm they show as ignored. `.ci/hip` installs it and runs them all.

mod code_object;
#[path = "../drivers/mod.rs"]
mod drivers;
mod fake;
mod faults;
mod host;
mod opening;
mod port;
mod templates;

use libtest_mimic::{Arguments, Trial};
use upsweep_sim::{Config, Sim};

type Test = (&'static str, fn());

macro_rules! tests {
    ($module:ident: $($test:ident),* $(,)?) => {
        [$((stringify!($test), $module::$test as fn())),*]
    };
}

fn main() {
    if opening::run_as_child() {
        return;
    }
    let host = tests![host:
        transfers_of_every_size_arrive_whole,
        memory_that_the_user_pinned_arrives_whole,
        everything_is_given_back,
        the_threads_device_and_last_error_are_left_alone,
        what_does_not_fit_is_refused,
        bad_source_is_an_error,
        a_scan_of_three_byte_items_compiles,
        the_cache_tells_architectures_apart,
        a_code_object_shows_its_shared_memory_and_its_spills,
    ];
    let faults = tests![faults:
        each_call_of_opening_can_fail,
        each_call_of_some_work_can_fail,
        running_out_of_memory_is_not_final,
        an_illegal_address_loses_the_device,
    ];
    let refusals = tests![opening:
        a_card_that_the_kernels_do_not_suit_is_refused,
        a_hiprtc_of_another_version_is_not_used,
    ];
    let port = tests![port: warp_operations_and_votes_agree_with_the_simulators];
    let templates = tests![templates: gfx942, gfx1100];

    let found = opening::installed();
    let mut trials = Vec::new();
    let mut add = |group: &'static str, able: bool, tests: &[&[Test]]| {
        for (name, test) in tests.concat() {
            let trial = Trial::test(format!("{group}::{name}"), move || {
                let _turn = matches!(group, "fake" | "templates").then(fake::take_turn);
                test();
                Ok(())
            });
            trials.push(trial.with_ignored_flag(!able));
        }
    };
    add("fake", found.has_rocm, &[&host, &faults, &refusals]);
    add("sim", Sim::new(Config::default()).is_ok(), &[&port]);
    // These are slow, and CI asks for them by name.
    add("templates", false, &[&templates]);
    add("rocm", found.has_rocm && !found.has_card, &[&tests![opening: no_card_is_a_clear_error]]);
    add(
        "rocm",
        !found.is_on_system,
        &[&tests![opening: a_missing_or_broken_library_is_a_clear_error]],
    );
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
