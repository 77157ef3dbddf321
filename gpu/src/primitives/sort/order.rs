//! The host's side of sort/order.cuh.

use upsweep_spec::plan::{OrderPlan, SourcePlan};
use upsweep_spec::{Address, Type};

use crate::launch::Launch;
use crate::print::Token;

/// An order on keys of type `key`, or on labels that stand for them.
#[derive(Clone, Copy)]
pub(super) struct Order<'a> {
    pub(super) plan: &'a OrderPlan,
    pub(super) key: Type,
    pub(super) labels: Option<Labels<'a>>,
}

/// The fields of a `ByLabel`.
#[derive(Clone, Copy)]
pub(super) struct Labels<'a> {
    pub(super) keys: &'a SourcePlan,
    pub(super) skipped: Address,
}

impl Order<'_> {
    /// The length of the string that a key sorts as, or zero where keys can only be compared.
    pub(super) fn bytes(&self) -> usize {
        string_bytes(self.plan, self.key)
    }

    /// Adds the order as an argument, and defines `Order` as its type.
    pub(super) fn bind(&self, launch: &mut Launch<'_, '_>) {
        launch.can_fault |= self.plan.can_fault();
        launch.include("sort/order.cuh").alias("Order", |launch| match self.labels {
            None => spell(launch, &(self.plan, self.key)),
            Some(Labels { keys, skipped }) => {
                spell(launch.text("ByLabel<"), &(self.plan, self.key))
                    .text(", ")
                    .spell_source(keys)
                    .word(skipped)
                    .text(">")
            }
        });
    }
}

fn fields(orders: &[OrderPlan], key: Type) -> impl Iterator<Item = (&OrderPlan, Type)> {
    let Type::Record(types) = key else { unreachable!("a tuple of orders is for a tuple") };
    orders.iter().zip(types.iter().copied())
}

fn string_bytes(plan: &OrderPlan, key: Type) -> usize {
    match plan {
        OrderPlan::Ascending => key.key_bytes(),
        OrderPlan::ByKey(function) => function.function.result.key_bytes(),
        OrderPlan::ByLess(_) => 0,
        OrderPlan::Reversed(order) => string_bytes(order, key),
        OrderPlan::Fields(orders) => fields(orders, key)
            .map(|(order, key)| Some(string_bytes(order, key)).filter(|&bytes| bytes > 0))
            .sum::<Option<usize>>()
            .unwrap_or(0),
    }
}

fn spell<'l, 'c, 'a>(
    launch: &'l mut Launch<'c, 'a>,
    &(plan, key): &(&OrderPlan, Type),
) -> &'l mut Launch<'c, 'a> {
    let bytes = Token::Number(string_bytes(plan, key) as u32);
    match plan {
        OrderPlan::Ascending => launch.empty("Ascending<").push(bytes),
        OrderPlan::ByKey(function) => {
            launch.text("ByKey<").push(bytes).text(", ").spell_function(function)
        }
        OrderPlan::ByLess(function) => launch.text("ByLess<").spell_function(function),
        OrderPlan::Reversed(order) => spell(launch.text("Reversed<"), &(order, key)),
        OrderPlan::Fields(orders) => {
            let fields: Vec<_> = fields(orders, key).collect();
            launch.text("ByFields<").push(bytes).text(", ").spell_each(&fields, spell)
        }
    }
    .text(">")
}
