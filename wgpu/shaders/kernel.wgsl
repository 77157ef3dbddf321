// What every kernel can use. The entry point sets these three before it runs the kernel's function.

var<private> thread: u32;
var<private> workgroup_index: u32;
var<private> workgroup_count: u32;

// The outcomes of comparing two items.
const LESS = 0u;
const EQUAL = 1u;
const GREATER = 2u;
const UNORDERED = 3u;

// This is zero, since no dispatch has 2^30 workgroups, but a compiler cannot tell. It also looks
// as if it differs between threads. NVIDIA's Vulkan compiler has swapped the bytes of a 16-bit
// value wrongly where it knew that value to be uniform.
fn opaque_zero() -> u32 { return (workgroup_count & (1u << 30u)) >> (thread % 2u); }

fn divide_up(a: Index, b: u32) -> Index { return (a + Index(b - 1u)) / Index(b); }

fn in_range(index: u64, len: u64) -> bool {
    if index >= len {
        raise(FAULT_INDEX, index, len, 0lu);
    }
    return index < len;
}

// The lesser of two lengths. It is a fault of this kind if that is not the first.
fn held_to(kind: u32, len: u64, most: Index) -> Index {
    if len > u64(most) {
        raise(kind, len, u64(most), 0lu);
    }
    return Index(min(len, u64(most)));
}

// The length of two inputs that are read side by side.
fn same_len(left: Index, right: Index) -> Index {
    if left != right {
        raise(FAULT_LENGTH_MISMATCH, u64(left), u64(right), 0lu);
    }
    return min(left, right);
}
