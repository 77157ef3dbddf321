//! A simulated device that runs and checks GPU kernels on the CPU.
