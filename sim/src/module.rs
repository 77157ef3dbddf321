//! A compiled kernel, loaded into the process.

use std::error::Error;
use std::io::{self, Write};
use std::process::Command;

use libloading::Library;
use tempfile::NamedTempFile;

use crate::compiler::{PORT_NAME, SOURCE_ROOT};
use crate::finding::Spot;
use crate::run::{Link, Span};
use crate::{Line, Place};

/// Runs one thread, given the launch's arguments and the block's shared memory.
pub(crate) type Entry = unsafe extern "C" fn(usize, usize);

/// One device's own copy of a kernel.
pub(crate) struct Module {
    pub name: &'static str,
    pub threads: u32,
    pub shared_bytes: usize,
    pub argument_bytes: usize,
    pub entry: Entry,
    pub link: *mut Link,
    /// Where its code and constants are.
    pub image: Span,
    object: Vec<u8>,
    _library: Library,
}

// SAFETY: `link` points into the library, which moves with it and is tied to no thread.
unsafe impl Send for Module {}

impl Module {
    /// Loads an object that [`Compiler`](crate::compiler::Compiler) made.
    pub(crate) fn load(name: &'static str, object: Vec<u8>) -> Result<Self, Box<dyn Error>> {
        // A file of its own gives the copy a `Link` of its own.
        let file = write_temporary(&object)?;
        let mut image = Span::default();
        // SAFETY: the port header and the shim define these names with these types, and the
        // library is kept as long as what is taken from it.
        unsafe {
            let library = Library::new(file.path())?;
            let missing = |_| format!("the program has no KERNEL({name}, ...)");
            let entry = *library.get::<Entry>(format!("sim_kernel_{name}")).map_err(missing)?;
            let [threads, shared, arguments] = **library.get::<*const [u32; 3]>("kernel_shape")?;
            let link =
                library.get::<extern "C" fn(&mut Span) -> *mut Link>("sim_link")?(&mut image);
            Ok(Self {
                name,
                threads,
                shared_bytes: shared as usize,
                argument_bytes: arguments as usize,
                entry,
                link,
                image,
                object,
                _library: library,
            })
        }
    }

    pub(crate) fn place(&self, spot: Spot) -> Place {
        let lines = self.lines(&spot.calls).unwrap_or_default();
        Place { kernel: self.name, block: spot.block, thread: spot.thread, lines }
    }

    /// The lines of the calls that return to `calls`, without those in the port header.
    fn lines(&self, calls: &[usize]) -> io::Result<Vec<Line>> {
        let file = write_temporary(&self.object)?;
        let output = Command::new("addr2line")
            .args(["-i", "-e"])
            .arg(file.path())
            .args(calls.iter().map(|after| format!("{:x}", after.saturating_sub(1))))
            .output()?;
        let parse = |text: &str| {
            let (file, rest) = text.strip_prefix(SOURCE_ROOT)?.rsplit_once(':')?;
            let number = rest.split(' ').next()?.parse().ok()?;
            let file = file.trim_start_matches(['/', '.']);
            (file != PORT_NAME).then(|| Line { file: file.into(), number })
        };
        Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(parse).collect())
    }
}

fn write_temporary(bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = tempfile::Builder::new().rand_bytes(16).tempfile()?;
    file.write_all(bytes)?;
    Ok(file)
}
