//! A stand-in for NVIDIA's driver library, which `fake.rs` builds. It runs no kernel.
//!
//! It is as strict as CUDA is allowed to be: queued work runs only when its stream is waited for, a
//! call needs its context current, a copy may not straddle pinned and pageable memory, work on
//! freed memory loses the device, and a call that a stream capture forbids ends that capture.

#![allow(non_snake_case, unreachable_code)]

use std::alloc::{Layout, alloc, dealloc};
use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::ptr::{copy_nonoverlapping, write_bytes};
use std::sync::Mutex;
use std::thread::{self, ThreadId};

const INVALID_VALUE: u32 = 1;
const OUT_OF_MEMORY: u32 = 2;
const INVALID_CONTEXT: u32 = 201;
const ILLEGAL_ADDRESS: u32 = 700;
const NOT_SUPPORTED: u32 = 801;
const CAPTURE_UNSUPPORTED: u32 = 900;
const CAPTURE_INVALIDATED: u32 = 901;
const CAPTURE_ISOLATION: u32 = 905;
const CAPTURE_IMPLICIT: u32 = 906;
const MEMORY: usize = 1 << 30;

/// Two of the three modes of capture. The other is local to a thread.
const GLOBAL: u32 = 0;
const RELAXED: u32 = 2;

/// Some streams, each with a count of the work that had been queued on it.
type Marks = Vec<(usize, usize)>;

struct Device {
    /// Contexts, streams, events, modules, allocations and pinned ranges.
    resources: usize,
    fault: u32,
    /// How often the host has waited for a stream or the context.
    waits: usize,
    /// The free bytes that it takes to load or launch a kernel.
    kernel_bytes: usize,
    /// Whether a capture begins just before the next memset, as if by another thread.
    capture_next: bool,
    /// Whether it lacks the calls that came with CUDA 12.5.
    old_driver: bool,
    sizes: BTreeMap<usize, usize>,
    pinned: BTreeMap<usize, usize>,
    streams: BTreeMap<usize, Stream>,
    /// What each event marks.
    events: Vec<Marks>,
}

#[derive(Default)]
struct Stream {
    queue: VecDeque<Box<dyn FnOnce(&mut Device) + Send>>,
    done: usize,
    capture: Option<Capture>,
}

struct Capture {
    mode: u32,
    thread: ThreadId,
    nodes: usize,
    valid: bool,
}

static DEVICES: [Mutex<Device>; 3] = [const {
    Mutex::new(Device {
        resources: 0,
        fault: 0,
        waits: 0,
        kernel_bytes: 0,
        capture_next: false,
        old_driver: false,
        sizes: BTreeMap::new(),
        pinned: BTreeMap::new(),
        streams: BTreeMap::new(),
        events: Vec::new(),
    })
}; 3];

thread_local! {
    /// A context is the number of its device plus one.
    static CURRENT: Cell<usize> = const { Cell::new(0) };
    static CAPTURE_MODE: Cell<u32> = const { Cell::new(GLOBAL) };
}

impl Device {
    /// The handles up to 2 are the legacy and per-thread streams, which wait for each other.
    fn stream(&mut self, handle: usize) -> &mut Stream {
        self.streams.entry(handle.max(2)).or_default()
    }

    fn queue(&mut self, stream: usize, work: impl FnOnce(&mut Device) + Send + 'static) {
        match self.stream(stream) {
            Stream { capture: Some(capture), .. } => capture.nodes += 1,
            Stream { queue, .. } => queue.push_back(Box::new(work)),
        }
    }

    fn mark(&mut self, stream: usize) -> (usize, usize) {
        let Stream { queue, done, .. } = self.stream(stream);
        (stream, *done + queue.len())
    }

    fn mark_all(&mut self) -> Marks {
        let streams = Vec::from_iter(self.streams.keys().copied());
        streams.into_iter().map(|stream| self.mark(stream)).collect()
    }

    fn wait_for_event(&mut self, stream: usize, event: usize) {
        let marks = self.events[event].clone();
        self.queue(stream, move |device| device.run_until(&marks));
    }

    fn run_until(&mut self, marks: &[(usize, usize)]) {
        for &(stream, done) in marks {
            while self.streams.get(&stream.max(2)).is_some_and(|stream| stream.done < done)
                && let Some(work) = self.stream(stream).queue.pop_front()
            {
                work(self);
                self.stream(stream).done += 1;
            }
        }
    }

    fn begin_capture(&mut self, stream: usize, mode: u32) {
        let thread = thread::current().id();
        self.stream(stream).capture = Some(Capture { mode, thread, nodes: 0, valid: true });
    }

    /// Ends each capture that `conflicts` with a call, and says whether there was one.
    fn invalidates_capture(&mut self, conflicts: impl Fn(usize, &Capture) -> bool) -> bool {
        let mut any = false;
        for (&handle, stream) in &mut self.streams {
            if let Some(capture) = stream.capture.as_mut().filter(|it| conflicts(handle, it)) {
                (capture.valid, any) = (false, true);
            }
        }
        any
    }

    /// The check of the calls that CUDA names "potentially unsafe" during a capture.
    fn invalidates_capture_by_mode(&mut self) -> bool {
        let (mode, thread) = (CAPTURE_MODE.get(), thread::current().id());
        self.invalidates_capture(|_, capture| match (mode, capture.mode) {
            (RELAXED, _) | (_, RELAXED) => false,
            (GLOBAL, GLOBAL) => true,
            _ => capture.thread == thread,
        })
    }

    fn finish(&mut self, stream: usize) -> u32 {
        if self.invalidates_capture(|handle, _| handle == stream.max(2)) || self.invalidates_capture_by_mode() {
            return CAPTURE_UNSUPPORTED;
        }
        self.run_until(&[(stream, usize::MAX)]);
        self.fault
    }

    fn create(&mut self, handle: &mut usize, value: usize) {
        self.resources += 1;
        *handle = value;
    }

    fn lacks(&self, bytes: usize) -> bool {
        bytes + self.sizes.values().sum::<usize>() >= MEMORY
    }

    fn allocate(&mut self, start: &mut usize, bytes: usize) -> u32 {
        if self.invalidates_capture_by_mode() {
            return CAPTURE_UNSUPPORTED;
        }
        if self.lacks(bytes) {
            return OUT_OF_MEMORY;
        }
        self.create(start, unsafe { alloc(Layout::from_size_align(bytes, 256).unwrap()) } as usize);
        self.sizes.insert(*start, bytes);
        0
    }

    fn free(&mut self, start: usize) -> u32 {
        if self.invalidates_capture_by_mode() {
            return CAPTURE_UNSUPPORTED;
        }
        let bytes = self.sizes.remove(&start).unwrap();
        self.pinned.remove(&start);
        unsafe { dealloc(start as _, Layout::from_size_align(bytes, 256).unwrap()) };
        self.resources -= 1;
        0
    }

    /// Queues work that uses these addresses on the device.
    fn access(&mut self, stream: usize, used: [usize; 2], work: impl FnOnce() + Send + 'static) {
        self.queue(stream, move |device| {
            if used.iter().all(|&address| holds(&device.sizes, address)) {
                work();
            } else {
                device.fault = ILLEGAL_ADDRESS;
            }
        });
    }

    fn straddles(&self, host: usize, bytes: usize) -> bool {
        let mut edges = self.pinned.iter().flat_map(|(&start, &len)| [start, start + len]);
        edges.any(|edge| host < edge && edge < host + bytes)
    }
}

fn holds(ranges: &BTreeMap<usize, usize>, address: usize) -> bool {
    ranges.range(..=address).next_back().is_some_and(|(start, len)| address < start + len)
}

fn copy(to: usize, from: usize, bytes: usize) -> impl FnOnce() + Send {
    move || unsafe { copy_nonoverlapping(from as *const u8, to as _, bytes) }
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
        // Threads in a block, warp, multiprocessors, compute capability, shared memory, and pools.
        *value = match attribute {
            1 => 1024, 10 => 32, 16 => 4, 75 => 9, 76 => 0, 81 => 228 << 10, 97 => 227 << 10,
            115 => 0,
            // The threads and registers of a multiprocessor, and reserved shared memory.
            39 => 2048, 82 => 64 << 10, 111 => 1 << 10,
            _ => return INVALID_VALUE,
        }
    }
    cuDevicePrimaryCtxRetain(context: &mut usize, device: u32) {
        DEVICES[device as usize].lock().unwrap().create(context, device as usize + 1)
    }
    cuDevicePrimaryCtxRelease_v2(device: u32) { DEVICES[device as usize].lock().unwrap().resources -= 1 }
    cuCtxGetCurrent(context: &mut usize) { *context = CURRENT.get() }
    cuCtxSetCurrent(context: usize) { CURRENT.set(context) }
    cuThreadExchangeStreamCaptureMode(mode: &mut u32) { *mode = CAPTURE_MODE.replace(*mode) }
    // A graph is its number of nodes plus one.
    cuGraphGetNodes(graph: usize, _: usize, nodes: &mut usize) { *nodes = graph - 1 }
    cuGraphDestroy(_: usize) {}
}

calls_on! { device:
    cuStreamCreate(stream: &mut usize, _: u32) {
        device.create(stream, 3 + device.streams.len());
        device.stream(*stream);
    }
    cuStreamDestroy_v2(_: usize) { device.resources -= 1 }
    cuStreamSynchronize(stream: usize) {
        device.waits += 1;
        return device.finish(stream)
    }
    // As on Windows, queued work is not submitted to the GPU until the stream is queried.
    cuStreamQuery(stream: usize) { return device.finish(stream) }
    cuStreamWaitEvent(stream: usize, event: usize, _: u32) {
        if device.invalidates_capture(|handle, _| handle == stream.max(2)) {
            return CAPTURE_ISOLATION;
        }
        device.wait_for_event(stream, event)
    }
    // Tests use it to make a stream late, which every stream here is already.
    cuLaunchHostFunc(_: usize, _: usize, _: usize) {}

    cuStreamBeginCapture_v2(stream: usize, mode: u32) { device.begin_capture(stream, mode) }
    cuStreamIsCapturing(stream: usize, status: &mut u32) {
        *status = device.stream(stream).capture.is_some().into();
        if *status != 0 && stream < 2 {
            return CAPTURE_IMPLICIT;
        }
    }
    cuStreamEndCapture(stream: usize, graph: &mut usize) {
        match device.stream(stream).capture.take() {
            Some(Capture { valid: true, nodes, .. }) => *graph = nodes + 1,
            _ => return CAPTURE_INVALIDATED,
        }
    }

    cuGraphInstantiateWithFlags(built: &mut usize, graph: usize, _: u64) {
        device.create(built, graph)
    }
    cuGraphLaunch(_: usize, stream: usize) { device.queue(stream, |_| {}) }
    cuGraphExecDestroy(_: usize) { device.resources -= 1 }

    cuCtxSynchronize() {
        if device.invalidates_capture(|_, _| true) {
            return CAPTURE_UNSUPPORTED;
        }
        device.waits += 1;
        let marks = device.mark_all();
        device.run_until(&marks)
    }
    cuCtxRecordEvent(_: usize, event: usize) {
        if device.old_driver {
            return NOT_SUPPORTED;
        }
        if device.invalidates_capture(|_, _| true) {
            return CAPTURE_UNSUPPORTED;
        }
        device.events[event] = device.mark_all()
    }
    cuCtxWaitEvent(_: usize, event: usize) {
        if device.old_driver {
            return NOT_SUPPORTED;
        }
        if device.invalidates_capture(|_, _| true) {
            return CAPTURE_UNSUPPORTED;
        }
        device.stream(0);
        for (stream, _) in device.mark_all() {
            device.wait_for_event(stream, event);
        }
    }

    cuEventCreate(event: &mut usize, _: u32) {
        device.create(event, device.events.len());
        device.events.push(Vec::new())
    }
    cuEventDestroy_v2(_: usize) { device.resources -= 1 }
    cuEventRecord(event: usize, stream: usize) { device.events[event] = vec![device.mark(stream)] }
    cuEventSynchronize(event: usize) {
        if device.invalidates_capture_by_mode() {
            return CAPTURE_UNSUPPORTED;
        }
        device.run_until(&device.events[event].clone())
    }

    cuMemAlloc_v2(start: &mut usize, bytes: usize) { return device.allocate(start, bytes) }
    cuMemFree_v2(start: usize) { return device.free(start) }
    cuMemHostAlloc(start: &mut usize, bytes: usize, _: u32) {
        let status = device.allocate(start, bytes);
        device.pinned.extend((status == 0).then_some((*start, bytes)));
        return status
    }
    cuMemFreeHost(start: usize) { return device.free(start) }
    cuPointerGetAttribute(memory_type: &mut u32, _: u32, address: usize) {
        if !holds(&device.pinned, address) {
            return INVALID_VALUE;
        }
        *memory_type = 1
    }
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
        device.access(stream, [to; 2], copy(to, from, bytes))
    }
    cuMemcpyDtoHAsync_v2(to: usize, from: usize, bytes: usize, stream: usize) {
        if device.straddles(to, bytes) {
            return INVALID_VALUE;
        }
        device.access(stream, [from; 2], copy(to, from, bytes));
        // cudarc counts on a copy to pageable memory being done on return.
        if !holds(&device.pinned, to) {
            return device.finish(stream);
        }
    }
    cuMemcpyDtoDAsync_v2(to: usize, from: usize, bytes: usize, stream: usize) {
        device.access(stream, [to, from], copy(to, from, bytes))
    }
    cuMemsetD8Async(to: usize, byte: u8, bytes: usize, stream: usize) {
        if std::mem::take(&mut device.capture_next) {
            device.begin_capture(stream, RELAXED);
        }
        device.access(stream, [to; 2], move || unsafe { write_bytes(to as *mut u8, byte, bytes) })
    }

    cuModuleLoadData(module: &mut usize, image: &[u8; 2]) {
        // A cubin is an ELF file, and PTX starts with a comment.
        if !matches!(image, b"\x7fE" | b"//") {
            return INVALID_VALUE;
        }
        if device.invalidates_capture_by_mode() {
            return CAPTURE_UNSUPPORTED;
        }
        if device.lacks(device.kernel_bytes) {
            return OUT_OF_MEMORY;
        }
        device.create(module, 8)
    }
    cuModuleUnload(_: usize) { device.resources -= 1 }
    cuModuleGetFunction(function: &mut usize, module: usize, _: usize) { *function = module }
    cuFuncSetAttribute(_: usize, _: u32, _: u32) {}
    cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: &mut u32, _: usize, _: u32, _: usize) { *blocks = 1 }
    cuLaunchKernel(_: usize, _: u32, _: u32, _: u32, _: u32, _: u32, _: u32, _: u32, stream: usize) {
        if device.lacks(device.kernel_bytes) {
            return OUT_OF_MEMORY;
        }
        device.queue(stream, |_| {})
    }
}

/// What tests can ask of a device, and do to it.
macro_rules! controls {
    ($device:ident, $value:ident: $($name:ident $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_variables)]
        extern "C" fn $name(ordinal: usize, $value: usize) -> usize {
            let $device = &mut *DEVICES[ordinal].lock().unwrap();
            $body
        }
    )*};
}

controls! { device, value:
    fake_resources { device.resources }
    fake_waits { device.waits }
    fake_fault { std::mem::replace(&mut device.fault, ILLEGAL_ADDRESS) as usize }
    fake_kernel_bytes { std::mem::replace(&mut device.kernel_bytes, value) }
    fake_capture_next { std::mem::replace(&mut device.capture_next, true).into() }
    fake_old_driver { std::mem::replace(&mut device.old_driver, value != 0).into() }
}
