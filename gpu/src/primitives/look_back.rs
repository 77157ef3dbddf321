//! The host's side of block/look_back.cuh.

use upsweep_spec::port::{Error, Result};

use crate::call::Call;
use crate::launch::Launch;
use crate::print::Kind;

/// The `RECENT_GROUPS` of a look-back in a block of this many threads.
pub(super) fn recent_groups(call: &Call<'_>, threads: usize) -> usize {
    let tuning = &call.tuning().streaming;
    let is_large = threads / call.limits().warp as usize >= tuning.large_block_warps;
    if is_large { tuning.large_block_recent_groups } else { tuning.recent_groups }
}

/// Binds the field `status` to a tile status for the kernel's `Aggregate`, and returns the number
/// of tiles. `tile` is the C++ constant that says how many of the `len` items make a tile.
///
/// This queries the kernel, so everything else must be bound already.
pub(super) fn bind_status(
    launch: &mut Launch<'_, '_>,
    len: usize,
    tile: &'static str,
) -> Result<usize> {
    launch.later("status.next_tile", Kind::Pointer).later("status.words", Kind::Pointer);
    launch.later("status.tiles", Kind::U32).later("status.epoch", Kind::U32);
    let [tile, bytes_per_tile] = launch.query([tile, "STATUS_BYTES_PER_TILE<Aggregate>"])?;

    let tiles = len.div_ceil(tile);
    if i32::try_from(tiles).is_err() {
        return Err(Error::Unsupported { what: format!("an input of {tiles} tiles") });
    }
    let status = launch.call.tile_status(tiles * bytes_per_tile)?;
    let (next_tile, words, epoch) = (status.next_tile(), status.words(), status.epoch());
    launch.set("status.next_tile", next_tile).set("status.words", words);
    launch.set("status.tiles", tiles as u32).set("status.epoch", epoch);
    Ok(tiles)
}
