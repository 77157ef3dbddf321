use upsweep_spec::Reference;
use upsweep_spec::prelude::*;

fn main() {
    func!(|word: [u8; 3]| word == b"the");
    let _ = Reference::new().upload(&[b"the", b"and"]);
}
