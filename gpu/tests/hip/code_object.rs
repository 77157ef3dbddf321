//! Reads what a kernel needs from its code object.

use object::{Object, ObjectSection, ObjectSymbol};

/// Fields of a kernel's descriptor and of its metadata, which LLVM's guide to its AMDGPU backend
/// lays out.
#[derive(Debug)]
pub(crate) struct Descriptor {
    pub(crate) name: String,
    /// All the shared memory of a block, with what the port header and the compiler have added.
    pub(crate) shared_bytes: usize,
    /// The scratch memory of a thread, which holds spilled registers and any local value whose
    /// address is taken.
    pub(crate) scratch_bytes: usize,
    /// The vector registers that are spilled. Scalar ones spill to those, and not to memory.
    pub(crate) spilled_registers: usize,
    pub(crate) lanes: u32,
    /// Whether floats of every width round to the nearest, and keep their subnormals.
    pub(crate) has_ieee_floats: bool,
}

impl Descriptor {
    pub(crate) fn of(image: &[u8]) -> Self {
        const WAVEFRONT_SIZE_32: u32 = 1 << 10;
        const IEEE_FLOAT_MODES: u32 = 0xf0;
        let file = object::File::parse(image).unwrap();
        let mut symbols = file.symbols();
        let symbol = symbols.find(|symbol| symbol.name().unwrap().ends_with(".kd")).unwrap();
        let section = file.section_by_index(symbol.section_index().unwrap()).unwrap();
        let bytes = section.data_range(symbol.address(), 64).unwrap().unwrap();
        let words: [u32; 16] = bytemuck::pod_read_unaligned(bytes);
        Self {
            name: symbol.name().unwrap().trim_end_matches(".kd").into(),
            shared_bytes: words[0] as usize,
            scratch_bytes: words[1] as usize,
            spilled_registers: metadata_number(&file, ".vgpr_spill_count"),
            lanes: if words[14] & WAVEFRONT_SIZE_32 == 0 { 64 } else { 32 },
            has_ieee_floats: words[12] >> 12 & 0xff == IEEE_FLOAT_MODES,
        }
    }
}

/// The value of `key` in the metadata, which is MessagePack: each value follows its key.
fn metadata_number(file: &object::File, key: &str) -> usize {
    let note = file.section_by_name(".note").unwrap().data().unwrap();
    let start = note.windows(key.len()).position(|bytes| bytes == key.as_bytes()).unwrap();
    match note[start + key.len()..] {
        [number @ ..0x80, ..] | [0xcc, number, ..] => number.into(),
        [0xcd, high, low, ..] => u16::from_be_bytes([high, low]).into(),
        _ => panic!("{key} is not a small number"),
    }
}
