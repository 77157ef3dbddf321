//! The stand-in for an accelerator: a few workers that take tiles and cannot talk to one another.

use std::ops::Range;
use std::thread;

/// The items in a tile. Tiles depend only on the input's length, so the grouping of a float sum
/// does too.
const TILE: usize = 256;
const WORKERS: usize = 2;
const STACK_BYTES: usize = 8 << 20;

/// Calls `work` with the number and the indices of each tile of `0..len`, and returns the results
/// in order.
pub(crate) fn map_tiles<T: Send>(
    len: usize,
    work: &(dyn Fn(usize, Range<usize>) -> T + Sync),
) -> Vec<T> {
    let tiles = len.div_ceil(TILE);
    let share = move |worker: usize| {
        let numbers = tiles * worker / WORKERS..tiles * (worker + 1) / WORKERS;
        Vec::from_iter(numbers.map(|tile| work(tile, tile * TILE..len.min((tile + 1) * TILE))))
    };
    thread::scope(|scope| {
        let start = |worker| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, move || share(worker)).expect("a thread can be started")
        };
        let workers = Vec::from_iter((0..WORKERS).map(start));
        workers.into_iter().flat_map(|worker| worker.join().expect("no tile panics")).collect()
    })
}

/// An inclusive scan by Sklansky's divide-and-conquer network. No item passes through more than log
/// n operations.
pub(crate) fn scan<T>(items: &mut [T], combine: &dyn Fn(&T, &T) -> T) {
    let (left, right) = items.split_at_mut(items.len() / 2);
    if let Some(last) = left.len().checked_sub(1) {
        scan(left, combine);
        scan(right, combine);
        right.iter_mut().for_each(|total| *total = combine(&left[last], total));
    }
}

/// Stream compaction. Calls `emit(rank, i)` for the first `capacity` indices that `flag` accepts,
/// and returns how many it accepts in all. One pass counts each tile's flags, and a second ranks
/// them.
pub(crate) fn compact(
    len: usize,
    capacity: usize,
    flag: &(dyn Fn(usize) -> bool + Sync),
    emit: &(dyn Fn(usize, usize) + Sync),
) -> usize {
    let mut starts = vec![0];
    for count in map_tiles(len, &|_, tile| tile.filter(|&i| flag(i)).count()) {
        starts.push(starts[starts.len() - 1] + count);
    }
    map_tiles(len, &|number, tile| {
        let ranked = (starts[number]..capacity).zip(tile.filter(|&i| flag(i)));
        ranked.for_each(|(rank, i)| emit(rank, i));
    });
    starts[starts.len() - 1]
}

/// Sorts the positions `0..len` stably, by binary insertion within each tile and then by merging.
/// Each step only inserts or interleaves, so every position appears once whatever `less` returns.
pub(crate) fn sorted(len: usize, less: &(dyn Fn(usize, usize) -> bool + Sync)) -> Vec<usize> {
    let mut runs = map_tiles(len, &|_, tile| {
        let mut run = Vec::new();
        for next in tile {
            run.insert(run.partition_point(|&earlier| !less(next, earlier)), next);
        }
        run
    });
    while runs.len() > 1 {
        let merge = |pair: &[Vec<usize>]| {
            let mut sides = [&pair[0][..], pair.get(1).map_or(&[], Vec::as_slice)];
            let mut merged = Vec::new();
            while let [[earlier, ..], [later, ..]] = sides {
                merged.extend(sides[usize::from(less(*later, *earlier))].split_off_first());
            }
            [&merged, sides[0], sides[1]].concat()
        };
        runs = runs.chunks(2).map(merge).collect();
    }
    runs.concat()
}
