// A buffer that is bound as 64-bit atomics, because a vector of 64-bit numbers in it is lent.

fn load_word_B(word: u32) -> u32 {
    return u32(atomicLoad(&words_B[word / 2u]) >> (word % 2u * 32u));
}
