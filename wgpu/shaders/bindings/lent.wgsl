// The atomic operations of `effect!`, on the element with this index in a buffer of atomic `W`s.

fn atomic_load_B(index: u32) -> W { return atomicLoad(&words_B[index]); }
fn atomic_store_B(index: u32, value: W) { atomicStore(&words_B[index], value); }
fn atomic_swap_B(index: u32, value: W) -> W { return atomicExchange(&words_B[index], value); }
fn atomic_fetch_add_B(index: u32, value: W) -> W { return atomicAdd(&words_B[index], value); }
fn atomic_fetch_sub_B(index: u32, value: W) -> W { return atomicSub(&words_B[index], value); }
fn atomic_fetch_min_B(index: u32, value: W) -> W { return atomicMin(&words_B[index], value); }
fn atomic_fetch_max_B(index: u32, value: W) -> W { return atomicMax(&words_B[index], value); }
fn atomic_fetch_and_B(index: u32, value: W) -> W { return atomicAnd(&words_B[index], value); }
fn atomic_fetch_or_B(index: u32, value: W) -> W { return atomicOr(&words_B[index], value); }
fn atomic_fetch_xor_B(index: u32, value: W) -> W { return atomicXor(&words_B[index], value); }

// WGSL's exchange may fail even though it found the expected value.
fn atomic_compare_and_swap_B(index: u32, expected: W, value: W) -> W {
    var old = expected;
    loop {
        let outcome = atomicCompareExchangeWeak(&words_B[index], expected, value);
        old = outcome.old_value;
        if outcome.exchanged || old != expected {
            break;
        }
    }
    return old;
}

// The buffer is bound as unsigned, so a signed minimum or maximum takes a loop. Flipping the bits
// of `flip` turns the wanted order into the unsigned one.
fn atomic_fetch_first_B(index: u32, value: W, flip: W) -> W {
    var old = atomicLoad(&words_B[index]);
    while (value ^ flip) < (old ^ flip) {
        let outcome = atomicCompareExchangeWeak(&words_B[index], old, value);
        old = outcome.old_value;
        if outcome.exchanged {
            break;
        }
    }
    return old;
}
fn atomic_signed_fetch_min_B(index: u32, value: W) -> W {
    return atomic_fetch_first_B(index, value, ~(~W(0) >> 1u));
}
fn atomic_signed_fetch_max_B(index: u32, value: W) -> W {
    return atomic_fetch_first_B(index, value, ~W(0) >> 1u);
}
