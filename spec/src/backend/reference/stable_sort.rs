//! A merge sort. The standard library's sorts may panic on a comparator that is no order.

use crate::error::Result;
use crate::memory::host_vec;

/// The items, stably sorted. Whatever `less` says, each appears once.
pub(super) fn stable_sort<T: Copy>(items: &[T], less: &dyn Fn(T, T) -> bool) -> Result<Vec<T>> {
    let mut merged = host_vec(items.len())?;
    if items.len() < 2 {
        merged.extend_from_slice(items);
        return Ok(merged);
    }
    let (first, second) = items.split_at(items.len() / 2);
    let mut later = stable_sort(second, less)?.into_iter().peekable();
    for earlier in stable_sort(first, less)? {
        // A later item overtakes an earlier one only if it is strictly less.
        merged.extend(std::iter::from_fn(|| later.next_if(|&next| less(next, earlier))));
        merged.push(earlier);
    }
    merged.extend(later);
    Ok(merged)
}
