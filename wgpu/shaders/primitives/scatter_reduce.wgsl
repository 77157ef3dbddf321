// Combines integers of WORDS words into their places with 32-bit atomics, which every device has.
// If the places fit in workgroup memory, each workgroup first totals its own items there.

const ADD = 0u;
const MIN = 1u;
const MAX = 2u;
const AND = 3u;
const OR = 4u;
// Any other operator is an exclusive or.

// In workgroup memory, signed numbers have their sign flipped, so that they compare as unsigned.
const FLIP = select(0u, 1u << 31u, IS_SIGNED != 0u && (OPERATOR == MIN || OPERATOR == MAX));
const IDENTITY = select(0u, ~0u, OPERATOR == MIN || OPERATOR == AND);

var<workgroup> bins: array<atomic<u32>, BIN_WORDS>;

fn combine_in_bins(word: u32, bits: u32) -> u32 {
    switch OPERATOR {
        case ADD { return atomicAdd(&bins[word], bits); }
        case MIN { return atomicMin(&bins[word], bits ^ FLIP); }
        case MAX { return atomicMax(&bins[word], bits ^ FLIP); }
        case AND { return atomicAnd(&bins[word], bits); }
        case OR { return atomicOr(&bins[word], bits); }
        default { return atomicXor(&bins[word], bits); }
    }
}

fn combine_word(is_in_bins: bool, word: u32, bits: u32) -> u32 {
    if is_in_bins {
        return combine_in_bins(word, bits);
    }
    return combine_in_target(word, bits);
}

// A 64-bit sum is right once every carry has arrived, whatever their order.
fn combine_item(is_in_bins: bool, place: u32, item: u64) {
    let old = combine_word(is_in_bins, place * WORDS, u32(item));
    let high = u32(item >> 32u) + u32(OPERATOR == ADD && old + u32(item) < old);
    if WORDS == 2u && high != IDENTITY {
        _ = combine_word(is_in_bins, place * WORDS + 1u, high);
    }
}

fn visit(i: Index) {
    if keep(i) != 0u {
        let place = u64(indices(i));
        let item = u64(input(i));
        if in_range(place, u64(places())) {
            combine_item(BIN_WORDS > 1u, u32(place), item);
        }
    }
}

fn reduce_through_bins() {
    for (var word = thread; word < u32(places()) * WORDS; word += THREADS) {
        atomicStore(&bins[word], IDENTITY);
    }
    workgroupBarrier();
    visit_each();
    workgroupBarrier();
    for (var place = thread; place < u32(places()); place += THREADS) {
        let low = atomicLoad(&bins[place * WORDS]);
        let high = atomicLoad(&bins[place * WORDS + WORDS - 1u]);
        if low != IDENTITY || high != IDENTITY {
            combine_item(false, place, u64(low ^ FLIP) | (u64(high) << 32u));
        }
    }
}
