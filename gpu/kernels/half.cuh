// The 16-bit floats. They are only a form of storage: arithmetic is done in f32, and its result is
// rounded when it is stored again. BRAIN chooses bfloat16 over the IEEE half.
#pragma once
#include "port.cuh"

template <bool BRAIN>
struct Half {
    u16 bits;

    Half() = default;
    DEVICE Half(f32 value) {
        u32 wide = to_bits(value);
        if constexpr (!BRAIN) {
            bits = narrow_half(value);
        } else {
            bits = u16(value != value ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16);
        }
    }
    DEVICE operator f32() const {
        if constexpr (BRAIN) {
            return from_bits(u32(bits) << 16);
        } else {
            return widen_half(bits);
        }
    }
};
using f16 = Half<false>;
using bf16 = Half<true>;

template <bool BRAIN>
DEVICE u16 to_bits(Half<BRAIN> value) {
    return value.bits;
}
