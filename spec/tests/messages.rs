//! The words of each error that a call's arguments or data can cause.

use upsweep_spec::prelude::*;
use upsweep_spec::{MAX_ITEM_BYTES, MAX_LEN, Reference, Result};

/// A line for each call, with its error's message below it.
macro_rules! messages {
    ($($call:expr;)*) => {
        [$(format!("{}\n    {}\n", stringify!($call), $call.map(drop).unwrap_err())),*].concat()
    };
}

#[test]
fn errors_name_their_cause_and_its_numbers() -> Result<()> {
    let (dev, other) = (Reference::new(), Reference::new());
    let (mut three, mut two) = (dev.upload(&[7u32, 0, 1])?, dev.upload(&[1u32, 0])?);
    let (rows, latest) = (dev.zeros(1)?, func!(|_earlier: [u8; 257], later: [u8; 257]| later));
    let falling = Strings::new(dev.upload(&[1u32, 0])?, dev.upload(b"ab")?);
    let kept = dev.defer(|dev| dev.unique(&three))?;
    let messages = messages! {
        dev.sort_pairs(&mut three, &mut two, Ascending);
        dev.copy(&three, two.slice_mut(..));
        other.reduce(&three, 0, Add);
        HostDeviceVec::<u8>::new().device();
        dev.reduce(three.slice(2..5), 0, Add);
        dev.collect(two.gather(&three));
        dev.transform(&three, func!(|x: u32| 1 / x));
        dev.argsort(&falling, Ascending);
        dev.pack(&three, 7);
        dev.pack(&three, 0);
        dev.upload_packed(&[0xa0], 3, 21);
        dev.upload_packed(&[0xa0, 0xe9], 3, 21);
        dev.zeros::<[u8; MAX_ITEM_BYTES + 1]>(1);
        dev.reduce(&rows, [0; 257], latest);
        dev.zeros::<u8>(MAX_LEN + 1);
        dev.collect(&kept);
        dev.defer(|dev| dev.copy(&kept, &mut two));
        dev.zeros::<[u8; MAX_ITEM_BYTES]>(MAX_LEN);
        dev.gather(&three, Constant::new(-1i64, 1));
        dev.segmented_reduce(&three, Counting::new(-2i32, 2), 0, Add);
    };
    insta::assert_snapshot!(messages);
    Ok(())
}
