//! The cases, with one file for each primitive.
//!
//! A backend that compiles kernels pays for each combination of primitive, types and functions, and
//! little for each input. So there are few families, each with many inputs, and they share
//! functions.

mod adaptors;
mod argsort;
mod copy;
mod costly;
mod deferred;
mod discard;
mod discarded_outputs;
mod errors;
mod expand;
mod find;
mod float_sums;
mod for_each;
mod function;
mod histogram;
mod host_device;
mod integers_128;
mod invalid_orders;
mod join;
mod large;
mod loops;
mod merge;
mod methods;
mod min_index;
mod mirror;
mod operators;
mod orders;
mod pack;
mod partition;
mod prelude;
mod random;
mod reduce;
mod reduce_by_key;
mod rows;
mod scan;
mod scan_by_key;
mod scatter;
mod scatter_floats;
mod scatter_if;
mod scatter_reduce;
mod search;
mod segmented;
mod segmented_top_k;
mod select;
mod sets;
mod signed;
mod sort;
mod strings;
mod threads;
mod top_k;
mod unique;

use upsweep_spec::Backend;

use crate::registry::Registry;

pub(crate) fn register<B: Backend>(registry: &mut Registry<B>) {
    copy::register(registry);
    scatter::register(registry);
    reduce::register(registry);
    scan::register(registry);
    reduce_by_key::register(registry);
    select::register(registry);
    sort::register(registry);
    pack::register(registry);
    argsort::register(registry);
    strings::register(registry);
    top_k::register(registry);
    min_index::register(registry);
    partition::register(registry);
    unique::register(registry);
    scan_by_key::register(registry);
    search::register(registry);
    merge::register(registry);
    scatter_reduce::register(registry);
    scatter_floats::register(registry);
    for_each::register(registry);
    scatter_if::register(registry);
    rows::register(registry);
    costly::register(registry);
    histogram::register(registry);
    segmented::register(registry);
    signed::register(registry);
    segmented_top_k::register(registry);
    find::register(registry);
    random::register(registry);
    expand::register(registry);
    join::register(registry);
    sets::register(registry);
    float_sums::register(registry);
    function::register(registry);
    methods::register(registry);
    loops::register(registry);
    host_device::register(registry);
    integers_128::register(registry);
    adaptors::register(registry);
    discard::register(registry);
    discarded_outputs::register(registry);
    invalid_orders::register(registry);
    mirror::register(registry);
    deferred::register(registry);
    errors::register(registry);
    threads::register(registry);
    large::register(registry);
}
