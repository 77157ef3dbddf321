//! The host's side of sort/keys/order.cuh and sort/wide/key_prefix.cuh.

use upsweep_spec::Direction;
use upsweep_spec::port::Type;
use upsweep_spec::port::plan::{OrderPlan, SourcePlan};

use crate::constants::VARIABLE_KEY_BYTES;
use crate::launch::Launch;
use crate::primitives::cost;
use crate::print::Token;
use crate::tuning::SortTuning;

/// A narrow sort computes each key about six times. Storing the keys beforehand costs as much as
/// doing that with a function of this many instructions.
const BREAK_EVEN_INSTRUCTIONS: usize = 64;

/// An order on keys of type `key`.
#[derive(Clone, Copy)]
pub(crate) struct Order<'a> {
    pub(super) plan: &'a OrderPlan,
    pub(super) key: Type,
    pub(super) sorts: Sorted<'a>,
}

/// What a kernel sorts under an order.
#[derive(Clone, Copy)]
pub(super) enum Sorted<'a> {
    Keys,
    /// Key prefixes of this source's keys. The first value of each is its row index.
    KeyPrefixes(&'a SourcePlan),
    /// The row indices of this source's keys.
    RowIndices(&'a SourcePlan),
}

impl<'a> Order<'a> {
    pub(crate) fn new(plan: &'a OrderPlan, key: Type) -> Self {
        Self { plan, key, sorts: Sorted::Keys }
    }

    /// The length of the normalized form of what is sorted, or zero if that can only be compared.
    pub(crate) fn normalized_bytes(&self) -> usize {
        match self.sorts {
            Sorted::Keys => normalized_bytes(self.plan, self.key),
            Sorted::KeyPrefixes(_) => size_of::<u64>(),
            Sorted::RowIndices(_) => 0,
        }
    }

    /// Whether a tile should hold the keys themselves, and normalize them as often as it needs to.
    pub(super) fn has_narrow_keys(&self, tuning: &SortTuning) -> bool {
        match self.normalized_bytes() {
            0 => self.key.size() <= tuning.narrow_compared_key,
            bytes => bytes.max(self.key.size()) <= tuning.narrow_key && !is_costly(self.plan),
        }
    }

    /// The bytes of the keys that `len` key prefixes stand for, or zero if there are none. Those of
    /// strings are slower to compare, and count several times.
    pub(super) fn bytes_behind_key_prefixes(&self, len: usize) -> usize {
        const STRING_WEIGHT: usize = 4;
        match self.sorts {
            Sorted::KeyPrefixes(_) => {
                len * self.key.size() + STRING_WEIGHT * string_bytes(self.plan)
            }
            Sorted::Keys | Sorted::RowIndices(_) => 0,
        }
    }

    /// Whether two keys that tie can differ. Floats can: zeros in their signs, and NaNs in any bit.
    pub(super) fn ties_can_differ(&self) -> bool {
        let is_integer = matches!(self.key, Type::Scalar(scalar) if !scalar.is_float());
        !is_integer || plain_direction(self.plan).is_none()
    }

    /// Binds the field `order`.
    pub(crate) fn bind(&self, launch: &mut Launch<'_, '_>) {
        launch.can_fault |= self.plan.can_fault();
        let order = &(self.plan, self.key);
        let (name, keys) = match self.sorts {
            Sorted::Keys => {
                launch.include("sort/keys/strings.cuh");
                launch.argument("order", |launch| spell(launch, order));
                return;
            }
            Sorted::KeyPrefixes(keys) => ("ByKeyPrefix<", keys),
            Sorted::RowIndices(keys) => ("ByRow<", keys),
        };
        launch.include("sort/keys/strings.cuh").include("sort/wide/key_prefix.cuh");
        launch.argument("order", |launch| {
            spell(launch.text(name), order).text(", ").spell_source(keys).text(">")
        });
    }
}

/// The direction of an order that looks at the whole key as it is.
pub(super) fn plain_direction(plan: &OrderPlan) -> Option<Direction> {
    let opposite = |direction| match direction {
        Direction::Ascending => Direction::Descending,
        Direction::Descending => Direction::Ascending,
    };
    match plan {
        OrderPlan::Ascending => Some(Direction::Ascending),
        OrderPlan::Reversed(order) | OrderPlan::Directed(order, true) => {
            plain_direction(order).map(opposite)
        }
        OrderPlan::Directed(order, false) => plain_direction(order),
        _ => None,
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
        OrderPlan::ByLess(_) => 0,
        OrderPlan::Strings { .. } => VARIABLE_KEY_BYTES,
        OrderPlan::Reversed(order) | OrderPlan::Directed(order, _) => normalized_bytes(order, key),
        // A tuple has a normalized form only if each of its fields has one.
        OrderPlan::Fields(orders) => fields(orders, key)
            .map(|(order, key)| Some(normalized_bytes(order, key)).filter(|&bytes| bytes > 0))
            .sum::<Option<usize>>()
            .map_or(0, |bytes| bytes.min(VARIABLE_KEY_BYTES)),
    }
}

fn string_bytes(plan: &OrderPlan) -> usize {
    match plan {
        OrderPlan::Ascending | OrderPlan::ByKey(_) | OrderPlan::ByLess(_) => 0,
        OrderPlan::Strings { len, .. } => *len as usize,
        OrderPlan::Reversed(order) | OrderPlan::Directed(order, _) => string_bytes(order),
        OrderPlan::Fields(orders) => orders.iter().map(string_bytes).sum(),
    }
}

fn is_costly(plan: &OrderPlan) -> bool {
    match plan {
        OrderPlan::Ascending | OrderPlan::ByLess(_) | OrderPlan::Strings { .. } => false,
        OrderPlan::ByKey(function) => cost::of_function(function) >= BREAK_EVEN_INSTRUCTIONS,
        OrderPlan::Reversed(order) | OrderPlan::Directed(order, _) => is_costly(order),
        OrderPlan::Fields(orders) => orders.iter().any(is_costly),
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
        OrderPlan::Reversed(order) => spell(launch.empty("Directed<Backwards, "), &(order, key)),
        OrderPlan::Directed(order, is_reversed) => {
            launch.text("Directed<ChosenDirection, ").word(u64::from(*is_reversed));
            spell(launch, &(order, key))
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
