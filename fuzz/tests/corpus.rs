//! Replays each target's corpus. The sort's is replayed by `sort_paths.rs`.

macro_rules! replay {
    ($($target:ident),*) => {$(
        #[test]
        fn $target() {
            let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/", stringify!($target));
            assert!(upsweep_fuzz::replay(folder.as_ref(), upsweep_fuzz::$target).unwrap() > 0);
        }
    )*};
}

replay!(scan, others, packed, mirror, function, chain);
