//! The GPU kernels of upsweep, their host logic and the CUDA driver.
