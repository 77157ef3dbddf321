// A buffer that is bound as plain words.

fn load_word_B(word: u32) -> u32 { return words_B[word]; }
fn store_word_B(word: u32, bits: u32) { words_B[word] = bits; }
