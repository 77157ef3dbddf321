use std::collections::BTreeMap;

use upsweep_spec::port::bytes_of;

use super::corpus::Corpus;
use super::*;

const LEN: usize = 1 << 14;

fn named<K: Element>(kinds: &[Keys<K>], name: &str) -> Vec<K> {
    kinds.iter().find(|keys| keys.name == name).expect(name).all(LEN)
}

/// How often each distinct key occurs, with the most frequent first.
fn counts<K: Ord>(keys: impl IntoIterator<Item = K>) -> Vec<usize> {
    let mut counts = BTreeMap::new();
    keys.into_iter().for_each(|key| *counts.entry(key).or_insert(0) += 1);
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_by(|a, b| b.cmp(a));
    counts
}

/// Asserts that about `share` of the items have a property.
#[track_caller]
fn assert_share<T>(items: &[T], share: f64, property: impl Fn(&T) -> bool) {
    let found = items.iter().filter(|item| property(item)).count() as f64 / items.len() as f64;
    assert!((found - share).abs() < 0.02, "{found} is not about {share}");
}

fn descents(keys: &[u64]) -> usize {
    keys.windows(2).filter(|pair| pair[0] > pair[1]).count()
}

#[test]
fn pieces_make_the_same_input_as_the_whole() {
    for keys in integers::keys64() {
        let mut piece = vec![0; 3];
        keys.piece(1 << 12, 1000, 50, &mut piece);
        assert_eq!(piece, keys.all(1 << 12)[1000..1050], "{}", keys.name);
    }
}

#[test]
fn keys_differ_in_the_highest_bit_that_the_peer_is_told_and_in_none_above() {
    fn check<K: Element + Into<u64>>(kinds: Vec<Keys<K>>) {
        for kind in kinds {
            let keys: Vec<u64> = kind.all(1 << 16).into_iter().map(Into::into).collect();
            let differing = keys.iter().fold(0, |bits, key| bits | key ^ keys[0]);
            assert_eq!(differing.ilog2() + 1, kind.bits(1 << 16), "{}", kind.name);
        }
    }
    check(integers::keys32());
    check(integers::keys64());
    check(integers::narrow());
    check(segments::all().into_iter().map(|segments| segments.keys).collect());
}

#[test]
fn integers_of_either_width_have_their_stated_shapes() {
    fn check<K: Element + Into<u64>>(kinds: &[Keys<K>]) {
        let keys = |name| Vec::<u64>::from_iter(named(kinds, name).into_iter().map(Into::into));
        let bits = 8 * size_of::<K>() as u32;
        assert_eq!(counts(keys("each-4-times")), [4; LEN / 4]);
        assert_eq!(counts(keys("each-1000-times"))[..LEN / 1000], [1000; LEN / 1000]);
        assert!(descents(&keys("each-1000-times")) > LEN / 3);
        assert_eq!(counts(keys("16-distinct")).len(), 16);
        assert_eq!(counts(keys("1000-distinct")).len(), 1000);
        assert_share(&keys("half-null"), 0.5, |key| key.count_ones() == bits);
        assert_share(&keys("and-of-3"), 1.0 / 8.0, |key| key & 1 == 1);
        assert_share(&keys("and-of-5"), 1.0 / 32.0, |key| key & 1 == 1);
        assert_share(&keys("log-uniform"), 0.5, |key| key >> (bits / 2 - 1) == 0);
        assert!(keys("outliers").iter().filter(|&key| key >> 16 != 0).count() < 10);
        assert!((LEN / 200..LEN / 50).contains(&descents(&keys("nearly-sorted"))));
        assert_eq!(descents(&keys("sorted-runs")), 15);
        assert_eq!(descents(&keys("descending")), LEN - 1);

        // Of 2^20 Zipf ids, the first has a twentieth of the draws and the first three a tenth.
        let zipf = counts(keys("zipf-hashed"));
        assert!((LEN / 23..LEN / 17).contains(&zipf[0]));
        assert!((LEN / 11..LEN / 9).contains(&zipf[..3].iter().sum()));
    }
    check(&integers::keys32());
    check(&integers::keys64());
}

#[test]
fn permutations_have_each_key_once() {
    let kinds = integers::keys32();
    for name in ["permutation", "bit-reversed"] {
        assert_eq!(counts(named(&kinds, name)), [1; LEN]);
    }
    assert_eq!(named(&kinds, "bit-reversed")[..4], [0, 8192, 4096, 12288]);
}

#[test]
fn morton_codes_interleave_clustered_points() {
    for bit in 0..21 {
        assert_eq!(integers::spread_by_three(1 << bit), 1 << (3 * bit));
    }
    // Uniform points would fill nearly all of these 4096 cells.
    let cells = counts(named(&integers::keys32(), "morton").iter().map(|code| code >> 18));
    assert!((64..600).contains(&cells.len()), "{}", cells.len());
}

#[test]
fn rmat_edges_choose_their_quadrants_as_graph500_does() {
    let edges = named(&integers::keys64(), "rmat");
    for level in [0, 10, 20] {
        for (quadrant, share) in [(0, 0.57), (1, 0.19), (1 << 32, 0.19), (1 << 32 | 1, 0.05)] {
            assert_share(&edges, share, |edge| edge >> level & (1 << 32 | 1) == quadrant);
        }
    }
}

#[test]
fn floats_have_their_stated_shapes() {
    fn check<K: Element + Into<f64>>(kinds: &[Keys<K>]) {
        let keys = |name| Vec::<f64>::from_iter(named(kinds, name).into_iter().map(Into::into));
        for kind in kinds {
            let ordinary = |key: &f64| key.is_finite() && key.to_bits() != (-0f64).to_bits();
            assert!(keys(kind.name).iter().all(ordinary), "{}", kind.name);
        }
        assert_share(&keys("normal"), 0.683, |key| key.abs() < 1.0);
        assert_share(&keys("log-normal"), 0.683, |key| key.ln().abs() < 3.0);
        assert_share(&keys("sparse"), 0.9, |&key| key == 0.0);
        assert_share(&keys("prices"), 0.5, |key| (key * 100.0).round() % 100.0 == 99.0);
        assert_share(&keys("probabilities"), 0.77, |key| !(0.01..0.99).contains(key));

        let sums = keys("noisy-sums");
        let exact = counts(sums.iter().map(|sum| (sum * 10.0).round() as u64)).len();
        assert!(counts(sums.iter().map(|sum| sum.to_bits())).len() > 2 * exact);
    }
    check(&floats::keys32());
    check(&floats::keys64());
}

#[test]
fn made_up_text_has_its_stated_shape() {
    let (short, long) = (text::keys32(&Arc::default()), text::keys64(&Arc::default()));
    let urls = named(&long, "urls");
    assert!(urls.iter().all(|url| url.starts_with(b"https://") && url[63] == 0));
    assert!(named(&short, "urls").iter().zip(&urls).all(|(cut, url)| url.starts_with(cut)));
    let hosts = counts(urls.iter().map(|url| url.split(|&byte| byte == b'/').nth(2)));
    assert!((900..=1000).contains(&hosts.len()) && hosts[0] > LEN / 12);

    let slashes = |path: &[u8; 64]| path.iter().filter(|&&byte| byte == b'/').count();
    assert!(named(&long, "paths").iter().all(|path| slashes(path) == 8));
    assert!(bytes_of(&named(&short, "hex")).iter().all(u8::is_ascii_hexdigit));

    let prefixed = named(&long, "prefix-odd-row");
    assert_eq!(prefixed[0], [0; 64]);
    assert_eq!(counts(prefixed.iter().map(|key| &key[..56])), [LEN - 1, 1]);
    assert_eq!(counts(prefixed).len(), LEN);
}

/// The strings of one kind, each as a vector of its own.
fn texts(corpus: &Arc<Corpus>, name: &str) -> Vec<String> {
    let kinds = strings::all(corpus);
    let (offsets, bytes) = kinds.iter().find(|texts| texts.name == name).expect(name).all(LEN);
    assert_eq!((offsets.len(), offsets[LEN] as usize), (LEN + 1, bytes.len()));
    let text = String::from_utf8(bytes).unwrap();
    offsets.windows(2).map(|ends| text[ends[0] as usize..ends[1] as usize].into()).collect()
}

#[test]
fn made_up_strings_have_their_stated_shapes() {
    let corpus = &Arc::default();
    let padded_urls = named(&text::keys64(corpus), "urls");
    let unpadded = |url| str::from_utf8(url).unwrap().trim_end_matches('\0');
    assert!(padded_urls.iter().map(|url| unpadded(url)).eq(&texts(corpus, "urls")));
    let paths = texts(corpus, "paths");
    assert!(paths.iter().all(|path| path[..64] == paths[0][..64] && path.len() > 80));
    assert!(counts(texts(corpus, "words"))[0] > LEN / 25);

    let phrases = texts(corpus, "phrases");
    assert_eq!(counts(phrases.iter().flat_map(|phrase| phrase.split(' '))).len(), 92);
    (1..=5).for_each(|words| assert_share(&phrases, 0.2, |it| it.split(' ').count() == words));

    let (is_valid, scores) = strings::nullable_scores();
    let rows = Vec::from_iter(is_valid.all(LEN).into_iter().zip(scores.all(LEN)));
    assert_share(&rows, 0.1, |&row| row == (0, 0));
    assert_share(&rows, 0.45, |&(is_valid, score)| is_valid == 1 && score < 0);
}

#[test]
fn real_text_comes_from_the_named_files() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    let read = || Corpus::read(&[folder.path().into()]);
    assert!(read().is_err());
    assert!(Corpus::read(&[folder.path().join("missing")]).is_err());
    write("a.txt", b"to be,\r\n\nor to");
    write(".hidden", b"hidden");
    write("binary", b"binary\xff");

    let corpus = Arc::new(read().unwrap());
    let distinct = |keys: &[u8], width| {
        let text = |key| str::from_utf8(key).unwrap().trim_end_matches('\0').to_owned();
        Vec::from_iter(std::collections::BTreeSet::from_iter(keys.chunks(width).map(text)))
    };
    let words = named(&text::keys32(&corpus), "real-words");
    assert_eq!(distinct(bytes_of(&words), 32), ["be", "or", "to"]);
    assert_share(&words, 0.5, |word| word.starts_with(b"to"));
    let long = text::keys64(&corpus);
    assert_eq!(distinct(bytes_of(&named(&long, "real-lines")), 64), ["or to", "to be,"]);
    assert!(texts(&corpus, "real-lines").iter().all(|line| line == "or to" || line == "to be,"));
    assert_share(&texts(&corpus, "real-words"), 0.5, |word| word == "to");
    assert_eq!(counts(named(&long, "real-suffixes")).len(), corpus.text.len());
}

#[test]
fn columns_fill_the_ranges_that_the_peers_know() {
    let (six, three) = (tables::six_columns().all(LEN), tables::three_narrow().all(LEN));
    let distinct = [0, 1, 2, 3, 4].map(|column| counts(six.iter().map(|row| row[column])).len());
    assert_eq!(distinct, [4, 16, 100, 365, 1000]);
    let bits = [0, 1, 2, 3, 4, 5]
        .map(|column| six.iter().map(|row| row[column]).max().unwrap().ilog2() + 1);
    assert_eq!(bits, [2, 4, 7, 9, 10, 32]);
    assert_eq!([0, 1, 2].map(|column| three.iter().map(|row| row[column]).max()), [Some(999); 3]);

    let shops = tables::hierarchy().all(LEN);
    assert_eq!(counts(shops.iter().map(|row| &row[..3])), counts(shops.iter().map(|row| row[2])));
}

#[test]
fn segments_cover_their_keys_with_their_stated_lengths() {
    const KEYS: usize = 1 << 18;
    let mut lengths = BTreeMap::new();
    for segments in segments::all() {
        let offsets = segments.offsets(KEYS);
        assert!(offsets[0] == 0 && offsets.is_sorted() && offsets.last() == Some(&(KEYS as u32)));
        let each = Vec::from_iter(offsets.windows(2).map(|ends| ends[1] - ends[0]));
        lengths.insert(segments.keys.name, each);
    }
    let long = |name| Vec::from_iter(lengths[name].iter().copied().filter(|&length| length > 31));
    assert_eq!(counts(&lengths["csr"]).len(), 32);
    assert_eq!(long("csr"), [0; 0]);
    assert_eq!(long("short-and-one-long"), [10_000]);
    assert_share(&lengths["mostly-empty"], 0.9, |&length| length == 0);
    assert_share(&lengths["power-law"], 0.063, |&length| length >= 28);
    assert!(long("power-law").iter().any(|&length| length > 3000));
    assert_eq!(lengths["64-equal"], [KEYS as u32 / 64; 64]);
}
