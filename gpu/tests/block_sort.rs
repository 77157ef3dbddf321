//! The sort's block-level parts can be used alone: they need nothing from a preamble.

use std::fs;
use std::path::Path;

use upsweep_sim::{Config, Sim};
use upsweep_spec::port::Memory;
use upsweep_spec::port::driver::{Driver, Header, Program};

/// Sorts the two halves of its input with tiles of two shapes, one up and one down.
const KERNEL: &str = r#"
#include "sort/block/sort.cuh"
#include "sort/keys/order.cuh"

using KeysOnly = Zip<Column<u32>, Zip<>>;
using Descending = Directed<Backwards, Ascending<4>>;
struct Args { Faults faults; u32* keys; u64 half; };
struct Shared {
    SortTile<KeysOnly, Ascending<4>, 64, 3> small;
    SortTile<KeysOnly, Descending, 64, 7> large;
};

template <class Tile, class Order>
DEVICE void sort(Tile& tile, const Faults& faults, u32* keys, u32 len, Order order) {
    KeysOnly pairs = {record(Column<u32>{keys}, Zip<>{})};
    typename Tile::Slots slots(len);
    start_load(tile.pairs(), pairs, slots);
    prepare_block_sort(tile);
    wait_for_copies();
    sync_warp();
    block_sort(tile, slots, {faults, order});
    store_sorted(pairs, tile, len);
}

KERNEL(two_sorts, Args, Shared, 64, 1) {
    sort(shared.small, args.faults, args.keys, args.half, Ascending<4>{});
    sort(shared.large, args.faults, args.keys + args.half, args.half, Descending{});
}
"#;

/// The kernel files that a block-level part may include.
fn headers() -> Vec<Header> {
    let root = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels"));
    let mut headers = Vec::new();
    for folder in ["", "thread/", "warp/", "block/", "sort/block/", "sort/keys/"] {
        for entry in fs::read_dir(root.join(folder)).unwrap() {
            let entry = entry.unwrap();
            if entry.path().is_file() {
                let name = format!("{folder}{}", entry.file_name().display()).leak();
                let text = fs::read_to_string(entry.path()).unwrap().into();
                headers.push(Header { name, text });
            }
        }
    }
    headers
}

#[test]
fn one_kernel_can_have_two_block_sorts() {
    const HALF: usize = 150;
    let mut rng = fastrand::Rng::with_seed(1);
    let keys: [u32; 2 * HALF] = std::array::from_fn(|_| rng.u32(..));
    let mut expected = keys;
    expected[..HALF].sort_unstable();
    expected[HALF..].sort_unstable_by(|a, b| b.cmp(a));

    let sim = Sim::new(Config::default()).unwrap();
    let program = Program { name: "two_sorts", text: KERNEL.into(), headers: headers() };
    let kernel = sim.compile(&program).unwrap();
    let bytes = size_of_val(&keys);
    let address = sim.allocate(bytes).unwrap();
    let mut sorted = [0; 2 * HALF];
    // Neither order can fault, so the three words of `Faults` are zero.
    let arguments = [0, 0, 0, address, HALF as u64];
    // SAFETY: the allocation has room for all keys, the kernel touches nothing else, and both
    // arrays outlive the wait.
    unsafe {
        sim.upload(address, keys.as_ptr().cast(), bytes).unwrap();
        sim.launch(&kernel, 1, bytemuck::bytes_of(&arguments)).unwrap();
        sim.download(sorted.as_mut_ptr().cast(), address, bytes).unwrap();
        sim.wait().unwrap();
        sim.free(address, bytes);
    }
    assert_eq!(sorted, expected);
}
