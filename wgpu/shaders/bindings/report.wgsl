// Keeps the first fault for the host. The words are a flag that there is one, its kind, the step of
// its scope, and from the fifth on its three numbers. status.rs reads them.

fn report_fault_B(kind: u32, scope_step: u32, numbers: array<u64, 3>) {
    if atomicLoad(&words_B[0]) != 0u || atomicExchange(&words_B[0], 1u) != 0u {
        return;
    }
    store_32_B(4u, kind);
    store_32_B(8u, scope_step);
    store_64_B(16u, numbers[0]);
    store_64_B(24u, numbers[1]);
    store_64_B(32u, numbers[2]);
}
