//! Explores every schedule of the kernel cache and the pool that a `Gpu` ships.

#[path = "../src/shared/once_map.rs"]
#[allow(dead_code, reason = "the library uses the rest")]
mod once_map;
#[path = "../../spec/src/memory/pool.rs"]
#[allow(dead_code, unreachable_pub, reason = "the library uses and exports the rest")]
mod pool;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use loom::sync::atomic::AtomicUsize;
use loom::sync::{Mutex, MutexGuard, mpsc};
use loom::thread;
use once_map::OnceMap;
use pool::Pool;
use upsweep_spec::{Address, Error, Memory, Result};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap()
}

/// Runs `work` on two threads, which it tells apart by number.
fn race<S: 'static, T: 'static>(shared: &Arc<S>, work: fn(&S, usize) -> T) -> [T; 2] {
    let theirs = Arc::clone(shared);
    let other = thread::spawn(move || work(&theirs, 1));
    [work(shared, 0), other.join().unwrap()]
}

#[test]
fn a_kernel_is_compiled_once() {
    loom::model(|| {
        let shared = Arc::new((OnceMap::new(), AtomicUsize::new(0)));
        let kernels = race(&shared, |(map, builds), _| {
            map.get_or_build(&"scan", || Ok::<_, ()>(builds.fetch_add(1, Relaxed)))
        });
        assert_eq!((kernels, shared.1.load(Relaxed)), ([Ok(0); 2], 1));
    });
}

#[test]
fn a_failed_compile_fails_only_its_own_caller() {
    loom::model(|| {
        let shared = Arc::new((OnceMap::new(), AtomicUsize::new(0)));
        let mut kernels = race(&shared, |(map, builds), _| {
            map.get_or_build(&"scan", || builds.fetch_add(1, Relaxed).checked_sub(1).ok_or(()))
        });
        kernels.sort();
        assert_eq!(kernels, [Ok(0), Err(())]);
        assert_eq!(shared.0.get_or_build(&"scan", || Err(())), Ok(0));
    });
}

/// One compile cannot end until the other has, so a lock held over both would be a deadlock.
#[test]
fn a_slow_compile_holds_up_no_other_kernel() {
    loom::model(|| {
        let (map, (done, wait)) = (Arc::new(OnceMap::new()), mpsc::channel());
        let theirs = Arc::clone(&map);
        let other = thread::spawn(move || done.send(theirs.get_or_build(&"scan", || Ok(1))));
        assert_eq!(map.get_or_build(&"sort", || wait.recv().unwrap()), Ok::<_, ()>(1));
        other.join().unwrap().unwrap();
    });
}

const BLOCK: usize = 512;

/// A pool over a memory of `capacity` bytes that only keeps the books.
struct Books {
    pool: Pool,
    capacity: usize,
    live: Mutex<HashMap<Address, usize>>,
    /// The blocks that the pool has lent, as its callers know them.
    held: Mutex<Vec<Address>>,
}

impl Books {
    fn new(limit: usize, capacity: usize) -> Arc<Self> {
        let (live, held) = (Mutex::default(), Mutex::default());
        Arc::new(Self { pool: Pool::new(limit), capacity, live, held })
    }

    fn borrow(&self, bytes: usize) -> Address {
        let address = self.pool.allocate(self, bytes).unwrap();
        let mut held = lock(&self.held);
        assert!(!held.contains(&address), "a block is lent twice");
        held.push(address);
        address
    }

    fn give_back(&self, address: Address, bytes: usize) {
        assert!(lock(&self.live)[&address] >= bytes);
        lock(&self.held).retain(|&held| held != address);
        self.pool.free(self, address, bytes);
    }

    /// Asserts that nothing is in use, and that all live memory is pooled, within `limit`.
    fn assert_settled(&self, limit: usize) {
        let (usage, live) = (self.pool.usage(), lock(&self.live).values().sum());
        assert_eq!((usage.in_use, usage.pooled), (0, live));
        assert!(live <= limit);
    }
}

// SAFETY: no one follows its addresses, and it takes no work.
unsafe impl Memory for Books {
    fn name(&self) -> &str {
        "books"
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        let mut live = lock(&self.live);
        if live.values().sum::<usize>() + bytes > self.capacity {
            return Err(Error::OutOfMemory { device: self.name().into(), bytes });
        }
        // As a driver does, it gives a freed address out again.
        let address = (1..).find(|address| !live.contains_key(address)).unwrap();
        live.insert(address, bytes);
        Ok(address)
    }

    unsafe fn free(&self, address: Address, bytes: usize) {
        assert_eq!(lock(&self.live).remove(&address), Some(bytes));
    }

    unsafe fn upload(&self, _: Address, _: *const u8, _: usize) -> Result<()> {
        unreachable!("a pool moves no data")
    }

    unsafe fn download(&self, _: *mut u8, _: Address, _: usize) -> Result<()> {
        unreachable!("a pool moves no data")
    }

    unsafe fn copy(&self, _: Address, _: Address, _: usize) -> Result<()> {
        unreachable!("a pool moves no data")
    }

    unsafe fn zero(&self, _: Address, _: usize) -> Result<()> {
        unreachable!("a pool moves no data")
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}

#[test]
fn a_block_has_one_borrower_and_the_pool_keeps_to_its_limit() {
    for limit in [0, BLOCK, 2 * BLOCK] {
        loom::model(move || {
            let books = Books::new(limit, usize::MAX / 2);
            books.give_back(books.borrow(BLOCK), BLOCK);
            race(&books, |books, _| books.give_back(books.borrow(BLOCK), BLOCK));
            books.assert_settled(limit);
        });
    }
}

#[test]
fn trimming_takes_no_block_that_is_lent() {
    loom::model(|| {
        let books = Books::new(BLOCK, 2 * BLOCK);
        books.give_back(books.borrow(BLOCK), BLOCK);
        race(&books, |books, thread| match thread {
            0 => books.pool.trim(books, 0),
            _ => books.give_back(books.borrow(BLOCK), BLOCK),
        });
        books.assert_settled(BLOCK);
    });
}

#[test]
fn pooled_memory_makes_no_thread_run_out() {
    loom::model(|| {
        let books = Books::new(2 * BLOCK, 2 * BLOCK);
        books.give_back(books.borrow(2 * BLOCK), 2 * BLOCK);
        for address in race(&books, |books, _| books.borrow(BLOCK)) {
            books.give_back(address, BLOCK);
        }
        books.assert_settled(2 * BLOCK);
    });
}
