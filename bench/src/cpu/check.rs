//! The comparison of upsweep's result with a peer's.

use rayon::prelude::*;

use crate::error::Result;

/// Fails unless both sides have the same items.
pub(super) fn check_equal<T: PartialEq + Sync>(ours: &[T], theirs: &[T]) -> Result<()> {
    if ours.len() != theirs.len() {
        let (ours, theirs) = (ours.len(), theirs.len());
        return Err(format!("MISMATCH: upsweep has {ours} items, the peer {theirs}").into());
    }
    let differs = ours.par_iter().zip(theirs).position_first(|(ours, theirs)| ours != theirs);
    differs.map_or(Ok(()), |at| Err(format!("MISMATCH at item {at} of {}", ours.len()).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_an_error() {
        let message = |theirs: &[u8]| check_equal(&[1, 2], theirs).unwrap_err().to_string();
        assert_eq!(message(&[1, 3]), "MISMATCH at item 1 of 2");
        assert_eq!(message(&[1]), "MISMATCH: upsweep has 2 items, the peer 1");
    }
}
