//! The host's side of sort/order.cuh and sort/key_prefix.cuh.

use upsweep_spec::port::plan::{OrderPlan, SourcePlan};
use upsweep_spec::port::{Address, Type};

use crate::launch::Launch;
use crate::print::Token;

/// An order on keys of type `key`.
#[derive(Clone, Copy)]
pub(super) struct Order<'a> {
    pub(super) plan: &'a OrderPlan,
    pub(super) key: Type,
    /// Present if what is sorted is not the keys, but a key prefix and a row index for each.
    pub(super) by_key_prefix: Option<ByKeyPrefix<'a>>,
}

/// The fields that the kernels' `ByKeyPrefix` has beside its order.
#[derive(Clone, Copy)]
pub(super) struct ByKeyPrefix<'a> {
    pub(super) keys: &'a SourcePlan,
    pub(super) skipped_bytes: Address,
}

impl<'a> Order<'a> {
    pub(super) fn new(plan: &'a OrderPlan, key: Type) -> Self {
        Self { plan, key, by_key_prefix: None }
    }

    /// The length of a normalized key, or zero if keys can only be compared.
    pub(super) fn normalized_bytes(&self) -> usize {
        normalized_bytes(self.plan, self.key)
    }

    /// Binds the field `order`.
    pub(super) fn bind(&self, launch: &mut Launch<'_, '_>) {
        launch.can_fault |= self.plan.can_fault();
        let order = &(self.plan, self.key);
        match self.by_key_prefix {
            None => {
                launch.include("sort/order.cuh").argument("order", |launch| spell(launch, order))
            }
            Some(ByKeyPrefix { keys, skipped_bytes }) => {
                launch.include("sort/key_prefix.cuh").argument("order", |launch| {
                    spell(launch.text("ByKeyPrefix<"), order).text(", ").spell_source(keys);
                    launch.word(skipped_bytes).text(">")
                })
            }
        };
    }
}

/// Each order of a tuple of orders, with the type of its field.
fn fields(orders: &[OrderPlan], key: Type) -> impl Iterator<Item = (&OrderPlan, Type)> {
    let Type::Record(types) = key else { unreachable!("a tuple of orders is for a tuple") };
    orders.iter().zip(types.iter().copied())
}

fn normalized_bytes(plan: &OrderPlan, key: Type) -> usize {
    match plan {
        OrderPlan::Ascending => key.key_bytes(),
        OrderPlan::ByKey(function) => function.function.result.key_bytes(),
        OrderPlan::ByLess(_) | OrderPlan::Strings { .. } => 0,
        OrderPlan::Reversed(order) | OrderPlan::Directed(order, _) => normalized_bytes(order, key),
        // A tuple has a normalized form only if each of its fields has one.
        OrderPlan::Fields(orders) => fields(orders, key)
            .map(|(order, key)| Some(normalized_bytes(order, key)).filter(|&bytes| bytes > 0))
            .sum::<Option<usize>>()
            .unwrap_or(0),
    }
}

fn spell<'l, 'c, 'a>(
    launch: &'l mut Launch<'c, 'a>,
    &(plan, key): &(&OrderPlan, Type),
) -> &'l mut Launch<'c, 'a> {
    let bytes = Token::Number(normalized_bytes(plan, key) as u32);
    match plan {
        OrderPlan::Ascending => launch.empty("Ascending<").push(bytes),
        OrderPlan::ByKey(function) => {
            launch.text("ByKey<").push(bytes).text(", ").spell_function(function)
        }
        OrderPlan::ByLess(function) => launch.text("ByLess<").spell_function(function),
        OrderPlan::Reversed(order) => spell(launch.text("Reversed<"), &(order, key)),
        OrderPlan::Directed(order, is_reversed) => {
            let flipped_bits = if *is_reversed { u64::MAX } else { 0 };
            spell(launch.text("Directed<"), &(order, key)).word(flipped_bits)
        }
        OrderPlan::Strings { bytes, len } => {
            return launch.text("Strings").word(bytes.address).word(*len);
        }
        OrderPlan::Fields(orders) => {
            let fields: Vec<_> = fields(orders, key).collect();
            launch.text("ByFields<").push(bytes).text(", ").spell_each(&fields, spell)
        }
    }
    .text(">")
}
