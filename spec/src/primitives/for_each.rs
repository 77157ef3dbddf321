use crate::argument::source::checked;
use crate::argument::{Item, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::{Body, Effect};

/// Running a function that changes vectors, once for each item.
///
/// # Laws
///
/// - The [`effect!`](crate::effect!) runs exactly once for each item, in any order, and for many
///   items at once. So this is the one primitive whose result can depend on timing.
/// - Each operation on a lent vector is atomic, with relaxed ordering. The operations on one
///   element happen one after another, and those of one item in the order that it makes them.
///   Operations on different elements are not ordered, so a flag cannot tell another item that
///   some other element is ready. A later call sees them all.
/// - No item can wait for another, which may not start until it has ended. A loop that retries a
///   `compare_and_swap` is fine, since a failure means that another item has made progress.
/// - An index out of range is an error. That operation changes nothing, and gives zero. After an
///   error, the lent vectors are initialised but unspecified.
/// - A lent vector is borrowed exclusively, so it cannot also be the input, or be read by a
///   [`func!`](crate::func!). No other primitive takes an effect. Both are compile errors.
pub trait ForEachOps: Backend {
    /// Calls `effect` with each item of `input`, and drops what it returns.
    ///
    /// Visited flags, and a queue that takes each vertex once:
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (mut visited, mut queue) = (dev.zeros::<u32>(9)?, dev.zeros::<u32>(9)?);
    /// let mut queued = dev.zeros::<usize>(1)?;
    /// dev.for_each(&dev.upload(&[7u32, 2, 7, 7])?, effect!(|vertex: u32| {
    ///     if visited.swap(vertex as usize, 1) == 0 {
    ///         queue.store(queued.fetch_add(0, 1), vertex);
    ///     }
    /// }))?;
    /// queue.truncate(queued.get(0)?);
    /// dev.sort(&mut queue, Ascending)?;
    /// assert_eq!(queue.to_vec()?, [2, 7]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    ///
    /// Union-find, which leaves the least vertex of each component as its root. Every loop is a
    /// `for` over a range, so one that retries gets a bound that it cannot reach.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (edges, vertices) = (dev.upload(&[[4usize, 3], [1, 2], [3, 0]])?, Counting::new(0, 5));
    /// let mut forest = dev.collect(vertices)?;
    /// let parents = forest.atomics();
    /// let root = effect!(|mut vertex: usize| {
    ///     for _ in 0..parents.len() {
    ///         let parent = parents.load(vertex);
    ///         if parent == vertex { break; }
    ///         vertex = parent;
    ///     }
    ///     vertex
    /// });
    /// dev.for_each(&edges, effect!(|[a, b]: [usize; 2]| for _ in 0..parents.len() {
    ///     let (a, b) = (root(a), root(b));
    ///     let (low, high) = (a.min(b), a.max(b));
    ///     if low == high || parents.compare_and_swap(high, high, low) == high { break; }
    /// }))?;
    /// dev.for_each(vertices, effect!(|vertex: usize| parents.store(vertex, root(vertex))))?;
    /// assert_eq!(forest.to_vec()?, [0, 1, 1, 0, 0]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    ///
    /// A hash table with linear probing that counts keys, where zero marks an empty slot:
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (mut keys, mut counts) = (dev.zeros::<u64>(4)?, dev.zeros::<u32>(4)?);
    /// dev.for_each(&dev.upload(&[50, 8, 50])?, effect!(|key: u64| for probe in 0..keys.len() {
    ///     let slot = (((key * 0x9e37_79b9_7f4a_7c15) >> 32) as usize + probe) % keys.len();
    ///     let held = keys.compare_and_swap(slot, 0, key);
    ///     if held == 0 || held == key {
    ///         counts.fetch_add(slot, 1);
    ///         break;
    ///     }
    /// }))?;
    /// dev.sort_pairs(&mut keys, &mut counts, Ascending)?;
    /// assert_eq!((keys.to_vec()?, counts.to_vec()?), (vec![0, 0, 8, 50], vec![0, 0, 1, 2]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "for_each_n", alias = "DeviceFor", alias = "ForEach", alias = "Bulk")]
    fn for_each<S: Source, U: Item>(
        &self,
        input: S,
        effect: Effect<(S::Item,), U, impl Body<(S::Item,), U>>,
    ) -> Result<()> {
        let input = checked(input, self.memory())?;
        effect.0.body().check(self.memory())?;
        if input.is_empty() {
            return Ok(());
        }
        // SAFETY: both were checked above.
        unsafe { self.run_for_each(input, effect.0) }
    }
}

impl<B: Backend> ForEachOps for B {}
