//! Sorting a few dozen items by counting, for each, those that go before it. That takes no table,
//! and no branch on a key.

use crate::scratch::Places;

pub(super) const MOST: usize = 64;

/// The bits of a lead that fit a positive `i32`, above the position that breaks ties.
pub(super) const LEAD_BITS: u32 = i32::BITS - 1 - MOST.ilog2();

/// Sorts at most [`MOST`] items stably, by leads of [`LEAD_BITS`].
///
/// # Safety
///
/// `spare` has as many places, which nothing else is using.
#[inline(always)]
pub(super) unsafe fn sort<T: Copy>(items: &mut [T], spare: Places<T>, lead: impl Fn(&T) -> usize) {
    let mut keys = [0; MOST];
    for (i, (key, item)) in keys.iter_mut().zip(&*items).enumerate() {
        *key = (lead(item) << MOST.ilog2() | i) as i32;
    }
    keys_to_places(&mut keys, items.len());
    // SAFETY: no two keys are equal, whatever the leads, so each place is set once.
    unsafe {
        items.iter().zip(&keys).for_each(|(item, &place)| spare.set(place as usize, item));
        items.copy_from_slice(spare.view(0..items.len()));
    }
}

/// Replaces each of the first `len` keys by how many of them are less.
fn keys_to_places(keys: &mut [i32; MOST], len: usize) {
    /// This many keys and their counts stay in vector registers.
    const LANES: usize = 16;

    let all = *keys;
    for lanes in &mut keys.as_chunks_mut::<LANES>().0[..len.div_ceil(LANES)] {
        let mut counts = [0; LANES];
        for other in &all[..len] {
            // Left to itself, the compiler would vectorise this loop and not the one inside.
            let other = std::hint::black_box(*other);
            counts
                .iter_mut()
                .zip(&*lanes)
                .for_each(|(count, &key)| *count += i32::from(other < key));
        }
        *lanes = counts;
    }
}
