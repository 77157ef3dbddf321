// A least-significant-digit radix sort of rows of ROW_WORDS words, of which the first KEY_WORDS are
// the key. Each pass counts the digits in each workgroup's share, scans the counts, and scatters
// (Merrill and Grimshaw, "High Performance and Scalable Radix Sorting").
//
// The device chooses the digits, so that they cover only bits in which the keys differ. The host
// queues as many passes as any keys could need, and those that are left over return at once.

const THREADS = 256u;
const DIGITS = 256u;
const TILE = THREADS * ITEMS;

// `schedule` holds the number of passes, then the word and the shift of each, and then how many
// keys have each digit in the current pass.
const DIGIT_TOTALS = 2u + 8u * KEY_WORDS;

// What a word of a key holds, unless it is all or part of an integer.
const WHOLE_F32 = 1u;
const LOW_OF_F64 = 2u;
const HIGH_OF_F64 = 3u;

struct Digit {
    word: u32,
    shift: u32,
    flip: u32,
    kind: u32,
}

// Each of `key_words` has four times the word's place in a row plus its kind, and then the bits to
// flip. The most significant comes first.
fn digit_in(key_word: u32, shift: u32) -> Digit {
    let about = key_words(Index(0))[key_word];
    return Digit(select(about[0] / 4u, 0u, KEY_WORDS == 1u), shift, about[1], about[0] % 4u);
}

fn current_digit() -> Digit {
    let key_word = select(schedule[1u + 2u * pass_number()], 0u, KEY_WORDS == 1u);
    return digit_in(key_word, schedule[2u + 2u * pass_number()]);
}

fn ordered_word(digit: Digit, word: u32) -> u32 {
    let is_float = HAS_F32 != 0u && digit.kind == WHOLE_F32;
    return select(word, ordered_bits_f32(word), is_float) ^ digit.flip;
}

fn value_of(digit: Digit, word: u32) -> u32 {
    return (ordered_word(digit, word) >> digit.shift) % DIGITS;
}

// The rows of this workgroup, which are whole tiles but for the last.
fn own_rows() -> vec2<u32> {
    let len = u32(input_len());
    let share = u32(divide_up(divide_up(Index(len), TILE), shares())) * TILE;
    return min(vec2(workgroup_index, workgroup_index + 1u) * share, vec2(len));
}

// Loads one word of ITEMS rows that are `stride` apart, and repeats the last row before `end`. The
// word is a constant in each branch, so that its loads are in flight together.
fn load_words(word: u32, first: u32, stride: u32, end: u32) -> array<u32, ITEMS> {
    var words: array<u32, ITEMS>;
    for (var each_word = 0u; each_word < ROW_WORDS; each_word++) {
        if each_word == word {
            for (var k = 0u; k < ITEMS; k++) {
                words[k] = load_row_word(each_word, min(first + k * stride, end - 1u));
            }
        }
    }
    return words;
}

// As `load_words`, for the word that holds a digit. The order of an f64 depends on both its words,
// so for that this gives half of its ordered bits.
fn load_digit_words(digit: Digit, first: u32, stride: u32, end: u32) -> array<u32, ITEMS> {
    if HAS_F64 == 0u || digit.kind < LOW_OF_F64 {
        return load_words(digit.word, first, stride, end);
    }
    let half = digit.kind - LOW_OF_F64;
    var words = load_words(digit.word - half, first, stride, end);
    let high_words = load_words(digit.word - half + 1u, first, stride, end);
    for (var k = 0u; k < ITEMS; k++) {
        let ordered = ordered_bits_f64(u64(words[k]) | (u64(high_words[k]) << 32u));
        words[k] = select(u32(ordered), u32(ordered >> 32u), digit.kind == HIGH_OF_F64);
    }
    return words;
}

// ---- Choosing the digits

var<workgroup> differences: array<atomic<u32>, KEY_WORDS>;

fn clear_differences() {
    if thread < KEY_WORDS {
        atomicStore(&differences[thread], 0u);
    }
    workgroupBarrier();
}

// Finds the bits in which some key of the share differs from the first key of all.
fn find_differences() {
    clear_differences();
    let rows = own_rows();
    for (var key_word = 0u; key_word < KEY_WORDS; key_word++) {
        let digit = digit_in(key_word, 0u);
        let first_key = ordered_word(digit, load_digit_words(digit, 0u, 0u, 1u)[0]);
        var bits = 0u;
        for (var first = rows.x; first < rows.y; first += TILE) {
            let words = load_digit_words(digit, first + thread, THREADS, rows.y);
            for (var k = 0u; k < ITEMS; k++) {
                bits |= ordered_word(digit, words[k]) ^ first_key;
            }
        }
        if (bits & ~atomicLoad(&differences[key_word])) != 0u {
            atomicOr(&differences[key_word], bits);
        }
    }
    workgroupBarrier();
    if thread < KEY_WORDS {
        counts[thread * shares() + workgroup_index] = atomicLoad(&differences[thread]);
    }
}

// Each digit starts at the lowest differing bit that no earlier digit covers.
fn choose_digits() {
    clear_differences();
    for (var key_word = 0u; key_word < KEY_WORDS; key_word++) {
        var bits = 0u;
        for (var share = thread; share < shares(); share += THREADS) {
            bits |= counts[key_word * shares() + share];
        }
        atomicOr(&differences[key_word], bits);
    }
    workgroupBarrier();
    if thread > 0u {
        return;
    }
    var passes = 0u;
    for (var key_word = KEY_WORDS; key_word > 0u; key_word--) {
        var bits = atomicLoad(&differences[key_word - 1u]);
        while bits != 0u {
            let shift = firstTrailingBit(bits);
            schedule[1u + 2u * passes] = key_word - 1u;
            schedule[2u + 2u * passes] = shift;
            passes++;
            bits &= ~((DIGITS - 1u) << shift);
        }
    }
    schedule[0] = passes;
}

// ---- Counting

var<workgroup> histogram: array<atomic<u32>, DIGITS>;

fn count_digits() {
    if pass_number() >= schedule[0] {
        return;
    }
    atomicStore(&histogram[thread], 0u);
    workgroupBarrier();
    let digit = current_digit();
    let rows = own_rows();
    for (var first = rows.x; first < rows.y; first += TILE) {
        let words = load_digit_words(digit, first + thread, THREADS, rows.y);
        for (var k = 0u; k < ITEMS; k++) {
            if first + k * THREADS + thread < rows.y {
                atomicAdd(&histogram[value_of(digit, words[k])], 1u);
            }
        }
    }
    workgroupBarrier();
    counts[thread * shares() + workgroup_index] = atomicLoad(&histogram[thread]);
}

// Sixteen threads each sum sixteen numbers. A word of padding after each keeps the banks apart.
var<workgroup> partial_sums: array<u32, 16 * 17>;

// The sum of the numbers of the threads before this one, and the sum of them all. A barrier must
// come between two calls.
fn scan_threads(number: u32) -> vec2<u32> {
    partial_sums[thread + thread / 16u] = number;
    workgroupBarrier();
    if thread < 16u {
        var sum = 0u;
        for (var k = 0u; k < 16u; k++) {
            let next = partial_sums[thread * 17u + k];
            partial_sums[thread * 17u + k] = sum;
            sum += next;
        }
        partial_sums[thread * 17u + 16u] = sum;
    }
    workgroupBarrier();
    var sums = vec2(partial_sums[thread + thread / 16u], 0u);
    for (var k = 0u; k < 16u; k++) {
        let sum = partial_sums[k * 17u + 16u];
        sums += vec2(select(0u, sum, k < thread / 16u), sum);
    }
    return sums;
}

// Each workgroup scans the counts of one digit.
fn scan_counts() {
    if pass_number() >= schedule[0] {
        return;
    }
    let each = (shares() + THREADS - 1u) / THREADS;
    let own = workgroup_index * shares() + min(vec2(thread, thread + 1u) * each, vec2(shares()));
    var sum = 0u;
    for (var at = own.x; at < own.y; at++) {
        sum += counts[at];
    }
    var sums = scan_threads(sum);
    for (var at = own.x; at < own.y; at++) {
        let next = counts[at];
        counts[at] = sums.x;
        sums.x += next;
    }
    if thread == 0u {
        schedule[DIGIT_TOTALS + workgroup_index] = sums.y;
    }
}

// ---- Scattering

// The threads rank their keys in teams, which stand in for subgroups. A team has a counter for
// each digit. Its high half counts keys, and its low half has a bit for each member whose current
// key has that digit. A word of padding puts two teams' counters for a digit in different banks.
const TEAM = 16u;
const TEAMS = THREADS / TEAM;
const COUNTER_WORDS = TEAMS * (DIGITS + 1u);

// This holds the counters, and then one word of each row of the tile at a time.
var<workgroup> staging: array<atomic<u32>, max(COUNTER_WORDS, TILE)>;

// Adding this to the rank of a key in its tile gives its row in the output.
var<workgroup> digit_offsets: array<u32, DIGITS>;

fn scatter_rows() {
    if pass_number() >= schedule[0] {
        return;
    }
    let digit = current_digit();
    let rows = own_rows();
    let member = thread % TEAM;
    let counters = thread / TEAM * (DIGITS + 1u);
    // Each thread keeps the next output row of the digit that has its number.
    var next_row = scan_threads(schedule[DIGIT_TOTALS + thread]).x;
    next_row += counts[thread * shares() + workgroup_index];

    for (var first = rows.x; first < rows.y; first += TILE) {
        // A team takes neighbouring rows, so the ranks keep their order. Rows past the end have
        // the last digit, and so rank after all others.
        let own = first + thread / TEAM * TEAM * ITEMS + member;
        var words = load_digit_words(digit, own, TEAM, rows.y);
        for (var team = 0u; team < TEAMS; team++) {
            atomicStore(&staging[team * (DIGITS + 1u) + thread], 0u);
        }
        workgroupBarrier();

        var ranks: array<u32, ITEMS>;
        for (var k = 0u; k < ITEMS; k++) {
            let value = select(DIGITS - 1u, value_of(digit, words[k]), own + k * TEAM < rows.y);
            atomicAdd(&staging[counters + value], (1u << TEAM) | (1u << member));
            workgroupBarrier();
            let counter = atomicLoad(&staging[counters + value]);
            workgroupBarrier();
            let peers = counter % (1u << TEAM);
            if peers >> member == 1u {
                atomicSub(&staging[counters + value], peers);
            }
            // Until the counters are scanned, the high half holds the place of this key's counter.
            let rank_in_team = (counter >> TEAM) - countOneBits(peers >> member);
            ranks[k] = ((counters + value) << 16u) | rank_in_team;
        }
        workgroupBarrier();

        var total = 0u;
        var before: array<u32, TEAMS>;
        for (var team = 0u; team < TEAMS; team++) {
            before[team] = total;
            total += atomicLoad(&staging[team * (DIGITS + 1u) + thread]) >> TEAM;
        }
        let first_rank = scan_threads(total).x;
        for (var team = 0u; team < TEAMS; team++) {
            atomicStore(&staging[team * (DIGITS + 1u) + thread], first_rank + before[team]);
        }
        digit_offsets[thread] = next_row - first_rank;
        next_row += total;
        workgroupBarrier();
        for (var k = 0u; k < ITEMS; k++) {
            ranks[k] = (ranks[k] & 0xffffu) + atomicLoad(&staging[ranks[k] >> 16u]);
        }

        // The word with the digit goes first, since it says where each sorted row belongs. If the
        // key has an f64, `load_digit_words` may have changed that word's bits. The first turn then
        // stores nothing, and one more turn at the end moves the word as it is in the row.
        const TURNS = ROW_WORDS + HAS_F64;
        var destinations: array<u32, ITEMS>;
        for (var turn = 0u; turn < TURNS; turn++) {
            let word = (digit.word + turn) % ROW_WORDS;
            workgroupBarrier();
            for (var k = 0u; k < ITEMS; k++) {
                atomicStore(&staging[ranks[k]], words[k]);
            }
            if turn + 1u < TURNS {
                words = load_words((word + 1u) % ROW_WORDS, own, TEAM, rows.y);
            }
            workgroupBarrier();
            for (var k = 0u; k < ITEMS; k++) {
                let rank = k * THREADS + thread;
                let bits = atomicLoad(&staging[rank]);
                if turn == 0u {
                    destinations[k] = digit_offsets[value_of(digit, bits)] + rank;
                }
                if turn >= HAS_F64 && first + rank < rows.y {
                    store_row_word(word, destinations[k], bits);
                }
            }
        }
        workgroupBarrier();
    }
}

// An odd number of passes leaves the rows in scratch.
fn copy_back() {
    if schedule[0] % 2u == 0u {
        return;
    }
    let rows = own_rows();
    for (var first = rows.x; first < rows.y; first += TILE) {
        for (var word = 0u; word < ROW_WORDS; word++) {
            let words = load_words(word, first + thread, THREADS, rows.y);
            for (var k = 0u; k < ITEMS; k++) {
                store_row_word(word, min(first + k * THREADS + thread, rows.y - 1u), words[k]);
            }
        }
    }
}
