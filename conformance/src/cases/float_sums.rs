//! Sums that round: within their bound, and the same bits wherever and whenever they are taken.

use upsweep_spec::Slice;

use super::prelude::*;
use super::reduce_by_key::run_numbers;
use crate::fixture::Held;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let small = || lens(&[20_011]).shapes(&[Shape::Normal]);
    let large = || lens(&[250_000, 3_000_017]).shapes(&[Shape::Normal]);
    let clause = Clause::FloatSums;
    let mut family = |name, body, small: Grid| {
        registry.family(name, clause, body).ordinary(small).medium(large());
    };
    family("reduce/rounding/item=f32", reduce::<B, f32>, small());
    family("inclusive_scan/rounding/item=f32", scan::<B, f32>, small());
    family("reduce_by_key/rounding/item=f32", reduce_by_key::<B, f32>, small());
    registry.family("reduce/rounding/item=f64", clause, reduce::<B, f64>).medium(large());
    registry.family("inclusive_scan/rounding/item=f64", clause, scan::<B, f64>).medium(large());
    registry
        .family("reduce_by_key/rounding/item=f64", clause, reduce_by_key::<B, f64>)
        .medium(large().numbers("run", &[1000, 3_000_017]));
}

trait Rounded: Number + Into<f64> + Default {
    const EPSILON: f64;
}

impl Rounded for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;
}

impl Rounded for f64 {
    const EPSILON: f64 = f64::EPSILON;
}

fn reduce<B: Backend, T: Rounded>(dev: &B, cx: &Context) -> Check {
    let sums = |input: Slice<T>| Ok(vec![dev.reduce(input, T::default(), Add)?]);
    repeats(cx, &vec![0; cx.len], Wanted::Totals, &sums)
}

fn scan<B: Backend, T: Rounded>(dev: &B, cx: &Context) -> Check {
    let sums = |input: Slice<T>| dev.inclusive_scan(input, Add)?.to_vec();
    repeats(cx, &vec![0; cx.len], Wanted::Running, &sums)
}

fn reduce_by_key<B: Backend, T: Rounded>(dev: &B, cx: &Context) -> Check {
    let runs: Vec<_> = run_numbers(cx).into_iter().map(|run| run as u32).collect();
    let keys = dev.upload(&runs)?;
    let sums = |input: Slice<T>| dev.reduce_by_key(&keys, input, Add)?.1.to_vec();
    repeats(cx, &runs, Wanted::Totals, &sums)
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Running,
    Totals,
}

/// Takes the sums again and again, with the items at several alignments.
fn repeats<T: Rounded>(
    cx: &Context,
    runs: &[u32],
    wanted: Wanted,
    sums: &dyn Fn(Slice<T>) -> Result<Vec<T>>,
) -> Check {
    let items = cx.items::<T>();
    let copies = [0, 1, 2].map(|offset| Held::new(cx.memory, &items, offset));
    let copies = copies.into_iter().collect::<Result<Vec<_>>>()?;
    let first = sums(copies[0].slice())?;
    let widen = |floats: &[T]| Vec::from_iter(floats.iter().map(|&x| x.into()));
    within_bound(&widen(&first), &widen(&items), runs, wanted, T::EPSILON)?;
    let times = if cx.len == 250_000 { 100 } else { 3 };
    for copy in copies.iter().cycle().take(times) {
        same("a repeat, beside the first time,", &sums(copy.slice())?, &first)?;
    }
    Ok(())
}

fn within_bound(found: &[f64], items: &[f64], runs: &[u32], wanted: Wanted, epsilon: f64) -> Check {
    let mut exact = Vec::new();
    // What each addition rounds off is kept, which makes the sum far better than the bound.
    let (mut sum, mut lost, mut magnitude, mut terms) = (0.0f64, 0.0, 0.0, 0.0);
    for (i, &item) in items.iter().enumerate() {
        let next = sum + item;
        lost += if sum.abs() < item.abs() { item - next + sum } else { sum - next + item };
        (sum, magnitude, terms) = (next, magnitude + item.abs(), terms + 1.0);
        let ends_run = runs.get(i + 1) != Some(&runs[i]);
        if ends_run || wanted == Wanted::Running {
            exact.push((sum + lost, terms * epsilon * magnitude));
        }
        if ends_run {
            (sum, lost, magnitude, terms) = (0.0, 0.0, 0.0, 0.0);
        }
    }
    equal("the number of sums", found.len(), exact.len())?;
    let is_near = |(found, (exact, bound)): (&f64, &(f64, f64))| (found - exact).abs() <= *bound;
    let Some(i) = found.iter().zip(&exact).position(|pair| !is_near(pair)) else { return Ok(()) };
    let (exact, bound) = exact[i];
    wrong(format_args!("sum {i} is {}, which is more than {bound:e} from {exact}", found[i]))
}
