//! A compiled kernel, loaded into the process.

use std::error::Error;
use std::ffi::c_void;
use std::sync::Arc;

use libloading::Library;
use upsweep_spec::port::driver::KERNEL_CONSTANTS;

use crate::coverage::Coverage;
use crate::finding::{Place, RawPlace};
use crate::object::Object;
use crate::origin::Origin;
use crate::span::Span;

/// Runs one thread, given the launch's arguments and the block's shared memory.
pub(crate) type Entry = unsafe extern "C" fn(usize, usize);

/// A loaded copy of a kernel, which belongs to one device at a time.
pub(crate) struct Module {
    pub name: &'static str,
    pub threads: u32,
    pub shared_bytes: usize,
    pub argument_bytes: usize,
    pub constants: [u32; KERNEL_CONSTANTS],
    pub entry: Entry,
    /// The shim's `Link`, which each launch fills in.
    pub link: *mut c_void,
    /// Where its code and constants are.
    pub image: Span,
    pub origin: Origin,
    object: Object,
    _library: Library,
    /// What the library's `sim_counts` points at.
    counts: Vec<u8>,
}

// SAFETY: `link` points into the library, which moves with it and is tied to no thread.
unsafe impl Send for Module {}

impl Module {
    /// Loads an object that [`Compiler`](crate::compiler::Compiler) made.
    pub(crate) fn load(
        origin: Origin,
        object: Object,
        coverage: bool,
    ) -> Result<Self, Box<dyn Error>> {
        let name = origin.program.name;
        // Each copy is loaded from its own file, so that it has its own `Link`.
        let file = object.file()?;
        let mut image = Span::default();
        // SAFETY: the port header and the shim define these names with these types, and the
        // library is kept as long as what is taken from it.
        unsafe {
            let library = Library::new(file.path())?;
            let missing = |_| format!("the program has no KERNEL({name}, ...)");
            let entry = *library.get::<Entry>(format!("sim_kernel_{name}")).map_err(missing)?;
            let [threads, shared, arguments] = **library.get::<*const [u32; 3]>("kernel_shape")?;
            let constants = library.get::<*const [u32; KERNEL_CONSTANTS]>("kernel_constants");
            let constants = constants.map_or([0; _], |array| **array);
            let link =
                library.get::<extern "C" fn(&mut Span) -> *mut c_void>("sim_link")?(&mut image);
            let mut counts = vec![0; if coverage { image.bytes / 4 + 1 } else { 0 }];
            if coverage {
                **library.get::<*mut *mut u8>("sim_counts")? = counts.as_mut_ptr();
            }
            Ok(Self {
                name,
                threads,
                shared_bytes: shared as usize,
                argument_bytes: arguments as usize,
                constants,
                entry,
                link,
                image,
                origin,
                object,
                _library: library,
                counts,
            })
        }
    }

    pub(crate) fn place(&self, raw_place: RawPlace) -> Place {
        let lines = self.object.lines(&raw_place.calls).unwrap_or_default().concat();
        Place { kernel: self.name, block: raw_place.block, thread: raw_place.thread, lines }
    }

    pub(crate) fn clear_coverage(&mut self) {
        self.counts.fill(0);
    }

    pub(crate) fn coverage(&self) -> Coverage {
        let program = Arc::clone(&self.origin.program);
        Coverage { program, object: self.object.clone(), counts: self.counts.clone() }
    }
}
