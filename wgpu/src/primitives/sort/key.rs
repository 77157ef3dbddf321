//! The numbers by which a radix sort orders a key.

use upsweep_spec::port::plan::{FuncPlan, OrderPlan};
use upsweep_spec::port::{Scalar, Type};

use crate::launch::Binder;
use crate::program::RadixKey;

/// With more bits than this, the merge sort is quicker.
const MOST_BITS: usize = u128::BITS as usize;

pub(super) struct Key<'a> {
    tree: Tree<'a>,
    /// The numbers, most significant first, and whether each sorts downwards.
    pub(super) numbers: Vec<(Scalar, bool)>,
    /// Whether a function computes any of them.
    pub(super) is_computed: bool,
}

/// As [`RadixKey`], before it is bound.
enum Tree<'a> {
    Number(Scalar),
    Parts(Vec<Tree<'a>>),
    Computed(&'a FuncPlan, Box<Tree<'a>>),
}

impl<'a> Key<'a> {
    /// Returns `None` if the order is a comparator's, or if the numbers have no bits or too many.
    pub(super) fn of(ty: Type, order: &'a OrderPlan) -> Option<Self> {
        let mut key =
            Self { tree: Tree::Parts(Vec::new()), numbers: Vec::new(), is_computed: false };
        key.tree = key.add(ty, order, false)?;
        (key.bits() > 0).then_some(key)
    }

    fn add(&mut self, ty: Type, order: &'a OrderPlan, is_reversed: bool) -> Option<Tree<'a>> {
        let mut parts = |parts: &mut dyn Iterator<Item = (&Type, &'a OrderPlan)>| {
            parts
                .map(|(&ty, order)| self.add(ty, order, is_reversed))
                .collect::<Option<_>>()
                .map(Tree::Parts)
        };
        match (order, ty) {
            (OrderPlan::Ascending, Type::Array(element, len)) => {
                parts(&mut std::iter::repeat_n((element, order), len))
            }
            (OrderPlan::Ascending, Type::Record(fields)) => {
                parts(&mut fields.iter().map(|field| (field, order)))
            }
            (OrderPlan::Fields(orders), Type::Record(fields)) => {
                parts(&mut fields.iter().zip(orders))
            }
            (OrderPlan::Ascending, Type::Scalar(scalar)) => {
                self.numbers.push((scalar, is_reversed));
                (self.bits() <= MOST_BITS).then_some(Tree::Number(scalar))
            }
            (OrderPlan::Reversed(order), _) => self.add(ty, order, !is_reversed),
            (OrderPlan::Directed(order, flag), _) => self.add(ty, order, is_reversed != *flag),
            (OrderPlan::ByKey(function), _) => {
                self.is_computed = true;
                let key = self.add(function.function.result, &OrderPlan::Ascending, is_reversed)?;
                Some(Tree::Computed(function, key.into()))
            }
            (OrderPlan::ByLess(_) | OrderPlan::Strings { .. } | OrderPlan::Fields(_), _) => None,
        }
    }

    pub(super) fn bits(&self) -> usize {
        self.numbers.iter().map(|(scalar, _)| 8 * scalar.size()).sum()
    }

    pub(super) fn words(&self) -> usize {
        self.bits().div_ceil(u32::BITS as usize)
    }

    /// The bits to flip, once the numbers are laid end to end, for those that sort downwards.
    pub(super) fn flips(&self) -> u128 {
        let bytes = self.numbers.iter().flat_map(|&(scalar, is_reversed)| {
            std::iter::repeat_n(if is_reversed { u8::MAX } else { 0 }, scalar.size())
        });
        bytes.fold(0, |flips, byte| flips << 8 | u128::from(byte))
    }

    pub(super) fn bind(&self, binder: &mut Binder) -> RadixKey {
        self.tree.bind(binder, &mut self.bits())
    }
}

impl Tree<'_> {
    /// Its numbers fill the bits below `end`, which moves down past them.
    fn bind(&self, binder: &mut Binder, end: &mut usize) -> RadixKey {
        match self {
            Self::Number(scalar) => {
                *end -= 8 * scalar.size();
                RadixKey::Number(*scalar, *end)
            }
            Self::Parts(parts) => {
                RadixKey::Parts(parts.iter().map(|part| part.bind(binder, end)).collect())
            }
            Self::Computed(function, key) => {
                RadixKey::Computed(binder.function(function), key.bind(binder, end).into())
            }
        }
    }
}
