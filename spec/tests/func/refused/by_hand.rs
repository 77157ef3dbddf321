//! Only `func!` can vouch that the native code and the tree of a function agree.

use upsweep_spec::func::runtime::{FromMacro, Node, Witness, func};

fn main() {
    let _ = func(
        FromMacro::new(),
        Witness::<((u8,), ())>::new(),
        (),
        |_| (),
        |lowering| lowering.run(&[], &Node::Block(&[])),
    );
}
