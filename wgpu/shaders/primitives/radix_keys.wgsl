// Stores each key as words that sort as unsigned numbers, followed by its position.

fn visit(i: Index) {
    let words = radix_key(input(i));
    for (var word = 0u; word < KEY_WORDS; word++) {
        store_row_word(word, u32(i), words[word]);
    }
    store_row_word(KEY_WORDS, u32(i), u32(i));
}
