//! The operators that reductions and scans are tested with. Each has a model in plain Rust, and
//! makes items that expose a particular mistake.

use upsweep_spec::Operator;

use super::prelude::*;

pub(super) trait OperatorModel {
    type Item: Element;
    const NAME: &str;
    const CLAUSE: Clause;

    fn operator(cx: &Context) -> impl Operator<Self::Item>;

    fn combine(left: Self::Item, right: Self::Item) -> Self::Item;

    /// An initial value. It is not the identity, where the operator allows that.
    fn start(cx: &Context) -> Self::Item;

    fn items(cx: &Context) -> Vec<Self::Item> {
        cx.items()
    }
}

/// A primitive that takes an operator.
pub(super) trait Fold {
    const NAME: &str;

    fn check<B: Backend, A: OperatorModel>(dev: &B, cx: &Context) -> Check;
}

/// Registers the family of one primitive and one operator. `add` gives it its inputs.
pub(super) fn family<B: Backend, F: Fold, A: OperatorModel>(
    registry: &mut Registry<B>,
    add: fn(&mut Family),
) {
    add(&mut registry.family(&[F::NAME, A::NAME].join("/"), A::CLAUSE, F::check::<B, A>));
}

/// Registers one primitive with every operator.
pub(super) fn register<B: Backend, F: Fold>(registry: &mut Registry<B>) {
    family::<B, F, Sum>(registry, every_len);
    family::<B, F, Composition>(registry, every_edge);
    family::<B, F, TaggedSum>(registry, every_edge);
    family::<B, F, ByteSum>(registry, every_offset);
    family::<B, F, Greatest>(registry, every_offset);
    family::<B, F, Ends>(registry, every_offset);
    family::<B, F, LongSum>(registry, one_len);
    family::<B, F, WholeSum>(registry, one_len);
    family::<B, F, Least>(registry, one_len);
    family::<B, F, WideSum>(registry, |family| {
        family.ordinary(lens(&[601])).medium(lens(&[100_003]));
    });
    family::<B, F, FieldSum>(registry, one_len);
    family::<B, F, Parity>(registry, beyond_a_simulator);
    family::<B, F, Matrices>(registry, beyond_a_simulator);
}

pub(super) fn every_len(family: &mut Family) {
    family.ordinary(lens(LENS)).ordinary(lens(SOME).offsets(&[1]));
    family.medium(lens(MANY)).medium(lens(MOST));
}

pub(super) fn every_edge(family: &mut Family) {
    family.ordinary(small_tiles()).ordinary(lens(&[2305, 20_011]));
    family.medium(large_tiles()).medium(lens(MANY)).medium(lens(&[(1 << 24) + 3]));
}

fn every_offset(family: &mut Family) {
    family.ordinary(lens(SOME).offsets(&[0, 3]));
    family.medium(lens(MANY)).medium(lens(&[100_003]).offsets(&[1, 2, 4, 7, 8]));
}

pub(super) fn one_len(family: &mut Family) {
    family.ordinary(lens(SOME)).medium(lens(MANY));
}

fn beyond_a_simulator(family: &mut Family) {
    family.medium(lens(SOME)).medium(lens(MANY)).medium(lens(&[100_003]).offsets(&[1]));
}

macro_rules! sums {
    ($($name:ident $ty:ident $clause:ident;)*) => {$(
        pub(super) struct $name;

        impl OperatorModel for $name {
            type Item = $ty;
            const NAME: &str = concat!("op=add/item=", stringify!($ty));
            const CLAUSE: Clause = Clause::$clause;

            fn operator(_: &Context) -> impl Operator<$ty> {
                Add
            }

            fn combine(left: $ty, right: $ty) -> $ty {
                left.wrapping_add(right)
            }

            fn start(_: &Context) -> $ty {
                101
            }
        }
    )*};
}
sums! {
    Sum u32 Results;
    ByteSum u8 Accumulator;
    LongSum i64 Accumulator;
}

/// The maximum of negative numbers, which exposes padding with zeros.
pub(super) struct Greatest;

impl OperatorModel for Greatest {
    type Item = i16;
    const NAME: &str = "op=max/item=i16";
    const CLAUSE: Clause = Clause::NoIdentity;

    fn operator(_: &Context) -> impl Operator<i16> {
        Max
    }

    fn combine(left: i16, right: i16) -> i16 {
        left.max(right)
    }

    fn start(_: &Context) -> i16 {
        -31_000
    }

    fn items(cx: &Context) -> Vec<i16> {
        let rising = |(i, noise)| (i * 30_000 / cx.len) as i16 - 32_000 + noise as i16;
        cx.below(1500).into_iter().enumerate().map(rising).collect()
    }
}

/// The function `x * scale + shift`.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub(super) struct Affine {
    scale: u32,
    shift: u32,
}

/// Composition of affine functions, which is not commutative. Odd scales are invertible, so
/// swapping any two operands changes the result.
pub(super) struct Composition;

impl OperatorModel for Composition {
    type Item = Affine;
    const NAME: &str = "op=compose/item=struct";
    const CLAUSE: Clause = Clause::OperandOrder;

    fn operator(_: &Context) -> impl Operator<Affine> {
        func!(|f: Affine, g: Affine| Affine {
            scale: f.scale * g.scale,
            shift: f.shift * g.scale + g.shift,
        })
    }

    fn combine(f: Affine, g: Affine) -> Affine {
        let shift = f.shift.wrapping_mul(g.scale).wrapping_add(g.shift);
        Affine { scale: f.scale.wrapping_mul(g.scale), shift }
    }

    fn start(_: &Context) -> Affine {
        Affine { scale: 7, shift: 3 }
    }

    fn items(cx: &Context) -> Vec<Affine> {
        cx.items().into_iter().map(|f: Affine| Affine { scale: f.scale | 1, ..f }).collect()
    }
}

/// A sum that keeps the tag, and divides by zero if an operand lacks it. This exposes an operator
/// that is applied to garbage, even if the backend discards the result.
pub(super) struct TaggedSum;

impl OperatorModel for TaggedSum {
    type Item = u32;
    const NAME: &str = "op=refuses_garbage/item=u32";
    const CLAUSE: Clause = Clause::RealOperands;

    fn operator(cx: &Context) -> impl Operator<u32> {
        let tag = cx.tag;
        func!(|a: u32, b: u32| {
            let real = a >> 24 == tag && b >> 24 == tag;
            (tag << 24 | (a + b) & 0xff_ffff) / (real as u32)
        })
    }

    fn combine(left: u32, right: u32) -> u32 {
        left & 0xff00_0000 | left.wrapping_add(right) & 0xff_ffff
    }

    fn start(cx: &Context) -> u32 {
        cx.tag << 24 | 101
    }

    fn items(cx: &Context) -> Vec<u32> {
        cx.tagged()
    }
}

/// The first, the last and the sum, in an item whose size is no power of two.
pub(super) struct Ends;

impl OperatorModel for Ends {
    type Item = [u8; 3];
    const NAME: &str = "op=ends/item=u8x3";
    const CLAUSE: Clause = Clause::OperandOrder;

    fn operator(_: &Context) -> impl Operator<[u8; 3]> {
        func!(|a: [u8; 3], b: [u8; 3]| [a[0], b[1], a[2] + b[2]])
    }

    fn combine(a: [u8; 3], b: [u8; 3]) -> [u8; 3] {
        [a[0], b[1], a[2].wrapping_add(b[2])]
    }

    fn start(_: &Context) -> [u8; 3] {
        [1, 2, 3]
    }
}

/// Floats whose sums are exact in any grouping. The first third are -0.0, which +0.0 would change.
pub(super) struct WholeSum;

impl OperatorModel for WholeSum {
    type Item = f32;
    const NAME: &str = "op=add/item=f32";
    const CLAUSE: Clause = Clause::NoIdentity;

    fn operator(_: &Context) -> impl Operator<f32> {
        Add
    }

    fn combine(left: f32, right: f32) -> f32 {
        left + right
    }

    fn start(_: &Context) -> f32 {
        -0.0
    }

    fn items(cx: &Context) -> Vec<f32> {
        let whole = |(i, draw)| if i < cx.len / 3 { -0.0 } else { draw as f32 - 2.0 };
        cx.below(5).into_iter().enumerate().map(whole).collect()
    }
}

/// The minimum of floats. The input starts with NaNs, and later adds infinity, a finite number,
/// +0.0 and -0.0.
pub(super) struct Least;

impl OperatorModel for Least {
    type Item = f64;
    const NAME: &str = "op=min/item=f64";
    const CLAUSE: Clause = Clause::Floats;

    fn operator(_: &Context) -> impl Operator<f64> {
        Min
    }

    fn combine(left: f64, right: f64) -> f64 {
        let numbers = [left, right].into_iter().filter(|x| !x.is_nan());
        numbers.min_by(f64::total_cmp).unwrap_or(f64::NAN)
    }

    fn start(_: &Context) -> f64 {
        f64::NAN
    }

    fn items(cx: &Context) -> Vec<f64> {
        let choices = [f64::NAN, -f64::NAN, f64::INFINITY, 1.5, 0.0, -0.0];
        let pick = |(i, draw)| choices[draw as usize % (1 + i * choices.len() / cx.len)];
        cx.below(60).into_iter().enumerate().map(pick).collect()
    }
}

/// The largest accumulator.
pub(super) struct WideSum;

impl OperatorModel for WideSum {
    type Item = [u64; 32];
    const NAME: &str = "op=add/item=u64x32";
    const CLAUSE: Clause = Clause::WideItems;

    fn operator(_: &Context) -> impl Operator<[u64; 32]> {
        func!(|a: [u64; 32], b: [u64; 32]| {
            let mut sum = a;
            for i in 0usize..32 {
                sum[i] += b[i];
            }
            sum
        })
    }

    fn combine(a: [u64; 32], b: [u64; 32]) -> [u64; 32] {
        std::array::from_fn(|i| a[i].wrapping_add(b[i]))
    }

    fn start(_: &Context) -> [u64; 32] {
        [101; 32]
    }
}

/// Numbers of several kinds and widths, one of which makes the struct need 16-byte alignment.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub(super) struct Account {
    balance: i128,
    counts: [u16; 4],
    whole: f64,
}

/// `Add` on each number of a struct. Its floats are small integers, whose sums are exact.
pub(super) struct FieldSum;

impl OperatorModel for FieldSum {
    type Item = Account;
    const NAME: &str = "op=add/item=struct_with_i128";
    const CLAUSE: Clause = Clause::EachNumber;

    fn operator(_: &Context) -> impl Operator<Account> {
        Add
    }

    fn combine(a: Account, b: Account) -> Account {
        Account {
            balance: a.balance.wrapping_add(b.balance),
            counts: std::array::from_fn(|i| a.counts[i].wrapping_add(b.counts[i])),
            whole: a.whole + b.whole,
        }
    }

    fn start(_: &Context) -> Account {
        Account { balance: -101 << 64, counts: [1, 2, 3, 4], whole: 5.0 }
    }

    fn items(cx: &Context) -> Vec<Account> {
        cx.items()
            .into_iter()
            .map(|it: Account| Account { whole: it.counts[0].into(), ..it })
            .collect()
    }
}

pub(super) struct Parity;

impl OperatorModel for Parity {
    type Item = bool;
    const NAME: &str = "op=xor/item=bool";
    const CLAUSE: Clause = Clause::Results;

    fn operator(_: &Context) -> impl Operator<bool> {
        BitXor
    }

    fn combine(left: bool, right: bool) -> bool {
        left != right
    }

    fn start(_: &Context) -> bool {
        true
    }
}

/// The product of 2 by 2 matrices whose determinants are odd, so that it never decays to zero.
pub(super) struct Matrices;

impl OperatorModel for Matrices {
    type Item = [u32; 4];
    const NAME: &str = "op=product/item=u32x4";
    const CLAUSE: Clause = Clause::OperandOrder;

    fn operator(_: &Context) -> impl Operator<[u32; 4]> {
        func!(|a: [u32; 4], b: [u32; 4]| [
            a[0] * b[0] + a[1] * b[2],
            a[0] * b[1] + a[1] * b[3],
            a[2] * b[0] + a[3] * b[2],
            a[2] * b[1] + a[3] * b[3],
        ])
    }

    fn combine(a: [u32; 4], b: [u32; 4]) -> [u32; 4] {
        let term = |at: usize, k: usize| a[at / 2 * 2 + k].wrapping_mul(b[2 * k + at % 2]);
        std::array::from_fn(|at| term(at, 0).wrapping_add(term(at, 1)))
    }

    fn start(_: &Context) -> [u32; 4] {
        [3, 4, 5, 7]
    }

    fn items(cx: &Context) -> Vec<[u32; 4]> {
        cx.items().into_iter().map(|[a, b, c, d]: [u32; 4]| [a | 1, b & !1, c, d | 1]).collect()
    }
}
