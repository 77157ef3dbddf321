//! Each kernel is right until `bug` is set. Then the finding must name a line marked `// !`.

use upsweep_sim::{Config, Kind, Policy};

use crate::{CompilerTest, named, run, sim, with_compiler};

fn check(compiler: &str, kind: Kind, blocks: u32, body: &str) {
    let marked = |number: u32| body.lines().nth(number as usize - 2).unwrap().ends_with("// !");
    for (policy, seed) in Policy::ALL.into_iter().zip(1..) {
        let config = Config { policy, seed, ..with_compiler(compiler) };
        let sim = sim(config);
        run(&sim, body, blocks, false).unwrap_or_else(|error| panic!("a false alarm: {error}"));

        let error = run(&sim, body, blocks, true).expect_err(&format!("missed under {policy:?}"));
        let finding = sim.finding().unwrap();
        assert_eq!((finding.kind, finding.seed), (kind, seed), "{finding}");
        assert_eq!(error.to_string(), format!("the device is lost: {finding}"));
        let line = &finding.place.as_ref().unwrap().lines[0];
        assert!(line.file == "test.cu" && marked(line.number), "{finding}");
    }
}

macro_rules! planted {
    ($($name:ident: $kind:ident in $blocks:literal, $body:literal;)*) => {
        pub(crate) const COMPILER_TESTS: &[CompilerTest] = named![$($name),*];

        $(fn $name(compiler: &str) {
            check(compiler, Kind::$kind, $blocks, $body);
        })*
    };
}

planted! {
    write_past_the_end: OutOfBounds in 4, "
        fresh[b * 128 + t + bug] = 1; // !";

    read_before_the_start: OutOfBounds in 1, "
        fresh[t] = (data - bug)[t]; // !";

    wild_pointer: OutOfBounds in 1, "
        fresh[t] = *(bug ? (u32*)64 : data); // !";

    index_into_the_next_shared_array: OutOfBounds in 1, "
        if (t == 127) shared.tile[t + bug] = 1; // !";

    pointer_past_shared_memory: OutOfBounds in 1, "
        u32* words = shared.words;
        words[t + bug] = 1; // !";

    index_past_a_local_array: OutOfBounds in 1, "
        u32 items[4];
        for (u32 i = 0; i < 4 + bug; i++) items[i] = i; // !";

    struct_copy_past_the_end: OutOfBounds in 1, "
        struct Wide { u32 words[4]; } item = {};
        ((Wide*)fresh)[t + bug] = item; // !";

    atomic_past_the_end: OutOfBounds in 1, "
        atomic_add(data + 511 + bug, 1u); // !";

    prefetch_past_the_end: OutOfBounds in 1, "
        prefetch(fresh + 256 + bug, 1024); // !";

    prefetch_of_shared_memory: OutOfBounds in 1, "
        prefetch(bug ? shared.tile : data, 64); // !";

    prefetch_of_too_few_bytes: OutOfBounds in 1, "
        prefetch(data, 32 - bug); // !";

    write_to_the_arguments: OutOfBounds in 1, "
        if (bug) const_cast<Args&>(args).bug = 0; // !";

    misaligned_number: Misaligned in 1, "
        fresh[t] = *(u64*)(data + bug); // !";

    misaligned_wide_move: Misaligned in 1, "
        alignas(16) u32 items[4];
        move_aligned<16>(items, data + 2 * bug); // !";

    misaligned_local_in_a_wide_move: Misaligned in 1, "
        alignas(16) u32 items[5];
        move_aligned<16>(items + bug, data); // !";

    misaligned_atomic: Misaligned in 1, "
        atomic_add((u64*)(data + bug), 1ull); // !";

    unwritten_global: Uninitialised in 1, "
        if (!bug || t != 77) fresh[t] = 1;
        data[t] = fresh[t] + 1; // !";

    unwritten_shared_in_a_later_block: Uninitialised in 16, "
        if (!bug || b != 9) shared.tile[t] = 1;
        if (shared.tile[t] == 2) data[0] = 1; // !";

    unwritten_bytes_carried_by_copies: Uninitialised in 1, "
        if (t < 100) fresh[t] = t;
        move_aligned<4>(shared.tile + t, fresh + t);
        move_bytes<4>(shared.words + t, shared.tile + t);
        if (t < 100 + bug) data[t] = shared.words[t] + 1; // !";

    counter_not_cleared: Uninitialised in 1, "
        if (t == 0 && !bug) shared.tile[0] = 0;
        sync_block();
        atomic_add(shared.tile, 1u); // !";

    no_barrier_before_reading: Race in 2, "
        shared.tile[t] = 0;
        sync_block();
        shared.tile[t] = t; // !
        if (!bug) sync_block();
        fresh[b * 128 + t] = shared.tile[127 - t]; // !";

    no_barrier_before_reusing_a_union: Race in 2, "
        shared.words[t] = t;
        sync_block();
        u32 first = shared.words[0]; // !
        if (!bug) sync_block();
        if (t == 5) shared.bytes[1] = first; // !";

    warp_barrier_for_a_block: Race in 1, "
        data[t] = t; // !
        if (bug) sync_warp(); else sync_block();
        fresh[t] = data[t ^ 64]; // !";

    shuffle_for_a_warp_barrier: Race in 1, "
        data[t] = t; // !
        if (bug) shuffle(t, 0); else sync_warp();
        fresh[t] = data[t ^ 1]; // !";

    neighbouring_bytes_overlap: Race in 1, "
        shared.bytes[2 * t] = 1; // !
        shared.bytes[2 * t + 1 + bug] = 2; // !";

    struct_copies_collide: Race in 1, "
        Pair pair = {t, t};
        if (t < 64 + bug) shared.pairs[t % 64] = pair; // !";

    blocks_write_one_word: Race in 3, "
        if (t == 0 && bug) data[0] = 1; // !
        if (!bug) store_relaxed(data, 1u);";

    plain_write_meets_atomics: Race in 1, "
        u32* counts = data + t / WARP * WARP;
        counts[t % WARP] = 0; // !
        if (!bug) sync_warp();
        atomic_add(counts + t % 3, 1u); // !
        sync_warp();
        fresh[t] = counts[t % 3];";

    plain_read_meets_atomics: Race in 1, "
        atomic_or(data, 1u << t % 32); // !
        if (!bug) sync_block();
        if (t == 0) fresh[0] = data[0]; // !";

    no_release: Race in 4, "
        if (t == 0) shared.tile[0] = atomic_add(data, 1u);
        sync_block();
        u32 tile = shared.tile[0];
        if (t == 0 && tile > 0) while (load_acquire(data + tile) == 0) backoff();
        sync_block();
        fresh[tile * 128 + t] = tile == 0 ? 0 : fresh[tile * 128 - 1 - t] + 1; // !
        sync_block();
        if (t == 0 && bug) store_relaxed(data + tile + 1, 1u);
        if (t == 0 && !bug) store_release(data + tile + 1, 1);";

    no_acquire: Race in 1, "
        if (t == 0) fresh[0] = 1, store_release(data, 1);
        while ((bug ? load_relaxed(data) : load_acquire(data)) == 0) backoff();
        data[1 + t] = fresh[0]; // !";

    write_after_the_release: Race in 1, "
        if (t == 0) {
            if (!bug) data[1] = 1;
            store_release(data, 1);
            if (bug) data[1] = 1; // !
        }
        while (load_acquire(data) == 0) backoff();
        fresh[t] = data[1]; // !";

    ticket_before_the_barrier: Race in 4, "
        if (t < 100) data[1 + b * 100 + t] = 1; // !
        if (!bug) sync_block();
        if (sync_block_any(t == 0 && atomic_add_acq_rel(data, 1) == 3))
            for (u32 i = t; i < 400; i += 128) fresh[i] = data[1 + i]; // !";

    copy_used_before_the_wait: CopyInFlight in 1, "
        copy_async<4>(shared.tile + t, data + t);
        if (!bug) wait_for_copies();
        sync_block();
        fresh[t] = shared.tile[127 - t]; // !";

    barrier_before_the_wait_for_copies: Race in 1, "
        if (t == 0) copy_async<16>(shared.tile, data);
        if (bug) sync_block();
        wait_for_copies();
        if (!bug) sync_block();
        if (t == 0) store_relaxed(data + 9, 1u);
        while (load_relaxed(data + 9) == 0) backoff();
        fresh[t] = shared.tile[3]; // !";

    return_before_a_barrier: Divergence in 1, "
        if (bug && t >= 64) return;
        sync_block(); // !";

    barriers_in_two_branches: Divergence in 1, "
        auto meet = [] { sync_block(); }; // !
        if (bug && t >= 64) sync_block(); // !
        else meet();";

    lane_misses_a_shuffle: Divergence in 1, "
        if (!bug || t != 37) fresh[t] = shuffle(t, 0); // !";

    tiles_by_block_index: Deadlock in 64, "
        if (t != 0) return;
        u32 tile = bug ? 63 - b / 2 - b % 2 * 32 : atomic_add(data + 99, 1u);
        if (tile > 0) while (load_relaxed(data + tile - 1) == 0) backoff(); // !
        store_relaxed(data + tile, 1u);";

    whole_block_waits_for_nobody: Deadlock in 1, "
        while (sync_block_any(t == 0 && load_relaxed(data) < bug)) if (t == 0) backoff(); // !";

    shift_by_the_width: Arithmetic in 1, "
        fresh[t] = 1u << (t % 32 + bug); // !";

    division_by_zero: Arithmetic in 1, "
        fresh[t] = t / u32(!bug); // !";
}
