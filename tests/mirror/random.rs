//! Random steps for the state machine.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use upsweep_sim::Operation;
use upsweep_spec::MirrorState;

use crate::machine::{Action, Step, run};
use crate::model::HOST_BACKEND;

fn steps() -> impl Strategy<Value = Vec<Step>> {
    // Few lengths, so that the two vectors often match.
    let len = || select(vec![0, 1, 7, 7, 7, 20]);
    let value = || select(vec![0, 0x0102_0304]);
    let side = || select(vec![MirrorState::Host, MirrorState::Device]);
    let device = || prop::option::weighted(0.8, 0..=HOST_BACKEND);
    let places = prop::option::weighted(0.8, (0..99usize, 0..99usize));
    let action = prop_oneof![
        1 => (len(), device()).prop_map(|(len, device)| Action::Build { len, device }),
        1 => device().prop_map(Action::SetDevice),
        3 => side().prop_map(Action::Read),
        4 => (side(), places).prop_map(|(side, places)| Action::Write(side, places)),
        1 => value().prop_map(Action::Fill),
        1 => Just(Action::CopyFromSlice),
        2 => (len(), value()).prop_map(|(len, value)| Action::Resize(len, value)),
        2 => Just(Action::CopyFrom),
        1 => Just(Action::ExtendFrom),
    ];
    let fault = prop_oneof![
        4 => Just(None),
        1 => Just(Some((Operation::Allocation, 0))),
        2 => select(vec![0, 0, 1, 1, 2, 4]).prop_map(|after| Some((Operation::Transfer, after))),
    ];
    let step = (any::<bool>(), action, fault).prop_map(|(swap, action, fault)| Step {
        swap,
        action,
        fault,
    });
    prop::collection::vec(step, 0..40)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_operation_follows_the_table(steps in steps()) {
        run(&steps);
    }
}
