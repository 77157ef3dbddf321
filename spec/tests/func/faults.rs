use upsweep_spec::Error;
use upsweep_spec::func::Body;
use upsweep_spec::prelude::*;

use crate::call;

macro_rules! can_fault {
    ($($closure:tt)*) => { func!($($closure)*).body().plan().can_fault };
}

#[test]
fn bad_data_is_an_error_with_its_numbers() {
    let (table, out_of_range) =
        (Counting::new(0u8, 3), Error::IndexOutOfRange { index: 3, len: 3 });
    assert_eq!(call(func!(|x: i32| 1 / x), 0), Err(Error::DivisionByZero));
    assert_eq!(call(func!(|x: u8| 1 % x), 0), Err(Error::DivisionByZero));
    assert_eq!(call(func!(|x: f32| 1.0 / x), 0.0), Ok(f32::INFINITY));
    assert_eq!(call(func!(|i: usize| table[i]), 3), Err(out_of_range.clone()));
    assert_eq!(call(func!(|i: usize| [0u8; 3][i]), 3), Err(out_of_range.clone()));
    let store = func!(|(mut row, i): ([u8; 3], usize)| {
        row[i] = 1;
        row
    });
    assert_eq!(call(store, ([0; 3], 3)), Err(out_of_range));
}

#[test]
fn code_that_does_not_run_does_not_fault() {
    assert_eq!(call(func!(|x: u32| x != 0 && 10 / x > 1), 0), Ok(false));
    assert_eq!(call(func!(|x: u32| x == 0 || 10 / x > 1), 0), Ok(true));
    assert_eq!(call(func!(|x: u32| if x == 0 { 7 } else { 10 / x }), 0), Ok(7));
}

#[test]
fn a_division_can_fault_unless_its_divisor_is_known() {
    assert!(!can_fault!(|x: i32| x / 10 + x % -3 + x.div_euclid(i32::MAX) + x / 5 as i32));
    assert!(!can_fault!(|x: u32| x / x.max(1)));
    assert!(!can_fault!(|x: f32| 1.0 / x % x));
    assert!(can_fault!(|x: u32| x / 0));
    assert!(can_fault!(|x: u32| 10 % x));
    assert!(can_fault!(|x: u32| 10 / (x + 1)));
    assert!(can_fault!(|x: u32| 10u32.div_ceil(x)));

    for (width, expected) in [(0i16, true), (1, false), (256, false), (-1, false)] {
        let nested = (0u8, [0, width]);
        let helper = func!(|x: i16| x % width);
        assert_eq!(can_fault!(|x: i16| x / width), expected);
        assert_eq!(can_fault!(|x: i64| x / width as i64), expected);
        assert_eq!(can_fault!(|x: i16| x / nested.1[1]), expected);
        assert_eq!(can_fault!(|x: i16| nested.1[0] + helper(x)), expected);
        assert!(can_fault!(|x: u8| x / width as u8));
    }
}

#[test]
fn an_index_can_fault_unless_it_is_known_to_fit() {
    type Row = [usize; 4];
    assert!(!can_fault!(|a: Row| a[0] + a[3] + a[a[0] % 4] + a[a[0] & 3] + a[a[0] >> 62]));
    assert!(!can_fault!(|a: Row| a[a[0].min(3)] + a[a[0] % a.len()]));
    assert!(!can_fault!(|(table, byte): ([u32; 256], u8)| table[byte as usize]));
    assert!(can_fault!(|(table, byte): ([u32; 256], i8)| table[byte as usize]));
    assert!(can_fault!(|a: Row| a[4]));
    assert!(can_fault!(|a: Row| a[a[0] % 5]));
    assert!(can_fault!(|a: Row| a[a[0] >> 61]));
    assert!(can_fault!(|a: Row| a[a[0] >> 126u32.min(a[1] as u32)]));
    assert!(can_fault!(|a: Row| a[a[0] % 4 - 1]));

    for (column, expected) in [(3u8, false), (4, true)] {
        assert_eq!(can_fault!(|a: Row| a[column as usize]), expected);
    }
    let table = Counting::new(0u8, 3);
    assert!(can_fault!(|_: u8| table[0]));
    assert!(!can_fault!(|_: u8| table.len()));
}

#[test]
fn a_loop_counter_is_known_to_stay_in_its_range() {
    macro_rules! sweep {
        ($row:ident, $counter:ident in [$($range:tt)*] $($index:tt)*) => {
            can_fault!(|mut $row: [usize; 4]| {
                for $counter in $($range)* {
                    $row[$($index)*] = 0;
                }
                $row
            })
        };
    }
    assert!(!sweep!(a, i in [0..4] i));
    assert!(!sweep!(a, i in [(0..a.len()).rev()] 3 - i));
    assert!(!sweep!(a, i in [0..=1] 2 * i + 1));
    assert!(sweep!(a, i in [0..=4] i));
    assert!(sweep!(a, i in [0..4] i + 1));
    assert!(sweep!(a, i in [0..4] i - 1));
    assert!(sweep!(a, i in [0..a[0]] i));
    assert!(can_fault!(|mut a: [u8; 4]| {
        for mut i in 0..4 {
            i *= 2;
            a[i] = 0;
        }
        a
    }));
}

#[test]
fn the_items_of_an_adaptor_keep_their_bounds() {
    macro_rules! sweep {
        ($row:ident, $pattern:tt in [$($sequence:tt)*] $($index:tt)*) => {
            can_fault!(|mut $row: [usize; 4]| {
                for $pattern in $($sequence)* {
                    $row[$($index)*] = 0;
                }
                $row
            })
        };
    }
    assert!(!sweep!(a, i in [(0..4).step_by(3).rev()] i));
    assert!(!sweep!(a, i in [(1..a[0] % 5).step_by(2)] i));
    assert!(!sweep!(a, (i, _) in [a.into_iter().enumerate().rev()] i));
    assert!(!sweep!(a, (_, i) in [(0..9).zip(0..=3)] i));
    assert!(sweep!(a, (i, _) in [a.into_iter().enumerate()] i + 1));
    assert!(sweep!(a, i in [(0..=4).step_by(2)] i));
    assert!(sweep!(a, i in [(0..4).step_by(a[0])] i));
    assert!(sweep!(a, i in [a] i));
}

#[test]
fn wide_divisors_and_logarithms_can_fault_unless_they_are_known() {
    assert!(!can_fault!(|x: i128| x / 10 + x % -3 + x / i128::MIN));
    assert!(can_fault!(|x: u128| 10 / x));
    for (by, expected) in [(0u128, true), (1 << 64, false)] {
        let narrow = (by >> 64) as u8;
        assert_eq!(can_fault!(|x: u128| x / by), expected);
        assert_eq!(can_fault!(|x: u128| x / narrow as u128), expected);
    }
    assert!(!can_fault!(|x: u32| (x | 1).ilog2() + x.max(1).ilog10() + x.next_multiple_of(8)));
    assert!(can_fault!(|x: u32| x.ilog2()));
}
