// A buffer that is bound as atomic words, since threads share some of them.

fn load_word_B(word: u32) -> u32 { return atomicLoad(&words_B[word]); }
fn store_word_B(word: u32, bits: u32) { atomicStore(&words_B[word], bits); }

// A thread gathers its narrow stores to one word. If they fill the word, one plain store does for
// them all. Every kernel ends with a flush.
var<private> pending_word_B: u32;
var<private> pending_bits_B: u32;
var<private> pending_mask_B: u32;

fn store_masked_B(word: u32, bits: u32, mask: u32) {
    if word != pending_word_B {
        flush_B();
        pending_word_B = word;
    }
    pending_bits_B = (pending_bits_B & ~mask) | bits;
    pending_mask_B |= mask;
}

fn flush_B() {
    if pending_mask_B == ~0u {
        atomicStore(&words_B[pending_word_B], pending_bits_B);
    } else if pending_mask_B != 0u {
        atomicAnd(&words_B[pending_word_B], ~pending_mask_B);
        atomicOr(&words_B[pending_word_B], pending_bits_B);
    }
    pending_bits_B = 0u;
    pending_mask_B = 0u;
}

// These stores may race with others to the same place, and one of them must win whole.
fn atomic_store_8_B(at: u32, bits: u32) { replace_bits_B(at, bits, 0xffu); }
fn atomic_store_16_B(at: u32, bits: u32) { replace_bits_B(at, bits, 0xffffu); }

fn replace_bits_B(at: u32, bits: u32, mask: u32) {
    let shift = at % 4u * 8u;
    loop {
        let old = atomicLoad(&words_B[at / 4u]);
        let replaced = (old & ~(mask << shift)) | (bits << shift);
        if atomicCompareExchangeWeak(&words_B[at / 4u], old, replaced).exchanged {
            break;
        }
    }
}
