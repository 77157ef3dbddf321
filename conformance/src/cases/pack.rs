//! Packing, scattered packed writes, and packed reads.

use super::prelude::*;
use crate::fixture::packed_bytes;

/// Alphabets of one symbol, of powers of two, of sizes between them, and of 31 bits.
const ALPHABETS: &[u64] = &[1, 3, 21, 64, 256, 426, 100_000, (1 << 31) - 1];

/// An alphabet, symbols, and the payload that XGBoost's own writer makes of them.
const KNOWN: &[(u64, &[u32], &str)] = &[
    (1, &[0, 0, 0, 0, 0], "00"),
    (2, &[1, 1, 1, 0, 1], "e8"),
    (3, &[2, 0, 0, 2, 2], "8280"),
    (21, &[20, 3, 20, 12, 11], "a0e8c580"),
    (64, &[63, 40, 37, 13, 3], "fe894d0c"),
    (256, &[255, 162, 185, 254, 252], "ffa2b9fefc"),
    (426, &[425, 253, 258, 362, 153], "d4bf6056a4c8"),
    (100000, &[99999, 31175, 58359, 58220, 34095], "c34f9e71dc7eee36c42978"),
    (
        2147483647,
        &[2147483646, 1613350650, 812393156, 1328457983, 23415651],
        "fffffffd80a71be983611624f2ea8ff02ca96c60",
    ),
    (
        4294967296,
        &[4294967295, 1005978995, 3108935431, 2598233906, 2269666559],
        "ffffffff3bf60573b94e97079adde73287485cff",
    ),
    (
        3,
        &[
            2, 0, 0, 2, 0, 2, 2, 2, 2, 2, 2, 2, 2, 2, 0, 2, 2, 1, 2, 2, 0, 1, 0, 0, 1, 2, 0, 2, 2,
            1, 0, 2, 0, 1, 2, 2, 0,
        ],
        "822aaaa29a1062921a00",
    ),
    (
        21,
        &[
            20, 18, 17, 4, 15, 3, 20, 17, 14, 10, 3, 6, 6, 14, 14, 13, 10, 13, 3, 9, 3, 4, 15, 10,
            11, 19, 19, 10, 13, 8, 8, 7, 19, 3, 18, 7, 19,
        ],
        "a4a2478e9172866339cd53469191ea5ce6a6a10798e47980",
    ),
];

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let every_width = Vec::from_iter((1..=32).map(|bits| 1 << bits));
    let alphabets = |params: ParamSet, alphabets: &[u64]| params.numbers("alphabet", alphabets);
    registry.family("pack/known_bytes", Clause::PackedFormat, known_bytes).basic(once());
    registry
        .family("pack/bulk", Clause::PackedFormat, bulk)
        .ordinary(alphabets(lens(SOME), ALPHABETS))
        .ordinary(alphabets(lens(&[0, 1, 10, 20_011]), &[1, 1 << 32]))
        .ordinary(alphabets(small_tiles(), &[426]))
        .ordinary(alphabets(lens(SOME), &[21]).offsets(&[1]))
        .medium(alphabets(lens(&[131_073]), &every_width))
        .medium(alphabets(large_tiles(), &[21]))
        .medium(alphabets(lens(&[3_000_017]), &[4, 426, (1 << 31) - 1]));
    registry
        .family("pack/scattered", Clause::PackedWrites, |dev, cx| scattered(dev, cx, 3))
        .basic(alphabets(lens(&[1000]), ALPHABETS))
        .ordinary(alphabets(lens(&[1]), &[2]))
        .ordinary(alphabets(lens(&[1000]), &[1 << 32]))
        .medium(alphabets(lens(&[131_073]), &every_width));
    registry
        .family("pack/scattered_often", Clause::PackedWrites, |dev, cx| scattered(dev, cx, 1000))
        .medium(alphabets(lens(&[1000]), ALPHABETS));
    registry
        .family("pack/overwritten", Clause::PackedWrites, overwritten)
        .ordinary(alphabets(lens(SOME), &[2, 21, (1 << 31) - 1]))
        .medium(alphabets(lens(&[300_007]), ALPHABETS));
    registry
        .family("pack/named_twice", Clause::Scatter, named_twice)
        .ordinary(alphabets(lens(SOME), &[3, 32, 512]))
        .medium(alphabets(lens(&[300_007]), &[32, 512]));
    registry
        .family("pack/filled", Clause::PackedWrites, |dev, cx| {
            let mut packed = uploaded(dev, cx, &cx.below(cx.number))?;
            dev.fill(&mut packed, 19)?;
            holds(cx, &packed, &vec![19; cx.len])
        })
        .ordinary(alphabets(lens(&[0, 3001]), &[21]));
    registry
        .family("pack/read", Clause::PackedFormat, read)
        .ordinary(alphabets(lens(SOME), &[21, (1 << 31) - 1]))
        .medium(alphabets(lens(&[131_073]), ALPHABETS));
    registry
        .family("pack/source=chain", Clause::Sources, |dev, cx| {
            CompositeSource::without_fault(cx, &|composite| from_composite(dev, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("pack/source=faulty", Clause::AfterError, |dev, cx| {
            CompositeSource::with_each_fault(cx, &|composite| from_composite(dev, composite))
        })
        .ordinary(lens(SOME));
    registry
        .family("pack/symbol_out_of_range", Clause::Errors, out_of_range)
        .ordinary(alphabets(lens(SOME), &[1, 21, 64]))
        .medium(alphabets(lens(&[300_007]), &[21]));
    registry.family("pack/bad_bytes", Clause::Errors, bad_bytes).ordinary(once());
}

/// The fewest bits, at least one, that can tell the symbols of the case's alphabet apart.
fn width(cx: &Context) -> u32 {
    (1..32).find(|bits| cx.number <= 1 << bits).unwrap_or(32)
}

fn uploaded<B: Backend>(dev: &B, cx: &Context, symbols: &[u32]) -> Result<PackedVec> {
    dev.upload_packed(&packed_bytes(symbols, width(cx)), symbols.len(), cx.number)
}

fn holds(cx: &Context, packed: &PackedVec, symbols: &[u32]) -> Check {
    equal("the length and width", (packed.len(), packed.bits()), (symbols.len(), width(cx)))?;
    same("the packed bytes", &packed.to_bytes()?, &packed_bytes(symbols, width(cx)))
}

fn known_bytes<B: Backend>(dev: &B, _: &Context) -> Check {
    for &(alphabet, symbols, hex) in KNOWN {
        let bytes = dev.pack(&dev.upload(symbols)?, alphabet)?.to_bytes()?;
        let found: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        equal(&format!("the payload for an alphabet of {alphabet}"), &*found, hex)?;
        let back = dev.upload_packed(&bytes, symbols.len(), alphabet)?;
        same("the symbols", &dev.collect(&back)?.to_vec()?, symbols)?;
    }
    Ok(())
}

fn bulk<B: Backend>(dev: &B, cx: &Context) -> Check {
    let symbols = cx.below(cx.number);
    let packed = dev.pack(cx.guarded(&symbols)?.slice(), cx.number)?;
    holds(cx, &packed, &symbols)?;
    let mut unpacked = cx.output(cx.len)?;
    dev.copy(&packed, unpacked.slice_mut())?;
    unpacked.holds("the unpacked symbols", &symbols)
}

/// Each symbol is written on its own, in order and then out of order, and read back on the device.
fn scattered<B: Backend>(dev: &B, cx: &Context, times: usize) -> Check {
    for time in 0..times {
        let symbols = cx.below(cx.number);
        let places = if time % 2 == 0 { (0..cx.len as u32).collect() } else { cx.distinct(cx.len) };
        let sent = Vec::from_iter(places.iter().map(|&place| symbols[place as usize]));
        let mut packed = dev.packed_zeros(cx.len, cx.number)?;
        dev.scatter(&dev.upload(&sent)?, &dev.upload(&places)?, &mut packed)?;
        holds(cx, &packed, &symbols)?;
        same("the unpacked symbols", &dev.collect(&packed)?.to_vec()?, &symbols)?;
    }
    Ok(())
}

fn overwritten<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (mut symbols, half) = (cx.below(cx.number), cx.len / 2);
    let mut packed = uploaded(dev, cx, &symbols)?;
    let (sent, places) = (&cx.below(cx.number)[..half], &cx.distinct(cx.len)[..half]);
    dev.scatter(&dev.upload(sent)?, &dev.upload(places)?, &mut packed)?;
    places.iter().zip(sent).for_each(|(&place, &symbol)| symbols[place as usize] = symbol);
    holds(cx, &packed, &symbols)
}

/// Every third place is written many times. One symbol lands whole, and the places between stay.
fn named_twice<B: Backend>(dev: &B, cx: &Context) -> Check {
    let symbols = cx.below(cx.number);
    let mut packed = uploaded(dev, cx, &symbols)?;
    let places = Vec::from_iter(cx.below(50).iter().map(|place| place * 3));
    // A mixture of these two is neither, and may be outside the alphabet.
    let sent = Vec::from_iter(cx.below(2).iter().map(|choice| choice + 1));
    dev.scatter(&dev.upload(&sent)?, &dev.upload(&places)?, &mut packed)?;
    let found = packed.to_vec()?;

    // A named place is expected to hold a symbol that was sent to it: the one found, if that was.
    let mut expected = symbols;
    let writes = || places.iter().map(|&place| place as usize).zip(sent.iter().copied());
    for (place, symbol) in
        writes().chain(writes().filter(|&(place, symbol)| found[place] == symbol))
    {
        expected[place] = symbol;
    }
    same("the symbols", &found, &expected)
}

fn read<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (symbols, picks) = (cx.below(cx.number), cx.below(cx.len as u64));
    let packed = uploaded(dev, cx, &symbols)?;
    same("the symbols on the host", &packed.to_vec()?, &symbols)?;
    for index in [0, 1, 7, cx.len / 2, cx.len - 1] {
        equal("one symbol on the host", packed.get(index)?, symbols[index])?;
    }
    same("a window", &dev.collect(packed.slice(3..))?.to_vec()?, &symbols[3..])?;
    let picked = dev.collect(packed.gather(&dev.upload(&picks)?))?.to_vec()?;
    same("picked symbols", &picked, &Vec::from_iter(picks.iter().map(|&i| symbols[i as usize])))
}

fn from_composite<B: Backend>(dev: &B, composite: &CompositeSource) -> Check {
    same("the symbols", &dev.pack(composite.source(), 1 << 32)?.to_vec()?, &composite.items)
}

fn out_of_range<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (alphabet, places) = (cx.number, dev.upload(&cx.distinct(cx.len))?);
    for (at, symbol) in [(0, alphabet), (cx.len / 2, 1 << 31), (cx.len - 1, alphabet)] {
        let mut symbols = cx.below(alphabet);
        symbols[at] = symbol as u32;
        let (symbols, error) =
            (dev.upload(&symbols)?, Error::SymbolOutOfRange { symbol, alphabet });
        refused("packing", dev.pack(&symbols, alphabet), error.clone())?;
        let mut packed = dev.packed_zeros(cx.len, alphabet)?;
        refused("scattering", dev.scatter(&symbols, &places, &mut packed), error)?;
        // Whatever it holds now is still a packed vector of this alphabet.
        dev.upload_packed(&packed.to_bytes()?, cx.len, alphabet)?;
    }
    bulk(dev, cx)
}

fn bad_bytes<B: Backend>(dev: &B, _: &Context) -> Check {
    for alphabet in [0, (1 << 32) + 1] {
        refused("an alphabet", dev.packed_zeros(1, alphabet), Error::BadAlphabet { alphabet })?;
    }
    let short = Error::PackedLength { len: 3, bits: 5, expected: 2, found: 1 };
    refused("too few bytes", dev.upload_packed(&[0xa0], 3, 21), short)?;
    let padded = Error::PackedPadding { len: 3 };
    refused("a set unused bit", dev.upload_packed(&[0xa0, 0xe9], 3, 21), padded)?;
    let outside = Error::SymbolOutOfRange { symbol: 21, alphabet: 21 };
    refused("a stray symbol", dev.upload_packed(&[0xa8], 1, 21), outside)?;
    let past = Error::IndexOutOfRange { index: 3, len: 3 };
    refused("a read past the end", dev.packed_zeros(3, 21)?.get(3), past)
}
