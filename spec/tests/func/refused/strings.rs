use upsweep_spec::Reference;
use upsweep_spec::prelude::*;

fn by_start() -> impl Order<(u32, u32)> {
    ByKey(func!(|(start, _end): (u32, u32)| start))
}

fn main() {
    let dev = Reference::new();
    let (names, scores) = (dev.upload_strings(["a"]).unwrap(), dev.upload(&[1i32]).unwrap());
    let _ = dev.argsort(&names, by_start());
    let _ = dev.argsort((&names, &scores), (by_start(), Ascending));
    let _ = dev.argsort((&names, &scores), (Ascending, Ascending, Ascending));
    let _ = dev.argsort(((&names, &scores), &scores), Ascending);
    let _ = Strings::new(dev.zeros::<f32>(2).unwrap(), names.bytes());
    let _ = Strings::new(names.offsets(), b"a");
}
