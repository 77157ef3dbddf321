// A stand-in for HIP's runtime. It follows the text of the stand-in for CUDA, whose strict model of
// streams and memory it shares, and it runs no kernel either.
//
// What is HIP's own is a current device for each thread, a last error, and the limit on a grid. Any
// call that can fail can be made to.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const INVALID_DEVICE: u32 = 101;

/// The architecture and the warp of each device. No card is like the last.
const CARDS: [(&str, u32); 3] = [("gfx942:sramecc+:xnack-", 64), ("gfx1100", 32), ("gfx1100", 64)];

static VERSION: AtomicUsize = AtomicUsize::new(0);
/// How many more calls succeed before one fails, and with which status.
static FAULT: Mutex<Option<(usize, u32)>> = Mutex::new(None);
/// Each code object that has been loaded.
static IMAGES: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

thread_local! {
    static LAST_ERROR: Cell<u32> = const { Cell::new(0) };
}

fn current_device() -> usize {
    CURRENT.set(CURRENT.get().max(1));
    CURRENT.get() - 1
}

fn planted_fault() -> Option<u32> {
    let mut fault = FAULT.lock().unwrap();
    let (calls, status) = fault.take()?;
    *fault = calls.checked_sub(1).map(|calls| (calls, status));
    fault.is_none().then_some(status)
}

/// Calls that keep a failure as the last error. `$fault` may give one in place of the call.
macro_rules! hip_calls {
    ($fault:expr => $($name:ident($($argument:tt)*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument)*) -> u32 {
            current_device();
            let status = $fault.unwrap_or_else(|| $body);
            if status != 0 {
                LAST_ERROR.set(status);
            }
            status
        }
    )*};
}

hip_calls! { planted_fault() =>
    hipInit(_: u32) { 0 }
    hipRuntimeGetVersion(version: &mut u32) { *version = VERSION.load(Relaxed) as u32; 0 }
    hipGetDeviceCount(count: &mut u32) { cuDeviceGetCount(count) }
    hipGetDevicePropertiesR0600(properties: &mut [u8; 1472], device: u32) {
        let Some((architecture, warp)) = CARDS.get(device as usize) else { return INVALID_DEVICE };
        let mut put = |at: usize, bytes: &[u8]| properties[at..][..bytes.len()].copy_from_slice(bytes);
        put(0, b"fake\0");
        put(1160, architecture.as_bytes());
        // The memory, and the shared memory of a block and of a multiprocessor.
        for (at, bytes) in [(288, MEMORY), (296, 64 << 10), (1416, 64 << 10)] {
            put(at, &bytes.to_ne_bytes());
        }
        // The warp, the threads of a block, the multiprocessors, and the threads of each.
        for (at, count) in [(308, *warp), (320, 1024), (388, 3), (624, 2048)] {
            put(at, &count.to_ne_bytes());
        }
        0
    }

    hipStreamCreateWithFlags(stream: &mut usize, flags: u32) { cuStreamCreate(stream, flags) }
    hipEventCreateWithFlags(event: &mut usize, flags: u32) { cuEventCreate(event, flags) }
    hipEventRecord(event: usize, stream: usize) { cuEventRecord(event, stream) }
    hipEventSynchronize(event: usize) { cuEventSynchronize(event) }

    hipMalloc(start: &mut usize, bytes: usize) { cuMemAlloc_v2(start, bytes) }
    hipHostMalloc(start: &mut usize, bytes: usize, flags: u32) { cuMemHostAlloc(start, bytes, flags) }
    hipHostGetDevicePointer(address: &mut usize, start: usize, flags: u32) {
        cuMemHostGetDevicePointer_v2(address, start, flags)
    }
    hipPointerGetAttributes(attributes: &mut [u32; 8], address: usize) {
        cuPointerGetAttribute(&mut attributes[0], 0, address)
    }
    hipMemcpyAsync(to: usize, from: usize, bytes: usize, kind: u32, stream: usize) {
        match kind {
            1 => cuMemcpyHtoDAsync_v2(to, from, bytes, stream),
            2 => cuMemcpyDtoHAsync_v2(to, from, bytes, stream),
            3 => cuMemcpyDtoDAsync_v2(to, from, bytes, stream),
            _ => INVALID_VALUE,
        }
    }
    hipMemsetAsync(to: usize, byte: i32, bytes: usize, stream: usize) {
        cuMemsetD8Async(to, byte as u8, bytes, stream)
    }

    hipModuleLoadData(module: &mut usize, image: *const u8) {
        // As HIP does, this takes the file's length from its table of sections, which comes last.
        let image = unsafe {
            let (table, sections) = (*image.add(40).cast::<usize>(), *image.add(60).cast::<u16>());
            std::slice::from_raw_parts(image, table + 64 * usize::from(sections))
        };
        IMAGES.lock().unwrap().push(image.into());
        cuModuleLoadData(module, image.first_chunk().unwrap())
    }
    hipModuleGetFunction(function: &mut usize, module: usize, name: usize) {
        cuModuleGetFunction(function, module, name)
    }
    hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks: &mut u32, function: usize, threads: u32, shared: usize) {
        cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared)
    }
    hipModuleLaunchKernel(function: usize, blocks: u32, _: u32, _: u32, threads: u32, _: u32, _: u32, shared: u32, stream: usize) {
        match blocks.checked_mul(threads) {
            None | Some(0) => INVALID_VALUE,
            Some(_) => cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, shared, stream),
        }
    }
}

// These fail only on a lost device.
hip_calls! { None =>
    hipGetDevice(device: &mut u32) { *device = current_device() as u32; 0 }
    hipSetDevice(device: u32) { cuCtxSetCurrent(device as usize + 1) }
    hipThreadExchangeStreamCaptureMode(mode: &mut u32) { cuThreadExchangeStreamCaptureMode(mode) }
    hipStreamSynchronize(stream: usize) { cuStreamSynchronize(stream) }
    hipStreamDestroy(stream: usize) { cuStreamDestroy_v2(stream) }
    hipEventDestroy(event: usize) { cuEventDestroy_v2(event) }
    hipFree(start: usize) { cuMemFree_v2(start) }
    hipHostFree(start: usize) { cuMemFreeHost(start) }
    hipHostRegister(start: usize, bytes: usize, flags: u32) { cuMemHostRegister_v2(start, bytes, flags) }
    hipHostUnregister(start: usize) { cuMemHostUnregister(start) }
    hipModuleUnload(module: usize) { cuModuleUnload(module) }
}

#[unsafe(no_mangle)]
extern "C" fn hipGetLastError() -> u32 {
    LAST_ERROR.take()
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorString(_: u32) -> *const std::ffi::c_char {
    c"planted".as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn fake_version(version: usize, _: usize) -> usize {
    VERSION.swap(version, Relaxed)
}

/// Lets so many calls succeed, and has the next fail.
#[unsafe(no_mangle)]
extern "C" fn fake_fail_after(calls: usize, status: usize) -> usize {
    FAULT.lock().unwrap().replace((calls, status as u32)).is_some().into()
}

/// Removes the fault, and says whether it was still to come.
#[unsafe(no_mangle)]
extern "C" fn fake_remove_fault(_: usize, _: usize) -> usize {
    FAULT.lock().unwrap().take().is_some().into()
}

/// Moves the last code object to `to`, which has this much room, and returns its length or zero.
#[unsafe(no_mangle)]
extern "C" fn fake_take_image(to: usize, room: usize) -> usize {
    let image = IMAGES.lock().unwrap().pop().unwrap_or_default();
    unsafe { std::slice::from_raw_parts_mut(to as *mut u8, room)[..image.len()].copy_from_slice(&image) };
    image.len()
}
