//! A compiled kernel, and its entry in the disk cache.

use std::borrow::Cow;

use object::{Object, ObjectSection, ObjectSymbol};
use upsweep_spec::port::driver::{KERNEL_CONSTANTS, Limits, Program};
use upsweep_spec::{Error, Result};

use super::rtc::{File, headers};

const SHAPE_BYTES: usize = size_of::<[u32; 3]>();
const CONSTANTS_BYTES: usize = size_of::<[u32; KERNEL_CONSTANTS]>();

pub(crate) const LOADING: &str = "loading a kernel";
pub(crate) const LAUNCHING: &str = "launching a kernel";

/// A kernel that is ready to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled {
    /// The cubin, or the AMD code object.
    pub image: Vec<u8>,
    /// What a launch of it needs.
    pub shape: Shape,
    /// What it exports as `kernel_constants`, or zeros.
    pub constants: [u32; KERNEL_CONSTANTS],
}

/// What the source told the `KERNEL` macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The threads in a block.
    pub threads: u32,
    /// The size of its `Shared` struct.
    pub shared_bytes: u32,
    /// The size of its `Args` struct.
    pub argument_bytes: u32,
}

impl Compiled {
    /// All that a build of `program` depends on. `settings` names the compiler and its options.
    pub(crate) fn cache_key<'a>(
        program: &'a Program,
        port: File<'static>,
        settings: String,
    ) -> impl Iterator<Item = Cow<'a, [u8]>> + use<'a> {
        let files = headers(program, port).chain([(program.name, &*program.text)]);
        let texts = files.flat_map(|(name, text)| [name.as_bytes().into(), text.as_bytes().into()]);
        texts.chain([settings.into_bytes().into()])
    }

    /// An entry for the cache: the shape and the constants that `elf` exports, and then `image`.
    pub(crate) fn cache_entry(program: &Program, elf: &[u8], image: &[u8]) -> Result<Vec<u8>> {
        let shape = exported(elf, "kernel_shape", SHAPE_BYTES).ok_or_else(|| Error::Compile {
            kernel: program.name.into(),
            log: "the source does not use the KERNEL macro".into(),
        })?;
        let constants = exported(elf, "kernel_constants", CONSTANTS_BYTES);
        Ok([shape, constants.unwrap_or(&[0; CONSTANTS_BYTES]), image].concat())
    }

    pub(crate) fn from_entry(entry: &[u8]) -> Self {
        let (shape, rest) = entry.split_at(SHAPE_BYTES);
        let (constants, image) = rest.split_at(CONSTANTS_BYTES);
        let [threads, shared_bytes, argument_bytes] = bytemuck::pod_read_unaligned(shape);
        Self {
            image: image.into(),
            shape: Shape { threads, shared_bytes, argument_bytes },
            constants: bytemuck::pod_read_unaligned(constants),
        }
    }
}

impl Shape {
    /// Fails unless a block of the kernel `name` is within the limits.
    pub(crate) fn check_limits(self, name: &str, limits: &Limits) -> Result<()> {
        let fits = self.threads <= limits.threads_per_block
            && self.shared_bytes as usize <= limits.shared_per_block;
        if fits { Ok(()) } else { Err(self.too_large(name, limits)) }
    }

    pub(crate) fn too_large(self, name: &str, limits: &Limits) -> Error {
        let Self { threads, shared_bytes, .. } = self;
        Error::Compile {
            kernel: name.into(),
            log: format!(
                "a block of {threads} threads and {shared_bytes} bytes of shared memory does not \
                 fit the device, which allows {} and {}",
                limits.threads_per_block, limits.shared_per_block
            ),
        }
    }

    /// Fails unless `arguments` are as long as the `Args` of the kernel `name`.
    #[inline]
    pub(crate) fn check_arguments(self, name: &str, arguments: &[u8]) -> Result<()> {
        let (wanted, given) = (self.argument_bytes, arguments.len());
        if given == wanted as usize {
            return Ok(());
        }
        let reason = format!("{name} takes {wanted} bytes of arguments, not {given}");
        Err(Error::Driver { operation: LAUNCHING, reason })
    }
}

/// The bytes of an exported array. Taking them from the file needs no device, and waits for none.
fn exported<'a>(elf: &'a [u8], name: &str, bytes: usize) -> Option<&'a [u8]> {
    let file = object::File::parse(elf).ok()?;
    let symbol = file.symbol_by_name(name)?;
    let section = file.section_by_index(symbol.section_index()?).ok()?;
    section.data_range(symbol.address(), bytes as u64).ok()?
}
