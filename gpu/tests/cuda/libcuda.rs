//! A stand-in for NVIDIA's driver library, which `fake.rs` builds. It runs no kernel.
//!
//! It is as strict as CUDA is allowed to be: queued work runs only when its stream is waited for, a
//! call needs its context current, and a copy may not straddle pinned and pageable memory.

#![allow(non_snake_case)]

use std::alloc::{Layout, alloc, dealloc};
use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::ptr::{copy_nonoverlapping, write_bytes};
use std::sync::Mutex;

const INVALID_VALUE: u32 = 1;
const OUT_OF_MEMORY: u32 = 2;
const INVALID_CONTEXT: u32 = 201;
const ILLEGAL_ADDRESS: u32 = 700;
const MEMORY: usize = 1 << 30;

struct Device {
    /// Contexts, streams, events, modules, allocations and pinned ranges.
    resources: usize,
    fault: u32,
    sizes: BTreeMap<usize, usize>,
    pinned: BTreeMap<usize, usize>,
    streams: BTreeMap<usize, Stream>,
    /// For each event, the stream of its last record and how much work came before that.
    events: Vec<(usize, usize)>,
}

#[derive(Default)]
struct Stream {
    queue: VecDeque<Box<dyn FnOnce(&mut Device) + Send>>,
    done: usize,
}

static DEVICES: [Mutex<Device>; 3] = [const {
    Mutex::new(Device {
        resources: 0,
        fault: 0,
        sizes: BTreeMap::new(),
        pinned: BTreeMap::new(),
        streams: BTreeMap::new(),
        events: Vec::new(),
    })
}; 3];

thread_local! {
    /// A context is the number of its device plus one.
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

impl Device {
    /// The handles up to 2 are the legacy and per-thread streams, which wait for each other.
    fn stream(&mut self, handle: usize) -> &mut Stream {
        self.streams.entry(handle.max(2)).or_default()
    }

    fn queue(&mut self, stream: usize, work: impl FnOnce(&mut Device) + Send + 'static) {
        self.stream(stream).queue.push_back(Box::new(work));
    }

    fn run_until(&mut self, (stream, done): (usize, usize)) {
        while self.stream(stream).done < done
            && let Some(work) = self.stream(stream).queue.pop_front()
        {
            work(self);
            self.stream(stream).done += 1;
        }
    }

    fn create(&mut self, handle: &mut usize, value: usize) {
        self.resources += 1;
        *handle = value;
    }

    fn allocate(&mut self, start: &mut usize, bytes: usize) {
        self.create(start, unsafe { alloc(Layout::from_size_align(bytes, 256).unwrap()) } as usize);
        self.sizes.insert(*start, bytes);
    }

    fn free(&mut self, start: usize) {
        let bytes = self.sizes.remove(&start).unwrap();
        unsafe { dealloc(start as _, Layout::from_size_align(bytes, 256).unwrap()) };
        self.resources -= 1;
    }

    fn copy(&mut self, to: usize, from: usize, bytes: usize, stream: usize) {
        self.queue(stream, move |_| unsafe { copy_nonoverlapping(from as *const u8, to as _, bytes) });
    }

    fn straddles(&self, host: usize, bytes: usize) -> bool {
        let mut edges = self.pinned.iter().flat_map(|(&start, &len)| [start, start + len]);
        edges.any(|edge| host < edge && edge < host + bytes)
    }
}

/// Calls that succeed unless they return.
macro_rules! calls {
    ($($name:ident($($argument:tt)*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument)*) -> u32 { $body; 0 }
    )*};
}

/// Calls on the device of the current context.
macro_rules! calls_on {
    ($device:ident: $($name:ident($($argument:tt)*) $body:block)*) => {calls! {$(
        $name($($argument)*) {
            let Some(ordinal) = CURRENT.get().checked_sub(1) else { return INVALID_CONTEXT };
            let $device = &mut *DEVICES[ordinal].lock().unwrap();
            if $device.fault != 0 {
                return $device.fault;
            }
            $body
        }
    )*}};
}

calls! {
    cuInit(_: u32) {}
    cuDriverGetVersion(version: &mut u32) { *version = 13_000 }
    cuGetErrorString(_: u32, text: &mut usize) { *text = 0 }
    cuDeviceGetCount(count: &mut u32) { *count = DEVICES.len() as u32 }
    cuDeviceGet(device: &mut u32, ordinal: u32) { *device = ordinal }
    cuDeviceGetName(name: &mut [u8; 5], _: u32, _: u32) { *name = *b"fake\0" }
    cuDeviceTotalMem_v2(bytes: &mut usize, _: u32) { *bytes = MEMORY }
    cuDeviceGetAttribute(value: &mut u32, attribute: u32, _: u32) {
        // Threads in a block, warp, processors, compute capability, shared memory, and pools.
        *value = match attribute {
            1 => 1024, 10 => 32, 16 => 4, 75 => 9, 76 => 0, 81 => 228 << 10, 97 => 227 << 10,
            115 => 0,
            _ => return INVALID_VALUE,
        }
    }
    cuDevicePrimaryCtxRetain(context: &mut usize, device: u32) {
        DEVICES[device as usize].lock().unwrap().create(context, device as usize + 1)
    }
    cuDevicePrimaryCtxRelease_v2(device: u32) { DEVICES[device as usize].lock().unwrap().resources -= 1 }
    cuCtxGetCurrent(context: &mut usize) { *context = CURRENT.get() }
    cuCtxSetCurrent(context: usize) { CURRENT.set(context) }
}

calls_on! { device:
    cuStreamCreate(stream: &mut usize, _: u32) {
        device.create(stream, 3 + device.streams.len());
        device.stream(*stream);
    }
    cuStreamDestroy_v2(_: usize) { device.resources -= 1 }
    cuStreamSynchronize(stream: usize) { device.run_until((stream, usize::MAX)) }
    cuStreamWaitEvent(stream: usize, event: usize, _: u32) {
        let recorded = device.events[event];
        device.queue(stream, move |device| device.run_until(recorded))
    }
    cuCtxSynchronize() {
        for stream in Vec::from_iter(device.streams.keys().copied()) {
            device.run_until((stream, usize::MAX));
        }
    }

    cuEventCreate(event: &mut usize, _: u32) {
        device.create(event, device.events.len());
        device.events.push((0, 0))
    }
    cuEventDestroy_v2(_: usize) { device.resources -= 1 }
    cuEventRecord(event: usize, stream: usize) {
        let Stream { queue, done } = device.stream(stream);
        let queued = *done + queue.len();
        device.events[event] = (stream, queued)
    }
    cuEventSynchronize(event: usize) { device.run_until(device.events[event]) }

    cuMemAlloc_v2(start: &mut usize, bytes: usize) {
        if bytes >= MEMORY {
            return OUT_OF_MEMORY;
        }
        device.allocate(start, bytes)
    }
    cuMemFree_v2(start: usize) { device.free(start) }
    cuMemHostAlloc(start: &mut usize, bytes: usize, _: u32) { device.allocate(start, bytes) }
    cuMemFreeHost(start: usize) { device.free(start) }
    cuMemHostGetDevicePointer_v2(address: &mut usize, start: usize, _: u32) { *address = start }
    cuMemHostRegister_v2(start: usize, bytes: usize, _: u32) {
        if device.straddles(start, bytes) || device.pinned.insert(start, bytes).is_some() {
            return INVALID_VALUE;
        }
        device.resources += 1
    }
    cuMemHostUnregister(start: usize) {
        device.resources -= usize::from(device.pinned.remove(&start).is_some())
    }

    cuMemcpyHtoDAsync_v2(to: usize, from: usize, bytes: usize, stream: usize) {
        if device.straddles(from, bytes) {
            return INVALID_VALUE;
        }
        device.copy(to, from, bytes, stream)
    }
    cuMemcpyDtoHAsync_v2(to: usize, from: usize, bytes: usize, stream: usize) {
        if device.straddles(to, bytes) {
            return INVALID_VALUE;
        }
        device.copy(to, from, bytes, stream)
    }
    cuMemcpyDtoDAsync_v2(to: usize, from: usize, bytes: usize, stream: usize) { device.copy(to, from, bytes, stream) }
    cuMemsetD8Async(to: usize, byte: u8, bytes: usize, stream: usize) {
        device.queue(stream, move |_| unsafe { write_bytes(to as *mut u8, byte, bytes) })
    }

    cuModuleLoadData(module: &mut usize, image: &[u8; 2]) {
        // A cubin is an ELF file, and PTX starts with a comment.
        if !matches!(image, b"\x7fE" | b"//") {
            return INVALID_VALUE;
        }
        device.create(module, 8)
    }
    cuModuleUnload(_: usize) { device.resources -= 1 }
    cuModuleGetFunction(function: &mut usize, module: usize, _: usize) { *function = module }
    cuFuncSetAttribute(_: usize, _: u32, _: u32) {}
    cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: &mut u32, _: usize, _: u32, _: usize) { *blocks = 1 }
    cuLaunchKernel(_: usize, _: u32, _: u32, _: u32, _: u32, _: u32, _: u32, _: u32, _: usize, _: usize, _: usize) {}
}

#[unsafe(no_mangle)]
extern "C" fn fake_resources(ordinal: usize) -> usize {
    DEVICES[ordinal].lock().unwrap().resources
}

#[unsafe(no_mangle)]
extern "C" fn fake_fault(ordinal: usize) -> usize {
    DEVICES[ordinal].lock().unwrap().fault = ILLEGAL_ADDRESS;
    0
}
