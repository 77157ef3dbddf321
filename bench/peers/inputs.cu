// Inputs, made on the device. Each scalar is a function of its index, so that making an input
// again restores it. `src/input.rs` mirrors the types here and describes the distributions.
#include "peer.cuh"

const char* finish(cudaError_t status);

enum class Kind : u32 { Unsigned, Signed, Float };

enum class Distribution : u32 {
    Uniform,
    Sorted,
    Reversed,
    Equal,
    Few,
    Zipf,
    Narrow,
    Normal,
    Timestamps,
    Prefix,
    Words,
    Steps,
    Runs,
    Offsets,
};

struct Recipe {
    u64 len;
    u64 seed;
    Kind kind;
    u32 scalar_bytes;
    u32 fields;
    Distribution distribution;
    u32 run_length;
    // An integer keeps this many of its low bits.
    u32 bits;
};

namespace {

#define SHARED __host__ __device__ inline

SHARED u64 mix(u64 x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

SHARED u64 noise(u64 seed, u64 index) {
    return mix((seed << 48) + (index + 1) * 0x9e3779b97f4a7c15);
}

// A number in (0, 1].
SHARED f64 unit(u64 random) { return f64((random >> 11) + 1) * 0x1p-53; }

// A Zipf distribution: `k`, from 1 to `most`, has a frequency of about `1 / k`.
SHARED u64 zipf(u64 random, u64 most) { return u64(exp2(unit(random) * log2(f64(most)))); }

SHARED u64 float_bits(f64 value, u32 bytes) {
    f32 narrow = f32(value);
    u64 bits = 0;
    if (bytes == 4) {
        memcpy(&bits, &narrow, 4);
    } else {
        memcpy(&bits, &value, 8);
    }
    return bits;
}

// The scalar that lies `place / 2^64` of the way through its type, or for a float from -1 to 1.
SHARED u64 spread(const Recipe& recipe, u64 place) {
    if (recipe.kind == Kind::Float) return float_bits(2 * unit(place) - 1, recipe.scalar_bytes);
    if (recipe.kind == Kind::Signed) place ^= u64(1) << 63;
    return place >> (64 - 8 * recipe.scalar_bytes);
}

SHARED u64 whole(const Recipe& recipe, i64 value) {
    return recipe.kind == Kind::Float ? float_bits(f64(value), recipe.scalar_bytes) : u64(value);
}

// Common words are short, early letters are common, and zeros follow the last letter.
SHARED u64 letter(u64 word, u32 position) {
    u32 length = 2 + u32(noise(0, word) % (3 + u32(log2f(f32(word))) * 3 / 4));
    f32 draw = f32(unit(noise(1, word * 32 + position)));
    return position < length ? 'a' + u32(draw * draw * 25.99f) : 0;
}

SHARED u64 scalar(const Recipe& recipe, u64 item, u32 field) {
    // The field of the `id`th of a set of uniform items.
    auto of_item = [&](u64 id) {
        return spread(recipe, noise(recipe.seed, id * recipe.fields + field));
    };
    auto at_rank = [&](u64 rank) {
        return field ? of_item(rank) : spread(recipe, rank * (~u64(0) / recipe.len));
    };
    u64 draw = noise(recipe.seed + 100, item);
    u64 own_draw = noise(recipe.seed + 200, item * recipe.fields + field);

    switch (recipe.distribution) {
        case Distribution::Uniform:
            return of_item(item);
        case Distribution::Sorted:
            return at_rank(item);
        case Distribution::Reversed:
            return at_rank(recipe.len - 1 - item);
        case Distribution::Equal:
            return of_item(0);
        case Distribution::Few:
            return of_item(draw % 16);
        case Distribution::Zipf:
            return of_item(zipf(draw, recipe.len));
        case Distribution::Narrow:
            return whole(recipe, own_draw % 1000);
        case Distribution::Normal: {
            f64 radius = sqrt(-2 * log(unit(own_draw)));
            return float_bits(radius * cos(6.283185307179586 * unit(draw)), recipe.scalar_bytes);
        }
        case Distribution::Timestamps:
            return recipe.scalar_bytes == 8
                       ? whole(recipe, 1'700'000'000'000'000'000 + draw % 86'400'000'000'000)
                       : whole(recipe, 1'700'000'000 + draw % 31'536'000);
        case Distribution::Prefix:
            return of_item((recipe.fields - field) * recipe.scalar_bytes <= 8 ? item : 0);
        case Distribution::Words:
            return letter(zipf(draw, 1 << 20), field);
        case Distribution::Steps:
            return whole(recipe, i64(own_draw % 3) - 1);
        case Distribution::Runs: {
            // One run ends at a random place in every `run_length` items.
            u32 stretch = u32(item) / recipe.run_length, place = u32(item) % recipe.run_length;
            u32 end = u32(noise(recipe.seed, stretch)) % recipe.run_length;
            return whole(recipe, stretch + (place >= end));
        }
        case Distribution::Offsets: {
            bool inner = item > 0 && item + 1 < recipe.len;
            return item * recipe.run_length - (inner ? draw % recipe.run_length : 0);
        }
    }
    return 0;
}

template <class Bits>
__global__ void generate(Bits* scalars, Recipe recipe) {
    u64 i = thread_index();
    if (i >= recipe.len * recipe.fields) return;
    u64 mask = ~u64(0) >> (64 - recipe.bits);
    scalars[i] = Bits(scalar(recipe, i / recipe.fields, u32(i % recipe.fields)) & mask);
}

}  // namespace

EXPORT const char* peers_generate(void* to, const Recipe* recipe) {
    auto launch = [&](auto* scalars) {
        generate<<<blocks_for(recipe->len * recipe->fields), BLOCK, 0, stream>>>(scalars, *recipe);
        return finish(cudaSuccess);
    };
    switch (recipe->scalar_bytes) {
        case 1:
            return launch(static_cast<u8*>(to));
        case 2:
            return launch(static_cast<u16*>(to));
        case 4:
            return launch(static_cast<u32*>(to));
        case 8:
            return launch(static_cast<u64*>(to));
        default:
            return "no scalar has that size";
    }
}
