//! The port header means what the CUDA port's does.

use upsweep_sim::Config;
use upsweep_spec::Error;
use upsweep_spec::driver::{Driver, Header, Program};

use crate::{CompilerTest, Test, named, program, run, sim, with_compiler};

pub(crate) const TESTS: &[Test] = named![bad_programs_are_errors,];

pub(crate) const COMPILER_TESTS: &[CompilerTest] = named![
    warp_operations_at_both_widths,
    atomics_bits_and_floats,
    padding_and_idle_lanes_raise_nothing,
    structs_by_value_are_seen_or_said_not_to_be,
    findings_name_headers_and_callers,
];

fn warp_operations_at_both_widths(compiler: &str) {
    let body = "
        data[t] = shuffle(t, t + 1);
        data[128 + t] = shuffle_up(t, 3);
        data[256 + t] = count_ones(ballot(t % 2)) + trailing_zeros(ballot(t % WARP == WARP - 1));
        data[384 + t] = sync_block_any(t == 99) + 2 * sync_block_any(false) + 4 * block_count();";
    for (warp, checks) in [(32, true), (64, false), (64, true), (32, false)] {
        let expected: [&dyn Fn(u32) -> u32; 4] = [
            &|t| t - t % warp + (t + 1) % warp,
            &|t| if t % warp < 3 { t } else { t - 3 },
            &|_| warp / 2 + warp - 1,
            &|_| 5,
        ];
        let expected: Vec<_> = expected.into_iter().flat_map(|row| (0..128).map(row)).collect();
        let sim = sim(Config { warp, checks, ..with_compiler(compiler) });
        assert_eq!(run(&sim, body, 1, false).unwrap(), expected);
    }
}

fn atomics_bits_and_floats(compiler: &str) {
    let body = "
        if (t == 0) data[1] = data[3] = ~0u;
        sync_block();
        atomic_add(data, t), atomic_and(data + 1, ~(1u << t % 8)), atomic_or(data + 2, 1u << t % 8);
        atomic_min(data + 3, t + 7), atomic_max(data + 4, t), atomic_add((u64*)(data + 6), 1ull << 31);
        if (atomic_exchange(data + 5, 9u) != 0) return;
        data[8] = leading_zeros(0u) + leading_zeros(1ull) + trailing_zeros(0ull);
        data[9] = swap_bytes(0x01020304);
        f32 near_one = from_bits(0x3f800001u + bug);
        data[10] = to_bits(near_one * near_one - from_bits(0x3f800002u));
        data[11] = to_bits(from_bits(2u + bug) / 2);
        data[12] = __builtin_fmod(7.0 + bug, 4.0);
        constexpr static u32 TABLE[2] = {5, 6};
        data[13] = TABLE[bug];";
    let data = run(&sim(with_compiler(compiler)), body, 1, false).unwrap();
    assert_eq!(data[..14], [8128, !0xff, 0xff, 7, 127, 9, 0, 64, 159, 0x04030201, 0, 1, 3, 5]);
}

fn padding_and_idle_lanes_raise_nothing(compiler: &str) {
    let body = "
        struct Padded { u8 flag; u64 sum; } item, idle[2];
        item.flag = 1, item.sum = t;
        Padded* slots = (Padded*)shared.words;
        if (t < 16) slots[t].flag = 1, slots[t].sum = t;
        shared.tile[t] = shuffle(idle[0].sum, 0);
        sync_block();
        idle[1] = slots[t % 32];
        if (t < 16) data[t] = idle[1].sum + item.flag;";
    let data = run(&sim(with_compiler(compiler)), body, 1, false).unwrap();
    assert!(data[..16].iter().copied().eq(1..17));
}

fn structs_by_value_are_seen_or_said_not_to_be(compiler: &str) {
    let body = "
        auto make = [] { return Pair{1, 2}; };
        if (t < 64 + bug) shared.pairs[t % 64] = make();
        sync_block();
        data[t] = shared.words[t];";
    let sim = sim(with_compiler(compiler));
    assert_eq!(run(&sim, body, 1, false).unwrap()[..4], [1, 2, 1, 2]);
    let excused = sim.blind_spots().iter().any(|spot| spot.contains("by value"));
    assert_eq!(excused, compiler == "g++");
    assert!(run(&sim, body, 1, true).is_err() || excused);
}

fn findings_name_headers_and_callers(compiler: &str) {
    let text = "DEVICE void poke(u32* place) {\n *place = 1;\n}".into();
    let mut program = program("\n poke(fresh + 512);");
    program.text = program.text.replacen('\n', "\n#include \"deep/poke.cuh\"\n", 1);
    program.headers.push(Header { name: "deep/poke.cuh", text });
    let policy = upsweep_sim::Policy::InOrder;
    let sim = sim(Config { seed: 7, policy, ..with_compiler(compiler) });
    let kernel = sim.compile(&program).unwrap();
    let data = crate::zeros(&sim);
    crate::launch(&sim, &kernel, 1, [data, data, 0]).unwrap();
    let error = crate::read(&sim, data).unwrap_err();
    let thread = sim.finding().unwrap().place.unwrap().thread;
    let expected = format!(
        "the device is lost: out of bounds: a write of 4 bytes at offset 2048 in an allocation \
             of 2048 bytes\n  in kernel test, block 0, thread {thread}, at deep/poke.cuh:2\n    \
             from test.cu:4\n  replay with seed 7 and policy InOrder"
    );
    assert_eq!(error.to_string(), expected);
}

fn bad_programs_are_errors() {
    let sim = sim(Config { profile: upsweep_sim::Profile::TINY, ..Config::default() });
    let edit = |from, to| Program { text: program("").text.replace(from, to), ..program("") };
    let header = |name| Program { headers: vec![Header { name, text: "".into() }], ..program("") };
    for (program, expected) in [
        (program("nonsense;"), "nonsense"),
        (program("void missing(); missing();"), "missing"),
        (edit("Shared, 128", "Shared, 512"), "512 threads"),
        (edit("Shared, 128", "Shared, 48"), "48 threads"),
        (edit("tile[128]", "tile[4096]"), "16896 bytes of shared memory"),
        (Program { name: "other", ..program("") }, "no KERNEL(other"),
        (Program { name: "-o test", ..program("") }, "identifier"),
        (header("../outside.cuh"), "relative path"),
        (header("port.cuh"), "relative path"),
    ] {
        let error = sim.compile(&program).unwrap_err();
        assert!(matches!(&error, Error::Compile { log, .. } if log.contains(expected)), "{error}");
    }
    run(&sim, "", 1, false).unwrap();
}
