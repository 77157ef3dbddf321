//! Each policy does what it says, and a seed replays.

use std::collections::BTreeSet;
use std::thread;

use upsweep_sim::{Config, Coverage, Policy, Sim};

use crate::{CompilerTest, Test, named, run, sim, with_compiler};

pub(crate) const TESTS: &[Test] = named![
    a_seed_replays_and_another_differs,
    policies_shape_the_order,
    a_starved_block_is_overtaken_after_it_has_begun,
    a_starved_block_outlasts_a_wait_that_changes_memory,
    devices_and_threads_run_side_by_side,
];

pub(crate) const COMPILER_TESTS: &[CompilerTest] = named![coverage_tells_which_branch_ran,];

/// Words 1 to 32 get the blocks in the order of their start, and 33 to 64 in that of their end.
/// Words 128 on get the threads of block 0 in the order of their atomic.
const RECORD_ORDER: &str = "
    if (t == 0) data[1 + atomic_add(data, 1u)] = b, shared.tile[0] = 0;
    sync_block();
    if (b == 0) data[128 + atomic_add(shared.tile, 1u)] = t;
    sync_block();
    if (t == 0) data[33 + atomic_add(data + 65, 1u)] = b;";

fn order(policy: Policy, seed: u64) -> Vec<u32> {
    run(&sim(Config { policy, seed, ..Config::default() }), RECORD_ORDER, 32, false).unwrap()
}

fn a_seed_replays_and_another_differs() {
    for policy in Policy::ALL {
        assert_eq!(order(policy, 1), order(policy, 1));
        assert_ne!(order(policy, 1), order(policy, 2));
    }
}

fn policies_shape_the_order() {
    let lanes_in_order = |data: &[u32]| data[128..256].iter().filter(|&&t| t < 32).is_sorted();
    let in_order = order(Policy::InOrder, 0);
    assert!(in_order[1] < 6 && lanes_in_order(&in_order));
    assert!(order(Policy::ReverseStart, 0)[1] >= 32 - 6);
    assert!(!lanes_in_order(&order(Policy::Random, 0)));
    assert!(!lanes_in_order(&order(Policy::ShuffledLanes, 0)));

    let (alone, together) = (order(Policy::OneBlock, 0), order(Policy::Random, 0));
    assert_eq!(alone[1..33], alone[33..65]);
    assert_ne!(together[1..33], together[33..65]);
}

fn a_starved_block_is_overtaken_after_it_has_begun() {
    let overtaken_by = |seed| {
        let data = order(Policy::StarvedBlock, seed);
        let rank = |block, of: &[u32]| of.iter().position(|&b| b == block).unwrap();
        (0..32).map(|b| rank(b, &data[33..65]).saturating_sub(rank(b, &data[1..33]))).max()
    };
    assert!((0..4).map(overtaken_by).max() > Some(Some(20)));
}

fn a_starved_block_outlasts_a_wait_that_changes_memory() {
    let body = "
        if (t != 0) return;
        for (u32 i = 0; i < 1000; i++) load_relaxed(data + 2);
        atomic_add(data, 1u);
        while (load_relaxed(data) < 2) atomic_add(data + 1, 1u);";
    let sim = sim(Config { policy: Policy::StarvedBlock, ..Config::default() });
    assert_eq!(run(&sim, body, 2, false).unwrap()[0], 2);
}

fn devices_and_threads_run_side_by_side() {
    let count = |sim: Sim| {
        for _ in 0..4 {
            assert_eq!(run(&sim, "atomic_add(data, 1u);", 8, false).unwrap()[0], 1024);
        }
    };
    let shared = sim(Config::default());
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| count(shared.clone()));
            scope.spawn(|| count(sim(Config::default())));
        }
    });
}

fn coverage_tells_which_branch_ran(compiler: &str) {
    let body = "
        if (bug)
            data[t] = 1;
        else
            data[t] = 2;";
    let covered = |bug| {
        let sim = sim(Config { coverage: true, ..with_compiler(compiler) });
        run(&sim, body, 1, bug).unwrap();
        sim.coverage().remove(0)
    };
    let missed = |coverage: &Coverage| {
        let blocks = coverage.blocks().unwrap().into_iter();
        let lines = blocks.filter(|(_, ran)| !ran).map(|(line, _)| line.number);
        // g++ puts the ends of both branches on the closing brace.
        Vec::from_iter(lines.filter(|&line| line < 7))
    };
    let (mut first, second) = (covered(true), covered(false));
    assert_eq!([missed(&first), missed(&second)], [[6], [4]], "{compiler}");
    let lines_run = |coverage: &Coverage| {
        let positions = coverage.positions_run().unwrap().into_iter();
        let lines = positions.filter(|it| it.file == "test.cu").map(|it| it.line);
        BTreeSet::from_iter(lines.filter(|line| [4, 6].contains(line)))
    };
    assert_eq!([lines_run(&first), lines_run(&second)], [[4].into(), [6].into()]);
    assert_eq!(first.kernel(), second.kernel());
    first.add(&second);
    assert_eq!(missed(&first), [0; 0]);
}
